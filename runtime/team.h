// The functions that generated code calls for a parallel loop. Its rounds are numbered from 0, and a *team*
// of threads takes them in runs, the lowest first. A `member` is an address that stands for one of those
// threads.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// What each member runs. It fails as a function of the runtime does.
using HastenShare = int32_t (*)(HastenThread* thread, int64_t depth, void* arguments);

/// Describes this thread's next loop, and gives the most members that it can have. With `threads` at 0 the
/// machine decides. Unless `isApart`, there is one.
int64_t hasten_team_begin(int64_t rounds, bool isApart, int64_t threads, int64_t totals);
void hasten_team_open(int64_t slot, double total, bool multiplies);
/// Runs that loop. It fails with the exception of the lowest round that has one, once those below it are
/// done.
int32_t hasten_team_run(HastenThread* thread, int64_t depth, HastenShare share, void* arguments);
/// These two are about the loop that has just run.
bool hasten_team_has_terms(int64_t slot);
double hasten_team_total(int64_t slot);

// ---- For the members, which need no GIL
int64_t hasten_team_member();
/// Its number in the team.
int64_t hasten_team_seat(int64_t member);
/// Takes more rounds, if there are any.
bool hasten_team_next(int64_t member);
int64_t hasten_team_first(int64_t member);
int64_t hasten_team_end(int64_t member);
/// The terms reach the total in the order of their rounds, so it rounds as it would on one thread.
void hasten_team_add_term(int64_t member, int64_t slot, double term, bool isSingle);

// ---- Native values that the members share
void hasten_retain_shared(HastenList* list);
void hasten_release_shared(HastenList* list);
/// True if only the list refers to the lists that it holds, each once, and so on down.
bool hasten_has_own_rows(HastenList* list);
/// True if it is sure that neither leads to the other.
bool hasten_natives_are_apart(HastenList* a, HastenList* b);
}
