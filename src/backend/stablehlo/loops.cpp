// A loop's header runs once in front of it, and then at the end of each round, so that the usual test becomes
// the condition of a `while`. Shapes and dtypes have to be the same in each round. Until they are, rounds are
// written out in front of the loop, which unrolls it if need be.

#include "backend/stablehlo/translator.h"

namespace hasten::stablehlo {
namespace {

/// How many rounds are written out: when the header's test is constant, and when it is not.
constexpr int kMostCountedRounds = 512, kMostOtherRounds = 2;
constexpr int kMostTrials = 100;

} // namespace

void Translator::runLoop(State& state, const ir::Loop& loop) {
  const auto isInside = [&](const auto& target) { return loop.contains(target.first); };
  runBlock(state, loop.header, std::nullopt);
  bool isCounted = state.targets.size() == 1;
  for (int rounds = 0, others = 0; std::ranges::any_of(state.targets, isInside); ++rounds) {
    try {
      if (runAsWhile(state, loop, isCounted && rounds == 0)) return;
    } catch (const Unsettled&) {
      if (isCounted ? rounds >= kMostCountedRounds : others++ >= kMostOtherRounds) throw;
    }
    isCounted = runRound(state, loop);
  }
}

/// True if the test at its end was constant.
bool Translator::runRound(State& state, const ir::Loop& loop) {
  advance(state, {&loop});
  bool isCounted = true;
  if (state.targets.contains(loop.header))
    whenAt(state, loop.header, [&](State& there) {
      runBlock(there, loop.header, std::nullopt);
      isCounted = there.targets.size() <= 1;
    });
  return isCounted;
}

/// Tries the body on ever more general states, until it leads back to the one that it began in. It may give
/// false instead if `mayAskForRound`, where a first round would settle a union such as that of `total = 0.0`.
bool Translator::runAsWhile(State& state, const ir::Loop& loop, bool mayAskForRound) {
  Graph& graph = state.graph();
  const size_t firstInside = graph.valueCount();
  const auto isOutside = [&](Value value) { return value->bits || value->number < firstInside; };
  // By the number of a parameter: its value in front of the loop, or null if any will do.
  std::map<size_t, Value> starts;
  State general = state;
  for (int trial = 0; trial < kMostTrials; ++trial) {
    Operation repeat{.form = Operation::Form::While, .name = "stablehlo.while", .regions = {{}, {}}};
    Region& body = repeat.regions[1];
    State after = general;
    graph.within(body, [&] {
      keepTargets(after, [&](ir::BlockId block) { return loop.contains(block); });
      runRound(after, loop);
    });
    Merged wider = merge(general, after, Meeting::Loop, [&](Value before, Value next) {
      if (!before && isOutside(next)) return next;
      if (before && isOutside(before) && (!next || next == before)) return before;
      if (before && !isOutside(before) && !llvm::is_contained(repeat.parameters, before)) {
        repeat.parameters.push_back(before);
        body.results.push_back(next ? next : before);
        return before;
      }
      const Value parameter = graph.fresh((before ? before : next)->type);
      starts[parameter->number] = !before || isOutside(before) ? before : starts[before->number];
      return parameter;
    });
    if (mayAskForRound && wider.gainsHandle) return false;
    if (wider.state != general) {
      general = std::move(wider.state);
      continue;
    }

    graph.within(repeat.regions[0], [&] {
      Value goesOn = graph.truth(false);
      for (const auto& [block, condition] : general.targets)
        if (loop.contains(block)) goesOn = goesOn | condition;
      repeat.regions[0].results = {general.isValid & goesOn};
    });
    graph.within(body, [&] {
      for (Value& result : body.results) result = graph.rounded(result);
    });
    for (const Value parameter : repeat.parameters) {
      const Value start = starts[parameter->number];
      repeat.operands.push_back(start ? graph.rounded(start) : zeros(graph, parameter->type));
      repeat.results.push_back(graph.fresh(parameter->type));
    }
    state = merge(general, general, Meeting::Loop, [&](Value value, Value) {
              const auto found = llvm::find(repeat.parameters, value);
              return isOutside(value) ? value : repeat.results[found - repeat.parameters.begin()];
            }).state;
    graph.append(std::move(repeat));
    keepTargets(state, [&](ir::BlockId block) { return !loop.contains(block); });
    return true;
  }
  throw Unsettled("the types in a loop do not settle");
}

} // namespace hasten::stablehlo
