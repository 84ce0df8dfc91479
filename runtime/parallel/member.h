// One thread's part in a parallel loop.
#pragma once

#include "runtime/cpython/gil.h"

#include "runtime/parallel/totals.h"
#include "runtime/team.h"

namespace hasten::team {

class Team;

struct Member : runtime::Duty {
  Team* team;
  int seat;
  /// With `firstRound`, the run that it is working on.
  int64_t endRound;
  Terms terms[kMostTotals];

  static Member& at(int64_t address) { return *reinterpret_cast<Member*>(address); }
  /// Hands the terms of one total over, which leaves room for more. With `end` they are the last of the run.
  void submit(int slot, int64_t end = 0);
};

} // namespace hasten::team
