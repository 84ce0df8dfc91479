// Whether the rounds of a parallel loop could reach one element of a native list in two ways.
#include "runtime/team.h"

#include "runtime/core/list.h"

#include <cstring>
#include <span>

namespace {

/// Past these, the answer is the careful one. They also end a walk that has entered a cycle.
constexpr int kDeepestWalk = 16;
constexpr int64_t kLongestWalk = 1 << 24;

/// True if `test` accepts one of the native values that this one holds.
bool holdsAny(HastenList* holder, auto test) {
  const HastenLayout& layout = *holder->layout;
  const hasten::runtime::Elements elements =
      hasten::runtime::elementsOf(reinterpret_cast<HastenStruct*>(holder));
  for (const HastenLayout::Slot& slot : std::span(layout.slots, layout.slotCount))
    for (int64_t index = 0; slot.kind == HastenReference::Native && index < elements.count; ++index) {
      HastenList* held = *reinterpret_cast<HastenList**>(elements.data + index * layout.stride + slot.offset);
      if (held && test(held)) return true;
    }
  return false;
}

bool mayReach(HastenList* from, HastenList* target, int depth, int64_t& steps) {
  return from == target || depth == kDeepestWalk || ++steps > kLongestWalk ||
         holdsAny(from, [&](HastenList* held) { return mayReach(held, target, depth + 1, steps); });
}

bool mayShareRows(HastenList* list, int depth) {
  return depth == kDeepestWalk || holdsAny(list, [&](HastenList* row) {
           return row->references != 1 || mayShareRows(row, depth + 1);
         });
}

} // namespace

bool hasten_has_own_rows(HastenList* list) { return !mayShareRows(list, 0); }

bool hasten_natives_are_apart(HastenList* a, HastenList* b) {
  int64_t steps = 0;
  return !mayReach(a, b, 0, steps) && !mayReach(b, a, 0, steps);
}
