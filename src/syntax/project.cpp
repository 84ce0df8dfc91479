#include "syntax/project.h"

#include "runtime/vocabulary.h"
#include "syntax/libraries.h"

#include <algorithm>
#include <filesystem>

namespace hasten::syntax {
namespace {

namespace fs = std::filesystem;
using Origin = ImportTarget::Origin;

std::string resolved(const std::string& path) {
  std::error_code error;
  fs::path result = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, error), error);
  return error ? path : result.string();
}

bool isUnder(const std::string& path, const std::string& directory) {
  return path == directory || path.starts_with(directory.ends_with('/') ? directory : directory + '/');
}

bool isInstalled(const std::string& path) {
  return std::ranges::any_of(fs::path(path), [](const fs::path& part) {
    return part == "site-packages" || part == "dist-packages";
  });
}

constexpr const char* kPostMath = vocabulary::kPostMath.name.data();

fs::file_type typeOf(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

bool isListedInSys(const char* collection, const std::string& name) {
  return PySequence_Contains(PySys_GetObject(collection), Object::string(name).get()) == 1;
}

/// True if the interpreter has the module before it looks at any file.
bool isPreloaded(const std::string& name) {
  return isBuiltIn(name) || name == "encodings" ||
         Object::import("_imp")["is_frozen"].call({Object::string(name)}).isTrue();
}

} // namespace

bool isBuiltIn(const std::string& name) { return isListedInSys("builtin_module_names", name); }

std::optional<std::vector<std::string>> declaredExports(const SourceFile& file) {
  auto mentions = std::ranges::count_if(file.scopes->references,
                                        [](const Reference& use) { return use.path[0] == "__all__"; });
  if (mentions != 1) return std::nullopt;
  for (Node statement : file.root().list("body")) {
    if (!statement.is(Kind::Assign) || statement.list("targets").size() != 1) continue;
    Node target = statement.list("targets")[0];
    if (!target.is(Kind::Name) || target.name("id") != "__all__") continue;
    if (!statement["value"].is(Kind::List, Kind::Tuple)) break;
    std::vector<std::string> names;
    for (Node item : statement["value"].list("elts")) {
      if (!item.isString()) return std::nullopt;
      names.push_back(item.name("value"));
    }
    return names;
  }
  return std::nullopt;
}

std::string ProjectModule::sourceOf(Node importFrom) const {
  std::string relative = importFrom.name("module");
  int level = importFrom.value("level").toInt();
  if (level == 0) return relative;
  std::string base = package;
  for (; level > 1; --level) base.resize(base.rfind('.') == std::string::npos ? 0 : base.rfind('.'));
  return base.empty() || relative.empty() ? base : base + "." + relative;
}

Project::Project(std::vector<std::string> searchPath, const std::vector<std::string>& roots,
                 std::string ownPackage)
    : searchPath_(std::move(searchPath)), ownPackage_(std::move(ownPackage)),
      extensionSuffixes_(Object::import("_imp")["extension_suffixes"].call().texts()) {
  for (std::string& directory : searchPath_)
    if (directory.empty() || directory == ".") directory = resolved(directory);
  for (const std::string& root : roots) roots_.push_back(resolved(root));
  Object landmark = Object::take(PyUnicode_EncodeFSDefault(Object::import("os")["__file__"].get()));
  standardLibrary_ = resolved(fs::path(landmark.text()).parent_path());
}

bool Project::load(const std::string& file, const std::string& package) {
  const std::optional<std::string>& content = inputs[file] = readFile(file);
  std::unique_ptr<SourceFile> source = content ? SourceFile::load(*content, file) : nullptr;
  if (!source) return false;
  followFromMain(std::move(source), package);
  return true;
}

bool Project::loadTree(const Object& tree, const std::string& path) {
  std::unique_ptr<SourceFile> source = SourceFile::ofTree(tree, path);
  if (!source) return false;
  followFromMain(std::move(source), "");
  return true;
}

