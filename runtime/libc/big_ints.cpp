// The slow paths of tagged ints. An int object of any size has digits, and a big tagged int points to one.
#include "runtime/libc/big_ints.h"

#include "runtime/common/characters.h"
#include "runtime/core/host.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace hasten::runtime {
namespace {

struct IntObject {
  PyObject base;
  mp_int digits;
};

mp_int* digitsIn(PyObject* number) { return &as<IntObject>(number)->digits; }

bool isSmallNumber(const mp_int* number) {
  return mp_count_bits(number) < 64 && fitsSmall(mp_get_i64(number));
}

mp_err floorDivision(const mp_int* a, const mp_int* b, mp_int* quotient) {
  mp_int rest;
  mp_err status = mp_init(&rest);
  if (status == MP_OKAY) status = mp_div(a, b, quotient, &rest);
  if (status == MP_OKAY && !mp_iszero(&rest) && a->sign != b->sign) status = mp_decr(quotient);
  mp_clear(&rest);
  return status;
}

mp_err fromWord(uint64_t word, mp_int* result) { return mp_set_u64(result, word), MP_OKAY; }
mp_err shiftedRight(const mp_int* a, int count, mp_int* result) {
  return mp_div_2d(a, count, result, nullptr);
}

/// The nearest float to `number` times 2 ** `exponent`. With `isInexact` the true value is a little larger.
double rounded(const Big& number, int64_t exponent, bool isInexact) {
  const int bits = mp_count_bits(number);
  // A subnormal result has fewer.
  const int64_t kept = std::min<int64_t>(DBL_MANT_DIG, bits + exponent - (DBL_MIN_EXP - DBL_MANT_DIG));
  const auto dropped = int(std::clamp<int64_t>(bits - kept, 0, bits + 1));
  uint64_t head = 0;
  const auto bitAt = [&](int place) {
    return place < bits && (number->dp[place / MP_DIGIT_BIT] >> place % MP_DIGIT_BIT & 1);
  };
  for (int place = bits - 1; place >= dropped; --place) head = 2 * head + bitAt(place);
  if (dropped > 0 && bitAt(dropped - 1) && (isInexact || mp_cnt_lsb(number) < dropped - 1 || head % 2 == 1))
    ++head;
  return scalbln(double(head), exponent + dropped);
}

HastenInt shifted(Operator op, HastenInt a, HastenInt b) {
  // The library counts bits in an int.
  constexpr int64_t kLongest = INT32_MAX / 2;
  const int64_t count = isSmall(b) ? std::min(untagSmall(b), kLongest) : kLongest;
  if (op == Operator::ShiftRight) return Big().set(mp_signed_rsh, Big(a), int(count)).finish();
  if (a == 0) return 0;
  if (!isSmall(b) && hasten_bit_length(b) > 66)
    return raise(Error::OverflowError, "too many digits in integer"), kHastenIntError;
  if (count + hasten_bit_length(a) >= kLongest) return raiseNoMemory(), kHastenIntError;
  return Big().set(mp_mul_2d, Big(a), int(count)).finish();
}

} // namespace

Big::Big(HastenInt value) {
  if (isSmall(value))
    isSound_ = mp_init_i64(&own_, untagSmall(value)) == MP_OKAY;
  else
    borrowed_ = digitsIn(untagBig(value));
}

HastenInt Big::finish() {
  if (!isSound_) return raiseNoMemory(), kHastenIntError;
  if (isSmallNumber(&own_)) return tagSmall(mp_get_i64(&own_));
  PyObject* number = allocate(ObjectKind::Int, sizeof(IntObject));
  if (!number) return kHastenIntError;
  *digitsIn(number) = std::exchange(own_, {});
  return tagBig(number);
}

void freeInt(PyObject* number) { mp_clear(digitsIn(number)); }

HastenInt valueOfInt(PyObject* number) {
  return isSmallNumber(digitsIn(number)) ? tagSmall(mp_get_i64(digitsIn(number))) : tagBig(number);
}

bool isNegative(HastenInt value) {
  return isSmall(value) ? untagSmall(value) < 0 : mp_isneg(digitsIn(untagBig(value)));
}

