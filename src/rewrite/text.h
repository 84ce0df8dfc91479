// A source file as text that can be edited, and written back with every other byte as it was.
#pragma once

#include "syntax/node.h"

#include <optional>

namespace hasten::rewrite {

/// Offsets into the UTF-8 text.
struct Range {
  size_t begin = 0;
  size_t end = 0;
};

struct Edit {
  Range range;
  std::string replacement;
};
using Edits = std::vector<Edit>;

class Text {
public:
  /// Absent if the bytes do not decode, or would not come back from their text.
  static std::optional<Text> decode(const std::string& bytes);
  /// Absent if the file's encoding lacks a character.
  std::optional<std::string> encode() const;
  bool canEncode(const std::string& utf8) const { return Text(utf8, encoding_).encode().has_value(); }
  /// The edits must not overlap. Insertions at one place keep their order.
  Text edited(const Edits& edits) const;

  const std::string& utf8() const { return utf8_; }
  std::string of(Range range) const { return utf8_.substr(range.begin, range.end - range.begin); }
  std::string of(syntax::Node node) const { return of(rangeOf(node)); }
  Range rangeOf(syntax::Node node) const;

  int lineCount() const { return static_cast<int>(lineStarts_.size()); }
  /// Past the last line, the end of the text.
  size_t startOfLine(int line) const { return line <= lineCount() ? lineStarts_[line - 1] : utf8_.size(); }
  /// With its line end.
  std::string line(int number) const { return of(Range{startOfLine(number), startOfLine(number + 1)}); }
  bool isBlank(int number) const { return line(number).find_first_not_of(" \t\f\r\n") == std::string::npos; }
  /// The line end that the file uses first.
  std::string newline() const;
  /// The next offset that is not in white space, a comment or a line continuation.
  size_t nextToken(size_t offset) const;
  /// True if nothing but indentation and a comment shares the statement's lines.
  bool standsAlone(syntax::Node statement) const;

private:
  Text(std::string utf8, std::string encoding);

  std::string utf8_;
  /// A codec's name. "utf-8-sig" stands for a byte order mark.
  std::string encoding_;
  std::vector<size_t> lineStarts_;
};

/// What `patch -p0` takes. It is empty if the contents are equal.
std::string unifiedDiff(const std::string& oldName, const std::string& before, const std::string& newName,
                        const std::string& after);

} // namespace hasten::rewrite
