// The slow paths of tagged ints. An int object of any size has a BigNumber, and a big tagged int points to
// one.
#include "runtime/libc/big_ints.h"

#include "runtime/common/characters.h"
#include "runtime/core/host.h"
#include "runtime/libc/big_number.h"
#include "runtime/libc/long_division.h"
#include "runtime/standalone_library.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace hasten::runtime {
namespace {

using SignedLimb = boost::multiprecision::signed_limb_type;

struct IntObject {
  PyObject base;
  BigNumber number;
};

struct IntMember {
  IntObject base;
  MemberLabel label;
};

BigNumber& numberIn(PyObject* object) { return as<IntObject>(object)->number; }

/// A tagged int as the library's number. It borrows that of a big one, and never allocates.
class Operand {
public:
  explicit Operand(HastenInt value)
      : own_(SignedLimb{isSmall(value) ? untagSmall(value) : 0}),
        number_(isSmall(value) ? own_ : numberIn(untagBig(value))) {}
  Operand(const Operand&) = delete;

  const BigNumber& operator*() const { return number_; }
  const BigNumber* operator->() const { return &number_; }

private:
  BigNumber own_;
  const BigNumber& number_;
};

std::span<const Limb> limbsOf(const BigNumber& number) { return {number.limbs(), number.size()}; }

Limb limbAt(const BigNumber& number, size_t place) {
  return place < number.size() ? number.limbs()[place] : 0;
}

/// Those of the magnitude, from bit `start` up.
Limb bitsFrom(const BigNumber& number, size_t start) {
  const size_t place = start / kLimbBits;
  return Limb((__uint128_t{limbAt(number, place + 1)} << kLimbBits | limbAt(number, place)) >>
              start % kLimbBits);
}

int64_t bitLength(const BigNumber& number) {
  const auto last = int64_t(number.size() - 1);
  return last * kLimbBits + std::bit_width(number.limbs()[last]);
}

bool isSmallNumber(const BigNumber& number) {
  return number.size() == 1 && number.limbs()[0] < Limb{kSmallLimit} + number.sign();
}

HastenInt smallOf(const BigNumber& number) {
  const auto size = int64_t(number.limbs()[0]);
  return tagSmall(number.sign() ? -size : size);
}

PyObject* box(BigNumber&& number) {
  PyObject* object = allocate(ObjectKind::Int, sizeof(IntObject));
  if (object) new (&numberIn(object)) BigNumber(std::move(number));
  return object;
}

HastenInt finish(BigNumber&& number) {
  if (isSmallNumber(number)) return smallOf(number);
  PyObject* object = box(std::move(number));
  return object ? tagBig(object) : kHastenIntError;
}

/// The int that `write` puts in its argument, which starts as 0. It has at most `bits`, and no number that
/// `write` makes on the way has more than `workingBits`.
HastenInt compute(int64_t bits, int64_t workingBits, auto write) {
  const Reserve reserve(workingBits);
  if (!reserve) return raiseNoMemory(), kHastenIntError;
  BigNumber result;
  // The library would otherwise make room for a last carry by growing fourfold.
  const auto limbs = unsigned((bits + kLimbBits - 1) / kLimbBits);
  if (limbs > result.capacity()) result.resize(limbs, limbs), result.resize(1, 1);
  write(result);
  return reserve ? finish(std::move(result)) : (raiseNoMemory(), kHastenIntError);
}

HastenInt compute(int64_t bits, auto write) { return compute(bits, bits, write); }

void divideMagnitudes(const BigNumber& a, const BigNumber& b, BigNumber* quotient, BigNumber& rest) {
  if (a.size() < b.size()) return void(rest = a);
  if (quotient) quotient->resize(a.size() - b.size() + 1, a.size() - b.size() + 1);
  Limb* digits = quotient ? quotient->limbs() : nullptr;
  if (b.size() == 1) {
    rest = divideByWord(limbsOf(a), b.limbs()[0], digits);
  } else {
    rest = a;
    divideByWords({rest.limbs(), rest.size()}, limbsOf(b), digits);
    rest.normalize();
  }
  if (quotient) quotient->normalize();
}

/// Python's `//` and `%`, into numbers that are 0.
void divideDown(const BigNumber& a, const BigNumber& b, BigNumber* quotient, BigNumber& rest) {
  divideMagnitudes(a, b, quotient, rest);
  if (quotient) quotient->sign(a.sign() != b.sign());
  rest.sign(a.sign());
  if (a.sign() == b.sign() || eval_is_zero(rest)) return;
  if (quotient) eval_subtract(*quotient, Limb{1});
  eval_add(rest, b);
}

void shiftLeft(BigNumber& result, const BigNumber& number, int64_t count) {
  result = number;
  eval_left_shift(result, count);
}

/// Rounds toward zero, unlike the library.
void shiftMagnitudeRight(BigNumber& result, const BigNumber& number, int64_t count) {
  const auto limbs = unsigned(std::max<int64_t>((bitLength(number) - count + kLimbBits - 1) / kLimbBits, 1));
  result.resize(limbs, limbs);
  for (size_t i = 0; i < limbs; ++i) result.limbs()[i] = bitsFrom(number, count + i * kLimbBits);
  result.sign(number.sign());
}

bool hasBitsBelow(const BigNumber& number, int64_t place) {
  const Limb* limbs = number.limbs();
  const Limb* last = limbs + number.size() - 1;
  const Limb* lowest = std::find_if(limbs, last, std::identity());
  return *lowest != 0 && (lowest - limbs) * kLimbBits + std::countr_zero(*lowest) < place;
}

HastenInt shiftedRight(const BigNumber& number, int64_t count) {
  return compute(std::max<int64_t>(bitLength(number) - count, 0) + 1, [&](BigNumber& result) {
    shiftMagnitudeRight(result, number, count);
    if (number.sign() && hasBitsBelow(number, count)) eval_subtract(result, Limb{1});
  });
}

HastenInt shiftedLeft(const BigNumber& number, int64_t count) {
  const int64_t bits = int64_t(number.size()) * kLimbBits + count;
  return compute(bits, [&](BigNumber& result) { shiftLeft(result, number, count); });
}

HastenInt shifted(Operator op, HastenInt a, HastenInt b) {
  const int64_t count = isSmall(b) ? untagSmall(b) : kSmallLimit;
  if (op == Operator::ShiftRight) return shiftedRight(*Operand(a), count);
  if (a == 0) return 0;
  if (hasten_bit_length(b) > 66)
    return raise(Error::OverflowError, "too many digits in integer"), kHastenIntError;
  return shiftedLeft(*Operand(a), count);
}

/// The nearest float to the magnitude times 2 ** `exponent`. With `isInexact` the true value is a little
/// larger.
double rounded(const BigNumber& number, int64_t exponent, bool isInexact) {
  const int64_t bits = bitLength(number);
  // A subnormal result has fewer.
  const int64_t kept = std::min<int64_t>(DBL_MANT_DIG, bits + exponent - (DBL_MIN_EXP - DBL_MANT_DIG));
  const int64_t dropped = std::clamp<int64_t>(bits - kept, 0, bits + 1);
  Limb head = bitsFrom(number, dropped);
  if (dropped > 0 && bitsFrom(number, dropped - 1) % 2 == 1 &&
      (isInexact || hasBitsBelow(number, dropped - 1) || head % 2 == 1))
    ++head;
  return scalbln(double(head), exponent + dropped);
}

constexpr char kDigits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

/// Each of these writes digits in front of `end`, perhaps with leading zeros, and gives the first.
char* spellByBits(const BigNumber& number, unsigned base, char* end) {
  for (int64_t start = 0; start == 0 || start < bitLength(number); start += std::countr_zero(base))
    *--end = kDigits[bitsFrom(number, start) & (base - 1)];
  return end;
}

/// `room` is for a copy of the limbs, which it divides in place.
char* spellInDecimal(const BigNumber& number, Limb* room, char* end) {
  constexpr Limb kGroup = 10'000'000'000'000'000'000U;
  constexpr int kGroupDigits = 19;
  std::ranges::copy(limbsOf(number), room);
  for (size_t count = number.size(); count > 0;) {
    Limb rest = divideByWord({room, count}, kGroup, room);
    for (int i = 0; i < kGroupDigits; ++i, rest /= 10) *--end = kDigits[rest % 10];
    count -= room[count - 1] == 0;
  }
  return end;
}

} // namespace

