#include "driver/python.h"

#include "driver/self_imports.h"
#include "driver/targets.h"

#include <algorithm>

namespace hasten::driver {
namespace {

using Words = std::vector<std::string>;

bool isPackage(const fs::path& path) { return !sourceFileAt(path / "__init__").empty(); }

void addOnce(Words& words, const std::string& word) {
  if (std::ranges::count(words, word) == 0) words.push_back(word);
}

/// Dotted names, and the directories that they are in.
struct Selection {
  Words names;
  Words searchPath;
  /// Where to look for a dotted name first.
  Words preferred;

  void add(const std::string& target) {
    if (isFile(target) || (isDirectory(target) && isPackage(target))) return addPath(target);
    if (isDirectory(target)) return addContents(target);
    if (isSourceFile(target) || !isDottedName(target))
      throw Failure("there is no file or directory " + target);
    addName(target);
  }

  void addPath(const fs::path& path) {
    if (isFile(path) && !isSourceFile(path)) throw Failure(path.string() + " is not a .py or .ppy file");
    const ImportPath found = importPathOf(path);
    addOnce(names, found.name);
    addOnce(searchPath, found.root);
    const std::string imported = locateModule(found.name, searchPath).file;
    const fs::path meant = isFile(path) ? path : fs::path(sourceFileAt(path / "__init__"));
    if (!imported.empty() && resolved(imported) != resolved(meant))
      throw Failure(displayPath(meant) + " and " + displayPath(imported) + " are both the module " +
                    quote(found.name));
    if (imported.empty()) throw Failure(quote(found.name) + " cannot be the name of a module");
  }

  /// As an entry of `sys.path`.
  void addContents(const fs::path& directory) {
    std::vector<fs::path> paths;
    for (const fs::path& path : fs::directory_iterator(directory))
      if ((isPackage(path) || (isSourceFile(path) && isFile(path))) && isDottedName(path.stem()) &&
          path.stem() != "__main__" && !path.stem().has_extension())
        paths.push_back(path);
    if (paths.empty()) throw Failure("there is no module or package in " + directory.string());
    std::ranges::sort(paths);
    for (const fs::path& path : paths) addPath(path);
  }

  void addName(const std::string& name) {
    const Project project = findProject(fs::current_path());
    Words candidates = preferred;
    candidates.push_back(fs::current_path());
    candidates.insert(candidates.end(), project.sourceRoots.begin(), project.sourceRoots.end());
    candidates.push_back(project.root / "src");
    for (const std::string& entry : py::sys("path").toStrings())
      candidates.push_back(absoluteAsPython(entry));
    const auto found = std::ranges::find_if(candidates, [&](const std::string& directory) {
      return !findModuleFiles({name}, {directory}).empty();
    });
    if (found == candidates.end()) throw Failure("there is no file, directory or module " + quote(name));
    addOnce(names, name);
    addOnce(searchPath, *found);
  }
};

void requireRelativeImports(const ModuleFiles& modules, const std::string& package,
                            const std::string& newName) {
  if (modules.contains(package) && !isPackageFile(modules.at(package))) return;
  for (const auto& [name, file] : modules)
    if (const std::optional<long> line = lineOfAbsoluteImport(file, package))
      throw Failure(displayPath(file) + ":" + std::to_string(*line) + " imports " + quote(package) +
                        " by that name, so the package cannot be built as " + quote(newName),
                    "make the import relative, or leave out `--module-name`");
}

/// The one module or package of `target`, as if it had been saved under the name `name`.
void rename(Target& target, const std::string& name) {
  ProgramRequest& program = target.job.request.program;
  requireRelativeImports(target.modules, program.modules.front(), name);
  const size_t oldLength = program.modules.front().size();
  ModuleFiles renamed;
  for (const auto& [old, file] : target.modules) {
    renamed[name + old.substr(oldLength)] = file;
    program.sources.push_back({.name = name + old.substr(oldLength), .file = file});
  }
  target.modules = std::move(renamed);
  program.modules.clear();
  program.searchPath.clear();
}

Target library(const Options& options) {
  Selection selection;
  for (const std::string& directory : options.searchPath) selection.preferred.push_back(resolved(directory));
  for (const std::string& target : options.targets) selection.add(target);
  if (options.moduleName && selection.names.size() != 1)
    throw Failure("`--module-name` needs one module or package, and there are " +
                  std::to_string(selection.names.size()));
  const std::string& first = options.moduleName.value_or(selection.names.front());
  Target target{.name = first.substr(0, first.find('.')),
                .job = jobForLibrary(selection.names, selection.searchPath, options)};
  target.modules = filesOfLibrary(target.job);
  if (first != selection.names.front()) rename(target, first);
  for (const auto& [name, file] : rootsOf(target.modules, target.job.request.program.searchPath))
    if (!isDottedName(name))
      throw Failure(quote(name) + " cannot be the name of a module", "give another with `--module-name`");
  return target;
}

std::optional<Target> program(const std::string& word, const Options& options) {
  const fs::path path = word;
  if (isFile(path))
    return Target{path.stem(), jobForScript(path, options), Start{Start::Kind::Script, path.filename()}};
  if (!isDirectory(path) || sourceFileAt(path / "__main__").empty()) return std::nullopt;
  const ImportPath found = importPathOf(path);
  if (isPackage(path))
    return Target{found.name, jobForModule(found.name, options, found.root),
                  Start{Start::Kind::Module, found.name}};
  return Target{resolved(path).filename(), jobForPathEntry(resolved(path), options),
                Start{Start::Kind::Directory}};
}

} // namespace

Target resolveTargets(const Options& options) {
  if (options.moduleName && !isDottedName(*options.moduleName))
    throw Failure(quote(*options.moduleName) + " cannot be the name of a module");
  std::optional<Target> target;
  if (!options.pythonExtension && options.targets.size() == 1)
    target = program(options.targets.front(), options);
  if (target)
    target->name = options.moduleName.value_or(target->name);
  else
    target = library(options);
  target->job.request.hostCpu = options.hostCpu;
  return std::move(*target);
}

ModuleFiles rootsOf(const ModuleFiles& modules, const Words& searchPath) {
  ModuleFiles roots;
  for (const auto& [name, file] : modules) {
    for (size_t end = name.find('.');; end = name.find('.', end + 1)) {
      const std::string outer = name.substr(0, end);
      if (roots.contains(outer)) break;
      const std::string found =
          modules.contains(outer) ? modules.at(outer) : locateModule(outer, searchPath).file;
      if (found.empty()) continue;
      roots[outer] = found;
      break;
    }
  }
  return roots;
}

bool isDottedName(const std::string& name) {
  return std::ranges::all_of(py::str(name).attr("split")(py::str(".")).items(),
                             [](const py::Object& part) { return PyUnicode_IsIdentifier(part.get()) == 1; });
}

bool isPackageFile(const fs::path& file) { return file.stem() == "__init__"; }

fs::path placeOf(const std::string& name, const fs::path& file) {
  std::string stem = name;
  std::ranges::replace(stem, '.', '/');
  return isPackageFile(file) ? stem / file.filename() : fs::path(stem + file.extension().string());
}

} // namespace hasten::driver
