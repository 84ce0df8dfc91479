// A large stack for each thread that runs recursive native code. Python's calls use no C stack, so a program
// may count on recursing as deeply as it has set the limit.
#pragma once

#include "runtime/abi.h"

#include <cstddef>

namespace hasten::runtime {

/// Belongs in thread-local storage. The mapping is freed when its thread ends.
class DeepStack {
public:
  /// Runs the entry on this stack. It misses if there is no memory for one.
  HastenOutcome run(const HastenEntry& entry, HastenThread* thread, int64_t depth, void** result);

  /// While it lives, its maker may go on to another stack, and what it has left on this one is kept.
  class Excursion {
  public:
    explicit Excursion(DeepStack& stack) : stack_(stack), used_(stack.used_) {
      // The frames that switch stacks are still to come.
      constexpr size_t kMargin = 4096;
      if (stack.roomLeft() < stack.size_)
        stack.used_ = (stack.size_ - stack.roomLeft() + kMargin) & ~size_t{15};
    }
    Excursion(const Excursion&) = delete;
    ~Excursion() { stack_.used_ = used_; }

  private:
    DeepStack& stack_;
    size_t used_;
  };

  /// Whether the caller is on this stack and close to its end.
  bool isNearlyFull() const { return roomLeft() < size_ / 16; }
  /// Whether a lack of address space has made it smaller than usual.
  bool isCramped() const;

private:
  /// At least `size_` when the caller is on another stack.
  size_t roomLeft() const { return uintptr_t(__builtin_frame_address(0)) - uintptr_t(base_); }
  bool map();
  static void unmap(void* stack);

  char* base_ = nullptr;
  size_t size_ = 0;
  /// By frames that have gone on to another stack.
  size_t used_ = 0;
};

} // namespace hasten::runtime
