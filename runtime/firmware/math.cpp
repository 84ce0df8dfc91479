// libm. What has an exact answer and is common is computed here. The host's own libm does the rest.
#include "runtime/firmware/exports.h"
#include "runtime/firmware/link.h"

namespace hasten::firmware {
namespace {

/// From here on, every double is an integer.
constexpr double kWhole = 0x1p52;

template <class... Doubles>
double askHost(const char* name, Doubles... arguments) {
  {
    Message message(ToHost::Math);
    (message.text(sliceOf(name)).put<uint8_t>(sizeof...(arguments)), ..., message.put<double>(arguments));
  }
  return receive().get<double>();
}

double roundToEven(double x) {
  const double size = __builtin_fabs(x);
  return size < kWhole ? __builtin_copysign(size + kWhole - kWhole, x) : x;
}

double roundDown(double x) {
  const double nearest = roundToEven(x);
  return nearest > x ? nearest - 1 : nearest;
}

double roundUp(double x) { return -roundDown(-x); }
double roundToZero(double x) { return __builtin_copysign(roundDown(__builtin_fabs(x)), x); }

double roundAway(double x) {
  const double whole = roundToZero(x);
  return __builtin_fabs(x - whole) >= 0.5 ? whole + __builtin_copysign(1, x) : whole;
}

double splitWhole(double x, double* whole) {
  *whole = roundToZero(x);
  return __builtin_copysign(__builtin_isinf(x) ? 0 : x - *whole, x);
}

double splitExponent(double x, int* exponent) {
  constexpr uint64_t kExponentBits = uint64_t{0x7ff} << 52, kOfOneHalf = uint64_t{1022} << 52;
  *exponent = 0;
  if (x == 0 || !__builtin_isfinite(x)) return x;
  const bool isSubnormal = !__builtin_isnormal(x);
  const auto bits = __builtin_bit_cast(uint64_t, isSubnormal ? x * 0x1p64 : x);
  *exponent = static_cast<int>((bits & kExponentBits) >> 52) - 1022 - (isSubnormal ? 64 : 0);
  return __builtin_bit_cast(double, (bits & ~kExponentBits) | kOfOneHalf);
}

double powerOfTwo(int exponent) {
  return __builtin_bit_cast(double, static_cast<uint64_t>(exponent + 1023) << 52);
}

template <class Count>
double scaleByTwos(double x, Count count) {
  const auto within = [](long value, int limit) -> int {
    return value < -limit ? -limit : value > limit ? limit : value;
  };
  int exponent = 0;
  const double fraction = splitExponent(x, &exponent);
  // Only the second product can round.
  const int total = within(exponent + within(count, 4000), 2000), first = within(total, 1000);
  return fraction * powerOfTwo(first) * powerOfTwo(total - first);
}

double truncatedRemainder(double x, double y) {
  double rest = __builtin_fabs(x);
  const double divisor = __builtin_fabs(y);
  if (!__builtin_isfinite(x) || !(divisor > 0)) return __builtin_nan("");
  if (rest < divisor) return x;
  double multiple = divisor;
  while (multiple * 2 <= rest) multiple *= 2;
  // Each difference is exact, since the rest is under twice the multiple.
  for (;; multiple /= 2) {
    if (rest >= multiple) rest -= multiple;
    if (multiple == divisor) return __builtin_copysign(rest, x);
  }
}

double lesser(double a, double b) { return __builtin_isnan(a) || b < a ? b : a; }
double greater(double a, double b) { return __builtin_isnan(a) || b > a ? b : a; }

void sineAndCosine(double x, double* sine, double* cosine) {
  *sine = askHost("sin", x);
  *cosine = askHost("cos", x);
}

} // namespace

#define HASTEN_UNARY(name) HASTEN_EXPORT(name, +[](double x) { return askHost(#name, x); })
#define HASTEN_BINARY(name) HASTEN_EXPORT(name, +[](double x, double y) { return askHost(#name, x, y); })

// clang-format off
const Export kMathExports[] = {
    HASTEN_EXPORT(floor, roundDown), HASTEN_EXPORT(ceil, roundUp), HASTEN_EXPORT(trunc, roundToZero),
    HASTEN_EXPORT(round, roundAway), HASTEN_EXPORT(rint, roundToEven), HASTEN_EXPORT(nearbyint, roundToEven),
    HASTEN_EXPORT(roundeven, roundToEven), HASTEN_EXPORT(modf, splitWhole), HASTEN_EXPORT(frexp, splitExponent),
    HASTEN_EXPORT(ldexp, &scaleByTwos<int>), HASTEN_EXPORT(scalbn, &scaleByTwos<int>),
    HASTEN_EXPORT(scalbln, &scaleByTwos<long>), HASTEN_EXPORT(fmod, truncatedRemainder),
    HASTEN_EXPORT(fmin, lesser), HASTEN_EXPORT(fmax, greater), HASTEN_EXPORT(sincos, sineAndCosine),
    HASTEN_EXPORT(sqrt, +[](double x) { return __builtin_sqrt(x); }),
    HASTEN_EXPORT(fabs, +[](double x) { return __builtin_fabs(x); }),
    HASTEN_EXPORT(copysign, +[](double x, double sign) { return __builtin_copysign(x, sign); }),
    HASTEN_EXPORT(fma, +[](double x, double y, double z) { return askHost("fma", x, y, z); }),
    HASTEN_EXPORT(dbl_nan, +[] { return __builtin_nan(""); }),
    HASTEN_EXPORT(dbl_inf, +[] { return __builtin_inf(); }),
    HASTEN_UNARY(sin), HASTEN_UNARY(cos), HASTEN_UNARY(tan), HASTEN_UNARY(asin), HASTEN_UNARY(acos),
    HASTEN_UNARY(atan), HASTEN_UNARY(sinh), HASTEN_UNARY(cosh), HASTEN_UNARY(tanh), HASTEN_UNARY(asinh),
    HASTEN_UNARY(acosh), HASTEN_UNARY(atanh), HASTEN_UNARY(exp), HASTEN_UNARY(exp2), HASTEN_UNARY(exp10),
    HASTEN_UNARY(expm1), HASTEN_UNARY(log), HASTEN_UNARY(log2), HASTEN_UNARY(log10), HASTEN_UNARY(log1p),
    HASTEN_UNARY(logb), HASTEN_UNARY(cbrt), HASTEN_UNARY(erf), HASTEN_UNARY(erfc), HASTEN_UNARY(tgamma),
    HASTEN_UNARY(lgamma), HASTEN_UNARY(j0), HASTEN_UNARY(j1), HASTEN_UNARY(y0), HASTEN_UNARY(y1),
    HASTEN_BINARY(pow), HASTEN_BINARY(atan2), HASTEN_BINARY(hypot), HASTEN_BINARY(nextafter),
    HASTEN_BINARY(remainder), HASTEN_BINARY(fdim),
    {}};
// clang-format on

} // namespace hasten::firmware
