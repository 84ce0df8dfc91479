#include "autodiff/invariant_reads.h"

#include "autodiff/writer.h"
#include "optimize/edit.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

constexpr int kDeepestIndex = 8;

class InvariantIndexes {
public:
  InvariantIndexes(const Function& function, const Shape& shape)
      : original_(function), shape_(shape), definitions_(optimize::findDefinitions(original_)),
        blockOf_(function.values.size()) {
    for (const BlockId id : function.blocks.ids()) {
      for (const ValueId param : function.blocks[id].params) blockOf_[param] = id;
      for (const Inst& inst : function.blocks[id].insts)
        for (const ValueId result : inst.results) blockOf_[result] = id;
    }
  }

  /// Computes an int of the loop again before it, with no checks. Absent if it may change from round to
  /// round.
  ValueId before(const Writer& out, LoopId loop, ValueId value, int depth = 0) const {
    if (!original_.rangeOf(value).within(Range::i64()) || depth == kDeepestIndex) return {};
    if (!shape_.contains(loop, blockOf_[value])) return value;
    const Inst* inst = definitions_[value];
    if (inst == nullptr) return {};
    const Op op = inst->op;
    if (op == Op::IntConstant) return out.integer(inst->imm);
    if (op == Op::IntRefine) return before(out, loop, inst->operands[0], depth);
    if (op != Op::IntAdd && op != Op::IntSubtract && op != Op::IntMultiply && op != Op::IntPosition)
      return {};
    const ValueId a = before(out, loop, inst->operands[0], depth + 1);
    const ValueId b = a ? before(out, loop, inst->operands[1], depth + 1) : ValueId();
    if (!b) return {};
    if (op != Op::IntPosition) return out.emit(op, {a, b}, kWord, 1);
    const ValueId isFromEnd =
        out.emit(Op::IntFromBool, {out.emit(Op::IntLess, {a, out.integer(0)}, kBool)}, {Rep::Int, {0, 1}});
    return out.emit(Op::IntAdd, {a, out.emit(Op::IntMultiply, {isFromEnd, b}, kWord, 1)}, kWord, 1);
  }

private:
  const Function original_;
  const Shape& shape_;
  const Table<ValueId, const Inst*> definitions_;
  Table<ValueId, BlockId> blockOf_;
};

ValueId callPure(const Writer& out, const char* symbol, ValueList operands, ValueId result = {}) {
  Extern callee{.symbol = symbol, .result = kFloat, .effects = Extern::Effects::Pure};
  for (const ValueId operand : operands)
    callee.params.push_back(isInteger(out.function.repOf(operand)) ? Rep::I64 : Rep::F64);
  if (!result) result = out.function.values.add(kFloat);
  out.add({.op = Op::CallExtern,
           .results = {result},
           .operands = std::move(operands),
           .imm = optimize::declare(out.module, callee).index});
  return result;
}

} // namespace

void addStandInsForReads(Module& module, Function& function, const Shape& shape) {
  if (shape.loops.empty() || changesArrays(module)) return;
  const InvariantIndexes indexes(function, shape);
  for (const BlockId id : function.blocks.ids()) {
    const LoopId loop = shape.loopOf[id];
    if (!loop) continue;
    const Writer out{module, function, id}, early = out.in(shape.loops[loop].preheader);
    for (Inst& inst : std::exchange(function.blocks[id].insts, {})) {
      const bool isRead = primitiveOf(module, inst) == Primitive::Read;
      const bool hasFixedHandle = isRead && indexes.before(early, loop, inst.operands[0]) == inst.operands[0];
      const ValueId index = hasFixedHandle ? indexes.before(early, loop, inst.operands[2]) : ValueId();
      if (!index) {
        out.add(std::move(inst));
        continue;
      }
      const ValueId standIn = callPure(early, "hasten_grad_stand_in", {inst.operands[0], index});
      const ValueId result = std::exchange(inst.results[0], function.values.add(kFloat));
      out.add(inst);
      const ValueId constant = callPure(out, "hasten_grad_constant", {inst.result()});
      callPure(out, "hasten_grad_depend", {constant, standIn, out.real(1)}, result);
    }
  }
}

} // namespace hasten::autodiff
