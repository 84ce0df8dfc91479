#include "tests/unit/optimize/fixture.h"

namespace hasten::optimize::test {
namespace {

/// i = 0; while i < limit: body; i += step
struct CountedLoop {
  /// %0 is any int, and %5 the length of a list.
  std::string limit = "%0";
  std::string counterRange = "[0, 281474976710655]";
  std::string stepRange = "[1, 1]";
  /// %6 is the counter, b3 the next round, and b5 raises.
  std::string body;

  bool keepsItsPoll() const {
    const ir::Module module = after(dropPolls, R"(layout y0 = (i64)
      function f0 = "f" -> () {
      b0(%0: int, %1: native, %2: bool, %3: int )" +
                                                   stepRange + R"():
        %4: int [0, 0] = int.constant<0>
        %5: int [0, 281474976710655] = list.length<y0> %1
        jump to b1(%4)
      b1(%6: int )" + counterRange + R"():
        %7: bool = int.lt %6, )" + limit + R"(
        branch %7 to b2, b4
      b2:
        )" + body + R"(
        jump to b3
      b3:
        %8: int = int.add %6, %3
        poll else b5
        jump to b1(%8)
      b4:
        return
      b5 cold:
        unwind
      })");
    return !instsOf(module, ir::Op::Poll).empty();
  }
};

TEST(Polls, StayWhenTheLimitMayBeHuge) { EXPECT_TRUE(CountedLoop{}.keepsItsPoll()); }

TEST(Polls, GoWhenTheCounterStaysModest) {
  EXPECT_FALSE(CountedLoop{.counterRange = "[0, 1000]"}.keepsItsPoll());
}

TEST(Polls, GoWhenTheLimitIsALength) { EXPECT_FALSE(CountedLoop{.limit = "%5"}.keepsItsPoll()); }

TEST(Polls, GoWhenEveryRoundIndexesByTheCounter) {
  EXPECT_FALSE(CountedLoop{.body = "%9: int = int.position %6, %5 else b5"}.keepsItsPoll());
}

TEST(Polls, StayWhenTheIndexIsNotTheCounter) {
  EXPECT_TRUE(CountedLoop{.body = "%9: int = int.position %4, %5 else b5"}.keepsItsPoll());
}

TEST(Polls, StayWhenARoundCanSkipOrSurviveTheIndexing) {
  EXPECT_TRUE(
      CountedLoop{.body = "check %2 else b3 \n %9: int = int.position %6, %5 else b5"}.keepsItsPoll());
  EXPECT_TRUE(CountedLoop{.body = "%9: int = int.position %6, %5 else b3"}.keepsItsPoll());
}

TEST(Polls, StayWhenTheStepMayBeZero) {
  EXPECT_TRUE((CountedLoop{.limit = "%5", .stepRange = "[0, 1]"}.keepsItsPoll()));
}

TEST(Polls, StayWhenTheCounterMovesAwayFromTheLimit) {
  EXPECT_TRUE(
      (CountedLoop{.limit = "%5", .counterRange = "[-inf, 0]", .stepRange = "[-1, -1]"}.keepsItsPoll()));
}

TEST(Polls, StayWhenTheLoopCalls) {
  EXPECT_TRUE((CountedLoop{.limit = "%5", .body = "call.function<f0> %0, %1, %2, %3"}.keepsItsPoll()));
}

} // namespace
} // namespace hasten::optimize::test
