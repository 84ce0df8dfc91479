#include "backend/c/unchecked_loops.h"

#include "ir/cfg.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hasten::backend::c {
namespace {

using ir::BlockId;
using ir::Inst;
using ir::Op;
using ir::Range;
using ir::Rep;
using ir::ValueId;

/// A second copy of a loop has to be worth reading.
constexpr size_t kLargestCopiedLoop = 400, kLeastChecksSaved = 2;

/// The instructions in front of the copy. Each is added once, and none can overflow.
class LoopGuard {
public:
  LoopGuard(ir::Function& function, ir::Edge otherwise)
      : function_(function), otherwise_(std::move(otherwise)) {}

  std::vector<Inst> insts;

  ValueId add(Op op, ir::ValueList operands, ir::Value result, int64_t imm = 0, int64_t imm2 = 0) {
    const auto isSame = [&](const Inst& inst) {
      return inst.op == op && std::ranges::equal(inst.operands, operands) && inst.imm == imm &&
             inst.imm2 == imm2;
    };
    if (const auto found = std::ranges::find_if(insts, isSame); found != insts.end()) return found->result();
    insts.push_back({op, {function_.values.add(result)}, std::move(operands), imm, imm2});
    return insts.back().result();
  }

  ValueId constant(int64_t value) {
    return add(Op::IntConstant, {}, {Rep::I64, Range::only(value)}, value, value < 0 ? -1 : 0);
  }

  ValueId arithmetic(Op op, ValueId a, ValueId b) {
    const Range range = ir::resultRange(op, function_.rangeOf(a), function_.rangeOf(b));
    const bool wraps = !range.within(Range::i64());
    if (!wraps && range.single()) return constant(static_cast<int64_t>(range.low));
    return add(op, {a, b}, {Rep::I64, wraps ? Range::i64() : range}, wraps ? 1 : 0);
  }

  ValueId lengthOf(ValueId list, int64_t layout) {
    return add(Op::ListLength, {list}, {Rep::I64, Range::length()}, layout);
  }

  void require(Op comparison, ValueId a, ValueId b) {
    const size_t before = insts.size();
    const ValueId holds = add(comparison, {a, b}, {Rep::Bool});
    if (insts.size() != before)
      insts.push_back({.op = Op::Check, .operands = {holds}, .edges = {otherwise_}});
  }

private:
  ir::Function& function_;
  ir::Edge otherwise_;
};

class LoopCopier {
public:
  LoopCopier(const ir::Module& module, ir::Function& function, const ir::Cfg& cfg, const ir::Loop& loop)
      : module_(module), function_(function), cfg_(cfg), loop_(loop),
        params_(function.blocks[loop.header].params), guard_(function, {loop.header, params_}) {}

  /// `dominators` and the `cfg` may be from before other innermost loops were copied.
  void run(const ir::Dominators& dominators) {
    if (!survey() || !findCounter()) return;
    guard_.require(Op::IntLess, counter_, evaluate(limit_, {}));
    findChecks(dominators);
    if (saved_.size() >= kLeastChecksSaved) insertCopy();
  }

private:
  /// How a value changes from round to round: not at all, as the counter does, or in some other way.
  enum class Course : uint8_t { Fixed, Counting, Unknown };

  /// Notes what the loop defines and writes. False if it may write anything.
  bool survey() {
    size_t size = 0;
    for (const BlockId id : loop_.blocks) {
      for (const ValueId param : function_.blocks[id].params) definitions_[param] = nullptr;
      for (const Inst& inst : function_.blocks[id].insts) {
        for (const ValueId result : inst.results) definitions_[result] = &inst;
        if (inst.op == Op::ListSetLength || inst.op == Op::ListMove) resized_.insert(inst.imm);
        if (inst.op == Op::ListInit || inst.op == Op::ListTake) writtenColumns_.emplace(inst.imm, inst.imm2);
        if (inst.op == Op::StaticInit || inst.op == Op::StaticTake) writtenStatics_.insert(inst.imm);
        const bool callsOut = inst.op == Op::CallFunction ||
                              (inst.op == Op::CallExtern &&
                               module_.externs[ir::ExternId(inst.imm)].effects != ir::Extern::Effects::Pure);
        if (callsOut || ++size > kLargestCopiedLoop) return false;
      }
    }
    return true;
  }

