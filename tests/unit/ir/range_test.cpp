// A result range has to hold whatever Python could compute from members of its operands' ranges.
#include "ir/range.h"

#include <algorithm>
#include <array>
#include <gtest/gtest.h>
#include <random>

namespace hasten::ir {
namespace {

constexpr Wide kInfinity = Range::kInfinity;
constexpr std::array kOps = {Op::IntAdd,       Op::IntSubtract,  Op::IntMultiply, Op::IntFloorDivide,
                             Op::IntModulo,    Op::IntAnd,       Op::IntOr,       Op::IntXor,
                             Op::IntShiftLeft, Op::IntShiftRight};

/// A result too large for 128 bits is given as the infinity of its sign.
Wide saturatingProduct(Wide a, Wide b) {
  // The builtin for a signed product of this width needs compiler-rt.
  const auto magnitude = [](Wide value) { return value < 0 ? -value : value; };
  if (b == 0 || magnitude(a) <= kInfinity / magnitude(b)) return a * b;
  return (a < 0) != (b < 0) ? -kInfinity : kInfinity;
}

/// Python's result, or nothing where it raises. The operands are below 2**126 in magnitude.
std::optional<Wide> evaluate(Op op, Wide a, Wide b) {
  if ((op == Op::IntFloorDivide || op == Op::IntModulo) && b == 0) return std::nullopt;
  if ((op == Op::IntShiftLeft || op == Op::IntShiftRight) && b < 0) return std::nullopt;
  const auto roundsDown = [&] { return a % b != 0 && (a < 0) != (b < 0); };
  switch (op) {
  case Op::IntAdd: return a + b;
  case Op::IntSubtract: return a - b;
  case Op::IntMultiply: return saturatingProduct(a, b);
  case Op::IntFloorDivide: return (a / b) - (roundsDown() ? 1 : 0);
  case Op::IntModulo: return (a % b) + (roundsDown() ? b : 0);
  case Op::IntAnd: return a & b;
  case Op::IntOr: return a | b;
  case Op::IntXor: return a ^ b;
  case Op::IntShiftLeft: return saturatingProduct(a, b < 127 ? Wide{1} << b : kInfinity);
  default: return a >> std::min<Wide>(b, 127);
  }
}

class RangeProperty : public testing::Test {
protected:
  /// Close to zero or to a power of two, where the mistakes are.
  Wide value() {
    constexpr std::array kBits = {0, 1, 3, 6, 7, 31, 32, 62, 63, 64, 100, 125};
    const Wide near = (Wide{1} << kBits[random_() % kBits.size()]) + static_cast<Wide>(random_() % 5) - 2;
    return random_() % 3 == 0 ? -near : near;
  }

  Range around(Wide member) {
    const auto bound = [&](Wide infinity) {
      const uint64_t choice = random_() % 4;
      if (choice == 0) return infinity;
      return choice == 1 ? member : value();
    };
    return {std::min(member, bound(-kInfinity)), std::max(member, bound(kInfinity))};
  }

  static constexpr int kRounds = 20000;

private:
  std::mt19937_64 random_{1};
};

TEST_F(RangeProperty, ResultHoldsEveryOutcome) {
  for (int round = 0; round < kRounds; ++round) {
    const Wide a = value();
    const Wide b = value();
    const Range left = around(a);
    const Range right = around(b);
    for (const Op op : kOps) {
      const std::optional<Wide> result = evaluate(op, a, b);
      ASSERT_TRUE(!result || resultRange(op, left, right).contains(*result))
          << info(op).text << " of " << toString(a) << " in " << toString(left) << " and " << toString(b)
          << " in " << toString(right) << " is outside " << toString(resultRange(op, left, right));
    }
  }
}

TEST_F(RangeProperty, ResultOfSingleValuesIsExact) {
  for (int round = 0; round < kRounds; ++round) {
    const Wide a = value();
    const Wide b = value();
    for (const Op op : kOps) {
      const std::optional<Wide> result = evaluate(op, a, b);
      if (!result || *result == kInfinity || *result == -kInfinity) continue;
      ASSERT_EQ(toString(resultRange(op, Range::only(a), Range::only(b))), toString(Range::only(*result)))
          << info(op).text << " of " << toString(a) << " and " << toString(b);
    }
  }
}

TEST_F(RangeProperty, JoinMeetAndWidenBoundTheirOperands) {
  for (int round = 0; round < kRounds; ++round) {
    const Wide member = value();
    const Range a = around(member);
    const Range b = around(value());
    ASSERT_TRUE(a.within(a.join(b)) && b.within(a.join(b)));
    ASSERT_TRUE(a.meet(b).within(a) && a.meet(b).within(b));
    ASSERT_EQ(a.meet(b).contains(member), b.contains(member));
    ASSERT_TRUE(a.join(b).within(a.widen(b)));
  }
}

TEST_F(RangeProperty, NumbersSurviveText) {
  for (int round = 0; round < kRounds; ++round) {
    const Wide number = value();
    ASSERT_TRUE(parseWide(toString(number)) == number) << toString(number);
  }
}

TEST(Range, WideningEndsInAFewSteps) {
  Range range = Range::only(5);
  for (int step = 0; step < 10; ++step) range = range.widen(range.add({-1, 1}));
  EXPECT_EQ(toString(range), "[-inf, inf]");
}

TEST(Range, MaskAndModulusBoundAnyInt) {
  EXPECT_EQ(toString(Range::all().bitAnd(Range::only(255))), "[0, 255]");
  EXPECT_EQ(toString(Range::all().modulo(Range::only(10))), "[0, 9]");
  EXPECT_EQ(toString(Range::all().modulo(Range::only(-10))), "[-9, 0]");
}

TEST(Range, AnOperationThatAlwaysRaisesHasNoResult) {
  EXPECT_TRUE(Range::all().floorDivide(Range::only(0)).empty());
  EXPECT_TRUE(Range::all().modulo(Range::only(0)).empty());
  EXPECT_TRUE(Range::all().shiftLeft(Range::atMost(-1)).empty());
}

TEST(Range, ParsingRejectsWhatIsNotAFiniteNumber) {
  EXPECT_TRUE(parseWide("-0xff") == -255);
  for (const char* text : {"", "-", "0x", "12a", "170141183460469231731687303715884105727"})
    EXPECT_FALSE(parseWide(text).has_value()) << text;
}

} // namespace
} // namespace hasten::ir
