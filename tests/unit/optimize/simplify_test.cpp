#include "tests/unit/optimize/fixture.h"

namespace hasten::optimize::test {
namespace {

/// %0 is a bool, %1 and %2 are ints, and %3 is an object.
ir::Module simplified(const std::string& body) {
  return after(simplify, R"(function f0 = "f" -> (int) {
    b0(%0: bool, %1: int, %2: int, %3: object):
    )" + body + "\n}");
}

constexpr const char* kHandler = "\n return %1 \n b1: \n unwind";

TEST(Simplify, DropsArithmeticThatNobodyReads) {
  const ir::Module module =
      simplified(std::string("%4: int = int.mul %1, %2 else b1 \n %5: bool = int.lt %4, %1") + kHandler);
  EXPECT_EQ(opsOf(module), "return");
  EXPECT_EQ(linesWith(module, "unwind"), "");
}

TEST(Simplify, KeepsWhatCanRaiseOrRunPython) {
  for (const char* inst : {"%4: int = int.shl %1, %2 else b1", "%4: int = int.position %1, %2 else b1",
                           "%4: f64 = int.to_float %1 else b1", "%4: bool = truth %3 else b1"})
    EXPECT_EQ(linesWith(simplified(std::string(inst) + kHandler), "%4"), inst);
}

TEST(Simplify, MergesAChainOfBlocks) {
  EXPECT_EQ(opsOf(simplified(R"(jump to b2(%1)
    b1(%4: int):
      return %4
    b2(%5: int):
      %6: int = int.add %5, %2
      jump to b1(%6))")),
            "int.add return");
}

TEST(Simplify, DropsAParameterThatALoopNeverChanges) {
  const ir::Module module = simplified(R"(jump to b1(%2)
    b1(%4: int):
      branch %0 to b1(%4), b2
    b2:
      return %4)");
  EXPECT_EQ(linesWith(module, "return"), "return %2");
}

TEST(Simplify, KeepsAParameterWithTwoValues) {
  const ir::Module module = simplified("branch %0 to b1(%1), b1(%2) \n b1(%4: int): \n return %4");
  EXPECT_EQ(linesWith(module, "b1"), "branch %0 to b1(%1), b1(%2) | b1(%4: int):");
}

TEST(Simplify, KeepsTheRangeOfADroppedParameter) {
  const ir::Module module = simplified("jump to b1(%1) \n b1(%4: int [0, 9]): \n return %4");
  EXPECT_EQ(linesWith(module, "%4"), "%4: int [0, 9] = int.refine %1 | return %4");
}

TEST(Simplify, DropsACounterThatOnlyFeedsItself) {
  const ir::Module module = simplified(R"(jump to b1(%1)
    b1(%4: int):
      %5: int = int.add %4, %2
      branch %0 to b1(%5), b2
    b2:
      return %1)");
  EXPECT_EQ(opsOf(module, 1), "branch");
}

TEST(Simplify, DropsTheEdgeOfACallOnlyIfItCannotFail) {
  const auto edgesAfterCalling = [](const std::string& ending) {
    const ir::Module module = after(simplify, "function f0 = \"callee\" -> () {\n b0: \n" + ending + R"(
      }
      function f1 = "caller" -> () {
      b0:
        call.function<f0> else b1
        return
      b1:
        unwind
      })");
    return instsOf(module, ir::Op::CallFunction, 1).at(0).edges.size();
  };
  EXPECT_EQ(edgesAfterCalling("return"), 0U);
  EXPECT_EQ(edgesAfterCalling("unwind"), 1U);
}

} // namespace
} // namespace hasten::optimize::test
