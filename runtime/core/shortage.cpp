#include "runtime/core/shortage.h"

#include "runtime/core/cycles.h"
#include "runtime/core/pool.h"

#include <algorithm>

namespace hasten::runtime::shortage {
namespace {

constexpr int64_t kFewestDeaths = 4096;

HASTEN_PER_THREAD int64_t deaths;

} // namespace

HASTEN_PER_THREAD bool hasHappened;

void note() {
  hasHappened = true;
  cycles::makeCollectionDue();
}

void noteDeaths(int64_t count) {
  // Looking for free memory takes time in proportion to all that is held.
  const int64_t held = pool::bytesInChunks() + cycles::bytesInArenas();
  deaths += count;
  if (deaths < std::max(kFewestDeaths, held / int64_t{cycles::kLargestStruct})) return;
  deaths = 0;
  pool::releaseFreeChunks();
  cycles::releaseEmptyArenas();
}

void* reallocate(void* block, size_t size) {
  if (void* moved = host::reallocate(block, size)) [[likely]]
    return moved;
  note();
  if (kBare) return nullptr;
  pool::releaseFreeChunks();
  return host::reallocate(block, size);
}

} // namespace hasten::runtime::shortage