  /// Null unless an instruction of the loop defines it.
  const Inst* definitionOf(ValueId value) const {
    const auto found = definitions_.find(value);
    return found == definitions_.end() ? nullptr : found->second;
  }

  ValueId originalOf(ValueId value) const {
    if (const auto found = passedOn_.find(value); found != passedOn_.end()) return originalOf(found->second);
    const Inst* inst = definitionOf(value);
    return inst && inst->op == Op::IntRefine ? originalOf(inst->operands[0]) : value;
  }

  /// The header has to do nothing but test `counter < limit`, and no round may lower the counter.
  bool findCounter() {
    const std::vector<Inst>& insts = function_.blocks[loop_.header].insts;
    const auto isRepeatable = [&](const Inst& inst) {
      const auto isOwned = [&](ValueId result) {
        return ir::isCounted(function_.repOf(result)) && !has(inst.op, ir::Borrowed);
      };
      return inst.op == Op::Resume || ir::isConstant(inst.op) ||
             (inst.edges.empty() && !has(inst.op, ir::Effect) && !has(inst.op, ir::Opaque) &&
              llvm::none_of(inst.results, isOwned));
    };
    if (insts.back().op != Op::Branch || !llvm::all_of(llvm::drop_end(insts), isRepeatable)) return false;
    const Inst* test = definitionOf(insts.back().operands[0]);
    for (; test && test->op == Op::BoolNot; test = definitionOf(test->operands[0])) stayingEdge_ ^= 1;
    if (!test || test->op != Op::IntLess || loop_.contains(insts.back().edges[stayingEdge_ ^ 1].target))
      return false;
    counter_ = originalOf(test->operands[0]), limit_ = test->operands[1];
    const auto* const param = llvm::find(params_, counter_);
    if (param == params_.end() || function_.repOf(counter_) != Rep::I64 || courseOf(limit_) != Course::Fixed)
      return false;
    return llvm::all_of(cfg_.incoming(loop_.header), [&](const ir::EdgeRef& edge) {
      if (!loop_.contains(edge.block)) return true;
      const Inst* step = definitionOf(originalOf(edge.in(function_).arguments[param - params_.begin()]));
      // Below the limit, adding 1 cannot wrap.
      return step && step->op == Op::IntAdd && originalOf(step->operands[0]) == counter_ &&
             function_.rangeOf(step->operands[1]).within(step->imm == 0 ? Range::atLeast(0) : Range{0, 1});
    });
  }

  Course courseOf(ValueId value) {
    value = originalOf(value);
    if (value == counter_) return Course::Counting;
    if (function_.repOf(value) != Rep::I64 && function_.repOf(value) != Rep::Native) return Course::Unknown;
    if (!definitions_.contains(value)) return Course::Fixed;
    const auto [found, isNew] = courses_.try_emplace(value, Course::Unknown);
    if (isNew && definitionOf(value)) found->second = courseOf(*definitionOf(value));
    return found->second;
  }

  Course courseOf(const Inst& inst) {
    const auto is = [&](size_t operand, Course course) { return courseOf(inst.operands[operand]) == course; };
    const auto fixedIf = [&](bool staysTheSame) {
      const auto isFixed = [&](ValueId operand) { return courseOf(operand) == Course::Fixed; };
      return staysTheSame && llvm::all_of(inst.operands, isFixed) ? Course::Fixed : Course::Unknown;
    };
    switch (inst.op) {
    case Op::IntAdd:
    case Op::IntSubtract:
      if (is(0, Course::Counting) && is(1, Course::Fixed)) return Course::Counting;
      return inst.op == Op::IntAdd && is(0, Course::Fixed) ? courseOf(inst.operands[1]) : fixedIf(true);
    case Op::IntConstant:
    case Op::IntMultiply: return fixedIf(true);
    case Op::ListLength: return fixedIf(!resized_.contains(inst.imm));
    case Op::ListLoad:
      return fixedIf(!resized_.contains(inst.imm) && !writtenColumns_.contains({inst.imm, inst.imm2}));
    case Op::StaticLoad: return fixedIf(!writtenStatics_.contains(inst.imm));
    default: return Course::Unknown;
    }
  }

