#include "driver/python.h"

#include "driver/console.h"
#include "driver/host.h"
#include "runtime/core/processor.h"

#include <array>
#include <dlfcn.h>
#include <sys/auxv.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace hasten::driver {

std::string_view version() { return HASTEN_VERSION; }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool isSwitchedOn(const char* name) {
  const std::string value = environment(name);
  return !value.empty() && value != "0";
}

const fs::path& packageDirectory() {
  static const fs::path directory = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&packageDirectory), &self);
    return fs::absolute(self.dli_fname).parent_path();
  }();
  return directory;
}

std::string buildId() {
  const fs::path file = packageDirectory() / "build-id";
  const std::optional<std::string> content = readFile(file);
  if (!content) throw Failure(file.string() + " is missing", "install Hasten again");
  return content->substr(0, content->find('\n'));
}

std::string interpreterIdentity() {
  std::string identity = environment("PYTHONNODEBUGRANGES");
  // The order of a constant set of strings is fixed when it is compiled, from their hashes.
  identity += "\n" + environment("PYTHONHASHSEED");
  for (const char* name : {"version", "abiflags", "base_prefix", "flags", "_xoptions"})
    identity += "\n" + py::sys(name).repr();
  return identity;
}

void forgetPackage() {
  for (const py::Object& key : py::sys("modules").items())
    if (PyUnicode_Check(key.get()) && (key.toString() + ".").starts_with("hasten."))
      py::forget("modules", key.toString());
  py::forget("path_importer_cache", packageDirectory().native());
}

std::string bytecodeIdentity() {
  const py::Object flags = py::sys("flags");
  std::string identity = flags.attr("optimize").repr();
  for (const char* name : {"PYTHONNODEBUGRANGES", "PYTHONHASHSEED"})
    identity += "\n" + (flags.attr("ignore_environment").isTrue() ? "" : environment(name));
  for (const char* name : {"version", "abiflags", "base_prefix"}) identity += "\n" + py::sys(name).repr();
  return identity +
         (PyMapping_HasKeyString(py::sys("_xoptions").get(), "no_debug_ranges") ? "\nno ranges" : "");
}

std::string processorIdentity() {
  std::vector<uint64_t> words = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
#if defined(__x86_64__)
  constexpr std::array<std::pair<unsigned, unsigned>, 5> kFeatureLeaves = {
      {{1, 0}, {7, 0}, {7, 1}, {0xd, 0}, {0x80000001, 0}}};
  for (const auto& [leaf, subleaf] : kFeatureLeaves) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
    // Leaf 1 also says which core is answering.
    words.insert(words.end(), {a, leaf == 1 ? 0 : b, c, d});
  }
#endif
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)};
}

std::vector<std::string> processorFeatures() {
  std::vector<std::string> names;
  runtime::forEachProcessorFeature([&](const char* name) { names.emplace_back(name); });
  return names;
}

std::vector<std::string> hastenCommand() {
  std::vector<std::string> command = py::sys("orig_argv").toStrings();
  const size_t arguments = py::sys("argv").items().size() - 1;
  command.resize(command.size() > arguments ? command.size() - arguments : 1);
  return command;
}

std::vector<std::string> pythonCommand() {
  std::vector<std::string> command = hastenCommand();
  if (command.size() > 1) command.pop_back();
  // What went before `hasten` may be `-m`, alone or at the end of other flags.
  const bool ranAsModule = !py::import("__main__").attr("__spec__").isNone();
  if (std::string& last = command.back(); ranAsModule && last.starts_with('-') && last.ends_with('m')) {
    last.pop_back();
    if (last == "-") command.pop_back();
  }
  return command;
}

} // namespace hasten::driver
