#include "driver/warm.h"

#include "driver/builder.h"
#include "driver/plugins.h"
#include "driver/reports.h"
#include "driver/syntax_errors.h"
#include "driver/targets.h"

#include <set>

namespace hasten::driver {
namespace {

/// The name of each, and the entry of `sys.path` that leads to it.
using Libraries = std::set<std::pair<std::string, std::string>>;

/// Each file of a directory is built as a program, so an imported one would otherwise be reported again.
void keepOnly(const std::string& file, Report& report) {
  std::erase_if(report.functions, [&](const FunctionReport& function) { return function.file != file; });
  std::erase_if(report.remarks, [&](const Remark& remark) { return remark.file != file; });
  std::erase_if(report.optimizations, [&](const Remark& remark) { return remark.file != file; });
}

/// The same module, seen from a directory further up, as when it is in a namespace package.
ImportPath fromParent(const ImportPath& path) {
  const fs::path root = path.root;
  return {.name = root.filename().string() + "." + path.name, .root = root.parent_path()};
}

/// The outermost of the module and its packages that is named, or has a `.ppy` file. This follows `find_spec`
/// in python/hasten/_hook.py.
std::optional<std::string> libraryAround(const ImportPath& module, const std::vector<std::string>& named) {
  for (size_t end = module.name.find('.');; end = module.name.find('.', end + 1)) {
    std::string outer = module.name.substr(0, end);
    if (std::ranges::count(named, outer) != 0 || locateModule(outer, {module.root}).file.ends_with(".ppy"))
      return outer;
    if (end == std::string::npos) return std::nullopt;
  }
}

/// `package` is the target that the file is in, if that is one. The application may `install` it.
void addLibrariesOf(const fs::path& file, const std::string& package, Libraries& libraries) {
  const Project project = findProject(fs::absolute(file).parent_path());
  if (!project.nativeImport || file.stem() == "__main__") return;
  const auto isOnPath = [&](const fs::path& directory) {
    return directory == project.root / "src" || std::ranges::count(project.sourceRoots, directory) != 0;
  };
  const auto add = [&](const ImportPath& module, const std::vector<std::string>& named) {
    const std::optional<std::string> name =
        isDottedName(module.name) ? libraryAround(module, named) : std::nullopt;
    if (name && !findModuleFiles({*name}, {module.root}).empty()) libraries.emplace(*name, module.root);
  };

  const ImportPath nearest = importPathOf(file);
  std::vector<std::string> named = project.modules;
  if (!package.empty()) named.push_back(package);
  add(nearest, named);
  ImportPath outer = nearest;
  while (!isOnPath(outer.root) && outer.root != "/") outer = fromParent(outer);
  if (isOnPath(outer.root)) add(outer, project.modules);
}

Libraries librariesOf(const std::vector<std::string>& targets) {
  Libraries libraries;
  for (const std::string& target : targets) {
    const bool isPackage = !sourceFileAt(fs::path(target) / "__init__").empty();
    for (const fs::path& file : sourcesOfTarget(target))
      addLibrariesOf(file, isPackage ? importPathOf(target).name : "", libraries);
  }
  return libraries;
}

void warmLibrary(const std::string& name, const std::string& root) {
  // An import has no command line.
  const Job job = jobForLibrary({name}, {root}, {});
  requirePrivateCache(job);
  Builder builder(job);
  // A syntax error is reported with its file.
  if (!builder.obtain()) return;
  if (!builder.isCached()) throw Failure("the cache cannot keep the build of " + quote(name));
  printProgress("built " + quote(name) + " for the import hook");
}

} // namespace

int warmCache(const Options& options) {
  std::vector<std::pair<fs::path, bool>> files;
  for (const std::string& target : options.targets)
    for (const fs::path& file : sourcesOfTarget(target)) files.emplace_back(file, isDirectory(target));
  int status = 0;
  Report combined;
  for (const auto& [file, inDirectory] : files) {
    const Job job = jobForScript(file, options);
    requirePrivateCache(job);
    Builder builder(job);
    const std::optional<Build> build = builder.obtain();
    if (!build) {
      printSyntaxError(job);
      status = kExitProblemFound;
      continue;
    }
    if (!builder.isCached()) throw Failure("the cache cannot keep the build of " + file.string());
    runBuildHooks(job, *build, job.project.cacheDirectory);
    printProgress("built " + file.string() + (build->artifact.empty() ? " (it runs as plain Python)" : ""));

    Report report = reportOf(*build);
    if (inDirectory)
      keepOnly(job.request.program.file, report);
    else
      warnOfBrokenModules(build->dependencies, report);
    warnOfLimits(report);
    std::ranges::move(report.functions, std::back_inserter(combined.functions));
    std::ranges::move(report.remarks, std::back_inserter(combined.remarks));
    std::ranges::move(report.optimizations, std::back_inserter(combined.optimizations));
  }
  for (const auto& [name, root] : librariesOf(options.targets)) warmLibrary(name, root);
  deliverReport(combined, options, Stream::Out);
  return status;
}

} // namespace hasten::driver
