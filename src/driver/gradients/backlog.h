// Fuses the loops over long arrays as they come. They wait, and then take turns on one block of elements
// after another, so that each finds in the processor's cache what the last has left there.
#pragma once

#include "driver/gradients/rows.h"

#include <vector>

namespace hasten::driver::gradients {

class Backlog {
public:
  /// Shorter arrays stay in the cache as it is.
  static constexpr int64_t kShortestRow = 8192;

  /// From now on a row may wait, so nothing else may touch the floats of any array.
  void open() { isOpen_ = true; }
  bool isOpen() const { return isOpen_; }
  bool isWaiting() const { return !waiting_.empty(); }
  void run(const Row& row) { isOpen_ && (row.count >= kShortestRow || isWaiting()) ? add(row) : runRow(row); }
  /// No later row reads these floats. If all that use them are waiting, they need never reach memory.
  void discard(const double* start, int64_t count);
  /// Runs what is waiting.
  void close() {
    if (isWaiting()) catchUp();
    isOpen_ = false;
  }
  void abandon() { waiting_.clear(), windows_.clear(), isOpen_ = false; }

private:
  struct Waiting {
    Row row;
    /// How many elements it stays behind the first row.
    int64_t lag;
    /// For each array that has been discarded, its window's index and 1. It has no start then.
    std::array<uint8_t, Row::kTarget + 1> windows{};
  };

  /// In elements.
  static constexpr int64_t kTurn = 1024, kLongestOverlap = 64;

  /// The part of a discarded array that this turn uses.
  struct Window {
    /// Of the first row that uses it, and of the one that is furthest behind.
    int64_t leastLag, mostLag;
  };

  void add(const Row& row);
  void catchUp();

  std::vector<Waiting> waiting_;
  std::vector<Window> windows_;
  std::vector<double> floatsOfWindows_;
  bool isOpen_ = false;
};

} // namespace hasten::driver::gradients
