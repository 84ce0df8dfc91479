#include "driver/cache.h"

#include "driver/digest.h"

#include <algorithm>
#include <fcntl.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace hasten::driver {
namespace {

// A manifest is a checksum followed by NUL-terminated fields: this format, the key, the artifact's digest,
// the report, and a path and a digest for each dependency. None of them can contain a NUL.
constexpr std::string_view kFormat = "hasten manifest 1";
constexpr size_t kFixedFields = 4;
constexpr const char* kManifestExtension = ".manifest";
constexpr const char* kArtifactExtension = ".so";
constexpr const char* kSourceExtension = ".py";
// A unit is a checksum of this format, its key and its object code, followed by that code.
constexpr std::string_view kUnitFormat = "hasten unit 1";
constexpr const char* kUnitExtension = ".unit";

std::string unitChecksum(const std::string& key, std::string_view object) {
  return Hasher().add(kUnitFormat).add(key).add(object).hex();
}

std::string encodeManifest(const std::string& key, const Build& build) {
  std::string body;
  const auto append = [&](std::string_view field) { body.append(field).push_back('\0'); };
  append(kFormat);
  append(key);
  append(build.artifact.stem().native());
  append(build.reportJson);
  for (const Dependency& dependency : build.dependencies) {
    append(dependency.path);
    append(dependency.digest);
  }
  return digestOf(body) + body;
}

std::optional<Build> readManifest(const fs::path& file) {
  const std::optional<std::string> content = readFile(file);
  if (!content || content->size() < kDigestLength) return std::nullopt;
  std::string_view body = std::string_view(*content).substr(kDigestLength);
  if (!content->starts_with(digestOf(body))) return std::nullopt;

  std::vector<std::string> fields;
  for (size_t end; (end = body.find('\0')) != std::string_view::npos; body.remove_prefix(end + 1))
    fields.emplace_back(body.substr(0, end));
  if (fields.size() < kFixedFields || fields[0] != kFormat || fields[1] != file.stem()) return std::nullopt;

  Build build{.reportJson = std::move(fields[3])};
  if (!fields[2].empty()) build.artifact = file.parent_path() / (fields[2] + kArtifactExtension);
  for (size_t i = kFixedFields; i + 1 < fields.size(); i += 2)
    build.dependencies.push_back({.path = fields[i], .digest = fields[i + 1]});
  return build;
}

void createPrivateDirectory(const fs::path& directory) {
  if (isDirectory(directory)) return;
  if (directory.has_relative_path()) createPrivateDirectory(directory.parent_path());
  if (mkdir(directory.c_str(), 0700) == 0) return;
  const int cause = errno;
  if (isDirectory(directory)) return;
  errno = cause == EEXIST ? ENOTDIR : cause;
  throwErrno("cannot create " + directory.string());
}

void checkPrivate(const fs::path& directory) {
  struct stat status{};
  if (stat(directory.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return;
  if (status.st_uid != geteuid() && status.st_uid != 0)
    throw CacheProblem(directory.string() + " belongs to another user");
  if (status.st_mode & (S_IWGRP | S_IWOTH))
    throw CacheProblem("other users can write to " + directory.string() + " (`chmod go-w` it)");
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
void replaceFile(const fs::path& from, const fs::path& to) {
  if (isDirectory(to)) fs::remove_all(to);
  if (std::rename(from.c_str(), to.c_str()) != 0) throwErrno("cannot write " + to.string());
}

} // namespace

Dependency Dependency::of(const std::string& path, const std::optional<std::string>& content) {
  return {.path = path, .digest = content ? digestOf(*content) : ""};
}

Cache::Cache(const fs::path& root)
    : root_(root), directory_(root.empty() ? root : root / "hasten-builds"),
      unitDirectory_(root.empty() ? root : root / "hasten-units") {}

void Cache::checkOwnership() const {
  if (root_.empty()) throw CacheProblem("none of HASTEN_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
  checkPrivate(root_);
  checkPrivate(directory_);
  checkPrivate(unitDirectory_);
}

void Cache::open() const {
  checkOwnership();
  if (isDirectory(directory_)) return;
  createPrivateDirectory(directory_);
  // Someone else may have made it in the meantime.
  checkOwnership();
}

std::optional<Build> Cache::find(const std::string& key) const {
  const fs::path file = directory_ / (key + kManifestExtension);
  if (!fs::exists(file)) return std::nullopt;
  std::optional<Build> build = readManifest(file);
  if (!build) throw CacheProblem(file.string() + " is damaged");
  if (!std::ranges::all_of(build->dependencies, &Dependency::isCurrent)) return std::nullopt;
  if (!build->artifact.empty() && !Dependency{build->artifact, build->artifact.stem()}.isCurrent())
    throw CacheProblem(build->artifact.string() + " is damaged");
  markUsed(file);
  return build;
}

void Cache::publish(const std::string& key, Build& build, const ScratchDirectory& scratch) const {
  if (!build.artifact.empty()) {
    const std::optional<std::string> content = readFile(build.artifact);
    if (!content) throwErrno("cannot read " + build.artifact.string());
    const fs::path published = directory_ / (digestOf(*content) + kArtifactExtension);
    replaceFile(build.artifact, published);
    build.artifact = published;
  }
  const fs::path draft = scratch.path() / "manifest";
  writeFile(draft, encodeManifest(key, build));
  replaceFile(draft, directory_ / (key + kManifestExtension));
}

std::optional<std::string> Cache::findUnit(const std::string& key) const {
  const fs::path file = unitDirectory_ / (key + kUnitExtension);
  const std::optional<std::string> content = readFile(file);
  if (!content || content->size() < kDigestLength) return std::nullopt;
  std::string object = content->substr(kDigestLength);
  if (!content->starts_with(unitChecksum(key, object))) return std::nullopt;
  markUsed(file);
  return object;
}

void Cache::publishUnit(const std::string& key, std::string_view object,
                        const ScratchDirectory& scratch) const {
  createPrivateDirectory(unitDirectory_);
  const fs::path draft = scratch.path() / key;
  writeFile(draft, unitChecksum(key, object).append(object));
  replaceFile(draft, unitDirectory_ / (key + kUnitExtension));
}

fs::path Cache::keepSource(const std::string& content) const {
  fs::path file = directory_ / (digestOf(content) + kSourceExtension);
  if (readFile(file) == content) {
    markUsed(file);
    return file;
  }
  const ScratchDirectory scratch(directory_);
  writeFile(scratch.path() / "source", content);
  replaceFile(scratch.path() / "source", file);
  return file;
}

CacheUsage Cache::usage() const {
  CacheUsage usage;
  for (const Entry& entry : listEntries({directory_, unitDirectory_})) {
    usage.builds += entry.kind == Entry::Kind::Manifest;
    usage.units += entry.kind == Entry::Kind::Unit;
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
  rmdir(unitDirectory_.c_str());
  if (rmdir(directory_.c_str()) == 0) rmdir(root_.c_str());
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
