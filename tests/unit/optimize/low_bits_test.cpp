#include "tests/unit/optimize/fixture.h"

namespace hasten::optimize::test {
namespace {

using ir::Op;

/// %0 and %1 are any ints, %2 is a mask of 64 bits and %3 one of 65. The body defines the result, %9.
ir::Module rewritten(const std::string& body) {
  return after(keepLowBits, R"(function f0 = "f" -> (int) {
    b0(%0: int, %1: int):
      %2: int [0xffffffffffffffff, 0xffffffffffffffff] = int.constant<0xffffffffffffffff>
      %3: int [0x1ffffffffffffffff, 0x1ffffffffffffffff] = int.constant<0x1ffffffffffffffff>
      %4: int = int.mul %0, %1 else b1
      )" + body + R"(
      return %9
    b1:
      unwind
    })");
}

bool wraps(const ir::Module& module, Op op) {
  const ir::Inst inst = instsOf(module, op).at(0);
  return inst.imm == 1 && inst.edges.empty();
}

bool productWraps(const std::string& body) { return wraps(rewritten(body), Op::IntMultiply); }

std::string moduloBy(const std::string& divisor) {
  return "%5: int [" + divisor + ", " + divisor + "] = int.constant<" + divisor +
         ">\n %9: int = int.mod %4, %5";
}

TEST(LowBits, AChainUnderAMaskWraps) {
  const ir::Module module = rewritten("%5: int = int.add %4, %0 else b1 \n %9: int = int.and %5, %2");
  EXPECT_TRUE(wraps(module, Op::IntMultiply));
  EXPECT_TRUE(wraps(module, Op::IntAdd));
}

TEST(LowBits, TheMaskMayComeFirst) { EXPECT_TRUE(productWraps("%9: int = int.and %2, %4")); }

TEST(LowBits, AWiderOrUnknownMaskNeedsMore) {
  EXPECT_FALSE(productWraps("%9: int = int.and %4, %3"));
  EXPECT_FALSE(productWraps("%9: int = int.and %4, %0"));
}

TEST(LowBits, AnotherUseNeedsTheWholeValue) {
  EXPECT_FALSE(productWraps("%5: bool = int.lt %4, %0 \n %9: int = int.and %4, %2"));
}

TEST(LowBits, ARightShiftBringsHighBitsDown) {
  EXPECT_FALSE(productWraps("%5: int = int.shr %4, %1 \n %9: int = int.and %5, %2"));
}

TEST(LowBits, AShiftsCountIsNeededWhole) {
  EXPECT_FALSE(productWraps("%5: int = int.shl %0, %4 \n %9: int = int.and %5, %2"));
}

TEST(LowBits, OnlyAPositivePowerOfTwoIsAMask) {
  EXPECT_TRUE(productWraps(moduloBy("256")));
  EXPECT_EQ(instsOf(rewritten(moduloBy("256")), Op::IntConstant).back().imm, 255);
  EXPECT_FALSE(productWraps(moduloBy("255")));
  EXPECT_FALSE(productWraps(moduloBy("-256")));
}

} // namespace
} // namespace hasten::optimize::test