bool Project::loadImporter(const std::string& entry, const ModuleFiles& files,
                           std::map<std::string, std::string> texts) {
  given_ = files;
  texts_ = std::move(texts);
  std::unique_ptr<SourceFile> source = SourceFile::load("import " + entry, "<library>");
  if (!source) return false;
  followFromMain(std::move(source), "");
  return found(entry).module != nullptr;
}

void Project::followFromMain(std::unique_ptr<SourceFile> source, const std::string& package) {
  follow(modules.emplace_back("__main__", package, std::move(source)), package);
  // NOLINTNEXTLINE(modernize-loop-convert): following imports adds modules.
  for (size_t i = 0; i < modules.size(); ++i) followImports(modules[i]);
}

bool Project::loadLibrary(const std::vector<std::string>& names, const ModuleFiles& files) {
  library_ = files;
  for (const std::string& name : names) {
    const ModuleLocation location = locateModule(name, searchPath_);
    if (location.file.empty() && location.directories.empty()) return false;
    addModuleFiles(name, location, library_);
  }
  for (const auto& [name, file] : library_)
    if (!find(name).module && (files.contains(name) || std::ranges::count(names, name) != 0)) return false;
  for (ProjectModule& module : modules) {
    follow(module, module.package);
    followImports(module);
  }
  return !modules.empty();
}

void Project::follow(ProjectModule& module, const std::string& name) {
  if (name.empty()) return;
  if (size_t dot = name.rfind('.'); dot != std::string::npos) follow(module, name.substr(0, dot));
  const bool isNew = !targets_.contains(name);
  if (find(name).origin == Origin::Standard && isNew) watchForShadows(name);
  if (name == "numpy") lookForNumpy();
  module.imports.insert(name);
}

void Project::lookForNumpy() {
  const Origin origin = find("numpy").origin;
  if (hasNumpy2_ || origin != (isLibrary() ? Origin::Unknown : Origin::Installed)) return;
  hasNumpy2_ = isLibrary();
  for (const std::string& directory : isLibrary() ? std::vector<std::string>() : searchPath_) {
    const std::string path = (fs::path(directory) / "numpy" / "version.py").string();
    if (const std::optional<std::string> content = readFile(path)) {
      inputs[path] = content;
      hasNumpy2_ = content->find("\nversion = \"2.") != std::string::npos;
      return;
    }
  }
}

void Project::findPlugins(PluginFinder& finder) {
  std::set<std::string> imported;
  for (const ProjectModule& module : modules) imported.insert(module.imports.begin(), module.imports.end());
  for (const std::string& name : imported) {
    const Origin origin = found(name).origin;
    if (name != topLevelOf(name) || (origin != Origin::Installed && origin != Origin::Unknown) ||
        name == "__main__" || name == "numpy" || vocabulary::isModule(name))
      continue;
    const Plugin* plugin = finder.find(name);
    if (plugin == nullptr || std::ranges::count(plugins, plugin) != 0) continue;
    plugins.push_back(plugin);
    if (plugin->usesNumpy) lookForNumpy();
  }
}

const Plugin* Project::pluginOf(const std::string& library) const {
  const Origin origin = found(library).origin;
  if (origin == Origin::Project || origin == Origin::Namespace) return nullptr;
  for (const Plugin* plugin : plugins)
    if (std::ranges::count(plugin->libraries, library) != 0) return plugin;
  return nullptr;
}

void Project::watchForShadows(const std::string& library) {
  const std::set<std::string> parts = modulesBehind(library);
  // A library does not know what will be on the path. Its loader tests what it finds there.
  if (parts.empty() || isLibrary()) return;
  for (const std::string& directory : searchPath_) {
    if (!isOwn(directory)) continue;
    for (const std::string& part : parts) {
      const std::string path = (fs::path(directory) / (part + ".py")).string();
      if (!inputs.contains(path)) inputs[path] = readFile(path);
    }
  }
}

