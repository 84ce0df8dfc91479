// Drops the poll from an innermost loop that is sure to end soon, so that it can be vectorized.
// The loop has to call nothing, and to step a counter that either stays below a modest bound or indexes a
// sequence in every round, which memory bounds:
//     for i in range(n): out[i] = 2 * xs[i]      # no poll
//     for i in range(n): total += i              # keeps it: n may be 10**18
// Any other loop needs only one poll of its own, and code outside loops needs none.

#include "optimize/edit.h"
#include "optimize/passes.h"

namespace hasten::optimize {
namespace {

using namespace ir;

/// About a second of the simplest rounds.
constexpr Range kModest = Range::signedBits(31);
/// A counter that runs up to a length, give or take a little.
constexpr Range kNearLength{kModest.low, 2 * Range::length().high};

class LoopBound {
public:
  LoopBound(const Function& function, const Cfg& cfg, const Table<ValueId, const Inst*>& definitions,
            const Loop& loop)
      : function_(function), cfg_(cfg), definitions_(definitions), loop_(loop),
        inside_(function.values.size()) {
    for (const BlockId id : loop.blocks) {
      for (const ValueId param : function.blocks[id].params) inside_.set(param.index);
      for (const Inst& inst : function.blocks[id].insts)
        for (const ValueId result : inst.results) inside_.set(result.index);
    }
  }

  bool endsSoon(const Module& module, const Dominators& dominators) const {
    bool bounded = false;
    for (const BlockId id : loop_.blocks) {
      const Block& block = function_.blocks[id];
      for (uint32_t i = 0; i < block.insts.size(); ++i) {
        const Inst& inst = block.insts[i];
        const bool calls = inst.op == Op::CallFunction || has(inst.op, Runtime) ||
                           (inst.op == Op::CallExtern && hasEffect(module, inst));
        if (calls && !block.cold) return false;
        if (!limitsCounter(inst)) continue;
        // A branch is reached once the instruction before it has completed.
        const Dominators::Point point{id, inst.op == Op::Branch ? i - 1 : i};
        bounded |= std::ranges::all_of(cfg_.incoming(loop_.header), [&](const EdgeRef& edge) {
          return !loop_.contains(edge.block) || edge.block == id ||
                 dominators.completesBefore(point, edge.block);
        });
      }
    }
    return bounded;
  }

private:
  ValueId source(ValueId value) const {
    while (definitions_[value] != nullptr && definitions_[value]->op == Op::IntRefine)
      value = definitions_[value]->operands[0];
    return value;
  }

  bool isInvariant(ValueId value) const {
    const Inst* inst = definitions_[source(value)];
    if (!inside_[source(value).index]) return true;
    return inst != nullptr && info(inst->op).operands == "ii" && isInvariant(inst->operands[0]) &&
           isInvariant(inst->operands[1]);
  }

  /// True if the value is `base` plus or minus things that the loop does not change.
  template <class IsBase>
  bool isOffset(ValueId value, IsBase isBase) const {
    value = source(value);
    const Inst* inst = definitions_[value];
    if (isBase(value)) return true;
    if (inst == nullptr || (inst->op != Op::IntAdd && inst->op != Op::IntSubtract)) return false;
    return (isOffset(inst->operands[0], isBase) && isInvariant(inst->operands[1])) ||
           (isInvariant(inst->operands[0]) && isOffset(inst->operands[1], isBase));
  }

  /// What each round adds to the value, if it is a counter; otherwise every int.
  Range strideOf(ValueId value) const {
    const ValueList& params = function_.blocks[loop_.header].params;
    const auto* param = std::ranges::find(params, value);
    if (param == params.end()) return Range::all();
    Range stride = Range::none();
    for (const EdgeRef& edge : cfg_.incoming(loop_.header)) {
      if (!loop_.contains(edge.block)) continue;
      const Inst* step = definitions_[source(edge.in(function_).arguments[param - params.begin()])];
      if (step == nullptr || (step->op != Op::IntAdd && step->op != Op::IntSubtract) ||
          source(step->operands[0]) != value || !isInvariant(step->operands[1]))
        return Range::all();
      const Range amount = function_.rangeOf(step->operands[1]);
      stride = stride.join(step->op == Op::IntAdd ? amount : amount.negate());
    }
    return stride;
  }

  bool isLength(ValueId value) const {
    const Inst* inst = definitions_[value];
    // That of an array may have come as a parameter, or from a field.
    const bool isGiven = inst == nullptr || inst->op == Op::CallExtern || has(inst->op, Reads);
    return (inst != nullptr && inst->op == Op::ListLength) ||
           (isGiven && function_.rangeOf(value) == Range::length());
  }

  bool limitsCounter(const Inst& inst) const {
    if (inst.op == Op::IntPosition)
      return isOffset(inst.operands[0], [&](ValueId v) { return !strideOf(v).contains(0); });
    if (inst.op != Op::Branch || loop_.contains(inst.edges[0].target) == loop_.contains(inst.edges[1].target))
      return false;
    bool staysIfLess = loop_.contains(inst.edges[0].target);
    const Inst* test = definitions_[inst.operands[0]];
    if (test != nullptr && test->op == Op::BoolNot) {
      test = definitions_[test->operands[0]];
      staysIfLess = !staysIfLess;
    }
    if (test == nullptr || test->op != Op::IntLess) return false;
    for (const int side : {0, 1}) {
      const bool mustRise = staysIfLess == (side == 0);
      if (!strideOf(source(test->operands[side])).within(mustRise ? Range::atLeast(1) : Range::atMost(-1)))
        continue;
      const Range range = function_.rangeOf(test->operands[side]);
      const bool toLength = mustRise && range.within(kNearLength) &&
                            isOffset(test->operands[1 - side], [&](ValueId v) { return isLength(v); });
      if (toLength || range.within(kModest)) return true;
    }
    return false;
  }

  const Function& function_;
  const Cfg& cfg_;
  const Table<ValueId, const Inst*>& definitions_;
  const Loop& loop_;
  llvm::BitVector inside_;
};

void dropPolls(const Module& module, Function& function) {
  const Cfg cfg(function);
  const Dominators dominators(function, cfg);
  const auto definitions = findDefinitions(function);
  const auto isPoll = [](const Inst& inst) { return inst.op == Op::Poll; };
  // How many polls each block keeps. An inner loop comes later, and so decides for its own blocks.
  Table<BlockId, size_t> kept(function.blocks.size());
  for (const Loop& loop : findLoops(function, cfg)) {
    const bool quiet =
        loop.innermost && LoopBound(function, cfg, definitions, loop).endsSoon(module, dominators);
    const bool headerPolls = std::ranges::any_of(function.blocks[loop.header].insts, isPoll);
    for (const BlockId id : loop.blocks) kept[id] = !quiet && (id == loop.header || !headerPolls) ? 1 : 0;
  }
  for (const BlockId id : function.blocks.ids()) {
    size_t seen = 0;
    std::erase_if(function.blocks[id].insts,
                  [&](const Inst& inst) { return isPoll(inst) && ++seen > kept[id]; });
  }
}

} // namespace

void dropPolls(Module& module) {
  for (Function& function : module.functions) dropPolls(module, function);
}

} // namespace hasten::optimize
