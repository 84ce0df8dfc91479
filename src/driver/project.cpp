#include "driver/project.h"

#include "driver/console.h"
#include "driver/host.h"
#include "driver/toml_library.h"
#include "runtime/team_limits.h"
#include "runtime/vocabulary.h"

#include <algorithm>
#include <cstring>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

// Reserved keys, which are refused as such rather than taken for typing mistakes.
constexpr std::string_view kPlannedKeys[] = {"generics", "python", "python-backend"};
constexpr std::string_view kToolTables[] = {"convert", "diagnostics", "format", "inference", "llvm"};

// A reserved key may have the value that PPy gives it by default, which asks for nothing.
constexpr std::string_view kPlannedDefaults = R"(
python = ">=3.12,<3.15"
generics = { max-specializations = 64, max-depth = 8 }
python-backend.enabled = true
[llvm]
enabled = true
target = "native"
jit = true
lto = "thin"
host-cpu = false
)";

bool isDefault(const toml::node& value, toml::node_view<const toml::node> standard) {
  const toml::table* table = value.as_table();
  if (!table) return toml::node_view(value) == standard;
  return standard.is_table() && std::all_of(table->begin(), table->end(), [&](const auto& entry) {
           return isDefault(entry.second, standard[entry.first]);
         });
}

fs::path withHomeExpanded(const std::string& path) {
  const std::string home = environment("HOME");
  return path.starts_with("~/") && !home.empty() ? home + path.substr(1) : path;
}

fs::path userCacheDirectory() {
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "hasten";
  if (const fs::path home = environment("HOME"); home.is_absolute()) return home / ".cache" / "hasten";
  return {};
}

class ConfigReader {
public:
  ConfigReader(Project& project, fs::path file) : project_(project), file_(std::move(file)) {}

  void read() {
    std::optional<std::string> text = readFile(file_);
    if (!text) throw Failure("cannot read " + file_.string() + ": " + std::strerror(errno));
    const bool isUtf16 = text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff");
    if (isUtf16) std::erase(*text, '\0');
    // A file that is all about other tools is not ours to spend time on, or to find fault with.
    const auto isMentioned = [&](std::string_view name) { return text->find(name) != std::string::npos; };
    if (std::ranges::none_of(vocabulary::kModules, isMentioned)) return;
    if (isUtf16)
      throw Failure(displayPath(file_) + ":1: invalid TOML: the file is UTF-16", "save it as UTF-8");
    toml::table document;
    try {
      document = toml::parse(*text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), "invalid TOML: " + std::string(error.description()));
    }
    // With several present, the other tables are left to the tools that they are named for.
    const auto* name = std::ranges::find_if(
        vocabulary::kModules, [&](std::string_view each) { return bool(document["tool"][each]); });
    if (name == std::end(vocabulary::kModules)) return;
    const toml::node* settings = document["tool"][*name].node();
    table_ = "[tool." + std::string(*name) + "]";
    if (!settings->is_table()) fail(settings->source(), table_ + " must be a table");
    project_.configFile = file_;
    for (const auto& [key, value] : *settings->as_table()) readSetting(key, value);
  }

