#include "tests/unit/optimize/fixture.h"

namespace hasten::optimize::test {
namespace {

using ir::Op;
using ir::Rep;

/// %0 is any i64, %1 a byte, %2 any u64 and %3 any int. The general body, if there is one, is function 1.
ir::Module narrowed(const std::string& body, const std::string& attributes = "hot", int stressExits = 0) {
  return after([&](ir::Module& module) { narrow(module, stressExits); },
               R"(extern x0 = "effect" () opaque
                  function f0 = "f" -> () )" +
                   attributes +
                   R"( {
                  b0(%0: int [-0x8000000000000000, 0x7fffffffffffffff], %1: int [0, 255], )"
                   "%2: int [0, 0xffffffffffffffff], %3: int):\n" +
                   body + "\n return \n}",
               ir::Stage::Narrowed);
}

Rep repOf(const ir::Module& module, Op op, uint32_t function = 0) {
  return module.functions[ir::FunctionId(function)].repOf(instsOf(module, op, function).at(0).result());
}

constexpr const char* kSquare = "%4: int = int.mul %0, %0\n";

TEST(Narrow, AParameterGetsTheWidthOfItsRange) {
  const ir::Function function = narrowed("").functions.front();
  std::vector<Rep> reps;
  for (const ir::ValueId param : function.params()) reps.push_back(function.repOf(param));
  EXPECT_EQ(reps, (std::vector{Rep::I64, Rep::I64, Rep::I128, Rep::Tagged}));
}

TEST(Narrow, AProvenRangeNeedsNoCheckAndNoGeneralBody) {
  const ir::Module module = narrowed("%4: int [0, 65025] = int.mul %1, %1");
  EXPECT_EQ(linesWith(module, "int.mul"), "%4: i64 [0, 65025] = int.mul %1, %1");
  EXPECT_EQ(module.functions.size(), 1U);
}

TEST(Narrow, AColdFunctionMakesNoBets) {
  const ir::Module module = narrowed(kSquare, "");
  EXPECT_EQ(repOf(module, Op::IntMultiply), Rep::Tagged);
  EXPECT_EQ(module.functions.size(), 1U);
}

TEST(Narrow, AHotFunctionBetsOnAWordAndKeepsAGeneralBody) {
  const ir::Module module = narrowed(kSquare);
  ASSERT_EQ(module.functions.front().general, ir::FunctionId(1));
  EXPECT_EQ(repOf(module, Op::IntMultiply), Rep::I64);
  EXPECT_EQ(repOf(module, Op::IntMultiply, 1), Rep::Tagged);
  const ir::Inst product = instsOf(module, Op::IntMultiply).at(0);
  ASSERT_EQ(product.edges.size(), 1U);
  EXPECT_EQ(opsOf(module, product.edges[0].target.index), "transfer");
}

TEST(Narrow, ChecksBetweenEffectsShareAnExit) {
  const ir::Module module = narrowed(std::string(kSquare) + "%5: int = int.add %4, %0");
  ASSERT_EQ(instsOf(module, Op::Transfer).size(), 1U);
  // The general body works out %4 again.
  EXPECT_EQ(linesWith(module, "transfer"), "transfer");
  EXPECT_TRUE(opsOf(module, 0, 1).starts_with("resume"));
}

TEST(Narrow, AnExitAfterAnEffectDoesNotRepeatIt) {
  const ir::Module module = narrowed(std::string(kSquare) + "call.extern<x0> \n %5: int = int.add %4, %0");
  EXPECT_EQ(linesWith(module, "transfer"), "transfer | transfer<1> %4");
  EXPECT_NE(opsOf(module, 0, 1).find("call.extern resume"), std::string::npos);
}

TEST(Narrow, AProductUnderALargeModulusTakesTwoWords) {
  const auto productUnder = [](const std::string& modulus) {
    return repOf(narrowed(std::string(kSquare) + "%5: int [" + modulus + ", " + modulus +
                          "] = int.constant<" + modulus + ">\n %6: int [0, " + modulus +
                          "] = int.mod %4, %5"),
                 Op::IntMultiply);
  };
  EXPECT_EQ(productUnder("2305843009213693951"), Rep::I128);
  EXPECT_EQ(productUnder("1000"), Rep::I64);
}

TEST(Narrow, TheGeneralBodyGoesBackOnlyAtOutermostLoops) {
  const ir::Module module = narrowed(R"(jump to b1(%0)
    b1(%4: int):
      jump to b2(%4)
    b2(%5: int):
      %6: int = int.mul %5, %0
      %7: bool = int.lt %6, %1
      branch %7 to b2(%6), b3
    b3:
      %8: bool = int.lt %6, %0
      branch %8 to b1(%6), b4
    b4:)");
  EXPECT_EQ(instsOf(module, Op::Resume).size(), 1U);
  EXPECT_EQ(instsOf(module, Op::Transfer, 1).size(), 1U);
  EXPECT_TRUE(opsOf(module, 1, 1).ends_with("transfer"));
}

TEST(Narrow, StressGivesEvenAColdFunctionExits) {
  EXPECT_NE(linesWith(narrowed(kSquare, "", 3), "hasten_stress_tick"), "");
  EXPECT_EQ(linesWith(narrowed(kSquare), "hasten_stress_tick"), "");
}

TEST(Positions, CountFromTheEndOnlyIfTheIndexMayBeNegative) {
  const auto expanded = [](const std::string& range) {
    return after(expandPositions, R"(function f0 = "f" -> (i64) {
      b0(%0: i64 )" + range + R"(, %1: i64):
        %2: i64 = int.position %0, %1 else b1
        return %2
      b1:
        unwind
      })",
                 ir::Stage::Narrowed);
  };
  EXPECT_EQ(opsOf(expanded("[0, 9]")), "int.below check int.refine return");
  EXPECT_EQ(opsOf(expanded("[-1, 9]")), "int.below branch");
  EXPECT_EQ(instsOf(expanded("[-1, 9]"), Op::IntAdd).size(), 1U);
}

} // namespace
} // namespace hasten::optimize::test
