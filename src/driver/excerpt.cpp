#include "driver/python.h"

#include "driver/excerpt.h"
#include "driver/files.h"

#include <algorithm>
#include <llvm/Support/JSON.h>

namespace hasten::driver {
namespace {

/// The offset of the character after the one at `offset`.
size_t nextCharacter(std::string_view text, size_t offset) {
  do ++offset;
  while (offset < text.size() && (text[offset] & 0xc0) == 0x80);
  return offset;
}

/// Text as a terminal should get it, and the room that it takes there.
struct Shown {
  std::string text;
  size_t width = 0;
};

/// Python's tables are used because the C library's depend on the locale.
Shown show(std::string_view text) {
  constexpr size_t kTabWidth = 4;
  const py::Object unicode = py::import("unicodedata");
  Shown shown;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    end = nextCharacter(text, start);
    const std::string_view character = text.substr(start, end - start);
    const auto property = [&](const char* name) {
      return unicode.attr(name)(py::utf8(character)[0]).toUtf8();
    };
    if (character[0] >= ' ' && character[0] <= '~') {
      shown.text += character;
      shown.width += 1;
    } else if (const std::string category = property("category"); character == "\t") {
      shown.text.append(kTabWidth, ' ');
      shown.width += kTabWidth;
    } else if (category == "Cc") {
      shown.text += character == "\f" ? " " : "\uFFFD";
      shown.width += 1;
    } else if (category == "Mn" || category == "Me" || category == "Cf") {
      shown.text += character;
    } else {
      const std::string width = property("east_asian_width");
      shown.text += character;
      shown.width += width == "W" || width == "F" ? 2 : 1;
    }
  }
  return shown;
}

/// The offset of the character that the byte at `offset` is part of.
size_t startOfCharacter(std::string_view text, size_t offset) {
  offset = std::min(offset, text.size());
  while (offset > 0 && offset < text.size() && (text[offset] & 0xc0) == 0x80) --offset;
  return offset;
}

std::string decoded(const std::string& content) {
  try {
    // `tokenize` ends lines only at "\n", and is stricter than the compiler about what a comment holds.
    py::Object source = py::bytes(content);
    source = source.attr("replace")(py::bytes("\r\n"), py::bytes("\n"));
    source = source.attr("replace")(py::bytes("\r"), py::bytes("\n"));
    const py::Object replace = py::str("replace");
    const py::Object readable = source.attr("decode")(py::str("utf-8"), replace).attr("encode")();
    const py::Object readLine = py::import("io").attr("BytesIO")(readable).attr("readline");
    return source.attr("decode")(py::import("tokenize").attr("detect_encoding")(readLine)[0], replace)
        .toUtf8();
  } catch (const py::Error&) {
    return {};
  }
}

} // namespace

std::string decodedSource(const std::string& path) { return decoded(readFile(path).value_or("")); }

std::string printable(std::string_view text) {
  return show(llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text)).text;
}

std::string asIdentifiers(const std::string& text) {
  return py::import("unicodedata").attr("normalize")(py::str("NFKC"), py::utf8(text)).toUtf8();
}

SourceFile::SourceFile(const std::string& path) : SourceFile(path, readFile(path).value_or("")) {}

SourceFile::SourceFile(const std::string& path, const std::string& content) : path_(path) {
  const std::string source = decoded(content);
  for (size_t start = 0, end = 0; start < source.size(); start = end + 1) {
    end = std::min(source.find('\n', start), source.size());
    lines_.push_back(source.substr(start, end - start));
  }
}

const std::string* SourceFile::line(int32_t number) const {
  return number >= 1 && static_cast<size_t>(number) <= lines_.size() ? &lines_[number - 1] : nullptr;
}

size_t SourceFile::columnOf(int32_t number, int32_t offset) const {
  const std::string* text = line(number);
  const size_t bytes = std::max(offset, 0);
  if (!text) return bytes + 1;
  const auto startsCharacter = [](char byte) { return (byte & 0xc0) != 0x80; };
  return std::ranges::count_if(std::string_view(*text).substr(0, bytes), startsCharacter) + 1;
}

std::string SourceFile::marked(Span span, Stream stream, Style style) const {
  constexpr size_t kLongestLine = 240, kContext = 60;
  const std::string* found = line(span.line);
  if (!found) return {};
  const std::string_view text = *found;
  const size_t start = startOfCharacter(text, std::max(span.column, 0));
  const size_t end = span.endLine > span.line
                         ? text.size()
                         : std::max(start, startOfCharacter(text, std::max(span.endColumn, 0)));
  // Generated code can have a line that fills screens.
  const bool isLong = text.size() > kLongestLine;
  const size_t first = isLong && start > kContext ? startOfCharacter(text, start - kContext) : 0;
  const size_t last = isLong ? startOfCharacter(text, start + kContext) : text.size();
  const std::string opening = first > 0 ? "..." : "", closing = last < text.size() ? "..." : "";

  const std::string number = " " + std::to_string(span.line);
  const std::string carets(std::max<size_t>(show(text.substr(start, std::min(end, last) - start)).width, 1),
                           '^');
  const std::string gap(opening.size() + show(text.substr(first, start - first)).width, ' ');
  return paint(stream, Style::Margin, number + " |") + " " + opening +
         show(text.substr(first, last - first)).text + closing + "\n" + std::string(number.size(), ' ') +
         paint(stream, Style::Margin, " |") + " " + gap + paint(stream, style, carets);
}

std::string SourceFile::excerpt(Span span, Stream stream, Style style, const std::string& help) const {
  const std::string number = std::to_string(span.line);
  const std::string indent(number.size() + 1, ' ');
  const auto margin = [&](const std::string& text) { return paint(stream, Style::Margin, text); };
  std::string result = indent + margin("-->") + " " + displayPath(path_);

  if (line(span.line)) {
    result += ":" + number + ":" + std::to_string(columnOf(span.line, span.column)) + "\n";
    result += indent + margin(" |") + "\n" + marked(span, stream, style);
  } else if (span.line > 0) {
    result += ":" + number;
  }
  if (!help.empty())
    result += "\n" + indent + margin(" =") + " " + paint(stream, Style::Strong, "help:") + " " + help;
  return result + "\n";
}

} // namespace hasten::driver
