// The slow paths of tagged ints. A big int is an exact PyLongObject.
#include "runtime/cpython/objects.h"

#include "runtime/core/host.h"

#include <optional>

namespace hasten::runtime {
namespace {

using Wide = __int128_t;

/// Two ints of so many digits can be added in 128 bits.
constexpr Py_ssize_t kMostWideDigits = 126 / PyLong_SHIFT;

/// Consumes the result of a call that may have failed.
HastenInt adopt(PyObject* number) {
  if (!number) return kHastenIntError;
  if (Py_ABS(signedDigitCount(number)) > 62 / PyLong_SHIFT + 1) return tagBig(number);
  const Ref owner(number);
  return hasten_unbox_int(number);
}

HastenInt fromWide(Wide value) {
  if (value >= -kSmallLimit && value < kSmallLimit) return tagSmall(static_cast<int64_t>(value));
  __uint128_t magnitude = value < 0 ? -__uint128_t(value) : value;
  const auto high = uint64_t(magnitude >> 64);
  const int bits = high != 0 ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll(uint64_t(magnitude));
  const Py_ssize_t count = (bits + PyLong_SHIFT - 1) / PyLong_SHIFT;
  PyObject* number = blankInt(count, value < 0);
  if (!number) return kHastenIntError;
  for (Py_ssize_t i = 0; i < count; ++i, magnitude >>= PyLong_SHIFT)
    const_cast<digit*>(digitsOf(number))[i] = magnitude & PyLong_MASK;
  return tagBig(number);
}

bool isWide(HastenInt value) {
  return isSmall(value) || Py_ABS(signedDigitCount(untagBig(value))) <= kMostWideDigits;
}

/// The low 128 bits of any int.
Wide lowBits(HastenInt value) { return isSmall(value) ? untagSmall(value) : Wide(host::bigLowBits(value)); }

/// The divisor is positive, and small enough for a remainder and a digit to fit a word.
int64_t remainderOf(PyObject* number, uint64_t divisor) {
  const Py_ssize_t count = signedDigitCount(number);
  uint64_t rest = 0;
  for (Py_ssize_t i = Py_ABS(count); i-- > 0;) rest = (rest << PyLong_SHIFT | digitsOf(number)[i]) % divisor;
  return int64_t(count < 0 && rest != 0 ? divisor - rest : rest);
}

bool fitsWord(Wide value) { return value == int64_t(value); }

/// The result, where machine arithmetic can find it.
std::optional<Wide> computeWide(Operator op, HastenInt a, HastenInt b) {
  const bool bIsNatural = isSmall(b) && untagSmall(b) >= 0;
  if (op == Operator::And && bIsNatural) return lowBits(a) & untagSmall(b);
  if (op == Operator::Modulo && !isSmall(a) && bIsNatural && untagSmall(b) >> (64 - PyLong_SHIFT) == 0)
    return remainderOf(untagBig(a), untagSmall(b));
  if (!isWide(a) || !isWide(b)) return std::nullopt;
  const Wide x = lowBits(a);
  const Wide y = lowBits(b);
  switch (op) {
  case Operator::Add: return x + y;
  case Operator::Subtract: return x - y;
  case Operator::Multiply: return fitsWord(x) && fitsWord(y) ? std::optional(x * y) : std::nullopt;
  case Operator::And: return x & y;
  case Operator::Or: return x | y;
  case Operator::Xor: return x ^ y;
  case Operator::ShiftLeft: return fitsWord(x) && y < 64 ? std::optional(x << y) : std::nullopt;
  case Operator::ShiftRight: return x >> (y < 127 ? y : 127);
  default: return std::nullopt;
  }
}

binaryfunc slotOf(Operator op) {
  const PyNumberMethods& methods = *PyLong_Type.tp_as_number;
  switch (op) {
  case Operator::Add: return methods.nb_add;
  case Operator::Subtract: return methods.nb_subtract;
  case Operator::Multiply: return methods.nb_multiply;
  case Operator::FloorDivide: return methods.nb_floor_divide;
  case Operator::Modulo: return methods.nb_remainder;
  case Operator::ShiftLeft: return methods.nb_lshift;
  case Operator::ShiftRight: return methods.nb_rshift;
  case Operator::And: return methods.nb_and;
  case Operator::Or: return methods.nb_or;
  case Operator::Xor: return methods.nb_xor;
  default: Py_FatalError("hasten: not an operator of tagged ints");
  }
}

} // namespace

HastenInt unboxWideInt(PyObject* number) {
  const Py_ssize_t count = signedDigitCount(number);
  constexpr Py_ssize_t kMostDigits = 62 / PyLong_SHIFT + 1;
  if (count >= -kMostDigits && count <= kMostDigits) {
    const auto value = static_cast<__int128_t>(host::bigLowBits(tagBig(number)));
    if (value >= -kSmallLimit && value < kSmallLimit) return tagSmall(static_cast<int64_t>(value));
  }
  host::holdGil();
  return tagBig(Py_NewRef(number));
}

void host::retainBig(HastenInt value) {
  holdGil();
  Py_INCREF(untagBig(value));
}

void host::releaseBig(HastenInt value) {
  holdGil();
  Py_DECREF(untagBig(value));
}

HastenInt host::bigArithmetic(Operator op, HastenInt a, HastenInt b) {
  holdGil();
  if (const std::optional<Wide> result = computeWide(op, a, b)) return fromWide(*result);
  const Ref boxedA(isSmall(a) ? PyLong_FromLongLong(untagSmall(a)) : nullptr);
  const Ref boxedB(isSmall(b) ? PyLong_FromLongLong(untagSmall(b)) : nullptr);
  PyObject* left = isSmall(a) ? boxedA.get() : untagBig(a);
  PyObject* right = isSmall(b) ? boxedB.get() : untagBig(b);
  return left && right ? adopt(slotOf(op)(left, right)) : kHastenIntError;
}

HastenInt host::bigFromWords(uint64_t low, int64_t high) {
  holdGil();
  if (!observe(lastResort)) renewLastResort();
  HastenInt result;
  while ((result = fromWide(Wide(__uint128_t(high) << 64 | low))) == kHastenIntError) spendLastResort();
  return result;
}

HastenInt host::bigFromFloat(double value) {
  holdGil();
  return adopt(PyLong_FromDouble(value));
}

int host::bigCompare(HastenInt a, HastenInt b) {
  // Every big int has more digits than the 0 that stands for a small one here.
  const Py_ssize_t countA = isSmall(a) ? 0 : signedDigitCount(untagBig(a));
  const Py_ssize_t countB = isSmall(b) ? 0 : signedDigitCount(untagBig(b));
  if (countA != countB) return countA < countB ? -1 : 1;
  const digit* digitsA = digitsOf(untagBig(a));
  const digit* digitsB = digitsOf(untagBig(b));
  for (Py_ssize_t i = Py_ABS(countA); i-- > 0;)
    if (digitsA[i] != digitsB[i]) return (digitsA[i] < digitsB[i]) == (countA > 0) ? -1 : 1;
  return 0;
}

double host::bigToFloat(HastenInt value) {
  holdGil();
  return PyLong_AsDouble(untagBig(value));
}

__uint128_t host::bigLowBits(HastenInt value) {
  const Py_ssize_t count = signedDigitCount(untagBig(value));
  const digit* digits = digitsOf(untagBig(value));
  __uint128_t bits = 0;
  for (Py_ssize_t i = Py_MIN(Py_ABS(count), 128 / PyLong_SHIFT + 1); i-- > 0;)
    bits = bits << PyLong_SHIFT | digits[i];
  return count < 0 ? -bits : bits;
}

} // namespace hasten::runtime
