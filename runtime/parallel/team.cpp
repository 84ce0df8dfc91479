// Runs a parallel loop. The calling thread starts on it at once, and the pool's helpers join as they wake.
#include "runtime/parallel/member.h"

#include "runtime/core/host.h"
#include "runtime/cpython/trail.h"
#include "runtime/parallel/helpers.h"
#include "runtime/plugins/callbacks.h"

namespace hasten::team {
namespace {

using runtime::host::holdGil;

struct Loop {
  int64_t rounds;
  int seatCount;
  int totalCount;
  Total totals[kMostTotals];
};
constinit thread_local Loop nextLoop{};

/// The terms of the runs that are ahead have to wait somewhere.
constexpr int64_t kLongestRunWithTerms = 1 << 14;
constexpr int64_t kNoFailure = INT64_MAX;

} // namespace

class Team {
public:
  Team(HastenThread& thread, int64_t depth, HastenShare share, void* arguments)
      : loop(nextLoop), totals({loop.totals, static_cast<size_t>(loop.totalCount)}, loop.seatCount),
        caller_(thread), depth_(depth), share_(share), arguments_(arguments) {
    std::fill_n(attention_, loop.seatCount, 0);
  }

  bool run() {
    const Helpers* helpers = loop.seatCount > 1 && runtime::admitHelpers() ? findHelpers() : nullptr;
    const bool isHelped = helpers && helpers->offer(help, this, loop.seatCount - 1);
    if (isHelped) runtime::releaseGil(&caller_);
    work(caller_, 0, 0);
    if (isHelped) await(helpers->withdraw, true);
    holdGil();
    nextLoop = loop;
    if (error_) runtime::restoreException(error_);
    return !error_;
  }

  /// Long runs come first and short ones last, so that the members end together.
  bool deal(Member& member) {
    if (member.endRound != 0)
      for (int slot = 0; slot < loop.totalCount; ++slot)
        member.submit(slot, slot + 1 == loop.totalCount ? member.endRound : 0);
    const int64_t parts = loop.seatCount == 1 ? 1 : 4 * int64_t{loop.seatCount};
    int64_t first = dealt_.load(std::memory_order_relaxed);
    do {
      if (first == loop.rounds || failedRound_ != kNoFailure) return false;
      int64_t length = std::max({(loop.rounds - first) / parts, loop.rounds / (16 * parts), int64_t{1}});
      if (loop.totalCount > 0 && loop.seatCount > 1) length = std::min(length, kLongestRunWithTerms);
      member.endRound = first + std::min(length, loop.rounds - first);
    } while (!dealt_.compare_exchange_weak(first, member.endRound));
    member.firstRound = first;
    return true;
  }

  /// Waits without the GIL, which those that it waits for may need. The caller looks out for signals
  /// meanwhile.
  void await(auto isOver, bool isCaller) {
    for (Backoff backoff; !isOver();) {
      if (isCaller && !backoff.isSpinning()) {
        holdGil();
        if (PyErr_CheckSignals() < 0) fail(-1);
      }
      const runtime::WithoutGil waiting;
      backoff.wait();
    }
  }

  Loop loop;
  Totals totals;

private:
  static void help(void* data, int seat) {
    Team& team = *static_cast<Team*>(data);
    HastenThread thread{&team.attention_[seat], ~0U, team.caller_.recursionLimit, nullptr};
    constexpr size_t kReserve = kHelperStack / 8;
    team.work(thread, seat,
              reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kHelperStack + kReserve);
  }

  void work(HastenThread& thread, int seat, uintptr_t stackFloor) {
    Member member;
    static_cast<runtime::Duty&>(member) = {.failedRound = &failedRound_,
                                           .attention = seat == 0 ? nullptr : &attention_[seat],
                                           .caller = python_,
                                           .stackFloor = stackFloor};
    member.team = this, member.seat = seat, member.endRound = 0;
    for (Terms& terms : member.terms) terms.count = 0;
    const runtime::OnDuty duty(member, thread);
    if (share_(&thread, depth_, arguments_) == 0) return;
    holdGil();
    // Ctrl-C and the like stop the lower rounds too.
    fail(PyErr_ExceptionMatches(PyExc_Exception) || member.isStopped() ? member.firstRound : -1);
  }

  /// Takes the pending exception, and keeps it if no lower round has one.
  void fail(int64_t round) {
    runtime::settleTrail();
    runtime::Ref error(runtime::takeException());
    if (round >= failedRound_) return;
    failedRound_ = round;
    error.reset(std::exchange(error_, error.release()));
    std::fill_n(attention_, loop.seatCount, ~0U);
    caller_.watched = &runtime::kAlwaysWanted;
  }

  HastenThread& caller_;
  PyThreadState* python_ = PyThreadState_Get();
  int64_t depth_;
  HastenShare share_;
  void* arguments_;
  PyObject* error_ = nullptr;
  std::atomic<int64_t> failedRound_ = kNoFailure;
  /// What each helper polls.
  volatile uint32_t attention_[kMostThreads];
  alignas(64) std::atomic<int64_t> dealt_ = 0;
};

void Member::submit(int slot, int64_t end) {
  if (end == 0 && terms[slot].count == 0) return;
  team->await([&] { return isStopped() || team->totals.submit(seat, firstRound, slot, terms[slot], end); },
              seat == 0);
  terms[slot].count = 0;
}

} // namespace hasten::team

using namespace hasten::team;

int64_t hasten_team_begin(int64_t rounds, bool isApart, int64_t threads, int64_t totals) {
  const int most = isApart ? threadCount(static_cast<int>(threads)) : 1;
  nextLoop = {rounds, static_cast<int>(std::clamp<int64_t>(rounds, 1, most)), static_cast<int>(totals)};
  return nextLoop.seatCount;
}

void hasten_team_open(int64_t slot, double total, bool multiplies) {
  nextLoop.totals[slot] = {total, multiplies};
}

int32_t hasten_team_run(HastenThread* thread, int64_t depth, HastenShare share, void* arguments) {
  if (hasten::plugin::isCallbackPending())
    return hasten::plugin::runWithCallback(thread, depth, share, arguments);
  return Team(*thread, depth, share, arguments).run() ? 0 : -1;
}

bool hasten_team_has_terms(int64_t slot) { return nextLoop.totals[slot].hasTerms; }
double hasten_team_total(int64_t slot) { return nextLoop.totals[slot].value; }
int64_t hasten_team_member() {
  return reinterpret_cast<int64_t>(static_cast<Member*>(hasten::runtime::duty));
}
bool hasten_team_next(int64_t member) { return Member::at(member).team->deal(Member::at(member)); }
