// Gets a program's build from the cache, or else from the compiler.
#pragma once

#include "driver/cache.h"
#include "driver/job.h"

#include <functional>
#include <memory>

namespace hasten::driver {

/// Runs the compiler in this process. Any artifact goes into `directory`.
std::optional<Build> compileHere(Job job, const fs::path& directory);

/// The cache's units, or else a warning.
class OpenUnits {
public:
  explicit OpenUnits(const fs::path& cacheDirectory);
  UnitStore* store() { return units_ ? &*units_ : nullptr; }

private:
  std::optional<Cache> cache_;
  std::optional<ScratchDirectory> drafts_;
  std::optional<CachedUnits> units_;
};

/// For what is not cached as a whole. The units that have not changed, and another machine's runtime, are
/// reused.
CompileResult compileWithCachedUnits(Job job);

/// With each file's true name, even one that JSON cannot hold.
Report reportOf(const Build& build);
ModuleFiles modulesIn(const Report& report);

/// A command that only builds has no answer to give without the cache, so there a refusal is a Failure.
void requirePrivateCache(const Job& job);

/// Throws Failure if a file that the build read has changed since.
void requireCurrent(const Build& build);

/// Trouble with the cache costs one warning and a build in a temporary directory, which lasts as long as
/// the builder. Each build is absent when the main file, or a module that a library names, is not
/// Python source that compiles.
/// Throws InternalFault, and Failure when an artifact can be written nowhere.
class Builder {
public:
  /// Takes the place of `compileHere`.
  using Compiler = std::function<std::optional<Build>(const fs::path& directory)>;

  explicit Builder(const Job& job, Compiler compiler = {})
      : job_(job), compiler_(std::move(compiler)), cache_(job.project.cacheDirectory) {}

  std::optional<Build> obtain();
  /// For when the cache cannot take the build, or what `obtain` gave cannot be used because of `problem`.
  std::optional<Build> buildOutsideCache(const std::string& problem);
  /// Whether the last build is one that a later run will find.
  bool isCached() const { return isCached_; }

private:
  std::string key(std::string_view source) const;
  std::optional<Build> findOrCompile();
  std::optional<Build> compileIn(const fs::path& parent);
  void warn(const std::string& message);

  const Job& job_;
  Compiler compiler_;
  Cache cache_;
  std::unique_ptr<ScratchDirectory> scratch_;
  bool warned_ = false;
  bool isCached_ = false;
};

} // namespace hasten::driver