  /// In the guard: the low 64 bits of what a value of known course is in the round of that counter.
  ValueId evaluate(ValueId value, ValueId counter) {
    value = originalOf(value);
    if (value == counter_) return counter;
    const Inst* inst = definitionOf(value);
    if (!inst) return value;
    if (inst->op == Op::IntConstant) return guard_.constant(inst->imm);
    if (courseOf(value) == Course::Fixed) counter = {};
    if (const auto found = evaluated_.find({value, counter}); found != evaluated_.end()) return found->second;
    ir::ValueList operands;
    for (const ValueId operand : inst->operands) operands.push_back(evaluate(operand, counter));
    return evaluated_[{value, counter}] = repeat(*inst, operands);
  }

  ValueId repeat(const Inst& inst, const ir::ValueList& operands) {
    if (inst.op == Op::ListLength) return guard_.lengthOf(operands[0], inst.imm);
    if (inst.op != Op::ListLoad && inst.op != Op::StaticLoad)
      return guard_.arithmetic(inst.op, operands[0], operands[1]);
    if (inst.op == Op::ListLoad && module_.layouts[ir::LayoutId(inst.imm)].isList())
      guard_.require(Op::IntBelow, operands[1], guard_.lengthOf(operands[0], inst.imm));
    return guard_.add(inst.op, operands, function_.values[inst.result()], inst.imm, inst.imm2);
  }

  /// Has the guard make sure of `index < length` for every round, if it can.
  bool moveToGuard(const Inst& test) {
    const ValueId index = test.operands[0];
    if (courseOf(index) == Course::Unknown || courseOf(test.operands[1]) != Course::Fixed) return false;
    const ValueId length = evaluate(test.operands[1], {}), one = guard_.constant(1);
    if (function_.rangeOf(length).low < 0) return false;
    const ValueId first = evaluate(index, counter_);
    const ValueId last = evaluate(index, guard_.arithmetic(Op::IntSubtract, evaluate(limit_, {}), one));
    guard_.require(Op::IntBelow, last, length);
    // Unless the sums wrap, which leaves them no range, the indexes rise from the first to the last.
    if (first != last && (function_.rangeOf(first).low < 0 || function_.rangeOf(last) == Range::i64()))
      guard_.require(Op::IntBelow, first, guard_.arithmetic(Op::IntAdd, last, one));
    return true;
  }

  bool isAlwaysTrue(const Inst* test, bool wanted = true) const {
    if (test && test->op == Op::BoolNot) return isAlwaysTrue(definitionOf(test->operands[0]), !wanted);
    return test && test->op == Op::BoolConstant && (test->imm != 0) == wanted;
  }

  /// Takes the checks that every round makes. It stops at any other way out of the loop than a bad index or
  /// an overflow, since that may be what makes the loads after it safe.
  void findChecks(const ir::Dominators& dominators) {
    std::map<BlockId, std::vector<const ir::Edge*>> arrivals;
    const ir::Edge& start = function_.blocks[loop_.header].insts.back().edges[stayingEdge_];
    arrivals[start.target] = {&start};
    for (const BlockId id : llvm::drop_begin(loop_.blocks)) {
      const ir::Block& block = function_.blocks[id];
      if (arrivals[id].empty()) continue;
      if (arrivals[id].size() == 1)
        for (const auto [param, argument] : llvm::zip_equal(block.params, arrivals[id][0]->arguments))
          passedOn_[param] = argument;
      const bool isInEachRound = llvm::all_of(cfg_.incoming(loop_.header), [&](const ir::EdgeRef& edge) {
        return !loop_.contains(edge.block) || edge.block == id ||
               dominators.completesBefore({id, 0}, edge.block);
      });
      for (const Inst& inst : block.insts) {
        const bool mayFail =
            inst.op == Op::Check || (inst.op == Op::Branch && function_.blocks[inst.edges[1].target].cold);
        const Inst* test = mayFail ? definitionOf(inst.operands[0]) : nullptr;
        const bool testsBounds = test && test->op == Op::IntBelow;
        if (testsBounds && isInEachRound && moveToGuard(*test)) saved_.insert(&inst);
        const bool isHarmless = (inst.op == Op::Check && (testsBounds || isAlwaysTrue(test))) ||
                                info(inst.op).text.starts_with("int.");
        for (const ir::Edge& edge : inst.edges) {
          if (!loop_.contains(edge.target) && !isHarmless) return;
          if (!saved_.contains(&inst) || (inst.op == Op::Branch && &edge == &inst.edges[0]))
            arrivals[edge.target].push_back(&edge);
        }
      }
    }
  }

