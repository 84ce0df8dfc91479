#include "fixture.h"

namespace hasten {
namespace {

class Lowering : public ProjectTest {
protected:
  /// The named locals, with `*` after a cell and `^` after a free variable.
  std::string variablesOf(const std::string& name) {
    std::string text;
    for (const ir::Local& local : program_->lowered(idOf(name))->locals) {
      if (local.name.empty()) continue;
      text += (text.empty() ? "" : " ") + local.name;
      text += local.kind == ir::Local::Kind::Cell ? "*" : local.kind == ir::Local::Kind::Free ? "^" : "";
    }
    return text;
  }

  size_t count(const std::string& name, ir::Op op) {
    size_t total = 0;
    for (const ir::Block& block : program_->lowered(idOf(name))->blocks)
      total += std::ranges::count(block.insts, op, &ir::Inst::op);
    return total;
  }
};

TEST_F(Lowering, EveryPlainFunctionOfTheExampleProgramsVerifies) {
  for (const char* directory : {"/tests/conformance", "/bench/workloads"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(HASTEN_SOURCE_DIR + std::string(directory))) {
      if (entry.path().extension() != ".py") continue;
      SCOPED_TRACE(entry.path());
      ASSERT_TRUE(loadFile(entry.path()));
      for (SourceFunctionId id : program_->functions.ids()) EXPECT_NE(opsOf(id), "too-large");
    }
  }
}

TEST_F(Lowering, OnlyARealScopeMakesACell) {
  ASSERT_TRUE(load("def f(b, a, *rest, k):\n"
                   "    def g():\n"
                   "        return lambda: b + a\n"
                   "    return [k + x for x in rest]\n"));
  EXPECT_EQ(variablesOf("f"), "b* a* k rest g x");
  EXPECT_EQ(variablesOf("f.<locals>.g"), "a^ b^");
}

TEST_F(Lowering, MethodsSkipTheClassScopeAndMangleNames) {
  ASSERT_TRUE(load("class _C:\n"
                   "    size = 1\n"
                   "    def f(self, __n):\n"
                   "        return super().f(size, self.__x)\n"));
  EXPECT_EQ(variablesOf("_C.f"), "self _C__n __class__^");
  const SourceFunction& method = program_->functions[idOf("_C.f")];
  EXPECT_EQ(method.globalsRead, (std::set<std::string>{"size", "super"}));
}

TEST_F(Lowering, WalrusInAComprehensionBindsOutsideIt) {
  ASSERT_TRUE(load("[last := x for x in y]\n"));
  EXPECT_EQ(program_->functions[idOf("<module>")].globalsWritten, std::set<std::string>{"last"});
}

TEST_F(Lowering, SwapsAndConstantArithmeticNeedNoObjects) {
  ASSERT_TRUE(load("def f(a, b):\n    a, b = b, (1 << 64) - 1\n"
                   "def g():\n    return 1 // 0, 2 ** 1000\n"));
  EXPECT_EQ(opsOf("f"), "local.load local.store local.store return unwind");
  EXPECT_EQ(count("g", ir::Op::Binary), 2);
}

TEST_F(Lowering, EachWayOutRunsFinallyAndClearsTheIterator) {
  ASSERT_TRUE(load("def f(xs):\n"
                   "    for x in xs:\n"
                   "        try:\n"
                   "            if x: return\n"
                   "            if xs: break\n"
                   "        finally:\n"
                   "            del xs[0]\n"));
  EXPECT_EQ(count("f", ir::Op::DeleteItem), 4);
  EXPECT_EQ(count("f", ir::Op::ClearLocal), 4);
}

TEST_F(Lowering, NestedGeneratorArgumentsGrowLinearly) {
  ASSERT_TRUE(
      load("def f(m):\n    return sum(max(min(z for z in y) for y in x) for x in list(r for r in m))\n"));
  EXPECT_EQ(count("f", ir::Op::FoldAccepts), 4);
  EXPECT_EQ(count("f", ir::Op::MakeFunction), 4);
}

TEST_F(Lowering, WhatStaysBytecodeSaysWhy) {
  std::string deep = "x";
  for (int i = 0; i < 600; ++i) deep += "+x";
  ASSERT_TRUE(load("def looks(): return locals()\n"
                   "def shadows(locals): return locals()\n"
                   "def yields(x):\n try: yield\n finally: x()\n"
                   "def deep(x): return " +
                   deep + "\n"));
  EXPECT_EQ(opsOf("looks"), "inspects-frames");
  EXPECT_EQ(opsOf("shadows"), "local.load call return unwind");
  EXPECT_EQ(opsOf("yields"), "not-lowered");
  EXPECT_EQ(opsOf("deep"), "too-large");
}

TEST_F(Lowering, ThePreludeHasSignaturesAndFoldsItsConstants) {
  write("own/prelude/ints.py", "BITS = 4 * 2\n"
                               "@models('builtins.f')\n"
                               "def mask(x: 'list[int]', n: int | None = BITS) -> int:\n"
                               "    return (1 << BITS) - 1\n");
  ASSERT_TRUE(load(""));
  const SourceFunction& mask = program_->functions[idOf("mask")];
  EXPECT_TRUE(program_->modules[mask.module].isPrelude);
  EXPECT_EQ(mask.decorators.at(0).arguments.at(0), "builtins.f");
  EXPECT_EQ(mask.parameters.at(0).annotation, "list[int]");
  EXPECT_EQ(mask.parameters.at(1).annotation, "int | None");
  EXPECT_EQ(program_->constants[mask.parameters.at(1).constantDefault].text, "0x8");
  EXPECT_EQ(opsOf("mask"), "return");
}

} // namespace
} // namespace hasten
