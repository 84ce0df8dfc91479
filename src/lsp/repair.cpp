// Each round tries the gentlest remedy that changes anything: complete the broken statement, then even out
// the blocks, then put a stand-in for the statement, and at last drop the top-level statement around it.
#include "lsp/repair.h"

#include "lsp/statements.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <span>

namespace hasten::lsp {
namespace {

constexpr int kMostRounds = 24;
/// A file with more errors than this has all of its statements tested in one round.
constexpr int kRoundsOfSingleErrors = 2;
constexpr size_t kMostCuts = 16;
/// How much source may be parsed in the attempts to complete one statement.
constexpr size_t kMostBytesTried = 200'000;

/// What a statement may lack before its closing brackets, and after them. `_` stands for any name.
constexpr std::string_view kInnerEndings[] = {"", " _", " in _", " _ in _", " else _", " _ else _", ": _"};
constexpr std::string_view kOuterEndings[] = {"", ":", "():", " import _"};

constexpr std::string_view kHeaderWords[] = {"async",   "case", "class", "def",   "elif", "else",  "except",
                                             "finally", "for",  "if",    "match", "try",  "while", "with"};

/// Whether Python accepts one logical line, given the lines that it needs around it.
bool parsesAlone(llvm::StringRef code) {
  const auto parses = [](const std::string& text) { return static_cast<bool>(syntax::parse(text, "")); };
  const llvm::StringRef word = code.take_while([](char byte) { return byte >= 'a' && byte <= 'z'; });
  const std::string whole = code.str() + (code.ends_with(":") ? " pass" : "");
  if (code.starts_with("@")) return parses(code.str() + "\ndef _(): pass");
  if (parses(whole)) return true;
  if (word == "elif" || word == "else") return parses("if _: pass\n" + whole);
  if (word == "except" || word == "finally") return parses("try: pass\n" + whole);
  if (word == "try") return parses(whole + "\nfinally: pass");
  if (word == "match") return parses(code.str() + "\n case _: pass");
  return word == "case" && parses("match _:\n " + whole);
}

/// The brackets that the tokens leave open, closed. Absent if they close one that is not open.
std::optional<std::string> closingBrackets(std::span<const Token> tokens) {
  constexpr std::string_view kOpening = "([{", kClosing = ")]}";
  std::string closers;
  for (const Token& token : tokens) {
    if (const size_t kind = kOpening.find(token.text[0]); kind != std::string_view::npos)
      closers.insert(closers.begin(), kClosing[kind]);
    if (kClosing.find(token.text[0]) == std::string_view::npos) continue;
    if (!closers.starts_with(token.text[0])) return std::nullopt;
    closers.erase(0, 1);
  }
  return closers;
}

/// The text of the tokens, without any dot that leads to no name, and with a last string closed.
std::string spellTokens(std::span<const Token> tokens) {
  const char* start = tokens.front().text.data();
  std::string code(start, tokens.back().end());
  for (size_t index = 1; index < tokens.size(); ++index) {
    const bool isDangling =
        tokens[index].text == "." && tokens[index - 1].text != "." &&
        (index + 1 == tokens.size() || llvm::StringRef(",:)]}=+-*/%<>").contains(tokens[index + 1].text[0]));
    if (isDangling && tokens.front().text != "from") code[tokens[index].text.data() - start] = ' ';
  }
  const Token& last = tokens.back();
  if (last.missingQuotes.empty()) return code;
  const llvm::StringRef content = last.text;
  return code + (content.count('{') > content.count('}') ? "}" : " ") + std::string(last.missingQuotes);
}

std::optional<std::string> completeTokens(std::span<const Token> tokens, size_t& bytesTried) {
  const std::optional<std::string> closers = closingBrackets(tokens);
  if (!closers) return std::nullopt;
  const std::string code = spellTokens(tokens);
  for (const std::string_view inner : kInnerEndings)
    for (const std::string_view outer : kOuterEndings) {
      if ((bytesTried += code.size()) > kMostBytesTried) return std::nullopt;
      if (std::string whole = (code + std::string(inner) + *closers).append(outer); parsesAlone(whole))
        return whole;
    }
  return std::nullopt;
}

class Repairer {
public:
  explicit Repairer(std::string source) : source_(std::move(source)) {}

