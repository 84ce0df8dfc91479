#include "tests/unit/ir/fixture.h"

#include <gtest/gtest.h>

namespace hasten::ir::test {
namespace {

/// One of each kind of declaration, immediate and attribute, spelled as the printer spells it.
constexpr std::string_view kEverything = R"(hasten_ir 1
constant c0 = str "a\22b\5c\0a\c3\a9"
constant c1 = float -0
constant c2 = float bits 9221120237041090561
constant c3 = tuple (c0, c1)
constant c4 = builtin "builtins.len"
layout y0 = (u8, tagged, native)
static s0 = f64
extern x0 = "join" (object, i64) -> i64 [0, inf] opaque fails thread consumes
site t0 = module 2 at 1:2:3:4 c0 raises c0 c0
entry 7 f0 deep
entry 8
export "dot" f0 (i64 as "const double*" named "xs", u8) -> f32
export "tick" f1 ()
assume c4

function f0 = "typed" -> (i128 [-inf, -1], bool) hot opt 3 noinline fastmath inline_checks features "avx2 fma" pins 2 general f1 owns (%0) {
  name "total" = %4, %5
b0(%0: object, %1: native):
  %2: i128 [-18446744073709551616, -18446744073709551616] = int.constant<-18446744073709551616>
  %3: f64 = float.constant<1e+300>
  static.init<s0> %3
  %4: i64 = call.extern<x0> %0, %5 else b2  ; "join"
  %5: i64 = int.add<1> %4, %4
  %6: tagged = list.load<y0, 1> %1, %5
  %7: bool = int.lt %4, %5
  branch %7 to b1(%2), b2
b1(%8: i128):
  return %8, %7
b2 cold:
  unwind
}

function f1 = "lowered" -> () {
  local l0 = cell "x"
b0:
  %0: object = local.load<l0> else b1 at 5:0:5:1 c0  ; "x"
  %1: object = binary<add> %0, %0 else b1 at 6:0:7:9
  return %1
b1:
  unwind
}
)";

std::string errorIn(std::string_view text) {
  const auto result = parse(text);
  const auto* error = std::get_if<ParseError>(&result);
  return error == nullptr ? "no error" : std::to_string(error->line) + ": " + error->message;
}

TEST(Text, PrintsBackWhatItParsed) {
  ASSERT_EQ(errorIn(kEverything), "no error");
  EXPECT_EQ(print(std::get<Module>(parse(kEverything)), Names::Keep), kEverything);
}

TEST(Text, DecodesStringsAndWideNumbers) {
  const auto module = std::get<Module>(parse(kEverything));
  EXPECT_EQ(module.constants[ConstantId(0)].text, "a\"b\\\né");
  EXPECT_TRUE(module.functions[FunctionId(0)].blocks[BlockId(0)].insts[0].wideImmediate() ==
              -(Wide{1} << 64));
}

TEST(Text, IgnoresCommentsAndBlankLines) {
  EXPECT_EQ(print(parsed("\n; a note\n\n  static s0 = i64 ; another\r\n")), "hasten_ir 1\nstatic s0 = i64\n");
}

TEST(Text, RejectsAnotherVersion) {
  EXPECT_EQ(errorIn("\nhasten_ir 99\n"), "2: this is version 99 of the IR, and only 1 is known");
  EXPECT_EQ(errorIn(""), "1: expected `hasten_ir`, found the end of the line");
}

TEST(Text, NamesTheLineOfABadDeclaration) {
  for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"global g0", "expected a declaration, found `global`"},
           {"static s1 = i64", "expected `s0`, found `s1`"},
           {"static s0 = i65", "expected a storage, found `i65`"},
           {"static s0 = i64 i64", "expected the end of the line, found `i64`"},
           {"constant c1 = none", "this constant is defined twice"},
           {"constant c1 = tuple (c1)", "`c1` is not defined"},
           {"constant c1 = str \"open", "a string is not closed"},
           {"constant c1 = str \"\\4\"", "a backslash needs two hexadecimal digits"},
           {"entry 4294967296", "`4294967296` is out of range"},
           {"entry -1", "`-1` is out of range"},
           {"constant c1 = code 18446744073709551616", "`18446744073709551616` is out of range"},
           {"constant c1 = float x", "expected a float, found `x`"}})
    EXPECT_EQ(errorIn("hasten_ir 1\nconstant c0 = none\n" + text + "\n"), "3: " + message);
}

TEST(Text, NamesTheLineOfABadInstruction) {
  for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"leap to b1", "expected an op, found `leap`"},
           {"%0: word = null", "expected a rep, found `word`"},
           {"%0: int [0 9] = null", "expected `,`, found `9`"},
           {"%0: object = binary<plus>", "expected an operator, found `plus`"},
           {"jump to", "expected a name like `b0`, found the end of the line"},
           {"retain %1, %99999999999", "expected a name like `%0`, found `%99999999999`"},
           {"b2:", "expected `b1`, found `b2`"}})
    EXPECT_EQ(errorIn("hasten_ir 1\nfunction f0 = \"f\" -> () {\nb0:\n" + text + "\n}\n"), "4: " + message);
}

TEST(Text, AShortTextCannotAskForAnyAmountOfMemory) {
  const std::string function = " = \"f\" -> () owns (%4000000) {\n}\n";
  EXPECT_EQ(errorIn("hasten_ir 1\nfunction f0" + function + "function f1" + function),
            "4: the values are numbered too sparsely");
}

TEST(Text, AFunctionThatIsCutShortIsAnError) {
  const size_t opening = kEverything.find('{');
  for (size_t length = opening; length <= kEverything.find('}'); ++length)
    EXPECT_NE(errorIn(kEverything.substr(0, length)), "no error") << length;
}

} // namespace
} // namespace hasten::ir::test
