#include "runtime/common/random.h"

#include <cmath>

using namespace hasten::runtime;

namespace {

uint32_t twisted(uint32_t word, uint32_t next, uint32_t distant) {
  const uint32_t joined = (word & 0x80000000U) | (next & 0x7fffffffU);
  return distant ^ (joined >> 1) ^ (-(joined & 1) & 0x9908b0dfU);
}

} // namespace

void hasten::runtime::twist(Twister& twister) {
  constexpr int kCount = Twister::kWords, kAhead = 397, kBehind = kCount - kAhead;
  uint32_t* words = twister.words;
  // With no index that wraps, both loops vectorize.
  for (int i = 0; i < kBehind; ++i) words[i] = twisted(words[i], words[i + 1], words[i + kAhead]);
  for (int i = kBehind; i < kCount - 1; ++i) words[i] = twisted(words[i], words[i + 1], words[i - kBehind]);
  words[kCount - 1] = twisted(words[kCount - 1], words[0], words[kAhead - 1]);
  twister.next = 0;
}

double hasten::runtime::drawNormalPair(PyObject* generator, double& second) {
  const double angle = hasten_random_float(generator) * (2 * M_PI);
  const double radius = sqrt(-2.0 * log(1.0 - hasten_random_float(generator)));
  second = sin(angle) * radius;
  return cos(angle) * radius;
}
