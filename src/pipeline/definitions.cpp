#include "pipeline/definitions.h"

#include "optimize/passes.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hasten {
namespace {

void eraseIfUnused(ir::Module& module, llvm::function_ref<bool(const ir::Inst&)> isIdle) {
  for (ir::Function& function : module.functions) {
    std::set<ir::ValueId> used;
    for (const ir::Block& block : function.blocks)
      for (const ir::Inst& inst : block.insts) {
        used.insert(inst.operands.begin(), inst.operands.end());
        for (const ir::Edge& edge : inst.edges) used.insert(edge.arguments.begin(), edge.arguments.end());
      }
    for (ir::Block& block : function.blocks)
      std::erase_if(block.insts, [&](const ir::Inst& inst) {
        return isIdle(inst) &&
               llvm::none_of(inst.results, [&](ir::ValueId value) { return used.contains(value); });
      });
  }
}

} // namespace

void dropDefinitions(ir::Module& module) {
  using ir::Op;
  optimize::simplify(module);
  eraseIfUnused(module, [](const ir::Inst& inst) { return inst.op == Op::FixedGlobal; });
  bool readsGlobals = false;
  std::set<int64_t> staticsRead;
  for (const ir::Function& function : module.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Inst& inst : block.insts) {
        readsGlobals |= inst.op == Op::FixedGlobal || inst.op == Op::LookupGlobal;
        if (inst.op == Op::StaticLoad || inst.op == Op::StaticTake) staticsRead.insert(inst.imm);
      }
  eraseIfUnused(module, [&](const ir::Inst& inst) {
    return inst.op == Op::WriteGlobal ? !readsGlobals
                                      : inst.op == Op::StaticInit && !staticsRead.contains(inst.imm);
  });
  eraseIfUnused(module, [&](const ir::Inst& inst) {
    return inst.op == Op::CallExtern &&
           module.externs[ir::ExternId(inst.imm)].symbol == "hasten_new_function";
  });
  optimize::simplify(module);
}

} // namespace hasten