void Project::followImports(ProjectModule& module) {
  for (auto [scope, statement] : module.file->scopes->imports) {
    Nodes aliases = statement.list("names");
    if (statement.is(Kind::Import)) {
      for (Node alias : aliases) follow(module, scope->mangle(alias.name("name")));
      continue;
    }
    std::string source = scope->mangle(module.sourceOf(statement));
    follow(module, source);
    const ImportTarget& package = found(source);
    if (package.directories.empty()) continue;
    std::vector<std::string> members;
    for (Node alias : aliases) members.push_back(alias.name("name"));
    if (members[0] == "*" && package.module)
      members = declaredExports(*package.module->file).value_or(std::vector<std::string>());
    for (const std::string& member : members) {
      std::string submodule = source + "." + member;
      if (member != "*" && find(submodule).origin != Origin::Missing) follow(module, submodule);
    }
  }
}

const ImportTarget& Project::find(const std::string& name) {
  if (auto known = targets_.find(name); known != targets_.end()) return known->second;
  ImportTarget target = locate(name);
  return targets_[name] = std::move(target);
}

const ImportTarget& Project::found(std::string_view name) const {
  static const ImportTarget missing;
  auto known = targets_.find(name);
  return known == targets_.end() ? missing : known->second;
}

bool Project::mayShadow(const std::string& name) const {
  if (isPreloaded(name)) return false;
  if (Origin origin = found(name).origin; origin != Origin::Missing) return origin != Origin::Standard;
  if (isLibrary()) return false;
  return std::ranges::any_of(searchPath_, [&](const std::string& directory) {
    std::string stem = (fs::path(directory) / name).string();
    return (typeOf(stem + ".py") == fs::file_type::regular ||
            typeOf(stem + "/__init__.py") == fs::file_type::regular) &&
           !isStandard(resolved(directory));
  });
}

ImportTarget Project::locate(const std::string& name) {
  for (const ModuleFiles* files : {&library_, &given_})
    if (const auto own = files->find(name); own != files->end())
      return read(name, own->second, fs::path(own->second).stem() == "__init__");
  if (size_t dot = name.rfind('.'); dot != std::string::npos) {
    const ImportTarget& parent = find(name.substr(0, dot));
    if (name == kPostMath && (parent.origin == Origin::Installed || parent.origin == Origin::Missing))
      return locatePostMath();
    if (parent.origin != Origin::Project && parent.origin != Origin::Namespace) return {parent.origin};
    return search(name, parent.directories);
  }
  if (name == "__main__") return {Origin::Unknown};
  if (isPreloaded(name)) return {Origin::Standard};
  if (isLibrary()) return {isListedInSys("stdlib_module_names", name) ? Origin::Standard : Origin::Unknown};
  ImportTarget target = search(name, searchPath_);
  if (target.origin == Origin::Missing && isListedInSys("stdlib_module_names", name))
    return {Origin::Standard};
  return target;
}

// It is a thin layer over `math`, so compiling it with the program makes its functions native.
ImportTarget Project::locatePostMath() {
  if (found("postpyc").origin == Origin::Missing)
    return read(kPostMath, fs::path(ownPackage_) / "vocabulary" / vocabulary::kPostMath.file, false);
  for (const std::string& directory : searchPath_)
    if (const std::string file = fs::path(directory) / "postpyc" / "math.py";
        typeOf(file) == fs::file_type::regular)
      return read(kPostMath, file, false);
  return {Origin::Installed};
}

