// The cache of builds. A key finds a manifest, which lists the files that the build read and names its
// artifact by content. Both appear by rename and are checked when read, so there is no index and no lock.
#pragma once

#include "driver/files.h"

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

/// The cache holds something that it should not, or must not be trusted.
class CacheProblem : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct CacheUsage {
  uint64_t builds = 0;
  uint64_t bytes = 0;
};

/// Its methods throw std::system_error when the file system refuses.
class Cache {
public:
  explicit Cache(const fs::path& root);

  /// Creates the cache if need be. Throws CacheProblem when another user could put code in it.
  void open() const;
  /// Throws the same, and creates nothing.
  void checkOwnership() const;
  /// Absent when there is no such build or a dependency has changed. Throws CacheProblem for a damaged one.
  std::optional<Build> find(const std::string& key) const;
  /// Where to make scratch directories, from which files can be renamed into the cache.
  const fs::path& directory() const { return directory_; }
  /// Moves the artifact out of `scratch`, and keeps `build.artifact` pointing at it even if it throws.
  void publish(const std::string& key, Build& build, const ScratchDirectory& scratch) const;

  CacheUsage usage() const;
  /// Removes the builds not used for `maxAgeDays`, and then the least recently used beyond `maxBytes`.
  void collect(int64_t maxAgeDays, uint64_t maxBytes) const;
  void clear() const;
  /// Clears it, and removes its directories unless they hold something that is not ours.
  void remove() const;

private:
  fs::path root_;
  fs::path directory_;
};

} // namespace hasten::driver
