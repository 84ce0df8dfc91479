// Source lines with carets under them.
#pragma once

#include "driver/console.h"
#include "support/report.h"

namespace hasten::driver {

/// In UTF-8, with "\n" for every line ending. Empty when the file cannot be read, or its encoding is unknown.
std::string decodedSource(const std::string& path);
/// Python takes two names for the same if they are the same after this.
std::string asIdentifiers(const std::string& text);

/// With tabs expanded, and nothing that a terminal would take for a command.
std::string printable(std::string_view text);

class SourceFile {
public:
  /// A file that cannot be read or decoded has no lines.
  explicit SourceFile(const std::string& path);
  SourceFile(const std::string& path, const std::string& content);

  size_t lineCount() const { return lines_.size(); }
  /// The location, the span's first line with the span marked, and the help if there is any.
  std::string excerpt(Span span, Stream stream, Style style, const std::string& help = {}) const;
  /// The two rows of an excerpt that have the span's first line and its carets. Empty if there is no such
  /// line.
  std::string marked(Span span, Stream stream, Style style) const;
  /// In characters from 1, for a Span's offset in bytes.
  size_t columnOf(int32_t number, int32_t offset) const;
  /// Null if there is none.
  const std::string* line(int32_t number) const;

private:
  std::string path_;
  /// In UTF-8.
  std::vector<std::string> lines_;
};

} // namespace hasten::driver
