// Comparisons, `and`, `or` and conditional expressions, both as tests and as values.
#include "lower/lowerer.h"

namespace hasten::lower {

void Lowerer::condition(Node test, BlockId ifTrue, BlockId ifFalse) {
  auto nested = deeper();
  if (Object folded = folder_.fold(test)) return jump(folded.isTrue() ? ifTrue : ifFalse);
  if (test.is(Kind::UnaryOp) && test["op"].is(Kind::Not)) return condition(test["operand"], ifFalse, ifTrue);
  if (test.is(Kind::Compare)) return comparisonCondition(test, ifTrue, ifFalse);
  if (test.is(Kind::BoolOp)) {
    Nodes operands = test.list("values");
    bool isAnd = test["op"].is(Kind::And);
    for (size_t i = 0; i + 1 < operands.size(); ++i) {
      BlockId next = newBlock();
      condition(operands[i], isAnd ? next : ifTrue, isAnd ? ifFalse : next);
      continueIn(next);
    }
    return condition(operands.back(), ifTrue, ifFalse);
  }
  if (test.is(Kind::IfExp)) {
    BlockId otherwise = newBlock();
    requireCondition(test["test"], otherwise);
    condition(test["body"], ifTrue, ifFalse);
    continueIn(otherwise);
    return condition(test["orelse"], ifTrue, ifFalse);
  }
  auto here = at(kPythonVersion >= 312 ? test.span() : span_);
  branch(asBool(value(test)), ifTrue, ifFalse);
}

void Lowerer::requireCondition(Node test, BlockId ifFalse) {
  BlockId next = newBlock();
  condition(test, next, ifFalse);
  continueIn(next);
}

void Lowerer::comparisonCondition(Node test, BlockId ifTrue, BlockId ifFalse) {
  // In 3.11 the position of a comparison sticks to the rest of the statement that tests it.
  if (kPythonVersion == 311) span_ = test.span();
  auto here = at(test);
  Nodes ops = test.list("ops");
  ValueId left = value(test["left"]);
  for (size_t i = 0; i < ops.size(); ++i) {
    ValueId right = comparand(test, i);
    ValueId holds = asBool(compare(ops[i], std::exchange(left, right), right));
    i + 1 < ops.size() ? require(holds, ifFalse) : branch(holds, ifTrue, ifFalse);
  }
}

ValueId Lowerer::comparand(Node comparison, size_t index) {
  Nodes ops = comparison.list("ops");
  Node operand = comparison.list("comparators")[index];
  return index + 1 == ops.size() && ops.back().is(Kind::In, Kind::NotIn) ? iterable(operand, true)
                                                                         : value(operand);
}

ValueId Lowerer::compare(Node op, ValueId left, ValueId right) {
  if (!op.is(Kind::Is, Kind::IsNot, Kind::In, Kind::NotIn))
    return emitOperator(Op::Compare, operatorOf(op), {left, right});
  ValueId holds =
      op.is(Kind::Is, Kind::IsNot) ? emit(Op::Is, {left, right}) : emit(Op::Contains, {right, left});
  return op.is(Kind::IsNot, Kind::NotIn) ? emit(Op::BoolNot, {holds}) : holds;
}

ValueId Lowerer::asBool(ValueId value) {
  return function_.repOf(value) == ir::Rep::Bool ? value : emit(Op::Truth, {value});
}

ValueId Lowerer::asObject(ValueId value) {
  return function_.repOf(value) == ir::Rep::Bool ? emit(Op::FromBool, {value}) : value;
}

ValueId Lowerer::comparison(Node expression) {
  Nodes ops = expression.list("ops");
  ValueId left = value(expression["left"]);
  if (ops.size() == 1) return asObject(compare(ops[0], left, comparand(expression, 0)));

  LocalId result = temporary();
  BlockId done = newBlock();
  for (size_t i = 0; i < ops.size(); ++i) {
    ValueId right = comparand(expression, i);
    ValueId outcome = compare(ops[i], std::exchange(left, right), right);
    emitOn(result, Op::StoreLocal, {asObject(outcome)});
    if (i + 1 < ops.size()) require(asBool(outcome), done);
  }
  fallInto(done);
  return emitOn(result, Op::LoadLocal);
}

ValueId Lowerer::booleanOperation(Node expression) {
  LocalId result = temporary();
  BlockId done = newBlock();
  shortCircuit(expression, result, done, done);
  continueIn(done);
  return emitOn(result, Op::LoadLocal);
}

/// Stores the value of an `and` or `or` in `result` and goes on by its truth, which it asks for only if the
/// two ways differ.
void Lowerer::shortCircuit(Node operation, LocalId result, BlockId ifTrue, BlockId ifFalse) {
  auto nested = deeper();
  auto here = at(operation);
  Nodes operands = operation.list("values");
  bool isAnd = operation["op"].is(Kind::And);
  for (Node operand : operands) {
    BlockId next = newBlock();
    bool isLast = operand == operands.back();
    BlockId whenTrue = !isLast && isAnd ? next : ifTrue;
    BlockId whenFalse = !isLast && !isAnd ? next : ifFalse;
    // 3.12 and 3.13 ask a second time for the truth of `a` in `(a and b) or c`, as 3.11 does across lines.
    if (operand.is(Kind::BoolOp) &&
        (kPythonVersion >= 314 || (kPythonVersion == 311 && operand.span().line == span_.line))) {
      shortCircuit(operand, result, whenTrue, whenFalse);
    } else {
      ValueId outcome = value(operand);
      emitOn(result, Op::StoreLocal, {outcome});
      if (Object folded = folder_.fold(operand))
        whenTrue = whenFalse = folded.isTrue() ? whenTrue : whenFalse;
      whenTrue == whenFalse ? jump(whenTrue) : branch(asBool(outcome), whenTrue, whenFalse);
    }
    continueIn(next);
  }
}

ValueId Lowerer::conditional(Node expression) {
  LocalId result = temporary();
  BlockId otherwise = newBlock();
  BlockId done = newBlock();
  requireCondition(expression["test"], otherwise);
  if (isReachable()) emitOn(result, Op::StoreLocal, {value(expression["body"])});
  jump(done);
  continueIn(otherwise);
  if (isReachable()) emitOn(result, Op::StoreLocal, {value(expression["orelse"])});
  fallInto(done);
  return emitOn(result, Op::LoadLocal);
}

} // namespace hasten::lower
