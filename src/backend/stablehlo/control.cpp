// Structures the control flow. A state may be headed for several blocks, each under a condition, so `break`,
// `continue` and `return` need no cases of their own. An arm of a branch runs the blocks that it dominates.

#include "backend/stablehlo/arrays.h"
#include "backend/stablehlo/translator.h"

namespace hasten::stablehlo {
namespace {

/// Running both arms and selecting is cheaper than a branch, up to arrays of this size.
constexpr int64_t kMostSpeculated = 64;
constexpr size_t kMostSteps = 4'000'000;

bool isCheap(const Region& arm) {
  return std::ranges::all_of(arm.operations, [](const Operation* operation) {
    const auto isSmall = [](Value value) { return sizeOf(value.shape()) <= kMostSpeculated; };
    return operation->regions.empty() && isSmall(operation->results[0]) &&
           (operation->name.ends_with("_slice") || std::ranges::all_of(operation->operands, isSmall));
  });
}

State failedState(Graph& graph) { return {.isValid = graph.truth(false)}; }

} // namespace

Translator::Translator(const ir::Module& module, const FlatProgram& program, std::vector<Item> arguments)
    : module_(module), program_(program), function_(program.function), arguments_(std::move(arguments)),
      cfg_(function_), dominators_(function_, cfg_), liveness_(function_, cfg_),
      loops_(ir::findLoops(function_, cfg_)) {}

State Translator::run(Graph& graph) {
  State state{.targets = {{ir::Function::kEntry, graph.truth(true)}}, .isValid = graph.truth(true)};
  try {
    advance(state, {});
  } catch (const Refusal& refusal) {
    throw SiteRefusal{site_, refusal.what()};
  }
  return state;
}

bool Translator::isInScope(ir::BlockId block, Scope scope) const {
  if (block == program_.exit) return false;
  if (scope.loop != nullptr && (!scope.loop->contains(block) || block == scope.loop->header)) return false;
  if (!scope.dominator) return true;
  while (cfg_.position(block) > cfg_.position(scope.dominator)) block = dominators_.parent(block).block;
  return block == scope.dominator;
}

void Translator::advance(State& state, Scope scope) {
  for (;;) {
    ir::BlockId next;
    for (const auto& [block, _] : state.targets)
      if (isInScope(block, scope) && (!next || cfg_.position(block) < cfg_.position(next))) next = block;
    if (!next) return;
    const auto loop = std::ranges::find(loops_, next, &ir::Loop::header);
    if (state.targets.size() > 1)
      whenAt(state, next, [&](State& there) { advance(there, {scope.loop, next}); });
    else if (loop != loops_.end())
      runLoop(state, *loop);
    else
      runBlock(state, next, scope);
  }
}

void Translator::whenAt(State& state, ir::BlockId block, Action action) {
  choose(
      state, state.targets.at(block),
      [&](State& there) {
        keepTargets(there, [&](ir::BlockId target) { return target == block; });
        action(there);
      },
      [&](State& elsewhere) { keepTargets(elsewhere, [&](ir::BlockId target) { return target != block; }); });
}

void Translator::keepTargets(State& state, llvm::function_ref<bool(ir::BlockId)> isKept) const {
  std::erase_if(state.targets, [&](const auto& target) { return !isKept(target.first); });
  if (state.targets.empty()) state = failedState(state.graph());
  if (state.targets.size() == 1) state.targets.begin()->second = state.graph().truth(true);
  std::erase_if(state.values, [&](const auto& entry) {
    return std::ranges::none_of(state.targets, [&](const auto& target) {
      return liveness_.liveIn(target.first)[entry.first.index] ||
             llvm::is_contained(function_.blocks[target.first].params, entry.first);
    });
  });
}

void Translator::choose(State& state, Value condition, Action ifTrue, Action ifFalse) {
  if (condition.integer()) return *condition.integer() != 0 ? ifTrue(state) : ifFalse(state);
  Graph& graph = state.graph();
  const size_t firstInside = graph.valueCount();
  Operation branch{
      .form = Operation::Form::If, .name = "stablehlo.if", .operands = {condition}, .regions = {{}, {}}};
  State other = state;
  graph.within(branch.regions[0], [&] { ifTrue(state); });
  graph.within(branch.regions[1], [&] { ifFalse(other); });

  const bool isSpeculated = std::ranges::all_of(branch.regions, isCheap);
  if (isSpeculated)
    for (const Region& arm : branch.regions) graph.appendAll(arm);
  const auto isOutside = [&](Value value) { return !value || value->bits || value->number < firstInside; };
  state = merge(state, other, Meeting::Branch, [&](Value a, Value b) {
            if (isSpeculated || (isOutside(a) && isOutside(b) && (!a || !b || a == b || a.rank() == 0)))
              return a && b ? select(condition, a, b) : a ? a : b;
            const Type type = (a ? a : b)->type;
            for (const auto [arm, value] : llvm::zip(branch.regions, Values{a, b}))
              graph.within(arm,
                           [&] { arm.results.push_back(value ? graph.rounded(value) : zeros(graph, type)); });
            return branch.results.emplace_back(graph.fresh(type));
          }).state;
  if (!isSpeculated) graph.append(std::move(branch));
}

/// With no `onward`, the state stops at the block's successors.
void Translator::runBlock(State& state, ir::BlockId id, const std::optional<Scope>& onward) {
  const ir::Block& block = function_.blocks[id];
  if ((steps_ += block.insts.size()) > kMostSteps)
    throw Refusal("the function is too large for XLA, once its loops are unrolled");
  const ir::Inst& last = block.insts.back();
  try {
    if (program_.isDoomed[id]) throw PathFails();
    for (const ir::Inst& inst : llvm::drop_end(block.insts)) {
      if (inst.location) site_ = ir::SiteId(inst.location.index);
      Item result = evaluate(state, inst);
      if (!inst.results.empty()) state.values[inst.result()] = std::move(result);
    }
    if (last.op == ir::Op::Jump) return follow(state, last.edges[0]);
    for (const bool side : {true, false})
      if (program_.isDoomed[last.edges[side ? 1 : 0].target]) {
        const Value condition = rawValue(state.values.at(last.operands[0]));
        state.require(side ? condition : ~condition);
        return follow(state, last.edges[side ? 0 : 1]);
      }
  } catch (const PathFails&) {
    state = failedState(state.graph());
    return;
  } catch (const Untranslated&) {
    if (!block.cold) throw;
    state = failedState(state.graph());
    return;
  }
  runBranch(state, last, onward);
}

void Translator::runBranch(State& state, const ir::Inst& branch, const std::optional<Scope>& onward) {
  const Value condition = rawValue(state.values.at(branch.operands[0]));
  if (condition.integer()) return follow(state, branch.edges[*condition.integer() != 0 ? 0 : 1]);
  const auto arm = [&](State& inside, const ir::Edge& edge) {
    follow(inside, edge);
    const auto isForward = [&](ir::EdgeRef from) { return !cfg_.isBackEdge(from.block, edge.target); };
    if (onward && std::ranges::count_if(cfg_.incoming(edge.target), isForward) == 1 &&
        isInScope(edge.target, *onward))
      advance(inside, {onward->loop, edge.target});
  };
  choose(
      state, condition, [&](State& inside) { arm(inside, branch.edges[0]); },
      [&](State& inside) { arm(inside, branch.edges[1]); });
}

void Translator::follow(State& state, const ir::Edge& edge) {
  std::vector<Item> arguments;
  for (const ir::ValueId argument : edge.arguments) arguments.push_back(state.values.at(argument));
  // A view of a view of the last round's would never settle.
  if (cfg_.isBackEdge(state.targets.begin()->first, edge.target))
    for (Item& argument : arguments)
      argument = argument.view.empty() ? unified(state, argument)
                                       : standIn(state, argument, tensorOf(state, argument));
  for (const auto [parameter, argument] : llvm::zip(function_.blocks[edge.target].params, arguments))
    state.values[parameter] = std::move(argument);
  state.targets = {{edge.target, state.graph().truth(true)}};
  keepTargets(state, [](ir::BlockId) { return true; });
}

} // namespace hasten::stablehlo
