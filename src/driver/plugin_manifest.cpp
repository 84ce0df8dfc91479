#include "driver/plugin_manifest.h"

#include "driver/console.h"
#include "driver/installed_packages.h"
#include "driver/toml_library.h"

#include <algorithm>
#include <cstring>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

constexpr int64_t kPluginInterface = 1;

constexpr std::pair<std::string_view, toml::node_type> kRegionKeys[] = {
    {"category", toml::node_type::string},
    {"checks-patches", toml::node_type::boolean},
    {"unless", toml::node_type::array},
    {"doubtful", toml::node_type::array},
    {"needs-call", toml::node_type::boolean},
    {"operators", toml::node_type::array},
    {"methods", toml::node_type::array},
    {"functions", toml::node_type::array},
    {"attributes", toml::node_type::array},
    {"maps", toml::node_type::array},
    {"least-operations", toml::node_type::integer},
    {"joins-assignments", toml::node_type::boolean}};

bool isPlainName(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text[0]) &&
         llvm::all_of(text, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
}

bool isPlainPath(llvm::StringRef text) { return llvm::all_of(llvm::split(text, '.'), isPlainName); }

class PluginReader {
public:
  PluginReader(const std::string& name, std::string package, const fs::path& directory)
      : package_(std::move(package)), directory_(directory), file_(directory / "plugin.toml") {
    manifest_.plugin.name = name;
  }

  PluginManifest read() && {
    const std::optional<std::string> text = readFile(file_);
    if (!text) throw Failure("cannot read " + file_.string() + ": " + std::strerror(errno));
    toml::table document;
    try {
      document = toml::parse(*text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), "invalid TOML: " + std::string(error.description()));
    }
    const toml::node* interface = document.get("interface");
    if (!interface || interface->value_exact<int64_t>() != kPluginInterface)
      fail((interface ? *interface : document).source(), "`interface` must be " +
                                                             std::to_string(kPluginInterface) +
                                                             ", which is the version that this Hasten has");
    if (!document.contains("libraries")) fail(document.source(), "`libraries` is missing");
    // The other keys are checked against them.
    readLibraries(tableOf(*document.get("libraries"), "libraries"));
    for (const auto& [key, value] : document) readKey(key, value);
    return std::move(manifest_);
  }

