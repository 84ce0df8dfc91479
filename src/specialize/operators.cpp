// The arithmetic that the prelude's own rests on: int with int, float with float, truth and identity.

#include "specialize/interpreter.h"
#include "support/fault.h"

#include <cmath>

namespace hasten::specialize {
namespace {

using ir::Op;
using ir::Operator;
using ir::Range;
using ir::Rep;

bool takesOnlyInts(Operator which) {
  return which == Operator::ShiftLeft || which == Operator::ShiftRight || which == Operator::And ||
         which == Operator::Or || which == Operator::Xor;
}

std::optional<Op> arithmeticOp(Operator which, bool floats) {
  if (which == Operator::Add) return floats ? Op::FloatAdd : Op::IntAdd;
  if (which == Operator::Subtract) return floats ? Op::FloatSubtract : Op::IntSubtract;
  if (which == Operator::Multiply) return floats ? Op::FloatMultiply : Op::IntMultiply;
  if (floats) return std::nullopt;
  if (which == Operator::And) return Op::IntAnd;
  if (which == Operator::Or) return Op::IntOr;
  return which == Operator::Xor ? std::optional(Op::IntXor) : std::nullopt;
}

std::optional<double> folded(Op op, double a, double b) {
  if (op == Op::FloatAdd) return a + b;
  if (op == Op::FloatSubtract) return a - b;
  if (op == Op::FloatMultiply) return a * b;
  return op == Op::FloatDivide && b != 0 ? std::optional(a / b) : std::nullopt;
}

/// What an object is likely to be, given the other operand.
Kinds likelyKinds(Operator which, const Type& other) {
  const bool isUnknown = other.has(Kind::Object) && !other.known;
  const bool isEquality = which == Operator::Equal || which == Operator::NotEqual;
  Kinds kinds;
  if (takesOnlyInts(which)) {
    // Two objects that meet here are as often sets, or bitsets that are wider than a word.
    if (other.has(kNumbers) && !other.has(Kind::Object)) kinds = Kind::Int;
  } else if (which != Operator::MatrixMultiply && (isUnknown || other.has(kNumbers))) {
    kinds = {Kind::Int, Kind::Float};
  }
  if (isComparison(which) && (other.has({Kind::Char, Kind::Str}) || (isUnknown && isEquality)))
    kinds = kinds | Kind::Str;
  return kinds;
}

} // namespace

Val Interpreter::binary(Op op, Operator which, const Val& a, const Val& b) {
  if (std::optional<Val> result = scalarBinary(which, a, b)) return std::move(*result);
  if (flow_.hasForeignRecord(a.type) || flow_.hasForeignRecord(b.type)) return numpyBinary(op, which, a, b);
  const Val left = expect(a, likelyKinds(which, b.type));
  return binaryOfMembers(op, which, left, expect(b, likelyKinds(which, a.type)));
}

Val Interpreter::binaryOfMembers(Op op, Operator which, const Val& a, const Val& b) {
  const std::string name(ir::nameOf(which));
  return split(a, [&](const Val& left) {
    if (std::optional<Val> result = scalarBinary(which, left, refined(b))) return std::move(*result);
    if (std::optional<Val> result = enumBinary(op, which, left, b)) return std::move(*result);
    const auto hasOwnClass = [&](const Type& type) {
      return type.has(Kind::Struct) || type.tuple.name || type.known.what == Known::What::Member ||
             (type.isUnion() && type.has(Kind::Known));
    };
    if (hasOwnClass(left.type) || hasOwnClass(b.type)) {
      if (refined(b).type.isUnion())
        return split(b, [&](const Val& right) { return binaryOfMembers(op, which, left, right); });
      if (std::optional<Val> result = instanceBinary(op, which, left, refined(b))) return std::move(*result);
    }
    if (which == Operator::Add && left.type.is(Kind::Tuple) && !inPrelude() &&
        world_.plan.longTuples.contains(root_.inst))
      return binary(op, which, callHook("long_tuple.__new__", left), b);
    const bool inPlace = op == Op::InPlace && !modelKey(left.type, "__i" + name + "__").empty();
    return dispatch((inPlace ? "__i" : "__") + name + "__", op, {left, b}, static_cast<int64_t>(which));
  });
}

std::optional<Val> Interpreter::scalarBinary(Operator which, const Val& a, const Val& b) {
  const bool equality = which == Operator::Equal || which == Operator::NotEqual;
  const auto isText = [](const Val& v) { return v.type.constant && v.type.has({Kind::Char, Kind::Str}); };
  if (equality && isText(a) && isText(b))
    return boolVal(emit_.boolConstant((a.type.constant == b.type.constant) == (which == Operator::Equal)));

  const bool floats = a.type.is(Kind::Float) && b.type.is(Kind::Float);
  if (!floats && !(a.type.is(Kind::Int) && b.type.is(Kind::Int))) return std::nullopt;
  if (!isComparison(which)) {
    const std::optional<Op> op = arithmeticOp(which, floats);
    if (!op) return std::nullopt;
    return floats ? floatOp(*op, {a, b}) : intOp(*op, a, b);
  }

  const bool orEqual = which == Operator::LessEqual || which == Operator::GreaterEqual;
  bool swapped = which == Operator::Greater || which == Operator::GreaterEqual;
  bool negated = which == Operator::NotEqual;
  // For ints, a <= b is not b < a. A NaN makes that false for floats.
  if (orEqual && !floats) {
    swapped = !swapped;
    negated = true;
  }
  const Val& left = swapped ? b : a;
  const Val& right = swapped ? a : b;
  if (floats && !equality && !orEqual && left.type.notNegative && right.part() == emit_.floatConstant(0))
    return boolVal(emit_.boolConstant(false));
  const Op floatOrder = orEqual ? Op::FloatLessEqual : Op::FloatLess;
  const ir::ValueId result = floats ? emit_
                                          .emit(equality ? Op::FloatEqual : floatOrder,
                                                {left.part(), right.part()}, ir::Value{Rep::Bool})
                                          .result()
                                    : emit_.compare(equality ? Op::IntEqual : Op::IntLess, left.part(),
                                                    left.type.ints, right.part(), right.type.ints);
  return boolVal(negated ? emit_.negate(result) : result);
}

/// Later passes see only declared ranges, so this declares what the path has shown of an int's sign and size.
ir::ValueId Interpreter::confined(const Val& integer) {
  const Range declared = emit_.function().rangeOf(integer.part());
  const Range known = integer.type.ints.meet(declared);
  const auto gains = [&](Range range) { return known.within(range) && !declared.within(range); };
  if (known.empty() || !(gains(Range::atLeast(0)) || gains(Range::atLeast(1)) || gains(Range::i64())))
    return integer.part();
  return emit_.emit(Op::IntRefine, integer.part(), ir::Value{Rep::Int, known}).result();
}

Val Interpreter::intOp(Op op, const Val& a, const Val& b) {
  HASTEN_ASSERT(a.type.is(Kind::Int) && b.type.is(Kind::Int), "integer arithmetic on something else");
  Range range = ir::resultRange(op, a.type.ints, b.type.ints);
  if (op == Op::IntMultiply && a.parts == b.parts) range = range.meet(Range::atLeast(0));
  if (range.empty()) emit_.deadEnd();
  if (range.single()) return intVal(*range.single());
  const ir::ValueList parts =
      ir::has(op, ir::Guarded) ? ir::ValueList{confined(a), confined(b)} : ir::ValueList{a.part(), b.part()};
  // A big int can run out of memory.
  const bool big = !range.join(a.type.ints).join(b.type.ints).within(Range::i64());
  const std::optional<ir::Edge> edge = big ? std::optional(failure()) : std::nullopt;
  ir::Inst& inst = emit_.emit(op, parts, ir::Value{Rep::Int, range});
  if (edge) inst.edges.push_back(*edge);
  return {Type::ofInts(range), inst.results};
}

Val Interpreter::floatOp(Op op, Values operands) {
  ir::ValueList parts;
  for (const Val& value : operands) {
    HASTEN_ASSERT(value.type.is(Kind::Float), "float arithmetic on something else");
    parts.push_back(value.part());
  }
  // This makes constants of a library's derived ones, such as `4 * PI * PI`.
  if (runsAsPython_ && operands.size() == 2 && operands[0].type.constant && operands[1].type.constant) {
    const auto number = [&](size_t i) {
      return std::bit_cast<double>(constants_[operands[i].type.constant].number);
    };
    if (const std::optional<double> result = folded(op, number(0), number(1));
        result && std::isfinite(*result))
      return constantVal(constants_.intern({ir::Constant::Kind::Float, std::bit_cast<int64_t>(*result)}));
  }
  const bool keepsSign =
      op != Op::FloatSubtract && op != Op::FloatNegate &&
      std::ranges::all_of(operands, [](const Val& value) { return value.type.notNegative; });
  const bool squares = op == Op::FloatMultiply && parts[0] == parts[1];
  return {{.kinds = Kind::Float,
           .notNegative = keepsSign || squares || op == Op::FloatAbs || op == Op::FloatSqrt},
          emit_.emit(op, parts, ir::Value{Rep::F64}).results};
}

Val Interpreter::truth(const Val& value) {
  return value.type.is(Kind::Bool) ? value : dispatch("__bool__", Op::Truth, value);
}

Val Interpreter::identical(const Val& a, const Val& b) {
  if (a.type.is(Kind::None) && !b.type.is(Kind::None)) return identical(b, a);
  if (b.type.is(Kind::None) && !a.type.has(Kind::Object)) return boolVal(test(a, Kind::None));
  return split(a, [&](const Val& left) {
    return split(b, [&](const Val& right) { return identicalMembers(left, right); });
  });
}

Val Interpreter::identicalMembers(const Val& a, const Val& b) {
  const auto answer = [&](bool same) { return boolVal(emit_.boolConstant(same)); };
  const auto compare = [&](Op op, ir::ValueId x, ir::ValueId y) {
    return boolVal(emit_.emit(op, {x, y}, ir::Value{Rep::Bool}).result());
  };
  const Kinds kinds = a.type.kinds | b.type.kinds;
  if (program_.isStandalone && (hasRecord(a.type, "class of") || hasRecord(b.type, "class of")))
    return callModel("class of.__is__",
                     {hasRecord(a.type, "class of") ? std::vector{a, b} : std::vector{b, a}},
                     [&](Handover) -> Val { refuseWithoutCPython(); });
  if (kinds.any(kNumbers) && (mayBePythonNumber(a.type) || mayBePythonNumber(b.type))) {
    const Val left = probe(a, kNumbers);
    return identical(left, probe(b, kNumbers));
  }
  if (kinds.any(kNatives)) {
    // The object may be the very one that the instance was read from.
    for (const Val* value : {&a, &b})
      if (kinds.any(Kind::Object) && value->type.is(Kind::Struct) && !flow_.escaped(value->type.native()) &&
          flow_[value->type.native()].isView)
        flow_.escape(value->type.native(), "is compared with an object by identity");
    if (kinds.count() > 1 || (kinds == Kind::Struct && (a.type.classes() & b.type.classes()).empty()))
      return answer(false);
    // The prelude asks only as a shortcut, and a generated `__eq__` gives the same answer without it.
    const ClassMember* equality =
        a.type.isValueInstance() ? world_.classes.find(classesOf(a).front(), "__eq__") : nullptr;
    if (inPrelude() && equality != nullptr && equality->kind == ClassMember::Kind::Generated &&
        b.type.isValueInstance())
      return answer(false);
    const ir::ValueId left = addressOfNative(a);
    return compare(Op::NativeSame, left, addressOfNative(b));
  }
  if (kinds == Kind::None) return answer(true);
  if (kinds == Kind::Known && a.type.known.what == Known::What::Builtin && a.type.known == b.type.known)
    return answer(true);
  const bool several = a.type.known.what == Known::What::Several || b.type.known.what == Known::What::Several;
  if (kinds == Kind::Known && !several && a.type.known.what != b.type.known.what) return answer(false);
  if (kinds == Kind::Known && !several && a.type.known.what != Known::What::Function &&
      a.type.known.what != Known::What::Builtin)
    return answer(a.type.known == b.type.known);
  // Among the builtins, only exception classes have two names.
  const auto hasOneName = [&](const Val& v) {
    if (v.type.known.what != Known::What::Builtin) return false;
    const std::string& name = constants_[ir::ConstantId(v.type.known.id)].text;
    return name.starts_with("builtins.") && !name.ends_with("Error");
  };
  if (kinds == Kind::Known && !several && (hasOneName(a) || hasOneName(b))) return answer(false);
  // A number has no identity of its own here, so equal ones count as the same.
  if (kinds == Kind::Int || kinds == Kind::Float || kinds == Kind::Char || kinds == Kind::Bool)
    return binary(Op::Compare, Operator::Equal, a, b);
  if (kinds == Kind::Record && modelPrefix(a.type) == "complex" && modelPrefix(b.type) == "complex")
    return binary(Op::Compare, Operator::Equal, a, b);
  const bool comparable =
      kinds.count() == 1 || kinds.any({Kind::Object, Kind::Known}) || kinds == Kinds{Kind::Char, Kind::Str};
  if (!comparable || (kinds.any(Kind::Known) && !kinds.within({Kind::Known, Kind::Object})))
    return answer(false);
  // Comparing a function's address does not let Python call it. A tuple, though, needs an identity.
  const auto address = [&](const Val& v) {
    return v.type.has({Kind::Known, Kind::Object}) ? v.part() : box(v);
  };
  const ir::ValueId left = address(a);
  return compare(Op::Is, left, address(b));
}

} // namespace hasten::specialize
