#include "specialize/specialize.h"

#include "specialize/assemble.h"
#include "specialize/assumptions.h"
#include "specialize/gain.h"
#include "specialize/parallel_regions.h"
#include "specialize/refusals.h"
#include "specialize/report.h"
#include "support/remarks.h"

namespace hasten::specialize {
namespace {

/// Leaving a function to CPython boxes what it touches, which can take the gain out of others.
constexpr int kMostRounds = 3;

/// The NameError for a misspelt name suggests similar variables, which takes a real frame.
void keepMisspellingsInPython(Program& program, Plan& plan) {
  std::set<std::pair<SourceModuleId, std::string>> stored;
  for (const SourceFunction& function : program.functions)
    for (const std::string& name : function.globalsWritten) stored.emplace(function.module, name);
  for (const SourceFunctionId id : program.functions.ids()) {
    const SourceFunction& function = program.functions[id];
    const SourceModule& module = program.modules[function.module];
    if (module.isPrelude || module.exposure == Exposure::Dynamic) continue;
    for (const std::string& name : function.globalsRead)
      if (!stored.contains({function.module, name}) && !module.rebound.contains(name) &&
          !name.starts_with("__") && !program.mayBeBuiltin(name))
        plan.stayPython.try_emplace(id, makeRemark(RemarkKind::UndefinedName, function.span, {name}));
  }
}

/// True if the plan has changed.
bool lengthenRaggedTuples(Flow& flow, Plan& plan) {
  const size_t before = plan.longTuples.size();
  for (size_t index = 0; index < flow.classes().size(); ++index)
    if (const ir::Inst* maker = flow.classes()[index].birth.inst;
        maker != nullptr && flow[ClassId(index)].ragged)
      plan.longTuples.insert(maker);
  return plan.longTuples.size() != before;
}

Result solve(Program& program, Plan& plan) {
  for (int round = 1;;) {
    World world(program, plan);
    world.solve();
    if (plan.longTuples.empty() && lengthenRaggedTuples(world.flow, plan)) continue;
    if (!plan.compileAll) {
      Gain gain(world);
      const std::vector<SourceFunctionId> losers = gain.losers();
      if (!losers.empty() && round++ < kMostRounds) {
        for (const SourceFunctionId id : losers) plan.stayPython.try_emplace(id, whyNoGain(world, id));
        withdrawTrust(world, plan);
        continue;
      }
      gain.rejectEntries();
      world.solve();
    }
    while (rejectRegions(world)) world.solve();
    if (withdrawTrust(world, plan)) continue;
    addAssumptionTests(world);
    const CallGraph graph(world);
    Report report = makeReport(world, graph);
    if (program.isStandalone) report.refusals = findRefusals(world);
    if (!report.refusals.empty()) return {.report = std::move(report)};
    Result result{assemble(world, graph), std::move(report)};
    for (const InstanceId id : graph.reached) result.sources.add(world[id].source);
    outlineRegions(result.module, result.sources);
    return result;
  }
}

} // namespace

Result specialize(Program& program, bool compileAll) {
  if (program.staysPython) return {.report = reportAllPython(program, *program.staysPython)};
  Plan first{.compileAll = compileAll || program.isStandalone};
  keepMisspellingsInPython(program, first);
  for (int retries = 0;; ++retries) {
    try {
      Plan plan = first;
      return solve(program, plan);
    } catch (const OverLimit& over) {
      const SourceFunction& function = program.functions[over.function];
      if (retries < limits::kMostRetries) {
        first.tooLarge.emplace(over.function, makeRemark(RemarkKind::TooLarge, function.span, {over.cause}));
        continue;
      }
      Remark remark = makeRemark(RemarkKind::ProgramTooLarge, function.span, {limits::retries()});
      remark.file = program.modules[function.module].file;
      return {.report = reportAllPython(program, remark)};
    }
  }
}

} // namespace hasten::specialize
