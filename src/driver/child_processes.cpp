#include "driver/child_processes.h"

#include "driver/host.h"

#include <algorithm>

namespace hasten::driver {
namespace {

/// A wrong answer only costs speed.
bool mayStartProcesses(const CompiledModule& module) {
  const std::string source = readFile(module.source.path).value_or("");
  return std::ranges::any_of(std::array{"multiprocessing", "ProcessPool", "distributed"},
                             [&](const char* word) { return source.find(word) != std::string::npos; });
}

} // namespace

py::Object bequestOf(const LoadedProgram& program, const CompileRequest& request) {
  if (!program.main ||
      (!mayStartProcesses(*program.main) && std::ranges::none_of(program.imports, mayStartProcesses)))
    return {};
  std::vector<std::string> names;
  for (const CompiledModule& module : program.imports) {
    // The child could not import ours.
    if (module.name == "hasten") return {};
    names.push_back(module.name);
  }
  return py::Object::own(Py_BuildValue("O[]O(iOi)O", py::list(names).get(), Py_None, request.optLevel,
                                       request.compileAll ? Py_True : Py_False, request.stressExits,
                                       Py_True));
}

void bequeath(const py::Object& bequest) {
  const bool isImported = py::importedModule("hasten") != nullptr;
  py::import("hasten._hook").attr("bequeath")(bequest);
  if (isImported) return;
  py::import("hasten").attr("uninstall")();
  forgetPackage();
}

} // namespace hasten::driver
