// As much of the runtime as the backend's tests need. A big int is a leaked __int128.
#include "tests/unit/llvm/runtime/stand_in.h"

#include "runtime/runtime.h"

#include <cstdlib>

namespace {

Exchange& exchangeOf(HastenThread* thread) { return *static_cast<Exchange*>(thread->frame); }

HastenInt makeInt(__int128 value) {
  if (value >= -(INT64_C(1) << 62) && value < INT64_C(1) << 62) return static_cast<HastenInt>(value) << 1;
  auto* big = static_cast<__int128*>(std::malloc(sizeof value));
  *big = value;
  return reinterpret_cast<HastenInt>(big) | 1;
}

__int128 valueOf(HastenInt tagged) {
  return tagged & 1 ? *reinterpret_cast<__int128*>(tagged - 1) : static_cast<int64_t>(tagged) >> 1;
}

} // namespace

int64_t exitCount = 0;

extern "C" {

[[gnu::visibility("default")]] void* hasten_open() { return const_cast<HastenProgram*>(&hasten_program); }

__int128 hasten_test_input(HastenThread* thread, int64_t index) { return exchangeOf(thread).inputs[index]; }
void hasten_test_output(HastenThread* thread, __int128 value) {
  Exchange& exchange = exchangeOf(thread);
  exchange.outputs[exchange.outputCount++] = value;
  exchange.exits = exitCount;
}
double hasten_test_get_real(HastenThread* thread) { return exchangeOf(thread).real; }
void hasten_test_set_real(HastenThread* thread, double value) { exchangeOf(thread).real = value; }

void hasten_no_memory() { std::abort(); }
void hasten_count_exit() { ++exitCount; }

HastenInt hasten_int_add(HastenInt a, HastenInt b) { return makeInt(valueOf(a) + valueOf(b)); }
HastenInt hasten_int_from_i64(int64_t value) { return makeInt(value); }
HastenInt hasten_int_from_i128(uint64_t low, int64_t high) { return makeInt(__int128{high} << 64 | low); }
int64_t hasten_int_to_i64(HastenInt value) { return static_cast<int64_t>(valueOf(value)); }
int64_t hasten_int_high_i64(HastenInt value) { return static_cast<int64_t>(valueOf(value) >> 64); }

HastenList* hasten_list_new(const HastenLayout* layout, int64_t capacity) {
  auto* list = static_cast<HastenList*>(std::malloc(sizeof(HastenList)));
  *list = {1, layout, 0, capacity, static_cast<char*>(std::malloc(capacity * layout->stride))};
  return list;
}

int32_t hasten_list_grow(HastenList* list, int64_t needed) {
  list->capacity = needed + 2;
  void* data = std::realloc(list->data, list->capacity * list->layout->stride);
  if (!data) return -1;
  list->data = static_cast<char*>(data);
  return 0;
}
}
