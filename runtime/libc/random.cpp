// Seeding the Mersenne Twister, as `random.seed` does.
#include "runtime/common/random.h"

#include "runtime/libc/big_ints.h"
#include "runtime/standalone_library.h"

#include <algorithm>
#include <cmath>
#include <sys/random.h>

using namespace hasten::runtime;

namespace {

struct Generator {
  Twister twister;
  /// Each pair of draws makes two normal values. NaN while there is no second.
  double spareGauss;
};

/// `keyAt` gives each of the key's `count` words.
void seedWith(Twister& twister, int count, auto keyAt) {
  constexpr int kWords = Twister::kWords;
  uint32_t* words = twister.words;
  const auto spread = [&](int i) { return words[i - 1] ^ words[i - 1] >> 30; };
  words[0] = 19650218;
  for (int i = 1; i < kWords; ++i) words[i] = 1812433253U * spread(i) + i;
  int i = 1;
  const auto store = [&](uint32_t word) {
    words[i] = word;
    if (++i == kWords) words[0] = word, i = 1;
  };
  for (int round = 0; round < std::max(kWords, count); ++round)
    store((words[i] ^ spread(i) * 1664525U) + keyAt(round % count) + round % count);
  for (int round = 1; round < kWords; ++round) store((words[i] ^ spread(i) * 1566083941U) - i);
  words[0] = 1U << 31;
  twister.next = kWords;
}

} // namespace

void hasten_random_seed(PyObject* generator, PyObject* seed) {
  as<Generator>(generator)->spareGauss = NAN;
  Twister& twister = as<Generator>(generator)->twister;
  if (seed == Py_None) {
    uint32_t key[16] = {uint32_t(hasten_read_clock(0))};
    getrandom(key + 1, sizeof key - sizeof *key, GRND_NONBLOCK);
    return seedWith(twister, std::size(key), [&](int index) { return key[index]; });
  }
  const HastenInt number = valueOfInt(seed);
  seedWith(twister, std::max(int((hasten_bit_length(number) + 31) / 32), 1),
           [&](int index) { return wordOfInt(number, index); });
}

PyObject* hasten_random_new(PyObject* seed) {
  PyObject* generator = allocate(ObjectKind::Token, sizeof(Generator));
  if (generator) hasten_random_seed(generator, seed);
  return generator;
}

PyObject* hasten_random_default() {
  static Generator generator;
  PyObject* object = &generator.twister.base;
  if (object->ob_refcnt == 0) *object = {kImmortal, ObjectKind::Token}, hasten_random_seed(object, Py_None);
  return newReference(object);
}

double hasten_random_gauss(PyObject* generator) {
  double& spare = as<Generator>(generator)->spareGauss;
  if (!std::isnan(spare)) return std::exchange(spare, NAN);
  return drawNormalPair(generator, spare);
}

int64_t hasten_random_state_at(PyObject* generator, int64_t index) {
  const Twister& twister = as<Generator>(generator)->twister;
  return index == Twister::kWords ? twister.next : twister.words[index];
}

void hasten_random_set_state_at(PyObject* generator, int64_t index, int64_t word) {
  Twister& twister = as<Generator>(generator)->twister;
  if (index == Twister::kWords)
    twister.next = int(word);
  else
    twister.words[index] = uint32_t(word);
}

double hasten_random_swap_spare(PyObject* generator, double spare) {
  return std::exchange(as<Generator>(generator)->spareGauss, spare);
}
