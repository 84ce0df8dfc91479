#include "driver/builder.h"

#include "driver/compiler.h"
#include "driver/digest.h"
#include "driver/host.h"
#include "driver/reports.h"

namespace hasten::driver {

std::string Builder::key(std::string_view source) const {
  const CompileRequest& request = job_.request;
  Hasher hasher;
  hasher.add(buildId()).add(interpreterIdentity()).add(processorIdentity());
  hasher.add(request.optLevel).add(request.compileAll).add(request.stressExits);
  for (const auto* directories : {&request.program.searchPath, &request.program.projectRoots}) {
    hasher.add(directories->size());
    for (const std::string& directory : *directories) hasher.add(directory);
  }
  return hasher.add(request.program.file).add(request.program.package).add(source).hex();
}

std::optional<Build> Builder::obtain() {
  const std::optional<std::string> source = readFile(job_.request.program.file);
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
      if (!build || readFile(job_.request.program.file) != source) return build;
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
  CompileRequest request = job_.request;
  request.artifactPath = scratch_->path() / "program.so";
  const CompileResult result = invokeCompiler(request);
  if (!result.valid) return std::nullopt;

  Build build{.reportJson = reportToJson(result.report)};
  if (result.wroteArtifact) build.artifact = request.artifactPath;
  for (const Input& input : result.inputs)
    build.dependencies.push_back(Dependency::of(input.path, input.content));
  return build;
}

void Builder::warn(const std::string& message) {
  if (!std::exchange(warned_, true)) printWarning(message);
}

} // namespace hasten::driver
