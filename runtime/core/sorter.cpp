// Timsort with the powersort merge policy, as coroutines that stop at each comparison.
#include "runtime/core/sorter.h"

#include "runtime/core/pool.h"
#include "runtime/core/task.h"

#include <algorithm>
#include <new>

using namespace hasten::runtime;

namespace {

using Item = int64_t;

/// Galloping goes on while it moves at least this many items at a time.
constexpr int64_t kWorthGalloping = 7;
constexpr int64_t kLongestShortRun = 64;

struct Run {
  Item* items;
  int64_t count;
  /// How deep its boundary with the next run lies in the ideal tree of merges.
  int power = 0;
};

/// Two neighbouring runs being merged, from the end where the shorter one is. That one has been set aside.
class Merge {
public:
  Merge(Run first, Run second, Item* spare) : runs{first, second}, backward(first.count > second.count) {
    Run& aside = runs[backward];
    edge_ = backward ? second.items + second.count : first.items;
    std::copy_n(aside.items, aside.count, spare);
    aside.items = spare;
  }
  Merge(const Merge&) = delete;
  Merge& operator=(const Merge&) = delete;
  /// Even after an error, every item has to be somewhere.
  ~Merge() { take(backward, runs[backward].count); }

  Item next(bool side) const { return runs[side].items[backward ? runs[side].count - 1 : 0]; }
  /// The last item of the run that was set aside is known to go at the far end.
  bool isDecided() const { return runs[backward].count <= 1 || runs[!backward].count == 0; }

  void takeOne(bool side) {
    Run& run = runs[side];
    --run.count;
    if (backward)
      *--edge_ = run.items[run.count];
    else
      *edge_++ = *run.items++;
  }
  void take(bool side, int64_t count) {
    Run& run = runs[side];
    run.count -= count;
    __builtin_memmove(backward ? edge_ - count : edge_, run.items + (backward ? run.count : 0),
                      count * sizeof(Item));
    edge_ += backward ? -count : count;
    if (!backward) run.items += count;
  }

  Run runs[2];
  const bool backward;

private:
  Item* edge_;
};

class Sorter {
public:
  /// Its items, and room for half as many again, follow it in memory.
  static size_t sizeFor(int64_t count) { return sizeof(Sorter) + (count + count / 2) * sizeof(Item); }

  Sorter(int64_t count, bool reverse, int64_t version)
      : count_(count), reverse_(reverse), version_(version), task_(sort()) {
    for (int64_t i = 0; i < count; ++i) items()[i] = reverse ? count - 1 - i : i;
    task_.start();
  }

  size_t size() const { return sizeFor(count_); }
  FrameStack& frames() { return frames_; }
  Item* items() { return reinterpret_cast<Item*>(this + 1); }
  void stop() {
    task_.abandon();
    if (reverse_) std::reverse(items(), items() + count_);
  }

private:
  // NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
  struct Asking : std::suspend_always {
    Question& question;
    void await_suspend(std::coroutine_handle<> asker) const { question.asker = asker; }
    bool await_resume() const { return question.answer; }
  };
  // NOLINTEND(readability-identifier-naming)

  Asking isLess(Item left, Item right) {
    question_.left = left;
    question_.right = right;
    return {{}, question_};
  }

  Task sort();
  Task findRun(Item* items, int64_t most);
  Task findLongerRun(Item* items, int64_t most);
  Task extendRun(Item* items, int64_t sorted, int64_t count);
  Task gallop(Item key, Run run, bool fromEnd, bool afterEquals);
  Task mergeAt(int at);
  Task gallopThrough(Merge& merge);
  int powerOfBoundary(const Run& run, int64_t nextCount);