private:
  [[noreturn]] void fail(const toml::source_region& where, const std::string& cause,
                         const std::string& help = {}) const {
    throw Failure(displayPath(file_) + ":" + std::to_string(where.begin.line) + ": " + cause, help);
  }

  void readSetting(const toml::key& key, const toml::node& value) {
    const std::string subject = quote(key.str()) + " in " + table_;
    if (key == "opt-level") {
      const int64_t level = value.value_exact<int64_t>().value_or(-1);
      if (level < 0 || level > 3) fail(value.source(), subject + " must be 0, 1, 2 or 3");
      project_.optLevel = static_cast<int>(level);
    } else if (key == "cache-dir") {
      project_.cacheDirectory = readPath(value, subject + " must be a path, as a string");
    } else if (key == "source-roots") {
      readSourceRoots(value, subject);
    } else if (key == "strict") {
      if (!value.is_boolean()) fail(value.source(), subject + " must be true or false");
      project_.strict = value.value_or(true);
    } else if (key == "build") {
      // The build backend reads what is in it.
      if (!value.is_table()) fail(value.source(), subject + " must be a table");
    } else if (key == "backends") {
      readBackends(value, subject + " must be a table with a table for each installed backend");
    } else if (key == "plugins") {
      readPlugins(value, subject + " must be a table with a table for each plugin");
    } else if (key == "build-execution") {
      project_.allowsBuildExecution = readChoice(value, subject, {"allow", "deny"}) == "allow";
    } else if (key == "modules") {
      readModules(value, subject + " must be a list of dotted names, as strings");
    } else if (key == "native-import") {
      if (!value.is_boolean()) fail(value.source(), subject + " must be true or false");
      project_.nativeImport = value.value_or(true);
    } else if (key == "parallel") {
      if (!value.is_table()) fail(value.source(), subject + " must be a table");
      readParallel(*value.as_table());
    } else if (key == "dynamic-boundaries") {
      project_.tools.dynamicBoundaries = readChoice(value, subject, {"explicit", "deny"});
    } else if (std::ranges::count(kToolTables, key.str()) != 0) {
      if (!value.is_table()) fail(value.source(), subject + " must be a table");
      for (const auto& [inner, setting] : *value.as_table()) readToolSetting(key, inner, setting);
    } else if (std::ranges::find(kPlannedKeys, key.str()) != std::end(kPlannedKeys)) {
      const toml::table defaults = toml::parse(kPlannedDefaults);
      if (!isDefault(value, defaults[key])) fail(key.source(), subject + " is not implemented yet");
    } else {
      std::vector<std::string> keys{"opt-level", "cache-dir",          "source-roots", "strict",
                                    "modules",   "native-import",      "parallel",     "backends",
                                    "build",     "dynamic-boundaries", "plugins",      "build-execution"};
      keys.insert(keys.end(), std::begin(kToolTables), std::end(kToolTables));
      fail(key.source(), "unknown key " + subject,
           suggest(key.str(), keys, "the keys are " + llvm::join(keys, ", ")));
    }
  }

  std::string readChoice(const toml::node& value, const std::string& subject,
                         const std::vector<std::string>& choices) const {
    std::string text = value.value_exact<std::string>().value_or("");
    if (std::ranges::count(choices, text) != 0) return text;
    fail(value.source(), subject + " must be \"" + llvm::join(llvm::drop_end(choices), "\", \"") +
                             "\" or \"" + choices.back() + "\"");
  }

  void readToolSetting(const toml::key& table, const toml::key& key, const toml::node& value) {
    ToolSettings& tools = project_.tools;
    const std::string name = std::string(table.str()) + "." + std::string(key.str());
    const std::string subject = quote(name) + " in " + table_;
    const std::map<std::string, bool*> switches{{"inference.interprocedural", &tools.infersAcrossFunctions},
                                                {"inference.write-local-annotations", &tools.annotatesLocals},
                                                {"convert.format", &tools.formatsConverted},
                                                {"diagnostics.optimization-remarks", &tools.showsRemarks}};
    const std::map<std::string, std::pair<std::string*, std::vector<std::string>>> choices{
        {"inference.implicit-any", {&tools.implicitAny, {"error", "warn", "allow"}}},
        {"convert.hoist-classes", {&tools.hoistClasses, {"safe", "aggressive", "off"}}},
        {"format.backend", {&tools.formatter, {"auto", "ruff", "black", "none"}}},
        {"llvm.prover", {&tools.prover, {"off", "z3"}}}};
    if (switches.contains(name)) {
      if (!value.is_boolean()) fail(value.source(), subject + " must be true or false");
      *switches.at(name) = value.value_or(true);
    } else if (choices.contains(name)) {
      *choices.at(name).first = readChoice(value, subject, choices.at(name).second);
    } else if (name == "llvm.safeguards") {
      project_.safeguards = safeguardsNamed(readChoice(value, subject, {"hoisted", "inline", "off"})).value();
    } else if (name == "llvm.pgo") {
      tools.profile = readPath(value, subject + " must be a path, as a string");
    } else if (name == "llvm.sanitize") {
      if (!value.is_array()) fail(value.source(), subject + " must be a list");
      for (const toml::node& kind : *value.as_array())
        tools.sanitizers +=
            (tools.sanitizers.empty() ? "" : ",") +
            readChoice(kind, "each of " + subject, {"bounds", "overflow", "pointer", "alignment"});
    } else if (const toml::table defaults = toml::parse(kPlannedDefaults); !defaults[table][key]) {
      fail(key.source(), "unknown key " + subject, "docs/configuration.md lists the keys");
    } else if (!isDefault(value, defaults[table][key])) {
      fail(key.source(), subject + " is not implemented yet");
    }
  }

  void readParallel(const toml::table& settings) {
    bool isSerial = false;
    for (const auto& [key, value] : settings) {
      const std::string subject = quote("parallel." + std::string(key.str())) + " in " + table_;
      const std::string text = value.value_exact<std::string>().value_or("");
      if (key == "enabled") {
        if (!value.is_boolean()) fail(value.source(), subject + " must be true or false");
        isSerial |= !value.value_or(true);
      } else if (key == "backend") {
        if (text != "threads" && text != "serial")
          fail(value.source(), subject + R"( must be "threads" or "serial")");
        isSerial |= text == "serial";
      } else if (key == "threads") {
        const int64_t count = value.value_exact<int64_t>().value_or(0);
        if (text != "auto" && (count < 1 || count > team::kMostThreads))
          fail(value.source(),
               subject + R"( must be "auto", or from 1 to )" + std::to_string(team::kMostThreads));
        project_.threads = static_cast<int>(count);
      } else {
        fail(key.source(), "unknown key " + subject,
             suggest(key.str(), {"enabled", "backend", "threads"},
                     "the keys are enabled, backend and threads"));
      }
    }
    if (isSerial) project_.threads = 1;
  }

  void readBackends(const toml::node& value, const std::string& requirement) {
    if (!value.is_table()) fail(value.source(), requirement);
    for (const auto& [backend, settings] : *value.as_table()) {
      const std::string name(backend.str());
      if (!settings.is_table()) fail(settings.source(), requirement);
      if (name == "llvm" || name == "c")
        fail(backend.source(), "the builtin backend " + quote(name) + " has no settings");
      project_.backendLines[name] = static_cast<int>(backend.source().begin.line);
      for (const auto& [key, setting] : *settings.as_table())
        project_.backendLines[name + "." + std::string(key.str())] =
            static_cast<int>(key.source().begin.line);
    }
  }

  void readPlugins(const toml::node& value, const std::string& requirement) {
    if (!value.is_table()) fail(value.source(), requirement);
    for (const auto& [plugin, settings] : *value.as_table()) {
      if (!settings.is_table()) fail(settings.source(), requirement);
      for (const auto& [key, setting] : *settings.as_table()) {
        const std::string subject =
            quote("plugins." + std::string(plugin.str()) + "." + std::string(key.str())) + " in " + table_;
        if (key != "enabled") fail(key.source(), "unknown key " + subject, "the only key is enabled");
        if (!setting.is_boolean()) fail(setting.source(), subject + " must be true or false");
        project_.plugins[std::string(plugin.str())] = setting.value_or(true);
      }
    }
  }

  fs::path readPath(const toml::node& value, const std::string& requirement) const {
    const std::string text = value.value_exact<std::string>().value_or("");
    if (text.empty() || text.find('\0') != std::string::npos) fail(value.source(), requirement);
    return resolved(project_.root / withHomeExpanded(text));
  }

  void readModules(const toml::node& value, const std::string& requirement) {
    if (!value.is_array()) fail(value.source(), requirement);
    for (const toml::node& element : *value.as_array()) {
      const std::string name = element.value_exact<std::string>().value_or("");
      if (("." + name + ".").find("..") != std::string::npos ||
          name.find_first_of(std::string_view("/* \0", 4)) != std::string::npos)
        fail(element.source(), requirement);
      project_.modules.push_back(name);
    }
  }

  void readSourceRoots(const toml::node& value, const std::string& subject) {
    const std::string requirement = subject + " must be a list of directories, as strings";
    if (!value.is_array()) fail(value.source(), requirement);
    project_.sourceRoots.clear();
    for (const toml::node& element : *value.as_array()) {
      const fs::path root = readPath(element, requirement);
      if (!isDirectory(root))
        fail(element.source(), subject + " names " + root.string() + ", which is no directory");
      project_.sourceRoots.push_back(root);
    }
  }

  Project& project_;
  fs::path file_;
  std::string table_;
};

fs::path findRoot(const fs::path& start) {
  std::error_code ignored;
  for (fs::path directory = start;; directory = directory.parent_path()) {
    if (isFile(directory / "pyproject.toml") || fs::exists(directory / ".git", ignored)) return directory;
    if (!directory.has_relative_path()) return start;
  }
}

} // namespace

Project findProject(const fs::path& directory) {
  Project project{.root = findRoot(resolved(directory)), .cacheDirectory = userCacheDirectory()};
  project.sourceRoots = {project.root};
  if (const fs::path file = project.root / "pyproject.toml"; isFile(file)) ConfigReader(project, file).read();
  if (const std::string moved = environment("HASTEN_CACHE_DIR"); !moved.empty())
    project.cacheDirectory = resolved(withHomeExpanded(moved));
  return project;
}

} // namespace hasten::driver
