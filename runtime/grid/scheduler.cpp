// Runs a grid one block at a time. The threads of a block take turns, in order, each until it has to wait.

#include "runtime/grid/grid.h"
#include "runtime/grid/thread.h"

#include <cstdlib>
#include <cstring>

namespace hasten::grid {
namespace {

constexpr const Needs& kNeeds = hasten_grid_needs;

/// Each step gives the status word.
class Launch {
public:
  Launch(const uint64_t* words, const uint32_t* sizes)
      : words_(words), count_(sizes[3] * sizes[4] * sizes[5]) {
    std::memcpy(model_.place + kGridDim, sizes, 3 * sizeof(uint32_t));
    std::memcpy(model_.place + kBlockDim, sizes + 3, 3 * sizeof(uint32_t));
  }

  uint64_t run(uint64_t first, uint64_t end) {
    const uint64_t bytesEach =
        waits() ? sizeof(Thread) + kNeeds.savedBytes + kNeeds.localBytes + sizeof(Pause) : 0;
    char* memory = static_cast<char*>(std::malloc(kNeeds.sharedBytes + (count_ * bytesEach) + 1));
    if (memory == nullptr) return statusWord(0, kNoMemorySite);
    model_.shared = memory;
    threads_ = reinterpret_cast<Thread*>(memory + kNeeds.sharedBytes);
    if (waits()) {
      saved_ = reinterpret_cast<char*>(threads_ + count_);
      locals_ = saved_ + (count_ * kNeeds.savedBytes);
      pauses_ = reinterpret_cast<Pause*>(locals_ + (count_ * kNeeds.localBytes));
    }
    uint64_t status = 0;
    for (block_ = first; block_ < end && status == 0; ++block_) status = runBlock();
    std::free(memory);
    return status;
  }

private:
  static bool waits() { return kNeeds.savedBytes != 0; }

  uint64_t failureOf(uint32_t number, uint64_t site) const {
    return statusWord(block_ < kLastThread ? (block_ * count_) + number : kLastThread, site);
  }

  uint64_t runBlock() {
    const uint64_t width = model_.place[kGridDim], height = model_.place[kGridDim + 1];
    model_.place[kBlockId] = block_ % width;
    model_.place[kBlockId + 1] = block_ / width % height;
    model_.place[kBlockId + 2] = block_ / width / height;
    std::memset(model_.shared, 0, kNeeds.sharedBytes);
    uint32_t number = 0;
    for (uint32_t z = 0; z < model_.place[kBlockDim + 2]; ++z)
      for (uint32_t y = 0; y < model_.place[kBlockDim + 1]; ++y)
        for (uint32_t x = 0; x < model_.place[kBlockDim]; ++x, ++number) {
          Thread thread = model_;
          thread.place[kThreadId] = x;
          thread.place[kThreadId + 1] = y;
          thread.place[kThreadId + 2] = z;
          thread.lane = number % kNeeds.warpSize;
          if (waits()) {
            threads_[number] = thread;
            pauses_[number] = Pause::ToYield;
            std::memset(saved_ + (number * kNeeds.savedBytes), 0, sizeof(uint64_t));
          } else {
            hasten_grid_resume(&thread, words_, nullptr, nullptr);
            if (thread.failure != 0) return failureOf(number, thread.failure - 1);
          }
        }
    return waits() ? takeTurns() : 0;
  }

  uint64_t takeTurns() {
    for (;;) {
      bool isAnyReady = false, isAnyStuck = false, isAnyWaiting = false;
      for (uint32_t first = 0; first < count_; first += kNeeds.warpSize) {
        const uint32_t end = first + kNeeds.warpSize < count_ ? first + kNeeds.warpSize : count_;
        unsigned pauses = 0;
        for (uint32_t number = first; number < end; ++number) {
          if (pauses_[number] == Pause::ToYield) {
            pauses_[number] =
                hasten_grid_resume(threads_ + number, words_, saved_ + (number * kNeeds.savedBytes),
                                   locals_ + (number * kNeeds.localBytes));
            if (threads_[number].failure != 0) return failureOf(number, threads_[number].failure - 1);
          }
          pauses |= bit(pauses_[number]);
        }
        const bool meets = (pauses & (bit(Pause::ForWarp) | bit(Pause::ForShuffle))) != 0;
        const bool waitsForBlock = (pauses & bit(Pause::ForBlock)) != 0;
        if ((pauses & bit(Pause::ToYield)) != 0) {
          isAnyReady = true;
        } else if (meets && (!waitsForBlock || count_ == kNeeds.warpSize)) {
          // In a block that is exactly one warp, the two barriers are the same.
          release(first, end);
          isAnyReady = true;
        } else {
          isAnyStuck |= meets;
          isAnyWaiting |= waitsForBlock;
        }
      }
      if (isAnyReady) continue;
      if (!isAnyWaiting) return 0;
      if (isAnyStuck) return failureOf(0, kDivergedSite);
      release(0, count_);
    }
  }

  static unsigned bit(Pause pause) { return 1U << static_cast<unsigned>(pause); }

  void release(uint32_t first, uint32_t end) {
    for (uint32_t number = first; number < end; ++number) {
      if (pauses_[number] != Pause::ForShuffle) continue;
      Thread& thread = threads_[number];
      const bool isThere = thread.source < end - first && pauses_[first + thread.source] == Pause::ForShuffle;
      thread.received = isThere ? threads_[first + thread.source].offered : thread.offered;
    }
    for (uint32_t number = first; number < end; ++number)
      if (pauses_[number] != Pause::Ended) pauses_[number] = Pause::ToYield;
  }

  const uint64_t* const words_;
  const uint32_t count_;
  uint64_t block_ = 0;
  /// What the threads of the block have in common.
  Thread model_{};
  Thread* threads_ = nullptr;
  Pause* pauses_ = nullptr;
  char *saved_ = nullptr, *locals_ = nullptr;
};

} // namespace
} // namespace hasten::grid

extern "C" [[gnu::visibility("default")]] uint64_t
hasten_grid_run(const uint64_t* words, const uint32_t* sizes, uint64_t first, uint64_t end) {
  return hasten::grid::Launch(words, sizes).run(first, end);
}
