#include "pipeline/phases.h"

#include "optimize/passes.h"
#include "support/fault.h"

namespace hasten {

void Phases::finished(const std::string& name) {
  const auto now = std::chrono::steady_clock::now();
  timings_.emplace_back(name, std::chrono::duration<double>(now - std::exchange(start_, now)).count());
}

void Phases::finished(const std::string& name, const ir::Module& module, ir::Stage stage, bool always) {
  if (always || verifiesEach_)
    if (const std::optional<std::string> problem = ir::verify(module, stage))
      fault("after " + name + ", " + *problem);
  finished(name);
}

backend::Origins originsOf(const Program& program, llvm::ArrayRef<SourceFunctionId> sources) {
  backend::Origins origins;
  for (const SourceFunctionId id : sources) {
    const SourceFunction& function = program.functions[id];
    const SourceModule& module = program.modules[function.module];
    const bool isNamed = !module.isPrelude && module.name != "__main__";
    origins.add({isNamed ? module.name : "", module.file, function.span.line, module.isPrelude});
  }
  return origins;
}

void optimizeModule(ir::Module& module, int stressExits, Phases& phases) {
  using ir::Stage;
  optimize::simplify(module);
  phases.finished("simplify", module, Stage::Specialized);
  optimize::dropPolls(module);
  optimize::moveMemoryToStack(module);
  optimize::keepLowBits(module);
  optimize::simplify(module);
  optimize::expandWatches(module);
  phases.finished("polls, low bits and watches", module, Stage::Specialized);
  optimize::narrow(module, stressExits);
  optimize::expandPositions(module);
  phases.finished("narrow", module, Stage::Narrowed);
  optimize::insertOwnership(module);
  phases.finished("ownership", module, Stage::Narrowed, true);
}

} // namespace hasten