void freeInt(PyObject* object) { std::destroy_at(&numberIn(object)); }

HastenInt valueOfInt(PyObject* object) {
  return isSmallNumber(numberIn(object)) ? smallOf(numberIn(object)) : tagBig(object);
}

const MemberLabel* labelOf(PyObject* object) {
  return object->kind == ObjectKind::Int && object->width != 0 ? &as<IntMember>(object)->label : nullptr;
}

bool isNegative(HastenInt value) { return isSmall(value) ? untagSmall(value) < 0 : Operand(value)->sign(); }

uint32_t wordOfInt(HastenInt value, int64_t index) { return uint32_t(bitsFrom(*Operand(value), 32 * index)); }

HastenInt intFromDigits(std::string_view digits, int base, bool isNegative) {
  return compute(std::ssize(digits) * std::bit_width(base - 1U) + 1, [&](BigNumber& result) {
    for (size_t next = 0; next < digits.size();) {
      Limb group = 0, scale = 1;
      for (const Limb most = UINT64_MAX / base; next < digits.size() && scale <= most; scale *= base) {
        const char digit = digits[next++];
        group = group * base + (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
      }
      eval_multiply(result, scale);
      eval_add(result, group);
    }
    result.sign(isNegative);
  });
}

PyObject* digitsOfInt(HastenInt value, int base) {
  const auto refuse = [] {
    return raise(
        Error::ValueError,
        "Exceeds the limit (%d digits) for integer string conversion; use sys.set_int_max_str_digits() "
        "to increase the limit",
        mostDigits);
  };
  const Operand number(value);
  const int64_t bits = bitLength(*number);
  const bool isLimited = base == 10 && mostDigits != 0;
  if (isLimited && bits / 4 > mostDigits) return refuse();
  // The limbs to divide come first, and the digits are written from the end.
  constexpr int kMostLeadingZeros = 20;
  const Ref room(hasten_bytes_blank(int64_t((*number).size() * sizeof(Limb)) + bits + kMostLeadingZeros));
  if (!room) return nullptr;
  char* end = PyBytes_AS_STRING(room) + PyBytes_GET_SIZE(room);
  auto* limbs = reinterpret_cast<Limb*>(PyBytes_AS_STRING(room));
  const char* first = base == 10 ? spellInDecimal(*number, limbs, end) : spellByBits(*number, base, end);
  while (end - first > 1 && *first == '0') ++first;
  return isLimited && end - first > mostDigits ? refuse() : makeAscii({first, end});
}

void host::retainBig(HastenInt value) { newReference(untagBig(value)); }
void host::releaseBig(HastenInt value) { hasten_release_object(untagBig(value)); }

HastenInt host::bigArithmetic(Operator op, HastenInt left, HastenInt right) {
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight) return shifted(op, left, right);
  const Operand first(left), second(right);
  const BigNumber &a = *first, &b = *second;
  const int64_t longer = std::max(bitLength(a), bitLength(b)) + 1;
  if (op == Operator::Multiply)
    return compute(int64_t(a.size() + b.size()) * kLimbBits,
                   [&](BigNumber& result) { eval_multiply(result, a, b); });
  if (op == Operator::FloorDivide || op == Operator::Modulo)
    return compute(0, longer, [&](BigNumber& result) {
      BigNumber rest;
      divideDown(a, b, op == Operator::FloorDivide ? &result : nullptr, rest);
      // A copy is no larger than it has to be.
      if (op == Operator::Modulo) result = rest;
    });
  return compute(longer, [&](BigNumber& result) {
    if (op == Operator::Add) return eval_add(result, a, b);
    if (op == Operator::Subtract) return eval_subtract(result, a, b);
    result = a;
    if (op == Operator::And) return eval_bitwise_and(result, b);
    return op == Operator::Or ? eval_bitwise_or(result, b) : eval_bitwise_xor(result, b);
  });
}

