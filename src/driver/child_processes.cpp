#include "driver/child_processes.h"

#include "driver/host.h"

#include <algorithm>

namespace hasten::driver {
namespace {

/// A wrong answer only costs speed.
bool mentionsProcesses(const std::string& file) {
  const std::string source = readFile(file).value_or("");
  return std::ranges::any_of(std::array{"multiprocessing", "ProcessPool", "distributed"},
                             [&](const char* word) { return source.find(word) != std::string::npos; });
}

bool mayStartProcesses(const CompiledModule& module) { return mentionsProcesses(module.source.path); }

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

std::optional<Job> jobForWorkers(const Target& target, const ModuleFiles& modules) {
  if (!target.start || modules.contains("hasten") ||
      std::ranges::none_of(modules, mentionsProcesses, &ModuleFiles::value_type::second))
    return std::nullopt;
  Job job = target.job;
  job.request.c.keptSource.clear();
  ProgramRequest& program = job.request.program;
  program = {.preludeDirectory = program.preludeDirectory};
  for (const auto& [name, file] : modules) {
    // A worker does not run a `__main__.py` again.
    if (name == "__main__" && target.start->kind != Start::Kind::Script) continue;
    program.sources.push_back({.name = name == "__main__" ? kMainInWorkers : name, .file = file});
  }
  return program.sources.empty() ? std::nullopt : std::optional(job);
}

py::Object bequestOfPrebuilt(const fs::path& manifest) { return py::str(manifest.native()); }

void bequeath(const py::Object& bequest) {
  const bool isImported = py::importedModule("hasten") != nullptr;
  py::import("hasten._hook").attr("bequeath")(bequest);
  if (isImported) return;
  py::import("hasten").attr("uninstall")();
  forgetPackage();
}

} // namespace hasten::driver