private:
  [[noreturn]] void fail(const toml::source_region& where, const std::string& cause) const {
    throw Failure(file_.string() + ":" + std::to_string(std::max(where.begin.line, 1U)) + ": " + cause);
  }

  [[noreturn]] void refuseKey(const toml::key& key, const std::string& table) const {
    fail(key.source(), "unknown key " + quote(table + std::string(key.str())));
  }

  const toml::table& tableOf(const toml::node& value, std::string_view key) const {
    if (!value.is_table()) fail(value.source(), quote(key) + " must be a table");
    return *value.as_table();
  }

  bool flagOf(const toml::node& value, std::string_view key) const {
    if (!value.is_boolean()) fail(value.source(), quote(key) + " must be true or false");
    return value.value_or(false);
  }

  std::string textOf(const toml::node& value, std::string_view key) const {
    if (!value.is_string()) fail(value.source(), quote(key) + " must be a string");
    return value.value_or(std::string());
  }

  std::vector<std::string> textsOf(const toml::node& value, std::string_view key) const {
    const toml::array* items = value.as_array();
    if (!items || (!items->empty() && !items->is_homogeneous<std::string>()))
      fail(value.source(), quote(key) + " must be a list of strings");
    std::vector<std::string> texts;
    for (const toml::node& item : *items) texts.push_back(textOf(item, key));
    return texts;
  }

  void readKey(const toml::key& key, const toml::node& value) {
    Plugin& plugin = manifest_.plugin;
    if (key == "models") {
      for (const std::string& name : textsOf(value, key)) {
        std::optional<std::string> text = readFile(directory_ / name);
        if (!text) fail(value.source(), "cannot read " + quote(name) + ": " + std::strerror(errno));
        plugin.models.push_back({directory_ / name, std::move(*text)});
      }
    } else if (key == "glue") {
      plugin.glue = moduleNamed(textOf(value, key), value);
    } else if (key == "uses-numpy") {
      plugin.usesNumpy = flagOf(value, key);
    } else if (key == "effects") {
      for (const auto& [inner, setting] : tableOf(value, key)) readEffect(inner, setting);
    } else if (key == "regions") {
      for (const auto& [inner, setting] : tableOf(value, key)) readRegion(inner, setting);
    } else if (key == "hooks") {
      for (const auto& [inner, setting] : tableOf(value, key)) readHook(inner, setting);
    } else if (key != "interface" && key != "libraries") {
      refuseKey(key, "");
    }
  }

  std::string moduleNamed(const std::string& name, const toml::node& where) const {
    if (!isPlainPath(name)) fail(where.source(), quote(name) + " is not the name of a module");
    return package_ + "." + name;
  }

  void readLibraries(const toml::table& libraries) {
    if (libraries.empty()) fail(libraries.source(), "`libraries` names none");
    for (const auto& [key, value] : libraries) {
      if (!isPlainName(key.str())) fail(key.source(), quote(key) + " is not the name of a top-level module");
      PluginManifest::Requirement requirement{std::string(key.str())};
      if (value.is_table()) {
        for (const auto& [inner, text] : *value.as_table()) {
          if (inner != "distribution" && inner != "versions")
            refuseKey(inner, "libraries." + std::string(key.str()) + ".");
          (inner == "versions" ? requirement.versions : requirement.distribution) = textOf(text, inner);
        }
      } else {
        requirement.versions = textOf(value, key);
      }
      if (!satisfies("0", requirement.versions))
        fail(value.source(), "the versions of " + quote(key) + R"( must be written as in ">=1.2,<2")");
      manifest_.plugin.libraries.emplace_back(key.str());
      manifest_.requirements.push_back(std::move(requirement));
    }
  }

  void requireInLibrary(llvm::StringRef name, const toml::node& where) const {
    if (!isPlainPath(name) || !llvm::is_contained(manifest_.plugin.libraries, name.split('.').first))
      fail(where.source(), quote(name) + " is not a name in one of `libraries`");
  }

  void readEffect(const toml::key& key, const toml::node& value) {
    Plugin& plugin = manifest_.plugin;
    if (key == "closed") {
      plugin.keepsProgramClosed = flagOf(value, key);
    } else if (key == "opens" || key == "reads-frames") {
      (key == "opens" ? plugin.opens : plugin.readsFrames) = textsOf(value, key);
    } else if (key == "pure") {
      manifest_.pure = textsOf(value, key);
      for (llvm::StringRef name : manifest_.pure) {
        name.consume_front("!");
        name.consume_back(".*");
        requireInLibrary(name, value);
      }
    } else if (key == "reads") {
      std::string model;
      for (const std::string& name : textsOf(value, key)) {
        requireInLibrary(name, value);
        model += "@model(\"" + name + "\")\n";
      }
      plugin.models.push_back({file_, model + "def _only_reads(*arguments, **keywords):\n"
                                              "    return fallback_on_deep_copies()\n"});
    } else {
      refuseKey(key, "effects.");
    }
  }

  void readRegion(const toml::key& key, const toml::node& value) {
    const auto* known = std::ranges::find(kRegionKeys, key.str(), [](const auto& row) { return row.first; });
    if (known == std::end(kRegionKeys)) refuseKey(key, "regions.");
    std::vector<std::string>& texts = manifest_.plugin.regions[std::string(key.str())];
    if (known->second == toml::node_type::array) {
      texts = textsOf(value, key);
    } else if (known->second == toml::node_type::string) {
      texts = {textOf(value, key)};
    } else if (known->second == toml::node_type::boolean) {
      texts = {flagOf(value, key) ? "true" : "false"};
    } else {
      const int64_t count = value.value_exact<int64_t>().value_or(0);
      if (count < 1 || count > INT32_MAX)
        fail(value.source(), quote(key) + " must be a positive whole number");
      texts = {std::to_string(count)};
    }
  }

  void readHook(const toml::key& key, const toml::node& value) {
    const std::map<std::string_view, std::string*> hooks{
        {"models", &manifest_.modelsHook}, {"build", &manifest_.buildHook}, {"start", &manifest_.startHook}};
    if (!hooks.contains(key)) refuseKey(key, "hooks.");
    const std::string text = textOf(value, key);
    const auto [module, function] = llvm::StringRef(text).split(':');
    if (!isPlainName(function))
      fail(value.source(), quote(key) + R"( must be written as in "module:function")");
    *hooks.at(key) = moduleNamed(module.str(), value) + ":" + function.str();
  }

  std::string package_;
  fs::path directory_;
  fs::path file_;
  PluginManifest manifest_;
};

} // namespace

PluginManifest readPluginManifest(const std::string& name, const std::string& package,
                                  const fs::path& directory) {
  if (!isPlainName(normalizedName(name)) || name.find('.') != std::string::npos)
    throw Failure("its name may have only letters, digits, `_` and `-`");
  if (!isPlainPath(package))
    throw Failure("its entry point " + quote(package) + " is not the name of a package");
  if (directory.empty())
    throw Failure("there is no package " + quote(package) + " with a plugin.toml on `sys.path`");
  return PluginReader(name, package, directory).read();
}

} // namespace hasten::driver
