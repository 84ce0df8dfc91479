// The cache of builds. A key finds a manifest, which lists the files that the build read and names its
// artifact by content. Both appear by rename and are checked when read, so there is no index and no lock.
// The same goes for the object code of units, which spares the next build the work that has not changed.
#pragma once

#include "driver/files.h"
#include "support/build_services.h"

namespace hasten::driver {

struct Dependency {
  std::string path;
  /// Of its content; empty when there was no such file.
  std::string digest;

  static Dependency of(const std::string& path, const std::optional<std::string>& content);
  bool isCurrent() const { return of(path, readFile(path)).digest == digest; }
};

struct Build {
  /// Empty when the program runs as plain Python.
  fs::path artifact;
  std::string reportJson;
  std::vector<Dependency> dependencies;
};

/// There is nowhere to put the cache, or one of its files is damaged or must not be trusted.
class CacheProblem : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct CacheUsage {
  uint64_t builds = 0;
  uint64_t units = 0;
  uint64_t bytes = 0;
  /// Those that another user may have written. None of them is ever loaded.
  uint64_t exposedFiles = 0;
};

/// Its methods throw std::system_error when the file system refuses.
class Cache {
public:
  explicit Cache(const fs::path& root);

  /// Creates the cache if need be. Throws NotPrivate when another user could put code in it.
  void open() const;
  /// Throws the same, and creates nothing. False if the cache is yet to be made.
  bool requirePrivate() const;
  /// Absent when there is no such build or a dependency has changed. Throws CacheProblem for a damaged one.
  std::optional<Build> find(const std::string& key) const;
  /// Where to make scratch directories, from which files can be renamed into the cache.
  const fs::path& directory() const { return directory_; }
  /// Moves the artifact out of `scratch`, and keeps `build.artifact` pointing at it even if it throws.
  void publish(const std::string& key, Build& build, const ScratchDirectory& scratch) const;
  /// Gives a file to Python source that has none, such as a notebook's cell.
  fs::path keepSource(const std::string& content) const;

  /// Absent when there is no such unit, or it is damaged.
  std::optional<std::string> findUnit(const std::string& key) const;
  void publishUnit(const std::string& key, std::string_view object, const ScratchDirectory& scratch) const;

  CacheUsage usage() const;
  /// Removes what has not been used for `maxAgeDays`, and then the least recently used beyond `maxBytes`,
  /// units before builds.
  void collect(int64_t maxAgeDays, uint64_t maxBytes) const;
  void clear() const;
  /// Clears it, and removes its directories unless they hold something that is not ours.
  void remove() const;

private:
  fs::path given_;
  /// These have their links resolved.
  fs::path root_;
  fs::path directory_;
  fs::path unitDirectory_;
};

/// The cache's units, as the compiler sees them. Any trouble only means that a unit is compiled again.
class CachedUnits final : public UnitStore {
public:
  /// No unit that was kept under another `identity` is found.
  CachedUnits(const Cache& cache, const ScratchDirectory& scratch, std::string identity)
      : cache_(cache), scratch_(scratch), identity_(std::move(identity)) {}

  std::optional<std::string> find(const std::string& key) noexcept override;
  void keep(const std::string& key, std::string_view object) noexcept override;

private:
  const Cache& cache_;
  const ScratchDirectory& scratch_;
  std::string identity_;
};

} // namespace hasten::driver
