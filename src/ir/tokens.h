// The words of the text form. A file that holds more than a module reads and writes its own lines with these.
#pragma once

#include "ir/range.h"

#include <algorithm>
#include <limits>

namespace hasten::ir {

struct ParseError {
  int line;
  std::string message;
};

/// Any bytes, as one token.
std::string stringToken(std::string_view text);

/// Splits the text into words, quoted strings, single punctuation marks and line ends. Throws ParseError.
class Tokens {
public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return token_; }
  bool atEnd() const { return token_.empty(); }
  int line() const { return line_; }
  [[noreturn]] void fail(const std::string& message) const { throw ParseError{line_, message}; }
  [[noreturn]] void expected(const std::string& what) const;

  std::string_view take() {
    const std::string_view token = token_;
    advance();
    return token;
  }
  bool accept(std::string_view word) { return token_ == word && (advance(), true); }
  void expect(std::string_view word);
  /// Also passes the empty lines after it.
  void endLine();

  std::string string();
  Wide number();

  template <class Integer>
  Integer numberOf() {
    // Sixty-four bits may be spelled with or without a sign.
    constexpr Wide kMost =
        sizeof(Integer) == 8 ? Wide{UINT64_MAX} : Wide{std::numeric_limits<Integer>::max()};
    if (const std::optional<Wide> value = parseWide(peek());
        value && (*value < std::numeric_limits<Integer>::min() || *value > kMost))
      fail("`" + std::string(peek()) + "` is out of range");
    return static_cast<Integer>(number());
  }

  /// `words` are in the order of the enum.
  template <class Enum, class Words>
  Enum word(const Words& words, const char* what) {
    const auto found = std::ranges::find(words, peek());
    if (found == words.end()) expected(what);
    take();
    return static_cast<Enum>(found - words.begin());
  }

private:
  void advance();

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
};

} // namespace hasten::ir
