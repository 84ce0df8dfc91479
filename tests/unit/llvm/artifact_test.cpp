// Builds and runs small programs.
#include "support/fault.h"
#include "tests/unit/llvm/harness.h"

#include <gtest/gtest.h>

#include <csignal>

namespace hasten::backend::test {
namespace {

using ir::Wide;

class Programs : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(OptLevel, Programs, testing::Values(0, 1, 2, 3));

/// Adds `step` to itself twice and `-step` three times, so the total overflows and then comes back.
/// With `stop` the loop ends after that many rounds, and a negative one raises from the general body.
constexpr std::string_view kTwoBodies = R"(
function f1 = "sum" -> (tagged) hot general f2 {
b0(%0: i64, %1: i64):
  %2: i64 = int.constant<0>
  %3: i64 = int.constant<0>
  jump to b1(%0, %3)
b1(%4: i64, %5: i64):
  resume<0> %4, %5
  jump to b2(%4, %5)
b2(%6: i64, %7: i64):
  %8: bool = int.eq %7, %1
  branch %8 to b6, b3
b3:
  %9: i64 = int.constant<2>
  %10: bool = int.lt %7, %9
  %11: i64 = int.sub %2, %0
  branch %10 to b4(%0), b4(%11)
b4(%12: i64):
  %13: i64 = int.add %6, %12 else b5
  %14: i64 = int.constant<1>
  %15: i64 = int.add %7, %14
  jump to b2(%13, %15)
b5 cold:
  transfer<7> %6, %7
b6:
  %16: tagged = int.convert %6
  return %16
}
function f2 = "sum" -> (tagged) {
b0(%0: i64, %1: i64):
  %2: i64 = int.constant<0>
  %3: tagged = int.convert %0
  jump to b1(%3, %2)
b1(%4: tagged, %5: i64):
  %6: i64 = int.convert %4 else b2
  transfer<0> %6, %5
b2:
  %7: bool = int.eq %5, %1
  branch %7 to b5, b3
b3:
  resume<7> %4, %5
  %8: bool = int.lt %2, %1
  check %8 else b6
  %9: i64 = int.constant<2>
  %10: bool = int.lt %5, %9
  %11: i64 = int.sub %2, %0
  branch %10 to b4(%0), b4(%11)
b4(%12: i64):
  %13: tagged = int.convert %12
  %14: tagged = int.add %4, %13
  %15: i64 = int.constant<1>
  %16: i64 = int.add %5, %15
  jump to b1(%14, %16)
b5:
  return %4
b6 cold:
  unwind
}
)";

TEST_P(Programs, OverflowGoesToTheGeneralBodyAndComesBack) {
  Artifact artifact(entryText(0, R"(%0: i64 = int.convert %90
    %1: i64 = int.convert %91
    %2: tagged = call.function<f1> %0, %1 else b3
    %3: i128 = int.convert %2
    call.extern<x1> %3
    jump to b1)") + std::string(kTwoBodies),
                    GetParam());
  int64_t exits = 0;
  auto expectSum = [&](Wide step, int rounds, Wide total, int newExits) {
    Exchange exchange{{step, rounds}};
    ASSERT_EQ(artifact.run(0, exchange), HastenOutcome::Returned);
    EXPECT_EQ(ir::toString(exchange.outputs[0]), ir::toString(total));
    EXPECT_EQ(exchange.exits, exits += newExits);
  };
  const Wide step = (Wide{1} << 62) - 1;
  expectSum(10, 3, 20, 0);
  expectSum(step, 2, 3 * step, 1);
  expectSum(step, 6, -step, 1);
  // Only the fast body can overflow downward and leave a second time.
  expectSum(step, 9, -4 * step, 2);
  Exchange raising{{step, -1}};
  EXPECT_EQ(artifact.run(0, raising), HastenOutcome::Failed);
}

TEST_P(Programs, ListsGrowMoveAndKeepTheirColumnsApart) {
  // Appends (i, -i, i * 1000, i < 5) for each i below 100, deletes the first element, and reads one.
  Artifact artifact("layout y0 = (u8, i32, i64, bool)\nstatic s0 = native\n" + entryText(0, R"(
    %0: native = list.new<y0> %92 else b3
    static.init<s0> %0
    call.function<f1> else b3
    %1: native = static.take<s0>
    %2: i64 = list.length<y0> %1
    %3: i64 = int.sub %2, %93
    list.move<y0> %1, %92, %93, %3
    %4: i64 = int.convert %90
    %5: i64 = list.load<y0, 0> %1, %4
    %6: i64 = list.load<y0, 1> %1, %4
    %7: i64 = list.take<y0, 2> %1, %4
    %8: bool = list.load<y0, 3> %1, %4
    %9: i128 = int.convert %5
    %10: i128 = int.convert %6
    %11: i128 = int.convert %7
    call.extern<x1> %9
    call.extern<x1> %10
    call.extern<x1> %11
    branch %8 to b1, b2)") +
                        R"(
function f1 = "fill" -> () hot {
b0:
  %0: i64 = int.constant<0>
  jump to b1
b1:
  %1: native = static.load<s0>
  %2: i64 = list.length<y0> %1
  %3: i64 = int.constant<1>
  %4: i64 = int.add %2, %3
  list.reserve<y0> %1, %4 else b3
  %5: i64 = int.constant<150>
  %6: i64 = int.add %2, %5
  %7: i64 = int.sub %0, %2
  %8: i64 = int.constant<1000>
  %9: i64 = int.mul %2, %8
  %10: i64 = int.constant<5>
  %11: bool = int.lt %2, %10
  list.init<y0, 0> %1, %2, %6
  list.init<y0, 1> %1, %2, %7
  list.init<y0, 2> %1, %2, %9
  list.init<y0, 3> %1, %2, %11
  list.set_length<y0> %1, %4
  %12: i64 = int.constant<100>
  %13: bool = int.lt %4, %12
  branch %13 to b1, b2
b2:
  return
b3 cold:
  unwind
})",
                    GetParam());
  for (int index : {0, 3, 4, 98}) {
    Exchange exchange{{index}};
    int i = index + 1;
    EXPECT_EQ(artifact.run(0, exchange), i < 5 ? HastenOutcome::Returned : HastenOutcome::Missed);
    EXPECT_EQ(static_cast<int>(exchange.outputs[0]), i + 150);
    EXPECT_EQ(static_cast<int>(exchange.outputs[1]), -i);
    EXPECT_EQ(static_cast<int>(exchange.outputs[2]), i * 1000);
  }
}

