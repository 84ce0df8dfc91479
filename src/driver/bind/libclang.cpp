#include "driver/python.h"

#include "driver/bind/libclang.h"
#include "driver/console.h"
#include "driver/host.h"

#include <algorithm>
#include <dlfcn.h>
#include <link.h>
#include <span>

namespace hasten::driver::clang {
namespace {

constexpr int kOldestRelease = 14;
constexpr int kNewestRelease = 40;
/// What Clang's own build calls the library, whatever the release.
constexpr const char* kUpstreamName = "libclang.so.13";

std::vector<std::string> candidateLibraries() {
  std::vector<std::string> names;
  for (const std::string& prefix : {py::sys("prefix").toString(), environment("CONDA_PREFIX")})
    if (!prefix.empty()) names.push_back(fs::path(prefix) / "lib" / kUpstreamName);
  for (int release = kNewestRelease; release >= kOldestRelease; --release) {
    const std::string number = std::to_string(release);
    names.insert(names.end(), {"libclang-" + number + ".so." + number, "libclang-" + number + ".so.13",
                               "libclang.so." + number + ".1", "libclang.so." + number});
  }
  names.insert(names.end(), {kUpstreamName, "libclang.so"});
  return names;
}

void* openLibrary() {
  if (const std::string chosen = environment("HASTEN_LIBCLANG"); !chosen.empty()) {
    if (void* library = dlopen(chosen.c_str(), RTLD_LAZY)) return library;
    throw Failure(std::string("cannot load the libclang that HASTEN_LIBCLANG names: ") + dlerror(),
                  "unset it, to use Debian's libclang1-22 or conda-forge's libclang13");
  }
  for (const std::string& name : candidateLibraries())
    if (void* library = dlopen(name.c_str(), RTLD_LAZY)) return library;
  throw Failure("`bind` needs libclang, and none was found",
                "install Debian's libclang1-22 or conda-forge's libclang13, or name the library in "
                "HASTEN_LIBCLANG");
}

void* library() {
  static void* const handle = openLibrary();
  return handle;
}

/// Sorted, and empty if it is no directory.
std::vector<fs::path> entriesOf(const fs::path& directory) {
  std::error_code absent;
  std::vector<fs::path> entries(fs::directory_iterator(directory, absent), {});
  std::ranges::sort(entries);
  return entries;
}

/// The directory of `stddef.h` and its like, which come with a compiler. The library often fails to find its
/// own, and may have been installed without them.
std::optional<fs::path> compilerHeaders() {
  link_map* loaded = nullptr;
  if (dlinfo(library(), RTLD_DI_LINKMAP, &loaded) != 0) return std::nullopt;
  const fs::path file = resolved(loaded->l_name);
  const std::string name = file.filename();
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const std::string release = name.substr(digits, name.find('.', digits) - digits);
  std::vector<fs::path> parents{file.parent_path() / "clang", "/usr/lib/llvm-" + release + "/lib/clang"};
  for (const fs::path& machine : entriesOf("/usr/lib/gcc"))
    if (machine.filename().native().starts_with(py::import("os").attr("uname")().attr("machine").toString()))
      parents.push_back(machine);
  for (const fs::path& parent : parents)
    for (const fs::path& directory : entriesOf(parent))
      if (isFile(directory / "include" / "stddef.h")) return directory / "include";
  return std::nullopt;
}

void* functionNamed(const char* symbol) {
  if (void* found = dlsym(library(), symbol)) return found;
  throw Failure("the library that was loaded as libclang has no " + quote(symbol),
                "`bind` needs libclang " + std::to_string(kOldestRelease) + " or later");
}

} // namespace

const Functions& api() {
  static const Functions functions{
#define FUNCTION(name, symbol, ...)                                                                          \
  reinterpret_cast<decltype(Functions::name)>(functionNamed("clang_" #symbol)),
#include "driver/bind/libclang.def"
#undef FUNCTION
  };
  return functions;
}

std::string text(String string) {
  const char* characters = api().charactersOf(string);
  std::string result = characters ? characters : "";
  api().disposeString(string);
  return result;
}

std::vector<Cursor> childrenOf(Cursor cursor) {
  std::vector<Cursor> children;
  const Visitor collect = [](Cursor child, Cursor, void* context) {
    static_cast<std::vector<Cursor>*>(context)->push_back(child);
    return Visit::Continue;
  };
  api().visitChildren(cursor, collect, &children);
  return children;
}

Position positionOf(Location location) {
  File file = nullptr;
  unsigned line = 0;
  api().expansionOf(location, &file, &line, nullptr, nullptr);
  return {text(api().fileName(file)), line};
}

ParsedFile::ParsedFile(const std::string& file, std::vector<std::string> flags, const std::string& content)
    : index_(api().createIndex(0, 0)) {
  constexpr unsigned kKeepMacros = 0x1, kSkipBodies = 0x40, kKeepTypeAttributes = 0x1000;
  flags.insert(flags.end(), {"-xc", "-w", "-ferror-limit=0"});
  if (const std::optional<fs::path> headers = compilerHeaders())
    flags.insert(flags.end(), {"-idirafter", *headers});
  std::vector<const char*> arguments;
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  UnsavedFile unsaved{file.c_str(), content.data(), content.size()};
  unit_ = api().parse(index_, file.c_str(), arguments.data(), static_cast<int>(arguments.size()), &unsaved,
                      content.empty() ? 0 : 1, kKeepMacros | kSkipBodies | kKeepTypeAttributes);
  if (!unit_) throw Failure("libclang cannot parse " + displayPath(file));
}

ParsedFile::~ParsedFile() {
  api().disposeUnit(unit_);
  api().disposeIndex(index_);
}

std::vector<ParsedFile::Error> ParsedFile::errors() const {
  std::vector<Error> found;
  for (unsigned index = 0; index < api().diagnosticCount(unit_); ++index) {
    const Diagnostic diagnostic = api().diagnostic(unit_, index);
    if (api().severityOf(diagnostic) >= Severity::Error)
      found.push_back(
          {positionOf(api().diagnosticLocation(diagnostic)), text(api().diagnosticSpelling(diagnostic))});
    api().disposeDiagnostic(diagnostic);
  }
  return found;
}

std::vector<std::pair<TokenKind, std::string>> ParsedFile::tokensOf(Cursor cursor) const {
  Token* tokens = nullptr;
  unsigned count = 0;
  api().tokenize(unit_, api().extentOf(cursor), &tokens, &count);
  std::vector<std::pair<TokenKind, std::string>> result;
  for (const Token& token : std::span(tokens, count))
    if (const TokenKind kind = api().tokenKind(token); kind != TokenKind::Comment)
      result.emplace_back(kind, text(api().tokenSpelling(unit_, token)));
  api().disposeTokens(unit_, tokens, count);
  return result;
}

} // namespace hasten::driver::clang
