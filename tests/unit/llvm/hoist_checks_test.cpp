// Hoisting a loop's checks must remove them, and must not change when the loop fails.
#include "tests/unit/llvm/harness.h"

#include <gtest/gtest.h>

namespace hasten::backend::test {
namespace {

/// With a table whose one row is [0, 1, ... 19]:
///     for k in range(count): total += table[row][start + k * step]
/// It gives the total so far and whether it finished. The index wraps around at 64 bits.
constexpr std::string_view kSumRow = R"(
function f1 = "sum_row" -> (i64, bool) hot {
b0(%0: native, %1: i64, %2: i64, %3: i64, %4: i64):
  %5: i64 = int.constant<0>
  %6: i64 = int.constant<1>
  jump to b1(%5, %2, %5)
b1(%7: i64, %8: i64, %9: i64):
  %10: bool = int.lt %7, %4
  branch %10 to b2, b3
b2:
  %11: i64 = list.length<y0> %0
  %12: bool = int.below %1, %11
  check %12 else b4
  %13: native = list.load<y0, 0> %0, %1
  %14: i64 = list.length<y1> %13
  %15: bool = int.below %8, %14
  check %15 else b4
  %16: i64 = list.load<y1, 0> %13, %8
  %17: i64 = int.add %9, %16
  %18: i64 = int.add %7, %6
  %19: i64 = int.add<1> %8, %3
  jump to b1(%18, %19, %17)
b3:
  %20: bool = bool.constant<1>
  return %9, %20
b4 cold:
  %21: bool = bool.constant<0>
  return %9, %21
})";

constexpr int kRowLength = 20;

/// Its inputs hold (start, row) and (step, count) in their low and high halves.
std::string program() {
  std::string body = "%0: i64 = int.constant<" + std::to_string(kRowLength) + R"(>
    %1: native = list.new<y1> %0 else b3
    list.set_length<y1> %1, %0
    %2: native = list.new<y0> %93 else b3
    list.init<y0, 0> %2, %92, %1
    list.set_length<y0> %2, %93
    %3: i128 = int.constant<64>
    %4: i128 = int.shr %90, %3
    %5: i128 = int.shr %91, %3
    %6: i64 = int.convert %4
    %7: i64 = int.convert<1> %90
    %8: i64 = int.convert<1> %91
    %9: i64 = int.convert %5
  )";
  for (int i = 0; i < kRowLength; ++i) {
    std::string value = "%" + std::to_string(20 + i);
    body += value + ": i64 = int.constant<" + std::to_string(i) + ">\nlist.init<y1, 0> %1, " + value + ", " +
            value + "\n";
  }
  return "layout y0 = (native)\nlayout y1 = (i64)\n" + entryText(0, body + R"(
    %10: i64, %11: bool = call.function<f1> %2, %6, %7, %8, %9
    %12: i128 = int.convert %10
    call.extern<x1> %12
    branch %11 to b1, b2)") +
         std::string(kSumRow);
}

TEST(HoistChecks, ALoopFailsInTheSameRound) {
  Artifact artifact(program(), 2);
  auto halves = [](int64_t low, int64_t high) { return ir::Wide{high} << 64 | static_cast<uint64_t>(low); };
  for (int64_t row : {INT64_C(0), INT64_C(1), INT64_C(-1), INT64_C(1) << 40})
    for (int64_t start : {-1, 0, 1, 10, 19, 20})
      // The large steps come back into bounds in the third or fifth round.
      for (int64_t step : {INT64_C(-1), INT64_C(0), INT64_C(1), INT64_C(3), INT64_C(1) << 62, INT64_MIN})
        for (int64_t count = 0; count <= kRowLength + 1; ++count) {
          int64_t total = 0, round = 0;
          for (uint64_t index = start; round < count && row == 0 && index < kRowLength;
               index += step, ++round)
            total += static_cast<int64_t>(index);
          SCOPED_TRACE(testing::Message() << row << " " << start << " " << step << " " << count);
          Exchange exchange{{halves(start, row), halves(step, count)}};
          ASSERT_EQ(artifact.run(0, exchange),
                    round == count ? HastenOutcome::Returned : HastenOutcome::Missed);
          ASSERT_EQ(static_cast<int64_t>(exchange.outputs[0]), total);
        }
}

TEST(HoistChecks, ALoopOverARowVectorizes) {
  std::string text = program();
  // With a step of one.
  text.replace(text.find("%8, %3\n  jump"), 6, "%8, %6");
  std::string code = emitLlvmIr(parseModule(text), optionsAt(2));
  EXPECT_NE(code.find("llvm.vector.reduce.add"), std::string::npos) << code;
}

} // namespace
} // namespace hasten::backend::test
