// Whether this runtime is the bare host's. Its heap has size classes of its own and has to see every block,
// so nothing else keeps freed memory for reuse.
#pragma once

#ifndef HASTEN_BARE
#define HASTEN_BARE 0
#endif

namespace hasten::runtime {

constexpr bool kBare = HASTEN_BARE;

/// While one lives, allocation is not confined to the pool of a `critical` block. It is for the few
/// allocations that have no way to fail.
struct [[maybe_unused]] LastResort {
#if HASTEN_BARE
  LastResort() { ++count; }
  LastResort(const LastResort&) = delete;
  ~LastResort() { --count; }

  static int count;
#endif
};

#if HASTEN_BARE
/// True inside a `critical` block, where nothing may take time in proportion to the heap.
bool isCritical();
#else
constexpr bool isCritical() { return false; }
#endif

} // namespace hasten::runtime
