#include "driver/gradients/backlog.h"

#include <algorithm>
#include <optional>

namespace hasten::driver::gradients {
namespace {

constexpr int64_t kFloatsInLine = 8;
constexpr size_t kMostWaiting = 32;

int64_t placeOf(const double* start) { return reinterpret_cast<int64_t>(start) / int64_t{sizeof(double)}; }

/// How far the later row has to stay behind, so that it meets each float after the earlier one has.
int64_t lagBetween(const Row& earlier, const Row& later) {
  int64_t lag = INT32_MIN;
  for (size_t i = 0; i <= Row::kTarget; ++i)
    for (size_t j = 0; j <= Row::kTarget; ++j) {
      if ((i != Row::kTarget && j != Row::kTarget) || !earlier.starts[i] || !later.starts[j]) continue;
      const int64_t distance = placeOf(later.starts[j]) - placeOf(earlier.starts[i]);
      if (distance > (earlier.count - 1) * earlier.steps[i] || -distance > (later.count - 1) * later.steps[j])
        continue;
      const bool bothAdvance = earlier.steps[i] == 1 && later.steps[j] == 1;
      lag = std::max(lag, bothAdvance ? distance : earlier.count);
    }
  return lag;
}

} // namespace

void Backlog::add(const Row& row) {
  const bool canWait = row.count >= kShortestRow &&
                       std::ranges::all_of(row.steps, [](int64_t step) { return step == 0 || step == 1; });
  if (!canWait || waiting_.size() == kMostWaiting) catchUp();
  if (!canWait) return runRow(row);
  int64_t lag = 0;
  for (const Waiting& earlier : waiting_) lag = std::max(lag, earlier.lag + lagBetween(earlier.row, row));
  waiting_.push_back({row, (lag + kFloatsInLine - 1) / kFloatsInLine * kFloatsInLine});
}

void Backlog::discard(const double* start, int64_t count) {
  std::optional<Window> window;
  for (const Waiting& waiting : waiting_)
    for (size_t k = 0; k <= Row::kTarget; ++k) {
      const Row& row = waiting.row;
      const int64_t distance = placeOf(row.starts[k]) - placeOf(start);
      if (distance >= count || -distance > (row.count - 1) * row.steps[k]) continue;
      const bool overwrites = k == Row::kTarget && (row.assigns || !row.add);
      if (distance != 0 || row.steps[k] != 1 || row.count != count || (!window && !overwrites)) return;
      if (!window) window = {waiting.lag, waiting.lag};
      window->mostLag = std::max(window->mostLag, waiting.lag);
    }
  if (!window || window->mostLag - window->leastLag > kLongestOverlap) return;
  windows_.push_back(*window);
  for (Waiting& waiting : waiting_)
    for (size_t k = 0; k <= Row::kTarget; ++k)
      if (waiting.row.starts[k] == start)
        waiting.row.starts[k] = nullptr, waiting.windows[k] = uint8_t(windows_.size());
}

void Backlog::catchUp() {
  // The spare line keeps NumPy's loops from taking neighbours to overlap.
  constexpr int64_t kWidth = kTurn + kLongestOverlap + kFloatsInLine;
  floatsOfWindows_.resize((kMostWaiting * kWidth) + kFloatsInLine);
  double* const first = floatsOfWindows_.data() + (-placeOf(floatsOfWindows_.data()) & (kFloatsInLine - 1));
  int64_t last = 0;
  for (const Waiting& waiting : waiting_) last = std::max(last, waiting.row.count + waiting.lag);
  for (int64_t done = 0; done < last; done += kTurn) {
    for (const auto& [row, lag, windows] : waiting_) {
      const int64_t begin = std::max<int64_t>(done - lag, 0);
      Row part = row;
      part.count = std::min(done + kTurn - lag, row.count) - begin;
      if (part.count <= 0) continue;
      for (size_t k = 0; k <= Row::kTarget; ++k) {
        const int index = windows[k] - 1;
        part.starts[k] = index < 0 ? row.starts[k] + (begin * row.steps[k])
                                   : first + (index * kWidth) + (begin - done + windows_[index].mostLag);
      }
      runRow(part);
    }
    double* floats = first;
    for (const Window& window : windows_) {
      std::copy_n(floats + kTurn, window.mostLag - window.leastLag, floats);
      floats += kWidth;
    }
  }
  waiting_.clear();
  windows_.clear();
}

} // namespace hasten::driver::gradients
