#include "backend/c/writer/literals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace hasten::backend::c {
namespace {

constexpr size_t kLiteralWidth = 96;

/// Takes bytes from the front until the literal has about that width.
std::string takeLiteral(std::string_view& bytes, size_t width) {
  std::string text = "\"";
  for (; !bytes.empty() && text.size() < width; bytes.remove_prefix(1)) {
    const unsigned char byte = bytes[0];
    // Two question marks could start a trigraph.
    if (byte == '"' || byte == '\\' || (byte == '?' && text.ends_with('?'))) text += '\\';
    if (llvm::isPrint(static_cast<char>(byte))) {
      text += static_cast<char>(byte);
      continue;
    }
    const bool isPadded = bytes.size() > 1 && llvm::isDigit(bytes[1]);
    text += '\\';
    for (const int shift : {6, 3, 0})
      if (isPadded || shift == 0 || byte >> shift != 0) text += static_cast<char>('0' + (byte >> shift & 7));
  }
  return text + '"';
}

/// Compilers warn of those that change the direction of text.
bool isPlain(llvm::UTF32 character) {
  return character >= ' ' && !(character >= 0x7f && character <= 0x9f) &&
         !(character >= 0x2028 && character <= 0x202e) && !(character >= 0x2066 && character <= 0x2069);
}

} // namespace

std::string stringLiteral(std::string_view bytes) { return takeLiteral(bytes, std::string::npos); }

std::string longStringLiteral(std::string_view bytes) {
  const std::string first = takeLiteral(bytes, kLiteralWidth);
  std::string text = (bytes.empty() ? " " : "\n    ") + first;
  while (!bytes.empty()) text += "\n    " + takeLiteral(bytes, kLiteralWidth);
  return text;
}

std::string comment(std::string_view text) {
  std::string result = "/* ";
  const auto* next = reinterpret_cast<const llvm::UTF8*>(text.data());
  for (const llvm::UTF8* const end = next + text.size(); next != end;) {
    const llvm::UTF8* const start = next;
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, end, &character, llvm::strictConversion) != llvm::conversionOK)
      next = start + 1, character = 0;
    if ((character == '/' && result.ends_with('*')) || (character == '*' && result.ends_with('/')))
      result += ' ';
    if (isPlain(character))
      result.append(start, next);
    else
      result += ' ';
  }
  return result + " */";
}

Expr floatLiteral(double value) {
  if (std::isinf(value)) return atom(value < 0 ? "-HASTEN_INFINITY" : "HASTEN_INFINITY");
  if (std::isnan(value))
    return call("hasten_float_of_bits", {atom("0x" + llvm::utohexstr(std::bit_cast<uint64_t>(value), true))});
  char digits[32];
  const std::string text(digits, std::to_chars(digits, std::end(digits), value).ptr);
  return atom(text.find_first_of(".e") == std::string::npos ? text + ".0" : text);
}

std::string listed(llvm::ArrayRef<std::string> items, std::string_view whenEmpty) {
  return items.empty() ? std::string(whenEmpty) : llvm::join(items, ", ");
}

} // namespace hasten::backend::c
