// Waits for another thread, which is mostly about to be done.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <sched.h>

namespace hasten::team {

/// Tells the processor that this is a loop that waits.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

/// Spins at first, and then sleeps for a small part of the time that has passed.
class Backoff {
public:
  bool isSpinning() const { return tries_ < kSpins; }

  void wait() {
    if (isSpinning()) {
      // With more threads than processors, the other may need this one's.
      if (++tries_ % 64 == 0) sched_yield();
      return relax();
    }
    const timespec pause{.tv_nsec = std::clamp<int64_t>(slept_ / 64, kShortestSleep, kLongestSleep)};
    nanosleep(&pause, nullptr);
    slept_ += pause.tv_nsec;
  }

private:
  static constexpr int kSpins = 4096;
  static constexpr int64_t kShortestSleep = 20'000;
  static constexpr int64_t kLongestSleep = 2'000'000;
  int tries_ = 0;
  int64_t slept_ = 0;
};

class SpinLock {
public:
  void lock() {
    for (Backoff backoff; isHeld_.load(std::memory_order_relaxed) || isHeld_.exchange(true);) backoff.wait();
  }
  void unlock() { isHeld_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> isHeld_;
};

} // namespace hasten::team
