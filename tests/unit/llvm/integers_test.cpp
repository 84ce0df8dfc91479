// Runs the integer ops, for many reps and ranges, against the C++ compiler's 128-bit arithmetic.
#include "tests/unit/llvm/harness.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace hasten::backend::test {
namespace {

using ir::Range;
using ir::Wide;
using Unsigned = unsigned __int128;

constexpr Wide kLeast = -Range::kInfinity - 1;
/// Unlike the bounds of a Range, these are exact.
constexpr Range kI128{kLeast, Range::kInfinity};

/// Values near powers of two, and seeded ones of every size.
std::vector<Wide> samplesIn(Range range) {
  std::vector<Wide> values{kLeast, kLeast + 1, Range::kInfinity, range.low, range.high};
  for (int bits : {0, 2, 5, 6, 7, 31, 32, 53, 62, 63, 64, 65, 126})
    for (int step : {-1, 0, 1})
      for (int sign : {-1, 1}) values.push_back(sign * ((Wide{1} << bits) + step));
  std::mt19937_64 random(7); // NOLINT(bugprone-random-generator-seed)
  for (int shift = 0; shift < 128; shift += 2) {
    Unsigned high = random();
    values.push_back(static_cast<Wide>(high << 64 | random()) >> shift);
  }
  std::erase_if(values, [&](Wide value) { return !range.contains(value); });
  return values;
}

std::string typeText(const std::string& rep, Range range) {
  return rep + " " + ir::toString(Range{std::max(range.low, -Range::kInfinity), range.high});
}

struct Answer {
  Wide low128;
  bool overflows = false;
};

Answer pythonAnswer(std::string_view op, Wide a, Wide b) {
  Answer answer{};
  if (op == "add") {
    answer.overflows = __builtin_add_overflow(a, b, &answer.low128);
  } else if (op == "sub") {
    answer.overflows = __builtin_sub_overflow(a, b, &answer.low128);
  } else if (op == "mul") {
    answer.overflows = __builtin_mul_overflow(a, b, &answer.low128);
  } else if (op == "shl") {
    answer.low128 = a;
    for (Wide step = 0; step < b && step < 200; ++step)
      answer.overflows |= __builtin_add_overflow(answer.low128, answer.low128, &answer.low128);
  } else if (op == "shr") {
    answer.low128 = a >> std::min<Wide>(b, 127);
  } else if (a == kLeast && b == -1) {
    answer.overflows = op == "floordiv";
  } else {
    bool roundedUp = a % b != 0 && (a < 0) != (b < 0);
    answer.low128 = op == "floordiv" ? a / b - roundedUp : a % b + (roundedUp ? b : 0);
  }
  return answer;
}

enum class Mode : uint8_t { Checked, Unchecked, Wrapping };

struct Case {
  std::string op;
  bool wide;
  Mode mode;
  Range a, b;

  std::string body() const {
    std::string rep = wide ? "i128" : "i64";
    std::string second = b.single() ? "int.constant<" + ir::toString(b.low) + ">" : "int.convert %91";
    return "%0: " + typeText(rep, a) + " = int.convert %90\n%1: " + typeText(rep, b) + " = " + second +
           "\n%2: " + rep + " = int." + op + (mode == Mode::Wrapping ? "<1>" : "") + " %0, %1" +
           (mode == Mode::Checked ? " else b2" : "") +
           "\n%3: i128 = int.convert %2\ncall.extern<x1> %3\njump to b1";
  }

