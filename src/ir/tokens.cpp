#include "ir/tokens.h"

#include <cctype>

namespace hasten::ir {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool isInWord(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_.%+-").find(c) != kNowhere;
}

/// A damaged file may have any bytes there, and any number of them.
std::string shownToken(std::string_view token) {
  constexpr size_t kLongest = 60;
  std::string shown(token.substr(0, kLongest));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "`" + shown + (token.size() > kLongest ? "...`" : "`");
}

} // namespace

std::string stringToken(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string result = "\"";
  for (const unsigned char c : text) {
    if (c >= ' ' && c < 0x7f && c != '"' && c != '\\')
      result += static_cast<char>(c);
    else
      result += {'\\', kHex[c >> 4], kHex[c & 15]};
  }
  return result + '"';
}

void Tokens::expected(const std::string& what) const {
  fail("expected " + what + ", found " +
       (atEnd() || token_ == "\n" ? "the end of the line" : shownToken(token_)));
}

void Tokens::expect(std::string_view word) {
  if (!accept(word)) expected("`" + std::string(word) + "`");
}

void Tokens::endLine() {
  if (!atEnd() && token_ != "\n") expected("the end of the line");
  while (accept("\n")) {
  }
}

Wide Tokens::number() {
  const std::optional<Wide> value = parseWide(peek());
  if (!value) expected("a number");
  take();
  return *value;
}

std::string Tokens::string() {
  if (!peek().starts_with('"')) expected("a string");
  const std::string_view text = peek().substr(1, peek().size() - 2);
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      result += text[i];
      continue;
    }
    const std::optional<Wide> byte = parseWide("0x" + std::string(text.substr(i + 1, 2)));
    if (!byte || i + 2 >= text.size()) fail("a backslash needs two hexadecimal digits");
    result += static_cast<char>(*byte);
    i += 2;
  }
  take();
  return result;
}

void Tokens::advance() {
  if (token_ == "\n") ++line_;
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
  if (rest_.starts_with(';')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  size_t length = std::min<size_t>(1, rest_.size());
  if (rest_.starts_with("->")) {
    length = 2;
  } else if (rest_.starts_with('"')) {
    length = rest_.find_first_of("\"\n", 1);
    if (length == kNowhere || rest_[length++] != '"') fail("a string is not closed");
  } else if (length != 0 && isInWord(rest_[0])) {
    length = std::ranges::find_if_not(rest_, isInWord) - rest_.begin();
  }
  token_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

} // namespace hasten::ir
