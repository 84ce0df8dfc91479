// Clears away what the specializer's one walk leaves behind: empty blocks, parameters that have one value,
// unused results, and the failure edges of calls that cannot fail.
// Needs: callees before their callers. Leaves: blocks in reverse postorder, and values numbered densely.

#include "optimize/edit.h"
#include "optimize/passes.h"

namespace hasten::optimize {
namespace {

using namespace ir;

class Simplifier {
public:
  Simplifier(const Module& module, Function& function) : module_(module), function_(function) {}

  void run() {
    removeUnreachableBlocks(function_);
    for (bool changed = true; changed;) {
      changed = removeTrivialParams();
      changed |= removeDeadCode();
      skipEmptyBlocks();
      mergeBlocks();
      removeUnreachableBlocks(function_);
    }
    markColdBlocks(function_);
    renumberValues();
  }

private:
  /// Drops the parameters that `drop` picks, and their arguments.
  template <class Drop>
  bool removeParams(const Cfg& cfg, BlockId id, Drop drop) {
    ValueList& params = function_.blocks[id].params;
    const size_t before = params.size();
    for (size_t i = before; i-- > 0;) {
      if (!drop(i)) continue;
      params.erase(params.begin() + i);
      for (const EdgeRef& edge : cfg.incoming(id)) {
        ValueList& arguments = edge.in(function_).arguments;
        arguments.erase(arguments.begin() + i);
      }
    }
    return params.size() != before;
  }

  bool removeTrivialParams() {
    const Cfg cfg(function_);
    Table<ValueId, ValueId> replacement(function_.values.size());
    const auto resolve = [&](ValueId value) {
      while (replacement[value]) value = replacement[value];
      return value;
    };
    bool changed = false;
    std::vector<std::pair<BlockId, Inst>> refinements;
    for (const BlockId id : cfg.order().drop_front()) {
      changed |= removeParams(cfg, id, [&](size_t i) {
        const ValueId param = function_.blocks[id].params[i];
        ValueId only;
        for (const EdgeRef& edge : cfg.incoming(id)) {
          const ValueId argument = resolve(edge.in(function_).arguments[i]);
          if (argument == param || argument == only) continue;
          if (only) return false;
          only = argument;
        }
        // The parameter's range may say more than the argument's.
        if (function_.repOf(param) == Rep::Int && !function_.rangeOf(only).within(function_.rangeOf(param)))
          refinements.emplace_back(id, Inst{.op = Op::IntRefine, .results = {param}, .operands = {only}});
        else
          replacement[param] = only;
        return true;
      });
    }
    for (auto& [id, inst] : refinements)
      function_.blocks[id].insts.insert(function_.blocks[id].insts.begin(), std::move(inst));
    for (Block& block : function_.blocks)
      for (Inst& inst : block.insts) forEachUse(inst, [&](ValueId& value) { value = resolve(value); });
    return changed;
  }

  bool mustRun(const Inst& inst) const {
    if (inst.op == Op::LookupGlobal && inst.imm == 1) return false;
    if (has(inst.op, Terminator) || hasEffect(module_, inst)) return true;
    // Arithmetic that nobody reads need not run out of memory. A shift can also raise OverflowError.
    const bool onlyRunsOutOfMemory =
        info(inst.op).operands == "ii" && inst.op != Op::IntShiftLeft && inst.op != Op::IntPosition;
    return !inst.edges.empty() && !onlyRunsOutOfMemory;
  }

  bool removeDeadCode() {
    const Cfg cfg(function_);
    llvm::BitVector needed(function_.values.size());
    const auto isNeeded = [&](const Inst& inst) {
      return mustRun(inst) || std::ranges::any_of(inst.results, [&](ValueId v) { return needed[v.index]; });
    };
    for (size_t count = ~size_t{0}; std::exchange(count, needed.count()) != needed.count() || count == 0;) {
      for (const BlockId id : llvm::reverse(cfg.order())) {
        for (const Inst& inst : llvm::reverse(function_.blocks[id].insts)) {
          if (!isNeeded(inst)) continue;
          for (const ValueId operand : inst.operands) needed.set(operand.index);
          for (const Edge& edge : inst.edges)
            for (const auto [param, argument] :
                 llvm::zip(function_.blocks[edge.target].params, edge.arguments))
              if (needed[param.index]) needed.set(argument.index);
        }
      }
      if (needed.none()) break;
    }
    bool changed = false;
    for (const BlockId id : cfg.order().drop_front())
      changed |=
          removeParams(cfg, id, [&](size_t i) { return !needed[function_.blocks[id].params[i].index]; });
    for (Block& block : function_.blocks)
      changed |= std::erase_if(block.insts, [&](const Inst& inst) { return !isNeeded(inst); }) != 0;
    return changed;
  }

  void skipEmptyBlocks() {
    for (Block& block : llvm::reverse(function_.blocks)) {
      Inst& last = block.insts.back();
      for (Edge& edge : last.edges) {
        const Block& target = function_.blocks[edge.target];
        if (!target.params.empty() || target.insts.size() != 1 || target.insts[0].op != Op::Jump) continue;
        const Edge& onward = target.insts[0].edges[0];
        // An empty cold block is all that marks its branch as rare.
        if (onward.arguments.empty() && (!target.cold || function_.blocks[onward.target].cold))
          edge.target = onward.target;
      }
      if (last.op == Op::Branch && last.edges[0].target == last.edges[1].target &&
          last.edges[0].arguments == last.edges[1].arguments)
        last = jumpTo(last.edges[0]);
    }
  }

  void mergeBlocks() {
    const Cfg cfg(function_);
    for (const BlockId id : cfg.order()) {
      std::vector<Inst>& insts = function_.blocks[id].insts;
      while (insts.back().op == Op::Jump) {
        const BlockId next = insts.back().edges[0].target;
        Block& absorbed = function_.blocks[next];
        if (cfg.incoming(next).size() != 1 || !absorbed.params.empty()) break;
        insts.pop_back();
        std::ranges::move(absorbed.insts, std::back_inserter(insts));
        absorbed.insts = {Inst{}};
      }
    }
  }

  void renumberValues() {
    Table<ValueId, ValueId> renamed(function_.values.size());
    Table<ValueId, Value> values;
    const auto rename = [&](ValueId& value) {
      if (!renamed[value]) renamed[value] = values.add(function_.values[value]);
      value = renamed[value];
    };
    for (Block& block : function_.blocks) {
      std::ranges::for_each(block.params, rename);
      for (Inst& inst : block.insts) {
        forEachUse(inst, rename);
        std::ranges::for_each(inst.results, rename);
      }
    }
    std::ranges::for_each(function_.ownedParams, rename);
    function_.values = std::move(values);
    for (auto& [value, name] : std::exchange(function_.names, {}))
      if (renamed[value]) function_.names[renamed[value]] = std::move(name);
  }

  const Module& module_;
  Function& function_;
};

bool canFail(const Function& function) {
  return std::ranges::any_of(function.blocks,
                             [](const Block& block) { return block.insts.back().op == Op::Unwind; });
}

} // namespace

void simplify(Module& module) {
  llvm::BitVector infallible(module.functions.size());
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    for (Block& block : function.blocks)
      for (Inst& inst : block.insts)
        if (inst.op == Op::CallFunction && infallible[inst.imm]) inst.edges.clear();
    Simplifier(module, function).run();
    infallible[id.index] = !canFail(function);
  }
}

} // namespace hasten::optimize
