#include "driver/cache.h"

#include "driver/cache_entries.h"
#include "driver/digest.h"
#include "driver/installed_packages.h"
#include "driver/privacy.h"

#include <algorithm>
#include <fcntl.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

constexpr const char* kManifestExtension = ".manifest";
constexpr const char* kSourceExtension = ".py";
constexpr const char* kUnitExtension = ".unit";
constexpr const char* kBuildDirectory = "hasten-builds";
constexpr const char* kUnitDirectory = "hasten-units";

std::optional<Build> readManifest(const fs::path& file) {
  std::optional<Build> build = decodeBuild(file.stem(), readFile(file).value_or(""));
  if (build && !build->artifact.empty()) build->artifact = file.parent_path() / build->artifact;
  return build;
}

void requireUnexposed(const fs::path& file) {
  if (const std::optional<std::string> cause = exposureOf(file))
    throw CacheProblem(file.string() + " " + *cause);
}

/// Something in the cache's directories that Hasten put there. Nothing else is ever counted or removed.
struct Entry {
  enum class Kind : uint8_t { Manifest, Artifact, Unit, Scratch, Source };
  Kind kind;
  fs::path path;
  uint64_t bytes;
  /// Seconds since it was last used.
  double age;
};

std::optional<Entry::Kind> kindOf(const fs::path& path) {
  const std::string stem = path.stem();
  if (stem.starts_with(ScratchDirectory::kPrefix)) return Entry::Kind::Scratch;
  if (stem.size() != kDigestLength || stem.find_first_not_of(kHexDigits) != std::string::npos)
    return std::nullopt;
  if (path.extension() == kManifestExtension) return Entry::Kind::Manifest;
  if (path.extension() == kArtifactExtension) return Entry::Kind::Artifact;
  if (path.extension() == kUnitExtension) return Entry::Kind::Unit;
  if (path.extension() == kSourceExtension) return Entry::Kind::Source;
  return std::nullopt;
}

void addEntries(const fs::path& directory, std::vector<Entry>& entries) {
  if (!isDirectory(directory)) return;
  const auto now = fs::file_time_type::clock::now();
  for (const fs::directory_entry& file : fs::directory_iterator(directory)) {
    std::error_code vanished;
    const std::optional<Entry::Kind> kind = kindOf(file.path());
    const uint64_t bytes = isFile(file) ? file.file_size(vanished) : 0;
    const auto used = file.last_write_time(vanished);
    if (kind && !vanished)
      entries.push_back({*kind, file.path(), bytes, std::chrono::duration<double>(now - used).count()});
  }
}

/// In order of kind, and then the most recently used first.
std::vector<Entry> listEntries(std::initializer_list<fs::path> directories) {
  std::vector<Entry> entries;
  for (const fs::path& directory : directories) addEntries(directory, entries);
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.kind, entry.age); });
  return entries;
}

/// Only `collect` looks at the time, so a read-only cache may keep the old one.
void markUsed(const fs::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

/// A directory that has taken the file's name is damage, which must not block the repair.
void moveIntoCache(const fs::path& from, const fs::path& to) {
  makePrivate(from);
  if (isDirectory(to)) fs::remove_all(to);
  if (std::rename(from.c_str(), to.c_str()) != 0) throwErrno("cannot write " + to.string());
}

} // namespace

Dependency Dependency::of(const std::string& path, const std::optional<std::string>& content) {
  return {.path = path, .digest = content ? digestOf(*content) : ""};
}

// Links are resolved once, so that the directories that are used are the ones that were judged.
Cache::Cache(const fs::path& root) : given_(root) {
  if (root.empty()) return;
  root_ = resolved(root);
  directory_ = resolved(root_ / kBuildDirectory);
  unitDirectory_ = resolved(root_ / kUnitDirectory);
}

bool Cache::requirePrivate() const {
  if (root_.empty() || !requirePrivateDirectory(root_)) return false;
  requirePrivateDirectory(unitDirectory_);
  return requirePrivateDirectory(directory_);
}

