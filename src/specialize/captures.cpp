#include "specialize/captures.h"

namespace hasten::specialize {
namespace {

using ir::Op;

/// What may be so on some path to a point.
enum State : uint8_t { Unbound = 1, Captured = 2 };

/// The `def` whose function is stored at once in the variable that `cell` captures for it, or null.
const ir::Inst* definitionCapturing(const std::vector<ir::Inst>& insts, const ir::Inst& cell) {
  const ir::Inst* maker = &cell;
  while (maker->op == Op::CellOf) ++maker;
  if (maker->op != Op::MakeFunction || maker == &insts.back()) return nullptr;
  const ir::Inst& store = maker[1];
  return store.op == Op::StoreLocal && store.imm == cell.imm && store.operands[0] == maker->result()
             ? maker
             : nullptr;
}

} // namespace

Capture analyseCapture(const Body& body, uint32_t variable) {
  const ir::Function& function = body.function;
  Capture capture;
  Table<ir::BlockId, uint8_t> before(function.blocks.size());
  before[ir::Function::kEntry] = variable < body.parameterCount ? 0 : Unbound;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const ir::BlockId block : body.cfg.order()) {
      const std::vector<ir::Inst>& insts = function.blocks[block].insts;
      uint8_t state = before[block];
      for (const ir::Inst& inst : insts) {
        for (const ir::Edge& edge : inst.edges)
          changed |= (state & ~std::exchange(before[edge.target], before[edge.target] | state)) != 0;
        if (body.variableOf(inst) != variable) continue;
        if (inst.op == Op::ClearLocal) {
          state = Unbound;
        } else if (inst.op == Op::StoreLocal || inst.op == Op::DeleteLocal) {
          capture.rebound |= (state & Captured) != 0;
          state &= Captured;
          if (capture.recursion != nullptr && &inst == capture.recursion + 1) state = Captured;
        } else {
          capture.mayBeUnbound |= (state & Unbound) != 0;
          if (inst.op != Op::CellOf) continue;
          const ir::Inst* maker = definitionCapturing(insts, inst);
          if (maker != nullptr && (capture.recursion == nullptr || capture.recursion == maker))
            capture.recursion = maker;
          else
            state |= Captured;
        }
      }
    }
  }
  return capture;
}

} // namespace hasten::specialize
