// Linking in process, with lld. Nothing is needed from the user's machine but the libraries already loaded,
// or another machine's C library.
#include "backend/llvm/link.h"

#include "backend/common/python_symbols.h"
#include "backend/llvm/bare_metal.h"
#include "support/fault.h"

#include <lld/Common/Driver.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <gnu/lib-names.h>
#include <link.h>
#include <vector>

LLD_HAS_DRIVER(elf)

namespace hasten::backend {
namespace {

[[noreturn]] void failToWrite(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

void writeFile(const std::string& path, std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (!file) failToWrite(path);
  bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  if (std::fclose(file) != 0 || !written) failToWrite(path);
}

/// Holds the linker's inputs, beside the file that it is making.
class ScratchDirectory {
public:
  explicit ScratchDirectory(const std::string& beside)
      : path_(std::filesystem::absolute(beside).string() + ".XXXXXX") {
    if (!mkdtemp(path_.data())) failToWrite(beside);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string add(std::string_view contents) {
    std::string file = path_ + "/" + std::to_string(count_++);
    writeFile(file, contents);
    return file;
  }

private:
  std::string path_;
  int count_ = 0;
};

/// Linking against the very library that CPython uses picks the same version of each function.
std::string libraryPathOrNothing(const char* name) {
  std::unique_ptr<void, int (*)(void*)> handle(dlopen(name, RTLD_LAZY), dlclose);
  link_map* library = nullptr;
  return handle && dlinfo(handle.get(), RTLD_DI_LINKMAP, &library) == 0 ? library->l_name : "";
}

std::string loadedLibrary(const char* name) {
  std::string path = libraryPathOrNothing(name);
  if (path.empty()) fault(std::string("cannot find ") + name);
  return path;
}

void runLinker(const std::vector<std::string>& arguments) {
  static bool usable = true;
  HASTEN_ASSERT(usable, "the linker crashed earlier in this process");
  std::vector<const char*> argv{"ld.lld"};
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  lld::Result result = lld::lldMain(argv, stream, stream, {{lld::Gnu, &lld::elf::link}});
  usable = result.canRunAgain;
  if (result.retCode != 0) fault("linking failed: " + messages);
}

/// Gives the path of the output, which is in `scratch`.
std::string linkInto(ScratchDirectory& scratch, std::vector<std::string> arguments,
                     std::span<const std::string> objects, const std::vector<std::string>& files,
                     const std::vector<std::string>& libraries) {
  arguments.insert(arguments.end(), {"--threads=1", "--gc-sections", "--as-needed", "--eh-frame-hdr"});
  // The loader then has fewer segments to map and one hash table to read. The caller's arguments prevail.
  arguments.insert(arguments.begin(), {"--no-rosegment", "--hash-style=gnu", "-zrelro", "-znow"});
  size_t inputSize = 0;
  for (const std::string& object : objects) {
    arguments.push_back(scratch.add(object));
    inputSize += object.size();
  }
  for (const std::string& file : files) {
    std::error_code error;
    inputSize += std::filesystem::file_size(file, error);
    if (error) fault("cannot read " + file + ": " + error.message());
    arguments.push_back(std::filesystem::absolute(file).string());
  }
  // lld takes a full disk for a crash, so find out first whether there is room.
  std::string output = scratch.add(std::string(inputSize, '\0'));
  arguments.insert(arguments.end(), {"-o", output});
  arguments.insert(arguments.end(), libraries.begin(), libraries.end());
  runLinker(arguments);
  return output;
}

std::string contentsOf(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) fault("cannot read " + path + ": " + file.getError().message());
  return (*file)->getBuffer().str();
}

std::vector<std::string> hostLibraries() {
  std::vector<std::string> libraries{loadedLibrary(LIBM_SO), loadedLibrary(LIBC_SO)};
  if (!vectorMathLibrary().empty()) libraries.push_back(vectorMathLibrary());
  return libraries;
}

/// The same as linkInto, with the libc host and the target's own libraries.
std::string linkWithLibc(ScratchDirectory& scratch, std::vector<std::string> arguments,
                         std::span<const std::string> objects, const TargetInfo& target,
                         const std::string& directory, bool isExecutable) {
  std::vector<std::string> files;
  std::vector<std::string> libraries;
  if (target.isHost()) {
    if (isExecutable) files.push_back(directory + "/Scrt1.o");
    files.push_back(directory + kRuntimeArchive);
    libraries = hostLibraries();
    // A library finds its thread-local variables through the loader.
    libraries.push_back(loadedLibrary(LD_SO));
  } else {
    const SystemFiles system = findSystemFiles(target);
    if (isExecutable) files = {system.start, system.prologue, system.epilogue};
    for (const std::string& library : system.libraries)
      libraries.push_back(std::filesystem::absolute(library));
  }
  return linkInto(scratch, std::move(arguments), objects, files, libraries);
}

} // namespace

const std::string& vectorMathLibrary() {
  static const std::string path = libraryPathOrNothing("libmvec.so.1");
  return path;
}

void linkArtifact(std::span<const std::string> objects, const std::string& archive, const std::string& path,
                  std::span<const std::string> extensionInits) {
  ScratchDirectory scratch(path);
  std::vector<std::string> arguments{"--shared"};
  std::string exports = "hasten_open;";
  if (!extensionInits.empty()) arguments.emplace_back("--undefined=hasten_init_extension");
  for (const std::string& name : extensionInits) {
    arguments.push_back("--defsym=" + name + "=hasten_init_extension");
    exports += name + ";";
  }
  arguments.insert(arguments.end(), {"--undefined=hasten_open", "--version-script",
                                     scratch.add("{ global: " + exports + " local: *; };")});
  const std::string output = linkInto(scratch, std::move(arguments), objects, {archive}, hostLibraries());
  if (!extensionInits.empty()) weakenPythonSymbols(output);
  std::filesystem::rename(output, path);
}

void linkExecutable(std::span<const std::string> objects, const TargetInfo& target,
                    const std::string& directory, const std::string& path) {
  ScratchDirectory scratch(path);
  const std::string loader = target.isHost() ? loadedLibrary(LD_SO) : std::string(target.dynamicLinker);
  const std::string output =
      linkWithLibc(scratch, {"--pie", "--dynamic-linker", loader}, objects, target, directory, true);
  std::filesystem::rename(output, path);
}

void linkLibrary(std::span<const std::string> objects, const TargetInfo& target, const std::string& directory,
                 const std::string& path, const std::string& name, std::span<const ir::Export> exports) {
  ScratchDirectory scratch(path);
  std::string shown;
  for (const ir::Export& each : exports) shown += each.symbol + ";";
  const std::string output =
      linkWithLibc(scratch,
                   {"--shared", "-zdefs", "-Bsymbolic", "--soname=lib" + name + ".so", "--version-script",
                    scratch.add("{ global: " + shown + " local: *; };")},
                   objects, target, directory, false);
  std::filesystem::rename(output, path);
}

std::string linkForDevice(std::span<const std::string> objects, const std::string& bareHost,
                          bool isRelocatable) {
  ScratchDirectory scratch(std::filesystem::temp_directory_path() / "hasten-kernel");
  const auto keep = [](const char* symbol) { return std::string("--undefined=") + symbol; };
  std::vector<std::string> arguments{keep(kKernelEntry), keep(kDeviceData)};
  if (isRelocatable)
    // lld would discard the labels by which RISC-V's debugging information refers to its strings.
    arguments.insert(arguments.end(),
                     {"--relocatable", "--discard-none", "--force-group-allocation", keep(kStandaloneEntry)});
  else
    // Firmware's loaders are small: they read the older hash table, and protect nothing after relocating.
    arguments.insert(arguments.end(),
                     {"--shared", "--hash-style=both", "-znorelro", "--version-script",
                      scratch.add(std::string("{ global: ") + kKernelEntry + "; local: *; };")});
  return contentsOf(linkInto(scratch, std::move(arguments), objects, {bareHost}, {}));
}

std::string linkAlone(const std::string& object, const std::string& symbol) {
  ScratchDirectory scratch(std::filesystem::temp_directory_path() / "hasten-kernel");
  const std::string script = scratch.add("{ global: " + symbol + "; local: *; };");
  return contentsOf(linkInto(scratch, {"--shared", "-zdefs", "--version-script", script}, {&object, 1}, {},
                             hostLibraries()));
}

std::set<std::string, std::less<>> symbolsOfArchive(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) fault("cannot read " + path + ": " + file.getError().message());
  auto archive = llvm::object::Archive::create(**file);
  if (!archive) fault("cannot read " + path + ": " + llvm::toString(archive.takeError()));
  std::set<std::string, std::less<>> names;
  for (const auto& symbol : (*archive)->symbols()) names.emplace(symbol.getName());
  return names;
}

} // namespace hasten::backend
