#include "specialize/refusals.h"

#include "lower/dialect.h"
#include "specialize/describe.h"
#include "support/remarks.h"

#include <deque>

namespace hasten::specialize {

namespace {

struct Way {
  InstanceId instance;
  /// The user's calls that lead there, outermost first.
  std::vector<Place> calls;
  bool isFromC = false;
};

Remark needsCPython(World& world, const Way& way) {
  const Program& program = world.program;
  std::string path = way.isFromC ? "a call from C" : "";
  for (const Place& call : way.calls)
    path += (path.empty() ? "" : " -> ") + program.functions[call.function].qualifiedName + " (line " +
            std::to_string(spanOf(world, call).line) + ")";
  const Place place = way.calls.empty() ? Place{world[way.instance].source} : way.calls.back();
  const SourceModule& module = program.modules[program.functions[place.function].module];
  Remark remark = makeRemark(RemarkKind::NeedsCPython, spanOf(world, place), {describe(world, place), path});
  if (module.exposure == Exposure::Dynamic)
    remark.message += "; any name there may be rebound, because of " + module.exposureCause;
  remark.file = module.file;
  remark.function = program.functions[place.function].qualifiedName;
  return remark;
}

/// It is at the innermost place that the user wrote, and its help lists the others.
Remark refusedInDialect(World& world, const Way& way, const std::string& cause) {
  const Dialect& dialect = *world.program.dialect;
  Remark remark{.message = cause};
  for (const Place& call : llvm::reverse(way.calls)) {
    const WrittenPlace written = dialect.placeOf(spanOf(world, call).line);
    if (remark.message.empty())
      remark.message = dialect.answer("unsupported", {{{"str", describe(world, call)}}});
    if (written.isGenerated) continue;
    if (remark.file.empty()) {
      remark.file = written.file;
      remark.span.line = written.line;
    } else {
      remark.help += "\n  called from " + written.file + ":" + std::to_string(written.line) + ", in " +
                     world.program.functions[call.function].qualifiedName;
    }
  }
  return remark;
}

} // namespace

std::vector<Remark> findRefusals(World& world) {
  Program& program = world.program;
  const SourceFunctionId main = program.modules[SourceModuleId(0)].body;
  if (!world.isCompiled(main)) {
    const auto large = world.plan.tooLarge.find(main), planned = world.plan.stayPython.find(main);
    return {large != world.plan.tooLarge.end()       ? large->second
            : planned != world.plan.stayPython.end() ? planned->second
                                                     : program.whyNotLowered(main)};
  }

  std::vector<Remark> refusals;
  std::set<InstanceId> seen;
  // Breadth first, so that each path is a shortest one.
  std::deque<Way> open;
  for (size_t index = 0; index < world.instances.size(); ++index)
    if (const Instance& instance = world.instances[index]; instance.isEntry)
      open.push_back({InstanceId(index), {}, instance.cFunction != nullptr});
  for (; !open.empty(); open.pop_front()) {
    const Way& way = open.front();
    const Instance& instance = world[way.instance];
    const auto through = [&](const Step& step, InstanceId next) {
      Way longer{next, way.calls, way.isFromC};
      if (!world.library.contains(instance.source) && !instance.isEntry)
        longer.calls.push_back({instance.source, step.inst});
      return longer;
    };
    for (const auto& [step, cause] : instance.product.needsCPython) {
      const Way whole = through(step, way.instance);
      Remark remark =
          program.dialect != nullptr ? refusedInDialect(world, whole, cause) : needsCPython(world, whole);
      if (std::ranges::none_of(refusals, [&](const Remark& other) {
            return other.span == remark.span && other.file == remark.file;
          }))
        refusals.push_back(std::move(remark));
    }
    for (const auto& [step, callee] : instance.product.calls)
      if (seen.insert(callee).second) open.push_back(through(step, callee));
  }
  return refusals;
}

} // namespace hasten::specialize
