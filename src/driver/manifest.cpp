#include "driver/python.h"

#include "driver/host.h"
#include "driver/manifest.h"
#include "support/target_info.h"

#include <cstring>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <sys/utsname.h>

namespace json = llvm::json;

// LLVM finds the conversions by the namespace of their argument.
namespace hasten::driver {
namespace {

constexpr const char* kManifestFormat = "hasten-manifest";
constexpr std::array<std::string_view, 3> kStartKinds = {"script", "module", "directory"};

/// A file's name need not be UTF-8, but a JSON string has to be. Any other is a list of its bytes.
json::Value text(const std::string& name) {
  if (json::isUTF8(name)) return name;
  return std::vector<int>(llvm::StringRef(name).bytes_begin(), llvm::StringRef(name).bytes_end());
}

/// LLVM's parser recurses without a limit.
bool isNestedTooDeeply(std::string_view text) {
  constexpr int kDeepest = 64;
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= kDeepest; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      inString = !inString;
    else if (!inString)
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
  }
  return depth > kDeepest;
}

bool readName(const json::Value& object, llvm::StringLiteral field, std::string& name, json::Path path) {
  std::vector<int> bytes;
  json::ObjectMapper fields(object, path);
  if (!fields) return false;
  if (!object.getAsObject()->getArray(field)) return fields.map(field, name);
  if (!fields.map(field, bytes)) return false;
  name.assign(bytes.begin(), bytes.end());
  return true;
}

} // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
json::Value toJSON(const Manifest::File& file) {
  return json::Object{{"path", text(file.path)}, {"digest", file.digest}};
}

json::Value toJSON(const Start& start) {
  return json::Object{{"kind", std::string(kStartKinds[static_cast<size_t>(start.kind)])},
                      {"name", text(start.name)}};
}

bool fromJSON(const json::Value& value, Manifest::File& file, json::Path path) {
  json::ObjectMapper fields(value, path);
  return readName(value, "path", file.path, path) && fields.map("digest", file.digest);
}

bool fromJSON(const json::Value& value, Start& start, json::Path path) {
  json::ObjectMapper fields(value, path);
  std::string kind;
  if (!fields || !fields.map("kind", kind) || !readName(value, "name", start.name, path)) return false;
  const auto* found = std::ranges::find(kStartKinds, kind);
  if (found == kStartKinds.end()) path.field("kind").report("expected script, module or directory");
  start.kind = static_cast<Start::Kind>(found - kStartKinds.begin());
  return found != kStartKinds.end();
}
// NOLINTEND(misc-use-internal-linkage)

Manifest Manifest::ofThisHost(bool withCpuFeatures) {
  utsname system{};
  uname(&system);
  const bool freeThreaded = py::sys("abiflags").toString().find('t') != std::string::npos;
  return {.python = std::string(Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION)) +
                    (freeThreaded ? "t" : ""),
          .optimize = py::sys("flags").attr("optimize").toLong(),
          .machine = system.machine,
          .target = std::string(hostTarget().triple),
          .cpuFeatures = withCpuFeatures ? processorFeatures() : std::vector<std::string>()};
}

Manifest Manifest::read(const fs::path& file) {
  const std::optional<std::string> content = readFile(file);
  if (!content) throw Failure("cannot read the manifest " + file.string() + ": " + std::strerror(errno));
  const std::string notOurs = file.string() + " is not a manifest that `hasten build` wrote";
  if (isNestedTooDeeply(*content)) throw Failure(notOurs);
  llvm::Expected<json::Value> value = json::parse(*content);
  if (!value) throw Failure(file.string() + " is not JSON: " + llvm::toString(value.takeError()));
  const json::Object* object = value->getAsObject();
  if (!object || object->getString("format") != kManifestFormat) throw Failure(notOurs);
  if (const int64_t found = object->getInteger("version").value_or(0); found != kVersion)
    throw Failure(file.string() + " has version " + std::to_string(found) +
                      ", and this Hasten reads version " + std::to_string(kVersion),
                  "build it again");

  Manifest manifest;
  json::Path::Root root("manifest");
  // These two may be null, but a manifest that has lost one must not run as plain Python.
  for (const char* name : {"library", "start"})
    if (!object->get(name)) throw Failure(file.string() + ": missing value at manifest." + name);
  json::ObjectMapper fields(*value, root);
  if (!fields.map("python", manifest.python) || !fields.map("optimize", manifest.optimize) ||
      !fields.map("machine", manifest.machine) || !fields.map("target", manifest.target) ||
      !fields.map("cpu_features", manifest.cpuFeatures) || !fields.map("library", manifest.library) ||
      !fields.map("workers", manifest.workers) || !readName(*value, "sources", manifest.sources, root) ||
      !fields.map("start", manifest.start) || !fields.map("modules", manifest.modules) ||
      !fields.mapOptional("start_hooks", manifest.startHooks))
    throw Failure(file.string() + ": " + llvm::toString(root.getError()));
  return manifest;
}

std::string Manifest::toJson() const {
  json::Object files;
  for (const auto& [name, file] : modules) files[name] = file;
  json::Value value = json::Object{
      {"format", kManifestFormat},  {"version", kVersion},         {"hasten", std::string(version())},
      {"python", python},           {"optimize", optimize},        {"machine", machine},
      {"target", target},           {"cpu_features", cpuFeatures}, {"library", library},
      {"workers", workers},         {"sources", text(sources)},    {"start", start},
      {"modules", std::move(files)}};
  if (!startHooks.empty()) value.getAsObject()->try_emplace("start_hooks", startHooks);
  return llvm::formatv("{0:2}\n", value);
}

} // namespace hasten::driver
