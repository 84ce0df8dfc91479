// A stack on which code can be suspended, and later go on from any thread. The GIL guards the pool of them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hasten::runtime {

class Fiber {
public:
  /// It will call `start`, which must leave by `finish`. Null if there are too many, or there is no room.
  static Fiber* acquire(bool isDeep, void (*start)(void*), void* argument);
  /// For one that has finished.
  void release();

  /// Returns when it is suspended, or has finished.
  void resume();
  /// These are called on the fiber.
  void suspend();
  [[noreturn]] void finish();

  /// Whether the caller is on this stack and close to its end.
  bool isNearlyFull() const { return uintptr_t(__builtin_frame_address(0)) - uintptr_t(base_) < size_ / 16; }

private:
  static void begin(Fiber* self);

  char* base_;
  size_t size_;
  /// The stack pointer of whichever side is not running.
  void* other_;
  void (*start_)(void*);
  void* argument_;
  Fiber* nextFree_;
  /// The stack that resumed it, for AddressSanitizer.
  const void* outerBase_;
  size_t outerSize_;
};

} // namespace hasten::runtime
