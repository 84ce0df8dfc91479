// Checks the shape of optimized code.
#include "backend/common/plan.h"
#include "tests/unit/llvm/harness.h"

#include <gtest/gtest.h>

#include <regex>

namespace hasten::backend::test {
namespace {

/// The optimized LLVM IR of the function named "f".
std::string optimized(const std::string& text) {
  std::string code = emitLlvmIr(parseModule(text), optionsAt(2));
  size_t start = code.find("@\"py::f\"(");
  return code.substr(start, code.find("\n}\n", start) - start);
}

bool mentions(const std::string& code, const std::string& pattern) {
  return std::regex_search(code, std::regex(pattern));
}

TEST(Shape, AxpyVectorizesWithoutContraction) {
  std::string code = optimized(R"(layout y0 = (f64)
function f0 = "f" -> () hot {
b0(%0: f64, %1: native, %2: native):
  %3: i64 = int.constant<0>
  jump to b1(%3)
b1(%4: i64 [0, 281474976710655]):
  %5: i64 = list.length<y0> %2
  %6: bool = int.lt %4, %5
  branch %6 to b2, b3
b2:
  %7: f64 = list.load<y0, 0> %1, %4
  %8: f64 = list.take<y0, 0> %2, %4
  %9: f64 = float.mul %0, %7
  %10: f64 = float.add %9, %8
  list.init<y0, 0> %2, %4, %10
  %11: i64 = int.constant<1>
  %12: i64 = int.add %4, %11
  jump to b1(%12)
b3:
  return
})");
  EXPECT_TRUE(mentions(code, R"(fmul <\d+ x double>)")) << code;
  EXPECT_TRUE(mentions(code, R"(fadd <\d+ x double>)")) << code;
  EXPECT_FALSE(mentions(code, "fma|fmuladd|contract|reassoc")) << code;
}

/// A loop that runs `first`, and then checks its counter against a list's length.
std::string lengthLoop(const std::string& first) {
  return optimized(R"(layout y0 = (f64)
extern x4 = "shrink" (native) native
function f0 = "f" -> () hot {
b0(%0: bool, %1: native, %2: native):
  %3: i64 = int.constant<0>
  branch %0 to b1(%3, %1), b1(%3, %2)
b1(%4: i64, %5: native):
  )" + first + R"(
  %6: i64 = list.length<y0> %5
  %7: i64 = int.constant<1>
  %8: i64 = int.add %4, %7
  %9: bool = int.below %8, %6
  branch %9 to b1(%8, %5), b2
b2:
  return
b3 cold:
  unwind
})");
}

TEST(Shape, ALengthIsHoistedPastAPoll) {
  std::string code = lengthLoop("poll else b3");
  ASSERT_TRUE(mentions(code, "load i64")) << code;
  EXPECT_LT(code.rfind("load i64"), code.find("load volatile")) << code;
}

TEST(Shape, ALengthStaysBelowACallThatCanResize) {
  std::string code = lengthLoop("call.extern<x4> %5");
  ASSERT_TRUE(mentions(code, "load i64")) << code;
  EXPECT_GT(code.find("load i64"), code.find("@shrink")) << code;
}

TEST(Shape, LibmCallsAreMergedButNotRewritten) {
  std::string code = optimized(R"(extern x4 = "pow" (f64, f64) -> f64 pure
function f0 = "f" -> (f64) hot {
b0(%0: f64):
  %1: f64 = float.constant<2>
  %2: f64 = call.extern<x4> %0, %1
  %3: f64 = call.extern<x4> %0, %1
  %4: f64 = float.add %2, %3
  return %4
})");
  ASSERT_TRUE(mentions(code, "@pow")) << code;
  EXPECT_EQ(code.find("@pow"), code.rfind("@pow")) << code;
}

TEST(Shape, TaggingAndUntaggingCancel) {
  std::string code = optimized(R"(function f0 = "f" -> (i64) hot {
b0(%0: i64 [-1000, 1000]):
  %1: tagged = int.convert %0
  %2: i64 = int.convert %1 else b1
  return %2
b1 cold:
  %3: i64 = int.constant<0>
  return %3
})");
  EXPECT_FALSE(mentions(code, "shl|ashr|br ")) << code;
}

TEST(Shape, TheRuntimeIsInlinedExceptIntoColdBlocks) {
  auto add = [](const std::string& temperature) {
    return optimized(R"(function f0 = "f" -> (tagged) hot {
b0(%0: tagged):
  jump to b1
b1)" + temperature + R"(:
  %1: tagged = int.add %0, %0
  return %1
})");
  };
  EXPECT_FALSE(mentions(add(""), "@hasten_int_add"));
  EXPECT_TRUE(mentions(add(" cold"), "@hasten_int_add"));
}

TEST(Shape, ObjectOpsFollowTheRuntimesConventions) {
  std::string code = emitLlvmIr(parseModule(R"(constant c0 = none
constant c1 = globals
constant c2 = str "name"
function f0 = "f" -> (object) pins 1 {
b0(%0: object):
  check_depth else b1
  %1: object = constant<c0>
  %2: object = constant<c1>
  %3: object = constant<c2>
  %4: object = global.fixed %2, %3 else b1
  %5: object = global.lookup %2, %3 else b1
  %6: object, %7: object = get_method %5, %3 else b1
  %8: object = call %6, %7, %1, %0, %4 else b1
  %9: object, %10: object, %11: object = unpack<-1> %8 else b1
  %12: object = next_or_null %9 else b1
  %13: bool = truth %12 else b1
  %14: object = make_list else b1
  pin %14
  pins.release
  return %10
b1 cold:
  %15: object = catch
  leave_handler %15
  unwind
})"),
                                optionsAt(2));
  for (const char* declaration :
       {"i32 @hasten_check_depth(ptr, i64)", "ptr @hasten_global_fixed(ptr, ptr, ptr)",
        "ptr @hasten_global_lookup(ptr, ptr, ptr)", "i32 @hasten_op_get_method(ptr, ptr, ptr)",
        "ptr @hasten_op_call(ptr, ptr, ptr, ptr, i64)", "i32 @hasten_op_unpack(i64, ptr, ptr, i64)",
        "i32 @hasten_op_next_or_null(ptr, ptr)", "i32 @hasten_op_truth(ptr)",
        "ptr @hasten_op_make_list(ptr, i64)", "void @hasten_set_pin(ptr, i64)",
        "void @hasten_release_pins(ptr, i64, i1)", "ptr @hasten_op_catch()",
        "void @hasten_op_leave_handler(ptr)"})
    EXPECT_NE(code.find(declaration), std::string::npos) << declaration;
}

TEST(Shape, ElementsHavePaddingOnlyAtTheEnd) {
  using enum ir::Storage;
  ElementFormat format = formatOf({{Bool, F64, I32, U8, Object}});
  EXPECT_EQ(format.offsets, (std::vector<uint32_t>{20, 0, 16, 21, 8}));
  EXPECT_EQ(format.stride, 24u);
  EXPECT_EQ(formatOf({{U8}}).stride, 1u);
  EXPECT_EQ(formatOf({}).stride, 0u);
}

} // namespace
} // namespace hasten::backend::test
