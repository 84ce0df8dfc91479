#include "specialize/captures.h"

#include "specialize/world.h"

#include <algorithm>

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

bool World::isBoundInside(SourceFunctionId function, const std::string& name) {
  return std::ranges::any_of(children_[function], [&](SourceFunctionId child) {
    const Body* body = bodyOf(child);
    if (body == nullptr) return true;
    const auto isIt = [&](const ir::Local& local) {
      return local.kind == ir::Local::Kind::Free && local.name == name;
    };
    const auto local = std::ranges::find_if(body->function.locals, isIt);
    return local != body->function.locals.end() &&
           (body->isChanged(local - body->function.locals.begin()) || isBoundInside(child, name));
  });
}

const Capture& World::captureOf(SourceFunctionId function, uint32_t variable) {
  const auto [found, added] = captures_.try_emplace({function, variable});
  if (!added) return found->second;
  const Body& body = *bodyOf(function);
  const ir::Local& local = body.function.locals[ir::LocalId(variable)];
  Capture& capture = found->second;
  if (local.kind == ir::Local::Kind::Cell) {
    capture = analyseCapture(body, variable);
    capture.rebound |= isBoundInside(function, local.name);
  } else {
    const auto outer = outerVariable(function, variable);
    capture.rebound = !outer || captureOf(program.functions[function].parent, outer->first).rebound;
  }
  return capture;
}

std::optional<std::pair<uint32_t, const ir::Inst*>> World::outerVariable(SourceFunctionId function,
                                                                         uint32_t variable) {
  const Body* outer = bodyOf(program.functions[function].parent);
  const auto& locals = bodyOf(function)->function.locals;
  const size_t index = std::count_if(locals.begin(), locals.begin() + variable, [](const ir::Local& local) {
    return local.kind == ir::Local::Kind::Free;
  });
  std::vector<const ir::Inst*> makers;
  if (outer != nullptr)
    for (const ir::Block& block : outer->function.blocks)
      for (const ir::Inst& inst : block.insts)
        if (inst.op == ir::Op::MakeFunction &&
            program.constants[ir::ConstantId(outer->definitionOf(inst.operands[0]).imm)].number ==
                function.index)
          makers.push_back(&inst);
  if (makers.empty()) return std::nullopt;
  const ir::Inst& cell = outer->definitionOf(makers[0]->operands[kFirstCell + index]);
  return std::pair(static_cast<uint32_t>(cell.imm), makers[0]);
}

bool World::isCapturedByValue(SourceFunctionId function, uint32_t variable) {
  return !captureOf(function, variable).rebound;
}

bool World::isOwnName(SourceFunctionId function, uint32_t variable) {
  if (!isCapturedByValue(function, variable)) return false;
  const auto [outer, maker] = outerVariable(function, variable).value();
  return captureOf(program.functions[function].parent, outer).recursion == maker;
}

} // namespace hasten::specialize
