#include "backend/common/gil_points.h"

#include "ir/cfg.h"
#include "ir/externs.h"
#include "runtime/core/per_thread.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::backend {
namespace {

using ir::BlockId;
using ir::Inst;
using ir::Op;
using ir::Rep;

/// Rounds that take some milliseconds, as long as it can take to get the GIL back.
constexpr ir::Wide kManyRounds = 1 << 22;

bool isPoll(const Inst& inst) { return inst.op == Op::Poll || inst.op == Op::CheckDepth; }

class GilAnalysis {
public:
  GilAnalysis(const ir::Module& module, const Plan& plan, ir::FunctionId id)
      : module_(module), plan_(plan), planned_(plan[id]), function_(module.functions[id]) {
    if (!function_.hot) return;
    points_.peeks = findPeeks(module, function_);
    findUnionParts();
  }

  /// Whether some instruction needs the GIL where no error or overflow has occurred.
  bool usuallyNeedsGil() const {
    return llvm::any_of(function_.blocks,
                        [&](const ir::Block& block) { return !block.cold && needsGil(block); });
  }

  /// Says whether there is any. For now, the holds are the jumps into loops that need the GIL in each round.
  bool findReleases() {
    if (!function_.hot) return false;
    const ir::Cfg cfg(function_);
    const std::vector<ir::Loop> loops = ir::findLoops(function_, cfg);
    for (const ir::Loop& loop : llvm::reverse(loops))
      if (!function_.blocks[loop.header].cold) classify(loop, cfg);
    if (planned_.gil != GilUse::Needs)
      for (const ir::Block& block : function_.blocks)
        for (const Inst& inst : block.insts)
          if (inst.op == Op::CheckDepth && !block.cold) points_.releases.insert(&inst);
    return !points_.releases.empty();
  }

  GilPoints findAll() && {
    findReleases();
    llvm::DenseSet<const Inst*> holds;
    llvm::BitVector startsWithout(function_.blocks.size());
    startsWithout[ir::Function::kEntry.index] = planned_.gil != GilUse::Needs;
    llvm::SmallVector<BlockId> work;
    for (const BlockId id : function_.blocks.ids()) work.push_back(id);
    while (!work.empty()) {
      const BlockId id = work.pop_back_val();
      bool isWithout = startsWithout[id.index];
      for (const Inst& inst : function_.blocks[id].insts) {
        if (isWithout && mustHold(inst)) holds.insert(&inst);
        if (isWithout && countsUnionPart(inst)) points_.guardedCounts.insert(&inst);
        if (mustHold(inst) || inst.op == Op::Traceback) isWithout = false;
        if (mayRelease(inst)) isWithout = true;
        // When these fail, they have taken the GIL to raise an exception.
        if (!isWithout || isPoll(inst) || inst.op == Op::CallFunction) continue;
        for (const ir::Edge& edge : inst.edges) {
          if (!startsWithout[edge.target.index]) work.push_back(edge.target);
          startsWithout.set(edge.target.index);
        }
      }
    }
    points_.holds = std::move(holds);
    return std::move(points_);
  }

private:
  /// A guess, which decides only where the checks go: in a function that makes null objects, any object that
  /// comes from another block or function may be one.
  void findUnionParts() {
    bool makesNulls = false;
    unionParts_.resize(function_.values.size(), true);
    for (const ir::Block& block : function_.blocks)
      for (const Inst& inst : block.insts)
        for (const ir::ValueId result : inst.results) {
          makesNulls |= inst.op == Op::Null && function_.repOf(result) == Rep::Object;
          unionParts_[result.index] = inst.op == Op::Null || inst.op == Op::CallFunction;
        }
    if (!makesNulls) unionParts_.clear();
  }

  bool countsUnionPart(const Inst& inst) const {
    return (inst.op == Op::Retain || inst.op == Op::Release) && !unionParts_.empty() &&
           function_.repOf(inst.operands[0]) == Rep::Object && unionParts_[inst.operands[0].index];
  }

