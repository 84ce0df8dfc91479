#include "specialize/report.h"

#include "specialize/describe.h"
#include "specialize/gain.h"
#include "specialize/parallel_regions.h"
#include "support/remarks.h"

#include <llvm/ADT/StringExtras.h>

namespace hasten::specialize {
namespace {

bool isListed(const Program& program, const SourceFunction& function) {
  return !program.modules[function.module].isPrelude && function.kind != SourceFunction::Kind::ClassBody &&
         function.kind != SourceFunction::Kind::GeneratorExpression;
}

FunctionReport blankReport(const Program& program, const SourceFunction& function) {
  const SourceModule& module = program.modules[function.module];
  return {function.qualifiedName, module.name, module.file, function.span};
}

Remark placed(Remark remark, const Program& program, SourceFunctionId function) {
  if (remark.file.empty()) remark.file = program.modules[program.functions[function].module].file;
  remark.function = program.functions[function].qualifiedName;
  return remark;
}

/// An empty cause if one of the function's loops is split.
std::pair<std::optional<Span>, std::string>
whyNotParallel(const Report& report, const SourceFunction& function, const FunctionReport& outcome) {
  if (outcome.status == FunctionStatus::Python && outcome.reason)
    return {{}, "stays Python: " + outcome.reason->message};
  if (function.parallelLoops.empty()) return {{}, "has no loop over a `range` and no expression of arrays"};
  const std::string serial = makeRemark(RemarkKind::SerialLoop, {}).code;
  const auto remarkOn = [&](const ParallelLoop& loop) {
    return std::ranges::find_if(report.remarks, [&](const Remark& remark) {
      return remark.code == serial && remark.span == loop.span && remark.file == outcome.file;
    });
  };
  for (const ParallelLoop& loop : function.parallelLoops)
    if (remarkOn(loop) == report.remarks.end()) return {};
  return {function.parallelLoops.front().span, remarkOn(function.parallelLoops.front())->message};
}

/// `report.functions` has the listed functions, in order.
Report withUnmetDirectives(Report report, const Program& program,
                           const std::set<SourceFunctionId>& splitExpressions = {}) {
  const std::string neverCalled = makeRemark(RemarkKind::NeverCalled, {}).code;
  auto entry = report.functions.cbegin();
  for (const SourceFunctionId id : program.functions.ids()) {
    const SourceFunction& function = program.functions[id];
    if (!isListed(program, function)) continue;
    const FunctionReport& outcome = *entry++;
    const auto add = [&](RemarkKind kind, Span span, std::string_view cause) {
      report.remarks.push_back(placed(makeRemark(kind, span, {function.qualifiedName, cause}), program, id));
    };
    if (function.requiresNative && outcome.status == FunctionStatus::Python && outcome.reason &&
        outcome.reason->code != neverCalled)
      add(RemarkKind::NativeRequired, *function.requiresNative, outcome.reason->message);
    if (program.linksUfuncs && function.ufunc && !function.ufunc->problem.empty())
      add(RemarkKind::UfuncRequired, function.span, function.ufunc->problem);
    if (!function.requiresParallel || splitExpressions.contains(id) ||
        (outcome.reason && outcome.reason->code == neverCalled))
      continue;
    if (const auto [span, cause] = whyNotParallel(report, function, outcome); !cause.empty())
      add(RemarkKind::ParallelRequired, span.value_or(*function.requiresParallel), cause);
  }
  return report;
}

/// The calls into CPython, one for each instruction, those in the deepest loops first.
std::vector<Step> costliestUses(World& world, llvm::ArrayRef<InstanceId> instances) {
  std::vector<Step> uses;
  std::set<const ir::Inst*> seen;
  for (const InstanceId id : instances)
    for (const Step& step : usualObjectUses(world, world[id]))
      if (seen.insert(step.inst).second) uses.push_back(step);
  std::ranges::sort(uses, {}, [](const Step& use) { return std::pair(~use.loopDepth, use.block); });
  return uses;
}

Type argumentType(World& world, const Instance& instance, size_t index) {
  if (!world.program.functions[instance.source].isGenerator) return instance.params[index].type;
  return world.flow.field(instance.params[0].type.native(), argumentField(instance.source, index));
}

InstanceReport describeInstance(World& world, const Instance& instance) {
  const std::vector<Parameter>& parameters = world.program.functions[instance.source].parameters;
  std::vector<std::string> shown;
  for (size_t i = 0; i < parameters.size(); ++i)
    shown.push_back(parameters[i].name + ": " + describe(world, argumentType(world, instance, i)));
  InstanceReport report{"(" + llvm::join(shown, ", ") + ") -> " + describe(world, instance.result.type)};
  for (const auto& [name, types] : instance.product.variables)
    report.variables.push_back({name, describe(world, types), formOf(world, types)});
  return report;
}

class Reporter {
public:
  Reporter(World& world, const CallGraph& graph) : world_(world), program_(world.program) {
    for (const InstanceId id : graph.reached)
      if (!world[id].isEntry) compiled_[world[id].source].push_back(id);
    // What the program itself runs says more than what Python could call.
    for (auto& [source, instances] : compiled_) {
      const auto forPython = [&](InstanceId id) { return world[id].forPython; };
      if (!std::ranges::all_of(instances, forPython)) std::erase_if(instances, forPython);
      // A ufunc's loop always gives it arrays.
      const auto takesObject = [&](InstanceId id) {
        return std::ranges::any_of(world[id].params,
                                   [](const Fact& given) { return given.type.is(Kind::Object); });
      };
      if (program_.functions[source].ufunc && !std::ranges::all_of(instances, takesObject))
        std::erase_if(instances, takesObject);
    }
  }

