// Plain data is what `json.loads` gives: real objects, but only of builtin types whose operations run no
// other code. It stays so for as long as it meets only scalars and other plain data, and what such an
// operation gives is plain too. So it has no finalizer, its comparisons give bools, and adding it to a number
// gives a number or raises.
//
// Its flow class escapes when it is handed to anything else, which might store other things in it. From then
// on it is an ordinary object.

#include "specialize/interpreter.h"

#include <llvm/ADT/StringRef.h>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Operator;

/// These make plain data out of plain data.
bool isClosedOver(llvm::StringRef name) {
  static const std::set<std::string_view> kBuiltins = {
      "abs",  "all",      "any",   "bool", "dict",   "enumerate", "filter", "float", "frozenset",
      "int",  "iter",     "len",   "list", "map",    "max",       "min",    "next",  "range",
      "repr", "reversed", "round", "set",  "sorted", "str",       "sum",    "tuple", "zip"};
  return name.consume_front("builtins.") && kBuiltins.contains(name);
}

/// These neither change their arguments nor keep any that could be changed.
bool onlyReads(llvm::StringRef name) {
  static const std::set<std::string_view> kFunctions = {
      "builtins.divmod", "builtins.format",  "builtins.hasattr", "builtins.isinstance",
      "builtins.open",   "builtins.pow",     "builtins.type",    "random.Random",
      "random.randint",  "random.randrange", "random.seed",      "random.uniform"};
  return kFunctions.contains(name) || name.starts_with("time.") ||
         (name.starts_with("math.") && name != "math.prod");
}

bool keepsToItsOperands(Op op) {
  static const std::set<Op> kOps = {
      Op::Binary,       Op::InPlace,     Op::Compare,    Op::Unary,      Op::Truth,     Op::Contains,
      Op::GetItem,      Op::SetItem,     Op::DeleteItem, Op::GetSlice,   Op::SetSlice,  Op::DeleteSlice,
      Op::GetAttribute, Op::GetMethod,   Op::Call,       Op::MakeTuple,  Op::MakeList,  Op::Unpack,
      Op::Format,       Op::GetIterator, Op::NextOrNull, Op::IsSequence, Op::IsMapping, Op::Length,
      Op::MatchKeys,    Op::CallExtern};
  return kOps.contains(op);
}

/// The kinds that an operator gives, where those of one operand settle that. Otherwise none.
Kinds numericResult(Operator which, const Type& a, const Type& b) {
  const Kinds number = a.kinds.within(kNumbers) ? a.kinds : b.kinds;
  const bool formats = which == Operator::Modulo && !a.kinds.within(kNumbers);
  if (!number.within(kNumbers) || formats) return {};
  if (which == Operator::TrueDivide || number == Kind::Float) return Kind::Float;
  if (which == Operator::Multiply) return {};
  if (which == Operator::And || which == Operator::Or || which == Operator::Xor)
    return (number & Kind::Bool) | Kind::Int;
  return which == Operator::ShiftLeft || which == Operator::ShiftRight ? Kind::Int
                                                                       : Kinds{Kind::Int, Kind::Float};
}

} // namespace

Val Interpreter::asData(const Val& object) {
  return {flow_.current({.kinds = Kind::Object, .data = birth(Kind::Object, "data")}), object.parts};
}

ClassId Interpreter::passData(Op op, int64_t imm, llvm::MutableArrayRef<Val> operands) {
  const auto isData = [](const Val& value) { return static_cast<bool>(value.type.data); };
  if (std::ranges::none_of(operands, isData) || !keepsToItsOperands(op)) return {};
  const auto builtinName = [&](const Type& type) -> llvm::StringRef {
    const bool isBuiltin = type.has(Kind::Known) && type.known.what == Known::What::Builtin;
    return isBuiltin ? constants_[ir::ConstantId(type.known.id)].text : llvm::StringRef();
  };
  const auto isPlain = [&](const Type& type) {
    if (type.constant) return type.has(kUnboxable) || op == Op::Call || op == Op::Contains;
    if (type.has(Kind::Tuple) &&
        (type.tuple.name || !std::ranges::all_of(type.tuple.items(), [](const Type& item) {
           return item.kinds.within(kUnboxable);
         })))
      return false;
    return type.kinds.within(kUnboxable | Kind::Object | Kind::Known | Kind::Tuple) &&
           (!type.isOpaque() || isClosedOver(builtinName(type)));
  };
  const bool reachesClass =
      (op == Op::GetAttribute || op == Op::GetMethod) && textOf(operands[1]).starts_with("__");
  const bool stays = !reachesClass && std::ranges::all_of(operands, isPlain, &Val::type);
  if (!stays && (op != Op::Call || !onlyReads(builtinName(operands[0].type)))) return {};

  ClassId data;
  for (Val& operand : operands)
    if (const ClassId id = std::exchange(operand.type.data, {})) data = data ? flow_.merge(data, id) : id;
  // A power can be a complex.
  const bool isPower = (op == Op::Binary || op == Op::InPlace) && Operator(imm) == Operator::Power;
  return stays && !isPower && !flow_.escaped(data) ? flow_.root(data) : ClassId();
}

Val Interpreter::dataResult(Op op, int64_t imm, Values operands, const Val& result) {
  Kinds kinds;
  if (op == Op::Compare) kinds = Kind::Bool;
  if (op == Op::Binary || op == Op::InPlace)
    kinds = numericResult(Operator(imm), operands[0].type, operands[1].type);
  return result.type.data && !kinds.empty() ? unbox(result.part(), Type::of(kinds)) : result;
}

} // namespace hasten::specialize
