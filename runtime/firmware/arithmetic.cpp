// The routines that compilers call for what a processor has no instruction for.
#include "runtime/firmware/exports.h"

#include <stdint.h>

namespace hasten::firmware {
namespace {

// Two words.
#if __SIZEOF_POINTER__ == 8
using Wide = __int128;
using UnsignedWide = unsigned __int128;
#else
using Wide = int64_t;
using UnsignedWide = uint64_t;
#endif
constexpr int kWordBits = 8 * sizeof(uintptr_t);

template <class T>
struct Division {
  T quotient, remainder;
};

Division<UnsignedWide> divide(UnsignedWide dividend, UnsignedWide divisor) {
  if (divisor == 0) __builtin_trap();
#if !defined(__arm__)
  if ((dividend | divisor) >> kWordBits == 0)
    return {static_cast<uintptr_t>(dividend) / static_cast<uintptr_t>(divisor),
            static_cast<uintptr_t>(dividend) % static_cast<uintptr_t>(divisor)};
#endif
  if (dividend < divisor) return {0, dividend};
  UnsignedWide quotient = 0;
  int shift = __builtin_clzg(divisor) - __builtin_clzg(dividend);
  for (divisor <<= shift; shift >= 0; --shift, divisor >>= 1) {
    const bool fits = dividend >= divisor;
    quotient = quotient << 1 | fits;
    if (fits) dividend -= divisor;
  }
  return {quotient, dividend};
}

UnsignedWide magnitudeOf(Wide x) { return x < 0 ? -static_cast<UnsignedWide>(x) : x; }
Wide withSign(bool isNegative, UnsignedWide magnitude) { return isNegative ? -magnitude : magnitude; }

Division<Wide> divide(Wide dividend, Wide divisor) {
  const auto [quotient, remainder] = divide(magnitudeOf(dividend), magnitudeOf(divisor));
  return {withSign((dividend < 0) != (divisor < 0), quotient), withSign(dividend < 0, remainder)};
}

template <class T>
T quotientOf(T dividend, T divisor) {
  return divide(dividend, divisor).quotient;
}

template <class T>
T remainderOf(T dividend, T divisor) {
  return divide(dividend, divisor).remainder;
}

template <class Float>
Float toFloat(UnsignedWide x) {
  // Bits far below those that are kept only decide a tie, so one can stand for them all.
  constexpr int kKept = sizeof(Float) == 4 ? 32 : 64;
  double scale = 1;
  for (; (x >> (kKept - 1)) > 1; scale *= 2) x = x >> 1 | (x & 1);
  const auto bits = static_cast<uint64_t>(x);
  return (static_cast<uint32_t>(bits >> 32) * 0x1p32 + static_cast<uint32_t>(bits)) * scale;
}

template <class Float>
Float signedToFloat(Wide x) {
  return x < 0 ? -toFloat<Float>(magnitudeOf(x)) : toFloat<Float>(x);
}

UnsignedWide toUnsigned(double x) {
  constexpr double kWordRange = kWordBits == 64 ? 0x1p64 : 0x1p32;
  if (!(x >= 1)) return 0;
  const auto high = static_cast<uintptr_t>(x / kWordRange);
  return static_cast<UnsignedWide>(high) << kWordBits | static_cast<uintptr_t>(x - high * kWordRange);
}

Wide toSigned(double x) { return withSign(x < 0, toUnsigned(__builtin_fabs(x))); }

double integerPower(double base, int exponent) {
  double result = 1;
  for (unsigned left = exponent < 0 ? -exponent : exponent; left; left >>= 1, base *= base)
    if (left & 1) result *= base;
  return exponent < 0 ? 1 / result : result;
}

#if defined(__arm__)
// These take doubles in core registers, and give a quotient and a remainder in consecutive ones.
#define HASTEN_CORE_REGISTERS __attribute__((pcs("aapcs")))
using WidePair = uint64_t __attribute__((vector_size(16)));

template <class Narrow, class Extended>
uint64_t divideNarrow(Narrow dividend, Narrow divisor) {
  const auto [quotient, remainder] = divide(Extended{dividend}, Extended{divisor});
  return static_cast<uint64_t>(remainder) << 32 | static_cast<uint32_t>(quotient);
}

template <class T>
HASTEN_CORE_REGISTERS WidePair divideWide(T dividend, T divisor) {
  const auto [quotient, remainder] = divide(dividend, divisor);
  return WidePair{static_cast<uint64_t>(quotient), static_cast<uint64_t>(remainder)};
}

template <class Result, class Operand, Result (*Convert)(Operand)>
HASTEN_CORE_REGISTERS Result inCoreRegisters(Operand x) {
  return Convert(x);
}
#endif

#if defined(__riscv_float_abi_soft)
/// `Unordered` is the answer if there is a NaN.
template <class Float, int Unordered>
int compare(Float a, Float b) {
  return a < b ? -1 : a > b ? 1 : a == b ? 0 : Unordered;
}

template <class To, class From>
To convert(From x) {
  return static_cast<To>(x);
}

#define HASTEN_SOFT_FLOAT(Float, mode)                                                                       \
  HASTEN_EXPORT(                                                                                             \
      __add##mode##3, +[](Float a, Float b) { return a + b; }),                                              \
      HASTEN_EXPORT(                                                                                         \
          __sub##mode##3, +[](Float a, Float b) { return a - b; }),                                          \
      HASTEN_EXPORT(                                                                                         \
          __mul##mode##3, +[](Float a, Float b) { return a * b; }),                                          \
      HASTEN_EXPORT(                                                                                         \
          __div##mode##3, +[](Float a, Float b) { return a / b; }),                                          \
      HASTEN_EXPORT(                                                                                         \
          __unord##mode##2, +[](Float a, Float b) -> int { return __builtin_isunordered(a, b); }),           \
      HASTEN_EXPORT(__eq##mode##2, &compare<Float, 1>), HASTEN_EXPORT(__ne##mode##2, &compare<Float, 1>),    \
      HASTEN_EXPORT(__lt##mode##2, &compare<Float, 1>), HASTEN_EXPORT(__le##mode##2, &compare<Float, 1>),    \
      HASTEN_EXPORT(__gt##mode##2, &compare<Float, -1>), HASTEN_EXPORT(__ge##mode##2, &compare<Float, -1>),  \
      HASTEN_EXPORT(__floatsi##mode, &convert<Float, int32_t>),                                              \
      HASTEN_EXPORT(__floatunsi##mode, &convert<Float, uint32_t>),                                           \
      HASTEN_EXPORT(__fix##mode##si, &convert<int32_t, Float>),                                              \
      HASTEN_EXPORT(__fixuns##mode##si, &convert<uint32_t, Float>)
#endif

#define HASTEN_WIDE_INTEGERS(mode)                                                                           \
  HASTEN_EXPORT(__div##mode##3, &quotientOf<Wide>),                                                          \
      HASTEN_EXPORT(__udiv##mode##3, &quotientOf<UnsignedWide>),                                             \
      HASTEN_EXPORT(__mod##mode##3, &remainderOf<Wide>),                                                     \
      HASTEN_EXPORT(__umod##mode##3, &remainderOf<UnsignedWide>),                                            \
      HASTEN_EXPORT(                                                                                         \
          __ashl##mode##3, +[](UnsignedWide x, int count) { return x << count; }),                           \
      HASTEN_EXPORT(                                                                                         \
          __lshr##mode##3, +[](UnsignedWide x, int count) { return x >> count; }),                           \
      HASTEN_EXPORT(                                                                                         \
          __ashr##mode##3, +[](Wide x, int count) { return x >> count; }),                                   \
      HASTEN_EXPORT(__float##mode##df, &signedToFloat<double>),                                              \
      HASTEN_EXPORT(__floatun##mode##df, &toFloat<double>),                                                  \
      HASTEN_EXPORT(__float##mode##sf, &signedToFloat<float>),                                               \
      HASTEN_EXPORT(__floatun##mode##sf, &toFloat<float>), HASTEN_EXPORT(__fixdf##mode, toSigned),           \
      HASTEN_EXPORT(__fixunsdf##mode, toUnsigned)

} // namespace

const Export kArithmeticExports[] = {
#if __SIZEOF_POINTER__ == 8
    HASTEN_WIDE_INTEGERS(ti),
#else
    HASTEN_WIDE_INTEGERS(di),
#endif
#if defined(__arm__)
    HASTEN_EXPORT(__aeabi_idiv, &divideNarrow<int32_t, Wide>),
    HASTEN_EXPORT(__aeabi_idivmod, &divideNarrow<int32_t, Wide>),
    HASTEN_EXPORT(__aeabi_uidiv, &divideNarrow<uint32_t, UnsignedWide>),
    HASTEN_EXPORT(__aeabi_uidivmod, &divideNarrow<uint32_t, UnsignedWide>),
    HASTEN_EXPORT(__aeabi_ldivmod, &divideWide<Wide>),
    HASTEN_EXPORT(__aeabi_uldivmod, &divideWide<UnsignedWide>),
    HASTEN_EXPORT(__aeabi_l2d, &inCoreRegisters<double, Wide, signedToFloat>),
    HASTEN_EXPORT(__aeabi_ul2d, &inCoreRegisters<double, UnsignedWide, toFloat>),
    HASTEN_EXPORT(__aeabi_l2f, &inCoreRegisters<float, Wide, signedToFloat>),
    HASTEN_EXPORT(__aeabi_ul2f, &inCoreRegisters<float, UnsignedWide, toFloat>),
    HASTEN_EXPORT(__aeabi_d2lz, &inCoreRegisters<Wide, double, toSigned>),
    HASTEN_EXPORT(__aeabi_d2ulz, &inCoreRegisters<UnsignedWide, double, toUnsigned>),
#endif
#if defined(__riscv_float_abi_soft)
    HASTEN_SOFT_FLOAT(double, df),
    HASTEN_SOFT_FLOAT(float, sf),
    HASTEN_EXPORT(__extendsfdf2, &convert<double, float>),
    HASTEN_EXPORT(__truncdfsf2, &convert<float, double>),
#endif
    HASTEN_EXPORT(__powidf2, integerPower),
    {}};

} // namespace hasten::firmware
