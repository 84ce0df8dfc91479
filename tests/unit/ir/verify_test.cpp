#include "ir/verify.h"
#include "tests/unit/ir/fixture.h"

#include <gtest/gtest.h>

namespace hasten::ir::test {
namespace {

/// The body follows the header of a block with a parameter of each rep.
std::string problemIn(const std::string& body, Stage stage = Stage::Narrowed) {
  const Module module = parsed(R"(layout y0 = (f64)
    static s0 = object
    extern x0 = "g" (f64) -> bool pure
    function f0 = "f" -> () pins 1 {
    b0(%0: bool, %1: i64, %2: tagged, %3: f64, %4: object, %5: native):
    )" + body + "\n}");
  return verify(module, stage).value_or("valid");
}

/// Without the place.
std::string ruleBrokenBy(const std::string& inst, Stage stage = Stage::Narrowed) {
  const std::string problem = problemIn(inst + "\n return", stage);
  return problem == "valid" ? problem : problem.substr(problem.find(": ") + 2);
}

std::string problemInLowered(const std::string& blocks) {
  const Module module = parsed("function f0 = \"f\" -> () {\n local l0 = variable \"x\"\n" + blocks + "\n}");
  return verify(module, Stage::Lowered).value_or("valid");
}

TEST(Verify, NoNativeValueReachesAnObjectOp) {
  EXPECT_EQ(problemIn("%6: bool = truth %4 \n return"), "valid");
  EXPECT_EQ(problemIn("%6: bool = truth %5 \n return"),
            "in `f`, b0, `truth`: a native value reaches an object op");
  EXPECT_EQ(ruleBrokenBy("%6: object = make_tuple %4, %4, %5"), "a native value reaches an object op");
}

TEST(Verify, OperandsAndResultsFollowTheOpsRow) {
  EXPECT_EQ(ruleBrokenBy("%6: f64 = float.add %3"), "wrong number of operands or results");
  EXPECT_EQ(ruleBrokenBy("%6: object = call %4, %4"), "wrong number of operands or results");
  EXPECT_EQ(ruleBrokenBy("%6: f64 = float.add %3, %1"), "an operand or result has the wrong rep");
  EXPECT_EQ(ruleBrokenBy("%6: bool = float.add %3, %3"), "an operand or result has the wrong rep");
}

TEST(Verify, AValueHasOneDefinition) {
  EXPECT_EQ(ruleBrokenBy("%3: f64 = float.constant<1>"), "a value is defined twice");
}

TEST(Verify, ADefinitionComesBeforeEveryUse) {
  const std::string early = "in `f`: %6 can be used before it is defined";
  EXPECT_EQ(problemIn("retain %6 \n %6: object = null \n return"), early);
  EXPECT_EQ(
      problemIn(
          "branch %0 to b1, b2 \n b1: \n %6: object = null \n jump to b2 \n b2: \n retain %6 \n return"),
      early);
}

TEST(Verify, ASideEdgeSeesOnlyWhatCameBeforeIt) {
  const std::string handler = "\n return \n b1: \n retain %6 \n unwind";
  const std::string early = "in `f`: %6 can be used before it is defined";
  EXPECT_EQ(problemIn("%6: object = null \n check %0 else b1" + handler), "valid");
  EXPECT_EQ(problemIn("check %0 else b1 \n %6: object = null" + handler), early);
  EXPECT_EQ(problemIn("%6: object = get_item %4, %4 else b1" + handler), early);
}

TEST(Verify, ABlockEndsWithItsOneTerminator) {
  EXPECT_EQ(problemIn("retain %4"), "in `f`, b0, `retain`: a block ends with its one terminator");
  EXPECT_EQ(ruleBrokenBy("unwind"), "a block ends with its one terminator");
  EXPECT_EQ(problemIn("return \n b1:"), "in `f`, b1: the block is empty");
}

TEST(Verify, EdgesMatchTheirOpAndTarget) {
  EXPECT_EQ(ruleBrokenBy("check %0"), "wrong number of edges");
  EXPECT_EQ(ruleBrokenBy("retain %4 else b0"), "wrong number of edges");
  EXPECT_EQ(ruleBrokenBy("check %0 else b7"), "no such block");
  EXPECT_EQ(ruleBrokenBy("jump to b1 \n b1(%6: f64):"), "wrong number of values");
  EXPECT_EQ(ruleBrokenBy("jump to b1(%1) \n b1(%6: f64):"), "a value has the wrong rep");
  EXPECT_EQ(ruleBrokenBy("check %0 else b0(%0, %1, %2, %3, %4, %5)"), "an edge leads to the entry block");
}

TEST(Verify, ImmediatesNameThingsThatExist) {
  for (const char* inst : {"%6: object = constant<c0>", "%6: i64 = list.length<y1> %5", "call.extern<x1>",
                           "call.function<f1>", "static.init<s1> %4", "pin<1> %4"})
    EXPECT_EQ(ruleBrokenBy(inst), "no such id") << inst;
  EXPECT_EQ(ruleBrokenBy("%6: f64 = list.load<y0, 1> %5, %1"), "no such column");
}

TEST(Verify, SlotsHoldTheirOwnRep) {
  EXPECT_EQ(ruleBrokenBy("list.init<y0, 0> %5, %1, %3"), "valid");
  for (const char* inst : {"list.init<y0, 0> %5, %1, %1", "%6: object = list.take<y0, 0> %5, %1",
                           "static.init<s0> %5", "%6: f64 = static.load<s0>"})
    EXPECT_EQ(ruleBrokenBy(inst), "a value does not match its slot") << inst;
}

TEST(Verify, CallsAndReturnsMatchTheSignature) {
  EXPECT_EQ(ruleBrokenBy("%6: bool = call.extern<x0> %3"), "valid");
  EXPECT_EQ(ruleBrokenBy("%6: bool = call.extern<x0> %1"), "a value has the wrong rep");
  EXPECT_EQ(ruleBrokenBy("call.extern<x0> %3"), "wrong number of values");
  EXPECT_EQ(ruleBrokenBy("call.function<f0> %0, %1, %2, %3, %5, %5"), "a value has the wrong rep");
  EXPECT_EQ(problemIn("return %0"), "in `f`, b0, `return`: wrong number of values");
}

TEST(Verify, WidthsMatterOnlyOnceTheyAreChosen) {
  for (const auto& [inst, rule] : std::initializer_list<std::pair<std::string, std::string>>{
           {"%6: int = int.constant<1>", "an int has no width"},
           {"%6: i64 = int.add %1, %2", "the operands differ in width"},
           {"%6: i128 = int.add %1, %1", "the result differs in width"}}) {
    EXPECT_EQ(ruleBrokenBy(inst, Stage::Specialized), "valid");
    EXPECT_EQ(ruleBrokenBy(inst, Stage::Narrowed), rule);
  }
}

TEST(Verify, LoweredOpsEndWithSpecialization) {
  EXPECT_EQ(ruleBrokenBy("%6: bool = fold.done %4", Stage::Specialized),
            "this op does not outlive specialization");
}

TEST(Verify, LoweredCodeIsUntypedAndSaysWhereItFails) {
  const std::string rest = "\n return %0 \n b1: \n unwind";
  EXPECT_EQ(problemInLowered("b0: \n %0: object = local.load<l0> else b1 at 1:0:1:1" + rest), "valid");
  EXPECT_EQ(problemInLowered("b0: \n %0: object = local.load<l0> else b1" + rest),
            "in `f`, b0, `local.load`: it can fail but has no location");
  EXPECT_EQ(problemInLowered("b0: \n %0: object = local.load<l0> at 1:0:1:1" + rest), "valid");
  EXPECT_EQ(problemInLowered("b0: \n %0: object = resumed at 1:0:1:1" + rest),
            "in `f`, b0, `resumed`: wrong number of edges");
  EXPECT_EQ(problemInLowered("b0: \n %0: f64 = float.constant<1>" + rest),
            "in `f`, b0, `float.constant`: lowered code has no types");
  EXPECT_EQ(problemInLowered("b0(%0: object):" + rest), "in `f`, b0: lowered code has no block parameters");
}

TEST(Verify, FunctionsThatAreNamedExist) {
  EXPECT_EQ(verify(parsed("entry 0 f0"), Stage::Narrowed), "an entry has no such function");
  EXPECT_EQ(problemInLowered(""), "in `f`: it has no blocks");
  EXPECT_EQ(verify(parsed("function f0 = \"f\" -> () general f1 {\n b0: \n return \n}"), Stage::Narrowed),
            "in `f`: no such general body");
}

} // namespace
} // namespace hasten::ir::test
