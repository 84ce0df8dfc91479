// The cursor, the streams' numbers, and the look at firmware's exception after each call.
#include "runtime/bare.h"
#include "runtime/bare/crossing.h"
#include "runtime/bare/device_words.h"
#include "runtime/bare/stream.h"

#include <bit>

using namespace hasten::runtime;

namespace {

volatile uint32_t* cursorWord(int64_t offset) { return now + uint32_t(offset) / 4; }

} // namespace

int64_t hasten_read_cursor() { return now_mu(); }
void hasten_write_cursor(int64_t time) { at_mu(time); }
void hasten_advance_cursor(int64_t duration) { delay_mu(duration); }

int64_t hasten_read_pinned_cursor(int64_t lowOffset) {
  const uint64_t high = *cursorWord(0);
  return int64_t(high << 32 | *cursorWord(lowOffset));
}

// The hardware takes the new time when it sees the low word.
void hasten_write_pinned_cursor(int64_t lowOffset, int64_t time) {
  __atomic_store_n(cursorWord(0), uint32_t(time >> 32), __ATOMIC_SEQ_CST);
  __atomic_store_n(cursorWord(lowOffset), uint32_t(time), __ATOMIC_SEQ_CST);
}

void hasten_advance_pinned_cursor(int64_t lowOffset, int64_t duration) {
  hasten_write_pinned_cursor(lowOffset, hasten_read_pinned_cursor(lowOffset) + duration);
}

int32_t hasten_check_device() {
  const void* variable = &hasten_device_exception;
  if (!variable || wordAt(variable) == 0) [[likely]]
    return 0;
  return raiseFromDevice(), -1;
}

void hasten_put_int(int64_t value, int64_t size) { outgoing.append(&value, size); }
void hasten_put_float(double value) { outgoing.append(&value, sizeof value); }

int64_t hasten_get_int(int64_t size) {
  int64_t value = 0;
  __builtin_memcpy(&value, nextToRead, size);
  nextToRead += size;
  return value;
}

double hasten_get_float() { return std::bit_cast<double>(hasten_get_int(sizeof(double))); }

int64_t hasten_word_at(int64_t address, int64_t index) {
  return int64_t(wordAt(reinterpret_cast<const void*>(address), index));
}

int64_t hasten_count_references(HastenList* value) { return value->references; }
