// F-strings, and the `%` formats that CPython compiles as if they were f-strings.
#include "lower/lowerer.h"

#include <algorithm>

namespace hasten::lower {
namespace {

/// Literal text and the field that follows it, if `conversion` is not 0.
struct Piece {
  std::string text;
  char conversion = 0;
  std::string spec;
};

/// Takes off the front of `rest` all that is among `letters`.
std::string_view takeWhile(std::string_view& rest, std::string_view letters) {
  std::string_view taken = rest.substr(0, rest.find_first_not_of(letters));
  rest.remove_prefix(taken.size());
  return taken;
}

/// Reads what follows a `%`. Only `s`, `r` and `a` with a short width and precision have an equivalent.
bool readField(std::string_view& rest, Piece& piece) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr size_t kMaxDigits = 2;
  bool alignsLeft = takeWhile(rest, "-+ #0").find('-') != std::string_view::npos;
  std::string_view width = takeWhile(rest, kDigits);
  if (!width.empty()) piece.spec = (alignsLeft ? "" : ">") + std::string(width);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    std::string_view precision = takeWhile(rest, kDigits);
    if (precision.size() > kMaxDigits) return false;
    piece.spec += "." + std::string(precision.empty() ? "0" : precision);
  }
  if (width.size() > kMaxDigits || rest.find_first_of("sra") != 0) return false;
  piece.conversion = rest.front();
  rest.remove_prefix(1);
  return true;
}

/// The last piece has no field. Empty when the format has no equivalent.
std::vector<Piece> parseFormat(std::string_view rest) {
  std::vector<Piece> pieces(1);
  while (!rest.empty()) {
    bool isField = rest.starts_with('%') && !rest.starts_with("%%");
    if (!isField) pieces.back().text += rest.front();
    rest.remove_prefix(rest.starts_with("%%") ? 2 : 1);
    if (!isField) continue;
    if (!readField(rest, pieces.back())) return {};
    pieces.emplace_back();
  }
  return pieces;
}

} // namespace

ValueId Lowerer::formatted(Node field) {
  return emit(Op::Format, {value(field["value"]), valueOrNone(field["format_spec"])},
              std::max(0, field.value("conversion").toInt()));
}

ValueId Lowerer::joined(const ValueList& pieces) {
  if (pieces.empty()) return string("");
  return pieces.size() == 1 ? pieces.front() : emit(Op::JoinStrings, pieces);
}

ValueId Lowerer::percentFormat(Node expression) {
  Node tuple = expression["right"];
  if (!expression["op"].is(Kind::Mod) || !tuple.is(Kind::Tuple) || folder_.fold(tuple)) return {};
  Object format = folder_.fold(expression["left"]);
  Nodes arguments = tuple.list("elts");
  if (!format.isString() || hasStarred(arguments)) return {};
  std::vector<Piece> pieces = parseFormat(format.text());
  if (pieces.size() != arguments.size() + 1) return {};

  ValueList parts;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    if (!piece.text.empty()) parts.push_back(string(piece.text));
    if (!piece.conversion) continue;
    auto here = at(arguments[i]);
    parts.push_back(emit(Op::Format, {value(arguments[i]), piece.spec.empty() ? none() : string(piece.spec)},
                         piece.conversion));
  }
  return joined(parts);
}

} // namespace hasten::lower