  std::set<int> run(int errorLine, const SyntaxJudge& judge) {
    // Python names no line for this error.
    if (source_.find('\0') != std::string::npos) {
      std::ranges::replace(source_, '\0', ' ');
      const std::optional<int> nextError = judge(source_);
      if (!nextError) return {};
      errorLine = *nextError;
    }
    for (int round = 0; round < kMostRounds; ++round) {
      statements_ = splitStatements(source_);
      if (statements_.empty()) break;
      completeStatements(errorLine, round >= kRoundsOfSingleErrors);
      bool hasChanged = commit();
      dropStrayLines();
      hasChanged |= commit();
      evenOutBlocks();
      hasChanged |= commit();
      if (!hasChanged) {
        giveUpOn(indexAt(errorLine));
        commit();
      }
      const std::optional<int> nextError = judge(source_);
      if (!nextError) return std::move(damaged_);
      errorLine = *nextError;
    }
    judge("");
    return std::move(damaged_);
  }

private:
  struct Edit {
    size_t offset;
    size_t size;
    std::string text;
  };

  size_t indexAt(int line) const {
    const auto after = std::ranges::upper_bound(statements_, line, {}, &Statement::line);
    return after == statements_.begin() ? 0 : after - statements_.begin() - 1;
  }

  /// `old` is a view of the source. The line breaks that `text` lacks come after it.
  void replace(const Statement& statement, llvm::StringRef old, std::string text) {
    text.append(old.count('\n') - llvm::StringRef(text).count('\n'), '\n');
    edits_.push_back({static_cast<size_t>(old.data() - source_.data()), old.size(), std::move(text)});
    for (int line = statement.line; line <= statement.endLine; ++line) damaged_.insert(line);
  }

  void replaceWhole(const Statement& statement, std::string text) {
    replace(statement, statement.text(), std::move(text));
  }

  bool commit() {
    if (edits_.empty()) return false;
    std::string edited;
    size_t copied = 0;
    for (const Edit& edit : std::exchange(edits_, {})) {
      edited.append(source_, copied, edit.offset - copied).append(edit.text);
      copied = edit.offset + edit.size;
    }
    source_ = edited.append(source_, copied);
    statements_ = splitStatements(source_);
    return true;
  }

  void completeStatements(int errorLine, bool testsAll) {
    const size_t blamed = indexAt(errorLine);
    for (size_t index = 0; index < statements_.size(); ++index) {
      const Statement& statement = statements_[index];
      const bool isOpen = statement.lacksBracket || !statement.tokens.back().missingQuotes.empty();
      if ((isOpen || testsAll || index == blamed) && !parsesAlone(statement.text()))
        complete(index, errorLine);
    }
  }

  /// Keeps as many of a statement's tokens as can be made into a statement.
  void complete(size_t index, int errorLine) {
    const Statement& statement = statements_[index];
    const std::span<const Token> tokens = statement.tokens;
    const auto breaksAfter = [&](size_t count) {
      return llvm::StringRef(tokens[count - 1].end(), tokens[count].text.data() - tokens[count - 1].end())
          .count('\n');
    };
    // A cut is a number of tokens to keep. Those at the ends of lines, up to the error's, come first.
    std::vector<size_t> cuts;
    int line = statement.line;
    for (size_t count = 1; count < tokens.size(); ++count) {
      line += static_cast<int>(llvm::StringRef(tokens[count - 1].text).count('\n'));
      const size_t breaks = breaksAfter(count);
      if (breaks > 0 && (line <= errorLine || statement.lacksBracket)) cuts.push_back(count);
      line += static_cast<int>(breaks);
    }
    cuts.push_back(tokens.size());
    std::ranges::reverse(cuts);
    while (cuts.back() > 1 && cuts.size() < kMostCuts) cuts.push_back(cuts.back() - 1);
    cuts.resize(std::min(cuts.size(), kMostCuts));

    size_t bytesTried = 0;
    for (const size_t count : cuts) {
      std::optional<std::string> code = completeTokens(tokens.first(count), bytesTried);
      if (!code) continue;
      // An open bracket may have swallowed lines that are statements of their own.
      const bool sparesRest = statement.lacksBracket && count < tokens.size() && breaksAfter(count) > 0;
      const std::string_view old(statement.text().data(),
                                 tokens[sparesRest ? count - 1 : tokens.size() - 1].end());
      if (code->ends_with(':') || sparesRest || !isHeader(index))
        return replace(statement, old, std::move(*code));
    }
    replaceWhole(statement, standInFor(index));
  }

