// Float totals that round as they would on one thread. The members compute the terms, and each term is
// applied in the order of the rounds, by whichever member finds that its turn has come.
#pragma once

#include "runtime/parallel/waiting.h"
#include "runtime/team_limits.h"

#include <span>

namespace hasten::team {

struct Total {
  double value;
  bool multiplies;
  bool hasTerms;
};

/// Terms of one total, from one run of rounds.
struct Terms {
  static constexpr int kCapacity = 512;
  int count;
  bool isSingle;
  double values[kCapacity];
};

class Totals {
public:
  Totals(std::span<Total> totals, int seatCount);
  Totals(const Totals&) = delete;
  ~Totals();

  /// Takes the terms of a run that starts at the round `first`. With `end`, that run is then complete. False
  /// if the member has to try again later, since too many terms are waiting.
  bool submit(int seat, int64_t first, int slot, Terms& terms, int64_t end = 0);

private:
  struct Parcel {
    Parcel* next;
    int64_t first, end;
    int slot;
    Terms terms;
  };
  struct Queue {
    Parcel* oldest;
    Parcel* newest;
  };

  void apply(int slot, const Terms& terms, int64_t end);
  void applyWaiting();

  SpinLock lock_;
  std::span<Total> totals_;
  /// The rounds below this are in the totals.
  int64_t turn_ = 0;
  int waiting_ = 0;
  int seatCount_;
  Queue queues_[kMostThreads];
};

} // namespace hasten::team
