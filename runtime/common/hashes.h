// What the inlined hash functions share with their slow paths.
#pragma once

#include "runtime/common/host.h"

namespace hasten::runtime {

constexpr int64_t kCachedCharHashes = 256;
/// By code point. 0 until it is first asked for.
extern int64_t charHashes[kCachedCharHashes];

[[gnu::cold]] int64_t hashCharUncached(int64_t codePoint);

} // namespace hasten::runtime
