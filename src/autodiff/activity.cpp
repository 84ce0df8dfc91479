// One fixpoint over the whole program. All calls of a function share their facts, as do all lists of a
// layout.
#include "autodiff/activity.h"

#include "autodiff/autodiff.h"
#include "autodiff/primitives.h"
#include "autodiff/rules.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

bool dependsOnVaried(const Module& module, FunctionId id, const Inst& inst, const FunctionActivity& own) {
  const Function& function = module.functions[id];
  const auto isVaried = [&](ValueId value) { return own.isVaried(value); };
  switch (primitiveOf(module, inst)) {
  case Primitive::Varied: return true;
  case Primitive::Constant:
  case Primitive::Write:
  case Primitive::Change:
  case Primitive::Result: return false;
  // Any array that the function makes may be the one that is later given a varied float.
  case Primitive::Apply: return llvm::any_of(inst.operands, isVaried) || changesArrays(module);
  case Primitive::Depend: return isVaried(inst.operands[0]) || isVaried(inst.operands[1]);
  case Primitive::NoDerivative:
    if (isVaried(inst.operands[0])) throw Obstacle{id, "the gamma function has no derivative here"};
    return false;
  case Primitive::None: break;
  default: return llvm::any_of(inst.operands, isVaried);
  }
  if (llvm::none_of(inst.operands, isVaried)) return false;
  if (inst.op == Op::IntRefine || hasRule(module, inst)) return true;
  const bool givesFloat = !inst.results.empty() && function.repOf(inst.result()) == Rep::F64;
  if (inst.op == Op::MemoryLoad || has(inst.op, Terminator) || isStepFunction(module, inst) ||
      (!givesFloat && !inst.results.empty() && function.repOf(inst.result()) != Rep::Object))
    return false;
  throw Obstacle{id, givesFloat ? "`" + module.externs[ExternId(inst.imm)].symbol + "` has no derivative here"
                                : "a float that is being differentiated becomes text, an object or a global"};
}

using MakesVaried = llvm::function_ref<bool(FunctionId, const Inst&, const FunctionActivity&)>;

class ActivityFinder {
public:
  ActivityFinder(const Module& module, MakesVaried makesVaried) : module_(module), makesVaried_(makesVaried) {
    for (const Function& function : module.functions)
      activity_.functions.add(
          {llvm::BitVector(function.values.size()), llvm::BitVector(function.results.size())});
  }

  Activity run() && {
    while (std::exchange(changed_, false))
      for (const FunctionId id : module_.functions.ids())
        for (const Block& block : module_.functions[id].blocks)
          for (const Inst& inst : block.insts) visit(id, inst);
    return std::move(activity_);
  }

private:
  void mark(llvm::BitVector& bits, size_t index, bool isVaried) {
    if (!isVaried || bits[index]) return;
    bits.set(index);
    changed_ = true;
  }

  void visit(FunctionId id, const Inst& inst) {
    const Function& function = module_.functions[id];
    FunctionActivity& own = activity_.functions[id];
    for (const Edge& edge : inst.edges)
      for (const auto [param, argument] : llvm::zip(function.blocks[edge.target].params, edge.arguments))
        mark(own.varied, param.index, own.isVaried(argument));
    const auto isActive = [&](ValueId value) { return own.isActive(function, value); };
    bool isTaped = llvm::any_of(inst.operands, isActive) || llvm::any_of(inst.results, isActive) ||
                   primitiveOf(module_, inst) == Primitive::Change;

    if (inst.op == Op::Return) {
      for (const auto [index, operand] : llvm::enumerate(inst.operands))
        mark(own.variedResults, index, own.isVaried(operand));
    } else if (inst.op == Op::CallFunction) {
      FunctionActivity& callee = activity_.functions[FunctionId(inst.imm)];
      for (const auto [param, operand] :
           llvm::zip(module_.functions[FunctionId(inst.imm)].params(), inst.operands))
        mark(callee.varied, param.index, own.isVaried(operand));
      for (const auto [index, result] : llvm::enumerate(inst.results))
        mark(own.varied, result.index, callee.variedResults[index]);
      isTaped |= callee.isTaped;
    } else if (inst.op == Op::ListInit) {
      if (own.isVaried(inst.operands.back()))
        changed_ |= activity_.columns.emplace(LayoutId(inst.imm), inst.imm2).second;
    } else if (inst.op == Op::ListLoad || inst.op == Op::ListTake) {
      mark(own.varied, inst.result().index, activity_.columns.contains({LayoutId(inst.imm), inst.imm2}));
    } else if (makesVaried_(id, inst, own)) {
      mark(own.varied, inst.result().index, true);
    }
    changed_ |= isTaped && !std::exchange(own.isTaped, true);
  }

  const Module& module_;
  const MakesVaried makesVaried_;
  Activity activity_;
  bool changed_ = true;
};

} // namespace

Activity propagate(const Module& module, MakesVaried makesVaried) {
  return ActivityFinder(module, makesVaried).run();
}

Activity findActivity(const Module& module) {
  return propagate(module, [&](FunctionId id, const Inst& inst, const FunctionActivity& own) {
    return dependsOnVaried(module, id, inst, own);
  });
}

} // namespace hasten::autodiff
