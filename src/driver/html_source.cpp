#include "driver/python.h"

#include "driver/excerpt.h"
#include "driver/html_source.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <set>

namespace hasten::driver {
namespace {

bool isInvisible(llvm::UTF32 code) {
  const bool isControl = (code < ' ' && code != '\t') || (code >= 0x7f && code <= 0x9f);
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return isControl || reorders || code == 0x2028 || code == 0x2029;
}

size_t byteOfCharacter(std::string_view text, long characters) {
  size_t offset = 0;
  for (; offset < text.size() && characters > 0; --characters)
    offset += llvm::getNumBytesForUTF8(text[offset]);
  return std::min(offset, text.size());
}

} // namespace

std::string escapeHtml(std::string_view text) {
  const std::string valid = llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
  std::string html;
  const auto* next = reinterpret_cast<const llvm::UTF8*>(valid.data());
  for (const llvm::UTF8* const end = next + valid.size(); next != end;) {
    const llvm::UTF8* const start = next;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion) != llvm::conversionOK) break;
    if (isInvisible(code))
      html += "\\u" + llvm::utohexstr(code, true, 4);
    else if (code == '<' || code == '>' || code == '&' || code == '"' || code == '\'')
      html += "&#" + std::to_string(code) + ";";
    else
      html.append(start, next);
  }
  return html;
}

std::string proseToHtml(std::string_view text) {
  const llvm::SmallVector<llvm::StringRef> parts(llvm::split(text, '`'));
  // The user's own backquote would turn the rest inside out.
  if (parts.size() % 2 == 0) return escapeHtml(text);
  std::string html;
  for (const auto [index, part] : llvm::enumerate(parts))
    html += index % 2 == 0 ? escapeHtml(part) : "<code>" + escapeHtml(part) + "</code>";
  return html;
}

/// Gives the lines their kinds and depths, from CPython's tokens.
class HighlightedSource::Scanner {
public:
  explicit Scanner(std::vector<Line>& lines) : lines_(lines) {
    for (const py::Object& word : py::import("keyword").attr("kwlist").items())
      keywords_.insert(word.toUtf8());
  }

  void scan(const std::string& source) {
    const py::Object tokenize = py::import("tokenize");
    const py::Object names = tokenize.attr("tok_name");
    const py::Object tokens = tokenize.attr("generate_tokens")(
        py::import("io").attr("StringIO")(py::utf8(source)).attr("readline"));
    // The last token that a file has is ENDMARKER.
    for (std::string type; type != "ENDMARKER";) {
      const py::Object token = tokens.attr("__next__")();
      type = py::Object::own(PyObject_GetItem(names.get(), token[0].get())).toUtf8();
      take(type, token);
    }
  }

private:
  void take(llvm::StringRef type, const py::Object& token) {
    if (type == "INDENT") return blockDepths_.push_back(depth_);
    if (type == "DEDENT") return blockDepths_.pop_back();
    if (type == "NEWLINE") return previous_.clear();
    if (type == "NL" || type == "ENDMARKER") return;
    if (type == "COMMENT") return colour(token, Kind::Comment);
    const std::string text = type == "NAME" || type == "OP" ? token[1].toUtf8() : type.str();
    if (previous_.empty()) {
      depth_ = blockDepths_.back();
      firstLine_ = token[2][0].toLong();
    }
    if (text == "def") depth_ = 0;
    // The `for` of a comprehension comes after what it repeats.
    if (text == "for" || text == "while") ++depth_;
    colour(token, kindOf(type, text));
    const long lastLine = std::min<long>(token[3][0].toLong(), std::ssize(lines_));
    const bool isLoop = text == "for" || text == "while";
    for (long number = isLoop ? firstLine_ : token[2][0].toLong(); number <= lastLine; ++number)
      lines_[number - 1].loopDepth = depth_;
    previous_ = text.empty() ? " " : text;
  }

  Kind kindOf(llvm::StringRef type, const std::string& text) const {
    if (type.contains("STRING")) return Kind::String;
    if (type == "NUMBER") return Kind::Number;
    if (type != "NAME" || previous_ == ".") return Kind::Plain;
    if (keywords_.contains(text)) return Kind::Keyword;
    return previous_ == "def" || previous_ == "class" ? Kind::Definition : Kind::Variable;
  }

  void colour(const py::Object& token, Kind kind) {
    const long first = token[2][0].toLong();
    const long last = token[3][0].toLong();
    for (long number = first; number <= std::min<long>(last, std::ssize(lines_)); ++number) {
      Line& line = lines_[number - 1];
      const size_t start = number == first ? byteOfCharacter(line.text, token[2][1].toLong()) : 0;
      const size_t end = number == last ? byteOfCharacter(line.text, token[3][1].toLong()) : line.text.size();
      for (size_t at = start; at < end; ++at) line.kinds[at] = kind;
      line.hasCode |= kind != Kind::Comment;
    }
  }

  std::vector<Line>& lines_;
  std::set<std::string> keywords_;
  std::vector<int> blockDepths_{0};
  /// These three are of the statement that is being read.
  int depth_ = 0;
  long firstLine_ = 1;
  std::string previous_;
};

HighlightedSource::HighlightedSource(const std::string& path) {
  const std::string source = decodedSource(path);
  for (llvm::StringRef rest = source, text; !rest.empty();) {
    std::tie(text, rest) = rest.split('\n');
    lines_.push_back({text.str(), std::vector<Kind>(text.size())});
  }
  try {
    Scanner(lines_).scan(source);
  } catch (const py::Error&) {
    // `tokenize` does not take all that the compiler does. The rest goes without colour.
    for (Line& each : lines_) each.hasCode = !llvm::StringRef(each.text).trim().empty();
  }
}

const HighlightedSource::Line& HighlightedSource::line(int number) const {
  static const Line none;
  return number >= 1 && number <= lineCount() ? lines_[number - 1] : none;
}

std::string HighlightedSource::html(int number, const std::vector<Span>& marked,
                                    const std::map<std::string, std::string>& tips) const {
  constexpr const char* kClasses[] = {nullptr, nullptr, "k", "s", "n", "c", "d"};
  const Line& shown = line(number);
  const int size = static_cast<int>(shown.text.size());
  const auto isMarked = [&](int at) {
    return at >= 0 && at < size &&
           llvm::any_of(
               marked,
               [&](const Span& span) {
                 return span.column <= at && (at < span.endColumn || span.endLine > span.line);
               });
  };
  std::string html;
  for (int start = 0, end = 0; start < size; start = end) {
    const Kind kind = shown.kinds[start];
    while (end < size && shown.kinds[end] == kind && isMarked(end) == isMarked(start)) ++end;
    const std::string text = shown.text.substr(start, end - start);
    if (isMarked(start) && !isMarked(start - 1)) html += "<mark>";
    if (const auto tip = tips.find(text); kind == Kind::Variable && tip != tips.end())
      html += "<span title=\"" + escapeHtml(tip->second) + "\">" + escapeHtml(text) + "</span>";
    else if (const char* name = kClasses[static_cast<size_t>(kind)])
      html += std::string("<span class=\"") + name + "\">" + escapeHtml(text) + "</span>";
    else
      html += escapeHtml(text);
    if (isMarked(start) && !isMarked(end)) html += "</mark>";
  }
  return html;
}

} // namespace hasten::driver
