#include "driver/python.h"

#include "driver/excerpt.h"
#include "driver/files.h"

#include <algorithm>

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
  size_t characters = 0;
};

/// Python's tables are used because the C library's depend on the locale.
Shown show(std::string_view text) {
  constexpr size_t kTabWidth = 4;
  const py::Object unicode = py::import("unicodedata");
  Shown shown;
  for (size_t start = 0, end = 0; start < text.size(); start = end, ++shown.characters) {
    end = nextCharacter(text, start);
    const std::string_view character = text.substr(start, end - start);
    const auto property = [&](const char* name) {
      return unicode.attr(name)(py::utf8(character)[0]).toUtf8();
    };
    if (const std::string category = property("category"); character == "\t") {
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

} // namespace

std::string decodedSource(const std::string& path) {
  try {
    // `tokenize` ends lines only at "\n", and is stricter than the compiler about what a comment holds.
    py::Object source = py::bytes(readFile(path).value_or(""));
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

std::string asIdentifiers(const std::string& text) {
  return py::import("unicodedata").attr("normalize")(py::str("NFKC"), py::utf8(text)).toUtf8();
}

SourceFile::SourceFile(const std::string& path) : path_(path) {
  const std::string source = decodedSource(path);
  for (size_t start = 0, end = 0; start < source.size(); start = end + 1) {
    end = std::min(source.find('\n', start), source.size());
    lines_.push_back(source.substr(start, end - start));
  }
}

const std::string* SourceFile::line(int32_t number) const {
  return number >= 1 && static_cast<size_t>(number) <= lines_.size() ? &lines_[number - 1] : nullptr;
}

std::string SourceFile::excerpt(Span span, Stream stream, Style style, const std::string& help) const {
  const std::string number = std::to_string(span.line);
  const std::string indent(number.size() + 1, ' ');
  const auto margin = [&](const std::string& text) { return paint(stream, Style::Margin, text); };
  std::string result = indent + margin("-->") + " " + displayPath(path_);

  if (const std::string* found = line(span.line)) {
    const std::string_view text = *found;
    const size_t start = std::min<size_t>(std::max(span.column, 0), text.size());
    const size_t end = span.endLine > span.line
                           ? text.size()
                           : std::clamp<size_t>(std::max(span.endColumn, 0), start, text.size());
    const Shown before = show(text.substr(0, start));
    const std::string carets(std::max<size_t>(show(text.substr(start, end - start)).width, 1), '^');
    result += ":" + number + ":" + std::to_string(before.characters + 1) + "\n";
    result += indent + margin(" |") + "\n";
    result += margin(" " + number + " |") + " " + show(text).text + "\n";
    result += indent + margin(" |") + " " + std::string(before.width, ' ') + paint(stream, style, carets);
  } else if (span.line > 0) {
    result += ":" + number;
  }
  if (!help.empty())
    result += "\n" + indent + margin(" =") + " " + paint(stream, Style::Strong, "help:") + " " + help;
  return result + "\n";
}

} // namespace hasten::driver
