// Finds another machine's start files and C library.
#include "support/refusal.h"
#include "support/target_info.h"

#include <climits>
#include <cstdio>
#include <elf.h>
#include <filesystem>
#include <memory>

namespace hasten {
namespace {

/// Empty if the target's gcc is not on PATH, or has no such file.
std::string askCrossCompiler(const TargetInfo& target, const std::string& name) {
  const std::string command = std::string(target.triple) + "-gcc -print-file-name=" + name + " 2>/dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor): each word comes from the table.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "re"), pclose);
  char line[PATH_MAX];
  if (!output || !std::fgets(line, sizeof line, output.get()) || line[0] != '/') return "";
  const std::string path = line;
  return path.substr(0, path.find('\n'));
}

class SystemFileFinder {
public:
  explicit SystemFileFinder(const TargetInfo& target) : target_(target), triple_(target.triple) {
    if (const char* given = std::getenv("HASTEN_SYSROOT")) root_ = given;
    if (root_.empty()) {
      asksCompiler_ = !askCrossCompiler(target, "libc.so.6").empty();
      directories_ = {std::string(target.sysroot) + "/lib", "/usr/lib/" + triple_};
      return;
    }
    for (const char* prefix : {"/usr/lib", "/lib"})
      for (const std::string& suffix : {"/" + triple_, std::string("64"), std::string()})
        directories_.push_back(root_ + prefix + suffix);
  }

  std::string find(const std::string& name) const {
    if (asksCompiler_)
      if (const std::string path = askCrossCompiler(target_, name); isUsable(path)) return path;
    for (const std::string& directory : directories_)
      if (const std::string path = std::filesystem::path(directory) / name; isUsable(path)) return path;
    throw Refusal("linking for " + triple_ + " needs its C library, and there is no " + name + " under " +
                  (root_.empty() ? std::string(target_.sysroot) : "HASTEN_SYSROOT, which is " + root_) +
                  "; on Debian, install " + std::string(target_.package));
  }

private:
  /// False if it cannot be read. Throws if it is for another machine.
  bool isUsable(const std::string& path) const {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file) return false;
    if (path.ends_with(".a")) return true;
    // The fields up to the machine are the same in 32-bit and 64-bit files.
    Elf32_Ehdr header{};
    if (std::fread(&header, sizeof header, 1, file.get()) != 1 || header.e_machine != target_.elfMachine ||
        std::string_view(reinterpret_cast<const char*>(header.e_ident), SELFMAG) != ELFMAG)
      throw Refusal(path + " is not for " + triple_);
    return true;
  }

  const TargetInfo& target_;
  const std::string triple_;
  std::string root_;
  std::vector<std::string> directories_;
  bool asksCompiler_ = false;
};

} // namespace

SystemFiles findSystemFiles(const TargetInfo& target) {
  const SystemFileFinder finder(target);
  const std::string loader = std::filesystem::path(target.dynamicLinker).filename();
  return {.start = finder.find("Scrt1.o"),
          .prologue = finder.find("crti.o"),
          .libraries = {finder.find("libm.so.6"), finder.find("libc.so.6"), finder.find("libc_nonshared.a"),
                        finder.find(loader)},
          .epilogue = finder.find("crtn.o")};
}

} // namespace hasten