  /// New values for those that only the loop uses.
  std::map<ValueId, ValueId> renameOwnValues() {
    std::set<ValueId> shared(params_.begin(), params_.end());
    for (const BlockId id : function_.blocks.ids())
      if (!loop_.contains(id))
        for (const Inst& inst : function_.blocks[id].insts)
          ir::forEachUse(inst, [&](ValueId used) { shared.insert(used); });
    std::map<ValueId, ValueId> renamed;
    for (const ValueId value : llvm::make_first_range(definitions_)) {
      if (shared.contains(value)) continue;
      renamed[value] = function_.values.add(ir::Value(function_.values[value]));
      if (function_.names.contains(value)) function_.names[renamed[value]] = function_.names[value];
    }
    return renamed;
  }

  void insertCopy() {
    const std::map<ValueId, ValueId> renamed = renameOwnValues();
    const auto rename = [&](ValueId& value) { value = renamed.contains(value) ? renamed.at(value) : value; };
    const BlockId front(function_.blocks.size());
    const auto copyOf = [&](BlockId id) {
      return loop_.contains(id)
                 ? BlockId(front.index + 1 + (llvm::find(loop_.blocks, id) - loop_.blocks.begin()))
                 : id;
    };
    guard_.insts.push_back({.op = Op::Jump, .edges = {{copyOf(loop_.header), params_}}});
    std::vector<ir::Block> added{{params_, std::move(guard_.insts)}};
    for (const BlockId id : loop_.blocks) {
      ir::Block& block =
          added.emplace_back(ir::Block{function_.blocks[id].params, {}, function_.blocks[id].cold});
      llvm::for_each(block.params, rename);
      for (const Inst& original : function_.blocks[id].insts) {
        const bool isSaved = saved_.contains(&original);
        if (original.op == Op::Resume || (isSaved && original.op == Op::Check)) continue;
        Inst& inst =
            block.insts.emplace_back(isSaved ? Inst{.op = Op::Jump, .edges = {original.edges[0]}} : original);
        llvm::for_each(inst.results, rename);
        ir::forEachUse(inst, rename);
        for (ir::Edge& edge : inst.edges) edge.target = copyOf(edge.target);
      }
    }
    added[1].insts.back().edges[stayingEdge_ ^ 1] = {loop_.header, params_};
    for (const BlockId id : function_.blocks.ids())
      for (Inst& inst : function_.blocks[id].insts)
        for (ir::Edge& edge : inst.edges)
          if (edge.target == loop_.header && !loop_.contains(id)) edge.target = front;
    for (ir::Block& block : added) function_.blocks.add(std::move(block));
  }

  const ir::Module& module_;
  ir::Function& function_;
  const ir::Cfg& cfg_;
  const ir::Loop& loop_;
  const ir::ValueList params_;
  LoopGuard guard_;
  /// Null for a block's parameter.
  std::map<ValueId, const Inst*> definitions_;
  std::set<int64_t> resized_, writtenStatics_;
  std::set<std::pair<int64_t, int64_t>> writtenColumns_;
  ValueId counter_, limit_;
  /// Of the header's branch.
  size_t stayingEdge_ = 0;
  /// The parameters that have only one source in the copy.
  std::map<ValueId, ValueId> passedOn_;
  std::map<ValueId, Course> courses_;
  std::map<std::pair<ValueId, ValueId>, ValueId> evaluated_;
  std::set<const Inst*> saved_;
};

} // namespace

void addUncheckedLoops(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    if (!function.hot || function.directives.pinsChecks) continue;
    const ir::Cfg cfg(function);
    const ir::Dominators dominators(function, cfg);
    for (const ir::Loop& loop : ir::findLoops(function, cfg))
      if (loop.innermost && !function.blocks[loop.header].cold)
        LoopCopier(module, function, cfg, loop).run(dominators);
  }
}

} // namespace hasten::backend::c