HastenInt host::bigFromWords(uint64_t low, int64_t high) {
  const LastResort lastResort;
  const __uint128_t bits = __uint128_t(high) << 64 | low;
  BigNumber number;
  number = high < 0 ? -bits : bits;
  number.sign(high < 0);
  const HastenInt result = finish(std::move(number));
  if (result == kHastenIntError) hasten_no_memory();
  return result;
}

HastenInt host::bigFromFloat(double value) {
  if (std::isnan(value))
    return raise(Error::ValueError, "cannot convert float NaN to integer"), kHastenIntError;
  if (std::isinf(value))
    return raise(Error::OverflowError, "cannot convert float infinity to integer"), kHastenIntError;
  if (std::fabs(value) < double(kSmallLimit)) return tagSmall(int64_t(value));
  int exponent;
  const auto head = int64_t(ldexp(frexp(value, &exponent), DBL_MANT_DIG));
  return shiftedLeft(*Operand(tagSmall(head)), exponent - DBL_MANT_DIG);
}

int host::bigCompare(HastenInt a, HastenInt b) {
  if (isSmall(a) || isSmall(b)) return isNegative(isSmall(a) ? b : a) == isSmall(a) ? 1 : -1;
  return std::clamp(numberIn(untagBig(a)).compare(numberIn(untagBig(b))), -1, 1);
}

