// Arithmetic that keeps only the low 64 bits: NumPy's, and the user's under `--unsafe`.

#include "specialize/interpreter.h"

namespace hasten::specialize {

ir::ValueId Interpreter::lowWord(const Val& integer) {
  using ir::Range;
  if (emit_.function().rangeOf(integer.part()).within(Range::i64())) return integer.part();
  if (integer.type.ints.single()) return emit_.intConstant(static_cast<int64_t>(integer.type.ints.low));
  return emit_.emit(ir::Op::IntConvert, integer.parts, ir::Value{ir::Rep::Int, Range::i64()}, 1).result();
}

Val Interpreter::wrappingOp(ir::Op op, const Val& a, const Val& b) {
  using ir::Range;
  const Range exact = ir::resultRange(op, a.type.ints, b.type.ints);
  if (exact.single() && exact.within(Range::i64())) return intVal(exact.low);
  const ir::ValueId left = lowWord(a);
  if (b.type.ints.single() == (op == ir::Op::IntMultiply ? 1 : 0))
    return {Type::ofInts(exact.within(Range::i64()) ? exact : Range::i64()), {left}};
  const ir::ValueId right = lowWord(b);
  return {Type::ofInts(Range::i64()),
          emit_.emit(op, {left, right}, ir::Value{ir::Rep::Int, Range::i64()}, 1).results};
}

// Masks, right shifts and remainders stay exact, so code that cuts its own numbers to 64 bits keeps its
// answers.
Val Interpreter::unguarded(ir::Operator which, Values operands, Code exact) {
  using ir::Op;
  using ir::Operator;
  using ir::Range;
  const auto fits = [](const Val& value) { return value.type.ints.within(Range::i64()); };
  const bool areInts =
      std::ranges::all_of(operands, [](const Val& value) { return value.type.is(Kind::Int); });
  const std::optional<Op> op = which == Operator::Add        ? std::optional(Op::IntAdd)
                               : which == Operator::Subtract ? std::optional(Op::IntSubtract)
                               : which == Operator::Multiply ? std::optional(Op::IntMultiply)
                                                             : std::nullopt;
  if (op && areInts &&
      !ir::resultRange(*op, operands[0].type.ints, operands[1].type.ints).within(Range::i64()))
    return wrappingOp(*op, operands[0], operands[1]);
  if (which == Operator::Negative && areInts &&
      !(fits(operands[0]) && operands[0].type.ints.low != Range::i64().low))
    return wrappingOp(Op::IntSubtract, intVal(0), operands[0]);
  if (which == Operator::ShiftLeft && areInts && fits(operands[1]) &&
      !ir::resultRange(Op::IntShiftLeft, operands[0].type.ints, operands[1].type.ints.meet(Range::atLeast(0)))
           .within(Range::i64())) {
    const Val isNegative = binary(Op::Compare, Operator::Less, operands[1], intVal(0));
    require(emit_.negate(isNegative.part()), "ValueError", "negative shift count");
    const Val count = refined(operands[1]);
    return wrappingOp(Op::IntShiftLeft, operands[0], {count.type, {confined(count)}});
  }

  Val result = exact();
  const bool grows =
      op || which == Operator::Power || which == Operator::Negative || which == Operator::ShiftLeft;
  // Only the lowest int over -1 has a quotient that is too large.
  const bool divides = which == Operator::FloorDivide && areInts && std::ranges::all_of(operands, fits);
  if (!(grows || divides) || !result.type.has(Kind::Int) || fits(result)) return result;
  return split(result, [&](const Val& member) {
    return member.type.is(Kind::Int) ? Val{Type::ofInts(Range::i64()), {lowWord(member)}} : member;
  });
}

} // namespace hasten::specialize