HastenInt intFromDigits(std::string_view digits, int base, bool isNegative) {
  Big number;
  for (const char digit : digits)
    number.set(mp_mul_d, number, base)
        .set(mp_add_d, number, digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
  return (isNegative ? number.set(mp_neg, number) : number).finish();
}

PyObject* digitsOfInt(HastenInt value, int base) {
  const auto refuse = [] {
    return raise(
        Error::ValueError,
        "Exceeds the limit (%d digits) for integer string conversion; use sys.set_int_max_str_digits() "
        "to increase the limit",
        kMostDigits);
  };
  const int64_t bits = hasten_bit_length(value);
  if (base == 10 && bits > 4 * kMostDigits) return refuse();
  const Ref room(hasten_bytes_blank(bits + 2));
  if (!room) return nullptr;
  Big size;
  char* text = PyBytes_AS_STRING(room);
  if (!size.set(mp_abs, Big(value)) || mp_to_radix(size, text, bits + 2, nullptr, base) != MP_OKAY)
    return raiseNoMemory();
  const std::span digits(text, strlen(text));
  if (base == 10 && digits.size() > kMostDigits) return refuse();
  for (char& digit : digits) digit |= 0x20;
  return makeAscii({text, digits.size()});
}

void host::retainBig(HastenInt value) { newReference(untagBig(value)); }
void host::releaseBig(HastenInt value) { hasten_release_object(untagBig(value)); }

HastenInt host::bigArithmetic(Operator op, HastenInt a, HastenInt b) {
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight) return shifted(op, a, b);
  const auto function = op == Operator::Add           ? mp_add
                        : op == Operator::Subtract    ? mp_sub
                        : op == Operator::Multiply    ? mp_mul
                        : op == Operator::FloorDivide ? floorDivision
                        : op == Operator::Modulo      ? mp_mod
                        : op == Operator::And         ? mp_and
                        : op == Operator::Or          ? mp_or
                                                      : mp_xor;
  return Big().set(function, Big(a), Big(b)).finish();
}

HastenInt host::bigFromWords(uint64_t low, int64_t high) {
  const __uint128_t bits = __uint128_t(high) << 64 | low, size = high < 0 ? -bits : bits;
  Big number, rest;
  number.set(fromWord, uint64_t(size >> 64))
      .set(mp_mul_2d, number, 64)
      .set(mp_add, number, rest.set(fromWord, uint64_t(size)));
  const HastenInt result = (high < 0 ? number.set(mp_neg, number) : number).finish();
  if (result == kHastenIntError) hasten_no_memory();
  return result;
}

HastenInt host::bigFromFloat(double value) {
  if (std::isnan(value))
    return raise(Error::ValueError, "cannot convert float NaN to integer"), kHastenIntError;
  if (std::isinf(value))
    return raise(Error::OverflowError, "cannot convert float infinity to integer"), kHastenIntError;
  int exponent;
  const auto head = int64_t(ldexp(frexp(value, &exponent), DBL_MANT_DIG));
  exponent -= DBL_MANT_DIG;
  const Big whole(tagSmall(head));
  return (exponent < 0 ? Big().set(shiftedRight, whole, -exponent) : Big().set(mp_mul_2d, whole, exponent))
      .finish();
}

int host::bigCompare(HastenInt a, HastenInt b) {
  if (isSmall(a) || isSmall(b)) return isNegative(isSmall(a) ? b : a) == isSmall(a) ? 1 : -1;
  return mp_cmp(Big(a), Big(b));
}

double host::bigToFloat(HastenInt value) {
  const double size = rounded(Big(value), 0, false);
  if (std::isinf(size)) return raise(Error::OverflowError, "int too large to convert to float"), -1;
  return isNegative(value) ? -size : size;
}

__uint128_t host::bigLowBits(HastenInt value) {
  const mp_int* number = digitsIn(untagBig(value));
  __uint128_t bits = 0;
  for (int i = std::min(number->used, 128 / MP_DIGIT_BIT + 1); i-- > 0;)
    bits = bits << MP_DIGIT_BIT | number->dp[i];
  return mp_isneg(number) ? -bits : bits;
}

} // namespace hasten::runtime

using namespace hasten::runtime;

PyObject* hasten_box_int(HastenInt value) {
  if (!isSmall(value)) return newReference(untagBig(value));
  PyObject* number = allocate(ObjectKind::Int, sizeof(IntObject));
  if (!number || mp_init_i64(digitsIn(number), untagSmall(value)) == MP_OKAY) return number;
  return free(number), raiseNoMemory();
}

HastenInt hasten_unbox_int(PyObject* object) {
  const HastenInt value = valueOfInt(object);
  return hasten_retain_tagged(value), value;
}

int64_t hasten_bit_length(HastenInt value) {
  return isSmall(value) ? std::bit_width(uint64_t(std::abs(untagSmall(value)))) : mp_count_bits(Big(value));
}

double hasten_divide_ints(HastenInt a, HastenInt b) {
  // The quotient gets more bits than a float has.
  const auto scale = int(hasten_bit_length(b) - hasten_bit_length(a) + DBL_MANT_DIG + 3);
  Big top, bottom, quotient, rest;
  top.set(mp_abs, Big(a)).set(mp_mul_2d, top, std::max(scale, 0));
  bottom.set(mp_abs, Big(b)).set(mp_mul_2d, bottom, std::max(-scale, 0));
  if (!quotient.set(floorDivision, top, bottom) || !rest.set(mp_mod, top, bottom)) return raiseNoMemory(), -1;
  const double size = rounded(quotient, -scale, !mp_iszero(rest));
  if (std::isinf(size))
    return raise(Error::OverflowError, "integer division result too large for a float"), -1;
  return isNegative(a) != isNegative(b) ? -size : size;
}
