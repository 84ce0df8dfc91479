#include "lsp/statements.h"

#include "lsp/text.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lsp {
namespace {

/// No expression has one of these in it, so a line that starts with one is not inside brackets.
constexpr std::string_view kStatementWords[] = {
    "assert", "break",  "class", "continue", "def",   "del",    "elif", "except", "finally",
    "global", "import", "pass",  "nonlocal", "raise", "return", "try",  "while",  "with"};

class StatementSplitter {
public:
  explicit StatementSplitter(std::string_view source) : source_(source) {}

  std::vector<Statement> run() {
    std::vector<Statement> statements = split();
    // One missing `"""` turns all later strings inside out, so the last one is seldom the one to blame.
    if (!endsInLongString_ || suspect_ == kNowhere) return statements;
    unfinished_ = suspect_;
    return split();
  }

private:
  static constexpr size_t kNowhere = llvm::StringRef::npos;

  std::vector<Statement> split() {
    std::vector<Statement> statements;
    size_t counted = 0;
    int line = 1;
    const auto lineOf = [&](const char* byte) {
      const size_t offset = byte - source_.data();
      return line += static_cast<int>(source_.slice(std::exchange(counted, offset), offset).count('\n'));
    };
    for (size_t at = nextToken(0); at < source_.size();) {
      Statement& statement = statements.emplace_back(statementAt(at));
      statement.line = lineOf(statement.text().data());
      statement.endLine = lineOf(statement.tokens.back().end());
      at = nextToken(counted);
    }
    return statements;
  }

  size_t endOfLine(size_t at) const { return std::min(source_.find('\n', at), source_.size()); }

  /// Skips blanks, comments and line ends, and tells whether one of those ends was not escaped.
  size_t nextToken(size_t at, bool* isOnNewLine = nullptr) const {
    while (at < source_.size()) {
      const char byte = source_[at];
      if (byte == '\n' && isOnNewLine) *isOnNewLine = true;
      if (byte == '#')
        at = endOfLine(at);
      else if (source_.substr(at).starts_with("\\\n"))
        at += 2;
      else if (byte == ' ' || byte == '\t' || byte == '\f' || byte == '\n')
        ++at;
      else
        break;
    }
    return at;
  }

  int indentAt(size_t at) const {
    constexpr int kTabStop = 8;
    int width = 0;
    for (const char byte : source_.slice(source_.rfind('\n', at) + 1, at))
      width = byte == '\f' ? 0 : byte == '\t' ? (width / kTabStop + 1) * kTabStop : width + 1;
    return width;
  }

  Statement statementAt(size_t at) {
    Statement statement{.indent = indentAt(at)};
    // Where the indentation says that it ends, should a bracket stay open.
    std::optional<size_t> likelySize;
    int depth = 0;
    for (bool isOnNewLine = false; at < source_.size();) {
      if (isOnNewLine && depth == 0) break;
      const Token token = tokenAt(at);
      const bool closes = llvm::StringRef(")]}").contains(token.text[0]);
      if (isOnNewLine && llvm::is_contained(kStatementWords, token.text)) break;
      if (isOnNewLine && !closes && !likelySize && indentAt(at) <= statement.indent)
        likelySize = statement.tokens.size();
      statement.tokens.push_back(token);
      depth = std::max(depth + llvm::StringRef("([{").contains(token.text[0]) - closes, 0);
      isOnNewLine = false;
      at = nextToken(at + token.text.size(), &isOnNewLine);
    }
    statement.lacksBracket = depth > 0;
    if (statement.lacksBracket && likelySize) statement.tokens.resize(*likelySize);
    return statement;
  }

  Token tokenAt(size_t at) {
    const llvm::StringRef rest = source_.substr(at);
    if (rest[0] == '"' || rest[0] == '\'') return stringAt(at);
    if (llvm::isDigit(rest[0]))
      return {rest.take_while([](char byte) { return isNameByte(byte) || byte == '.'; })};
    return {isNameByte(rest[0]) ? rest.take_while(isNameByte) : rest.take_front()};
  }

  Token stringAt(size_t start) {
    const llvm::StringRef rest = source_.substr(start);
    const bool isLong = rest.starts_with(R"(""")") || rest.starts_with("'''");
    const llvm::StringRef quotes = rest.take_front(isLong ? 3 : 1);
    for (size_t at = quotes.size(); at < rest.size() && start != unfinished_; ++at) {
      if (rest[at] == '\n' && !isLong) break;
      if (rest[at] == '\\') {
        ++at;
      } else if (rest.substr(at).starts_with(quotes)) {
        if (isLong && suspect_ == kNowhere && looksLikeOpening(rest, at)) suspect_ = start;
        return {rest.take_front(at + quotes.size())};
      }
    }
    endsInLongString_ |= isLong;
    return {source_.slice(start, endOfLine(start)), quotes};
  }

  /// Whether the quotes that end a long string look more like the start of another.
  static bool looksLikeOpening(llvm::StringRef string, size_t quotes) {
    const llvm::StringRef inside = string.take_front(quotes).rtrim(), after = string.substr(quotes + 3);
    return string.take_front(quotes).contains('\n') &&
           (inside.ends_with(":") || inside.ends_with(" =") || (!after.empty() && isNameByte(after[0])));
  }

  llvm::StringRef source_;
  bool endsInLongString_ = false;
  size_t suspect_ = kNowhere;
  size_t unfinished_ = kNowhere;
};

} // namespace

std::vector<Statement> splitStatements(std::string_view source) { return StatementSplitter(source).run(); }

} // namespace hasten::lsp
