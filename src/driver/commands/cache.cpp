#include "driver/cache.h"

#include "driver/commands/commands.h"
#include "driver/project.h"

namespace hasten::driver {
namespace {

fs::path cacheRoot() {
  fs::path root = findProject(fs::current_path()).cacheDirectory;
  if (root.empty()) throw Failure("there is no cache directory", "set HASTEN_CACHE_DIR");
  return root;
}

template <class Action>
int removeAndTell(Action action) {
  const Cache cache(cacheRoot());
  const CacheUsage before = cache.usage();
  action(cache);
  const CacheUsage after = cache.usage();
  // Other processes may have added builds meanwhile.
  printProgress("removed " + counted(before.builds - std::min(before.builds, after.builds), "build") + " (" +
                counted(before.bytes - std::min(before.bytes, after.bytes), "byte") + ")");
  return 0;
}

} // namespace

int cacheStatusCommand(const Options&) {
  const fs::path root = cacheRoot();
  const CacheUsage usage = Cache(root).usage();
  print("directory: " + root.string() + "\nbuilds: " + std::to_string(usage.builds) +
        "\nunits: " + std::to_string(usage.units) + "\nbytes: " + std::to_string(usage.bytes) + "\n");
  return 0;
}

int cacheCleanCommand(const Options&) {
  return removeAndTell([](const Cache& cache) { cache.clear(); });
}

int cacheGcCommand(const Options& options) {
  return removeAndTell(
      [&](const Cache& cache) { cache.collect(options.maxAgeDays, options.maxBytes.value_or(INT64_MAX)); });
}

int cleanCommand(const Options&) {
  return removeAndTell([](const Cache& cache) { cache.remove(); });
}

} // namespace hasten::driver