TEST_P(Programs, AnAbsentListIsNeverRead) {
  // The length is invariant in the loop, but the tests that guard it always fail.
  Artifact artifact("layout y0 = (i64)\nstatic s0 = native\n" + entryText(0, R"(
    %0: native = static.load<s0>
    %1: i64 = int.convert %90
    %2: i64 = call.function<f1> %0, %1
    %3: i128 = int.convert %2
    call.extern<x1> %3
    jump to b1)") + R"(
function f1 = "count" -> (i64) hot {
b0(%0: native, %1: i64):
  %2: i64 = int.constant<1>
  jump to b1(%1, %2)
b1(%3: i64, %4: i64):
  %5: i64 = int.mul<1> %3, %3
  %6: bool = int.eq %5, %4
  branch %6 to b2, b3(%4)
b2:
  %7: i64 = list.length<y0> %0
  jump to b3(%7)
b3(%8: i64):
  %9: i64 = int.add %8, %2
  %10: i64 = int.sub %3, %2
  %11: i64 = int.constant<50>
  %12: bool = int.lt %11, %10
  branch %12 to b1(%10, %9), b4
b4:
  return %9
})",
                    GetParam());
  Exchange exchange{{60}};
  ASSERT_EQ(artifact.run(0, exchange), HastenOutcome::Returned);
  EXPECT_EQ(static_cast<int>(exchange.outputs[0]), 11);
}

TEST(Artifacts, HoldTheProgramAndExportOneSymbol) {
  Artifact artifact(entryText(0, "jump to b1") + "entry 1 deep\n", 2);
  const HastenProgram& program = artifact.program();
  EXPECT_EQ(std::string_view(program.payload, program.payloadSize), Artifact::kPayload);
  ASSERT_EQ(program.entryCount, 2);
  EXPECT_FALSE(program.entries[0].deepStack);
  EXPECT_TRUE(program.entries[1].deepStack);
  EXPECT_EQ(program.entries[1].run, nullptr);
  EXPECT_FALSE(artifact.exports("hasten_program"));
  EXPECT_FALSE(artifact.exports("py::entry"));
}

TEST(Artifacts, FailuresAreExceptionsAndLeaveNoTrace) {
  TemporaryDirectory directory;
  std::string path = directory.path / "a.so";
  auto handlerOf = [](int signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    return action.sa_handler;
  };
  auto handlers = std::pair(handlerOf(SIGINT), handlerOf(SIGSEGV));
  ir::Module good = parseModule(entryText(0, "jump to b1"));
  ir::Module unlinkable =
      parseModule("extern x4 = \"hasten_missing\" () opaque\n" + entryText(0, "call.extern<x4>\njump to b1"));

  EXPECT_THROW(buildArtifact(unlinkable, "", optionsAt(2), path), InternalFault);
  EXPECT_THROW(buildArtifact(good, "", {2, true, directory.path}, path), InternalFault);
  EXPECT_THROW(buildArtifact(good, "", optionsAt(2), directory.path / "absent" / "a.so"), std::system_error);
  EXPECT_TRUE(std::filesystem::is_empty(directory.path));

  buildArtifact(good, "", optionsAt(2), path);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory.path), {}), 1);
  EXPECT_EQ(handlers, std::pair(handlerOf(SIGINT), handlerOf(SIGSEGV)));
}

} // namespace
} // namespace hasten::backend::test
