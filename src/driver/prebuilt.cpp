#include "driver/launch.h"

#include "driver/builder.h"
#include "driver/child_processes.h"
#include "driver/digest.h"
#include "driver/host.h"
#include "driver/manifest.h"
#include "driver/plugins.h"
#include "driver/prebuilt.h"
#include "driver/reports.h"

namespace hasten::driver {
namespace {

constexpr const char* kBuildAgain = "build it again with `hasten build`";

/// The kernel takes one short word for an interpreter. Any other goes through the shell, in a line that is
/// a row of strings to Python.
std::string interpreterLines(int64_t optimize) {
  const std::string python = py::sys("executable").toString();
  const std::string flag = optimize > 0 ? "-" + std::string(optimize, 'O') : "";
  constexpr size_t kLongestLine = 120;
  if (python.size() <= kLongestLine && python.find_first_of(" \t\n") == std::string::npos)
    return "#!" + python + (flag.empty() ? "" : " " + flag) + "\n";
  if (python.find_first_of("\n\r\\") != std::string::npos)
    throw Failure("a launcher cannot name the interpreter " + quote(python));
  std::string word;
  for (const char letter : python) word += letter == '\'' ? "'\"'\"'" : std::string(1, letter);
  return "#!/bin/sh\n'exec' '" + word + (flag.empty() ? "" : "' '" + flag) + "' \"$0\" \"$@\"\n";
}

std::string launcherFor(const Manifest& manifest, const std::string& manifestName) {
  return interpreterLines(manifest.optimize) + R"(# Written by `hasten build`. It runs the manifest beside it.
import os
import sys

try:
    from hasten._driver import run_prebuilt
except ImportError as error:
    sys.exit(f"{sys.argv[0]}: needs Hasten, installed for Python )" +
         manifest.python + R"(, but {sys.executable} says: {error}")
run_prebuilt(os.path.join(os.path.dirname(os.path.realpath(__file__)), )" +
         py::str(manifestName).repr() + "))\n";
}

fs::path placeOfMain(const Start& start, const fs::path& file) {
  return start.kind == Start::Kind::Module ? placeOf(start.name + ".__main__", file) : file.filename();
}

std::optional<Manifest::File> addArtifact(const Build& build, const fs::path& place, Bundle& bundle) {
  if (build.artifact.empty()) return std::nullopt;
  std::string content = contentOf(build.artifact);
  Manifest::File file{place, digestOf(content)};
  bundle.add(place, std::move(content), true);
  return file;
}

/// A module that the compiler read and left alone, as for a syntax error, must still be there to import.
void addUncompiledSources(const Build& build, const ModuleFiles& modules, const ProgramRequest& program,
                          const fs::path& prefix, Bundle& bundle) {
  for (const Dependency& source : build.dependencies) {
    const auto isSource = [&](const auto& file) { return file.second == source.path; };
    if (source.digest.empty() || std::ranges::any_of(modules, isSource) ||
        std::ranges::any_of(bundle.copies(), isSource))
      continue;
    std::string nearest;
    for (const std::string& entry : program.searchPath)
      if (source.path.starts_with((fs::path(entry) / "").native()) && entry.size() > nearest.size())
        nearest = entry;
    if (!nearest.empty())
      bundle.add(prefix / fs::path(source.path).lexically_relative(nearest), contentOf(source.path));
  }
}

void checkHost(const Manifest& manifest, const std::string& file) {
  const Manifest host = Manifest::ofThisHost(!manifest.cpuFeatures.empty());
  if (manifest.python != host.python)
    throw Failure(file + " was built for Python " + manifest.python + ", but this is Python " + host.python);
  if (manifest.machine != host.machine)
    throw Failure(file + " was built for " + manifest.machine + ", but this machine is " + host.machine);
  if (manifest.target && manifest.target != host.target)
    throw Failure(file + " was built for " + *manifest.target + ", but this machine is " +
                  host.target.value());
  if (manifest.optimize != host.optimize)
    throw Failure(file + " was built with Python's optimization level (`python -O`) at " +
                  std::to_string(manifest.optimize) + ", but it is " + std::to_string(host.optimize));
  std::string missing;
  for (const std::string& feature : manifest.cpuFeatures)
    if (std::ranges::count(host.cpuFeatures, feature) == 0)
      missing += (missing.empty() ? "" : ", ") + feature;
  if (!missing.empty())
    throw Failure(file + " was built with `--host-cpu`, and this processor lacks " + missing,
                  "build it again without that option, or on this machine");
}

Dependency checked(const fs::path& directory, const Manifest::File& file) {
  const Dependency found{directory / file.path, file.digest};
  if (!isFile(found.path)) throw Failure(found.path + " is missing", kBuildAgain);
  if (!found.isCurrent()) throw Failure(found.path + " has changed since it was built", kBuildAgain);
  return found;
}

/// Loads one of the manifest's artifacts.
OrderedLibrary load(const Manifest& manifest, const std::optional<Manifest::File>& artifact,
                    const fs::path& directory) {
  Build build;
  ModuleFiles files;
  for (const auto& [name, file] : manifest.modules)
    files[name] = build.dependencies.emplace_back(checked(directory, file)).path;
  if (files.contains("__main__")) files[kMainInWorkers] = files["__main__"];
  if (!artifact) return {};
  build.artifact = checked(directory, *artifact).path;
  try {
    LoadedProgram program = loadArtifact(build, files);
    if (!program.readCounters.get())
      printNote("running as plain Python, because something has replaced a builtin that the build relies on");
    return {.build = std::move(build), .program = std::move(program)};
  } catch (const LoadFailure& failure) {
    throw Failure(std::string("cannot load the built program: ") + failure.what());
  }
}

/// A library serves the workers as it is.
const std::optional<Manifest::File>& artifactForWorkers(const Manifest& manifest) {
  return manifest.start ? manifest.workers : manifest.library;
}

/// A FILE or MODULE beside the manifest of a program may only say again what that program is.
void checkSameProgram(const Manifest& manifest, const Start& start, const Options& options) {
  const auto main = manifest.modules.find("__main__");
  const bool same = options.module ? start.kind == Start::Kind::Module && start.name == *options.module
                                   : options.target.empty() ||
                                         (main != manifest.modules.end() &&
                                          Dependency{options.target, main->second.digest}.isCurrent());
  if (!same)
    throw Failure(quote(options.module.value_or(options.target)) + " is not the program that " +
                      *options.prebuilt + " was built from",
                  "the program's own arguments go after `--`");
}

} // namespace

fs::path writePrebuilt(const Target& target, const Build& build, const ModuleFiles& modules, Bundle& bundle) {
  const ProgramRequest& program = target.job.request.program;
  Manifest manifest = Manifest::ofThisHost(target.job.request.hostCpu);
  manifest.sources = target.name + ".src";
  manifest.start = target.start;
  manifest.startHooks = startHooksOf(build);

  ModuleFiles imported = modules;
  imported.erase("__main__");
  bundle.addRoots(manifest.sources, rootsOf(imported, program.searchPath));
  if (target.start && target.start->kind == Start::Kind::Directory)
    bundle.addDirectory(manifest.sources, fs::path(program.file).parent_path());
  for (const auto& [name, file] : modules) {
    const fs::path place =
        manifest.sources /
        (target.start && name == "__main__" ? placeOfMain(*target.start, file) : placeOf(name, file));
    std::string source = contentOf(file);
    manifest.modules[name] = {place, digestOf(source)};
    bundle.add(place, std::move(source));
  }
  addUncompiledSources(build, modules, program, manifest.sources, bundle);
  manifest.library = addArtifact(build, "libhasten_" + target.name + ".so", bundle);
  if (const std::optional<Job> job = jobForWorkers(target, modules)) {
    Builder builder(*job);
    if (const std::optional<Build> workers = builder.obtain()) {
      requireCurrent(*workers);
      requireCurrent(build);
      manifest.workers = addArtifact(*workers, target.name + ".workers.so", bundle);
    }
  }
  const fs::path manifestPlace = target.name + ".manifest.json";
  if (target.start) bundle.add(target.name, launcherFor(manifest, manifestPlace), true);
  bundle.add(manifestPlace, manifest.toJson());

  bundle.write({"manifest " + quote(target.name)});
  return target.start ? fs::path(target.name) : manifestPlace;
}

void launchPrebuilt(const Options& given) {
  const std::string& file = given.prebuilt.value();
  const Manifest manifest = Manifest::read(file);
  checkHost(manifest, file);
  const fs::path directory = resolved(file).parent_path();
  const fs::path sources = directory / manifest.sources;

  Options options = given;
  if (const std::optional<Start>& start = manifest.start) {
    checkSameProgram(manifest, *start, given);
    options.target = start->kind == Start::Kind::Script ? sources / start->name : sources;
    if (start->kind == Start::Kind::Module) options.module = start->name;
  } else if (!options.module && options.target.empty()) {
    throw Failure(file + " describes a library, which has no program of its own",
                  "name the FILE, or the `-m MODULE`, that imports it");
  }
  LoadedProgram program = load(manifest, manifest.library, directory).program;
  if (manifest.workers) checked(directory, *manifest.workers);
  const py::Object bequest = artifactForWorkers(manifest) ? bequestOfPrebuilt(resolved(file)) : py::Object();
  const LaunchKind kind = launchKind(options);
  // The built modules come before the program's own directory, which may hold their originals.
  if (!manifest.start && (kind == LaunchKind::PathEntry || !py::sys("flags").attr("safe_path").isTrue())) {
    const std::string own = kind == LaunchKind::Script ? resolved(options.target).parent_path().string()
                                                       : absoluteAsPython(options.target);
    py::check(PyList_Insert(py::sys("path").get(), 0, py::str(own).get()));
  }
  runStartHooks(manifest.startHooks, directory);
  Job job{.firstPathEntry = sources};
  job.request.program.file = absoluteAsPython(options.target);
  launch(kind, job, options, std::move(program), bequest);
}

OrderedLibrary loadForWorker(const fs::path& file) {
  const Manifest manifest = Manifest::read(file);
  checkHost(manifest, file);
  OrderedLibrary library = load(manifest, artifactForWorkers(manifest), file.parent_path());
  // A build keeps no report.
  library.build.reportJson = reportToJson({});
  return library;
}

} // namespace hasten::driver