void Cache::open() const {
  if (root_.empty()) throw CacheProblem("none of HASTEN_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
  if (requirePrivate()) return;
  createPrivateDirectory(directory_);
  // Someone else may have made it in the meantime.
  if (!requirePrivate()) throw CacheProblem(directory_.string() + " was removed as it was being made");
}

std::optional<Build> Cache::find(const std::string& key) const {
  const fs::path file = directory_ / (key + kManifestExtension);
  if (!fs::exists(file)) return std::nullopt;
  requireUnexposed(file);
  std::optional<Build> build = readManifest(file);
  if (!build) throw CacheProblem(file.string() + " is damaged");
  const auto isCurrent = [](const Dependency& input) {
    return Dependency::of(input.path, readInput(input.path)).digest == input.digest;
  };
  if (!std::ranges::all_of(build->dependencies, isCurrent)) return std::nullopt;
  requireUnexposed(build->artifact);
  if (!build->artifact.empty() && !Dependency{build->artifact, build->artifact.stem()}.isCurrent())
    throw CacheProblem(build->artifact.string() + " is damaged");
  markUsed(file);
  return build;
}

void Cache::publish(const std::string& key, Build& build, const ScratchDirectory& scratch) const {
  if (!build.artifact.empty()) {
    makePrivate(build.artifact);
    const std::optional<std::string> content = readFile(build.artifact);
    if (!content) throwErrno("cannot read " + build.artifact.string());
    const fs::path published = directory_ / (digestOf(*content) + kArtifactExtension);
    moveIntoCache(build.artifact, published);
    build.artifact = published;
  }
  const fs::path draft = scratch.path() / "manifest";
  writeFile(draft, encodeBuild(key, build));
  moveIntoCache(draft, directory_ / (key + kManifestExtension));
}

std::optional<std::string> Cache::findUnit(const std::string& key) const {
  const fs::path file = unitDirectory_ / (key + kUnitExtension);
  if (exposureOf(file)) return std::nullopt;
  std::optional<std::string> object = decodeUnit(key, readFile(file).value_or(""));
  if (object) markUsed(file);
  return object;
}

void Cache::publishUnit(const std::string& key, std::string_view object,
                        const ScratchDirectory& scratch) const {
  createPrivateDirectory(unitDirectory_);
  const fs::path draft = scratch.path() / key;
  writeFile(draft, encodeUnit(key, object));
  moveIntoCache(draft, unitDirectory_ / (key + kUnitExtension));
}

fs::path Cache::keepSource(const std::string& content) const {
  fs::path file = directory_ / (digestOf(content) + kSourceExtension);
  if (!exposureOf(file) && readFile(file) == content) {
    markUsed(file);
    return file;
  }
  const ScratchDirectory scratch(directory_);
  writeFile(scratch.path() / "source", content);
  moveIntoCache(scratch.path() / "source", file);
  return file;
}

CacheUsage Cache::usage() const {
  CacheUsage usage;
  for (const Entry& entry : listEntries({directory_, unitDirectory_})) {
    usage.builds += entry.kind == Entry::Kind::Manifest;
    usage.units += entry.kind == Entry::Kind::Unit;
    usage.exposedFiles += exposureOf(entry.path).has_value();
    usage.bytes += entry.bytes;
  }
  return usage;
}

void Cache::collect(int64_t maxAgeDays, uint64_t maxBytes) const {
  constexpr double kDay = 24 * 60 * 60;
  constexpr double kLongestBuild = 60 * 60;
  std::set<fs::path> artifactsInUse;
  uint64_t bytes = 0;
  const auto isRecent = [&](const Entry& entry) {
    return entry.age < static_cast<double>(maxAgeDays) * kDay;
  };
  const auto keepsBuild = [&](const Entry& manifest) {
    const std::optional<Build> build = readManifest(manifest.path);
    if (!build || !isRecent(manifest)) return false;
    bytes += manifest.bytes;
    if (!build->artifact.empty() && !artifactsInUse.contains(build->artifact)) {
      if (!isFile(build->artifact)) return false;
      bytes += fs::file_size(build->artifact);
    }
    if (bytes > maxBytes) return false;
    artifactsInUse.insert(build->artifact);
    return true;
  };
  const auto keeps = [&](const Entry& entry) {
    switch (entry.kind) {
    case Entry::Kind::Manifest: return keepsBuild(entry);
    case Entry::Kind::Artifact: return artifactsInUse.contains(entry.path);
    case Entry::Kind::Unit: return isRecent(entry) && (bytes += entry.bytes) <= maxBytes;
    case Entry::Kind::Scratch: return entry.age < kLongestBuild;
    case Entry::Kind::Source: return isRecent(entry);
    }
    return true;
  };
  for (const Entry& entry : listEntries({directory_, unitDirectory_}))
    if (!keeps(entry)) fs::remove_all(entry.path);
}

void Cache::clear() const {
  for (const Entry& entry : listEntries({directory_, unitDirectory_})) fs::remove_all(entry.path);
}

void Cache::remove() const {
  clear();
  // Removing what a link leads to would leave the link dangling.
  rmdir((given_ / kUnitDirectory).c_str());
  if (rmdir((given_ / kBuildDirectory).c_str()) == 0) rmdir(given_.c_str());
}

std::optional<std::string> CachedUnits::find(const std::string& key) noexcept {
  try {
    return cache_.findUnit(Hasher().add(identity_).add(key).hex());
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void CachedUnits::keep(const std::string& key, std::string_view object) noexcept {
  try {
    cache_.publishUnit(Hasher().add(identity_).add(key).hex(), object, scratch_);
  } catch (const std::exception&) {
    // Publishing the build will meet the same trouble, and report it.
    return;
  }
}

} // namespace hasten::driver