  bool needsGil(const Inst& inst) const {
    if (points_.peeks.uncounted.contains(&inst) || countsUnionPart(inst)) return false;
    switch (inst.op) {
    case Op::CallFunction:
      return plan_[ir::FunctionId(inst.imm)].gil == GilUse::Needs ||
             plan_[ir::FunctionId(inst.imm)].isParallel;
    case Op::CallExtern: return ir::needsGil(module_.externs[ir::ExternId(inst.imm)]);
    // A native value belongs to one thread, but any thread's collector reads and changes all counts.
    case Op::Retain:
    case Op::Release:
      return function_.repOf(inst.operands[0]) == Rep::Object ||
             (function_.repOf(inst.operands[0]) == Rep::Native && planned_.meetsCollector);
    case Op::ListReserve:
    case Op::ListSetLength:
    case Op::ListTake:
    case Op::ListInit:
    case Op::ListMove:
      return planned_.meetsCollector &&
             llvm::is_contained(module_.layouts[ir::LayoutId(inst.imm)].columns, ir::Storage::Native);
    case Op::MemoryLoad:
    case Op::MemoryStore:
    case Op::StackMemory:
    case Op::ListLength:
    case Op::ListLoad:
    case Op::StaticLoad:
    case Op::StaticTake:
    case Op::StaticInit:
    case Op::Is:
    case Op::FixedGlobal:
    case Op::Poll:
    case Op::CheckDepth:
    case Op::Traceback:
    case Op::Pin:
    case Op::ReleasePins:
    case Op::Resume:
    case Op::Transfer:
    case Op::Return: return false;
    default:
      return has(inst.op, ir::Opaque | ir::Effect | ir::Reads | ir::Writes) ||
             llvm::any_of(inst.operands, [&](ir::ValueId id) { return function_.repOf(id) == Rep::Object; });
    }
  }

  bool needsGil(const ir::Block& block) const {
    return llvm::any_of(block.insts,
                        [&](const Inst& inst) { return needsGil(inst) || points_.holds.contains(&inst); });
  }

  bool mustHold(const Inst& inst) const {
    if (isPoll(inst)) return !points_.releases.contains(&inst);
    if (inst.op == Op::Return || inst.op == Op::Unwind) return planned_.gil == GilUse::Needs;
    // A fast body gets it back in counting the exit.
    if (inst.op == Op::Transfer) return static_cast<bool>(planned_.fast);
    return needsGil(inst) || points_.holds.contains(&inst);
  }

  bool mayRelease(const Inst& inst) const {
    return points_.releases.contains(&inst) || (inst.op == Op::CallFunction && !needsGil(inst) &&
                                                plan_[ir::FunctionId(inst.imm)].gil == GilUse::Releases);
  }

  /// Inner loops come first.
  void classify(const ir::Loop& loop, const ir::Cfg& cfg) {
    llvm::SmallVector<const Inst*> polls;
    bool everNeedsGil = false;
    for (const BlockId id : loop.blocks) {
      const ir::Block& block = function_.blocks[id];
      everNeedsGil |= !block.cold && needsGil(block);
      for (const Inst& inst : block.insts)
        if (inst.op == Op::Poll && !block.cold && classified_.insert(&inst).second) polls.push_back(&inst);
    }
    const bool isFree = !everNeedsGil || (!polls.empty() && hasRoundWithoutGil(loop));
    if (isFree) points_.releases.insert_range(polls);
    if (isFree && !(polls.empty() && isSureToBeLong(loop))) return;
    // One check in front of a loop that needs the GIL spares one in each round.
    for (const ir::EdgeRef& edge : cfg.incoming(loop.header))
      if (const Inst& entry = function_.blocks[edge.block].insts[edge.inst];
          entry.op == Op::Jump && !loop.contains(edge.block))
        (isFree ? points_.releases : points_.holds).insert(&entry);
  }

  /// So a loop that prints only now and then may release it.
  bool hasRoundWithoutGil(const ir::Loop& loop) const {
    llvm::BitVector seen(function_.blocks.size());
    for (llvm::SmallVector<BlockId> work{loop.header}; !work.empty();) {
      const ir::Block& block = function_.blocks[work.pop_back_val()];
      if (block.cold || needsGil(block)) continue;
      for (const ir::Edge& edge : block.insts.back().edges) {
        if (edge.target == loop.header) return true;
        if (loop.contains(edge.target) && !seen[edge.target.index]) work.push_back(edge.target);
        seen.set(edge.target.index);
      }
    }
    return false;
  }

