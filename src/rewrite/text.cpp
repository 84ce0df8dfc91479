#include "rewrite/text.h"

#include "support/fault.h"

#include <algorithm>
#include <map>

namespace hasten::rewrite {

using syntax::Object;

Text::Text(std::string utf8, std::string encoding) : utf8_(std::move(utf8)), encoding_(std::move(encoding)) {
  for (size_t start = 0; start < utf8_.size();) {
    lineStarts_.push_back(start);
    const size_t end = utf8_.find_first_of("\r\n", start);
    if (end == std::string::npos) break;
    start = end + (utf8_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
}

std::optional<Text> Text::decode(const std::string& bytes) {
  // `detect_encoding` knows only "\n".
  std::string head = bytes;
  if (head.find('\n') == std::string::npos) std::ranges::replace(head, '\r', '\n');
  const Object stream = Object::import("io")["BytesIO"].call({Object::bytes(head)});
  const Object found = Object::import("tokenize")["detect_encoding"].tryCall({stream["readline"]});
  if (!found) return std::nullopt;
  const Object encoding = found.items()[0];
  const Object decoded = Object::bytes(bytes)["decode"].tryCall({encoding});
  if (!decoded) return std::nullopt;
  Text text(decoded.text(), encoding.text());
  if (text.encode() != bytes) return std::nullopt;
  return text;
}

std::optional<std::string> Text::encode() const {
  const Object bytes = Object::string(utf8_)["encode"].tryCall({Object::string(encoding_)});
  if (!bytes) return std::nullopt;
  return bytes.text();
}

Text Text::edited(const Edits& edits) const {
  std::multimap<std::pair<size_t, size_t>, std::string_view> sorted;
  for (const Edit& edit : edits)
    sorted.emplace(std::pair(edit.range.begin, edit.range.end), edit.replacement);
  std::string result;
  size_t copied = 0;
  for (const auto& [range, replacement] : sorted) {
    HASTEN_ASSERT(range.first >= copied, "two edits overlap");
    result.append(utf8_, copied, range.first - copied).append(replacement);
    copied = range.second;
  }
  return {result + utf8_.substr(copied), encoding_};
}

Range Text::rangeOf(syntax::Node node) const {
  const Span span = node.span();
  return {startOfLine(span.line) + span.column, startOfLine(span.endLine) + span.endColumn};
}

std::string Text::newline() const {
  const size_t end = utf8_.find_first_of("\r\n");
  return end == std::string::npos ? "\n" : of(Range{end, startOfLine(2)});
}

size_t Text::nextToken(size_t offset) const {
  for (;;) {
    offset = std::min(utf8_.find_first_not_of(" \t\f\r\n\\", offset), utf8_.size());
    if (utf8_[offset] != '#') return offset;
    offset = utf8_.find_first_of("\r\n", offset);
  }
}

bool Text::standsAlone(syntax::Node statement) const {
  const Range range = rangeOf(statement);
  const size_t next = utf8_.find_first_not_of(" \t\f", range.end);
  return utf8_.find_first_not_of(" \t\f", startOfLine(statement.span().line)) == range.begin &&
         (next == std::string::npos || std::string_view("#\r\n").find(utf8_[next]) != std::string::npos);
}

std::string unifiedDiff(const std::string& oldName, const std::string& before, const std::string& newName,
                        const std::string& after) {
  auto linesOf = [](const std::string& bytes) {
    return Object::import("io")["BytesIO"].call({Object::bytes(bytes)})["readlines"].call();
  };
  const Object difflib = Object::import("difflib");
  const Object lines = difflib["diff_bytes"].call({difflib["unified_diff"], linesOf(before), linesOf(after),
                                                   Object::bytes(oldName), Object::bytes(newName)});
  std::string diff;
  for (const Object& line : Object::take(PySequence_List(lines.get())).items()) {
    diff += line.text();
    if (!diff.ends_with('\n')) diff += "\n\\ No newline at end of file\n";
  }
  return diff;
}

} // namespace hasten::rewrite
