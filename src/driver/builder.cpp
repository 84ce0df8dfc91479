#include "driver/builder.h"

#include "driver/compiler.h"
#include "driver/digest.h"
#include "driver/host.h"
#include "driver/reports.h"
#include "driver/vocabulary.h"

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
  addTexts(hasher.add(request.shipment), request.extensionInits);
  addTexts(hasher, request.program.searchPath);
  addTexts(hasher, request.program.projectRoots);
  return hasher.add(request.program.file).add(request.program.package).add(source).hex();
}

std::optional<Build> Builder::obtain() {
  const std::optional<std::string> source = readSources(job_);
  if (!source) return std::nullopt;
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

std::optional<Build> compileHere(const Job& job, const fs::path& directory) {
  CompileRequest request = job.request;
  request.artifactPath = directory / "program.so";
  const Cache cache(job.project.cacheDirectory);
  const ScratchDirectory drafts(directory);
  CachedUnits units(cache, drafts, buildId());
  // A cache that cannot take the build may be one that cannot be trusted.
  if (directory.parent_path() == cache.directory()) request.services.store = &units;
  const CompileResult result = invokeCompiler(request);
  if (!result.valid) return std::nullopt;
  requireDirectives(result.report);

  Build build{.reportJson = reportToJson(result.report)};
  if (result.wroteArtifact) build.artifact = request.artifactPath;
  for (const Input& input : result.inputs)
    build.dependencies.push_back(Dependency::of(input.path, input.content));
  return build;
}

void requireCurrent(const Build& build) {
  for (const Dependency& dependency : build.dependencies)
    if (!dependency.isCurrent()) throw Failure(dependency.path + " changed during the build", "build again");
}

void Builder::warn(const std::string& message) {
  if (!std::exchange(warned_, true)) printWarning(message);
}

} // namespace hasten::driver