  /// First, so that it has the sorter's address.
  Question question_;
  int64_t count_;
  bool reverse_;
  /// Of Python, as in 313.
  int64_t version_;
  int64_t winsToGallop_ = kWorthGalloping;
  int depth_ = 0;
  /// Their powers rise, so there is at most one for each bit of a size.
  Run pending_[64];
  FrameStack frames_;
  Task task_;
};

/// Gives the length of the run at the start, and reverses it if it descends.
Task Sorter::findRun(Item* items, int64_t most) {
  if (most == 1) co_return 1;
  const bool descends = co_await isLess(items[1], items[0]);
  int64_t count = 2;
  while (count < most && co_await isLess(items[count], items[count - 1]) == descends) ++count;
  if (descends) std::reverse(items, items + count);
  co_return count;
}

/// From 3.13 on, a descending run may have equal items, and may turn into an ascending one.
Task Sorter::findLongerRun(Item* items, int64_t most) {
  int64_t count = 1;
  while (count < most && !co_await isLess(items[count], items[count - 1])) ++count;
  if (count == most || (count > 1 && co_await isLess(items[0], items[count - 1]))) co_return count;
  // Each stretch of equal items is reversed twice, which keeps the sort stable.
  std::reverse(items, items + count);
  int64_t stretch = count++;
  for (; count < most; ++count) {
    if (co_await isLess(items[count], items[count - 1])) {
      std::reverse(items + stretch, items + count);
      stretch = count;
    } else if (co_await isLess(items[count - 1], items[count])) {
      break;
    }
  }
  std::reverse(items + stretch, items + count);
  std::reverse(items, items + count);
  while (count < most && !co_await isLess(items[count], items[count - 1])) ++count;
  co_return count;
}

/// By binary insertion.
Task Sorter::extendRun(Item* items, int64_t sorted, int64_t count) {
  for (; sorted < count; ++sorted) {
    const Item item = items[sorted];
    int64_t low = 0, high = sorted;
    while (low < high) {
      const int64_t middle = (low + high) / 2;
      const bool goesLeft = co_await isLess(item, items[middle]);
      high = goesLeft ? middle : high;
      low = goesLeft ? low : middle + 1;
    }
    std::copy_backward(items + low, items + sorted, items + sorted + 1);
    items[low] = item;
  }
  co_return count;
}

/// How many of the run's items go before the key. It looks at growing distances from one end, then bisects.
Task Sorter::gallop(Item key, Run run, bool fromEnd, bool afterEquals) {
  int64_t low = 0, high = run.count;
  bool isGalloping = true;
  for (int64_t distance = 0; low < high; distance = isGalloping ? 2 * distance + 1 : 0) {
    isGalloping &= distance < run.count;
    const int64_t at = !isGalloping ? (low + high) / 2 : fromEnd ? run.count - 1 - distance : distance;
    const Item item = run.items[at];
    const bool goesBefore = co_await (afterEquals ? isLess(key, item) : isLess(item, key)) != afterEquals;
    if (goesBefore)
      low = at + 1;
    else
      high = at;
    isGalloping &= goesBefore != fromEnd;
  }
  co_return low;
}

Task Sorter::gallopThrough(Merge& merge) {
  ++winsToGallop_;
  for (bool isWorthIt = true; isWorthIt;) {
    winsToGallop_ -= winsToGallop_ > 1;
    isWorthIt = false;
    for (const bool side : {false, true}) {
      const Run run = merge.runs[side];
      const int64_t before = co_await gallop(merge.next(!side), run, merge.backward, !side);
      const int64_t wins = merge.backward ? run.count - before : before;
      isWorthIt |= wins >= kWorthGalloping;
      merge.take(side, wins);
      if (merge.isDecided()) co_return 0;
      merge.takeOne(!side);
      if (merge.isDecided()) co_return 0;
    }
  }
  co_return ++winsToGallop_;
}

Task Sorter::mergeAt(int at) {
  Run first = pending_[at], second = pending_[at + 1];
  pending_[at].count += second.count;
  if (at + 2 < depth_--) pending_[at + 1] = pending_[at + 2];

  // Items at either end may be in place already.
  const int64_t inPlace = co_await gallop(second.items[0], first, false, true);
  first = {first.items + inPlace, first.count - inPlace};
  if (first.count == 0) co_return 0;
  second.count = co_await gallop(first.items[first.count - 1], second, true, false);
  if (second.count == 0) co_return 0;

  Merge merge(first, second, items() + count_);
  merge.takeOne(!merge.backward);
  bool winner = false;
  for (int64_t wins = 0; !merge.isDecided();) {
    const bool side = co_await isLess(merge.next(true), merge.next(false)) != merge.backward;
    wins = side == winner ? wins + 1 : 1;
    winner = side;
    merge.takeOne(side);
    if (wins < winsToGallop_ || merge.isDecided()) continue;
    co_await gallopThrough(merge);
    wins = 0;
  }
  merge.take(!merge.backward, merge.runs[!merge.backward].count);
  co_return 0;
}

/// The first binary place at which the midpoints of the two runs differ, as fractions of the whole.
int Sorter::powerOfBoundary(const Run& run, int64_t nextCount) {
  int64_t own = 2 * (run.items - items()) + run.count;
  int64_t next = own + run.count + nextCount;
  int power = 1;
  for (; (own >= count_) == (next >= count_); ++power) {
    const int64_t whole = own >= count_ ? count_ : 0;
    own = 2 * (own - whole);
    next = 2 * (next - whole);
  }
  return power;
}

Task Sorter::sort() {
  int64_t parts = 1;
  while (count_ / parts >= kLongestShortRun) parts *= 2;

  // The shortest run is one such part, rounded up. From 3.15 on, the remainder is spread over the runs.
  for (int64_t done = 0, carried = 0; done < count_; carried = (carried + count_) % parts) {
    const int64_t shortest = (count_ + (version_ >= 315 ? carried : parts - 1)) / parts;
    Item* start = items() + done;
    const int64_t left = count_ - done;
    int64_t count = version_ >= 313 ? co_await findLongerRun(start, left) : co_await findRun(start, left);
    if (count < shortest) count = co_await extendRun(start, count, std::min(shortest, left));
    if (depth_ > 0) {
      const int power = powerOfBoundary(pending_[depth_ - 1], count);
      while (depth_ > 1 && pending_[depth_ - 2].power > power) co_await mergeAt(depth_ - 2);
      pending_[depth_ - 1].power = power;
    }
    pending_[depth_++] = {start, count};
    done += count;
  }
  while (depth_ > 1) {
    const bool isLowerShorter = depth_ > 2 && pending_[depth_ - 3].count < pending_[depth_ - 1].count;
    co_await mergeAt(depth_ - (isLowerShorter ? 3 : 2));
  }
  co_return 0;
}

Sorter& sorterAt(int64_t address) { return *reinterpret_cast<Sorter*>(address); }

} // namespace

int64_t hasten_sorter_new(int64_t count, bool reverse, int64_t version) {
  void* block = pool::allocate(Sorter::sizeFor(count));
  if (!block) return host::raiseMemoryError(), -1;
  return reinterpret_cast<intptr_t>(new (block) Sorter(count, reverse, version));
}

void hasten_sorter_stop(int64_t sorter) { sorterAt(sorter).stop(); }
int64_t hasten_sorter_item(int64_t sorter, int64_t place) { return sorterAt(sorter).items()[place]; }
void hasten_sorter_free(int64_t sorter) { pool::deallocate(&sorterAt(sorter), sorterAt(sorter).size()); }
