// Adds import statements to a module.
#pragma once

#include "rewrite/module.h"

namespace hasten::rewrite {

struct Import {
  std::string source;
  /// Empty for `import source`.
  std::string name;
  /// It goes under `if TYPE_CHECKING:`, where it can make no cycle and run no code.
  bool isForCheckers = false;

  auto operator<=>(const Import&) const = default;
  std::string boundName() const { return name.empty() ? source.substr(0, source.find('.')) : name; }
};
using Imports = std::set<Import>;

/// True if binding the global to `meaning` would hide nothing, there or in a module that imports `*`, and
/// the module does not list its globals.
bool isFreeName(const Modules& modules, const Module& module, const std::string& name,
                const std::string& meaning);
/// False if other code shares a line with the docstring or the last `__future__` import.
bool canAddImports(const Module& module);
/// False if `TYPE_CHECKING` means something else.
bool canGuardImports(const Modules& modules, const Module& module);
/// They go after the imports that open the module.
Edits editsToImport(const Module& module, Imports imports);
/// Puts `import hasten` before the first import that only its hook can serve, if it is not there.
Edits editsToInstallHook(const Modules& modules, const Module& module,
                         const std::vector<std::string>& searchPath);

} // namespace hasten::rewrite