double host::bigToFloat(HastenInt value) {
  const double size = rounded(*Operand(value), 0, false);
  if (std::isinf(size)) return raise(Error::OverflowError, "int too large to convert to float"), -1;
  return isNegative(value) ? -size : size;
}

__uint128_t host::bigLowBits(HastenInt value) {
  const BigNumber& number = numberIn(untagBig(value));
  const __uint128_t bits = __uint128_t{limbAt(number, 1)} << kLimbBits | limbAt(number, 0);
  return number.sign() ? -bits : bits;
}

} // namespace hasten::runtime

using namespace hasten::runtime;

PyObject* hasten_box_int(HastenInt value) {
  return isSmall(value) ? box(BigNumber(SignedLimb{untagSmall(value)})) : newReference(untagBig(value));
}

PyObject* hasten_new_int_member(PyObject* className, PyObject* name, int64_t value) {
  PyObject* object = allocate(ObjectKind::Int, sizeof(IntMember));
  if (!object) return nullptr;
  object->width = 1;
  new (&numberIn(object)) BigNumber(SignedLimb{value});
  as<IntMember>(object)->label = {className, name};
  return object;
}

HastenInt hasten_unbox_int(PyObject* object) {
  const HastenInt value = valueOfInt(object);
  return hasten_retain_tagged(value), value;
}

int64_t hasten_bit_length(HastenInt value) { return bitLength(*Operand(value)); }

double hasten_divide_ints(HastenInt a, HastenInt b) {
  // The quotient gets more bits than a float has.
  constexpr int kQuotientBits = DBL_MANT_DIG + 3;
  const int64_t scale = hasten_bit_length(b) - hasten_bit_length(a) + kQuotientBits;
  const Reserve reserve(2 * (std::max(hasten_bit_length(a), hasten_bit_length(b)) + kQuotientBits));
  if (!reserve) return raiseNoMemory(), -1;
  BigNumber top, bottom, quotient, rest;
  shiftLeft(top, *Operand(a), std::max<int64_t>(scale, 0));
  shiftLeft(bottom, *Operand(b), std::max<int64_t>(-scale, 0));
  top.sign(false), bottom.sign(false);
  divideDown(top, bottom, &quotient, rest);
  const double size = rounded(quotient, -scale, !eval_is_zero(rest));
  if (std::isinf(size))
    return raise(Error::OverflowError, "integer division result too large for a float"), -1;
  return isNegative(a) != isNegative(b) ? -size : size;
}
