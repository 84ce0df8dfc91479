#include "driver/python.h"

#include "driver/builder.h"
#include "driver/console.h"
#include "driver/digest.h"
#include "driver/host.h"
#include "driver/installed_packages.h"
#include "driver/plugins.h"
#include "driver/syntax_errors.h"

#include <algorithm>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <set>

namespace hasten::driver {
namespace {

constexpr const char* kPluginGroup = "hasten.plugins";
/// A build lists each `start` hook as an absent input, so that a warm run reads no manifest.
constexpr llvm::StringLiteral kStartHookInput = "<start ";

fs::path directoryOfPlugin(std::string package) {
  std::ranges::replace(package, '.', '/');
  for (const py::Object& entry : py::sys("path").items())
    if (PyUnicode_Check(entry.get()))
      if (fs::path directory = fs::path(absoluteAsPython(entry.toString())) / package;
          isFile(directory / "plugin.toml"))
        return directory;
  return {};
}

FoundPlugin loadPlugin(FoundPlugin plugin, const std::string& package,
                       const std::vector<InstalledPackage>& installed,
                       const std::vector<FoundPlugin>& earlier) {
  try {
    plugin.manifest = readPluginManifest(plugin.name, package, plugin.directory);
    for (const auto& requirement : plugin.manifest.requirements) {
      const auto library =
          std::ranges::find(installed, normalizedName(requirement.distribution), &InstalledPackage::name);
      plugin.versions.push_back(library == installed.end() ? "" : library->version);
    }
    for (const FoundPlugin& other : earlier) {
      const std::string owner = other.origin.empty() ? "Hasten" : other.origin;
      if (other.name == plugin.name) throw Failure(owner + " has a plugin of that name");
      for (const std::string& library : plugin.manifest.plugin.libraries)
        if (other.problem.empty() && llvm::is_contained(other.manifest.plugin.libraries, library))
          throw Failure(owner + " has a plugin for " + quote(library));
    }
  } catch (const Failure& failure) {
    plugin.problem = plugin.blame("E1901", failure.what());
  }
  return plugin;
}

py::Object functionOfHook(const std::string& hook) {
  const auto [module, function] = llvm::StringRef(hook).split(':');
  return py::import(module.str().c_str()).attr(function.str().c_str());
}

bool isEnabledIn(const std::map<std::string, bool>& settings, const std::string& name) {
  return !settings.contains(name) || settings.at(name);
}

std::vector<std::string> unknownPlugins(const std::map<std::string, bool>& settings,
                                        const std::vector<FoundPlugin>& found) {
  std::vector<std::string> names;
  for (const auto& [name, isEnabled] : settings)
    if (name != "numpy" && std::ranges::count(found, name, &FoundPlugin::name) == 0) names.push_back(name);
  return names;
}

std::string describePlugin(const FoundPlugin& plugin, bool isEnabled) {
  constexpr size_t kFingerprintLength = 16;
  std::vector<std::string> facts{plugin.origin.empty() ? "builtin" : plugin.origin};
  if (!isEnabled) facts.emplace_back("turned off");
  Hasher fingerprint;
  fingerprint.add(readInput(pluginInput(plugin.name, plugin.directory)).value_or(""));
  for (const auto [index, version] : llvm::enumerate(plugin.versions)) {
    const auto& [distribution, versions] = plugin.manifest.requirements[index];
    facts.push_back(distribution + " " + (version.empty() ? "is not installed" : version));
    if (!version.empty() && !plugin.supports(index)) facts.back() += " is not " + versions;
    fingerprint.add(version);
  }
  facts.push_back("fingerprint: " + fingerprint.hex().substr(0, kFingerprintLength));
  return plugin.name + ": " + llvm::join(facts, "; ");
}

} // namespace

bool FoundPlugin::supports(size_t library) const {
  return !versions[library].empty() &&
         satisfies(versions[library], manifest.requirements[library].versions) == true;
}

std::string FoundPlugin::blame(const std::string& code, const std::string& cause) const {
  return code + ": the plugin " + quote(name) + (origin.empty() ? "" : " of " + origin) + ": " + cause;
}

std::string FoundPlugin::input() const { return pluginInput(name, origin.empty() ? fs::path() : directory); }

std::vector<FoundPlugin> findPlugins() {
  const std::vector<InstalledPackage> installed = installedPackages();
  std::vector<FoundPlugin> found;
  std::error_code missing;
  for (const fs::path& directory :
       std::set<fs::path>(fs::directory_iterator(packageDirectory() / "plugins", missing), {}))
    if (const std::string name = directory.filename(); isFile(directory / "plugin.toml"))
      found.push_back(loadPlugin({name, "", directory}, kPluginGroup + ("." + name), installed, found));
  // Of two copies of a package, an import finds the first.
  std::map<std::string, const InstalledPackage*> packages;
  for (const InstalledPackage& package : installed) packages.try_emplace(package.name, &package);
  for (const auto& [owner, package] : packages)
    for (const auto& [name, module] : entryPointsOf(*package, kPluginGroup))
      found.push_back(loadPlugin({name, owner + " " + package->version, directoryOfPlugin(module)}, module,
                                 installed, found));
  return found;
}

void Plugins::search() {
  found_.emplace();
  try {
    inputs_.push_back({kInstalledInput, readInput(kInstalledInput)});
    found_ = findPlugins();
    for (const std::string& name : unknownPlugins(settings_, *found_))
      printWarning("the configuration names the plugin " + quote(name) + ", which is not installed");
    for (const FoundPlugin& plugin : *found_) {
      if (plugin.problem.empty() || isTurnedOff(plugin.name)) continue;
      printWarning(plugin.problem);
      inputs_.push_back({plugin.input(), readInput(plugin.input())});
    }
  } catch (const std::runtime_error& error) {
    printWarning(std::string("E1901: the plugins cannot be listed: ") + error.what());
  }
}

const Plugin* Plugins::find(const std::string& library) noexcept {
  if (!found_) search();
  for (const FoundPlugin& plugin : *found_) {
    const std::vector<std::string>& libraries = plugin.manifest.plugin.libraries;
    const auto place = std::ranges::find(libraries, library);
    if (place == libraries.end() || !plugin.problem.empty() || isTurnedOff(plugin.name)) continue;
    if (std::ranges::count(inputs_, plugin.input(), &Input::path) == 0)
      inputs_.push_back({plugin.input(), readInput(plugin.input())});
    // Its models may rely on any of its libraries that is there.
    for (const auto [index, version] : llvm::enumerate(plugin.versions))
      if (!plugin.supports(index) && (!version.empty() || libraries[index] == library)) return nullptr;
    if (!llvm::is_contained(used_, &plugin)) {
      used_.push_back(&plugin);
      if (const std::string& hook = plugin.manifest.startHook; !hook.empty())
        inputs_.push_back({kStartHookInput.str() + hook + ">", std::nullopt});
    }
    return &plugin.manifest.plugin;
  }
  return nullptr;
}

SourceText Plugins::modelsFor(const Plugin& plugin, const std::vector<SourceText>& sources) noexcept {
  const FoundPlugin& found = **std::ranges::find(used_, plugin.name, &FoundPlugin::name);
  if (found.manifest.modelsHook.empty()) return {};
  try {
    const py::Object files = py::Object::own(PyDict_New());
    for (const SourceText& source : sources)
      py::check(PyDict_SetItem(files.get(), py::str(source.path).get(), py::bytes(source.text).get()));
    return {"<" + found.manifest.modelsHook + ">", functionOfHook(found.manifest.modelsHook)(files).toUtf8()};
  } catch (const py::Error& error) {
    printWarning(found.blame("E1902", std::string("its `models` hook failed: ") + error.what()));
  } catch (const py::Raised&) {
    py::dieOfInterrupt();
  }
  return {};
}

bool Plugins::isTurnedOff(const std::string& name) const noexcept { return !isEnabledIn(settings_, name); }

bool takesPlugins(const CompileRequest& request) {
  return !request.program.isStandalone && request.extensionInits.empty() && request.triple.empty();
}

std::vector<std::string> pureFunctionsOfPlugins(const Project& project) {
  std::vector<std::string> patterns;
  for (const FoundPlugin& plugin : findPlugins())
    if (plugin.problem.empty() && isEnabledIn(project.plugins, plugin.name))
      llvm::append_range(patterns, plugin.manifest.pure);
  return patterns;
}

void runBuildHooks(const Job& job, const Build& build, const fs::path& output) {
  if (!job.project.allowsBuildExecution) return;
  for (const FoundPlugin& plugin : findPlugins()) {
    const bool isUsed = std::ranges::count(build.dependencies, plugin.input(), &Dependency::path) != 0;
    if (!isUsed || plugin.manifest.buildHook.empty() || !plugin.problem.empty() ||
        llvm::none_of(llvm::seq(plugin.versions.size()),
                      [&](size_t index) { return plugin.supports(index); }))
      continue;
    try {
      const py::Object files = py::Object::own(PyDict_New());
      for (const auto& [name, file] : modulesIn(reportOf(build)))
        py::check(PyDict_SetItem(files.get(), py::str(name).get(), py::str(file).get()));
      functionOfHook(plugin.manifest.buildHook)(files, py::list(job.request.program.searchPath),
                                                py::str(resolved(output).native()));
    } catch (const py::Error& error) {
      throw Failure(plugin.blame("E1902", std::string("its `build` hook failed: ") + error.what()));
    }
  }
}

std::vector<std::string> startHooksOf(const Build& build) {
  std::vector<std::string> hooks;
  for (const Dependency& input : build.dependencies)
    if (llvm::StringRef hook = input.path; hook.consume_front(kStartHookInput) && hook.consume_back(">"))
      hooks.emplace_back(hook);
  return hooks;
}

void runStartHooks(const std::vector<std::string>& hooks, const fs::path& directory) {
  for (const std::string& hook : hooks) {
    try {
      // Its being there keeps the package loaded, and the import hook installed.
      py::import(kPluginGroup);
      functionOfHook(hook)(py::str(directory.native()));
    } catch (const py::Error& error) {
      printWarning("E1902: a plugin's `start` hook " + quote(hook) + " failed: " + error.what());
    }
  }
}

std::vector<PluginStatus> surveyPlugins(const Project& project) {
  const std::vector<FoundPlugin> found = findPlugins();
  std::vector<PluginStatus> statuses;
  for (const FoundPlugin& plugin : found) {
    const bool isEnabled = isEnabledIn(project.plugins, plugin.name);
    PluginStatus& status =
        statuses.emplace_back(describePlugin(plugin, isEnabled), isEnabled ? plugin.problem : "");
    if (!isEnabled || !plugin.problem.empty() || plugin.origin.empty()) continue;
    for (const fs::path& file : pythonFilesUnder(plugin.directory))
      if (syntaxErrorOfModule(file))
        status.problem = plugin.blame("E1902", file.string() + " has a syntax error");
  }
  for (const std::string& name : unknownPlugins(project.plugins, found))
    statuses.push_back({name + ": not installed, though the configuration names it"});
  return statuses;
}

} // namespace hasten::driver
