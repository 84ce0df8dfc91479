#include "specialize/refusals.h"

#include "specialize/describe.h"
#include "support/remarks.h"

#include <deque>

namespace hasten::specialize {

std::vector<Remark> findRefusals(World& world) {
  Program& program = world.program;
  const SourceFunctionId main = program.modules[SourceModuleId(0)].body;
  if (!world.isCompiled(main)) {
    const auto large = world.plan.tooLarge.find(main), planned = world.plan.stayPython.find(main);
    return {large != world.plan.tooLarge.end()       ? large->second
            : planned != world.plan.stayPython.end() ? planned->second
                                                     : program.whyNotLowered(main)};
  }

  struct Way {
    InstanceId instance;
    std::string path;
    /// In the prelude: the user's operation that led there.
    Place user;
  };
  std::vector<Remark> refusals;
  std::set<InstanceId> seen;
  // Breadth first, so that each path is a shortest one.
  std::deque<Way> open;
  for (size_t index = 0; index < world.instances.size(); ++index)
    if (const Instance& instance = world.instances[index]; instance.isEntry)
      open.push_back({InstanceId(index), instance.cFunction ? "a call from C" : ""});
  for (; !open.empty(); open.pop_front()) {
    const Way& way = open.front();
    const Instance& instance = world[way.instance];
    const bool isPrelude = world.library.contains(instance.source);
    const auto placeOf = [&](const Step& step) {
      return isPrelude ? way.user : Place{instance.source, step.inst};
    };
    const auto pathTo = [&](const Step& step) {
      if (isPrelude || instance.isEntry) return way.path;
      return way.path + (way.path.empty() ? "" : " -> ") + program.functions[instance.source].qualifiedName +
             " (line " + std::to_string(spanOf(world, placeOf(step)).line) + ")";
    };
    for (const Step& step : instance.product.needsCPython) {
      const Place place = placeOf(step);
      Remark remark =
          makeRemark(RemarkKind::NeedsCPython, spanOf(world, place), {describe(world, place), pathTo(step)});
      if (const SourceModule& module = program.modules[program.functions[place.function].module];
          module.exposure == Exposure::Dynamic)
        remark.message += "; any name there may be rebound, because of " + module.exposureCause;
      remark.file = program.modules[program.functions[place.function].module].file;
      remark.function = program.functions[place.function].qualifiedName;
      if (std::ranges::none_of(refusals, [&](const Remark& other) {
            return other.span == remark.span && other.file == remark.file;
          }))
        refusals.push_back(std::move(remark));
    }
    for (const auto& [step, callee] : instance.product.calls)
      if (seen.insert(callee).second) open.push_back({callee, pathTo(step), placeOf(step)});
  }
  return refusals;
}

} // namespace hasten::specialize