  bool hasBlock(size_t index) const {
    return index + 1 < statements_.size() && statements_[index + 1].indent > statements_[index].indent;
  }

  bool isHeader(size_t index) const {
    const Statement& statement = statements_[index];
    return hasBlock(index) &&
           (statement.opensBlock() || llvm::is_contained(kHeaderWords, statement.firstWord()));
  }

  std::string standInFor(size_t index) const { return isHeader(index) ? "if _:" : "pass"; }

  bool hasHandler(size_t index) const {
    const int indent = statements_[index].indent;
    for (const Statement& next : std::span(statements_).subspan(index + 1))
      if (next.indent <= indent)
        return next.indent == indent && (next.firstWord() == "except" || next.firstWord() == "finally");
    return false;
  }

  /// One line that is indented too little would cost all the rest of its block.
  void dropStrayLines() {
    for (size_t index = 1; index < statements_.size(); ++index) {
      const Statement &before = statements_[index - 1], &statement = statements_[index];
      if (statement.opensBlock() || !hasBlock(index)) continue;
      const bool nextIsDeeper = statements_[index + 1].indent > before.indent;
      if (before.opensBlock() ? statement.indent <= before.indent && nextIsDeeper
                              : statement.indent < before.indent && !nextIsDeeper)
        replaceWhole(statement, "");
    }
  }

  void evenOutBlocks() {
    std::vector<int> levels = {0};
    bool expectsBlock = false;
    for (size_t index = 0; index < statements_.size(); ++index) {
      const Statement& statement = statements_[index];
      if (std::exchange(expectsBlock, false)) levels.push_back(statement.indent);
      if (!llvm::is_contained(levels, statement.indent)) {
        replaceWhole(statement, "");
        continue;
      }
      while (levels.back() != statement.indent) levels.pop_back();
      const std::string_view word = statement.firstWord();
      if (word == "try" && !hasHandler(index)) {
        // Taking the blank too keeps a body on the same line in its columns.
        const bool hasBlank = statement.text().starts_with("try: ");
        replace(statement, hasBlank ? statement.text().substr(0, 5) : word, hasBlank ? "if _:" : "if _");
      }
      if (!statement.opensBlock()) continue;
      expectsBlock = hasBlock(index);
      if (word == "match" && (!expectsBlock || statements_[index + 1].firstWord() != "case"))
        replace(statement, word, "if   ");
      if (!expectsBlock) replace(statement, {statement.tokens.back().end(), 0}, " pass");
    }
  }

  /// The statement is well formed, but cannot stand where it does.
  void giveUpOn(size_t index) {
    const Statement& statement = statements_[index];
    const bool isDefinition = llvm::is_contained({"def", "class", "async"}, statement.firstWord());
    if (statement.firstWord() == "@") return replaceWhole(statement, "pass");
    if (index > 0 && statements_[index - 1].firstWord() == "@" &&
        (!isDefinition || statements_[index - 1].indent != statement.indent))
      return replaceWhole(statements_[index - 1], "pass");
    if (statement.text() != standInFor(index)) return replaceWhole(statement, standInFor(index));
    while (index > 0 && statements_[index].indent > 0) --index;
    do replaceWhole(statements_[index++], "");
    while (index < statements_.size() && statements_[index].indent > 0);
  }

  std::string source_;
  /// Views of `source_`.
  std::vector<Statement> statements_;
  /// In the order of the source.
  std::vector<Edit> edits_;
  std::set<int> damaged_;
};

} // namespace

std::set<int> repair(std::string source, int errorLine, const SyntaxJudge& judge) {
  return Repairer(std::move(source)).run(errorLine, judge);
}

} // namespace hasten::lsp
