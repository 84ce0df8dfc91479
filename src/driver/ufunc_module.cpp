#include "driver/syntax_trees.h"

#include "driver/host.h"
#include "driver/shipment.h"
#include "driver/ufunc_module.h"
#include "runtime/vocabulary.h"

namespace hasten::driver {
namespace {

using py::Object;

std::string topOf(const std::string& name) { return name.substr(0, name.find('.')); }

std::vector<Object> nodesIn(const Object& tree) {
  return Object::own(PySequence_List(py::import("ast").attr("walk")(tree).get())).items();
}

bool isPostModule(const std::string& name) {
  return std::ranges::count(vocabulary::kPostModules, topOf(name), &vocabulary::PostModule::name) != 0;
}

/// Follows the imports at the top level of each module.
class SourceLinker {
public:
  SourceLinker(const ImportPath& entry, const std::vector<std::string>& searchPath)
      : root_(entry.root), top_(topOf(entry.name)), searchPath_(searchPath) {
    add(entry.name);
  }

  ModuleFiles modules;
  /// What is kept of each `__init__`, as code.
  Object packages = Object::own(PyDict_New());
  bool hasUfuncs = false;
  /// The first import that is neither linked nor installed.
  std::string missing;

private:
  ModuleLocation locate(const std::string& name) const {
    if (isPostModule(name) || vocabulary::owns(name) ||
        PySet_Contains(py::sys("stdlib_module_names").get(), py::str(topOf(name)).get()) == 1)
      return {};
    std::vector<std::string> directories = searchPath_;
    // Beside an installed package are others, which are no part of it.
    const bool isAmongOthers = root_.filename() == "site-packages" || root_.filename() == "dist-packages";
    if (!isAmongOthers || topOf(name) == top_) directories.insert(directories.begin(), root_);
    return locateModule(name, directories);
  }

  /// True if it is one of the sources.
  bool add(const std::string& name) {
    const ModuleLocation location = locate(name);
    if (location.file.empty()) return !location.directories.empty();
    if (!modules.try_emplace(name, location.file).second) return true;
    if (const size_t dot = name.rfind('.'); dot != std::string::npos) add(name.substr(0, dot));
    const std::optional<Object> tree = syntaxTreeOf(location.file);
    if (!tree) return hasUfuncs = true;
    isPackageFile(location.file) ? readPackage(name, *tree) : readModule(name, *tree);
    return true;
  }

  /// The modules that a statement may import. The first is one that it has to.
  std::vector<std::string> importedBy(const Object& statement, const std::string& importer) const {
    std::vector<std::string> names;
    if (isNode(statement, "ImportFrom")) {
      std::string base = isPackageFile(modules.at(importer)) ? importer + "." : importer;
      const long level = statement.attr("level").toLong();
      for (long step = 0; step < level; ++step)
        base.resize(base.rfind('.') == std::string::npos ? 0 : base.rfind('.'));
      const std::string written =
          statement.attr("module").isNone() ? "" : statement.attr("module").toString();
      names.push_back(level == 0 ? written : written.empty() ? base : base + "." + written);
    } else if (!isNode(statement, "Import")) {
      return names;
    }
    const std::string prefix = names.empty() ? "" : names.front() + ".";
    for (const Object& alias : statement.attr("names").items())
      names.push_back(prefix + alias.attr("name").toString());
    return names;
  }

  void readModule(const std::string& name, const Object& tree) {
    for (const Object& statement : tree.attr("body").items()) {
      const std::vector<std::string> imported = importedBy(statement, name);
      for (const std::string& other : imported) add(other);
      if (imported.empty() || !missing.empty() || isAvailable(imported.front())) continue;
      missing = displayPath(modules.at(name)) + ":" + std::to_string(statement.attr("lineno").toLong()) +
                ": there is no module " + quote(imported.front());
    }
    const std::string source = contentOf(modules.at(name));
    hasUfuncs |= source.find("vectorize") != std::string::npos &&
                 std::ranges::any_of(tree.attr("body").items(), [&](const Object& statement) {
                   return std::ranges::any_of(importedBy(statement, name), [](const std::string& other) {
                     return topOf(other) == "postpyc" || vocabulary::owns(other);
                   });
                 });
  }

  bool isAvailable(const std::string& name) {
    if (add(name) || isPostModule(name) || vocabulary::owns(name)) return true;
    return !add(topOf(name)) &&
           !py::import("importlib.util").attr("find_spec")(py::str(topOf(name))).isNone();
  }