  /// The first pair of operands that gives a wrong answer, if any.
  std::string firstMistake(const Artifact& artifact, size_t entry) const {
    std::vector<Wide> seconds = samplesIn(b);
    for (Wide x : samplesIn(a))
      for (Wide y : seconds) {
        if (y == 0 && (op == "floordiv" || op == "mod")) continue;
        Answer answer = pythonAnswer(op, x, y);
        Wide expected = wide ? answer.low128 : static_cast<int64_t>(answer.low128);
        bool fits = !answer.overflows && expected == answer.low128;
        if (!fits && mode == Mode::Unchecked) continue;
        Exchange exchange{{x, y}};
        bool returned = artifact.run(entry, exchange) == HastenOutcome::Returned;
        if (returned != (fits || mode == Mode::Wrapping) || (returned && exchange.outputs[0] != expected))
          return ir::toString(x) + ", " + ir::toString(y);
      }
    return "";
  }
};

std::vector<Case> casesOfWidth(bool wide) {
  std::vector<Case> cases;
  const Range any = wide ? kI128 : Range::i64();
  const Range natural{0, any.high};
  const Range half = Range::unsignedBits(wide ? 64 : 32);
  const Range signedHalf{-half.high - 1, half.high};
  for (Range a : {any, natural}) {
    for (Mode mode : {Mode::Checked, Mode::Unchecked, Mode::Wrapping}) {
      for (const char* op : {"add", "sub", "mul"}) cases.push_back({op, wide, mode, a, a});
      for (Range count : {natural, Range{0, 63}, Range{0, 64}})
        cases.push_back({"shl", wide, mode, a, count});
    }
    for (Range count : {natural, Range{0, 63}, Range{0, 64}})
      cases.push_back({"shr", wide, Mode::Unchecked, a, count});
  }
  for (Range a : {any, natural, half, signedHalf})
    for (Range b : {any, natural, half, signedHalf, Range::only(8), Range::only(1000003), Range::only(-1),
                    Range::only(-8)}) {
      cases.push_back({"floordiv", wide, Mode::Checked, a, b});
      cases.push_back({"mod", wide, Mode::Unchecked, a, b});
    }
  return cases;
}

class Integers : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(OptLevel, Integers, testing::Values(0, 2));

TEST_P(Integers, ArithmeticIsPythons) {
  for (bool wide : {false, true}) {
    std::vector<Case> cases = casesOfWidth(wide);
    std::string text;
    for (size_t i = 0; i < cases.size(); ++i) text += entryText(i, cases[i].body());
    Artifact artifact(text, GetParam());
    for (size_t i = 0; i < cases.size(); ++i)
      EXPECT_EQ(cases[i].firstMistake(artifact, i), "") << cases[i].body();
  }
}

TEST_P(Integers, ConversionsKeepTheValueOrFail) {
  const std::vector<std::pair<std::string, Range>> reps{
      {"i64", Range::i64()}, {"i128", kI128}, {"tagged", kI128}};
  for (const auto& [from, fromRange] : reps) {
    std::string text;
    size_t count = 0;
    for (const auto& to : reps)
      for (const char* conversion : {" %0 else b2", " %0", "<1> %0"})
        text += entryText(count++, "%0: " + from + " = int.convert %90\n%1: " + to.first + " = int.convert" +
                                       conversion +
                                       "\n%2: i128 = int.convert %1\ncall.extern<x1> %2\njump to b1");
    Artifact artifact(text, GetParam());
    for (size_t entry = 0; entry < count; ++entry)
      for (Wide value : samplesIn(fromRange)) {
        const auto& [to, toRange] = reps[entry / 3];
        bool checked = entry % 3 == 0, truncates = entry % 3 == 2;
        if (!checked && !truncates && !toRange.contains(value)) continue;
        Range accepted = (from == "tagged") != (to == "tagged") ? Range::small() : toRange;
        SCOPED_TRACE(from + " to " + to + " of " + ir::toString(value));
        Exchange exchange{{value}};
        bool returned = artifact.run(entry, exchange) == HastenOutcome::Returned;
        ASSERT_EQ(returned, !checked || accepted.contains(value));
        ASSERT_TRUE(!returned || exchange.outputs[0] == (to == "i64" ? static_cast<int64_t>(value) : value));
      }
  }
}

TEST_P(Integers, WideIntsRoundToTheNearestFloat) {
  Artifact artifact(entryText(0, "%0: f64 = int.to_float %90\ncall.extern<x3> %0\njump to b1"), GetParam());
  std::vector<Wide> values = samplesIn(kI128);
  // Halfway between two floats, and either side of that.
  for (int bits = 54; bits < 127; ++bits)
    for (int step : {-1, 0, 1}) values.push_back((Wide{1} << bits) + (Wide{1} << (bits - 53)) + step);
  for (Wide value : values) {
    Exchange exchange{{value}};
    artifact.run(0, exchange);
    EXPECT_EQ(exchange.real, static_cast<double>(value)) << ir::toString(value);
  }
}

TEST_P(Integers, FloatsOutOfRangeFailToConvert) {
  Artifact artifact(entryText(0, R"(%0: f64 = call.extern<x2>
    %1: i64 = int.from_float %0 else b2
    %2: i128 = int.convert %1
    call.extern<x1> %2
    jump to b1)"),
                    GetParam());
  for (double value : {std::nextafter(-0x1p63, 0.0), std::nextafter(0x1p63, 0.0), -1.9, 0.0, 2.5}) {
    Exchange exchange{.real = value};
    ASSERT_EQ(artifact.run(0, exchange), HastenOutcome::Returned) << value;
    EXPECT_TRUE(exchange.outputs[0] == static_cast<int64_t>(value)) << value;
  }
  for (double value : {0x1p63, -0x1p63, HUGE_VAL, std::nan("")}) {
    Exchange exchange{.real = value};
    EXPECT_EQ(artifact.run(0, exchange), HastenOutcome::Missed) << value;
  }
}

} // namespace
} // namespace hasten::backend::test
