// The ops of the IR. An int is an int64, and a result that does not fit one leaves the call to Python.

#include "backend/stablehlo/mathematics.h"
#include "backend/stablehlo/translator.h"

#include <bit>

namespace hasten::stablehlo {
namespace {

using ir::Op;

constexpr size_t kMostListSlots = 1 << 14;
/// A list of up to this many numbers may be read at any index.
constexpr int64_t kMostSelected = 256;

/// An int comparison of which one side is a constant past 64 bits.
bool comparedWithHuge(Op op, const Item& a, const Item& b) {
  if (a.is(Item::Kind::Huge) == b.is(Item::Kind::Huge) || op == Op::IntBelow)
    throw Untranslated("XLA has no int past 64 bits");
  return op == Op::IntLess && (a.text == "-" || b.text == "+");
}

int64_t constantPlace(const Item& item) {
  const std::optional<int64_t> place = rawValue(item).integer();
  if (!place)
    throw Unsettled("the index or length of a list has to be a constant for XLA; an array's need not be");
  return *place;
}

/// True where `result` is what the op gives in Python.
Value isExact(Op op, Value a, Value b, Value result) {
  if (op == Op::IntAdd) return ~isNegative((a ^ result) & (b ^ result));
  if (op == Op::IntSubtract) return ~isNegative((a ^ b) & (a ^ result));
  if (op == Op::IntFloorDivide) return compare("NE", a, like(a, INT64_MIN)) | compare("NE", b, like(b, -1));
  if (op == Op::IntShiftLeft)
    return compare("LT", b, like(b, 64)) & compare("EQ", binary("shift_right_arithmetic", result, b), a);
  // A product that has wrapped is off by at least 2**64, which rounding cannot hide.
  const Value error = convert(a, kFloat64) * convert(b, kFloat64) - convert(result, kFloat64);
  return compare("LT", unary("abs", error), realLike(error, 0x1p62));
}

} // namespace

Value rawValue(const Item& item) {
  if (item.is(Item::Kind::Huge)) throw Untranslated("XLA has no int past 64 bits");
  if (!item.is(Item::Kind::Raw)) throw PathFails();
  return item.value;
}

Item Translator::constantItem(ir::ConstantId id) const {
  const ir::Constant& constant = module_.constants[id];
  return constant.kind == ir::Constant::Kind::Str ? Item{.kind = Item::Kind::Text, .text = constant.text}
                                                  : Item();
}

Item Translator::evaluate(State& state, const ir::Inst& inst) {
  Graph& graph = state.graph();
  const auto operand = [&](size_t index) -> const Item& { return state.values.at(inst.operands[index]); };
  const auto x = [&](size_t index) { return rawValue(operand(index)); };
  switch (inst.op) {
  case Op::Check: return state.require(x(0)), Item();
  case Op::Null:
  case Op::FixedGlobal:
  case Op::WriteGlobal:
  case Op::Poll:
  case Op::CheckDepth:
  case Op::Pin:
  case Op::ReleasePins: return {};
  case Op::Constant: return constantItem(ir::ConstantId(inst.imm));
  case Op::BoolConstant: return Item::raw(graph.truth(inst.imm != 0));
  case Op::BoolNot: return Item::raw(~x(0));
  case Op::BoolAnd: return Item::raw(x(0) & x(1));
  case Op::BoolOr: return Item::raw(x(0) | x(1));

  case Op::IntConstant:
    if (ir::Range::i64().contains(inst.wideImmediate())) return Item::raw(graph.integer(inst.imm));
    return {.kind = Item::Kind::Huge, .text = inst.wideImmediate() < 0 ? "-" : "+"};
  case Op::IntConvert:
  case Op::IntRefine: return operand(0);
  case Op::IntEqual:
  case Op::IntLess:
  case Op::IntBelow:
    if (operand(0).is(Item::Kind::Huge) || operand(1).is(Item::Kind::Huge))
      return Item::raw(graph.truth(comparedWithHuge(inst.op, operand(0), operand(1))));
    if (inst.op == Op::IntBelow) return Item::raw(~isNegative(x(0)) & compare("LT", x(0), x(1)));
    return Item::raw(compare(inst.op == Op::IntEqual ? "EQ" : "LT", x(0), x(1)));
  case Op::IntAdd:
  case Op::IntSubtract:
  case Op::IntMultiply:
  case Op::IntFloorDivide:
  case Op::IntShiftLeft: return Item::raw(evaluateInts(state, inst));
  case Op::IntModulo: return Item::raw(floorRemainder(x(0), x(1)));
  case Op::IntAnd: return Item::raw(x(0) & x(1));
  case Op::IntOr: return Item::raw(x(0) | x(1));
  case Op::IntXor: return Item::raw(x(0) ^ x(1));
  case Op::IntShiftRight: return Item::raw(binary("shift_right_arithmetic", x(0), x(1)));
  case Op::IntPosition: {
    const Value place = select(isNegative(x(0)), x(0) + x(1), x(0));
    state.require(~isNegative(place) & compare("LT", place, x(1)));
    return Item::raw(place);
  }
  case Op::IntFromBool: return Item::raw(convert(x(0), kInt64));
  case Op::IntToFloat: return Item::raw(convert(x(0), kFloat64));
  case Op::IntFromFloat:
    state.require(compare("LT", unary("abs", x(0)), graph.real(0x1p63)));
    return Item::raw(convert(x(0), kInt64));

  case Op::FloatConstant: return Item::raw(graph.real(std::bit_cast<double>(inst.imm)));
  case Op::FloatAdd: return Item::raw(x(0) + x(1));
  case Op::FloatSubtract: return Item::raw(x(0) - x(1));
  case Op::FloatMultiply: return Item::raw(x(0) * x(1));
  case Op::FloatDivide: return Item::raw(x(0) / x(1));
  case Op::FloatNegate: return Item::raw(unary("negate", x(0)));
  case Op::FloatAbs: return Item::raw(unary("abs", x(0)));
  case Op::FloatSqrt: return Item::raw(unary("sqrt", x(0)));
  case Op::FloatFloor: return Item::raw(unary("floor", x(0)));
  case Op::FloatEqual: return Item::raw(compare("EQ", x(0), x(1)));
  case Op::FloatLess: return Item::raw(compare("LT", x(0), x(1)));
  case Op::FloatLessEqual: return Item::raw(compare("LE", x(0), x(1)));

  case Op::ListNew:
  case Op::ListLength:
  case Op::ListReserve:
  case Op::ListSetLength:
  case Op::ListLoad:
  case Op::ListTake:
  case Op::ListInit:
  case Op::ListMove: return evaluateList(state, inst);
  case Op::NativeSame:
    for (const size_t side : {0, 1})
      if (operand(side).cell && state.heap[operand(side).cell].access == Cell::Access::Shared)
        throw Unsettled("the identity of an object depends on a value that is not constant");
    return Item::raw(graph.truth(operand(0).cell == operand(1).cell));
  case Op::StaticLoad:
  case Op::StaticTake: return orZero(graph, state.statics[ir::StaticId(inst.imm)], inst);
  case Op::StaticInit: return state.statics[ir::StaticId(inst.imm)] = operand(0);
  case Op::CallExtern: {
    std::vector<Item> operands;
    for (const ir::ValueId id : inst.operands) operands.push_back(state.values.at(id));
    return callExtern(state, module_.externs[ir::ExternId(inst.imm)].symbol, operands);
  }
  default: throw Untranslated("XLA has only numbers and arrays, and this needs one of Python's objects");
  }
}

Value Translator::evaluateInts(State& state, const ir::Inst& inst) {
  const Value a = rawValue(state.values.at(inst.operands[0])),
              b = rawValue(state.values.at(inst.operands[1]));
  const Value result = inst.op == Op::IntAdd           ? a + b
                       : inst.op == Op::IntSubtract    ? a - b
                       : inst.op == Op::IntMultiply    ? a * b
                       : inst.op == Op::IntFloorDivide ? floorQuotient(a, b)
                                                       : binary("shift_left", a, b);
  const auto rangeOf = [&](Value value, ir::ValueId id) {
    return value.integer() ? ir::Range::only(*value.integer()) : function_.rangeOf(id).meet(ir::Range::i64());
  };
  const ir::Range range =
      ir::resultRange(inst.op, rangeOf(a, inst.operands[0]), rangeOf(b, inst.operands[1]));
  if (inst.imm == 0 && !range.meet(function_.rangeOf(inst.result())).within(ir::Range::i64()))
    state.require(isExact(inst.op, a, b, result));
  return result;
}

/// Memory starts as zeros.
Item Translator::orZero(Graph& graph, const Item& held, const ir::Inst& load) const {
  const ir::Rep rep = function_.repOf(load.result());
  if (!held.is(Item::Kind::Absent) || rep == ir::Rep::Object || rep == ir::Rep::Native) return held;
  return Item::raw(graph.integer(0, rep == ir::Rep::Bool ? kBool : rep == ir::Rep::F64 ? kFloat64 : kInt64));
}

Item Translator::evaluateList(State& state, const ir::Inst& inst) {
  const auto operand = [&](size_t index) -> const Item& { return state.values.at(inst.operands[index]); };
  if (inst.op == Op::ListNew) return {.kind = Item::Kind::Native, .cell = state.addCell({})};
  if (!operand(0).is(Item::Kind::Native)) throw PathFails();
  Cell& cell = state.heap.at(operand(0).cell);
  const size_t columns = module_.layouts[ir::LayoutId(inst.imm)].columns.size();
  const auto slot = [&](int64_t element, size_t column) -> Item& {
    if (element < 0) throw PathFails();
    const size_t index = element * columns + column;
    if (index >= kMostListSlots) throw Refusal("a list is too long for XLA; use an array");
    if (index >= cell.slots.size()) cell.slots.resize(index + 1);
    return cell.slots[index];
  };
  if (inst.op == Op::ListLength) return Item::raw(state.graph().integer(cell.length));
  if (inst.op == Op::ListReserve) return {};
  if (inst.op == Op::ListLoad && !rawValue(operand(1)).integer() && cell.length <= kMostSelected) {
    const Value index = rawValue(operand(1));
    Value chosen;
    for (int64_t place = 0; place < cell.length; ++place) {
      const Item each = orZero(state.graph(), slot(place, inst.imm2), inst);
      // A handle is no number, and needs a constant index.
      if (!each.is(Item::Kind::Raw)) constantPlace(operand(1));
      chosen = place == 0 ? each.value : select(compare("EQ", index, like(index, place)), each.value, chosen);
    }
    return chosen ? Item::raw(chosen) : throw PathFails();
  }
  if (inst.op == Op::ListLoad || inst.op == Op::ListTake)
    return orZero(state.graph(), slot(constantPlace(operand(1)), inst.imm2), inst);
  if (cell.access == Cell::Access::Shared)
    throw Unsettled("which list or object this changes depends on a value that is not constant");
  if (inst.op == Op::ListSetLength) cell.length = constantPlace(operand(1));
  if (inst.op == Op::ListInit) slot(constantPlace(operand(1)), inst.imm2) = operand(2);
  if (inst.op == Op::ListMove) {
    const int64_t to = constantPlace(operand(1)), from = constantPlace(operand(2));
    std::vector<Item> moving;
    for (size_t index = 0; index < constantPlace(operand(3)) * columns; ++index)
      moving.push_back(slot(from, index));
    for (const auto [index, item] : llvm::enumerate(moving)) slot(to, index) = std::move(item);
  }
  return {};
}

} // namespace hasten::stablehlo