ImportTarget Project::search(const std::string& name, const std::vector<std::string>& directories) {
  std::string leaf = name.substr(name.rfind('.') + 1);
  std::vector<std::string> portions;
  for (const std::string& directory : directories) {
    // An archive, which may hold anything.
    if (typeOf(directory) == fs::file_type::regular) return {Origin::Unknown};
    std::string stem = (fs::path(directory) / leaf).string();
    if (auto package = searchFile(name, stem + "/__init__", true)) return *package;
    if (auto module = searchFile(name, stem, false)) return *module;
    if (typeOf(stem) == fs::file_type::directory) portions.push_back(stem);
  }
  if (portions.empty()) return {};
  bool isOurs = std::ranges::any_of(portions, [&](const std::string& path) { return isOwn(path); });
  return isOurs ? ImportTarget{Origin::Namespace, nullptr, portions} : ImportTarget{Origin::Installed};
}

std::optional<ImportTarget> Project::searchFile(const std::string& name, const std::string& stem,
                                                bool isPackage) {
  std::vector<std::string> suffixes = extensionSuffixes_;
  suffixes.insert(suffixes.end(), {".py", ".pyc"});
  // With both, which is imported depends on whether the hook is installed by then.
  if (typeOf(stem + ".ppy") == fs::file_type::regular) {
    const auto exists = [&](const std::string& suffix) {
      return typeOf(stem + suffix) == fs::file_type::regular;
    };
    if (std::ranges::any_of(suffixes, exists)) return ImportTarget{Origin::Unknown};
  }
  suffixes.insert(suffixes.begin(), ".ppy");
  std::vector<std::string> absent;
  for (const std::string& suffix : suffixes) {
    if (typeOf(stem + suffix) != fs::file_type::regular) {
      absent.push_back(stem + suffix);
      continue;
    }
    ImportTarget target = classify(name, stem + suffix, isPackage);
    if (target.module)
      for (const std::string& path : absent) inputs.try_emplace(path);
    return target;
  }
  if (std::string real = resolved(stem); !isInstalled(real) && !isStandard(real))
    for (const char* suffix : kSourceSuffixes) inputs.try_emplace(stem + suffix);
  return std::nullopt;
}

ImportTarget Project::classify(const std::string& name, const std::string& path, bool isPackage) {
  if (isLibrary()) return {Origin::Unknown};
  std::string real = resolved(path);
  if (isStandard(real)) return {Origin::Standard};
  if (isInstalled(real) || path.starts_with(ownPackage_ + "/")) return {Origin::Installed};
  if (!isOwn(path) || !isSourceFile(path) || real == resolved(modules[0].file->path))
    return {Origin::Unknown};
  // Start-up may or may not have loaded the standard module that this file would shadow.
  if (isListedInSys("stdlib_module_names", name) && isListedInSys("modules", name)) return {Origin::Unknown};
  return read(name, path, isPackage);
}

ImportTarget Project::read(const std::string& name, const std::string& path, bool isPackage) {
  const std::optional<std::string>& content = inputs[path] = readFile(path);
  const auto replaced = texts_.find(path);
  std::unique_ptr<SourceFile> file =
      content ? SourceFile::load(replaced != texts_.end() ? replaced->second : *content, path) : nullptr;
  if (!file) return {Origin::Unknown};
  size_t dot = name.rfind('.');
  std::string package = isPackage ? name : name.substr(0, dot == std::string::npos ? 0 : dot);
  ImportTarget target{Origin::Project, &modules.emplace_back(name, package, std::move(file))};
  if (isPackage) target.directories.push_back(fs::path(path).parent_path());
  return target;
}

bool Project::isStandard(const std::string& path) const {
  return isUnder(path, standardLibrary_) && !isInstalled(path);
}

bool Project::isOwn(const std::string& path) const {
  for (fs::path outer = path;; outer = outer.parent_path()) {
    const std::string real = resolved(outer);
    if (isInstalled(real) || isStandard(real)) return false;
    if (std::ranges::any_of(roots_, [&](const std::string& root) { return isUnder(real, root); }))
      return true;
    if (!outer.has_relative_path() || outer.filename() == "..") return false;
  }
}

} // namespace hasten::syntax
