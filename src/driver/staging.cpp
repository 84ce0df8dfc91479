#include "driver/staging.h"

#include "driver/console.h"
#include "runtime/vocabulary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hasten::driver {
namespace {

constexpr std::string_view kStagedExtensions[] = {".py", ".pyi", ".ppy", ".toml", ".ini", ".cfg"};
constexpr std::string_view kStagedNames[] = {"py.typed", ".pylintrc", "pylintrc", ".gitignore", ".ignore"};

bool isStaged(const fs::path& file, bool isAtTop) {
  // Pyright's settings may extend other JSON. Further down, JSON is more likely to be data.
  return llvm::is_contained(kStagedExtensions, file.extension().native()) ||
         llvm::is_contained(kStagedNames, file.filename().native()) ||
         (isAtTop && file.extension() == ".json");
}

bool continuesPath(char letter) {
  return llvm::isAlnum(letter) || !llvm::isASCII(letter) || llvm::StringRef("_-/").contains(letter);
}

} // namespace

StagingTree::StagingTree(const fs::path& root, const std::set<fs::path>& chosen)
    // The root keeps its name, in case it is a package.
    : root_(root), directory_(resolved(scratch_.path()) / "tree" / root.filename()) {
  std::set<fs::path> files = chosen;
  fs::recursive_directory_iterator walk(root, fs::directory_options::skip_permission_denied);
  for (; walk != fs::end(walk); ++walk) {
    const fs::path& path = walk->path();
    if (isDirectory(path) && (holdsNoProjectSource(path) || path == resolved(scratch_.path())))
      walk.disable_recursion_pending();
    if (isFile(path) && isStaged(path, walk.depth() == 0)) files.insert(path);
  }
  for (const fs::path& file : files) {
    const fs::path plain = root / placeOf(file), typed = fs::path(plain).replace_extension(".ppy");
    const bool isAmbiguous = plain.extension() == ".py" && files.contains(plain) && files.contains(typed);
    if (!isAmbiguous || file == (chosen.contains(plain) && !chosen.contains(typed) ? plain : typed))
      copy(file);
    else if (chosen.contains(file))
      printWarning(displayPath(file) + " is left out, because " + displayPath(typed) + " is the same module");
  }
  // Ruff reads `.gitignore` only in a repository.
  if (fs::exists(root / ".git")) fs::create_directories(directory_ / ".git");
}

void StagingTree::copy(const fs::path& file) {
  // Whoever chose a file has checked that it can be read, and a tool will say if it misses another.
  const std::optional<std::string> content = readFile(file);
  if (!content) return;
  const fs::path place = placeOf(file);
  fs::create_directories((directory_ / place).parent_path());
  writeFile(directory_ / place, *content);
  originals_[place] = file;
}

fs::path StagingTree::writeAliases() const {
  const fs::path aliases = resolved(scratch_.path()) / "aliases";
  for (const std::string_view name : llvm::drop_begin(vocabulary::kModules)) {
    replaceFile(aliases / name / "__init__.py", "from hasten import *\n", false);
    writeFile(aliases / name / "py.typed", "");
  }
  return aliases;
}

fs::path StagingTree::placeOf(const fs::path& original) const {
  fs::path place = original.lexically_relative(root_);
  return place.extension() == ".ppy" && !isDirectory(original) ? place.replace_extension(".py") : place;
}

std::string StagingTree::mapBack(std::string_view text) const {
  const std::string prefix = directory_.native() + "/";
  size_t longest = 0;
  for (const auto& [place, file] : originals_) longest = std::max(longest, place.size());
  // The longest place that `rest` starts with.
  const auto placeAt = [&](std::string_view rest) {
    for (size_t size = std::min(longest, rest.size()); size > 0; --size)
      if (size == rest.size() || !continuesPath(rest[size]))
        if (const auto found = originals_.find(rest.substr(0, size)); found != originals_.end()) return found;
    return originals_.end();
  };
  std::string result;
  for (size_t i = 0; i < text.size();) {
    const bool isAbsolute = text.substr(i).starts_with(prefix);
    const bool startsWord = i == 0 || (!continuesPath(text[i - 1]) && text[i - 1] != '.');
    if (isAbsolute) i += prefix.size();
    if (const auto found = isAbsolute || startsWord ? placeAt(text.substr(i)) : originals_.end();
        found != originals_.end()) {
      result += displayPath(found->second);
      i += found->first.size();
    } else if (isAbsolute) {
      result += (root_ / "").native();
    } else {
      result += text[i++];
    }
  }
  return result;
}

} // namespace hasten::driver