  Report run() {
    for (const SourceFunctionId id : program_.functions.ids())
      if (isListed(program_, program_.functions[id])) addFunction(id);
    for (const FlowClass& flowClass : world_.flow.classes()) addEscape(flowClass);
    return std::move(report_);
  }

private:
  void add(Remark remark, SourceFunctionId function) {
    remark = placed(std::move(remark), program_, function);
    if (seen_.emplace(remark.file, remark.span, remark.message).second)
      report_.remarks.push_back(std::move(remark));
  }

  Remark whyPython(SourceFunctionId id) {
    if (const auto large = world_.plan.tooLarge.find(id); large != world_.plan.tooLarge.end())
      return large->second;
    if (world_.bodyOf(id) == nullptr) return program_.whyNotLowered(id);
    if (const auto planned = world_.plan.stayPython.find(id); planned != world_.plan.stayPython.end())
      return planned->second;
    const SourceFunction& function = program_.functions[id];
    if (function.kind == SourceFunction::Kind::ModuleBody)
      return makeRemark(RemarkKind::ImportedBody, function.span);
    if (!world_.factsOf(id).exposed && world_.factsOf(id).instances.empty())
      return makeRemark(RemarkKind::NeverCalled, function.span);
    return whyNoGain(world_, id);
  }

  Remark remarkOn(SourceFunctionId id, const Step& use) {
    const Place place{id, use.inst};
    if (use.inst->op == ir::Op::LoadGlobal || use.inst->op == ir::Op::StoreGlobal) {
      const Global* global = world_.globals.find(program_.functions[id].module,
                                                 program_.constants[ir::ConstantId(use.inst->imm)].text);
      if (global != nullptr && global->shared)
        return makeRemark(RemarkKind::SharedGlobal, spanOf(world_, place),
                          {global->name, global->sharedCause});
    }
    return makeRemark(RemarkKind::ObjectOperation, spanOf(world_, place), {describe(world_, place)});
  }

  void addFunction(SourceFunctionId id) {
    FunctionReport& function = report_.functions.emplace_back(blankReport(program_, program_.functions[id]));
    const std::vector<InstanceId>& instances = compiled_[id];
    for (Remark& remark : remarksOnSerialLoops(world_, id, instances)) add(std::move(remark), id);
    if (instances.empty() && world_.factsOf(id).isBypassed) {
      function.status = FunctionStatus::Native;
      return;
    }
    if (instances.empty()) {
      function.reason = placed(whyPython(id), program_, id);
      return;
    }
    for (const InstanceId instance : instances) {
      InstanceReport described = describeInstance(world_, world_[instance]);
      const auto same = [&](const InstanceReport& other) { return other.signature == described.signature; };
      if (std::ranges::none_of(function.instances, same)) function.instances.push_back(std::move(described));
    }
    noteOptimizations(id, instances, function.instances.size());
    const std::vector<Step> uses = costliestUses(world_, instances);
    function.status = uses.empty() ? FunctionStatus::Native : FunctionStatus::Mixed;
    if (!uses.empty()) function.reason = placed(remarkOn(id, uses.front()), program_, id);
    for (const Step& use : uses)
      if (use.loopDepth > 0) add(remarkOn(id, use), id);
  }