  /// Only its imports of other sources, its constants and its aliases count.
  void readPackage(const std::string& name, const Object& tree) {
    const Object kept = Object::own(PyList_New(0));
    std::set<std::string> bound{"float", "int", "complex"};
    for (const Object& statement : tree.attr("body").items()) {
      bool isKept = false;
      for (const std::string& other : importedBy(statement, name))
        isKept |= add(other) || isPostModule(other) || topOf(other) == "math" || other == "__future__";
      const std::vector<Object> nodes = nodesIn(statement);
      if (isNode(statement, "Assign") || isNode(statement, "AnnAssign") ||
          (isNode(statement, "Expr") && isNode(statement.attr("value"), "Constant")))
        isKept = std::ranges::none_of(nodes, [&](const Object& node) {
          return isNode(node, "Name") && isNode(node.attr("ctx"), "Load") &&
                 !bound.contains(node.attr("id").toString());
        });
      if (!isKept) continue;
      py::check(PyList_Append(kept.get(), statement.get()));
      for (const Object& node : nodes) {
        if (isNode(node, "Name")) bound.insert(node.attr("id").toString());
        if (isNode(node, "alias"))
          bound.insert(topOf(node.attr(node.attr("asname").isNone() ? "name" : "asname").toString()));
      }
    }
    tree.setAttr("body", kept);
    const Object code = py::import("hasten._live_code")
                            .attr("compile_again")(tree, py::str(placeOf(name, modules.at(name)).native()));
    py::check(PyDict_SetItem(packages.get(), py::str(name).get(), code.get()));
  }

  fs::path root_;
  std::string top_;
  std::vector<std::string> searchPath_;
};

/// Empty unless the one target is a source file or a package.
fs::path entryFileOf(const Options& options) {
  if (options.targets.size() != 1) return {};
  const fs::path path = options.targets.front();
  if (!isDirectory(path)) return isFile(path) && isSourceFile(path) ? path : fs::path();
  const std::string manifest = sourceFileAt(path / "__post__");
  return manifest.empty() ? sourceFileAt(path / "__init__") : manifest;
}

Target targetFor(const SourceLinker& linker, const std::string& entry, const std::string& name,
                 const Options& options) {
  ModuleFiles all = linker.modules;
  std::vector<LibrarySource> sources;
  for (const auto& [module, file] : linker.modules)
    if (!PyDict_GetItemString(linker.packages.get(), module.c_str()))
      sources.push_back({.name = module, .file = file});
  for (const auto& [module, file] : vocabulary::kPostModules)
    all[std::string(module)] = packageDirectory() / "vocabulary" / file;
  sources.push_back({.name = "postpyc.math", .file = all.at("postpyc.math")});

  Target target{.name = name, .job = jobForSource({}, fs::path(all.at(entry)).parent_path(), options)};
  CompileRequest& request = target.job.request;
  request.program.sources = std::move(sources);
  request.program.linksUfuncs = true;
  request.hostCpu = options.hostCpu;
  request.extensionInits = {initSymbolOf(name)};
  target.modules = filesOfLibrary(target.job);
  Shipment shipment(request);
  shipment.addSources(all);
  for (const auto& [module, file] : linker.modules) shipment.addVocabularyFor(file);
  shipment.setNames("roots", {});
  shipment.set("entry", py::str(entry));
  shipment.set("packages", linker.packages);
  request.shipment = shipment.bytes();
  return target;
}

} // namespace

std::optional<UfuncModule> UfuncModule::find(const Options& options) {
  const fs::path file = entryFileOf(options);
  const bool renamesPackage =
      options.pythonExtension && options.moduleName && isPackageFile(options.targets.front());
  if (!options.extModule && !renamesPackage) return std::nullopt;
  const bool namesFile = options.output.ends_with(".so");
  const ImportPath entry = file.empty() ? ImportPath() : importPathOf(file);
  std::vector<std::string> searchPath;
  for (const std::string& directory : options.searchPath) searchPath.push_back(resolved(directory));
  const std::optional<SourceLinker> linker =
      file.empty() ? std::nullopt : std::optional(SourceLinker(entry, searchPath));
  if (!linker || !linker->hasUfuncs) {
    if (namesFile && options.extModule)
      throw Failure(
          "only one module or package with a `@vectorize` or `@guvectorize` builds into a single file",
          "give `-o` a directory");
    return std::nullopt;
  }
  if (!linker->missing.empty()) throw Failure(linker->missing, "give its directory with `--search-path`");

  const bool isPackage = isPackageFile(file) || file.stem() == "__post__";
  const std::string name =
      options.moduleName.value_or((isPackage ? resolved(file).parent_path().filename() : file.stem()));
  if (!isDottedName(name))
    throw Failure(quote(name) + " cannot be the name of a module", "give another with `--module-name`");
  const fs::path directory = options.output.empty() ? file.parent_path() : fs::path(options.output);
  const fs::path output =
      namesFile ? directory : directory / (name.substr(name.rfind('.') + 1) + abiSuffix());
  return UfuncModule{targetFor(*linker, entry.name, name, options), resolved(output)};
}

void UfuncModule::write(const fs::path& artifact) const {
  const std::string before = readFile(output).value_or("");
  if (!before.empty() && !before.starts_with("\177ELF"))
    throw Failure(displayPath(output) + " is in the way, and is no extension", "give another path with `-o`");
  replaceFile(output, contentOf(artifact), true);
}

} // namespace hasten::driver
