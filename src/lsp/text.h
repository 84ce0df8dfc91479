// A file's text, and the two ways of naming a spot in it: the protocol's and Python's.
#pragma once

#include "lsp/protocol.h"
#include "support/report.h"

namespace hasten::lsp {

/// What the `character` of the protocol's positions counts.
enum class Units : uint8_t { Utf16, Utf8 };

/// As in `ast`: the line counts from 1, and the column is in bytes and leaves out a byte order mark.
struct Place {
  int line = 0;
  int column = 0;
  auto operator<=>(const Place&) const = default;
};

inline Place startOf(Span span) { return {span.line, span.column}; }
inline Place endOf(Span span) { return {span.endLine, span.endColumn}; }

/// A spot past the end of a line, or of the text, stands for that end.
class Text {
public:
  /// `content` is UTF-8. Its lines end in LF, CR or both.
  Text(std::string content, Units units);
  /// Decodes a file's bytes as Python would.
  static Text ofFile(const std::string& bytes, Units units);

  void replace(const Params& range, std::string_view replacement);

  int lineCount() const { return static_cast<int>(lineStarts_.size()); }
  /// Without its ending. Empty if there is no such line.
  std::string_view line(int number) const;
  /// That of the first line.
  std::string_view lineEnding() const;
  /// What Python is given to parse: lines end in LF, and nothing claims another encoding. Places are the
  /// same.
  std::string source() const;

  Place placeOf(const Params& position) const;
  json::Value position(Place place) const;
  json::Value range(Span span) const;

  /// The name that has `place` in it or at its end. It is empty if there is none.
  Span wordAt(Place place) const;
  /// Of a span within one line.
  std::string_view spelling(Span span) const;
  /// Wherever `word` is not part of a longer name.
  std::vector<Place> findWord(std::string_view word) const;

private:
  void findLines();
  std::string_view wholeLine(size_t index) const;
  int marginOf(int number) const;
  size_t offsetOf(const Params& position) const;

  std::string content_;
  Units units_;
  std::vector<size_t> lineStarts_;
};

bool isNameByte(char byte);

/// For each line of `before`, the number that it has in `after`, or 0 if it has changed. Indexed by number.
std::vector<int> matchLines(const Text& before, const Text& after);

} // namespace hasten::lsp
