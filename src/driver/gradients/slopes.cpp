#include "driver/gradients/slopes.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hasten::driver::gradients {
namespace {

/// One element of each input. It reads only what a slope asks for.
struct At {
  const double *gs, *as, *bs, *ys;
  int64_t index;

  double g() const { return gs[index]; }
  double a() const { return as[index]; }
  double b() const { return bs[index]; }
  double y() const { return ys[index]; }
};

template <class Share, bool Assigns>
void kernel(double* target, const std::array<Slope::Input, 4>& inputs, int64_t count) {
  withWideVectors([=, &inputs]() __attribute__((always_inline)) mutable {
    auto [g, a, b, y] = inputs;
    const auto valueAt = [&](int64_t i) __attribute__((always_inline)) {
      return Share()(At{g.start, a.start, b.start, y.start, i}) + (Assigns ? -0.0 : target[i]);
    };
    for (; count >= Slope::kStrip; count -= Slope::kStrip, target += Slope::kStrip) {
      // With the loads before the stores, vectors need no test for overlap.
      double strip[Slope::kStrip];
#pragma unroll
      for (int64_t i = 0; i < Slope::kStrip; ++i) strip[i] = valueAt(i);
#pragma unroll
      for (int64_t i = 0; i < Slope::kStrip; ++i) target[i] = strip[i];
      const auto advance = [](auto&... each) { ((each.start += each.step * Slope::kStrip), ...); };
      advance(g, a, b, y);
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int64_t i = 0; i < count; ++i) target[i] = valueAt(i);
  });
}

/// `reads` has the letters of what it reads besides `g`.
template <class Share>
constexpr Slope slope(std::string_view reads, Share, const char* helper = nullptr) {
  const auto has = [&](char letter) { return reads.find(letter) != std::string_view::npos; };
  return {kernel<Share, false>, kernel<Share, true>, has('a'), has('b'), has('y'), helper};
}

double either(bool condition, double ifTrue, double ifFalse) { return condition ? ifTrue : ifFalse; }
/// As JAX does, a tie gives each operand half.
double shareOfLarger(double own, double other) {
  return either(own > other, 1, 0) + either(own == other, 0.5, 0);
}

double slopeOfBase(At v) {
  if (std::isnormal(v.y())) return v.b() * (v.y() / v.a());
  return v.b() == 0 ? 0 : v.b() * std::pow(v.a(), v.b() - 1);
}

constexpr Slope kSame = slope("", [](At v) { return v.g(); });
constexpr Slope kOpposite = slope("", [](At v) { return -v.g(); });
constexpr Slope kTimesA = slope("a", [](At v) { return v.g() * v.a(); });
constexpr Slope timesHelper(const char* helper) {
  return slope("a", [](At v) { return v.g() * v.b(); }, helper);
}
constexpr Slope kSign =
    slope("a", [](At v) { return v.g() * (either(v.a() > 0, 1, 0) - either(v.a() < 0, 1, 0)); });
constexpr Slope kIfAIsLarger = slope("ab", [](At v) { return v.g() * shareOfLarger(v.a(), v.b()); });
constexpr Slope kIfBIsLarger = slope("ab", [](At v) { return v.g() * shareOfLarger(v.b(), v.a()); });
constexpr Slope kOfBase = slope("aby", [](At v) { return v.g() * slopeOfBase(v); });
constexpr Slope kOfExponent = slope("ay", [](At v) { return v.g() * v.y() * std::log(v.a()); });

constexpr Elementwise kElementwise[] = {
    {"add", kSame, kSame},
    {"subtract", kSame, kOpposite},
    {"multiply", slope("b", [](At v) { return v.g() * v.b(); }), kTimesA},
    {"divide", slope("b", [](At v) { return v.g() / v.b(); }),
     slope("by", [](At v) { return -v.g() * v.y() / v.b(); })},
    {"power", kOfBase, kOfExponent},
    {"ndarray.__pow__", kOfBase, kOfExponent},
    {"maximum", kIfAIsLarger, kIfBIsLarger},
    {"minimum", kIfBIsLarger, kIfAIsLarger},
    {"hypot", slope("ay", [](At v) { return v.g() * v.a() / v.y(); }),
     slope("by", [](At v) { return v.g() * v.b() / v.y(); })},
    {"arctan2", slope("ab", [](At v) { return v.g() * v.b() / ((v.a() * v.a()) + (v.b() * v.b())); }),
     slope("ab", [](At v) { return -v.g() * v.a() / ((v.a() * v.a()) + (v.b() * v.b())); })},
    {"logaddexp", slope("ay", [](At v) { return v.g() * std::exp(v.a() - v.y()); }),
     slope("by", [](At v) { return v.g() * std::exp(v.b() - v.y()); })},
    {"positive", kSame},
    {"ndarray.copy", kSame},
    {"negative", kOpposite},
    {"absolute", kSign},
    {"fabs", kSign},
    {"square", slope("a", [](At v) { return v.g() * (2 * v.a()); })},
    {"reciprocal", slope("y", [](At v) { return -v.g() * v.y() * v.y(); })},
    {"sqrt", slope("y", [](At v) { return 0.5 * v.g() / v.y(); })},
    {"cbrt", slope("y", [](At v) { return v.g() / (3 * v.y() * v.y()); })},
    {"exp", slope("y", [](At v) { return v.g() * v.y(); })},
    {"exp2", slope("y", [](At v) { return v.g() * v.y() * std::numbers::ln2; })},
    {"expm1", slope("y", [](At v) { return v.g() * (v.y() + 1); })},
    {"log", slope("a", [](At v) { return v.g() / v.a(); })},
    {"log2", slope("a", [](At v) { return v.g() / (v.a() * std::numbers::ln2); })},
    {"log10", slope("a", [](At v) { return v.g() / (v.a() * std::numbers::ln10); })},
    {"log1p", slope("a", [](At v) { return v.g() / (1 + v.a()); })},
    {"sin", timesHelper("cos")},
    {"cos", slope(
                "a", [](At v) { return -v.g() * v.b(); }, "sin")},
    {"tan", slope("y", [](At v) { return v.g() * (1 + (v.y() * v.y())); })},
    {"sinh", timesHelper("cosh")},
    {"cosh", timesHelper("sinh")},
    {"tanh", slope("y", [](At v) { return v.g() * (1 - (v.y() * v.y())); })},
    {"arcsin", slope("a", [](At v) { return v.g() / std::sqrt((1 - v.a()) * (1 + v.a())); })},
    {"arccos", slope("a", [](At v) { return -v.g() / std::sqrt((1 - v.a()) * (1 + v.a())); })},
    {"arctan", slope("a", [](At v) { return v.g() / (1 + (v.a() * v.a())); })},
    {"arcsinh", slope("a", [](At v) { return v.g() / std::sqrt((v.a() * v.a()) + 1); })},
    {"arccosh", slope("a", [](At v) { return v.g() / std::sqrt((v.a() - 1) * (v.a() + 1)); })},
    {"arctanh", slope("a", [](At v) { return v.g() / ((1 - v.a()) * (1 + v.a())); })},
    {"floor"},
    {"ceil"},
    {"trunc"},
    {"rint"},
    {"sign"},
};

} // namespace

constexpr Slope kWhole = kSame;
constexpr Slope kTimes = kTimesA;
constexpr Slope kIfTrue = slope("y", [](At v) { return either(v.y() != 0, v.g(), 0); });
constexpr Slope kIfFalse = slope("y", [](At v) { return either(v.y() != 0, 0, v.g()); });
constexpr Slope kTie = slope("ay", [](At v) { return either(v.a() == v.y(), 1, 0); });
constexpr Slope kShareOfTie = slope("aby", [](At v) { return either(v.a() == v.y(), v.g() / v.b(), 0); });

const Elementwise* elementwiseNamed(std::string_view name) {
  const Elementwise* found = std::ranges::find(kElementwise, name, &Elementwise::name);
  return found == std::end(kElementwise) ? nullptr : found;
}

} // namespace hasten::driver::gradients
