// CPython's hashes, as they are under PYTHONHASHSEED=0, so that sets have its order.
#include "runtime/common/hashes.h"

#include "runtime/common/characters.h"

#include <bit>
#include <cmath>

using namespace hasten::runtime;

namespace {

/// SipHash-1-3, with a key of zeros.
uint64_t sipHash(const uint8_t* data, size_t size) {
  uint64_t a = 0x736f6d6570736575, b = 0x646f72616e646f6d, c = 0x6c7967656e657261, d = 0x7465646279746573;
  const auto round = [&] {
    a += b, b = std::rotl(b, 13) ^ a, a = std::rotl(a, 32);
    c += d, d = std::rotl(d, 16) ^ c;
    a += d, d = std::rotl(d, 21) ^ a;
    c += b, b = std::rotl(b, 17) ^ c, c = std::rotl(c, 32);
  };
  const auto absorb = [&](uint64_t word) { d ^= word, round(), a ^= word; };
  uint64_t last = uint64_t{size} << 56;
  for (uint64_t word; size >= 8; data += 8, size -= 8) memcpy(&word, data, 8), absorb(word);
  for (size_t i = 0; i < size; ++i) last |= uint64_t{data[i]} << 8 * i;
  absorb(last);
  c ^= 0xff, round(), round(), round();
  return a ^ b ^ c ^ d;
}

int64_t usable(int64_t hash) { return hash == -1 ? -2 : hash; }

} // namespace

int64_t hasten::runtime::charHashes[kCachedCharHashes];

int64_t host::hashStr(PyObject* object) {
  const Characters text(object);
  return as<PyASCIIObject>(object)->hash =
             text.length == 0 ? 0 : usable(int64_t(sipHash(text.data, text.length * text.width)));
}

int64_t hasten::runtime::hashCharUncached(int64_t codePoint) {
  // The machine is little-endian.
  const size_t width = codePoint <= 0xff ? 1 : codePoint <= 0xffff ? 2 : 4;
  const int64_t hash = usable(int64_t(sipHash(reinterpret_cast<const uint8_t*>(&codePoint), width)));
  if (codePoint < kCachedCharHashes) charHashes[codePoint] = hash;
  return hash;
}

// None's is that of CPython 3.12 and later.
int64_t hasten_hash_builtin(PyObject* value) {
  return value == Py_None ? 0xfca86420 : hasten_hash_str(value);
}

// The number modulo 2**61 - 1, where a power of two is a rotation.
int64_t hasten_hash_float(double value) {
  constexpr int kBits = 61, kMantissaBits = 53;
  constexpr int64_t kOfInfinity = 314159;
  if (!std::isfinite(value)) return std::isnan(value) ? 0 : value > 0 ? kOfInfinity : -kOfInfinity;
  int exponent;
  const auto mantissa = uint64_t(ldexp(frexp(std::fabs(value), &exponent), kMantissaBits));
  const int turn = ((exponent - kMantissaBits) % kBits + kBits) % kBits;
  const auto size = int64_t((mantissa << turn & ((uint64_t{1} << kBits) - 1)) | mantissa >> (kBits - turn));
  return usable(value < 0 ? -size : size);
}
