// Text and Python source as HTML.
#pragma once

#include "support/report.h"

#include <map>

namespace hasten::driver {

/// Safe between tags and inside a quoted attribute. Bytes that are not UTF-8 are replaced, and characters
/// that would hide or reorder the text are shown as escapes.
std::string escapeHtml(std::string_view text);
/// The same, with what is in backquotes as code.
std::string proseToHtml(std::string_view text);

class HighlightedSource {
public:
  /// A file that cannot be read or decoded has no lines.
  explicit HighlightedSource(const std::string& path);

  int lineCount() const { return static_cast<int>(lines_.size()); }
  /// Lines count from 1. One that the file lacks is empty.
  std::string_view text(int number) const { return line(number).text; }
  /// False for a blank line or a comment.
  bool hasCode(int number) const { return line(number).hasCode; }
  /// How many loops of its function repeat the line.
  int loopDepth(int number) const { return line(number).loopDepth; }

  /// `marked` start on this line. A variable that is in `tips` shows that text under the pointer.
  std::string html(int number, const std::vector<Span>& marked = {},
                   const std::map<std::string, std::string>& tips = {}) const;

private:
  enum class Kind : uint8_t { Plain, Variable, Keyword, String, Number, Comment, Definition };
  struct Line {
    std::string text;
    /// One for each byte.
    std::vector<Kind> kinds;
    bool hasCode = false;
    int loopDepth = 0;
  };
  class Scanner;

  const Line& line(int number) const;

  std::vector<Line> lines_;
};

} // namespace hasten::driver
