#include "driver/python.h"

#include "driver/c_source.h"
#include "driver/host.h"
#include "driver/instruments.h"
#include "driver/job.h"
#include "driver/machines.h"

#include <algorithm>

namespace hasten::driver {
namespace {

using Directories = std::vector<std::string>;

Job configuredJob(const fs::path& directory, const Options& options) {
  Job job{.project = findProject(directory)};
  job.request = {.program = {.preludeDirectory = packageDirectory() / "prelude",
                             .threads = job.project.threads,
                             .isStandalone = options.standalone,
                             .safeguards = options.safeguards.empty() ? job.project.safeguards
                                                                      : *safeguardsNamed(options.safeguards)},
                 .runtimeDirectory = packageDirectory() / "runtime",
                 .optLevel = options.optLevel.value_or(job.project.optLevel),
                 .compileAll = options.compileAll,
                 .stressExits = options.stressExits,
                 .verifyEachPass = isSwitchedOn("HASTEN_STRICT"),
                 .triple = tripleOf(options),
                 .usesCBackend = options.backend == "c",
                 .c = options.c};
  configureC(job, options);
  configureInstruments(job, options);
  return job;
}

Job jobIn(const fs::path& directory, bool alwaysOnPath, const Options& options) {
  Job job = configuredJob(directory, options);
  ProgramRequest& program = job.request.program;
  if (alwaysOnPath || !py::sys("flags").attr("safe_path").isTrue()) {
    job.firstPathEntry = directory;
    program.searchPath.push_back(directory);
  }
  for (const py::Object& entry : py::sys("path").items())
    if (PyUnicode_Check(entry.get())) program.searchPath.push_back(absoluteAsPython(entry.toString()));
  program.projectRoots.assign(job.project.sourceRoots.begin(), job.project.sourceRoots.end());
  if (std::ranges::count(program.projectRoots, directory.string()) == 0)
    program.projectRoots.push_back(directory);
  return job;
}

/// A wrong answer only costs speed, because compiled code is used only if Python goes on to find the same
/// file.
void locateMain(ProgramRequest& program, const std::string& name) {
  ModuleLocation found = locateModule(name, program.searchPath);
  program.package = name.substr(0, name.find('.') == std::string::npos ? 0 : name.rfind('.'));
  if (!found.directories.empty()) {
    program.package = name;
    found = locateModule("__main__", found.directories);
  }
  if (found.directories.empty()) program.file = found.file;
}

} // namespace

Job jobForScript(const std::string& file, const Options& options) {
  Job job = jobIn(resolved(file).parent_path(), false, options);
  job.request.program.file = absoluteAsPython(file);
  job.isScript = true;
  return job;
}

Job jobForModule(const std::string& name, const Options& options, const fs::path& directory) {
  Job job = jobIn(directory.empty() ? fs::current_path() : directory, !directory.empty(), options);
  locateMain(job.request.program, name);
  return job;
}

Job jobForPathEntry(const std::string& entry, const Options& options) {
  Job job = jobIn(absoluteAsPython(entry), true, options);
  job.request.program.file = sourceFileAt(fs::path(absoluteAsPython(entry)) / "__main__");
  return job;
}

Job jobForLibrary(const std::vector<std::string>& names, const Directories& searchPath,
                  const Options& options) {
  if (names.empty()) throw Failure("no module to compile is named");
  for (const std::string& name : names)
    if (findModuleFiles({name}, searchPath).empty())
      throw Failure("there is no source for the module " + quote(name));
  const ModuleFiles files = findModuleFiles(names, searchPath);
  const auto isUsed = [&](const auto& file) { return std::ranges::count(files, file) != 0; };
  Directories roots;
  for (const std::string& directory : searchPath) {
    const std::string root = absoluteAsPython(directory);
    if (std::ranges::any_of(findModuleFiles(names, {directory}), isUsed) &&
        std::ranges::count(roots, root) == 0)
      roots.push_back(root);
  }
  const std::string first = findModuleFiles({names.front()}, roots).begin()->second;
  Job job = configuredJob(fs::path(first).parent_path(), options);
  ProgramRequest& program = job.request.program;
  program.modules = names;
  std::ranges::sort(program.modules);
  program.modules.erase(std::ranges::unique(program.modules).begin(), program.modules.end());
  program.searchPath = program.projectRoots = roots;
  return job;
}

Job jobForSource(LibrarySource source, const fs::path& directory, const Options& options) {
  Job job = configuredJob(directory, options);
  job.request.program.sources = {std::move(source)};
  return job;
}

ModuleFiles filesOfLibrary(const Job& job) {
  const ProgramRequest& program = job.request.program;
  ModuleFiles files = findModuleFiles(program.modules, program.searchPath);
  for (const LibrarySource& source : program.sources) files[source.name] = source.file;
  return files;
}

ImportPath importPathOf(const fs::path& target) {
  fs::path path = fs::absolute(target).lexically_normal();
  if (!path.has_filename() || (isSourceFile(path) && path.stem() == "__init__")) path = path.parent_path();
  std::string name = isDirectory(path) ? path.filename() : path.stem();
  for (path = path.parent_path(); path.has_relative_path() && !sourceFileAt(path / "__init__").empty();
       path = path.parent_path())
    name.insert(0, path.filename().string() + ".");
  return {.name = name, .root = path};
}

} // namespace hasten::driver
