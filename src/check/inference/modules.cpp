#include "check/inference/modules.h"

#include "check/inference/binder.h"
#include "check/inference/trees.h"
#include "runtime/vocabulary.h"
#include "syntax/project.h"

#include <algorithm>
#include <filesystem>

namespace hasten::check::inference {
namespace {

namespace fs = std::filesystem;
using Origin = Module::Origin;

constexpr const char* kSourceSuffixes[] = {".pyi", ".ppy", ".py"};

std::string normalPath(const std::string& path) {
  std::error_code ignored;
  std::string normal = fs::absolute(path.empty() ? "." : path, ignored).lexically_normal().string();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string parentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

bool isDirectory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string pathOfName(std::string name) {
  std::ranges::replace(name, '.', '/');
  return name;
}

bool hasExtension(const std::string& stem) {
  const syntax::Object suffixes = syntax::Object::import("_imp")["extension_suffixes"].call();
  std::vector<std::string> endings = suffixes.texts();
  endings.insert(endings.end(), {".pyx", ".pyc"});
  std::error_code ignored;
  return std::ranges::any_of(endings,
                             [&](const std::string& ending) { return fs::exists(stem + ending, ignored); });
}

const std::string& keyOf(const Module& module) {
  return module.path.empty() ? module.directory : module.path;
}

/// The directory that its top package is in.
std::string rootOf(const Module& module) {
  std::string root = module.directory;
  for (auto levels = std::ranges::count(module.name, '.') + module.isPackage; levels > 0; --levels)
    root = parentOf(root);
  return root;
}

} // namespace

Modules::Modules(const std::vector<std::string>& searchPath) {
  std::ranges::transform(searchPath, std::back_inserter(searchPath_), normalPath);
  const syntax::Object sys = syntax::Object::import("sys");
  for (const syntax::Object& entry : sys["path"].items()) {
    if (!entry.isString() || !isDirectory(entry.text())) continue;
    const std::string& directory = installedPath_.emplace_back(normalPath(entry.text()));
    const std::string stubs = directory + "/typeshed_client/typeshed";
    if (typeshed_.empty() && isFile(stubs + "/builtins.pyi")) typeshed_ = stubs;
    if (hastenPackage_.empty() && isDirectory(directory + "/hasten/vocabulary"))
      hastenPackage_ = directory + "/hasten";
  }
  if (PyObject* own = PyDict_GetItemString(sys["modules"].get(), "hasten"))
    if (const auto file = syntax::Object::attempt(PyObject_GetAttrString(own, "__file__")); file.isString())
      hastenPackage_ = parentOf(normalPath(file.text()));
  for (std::string& name : syntax::Object::take(PySequence_List(sys["stdlib_module_names"].get())).texts())
    standardNames_.insert(std::move(name));
  standardNames_.insert({"_typeshed", "typing_extensions", "__main__"});
}

bool Modules::isFile(const std::string& path) const {
  std::error_code ignored;
  return overlays_.contains(path) || fs::is_regular_file(path, ignored);
}

Module* Modules::load(const std::string& path, const std::string& name, Origin origin) {
  if (const auto found = loaded_.find(path); found != loaded_.end()) return found->second.get();
  const bool isNamespace = isDirectory(path);
  if (!sources_.contains(path)) {
    auto text = isNamespace ? "" : overlays_.contains(path) ? overlays_[path] : syntax::readFile(path);
    if (!text) return nullptr;
    Source source{std::move(*text)};
    source.tree = parseText(source.text, path, "exec", source.error);
    if (!source.tree) source.tree = parseText("", path, "exec", source.error);
    sources_.emplace(path, std::move(source));
  }
  const Source& source = sources_[path];
  Module& module = *(loaded_[path] = std::make_unique<Module>());
  module.name = name;
  module.path = isNamespace ? "" : path;
  module.directory = isNamespace ? path : parentOf(path);
  module.origin = origin;
  module.isStub = path.ends_with(".pyi");
  module.isPackage = isNamespace || fs::path(path).stem() == "__init__";
  module.text = source.text;
  module.tree = source.tree;
  module.syntaxError = source.error;
  module.isOpen = source.error || isNamespace;
  bindNames(module);
  return &module;
}

const Module* Modules::open(const std::string& given) {
  const std::string path = normalPath(given);
  if (!isFile(path)) return nullptr;
  const auto isPackage = [&](const std::string& directory) {
    return !directory.empty() && std::ranges::any_of(kSourceSuffixes, [&](const char* suffix) {
      return isFile(directory + "/__init__" + suffix);
    });
  };
  std::string name = fs::path(path).stem().string();
  std::ranges::replace(name, '.', '_');
  for (std::string directory = parentOf(path); isPackage(directory); directory = parentOf(directory))
    name = fs::path(directory).filename().string() + "." + name;
  if (name.ends_with(".__init__")) name.resize(name.rfind('.'));
  return load(path, name,
              !typeshed_.empty() && path.starts_with(typeshed_ + "/") ? Origin::Typeshed : Origin::Project);
}

Imported Modules::loadStem(const std::string& stem, const std::string& name, Origin origin) {
  if (const auto known = found_.find(stem); known != found_.end()) return known->second;
  for (const std::string& start : {stem + "/__init__", stem})
    for (const char* suffix : kSourceSuffixes)
      if (isFile(start + suffix)) return found_[stem] = {load(start + suffix, name, origin), true};
  if (origin != Origin::Typeshed && hasExtension(stem)) return found_[stem] = {nullptr, true};
  return found_[stem] = isDirectory(stem) ? Imported{load(stem, name, origin), true} : Imported{};
}

const Module* Modules::standard(const std::string& name) {
  return loadStem(typeshed_ + "/" + pathOfName(name), name, Origin::Typeshed).module;
}

Imported Modules::searchVocabulary(const std::string& given) {
  const std::string name = vocabulary::canonical(given);
  const std::string rest = pathOfName(name.substr(std::string_view("hasten").size()));
  const Imported direct = loadStem(hastenPackage_ + rest, name, Origin::Hasten);
  if (direct.exists) return direct;
  if (isOneOf(rest, "/native /parallel")) return {nullptr, true};
  return loadStem(hastenPackage_ + "/vocabulary/modules" + rest,
                  "hasten.vocabulary.modules" + name.substr(name.find('.')), Origin::Hasten);
}

Imported Modules::searchInstalled(const std::string& name) {
  const std::string top = syntax::topLevelOf(name);
  const std::string rest = pathOfName(name.substr(top.size()));
  for (const std::string& directory : installedPath_) {
    const std::string package = directory + "/" + top;
    if (isDirectory(package + "-stubs"))
      return {loadStem(package + "-stubs" + rest, name, Origin::Installed).module, true};
    if (isFile(package + "/py.typed") || isFile(package + "/__init__.pyi") || isFile(package + ".pyi"))
      return {loadStem(package + rest, name, Origin::Installed).module, true};
    if (isDirectory(package) || isFile(package + ".py") || isFile(package + ".ppy") || hasExtension(package))
      return {nullptr, true};
  }
  return {};
}

Imported Modules::search(const std::string& root, const std::string& name, bool isForProject) {
  const std::string top = syntax::topLevelOf(name);
  // The interpreter has loaded these before it looks at a program's directory.
  const bool isPreloaded =
      syntax::isBuiltIn(top) || isOneOf(top, "abc os io codecs typing typing_extensions");
  Imported namespacePackage;
  if (isForProject && !isPreloaded) {
    std::vector<std::string> directories = searchPath_;
    directories.insert(directories.begin(), root);
    for (const std::string& directory : directories) {
      if (directory.ends_with("-packages") || isFile(directory + "/_collections_abc.py")) continue;
      const Imported found = loadStem(directory + "/" + pathOfName(name), name, Origin::Project);
      if (found.module && found.module->path.empty())
        namespacePackage = found;
      else if (found.exists)
        return found;
    }
  }
  if (standardNames_.contains(top)) return {standard(name), true};
  if (vocabulary::owns(name) && !hastenPackage_.empty()) return searchVocabulary(name);
  if (isOneOf(top, "postyp postpyc")) return {nullptr, true};
  const Imported installed = searchInstalled(name);
  return installed.exists ? installed : namespacePackage;
}

Imported Modules::noteUse(const Module& from, Imported found) {
  if (found.module && from.origin != Origin::Typeshed) importers_[keyOf(*found.module)].insert(keyOf(from));
  return found;
}

Imported Modules::find(const Module& from, const std::string& name) {
  if (from.origin == Origin::Typeshed) return {standard(name), true};
  const bool isForProject = from.origin == Origin::Project;
  const std::string root = isForProject ? rootOf(from) : "";
  const std::string key = name + ":" + root;
  if (!found_.contains(key)) {
    const Imported found = search(root, name, isForProject);
    found_[key] = found;
  }
  return noteUse(from, found_[key]);
}

Imported Modules::sourceOf(const Module& from, Node statement) {
  const std::string name = statement.name("module");
  const int level = statement.value("level").toInt();
  if (level <= 0) return find(from, name);
  std::string directory = from.directory;
  std::string package = from.name + (from.isPackage ? "." : "");
  for (int step = 0; step < level; ++step) {
    package.resize(package.rfind('.') == std::string::npos ? 0 : package.rfind('.'));
    if (step > 0) directory = parentOf(directory);
  }
  if (name.empty()) return noteUse(from, loadStem(directory, package, from.origin));
  return noteUse(from, loadStem(directory + "/" + pathOfName(name),
                                package.empty() ? name : package + "." + name, from.origin));
}

Imported Modules::submodule(const Module& package, const std::string& name) {
  if (!package.isPackage) return {};
  return noteUse(package,
                 loadStem(package.directory + "/" + name, package.name + "." + name, package.origin));
}

void Modules::retire(const std::string& path) {
  for (std::vector<std::string> pending{path}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    auto entry = loaded_.extract(next);
    if (!entry) continue;
    std::erase_if(found_, [&](const auto& each) { return each.second.module == entry.mapped().get(); });
    stale_.push_back(std::move(entry.mapped()));
    std::ranges::copy(importers_[next], std::back_inserter(pending));
    importers_.erase(next);
  }
}

void Modules::replace(const std::string& given, std::optional<std::string> text) {
  const std::string path = normalPath(given);
  const bool wasKnown = sources_.erase(path) > 0;
  if (text)
    overlays_[path] = std::move(*text);
  else
    overlays_.erase(path);
  // Everything rests on a stub, so it keeps the text that it was first read with.
  if (path.starts_with(typeshed_ + "/")) return;
  retire(path);
  if (wasKnown && isFile(path)) return;
  // A file that has come or gone may change what any import finds.
  for (const Module* module : projectModules()) retire(keyOf(*module));
  found_.clear();
}

void Modules::clear() {
  builtins_ = nullptr;
  loaded_.clear();
  stale_.clear();
  found_.clear();
  importers_.clear();
}

std::vector<Module*> Modules::projectModules() {
  std::vector<Module*> modules;
  for (const auto& [path, module] : loaded_)
    if (module->origin == Origin::Project) modules.push_back(module.get());
  return modules;
}

} // namespace hasten::check::inference
