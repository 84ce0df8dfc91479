// Tagged ints. A small value is twice the number, so most operations need no untagging, and overflowing
// 64 bits is the same as leaving the small range.
#include "runtime/core/host.h"
#include "runtime/core/tagged.h"

using namespace hasten::runtime;

void hasten_retain_tagged(HastenInt value) {
  if (!isSmall(value)) [[unlikely]]
    host::retainBig(value);
}

void hasten_release_tagged(HastenInt value) {
  if (!isSmall(value)) [[unlikely]]
    host::releaseBig(value);
}

HastenInt hasten_int_add(HastenInt a, HastenInt b) {
  int64_t sum;
  if (areSmall(a, b) && !__builtin_add_overflow(int64_t(a), int64_t(b), &sum)) return sum;
  return host::bigArithmetic(Operator::Add, a, b);
}

HastenInt hasten_int_sub(HastenInt a, HastenInt b) {
  int64_t difference;
  if (areSmall(a, b) && !__builtin_sub_overflow(int64_t(a), int64_t(b), &difference)) return difference;
  return host::bigArithmetic(Operator::Subtract, a, b);
}

HastenInt hasten_int_mul(HastenInt a, HastenInt b) {
  int64_t product;
  if (areSmall(a, b) && !__builtin_mul_overflow(untagSmall(a), int64_t(b), &product)) return product;
  return host::bigArithmetic(Operator::Multiply, a, b);
}

HastenInt hasten_int_floordiv(HastenInt a, HastenInt b) {
  // Only the least value divided by -1 leaves the range.
  if (areSmall(a, b) && a != tagSmall(-kSmallLimit))
    return tagSmall(floorDivide(untagSmall(a), untagSmall(b)));
  return host::bigArithmetic(Operator::FloorDivide, a, b);
}

HastenInt hasten_int_mod(HastenInt a, HastenInt b) {
  if (areSmall(a, b)) return tagSmall(floorModulo(untagSmall(a), untagSmall(b)));
  return host::bigArithmetic(Operator::Modulo, a, b);
}

HastenInt hasten_int_and(HastenInt a, HastenInt b) {
  return areSmall(a, b) ? a & b : host::bigArithmetic(Operator::And, a, b);
}

HastenInt hasten_int_or(HastenInt a, HastenInt b) {
  return areSmall(a, b) ? a | b : host::bigArithmetic(Operator::Or, a, b);
}

HastenInt hasten_int_xor(HastenInt a, HastenInt b) {
  return areSmall(a, b) ? a ^ b : host::bigArithmetic(Operator::Xor, a, b);
}

HastenInt hasten_int_shl(HastenInt a, HastenInt b) {
  if (areSmall(a, b) && b < tagSmall(64)) {
    const int64_t count = untagSmall(b);
    if (int64_t(a << count) >> count == int64_t(a)) return a << count;
  }
  return host::bigArithmetic(Operator::ShiftLeft, a, b);
}

HastenInt hasten_int_shr(HastenInt a, HastenInt b) {
  if (areSmall(a, b)) return tagSmall(untagSmall(a) >> (b < tagSmall(63) ? untagSmall(b) : 63));
  return host::bigArithmetic(Operator::ShiftRight, a, b);
}

bool hasten_int_eq(HastenInt a, HastenInt b) { return isSmall(a & b) ? a == b : host::bigCompare(a, b) == 0; }

bool hasten_int_lt(HastenInt a, HastenInt b) {
  return areSmall(a, b) ? int64_t(a) < int64_t(b) : host::bigCompare(a, b) < 0;
}

bool hasten_int_below(HastenInt a, HastenInt b) {
  if (areSmall(a, b)) [[likely]]
    return a < b;
  return !hasten_int_lt(a, 0) && host::bigCompare(a, b) < 0;
}

double hasten_int_to_float(HastenInt value) {
  return isSmall(value) ? static_cast<double>(untagSmall(value)) : host::bigToFloat(value);
}

HastenInt hasten_int_from_float(double value) {
  if (__builtin_fabs(value) < static_cast<double>(kSmallLimit)) return tagSmall(static_cast<int64_t>(value));
  return host::bigFromFloat(value);
}

HastenInt hasten_int_from_i64(int64_t value) {
  return fitsSmall(value) ? tagSmall(value) : host::bigFromWords(value, value >> 63);
}

HastenInt hasten_int_from_i128(uint64_t low, int64_t high) {
  return high == int64_t(low) >> 63 && fitsSmall(int64_t(low)) ? tagSmall(int64_t(low))
                                                               : host::bigFromWords(low, high);
}

int64_t hasten_int_to_i64(HastenInt value) {
  return isSmall(value) ? untagSmall(value) : static_cast<int64_t>(host::bigLowBits(value));
}

int64_t hasten_int_high_i64(HastenInt value) {
  return isSmall(value) ? int64_t(value) >> 63 : static_cast<int64_t>(host::bigLowBits(value) >> 64);
}
