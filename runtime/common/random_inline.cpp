#include "runtime/common/random.h"

using namespace hasten::runtime;

namespace {

int64_t drawWord(PyObject* generator) {
  Twister& twister = *as<Twister>(generator);
  if (twister.next >= Twister::kWords) [[unlikely]]
    twist(twister);
  uint32_t word = twister.words[twister.next++];
  word ^= word >> 11;
  word ^= (word << 7) & 0x9d2c5680U;
  word ^= (word << 15) & 0xefc60000U;
  return word ^ (word >> 18);
}

} // namespace

int64_t hasten_random_word(PyObject* generator) {
  const ObjectLock lock(generator);
  return drawWord(generator);
}

double hasten_random_float(PyObject* generator) {
  const ObjectLock lock(generator);
  const int64_t high = drawWord(generator) >> 5;
  const int64_t low = drawWord(generator) >> 6;
  return static_cast<double>((high << 26) | low) * 0x1p-53;
}

int64_t hasten_random_below(PyObject* generator, int64_t bound) {
  const int bits = 64 - __builtin_clzll(bound);
  const ObjectLock lock(generator);
  for (;;) {
    int64_t drawn = drawWord(generator);
    if (bits <= 32) [[likely]]
      drawn >>= 32 - bits;
    else
      drawn |= drawWord(generator) >> (64 - bits) << 32;
    if (drawn < bound) return drawn;
  }
}
