#include "driver/artifact.h"

#include "runtime/abi.h"
#include "runtime/cpython/relocation.h"
#include "support/fault.h"

#include <algorithm>
#include <dlfcn.h>

namespace hasten::driver {
namespace {

LoadedProgram unpack(const py::Object& opened, const std::vector<Dependency>& dependencies,
                     const ModuleFiles& moved) {
  LoadedProgram program{.readCounters = opened[1]};
  const std::vector<py::Object> rows = opened[0].items();
  for (const py::Object& row : rows) {
    if (row[2].isNone()) continue;
    if (const auto now = moved.find(row[0].toString()); now != moved.end())
      py::check(runtime::relocateModule(row.get(), py::str(now->second).get()) ? 0 : -1);
    const std::string file = row[1].toString();
    const auto source = std::ranges::find(dependencies, file, &Dependency::path);
    HASTEN_ASSERT(source != dependencies.end(), file + " was compiled but is not among the build's inputs");
    CompiledModule module{
        .name = row[0].toString(), .source = *source, .code = row[2], .warns = row[3].isTrue()};
    module.index = &row - rows.data();
    if (&row == &rows.front())
      program.main = std::move(module);
    else
      program.imports.push_back(std::move(module));
  }
  if (opened.items().size() > 2) program.adopt = opened[2];
  return program;
}

} // namespace

LoadedProgram loadArtifact(const Build& build, const ModuleFiles& moved) {
  if (build.artifact.empty()) return {};
  void* library = dlopen(build.artifact.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = library ? dlsym(library, "hasten_open") : nullptr;
  if (!symbol) throw LoadFailure(dlerror());
  try {
    const bool hadAtexit = py::importedModule("atexit") != nullptr;
    const py::Object opened =
        py::Object::own(static_cast<PyObject*>(reinterpret_cast<decltype(&hasten_open)>(symbol)()));
    // The other modules that it imports have to stay, because native code is bound to their members.
    if (!hadAtexit) py::forget("modules", "atexit");
    return opened.isNone() ? LoadedProgram{} : unpack(opened, build.dependencies, moved);
  } catch (const py::Error& error) {
    fault(std::string("the compiled program cannot start: ") + error.what());
  }
}

} // namespace hasten::driver
