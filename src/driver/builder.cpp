#include "driver/builder.h"

#include "driver/compiler.h"
#include "driver/digest.h"
#include "driver/host.h"
#include "driver/installed_packages.h"
#include "driver/instruments.h"
#include "driver/machines.h"
#include "driver/privacy.h"
#include "driver/reports.h"
#include "driver/vocabulary.h"

#include <llvm/Support/JSON.h>
#include <mutex>
#include <set>

namespace hasten::driver {
namespace {

void addTexts(Hasher& hasher, const std::vector<std::string>& texts) {
  hasher.add(texts.size());
  for (const std::string& text : texts) hasher.add(text);
}

/// What a key has to know of the sources: the main file, or a digest of which files make up the library.
std::optional<std::string> readSources(const Job& job) {
  const ProgramRequest& program = job.request.program;
  if (!program.isLibrary()) return readFile(program.file);
  Hasher hasher;
  for (const auto& [name, file] : filesOfLibrary(job))
    hasher.add(name).add(file).add(readFile(file).value_or(""));
  for (const LibrarySource& source : program.sources) {
    addTexts(hasher, source.boundElsewhere);
    for (const ObservedSignature& signature : source.signatures)
      addTexts(hasher.add(signature.function).add(signature.line), signature.annotations);
  }
  return hasher.hex();
}

} // namespace

std::string Builder::key(std::string_view source) const {
  const CompileRequest& request = job_.request;
  Hasher hasher;
  hasher.add(buildId())
      .add(request.program.isLibrary() ? bytecodeIdentity() : interpreterIdentity())
      .add(processorIdentity());
  hasher.add(request.optLevel).add(request.compileAll).add(request.stressExits).add(request.hostCpu);
  hasher.add(request.program.threads).add(request.program.linksUfuncs).add(request.program.isStandalone);
  hasher.add(int(request.program.safeguards))
      .add(targetIdentity(request.triple))
      .add(identityOfInstruments(request));
  addTexts(hasher.add(request.shipment), request.extensionInits);
  // Such a file may be valid as a module and not as a script.
  hasher.add(job_.isScript && !llvm::json::isUTF8(source));
  for (const auto& [plugin, isEnabled] : job_.project.plugins)
    if (!isEnabled) hasher.add(plugin);
  addTexts(hasher, request.program.searchPath);
  addTexts(hasher, request.program.projectRoots);
  return hasher.add(request.program.file).add(request.program.package).add(source).hex();
}

std::optional<Build> Builder::obtain() {
  std::optional<Build> build = findOrCompile();
  if (build && job_.request.program.profile) warnOfStaleProfile(reportOf(*build), job_.request);
  return build;
}

std::optional<Build> Builder::findOrCompile() {
  const std::optional<std::string> source = readSources(job_);
  if (!source) return std::nullopt;
  // No key could cover a C compiler and all that it reads.
  if (job_.request.usesCBackend) return compileIn(fs::temp_directory_path());
  const std::string buildKey = key(*source);
  std::optional<Build> build;
  try {
    cache_.open();
    try {
      build = cache_.find(buildKey);
    } catch (const CacheProblem& damage) {
      warn(std::string("rebuilding, because the cache's ") + damage.what());
    }
    if (!build) {
      build = compileIn(cache_.directory());
      // A file saved while it was being compiled no longer has the content that the key stands for.
      if (!build || readSources(job_) != source) return build;
      cache_.publish(buildKey, *build, *scratch_);
    }
    isCached_ = true;
    return build;
  } catch (const Failure&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (!build) return buildOutsideCache(error.what());
    warn(std::string("this build is not cached: ") + error.what());
    return build;
  }
}

std::optional<Build> Builder::buildOutsideCache(const std::string& problem) {
  isCached_ = false;
  try {
    std::optional<Build> build = compileIn(fs::temp_directory_path());
    warn("building without the cache: " + problem);
    return build;
  } catch (const std::runtime_error& error) {
    throw Failure("neither the cache nor a temporary directory can be used: " + problem + "; " +
                  error.what());
  }
}

std::optional<Build> Builder::compileIn(const fs::path& parent) {
  scratch_ = std::make_unique<ScratchDirectory>(parent);
  return compiler_ ? compiler_(scratch_->path()) : compileHere(job_, scratch_->path());
}

std::optional<Build> compileHere(Job job, const fs::path& directory) {
  CompileRequest& request = job.request;
  request.artifactPath = directory / "program.so";
  const Cache cache(job.project.cacheDirectory);
  const ScratchDirectory drafts(directory);
  CachedUnits units(cache, drafts, buildId());
  // A cache that cannot take the build may be one that cannot be trusted.
  if (directory.parent_path() == cache.directory() && cache.requirePrivate()) request.services.store = &units;
  const CompileResult result = invokeCompiler(job);
  if (!result.valid) return std::nullopt;
  requireDirectives(result.report);

  Build build{.reportJson = reportToJson(result.report), .dependencies = dependenciesOf(result)};
  if (result.wroteArtifact) build.artifact = request.artifactPath;
  return build;
}

OpenUnits::OpenUnits(const fs::path& cacheDirectory) {
  try {
    cache_.emplace(cacheDirectory).open();
    units_.emplace(*cache_, drafts_.emplace(cache_->directory()), buildId());
  } catch (const std::runtime_error& error) {
    printWarning(std::string("building without the cache: ") + error.what());
  }
}

CompileResult compileWithCachedUnits(Job job) {
  requirePrivateCache(job);
  OpenUnits units(job.project.cacheDirectory);
  job.request.services.store = units.store();
  CompileResult result = invokeCompiler(job);
  warnOfStaleProfile(result.report, job.request);
  return result;
}

Report reportOf(const Build& build) {
  Report report = reportFromJson(build.reportJson);
  for (const Dependency& source : build.dependencies) {
    if (source.digest.empty() || llvm::json::isUTF8(source.path)) continue;
    const std::string written = llvm::json::fixUTF8(source.path);
    const auto restore = [&](std::string& file) {
      if (file == written) file = source.path;
    };
    for (Remark& remark : report.remarks) restore(remark.file);
    for (FunctionReport& function : report.functions) {
      restore(function.file);
      if (function.reason) restore(function.reason->file);
    }
  }
  return report;
}

ModuleFiles modulesIn(const Report& report) {
  ModuleFiles modules;
  for (const FunctionReport& function : report.functions) modules.try_emplace(function.module, function.file);
  return modules;
}

void requirePrivateCache(const Job& job) {
  try {
    Cache(job.project.cacheDirectory).requirePrivate();
  } catch (const NotPrivate& refusal) {
    throw Failure(std::string("the cache cannot be trusted: ") + refusal.what());
  }
}

void requireCurrent(const Build& build) {
  for (const Dependency& dependency : build.dependencies)
    if (Dependency::of(dependency.path, readInput(dependency.path)).digest != dependency.digest)
      throw Failure(dependency.path + " changed during the build", "build again");
}

void Builder::warn(const std::string& message) {
  // Each library of an application, and each signature of a `@jit` function, has a builder of its own.
  static std::mutex guard;
  static auto& given = *new std::set<std::string>;
  const std::scoped_lock lock(guard);
  if (!std::exchange(warned_, true) && given.insert(message).second) printWarning(message);
}

} // namespace hasten::driver