  /// As in `for i in range(10**8)` with no `break`, which has no poll so that it can be vectorized.
  bool isSureToBeLong(const ir::Loop& loop) const {
    llvm::DenseMap<uint32_t, const Inst*> definitions;
    llvm::SmallVector<const Inst*> exits;
    for (const BlockId id : loop.blocks)
      for (const Inst& inst : function_.blocks[id].insts) {
        for (const ir::ValueId result : inst.results) definitions[result.index] = &inst;
        for (const ir::Edge& edge : inst.edges)
          if (!loop.contains(edge.target) && !function_.blocks[edge.target].cold) exits.push_back(&inst);
      }
    if (exits.size() != 1 || exits.front()->op != Op::Branch) return false;
    const auto source = [&](ir::ValueId value, Op passing) {
      for (const Inst* inst = nullptr; (inst = definitions.lookup(value.index)) && inst->op == passing;)
        value = inst->operands[0];
      return value;
    };
    const Inst* test = definitions.lookup(source(exits.front()->operands[0], Op::BoolNot).index);
    if (!test || test->op != Op::IntLess) return false;
    const ir::ValueId counter = source(test->operands[0], Op::IntRefine);
    const ir::Range counts = function_.rangeOf(counter), limit = function_.rangeOf(test->operands[1]);
    if (!counts.within(ir::Range::i64()) || !limit.within(ir::Range::i64())) return false;
    return llvm::any_of(llvm::make_second_range(definitions), [&](const Inst* step) {
      if (step->op != Op::IntAdd || source(step->operands[0], Op::IntRefine) != counter) return false;
      const ir::Range stride = function_.rangeOf(step->operands[1]);
      return stride.low > 0 && (limit.low - counts.low) / stride.high >= kManyRounds;
    });
  }

  const ir::Module& module_;
  const Plan& plan_;
  const FunctionPlan& planned_;
  const ir::Function& function_;
  GilPoints points_;
  llvm::BitVector unionParts_;
  llvm::DenseSet<const Inst*> classified_;
};

/// Gives `use` to each function that can do without the GIL and for which `applies` is true, and then tries
/// again with its callers.
void spread(const ir::Module& module, Plan& plan, GilUse use,
            llvm::function_ref<bool(ir::FunctionId)> applies) {
  Table<ir::FunctionId, std::vector<ir::FunctionId>> callers(plan.size());
  llvm::SmallVector<ir::FunctionId> work;
  for (const ir::FunctionId id : plan.ids()) {
    work.push_back(id);
    for (const ir::FunctionId callee : calleesOf(module.functions[id])) callers[callee].push_back(id);
  }
  while (!work.empty()) {
    const ir::FunctionId id = work.pop_back_val();
    if (plan[id].gil != GilUse::Ignores || !applies(id)) continue;
    plan[id].gil = use;
    llvm::append_range(work, callers[id]);
  }
}

} // namespace

void planGil(const ir::Module& module, Plan& plan) {
  if (runtime::kFreeThreaded) return;
  const bool hasCycles = llvm::any_of(module.layouts, [](const ir::Layout& layout) {
    return layout.shape == ir::Layout::Shape::Cyclic || layout.shape == ir::Layout::Shape::CyclicList;
  });
  for (const ir::FunctionId id : plan.ids()) {
    plan[id].meetsCollector = hasCycles;
    plan[id].gil = module.functions[id].hot && !plan[id].fast ? GilUse::Ignores : GilUse::Needs;
  }
  for (const ir::Entry& entry : module.entries)
    if (entry.function) plan[entry.function].gil = GilUse::Needs;
  for (const ir::Export& exported : module.exports) plan[exported.function].gil = GilUse::Needs;

  spread(module, plan, GilUse::Needs,
         [&](ir::FunctionId id) { return GilAnalysis(module, plan, id).usuallyNeedsGil(); });
  spread(module, plan, GilUse::Releases, [&](ir::FunctionId id) {
    return llvm::any_of(calleesOf(module.functions[id]),
                        [&](ir::FunctionId callee) { return plan[callee].gil == GilUse::Releases; }) ||
           GilAnalysis(module, plan, id).findReleases();
  });
}

GilPoints findGilPoints(const ir::Module& module, const Plan& plan, ir::FunctionId id) {
  return runtime::kFreeThreaded ? GilPoints() : GilAnalysis(module, plan, id).findAll();
}

} // namespace hasten::backend
