#include "optimize/edit.h"

namespace hasten::optimize {

using namespace ir;

Table<ValueId, const Inst*> findDefinitions(const Function& function) {
  Table<ValueId, const Inst*> definitions(function.values.size());
  for (const Block& block : function.blocks)
    for (const Inst& inst : block.insts)
      for (const ValueId result : inst.results) definitions[result] = &inst;
  return definitions;
}

bool hasEffect(const Module& module, const Inst& inst) {
  if (inst.op == Op::CallExtern) return module.externs[ExternId(inst.imm)].effects != Extern::Effects::Pure;
  return has(inst.op, Effect | Opaque);
}

ValueId addIntConstant(Function& function, std::vector<Inst>& insts, Rep rep, Wide value) {
  Inst& inst = insts.emplace_back(
      Inst{.op = Op::IntConstant, .results = {function.values.add({rep, Range::only(value)})}});
  inst.setWideImmediate(value);
  return inst.result();
}

ExternId declare(Module& module, const Extern& callee) {
  for (const ExternId id : module.externs.ids())
    if (module.externs[id].symbol == callee.symbol) return id;
  return module.externs.add(callee);
}

} // namespace hasten::optimize
