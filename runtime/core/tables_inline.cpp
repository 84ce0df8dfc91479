// What dicts and sets keep of a hash.
#include "runtime/core/tables.h"

using namespace hasten::runtime::tables;

int64_t hasten_dict_code(int64_t hash) {
  return static_cast<int64_t>((hash ^ ((hash >> 31) * 0x9e3779b97f4a7c15 >> 33)) & INT32_MAX);
}

int64_t hasten_set_code(int64_t hash) {
  // Two hashes, which no number has, would look like the marks. They pass for others that start alike.
  const int64_t code = hash ^ kSetDisguise;
  return holdsKey(code) ? code : code | INT64_MIN;
}

// The low bit is for kSetPassed, and the next one tells the code from the marks.
int64_t hasten_set_loose_code(int64_t hash) { return hash << 2 | 2; }

int64_t hasten_set_loose_step(int64_t code) { return looseStep(code); }