  void noteOptimizations(SourceFunctionId id, llvm::ArrayRef<InstanceId> instances, size_t signatures) {
    const auto note = [&](const char* category, Span span, const std::string& message) {
      Remark remark = placed({.code = category, .span = span, .message = message}, program_, id);
      if (seen_.emplace(remark.file, remark.span, remark.message).second)
        report_.optimizations.push_back(std::move(remark));
    };
    const SourceFunction& function = program_.functions[id];
    if (signatures > 1)
      note("generic specialization emitted", function.span,
           "it has " + std::to_string(signatures) + " copies");
    for (const InstanceId instance : instances) {
      const Product& product = world_[instance].product;
      for (const auto& [number, outcome] : product.splits)
        if (outcome.obstacle.empty())
          note("parallel loop emitted", function.parallelLoops.at(number).span, "threads share this loop");
      for (const ir::Inst* inst : product.fused)
        note("tensor ops fused", spanOf(world_, {id, inst}),
             "this joins the pass over the arrays that follows");
      if (!product.sanitized.empty())
        note("sanitizer checks inserted", function.span,
             std::to_string(product.sanitized.size()) + " of its operations are checked");
    }
  }

  bool isShown(const FlowClass& born) {
    const std::vector<InstanceId>& shown = compiled_[born.birth.function];
    return llvm::is_contained(shown, born.maker);
  }

  void addEscape(const FlowClass& born) {
    const FlowClass& merged = born.parent ? world_.flow[born.parent] : born;
    // Tuples and iterators are boxed all the time, and cheaply. A list that is boxed slows every use.
    if (!merged.escaped || !kNatives.any(born.kind) || !isShown(born) || born.what.empty()) return;
    const std::string cause =
        merged.escapeCause.empty() ? "reaches " + describe(world_, merged.escapedAt) : merged.escapeCause;
    Remark remark = makeRemark(RemarkKind::Boxed, spanOf(world_, merged.escapedAt),
                               {born.what, std::to_string(spanOf(world_, born.birth).line), cause});
    remark.file = program_.modules[program_.functions[merged.escapedAt.function].module].file;
    add(std::move(remark), born.birth.function);
  }

  World& world_;
  Program& program_;
  std::map<SourceFunctionId, std::vector<InstanceId>> compiled_;
  std::set<std::tuple<std::string, Span, std::string>> seen_;
  Report report_;
};

} // namespace

Report makeReport(World& world, const CallGraph& graph) {
  std::set<SourceFunctionId> splitExpressions;
  for (const InstanceId id : graph.reached)
    for (const Step& step : world[id].product.splitExpressions)
      // One that only prepares for a loop does not excuse that loop's refusal.
      if (step.loopDepth > 0 || world.program.functions[world[id].source].parallelLoops.empty())
        splitExpressions.insert(world[id].source);
  return withUnmetDirectives(Reporter(world, graph).run(), world.program, splitExpressions);
}

Report reportAllPython(const Program& program, const Remark& reason) {
  Report report;
  if (program.isStandalone) report.refusals = {reason};
  for (const SourceFunctionId id : program.functions.ids())
    if (isListed(program, program.functions[id]))
      report.functions.emplace_back(blankReport(program, program.functions[id])).reason =
          placed(reason, program, id);
  return withUnmetDirectives(std::move(report), program);
}

Remark whyNoGain(World& world, SourceFunctionId function) {
  const std::vector<Step> uses = costliestUses(world, world.factsOf(function).instances);
  if (uses.empty()) return makeRemark(RemarkKind::TooSmall, world.program.functions[function].span);
  const Place place{function, uses.front().inst};
  return makeRemark(RemarkKind::NoGain, spanOf(world, place), {describe(world, place)});
}

} // namespace hasten::specialize
