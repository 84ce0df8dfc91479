#include "lsp/text.h"

#include "syntax/python.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::lsp {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool isContinuationByte(char byte) { return (byte & 0xC0) == 0x80; }

/// A character's units are all counted at its first byte.
int unitsOfByte(char byte, Units units) {
  if (isContinuationByte(byte)) return 0;
  const int length = std::max(std::countl_one(static_cast<uint8_t>(byte)), 1);
  if (units == Units::Utf8) return length;
  return length == 4 ? 2 : 1;
}

} // namespace

bool isNameByte(char byte) { return llvm::isAlnum(byte) || byte == '_' || (byte & 0x80) != 0; }

Text::Text(std::string content, Units units) : content_(std::move(content)), units_(units) { findLines(); }

Text Text::ofFile(const std::string& bytes, Units units) {
  using syntax::Object;
  if (llvm::isASCII(bytes)) return {bytes, units};
  const Object decoded = Object::import("importlib.util")["decode_source"].tryCall({Object::bytes(bytes)});
  return {decoded ? decoded.text() : json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes), units};
}

void Text::findLines() {
  lineStarts_ = {0};
  for (size_t at = 0; at < content_.size(); ++at)
    if (content_[at] == '\n' || (content_[at] == '\r' && content_[at + 1] != '\n'))
      lineStarts_.push_back(at + 1);
}

std::string_view Text::wholeLine(size_t index) const {
  const size_t end = index + 1 < lineStarts_.size() ? lineStarts_[index + 1] : content_.size();
  return llvm::StringRef(content_).slice(lineStarts_[index], end).rtrim("\r\n");
}

int Text::marginOf(int number) const {
  return number == 1 && content_.starts_with(kByteOrderMark) ? static_cast<int>(kByteOrderMark.size()) : 0;
}

std::string_view Text::line(int number) const {
  if (number < 1 || number > lineCount()) return {};
  return wholeLine(number - 1).substr(marginOf(number));
}

std::string_view Text::lineEnding() const {
  if (lineCount() == 1) return "\n";
  return llvm::StringRef(content_).slice(wholeLine(0).size(), lineStarts_[1]);
}

std::string Text::source() const {
  std::string source;
  for (int number = 1; number <= lineCount(); ++number) {
    const size_t start = source.size();
    source += line(number);
    // The editor has decoded the file already, and Python's test for a declaration minds case.
    if (number <= 2 && llvm::StringRef(line(number)).ltrim().starts_with("#"))
      for (size_t at = start; (at = source.find("coding", at)) != std::string::npos;) source[at] = 'C';
    if (number < lineCount()) source += '\n';
  }
  return source;
}

size_t Text::offsetOf(const Params& position) const {
  const int index = position["line"].count();
  int unitsLeft = position["character"].count();
  if (index >= lineCount()) return content_.size();
  const std::string_view bytes = wholeLine(index);
  size_t column = 0;
  while (column < bytes.size() && (unitsLeft -= unitsOfByte(bytes[column], units_)) >= 0) ++column;
  return lineStarts_[index] + column;
}

void Text::replace(const Params& range, std::string_view replacement) {
  const size_t start = offsetOf(range["start"]), end = offsetOf(range["end"]);
  if (end < start) throw RequestError(ErrorCode::InvalidParams, "an edit's range ends before it starts");
  content_.replace(start, end - start, replacement);
  findLines();
}

Place Text::placeOf(const Params& position) const {
  const size_t offset = offsetOf(position);
  const int number = static_cast<int>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
  return {number, std::max(static_cast<int>(offset - lineStarts_[number - 1]) - marginOf(number), 0)};
}

json::Value Text::position(Place place) const {
  if (place.line < 1) place = {1, 0};
  if (place.line > lineCount()) place = {lineCount(), static_cast<int>(line(lineCount()).size())};
  int character = 0;
  for (const char byte :
       wholeLine(place.line - 1).substr(0, std::max(place.column, 0) + marginOf(place.line)))
    character += unitsOfByte(byte, units_);
  return json::Object{{"line", place.line - 1}, {"character", character}};
}

json::Value Text::range(Span span) const {
  return json::Object{{"start", position(startOf(span))},
                      {"end", position(std::max(startOf(span), endOf(span)))}};
}

Span Text::wordAt(Place place) const {
  const std::string_view bytes = line(place.line);
  const int size = static_cast<int>(bytes.size());
  int start = std::clamp(place.column, 0, size), end = start;
  while (start > 0 && isNameByte(bytes[start - 1])) --start;
  while (end < size && isNameByte(bytes[end])) ++end;
  return {place.line, start, place.line, end};
}

std::string_view Text::spelling(Span span) const {
  return llvm::StringRef(line(span.line)).slice(span.column, span.endColumn);
}

std::vector<Place> Text::findWord(std::string_view word) const {
  std::vector<Place> places;
  for (int number = 1; number <= lineCount() && !word.empty(); ++number) {
    const std::string_view bytes = line(number);
    for (size_t at = 0; (at = bytes.find(word, at)) != std::string_view::npos; at += word.size()) {
      const size_t end = at + word.size();
      if ((at == 0 || !isNameByte(bytes[at - 1])) && (end == bytes.size() || !isNameByte(bytes[end])))
        places.push_back({number, static_cast<int>(at)});
    }
  }
  return places;
}

std::vector<int> matchLines(const Text& before, const Text& after) {
  std::vector<int> matches(before.lineCount() + 1);
  int first = 1, lastBefore = before.lineCount(), lastAfter = after.lineCount();
  for (; first <= std::min(lastBefore, lastAfter) && before.line(first) == after.line(first); ++first)
    matches[first] = first;
  while (first <= std::min(lastBefore, lastAfter) && before.line(lastBefore) == after.line(lastAfter))
    matches[lastBefore--] = lastAfter--;

  // What lies between is matched by its longest common subsequence, unless that would take long.
  constexpr size_t kMostCells = 4'000'000;
  const size_t rows = lastBefore - first + 1, columns = lastAfter - first + 1;
  if (rows == 0 || columns == 0 || rows * columns > kMostCells) return matches;
  const auto linesOf = [first](const Text& text, size_t count) {
    std::vector<std::string_view> lines;
    for (size_t index = 0; index < count; ++index)
      lines.push_back(text.line(first + static_cast<int>(index)));
    return lines;
  };
  const std::vector<std::string_view> old = linesOf(before, rows), now = linesOf(after, columns);
  std::vector<uint16_t> lengths((rows + 1) * (columns + 1));
  const auto length = [&](size_t row, size_t column) -> uint16_t& {
    return lengths[row * (columns + 1) + column];
  };
  for (size_t row = rows; row-- > 0;)
    for (size_t column = columns; column-- > 0;)
      length(row, column) = old[row] == now[column]
                                ? length(row + 1, column + 1) + 1
                                : std::max(length(row + 1, column), length(row, column + 1));
  for (size_t row = 0, column = 0; row < rows && column < columns;) {
    if (old[row] == now[column])
      matches[first + row++] = first + static_cast<int>(column++);
    else
      ++(length(row + 1, column) >= length(row, column + 1) ? row : column);
  }
  return matches;
}

} // namespace hasten::lsp
