#include "runtime/parallel/member.h"

#include "runtime/core/host.h"

int64_t hasten_team_seat(int64_t member) { return hasten::team::Member::at(member).seat; }
int64_t hasten_team_first(int64_t member) { return hasten::team::Member::at(member).firstRound; }
int64_t hasten_team_end(int64_t member) { return hasten::team::Member::at(member).endRound; }

void hasten_team_add_term(int64_t member, int64_t slot, double term, bool isSingle) {
  hasten::team::Terms& terms = hasten::team::Member::at(member).terms[slot];
  terms.isSingle = isSingle;
  terms.values[terms.count++] = term;
  if (terms.count == hasten::team::Terms::kCapacity) [[unlikely]]
    hasten::team::Member::at(member).submit(static_cast<int>(slot));
}

void hasten_retain_shared(HastenList* list) {
  if (list) __atomic_fetch_add(&list->references, 1, __ATOMIC_RELAXED);
}

void hasten_release_shared(HastenList* list) {
  if (!list || __atomic_sub_fetch(&list->references, 1, __ATOMIC_ACQ_REL) != 0) return;
  hasten::runtime::host::holdGil();
  hasten_destroy_native(reinterpret_cast<HastenStruct*>(list));
}
