#include "autodiff/waiting.h"

#include "autodiff/writer.h"
#include "ir/cfg.h"
#include "optimize/edit.h"
#include "runtime/gradients.h"

#include <llvm/ADT/BitVector.h>

#include <set>

namespace hasten::autodiff {

namespace {

using namespace ir;

/// The results of operations that nothing uses, but for their shapes and as one operand in the same round of
/// any loop.
std::set<ValueId> findTemporaries(const Module& module, Function& function) {
  Table<BlockId, BlockId> headers(function.blocks.size());
  const Cfg cfg(function);
  for (const Loop& loop : findLoops(function, cfg))
    for (const BlockId block : loop.blocks) headers[block] = loop.header;
  Table<ValueId, int> uses(function.values.size());
  Table<ValueId, BlockId> made(function.values.size()), pushed(function.values.size());
  for (const BlockId id : cfg.order())
    for (Inst& inst : function.blocks[id].insts) {
      const Primitive primitive = primitiveOf(module, inst);
      if (inst.op != Op::MemoryLoad) forEachUse(inst, [&](ValueId& value) { ++uses[value]; });
      if (primitive == Primitive::Apply) made[inst.result()] = id;
      if (primitive == Primitive::Operand) pushed[inst.operands[1]] = id;
    }
  std::set<ValueId> temporaries;
  for (const ValueId value : function.values.ids())
    if (made[value] && pushed[value] && uses[value] == 1 && headers[made[value]] == headers[pushed[value]])
      temporaries.insert(value);
  return temporaries;
}

void letOperationsWaitIn(const Module& module, Function& function) {
  const auto definitions = optimize::findDefinitions(function);
  const auto touchesElements = [&](const Inst& inst) {
    const Primitive primitive = primitiveOf(module, inst);
    if (primitive != Primitive::Read)
      return primitive == Primitive::Write || inst.op == Op::CallFunction || inst.op == Op::Return;
    const Inst* address = definitions[inst.operands[1]];
    return address == nullptr || primitiveOf(module, *address) != Primitive::Input;
  };
  // The blocks from whose start that can happen before the next operation.
  llvm::BitVector isUrgent(function.blocks.size());
  const auto walkBack = [&](BlockId id, llvm::function_ref<void(Inst&)> mayWait) {
    bool urgent = false;
    for (Inst& inst : llvm::reverse(function.blocks[id].insts)) {
      for (const Edge& edge : inst.edges) urgent |= isUrgent[edge.target.index];
      if (primitiveOf(module, inst) != Primitive::Apply)
        urgent |= touchesElements(inst);
      else if (!std::exchange(urgent, false))
        mayWait(inst);
    }
    return urgent;
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (uint32_t index = function.blocks.size(); index-- > 0;)
      if (!isUrgent[index] && walkBack(BlockId(index), [](Inst&) {})) isUrgent.set(index), changed = true;
  const std::set<ValueId> temporaries = findTemporaries(module, function);
  std::vector<Inst> constants;
  for (const BlockId id : function.blocks.ids())
    walkBack(id, [&](Inst& inst) {
      const auto leeway =
          temporaries.contains(inst.result()) ? HastenGradLeeway::Temporary : HastenGradLeeway::MayWait;
      inst.operands.back() = optimize::addIntConstant(function, constants, Rep::Int, Wide(leeway));
    });
  std::vector<Inst>& entry = function.blocks[Function::kEntry].insts;
  entry.insert(entry.begin(), constants.begin(), constants.end());
}

} // namespace

void letOperationsWait(Module& module) {
  for (Function& function : module.functions) letOperationsWaitIn(module, function);
}

} // namespace hasten::autodiff
