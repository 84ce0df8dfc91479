// Every check that needs no compiler: what `check`, `convert` and the language server report.
#pragma once

#include "check/workspace.h"

namespace hasten::check {

/// Types, purity, markers, directives, dynamic features and, if the policy asks, POST's subset. The result is
/// settled, leaves out what `# type: ignore` hides, and is all in the module's own file.
Diagnostics checkModule(Workspace& workspace, const Module& module, const Policy& policy);

/// What would keep a function from being `pure`, whether or not it is marked so.
struct FunctionEffects {
  const Function* function = nullptr;
  /// As in "writes output with `print`, on line 4".
  std::vector<std::string> effects;
};
std::vector<FunctionEffects> effectsOf(Workspace& workspace, const Module& module);

/// The promises in a module that only the compiler can test.
struct CompilerContracts {
  /// It has `native(require=...)` or `parallel(require=...)`.
  bool hasRequirements = false;
  bool hasUfuncs = false;
  /// It has a GPU kernel, or a function for XLA.
  bool hasAcceleratedFunctions = false;
  /// Each `for` over `parallel.range`, up to the end of the call.
  std::vector<Span> parallelLoops;
};
CompilerContracts compilerContractsOf(Workspace& workspace, const Module& module);

} // namespace hasten::check
