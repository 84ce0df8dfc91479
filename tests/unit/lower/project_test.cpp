#include "fixture.h"

namespace hasten {
namespace {

class Discovery : public ProjectTest {
protected:
  bool expectsAbsent(const std::string& name) const {
    return std::ranges::any_of(
        program_->inputs, [&](const Input& input) { return input.path == root_ / name && !input.content; });
  }
};

TEST_F(Discovery, FollowsPackagesRelativeImportsAndNamespaces) {
  write("pkg/__init__.py", "from . import a\n");
  write("pkg/a.py", "def f():\n    from .b import x\n");
  write("pkg/b.py", "\xEF\xBB\xBFx = 1\r\n");
  write("pkg/unused.py", "");
  write("space/c.py", "# coding: latin-1\ns = '\xE9'\n");
  ASSERT_TRUE(load("import pkg, space.c, math\n"));
  for (const char* name : {"pkg", "pkg.a", "pkg.b", "space.c"})
    EXPECT_TRUE(program_->projectModule(name)) << name;
  EXPECT_FALSE(program_->projectModule("pkg.unused"));
  EXPECT_EQ(moduleNamed("pkg.a").package, "pkg");
  EXPECT_EQ(moduleNamed("pkg.a").exposure, Exposure::Closed);
  EXPECT_TRUE(expectsAbsent("space/__init__.py"));
}

TEST_F(Discovery, AFileShadowsTheLibraryButNotABuiltInModule) {
  write("colorsys.py", "");
  write("time.py", "");
  ASSERT_TRUE(load("import colorsys, time, json\n"));
  EXPECT_TRUE(program_->projectModule("colorsys"));
  EXPECT_FALSE(program_->projectModule("time"));
  EXPECT_TRUE(expectsAbsent("json.py"));
}

TEST_F(Discovery, ABrokenMainModuleGivesNoProgram) { EXPECT_FALSE(load("return 1\n")); }

TEST_F(Discovery, CodeThatIsNotReadMakesTheRestForeign) {
  write("broken.py", "def f(:\n");
  write("site-packages/plugin.py", "");
  for (const char* name : {"broken", "plugin", "main", "nowhere"}) {
    ASSERT_TRUE(load(std::string("import ") + name));
    EXPECT_FALSE(program_->projectModule(name)) << name;
    EXPECT_EQ(moduleNamed("__main__").exposure, Exposure::Foreign) << name;
  }
}

TEST_F(Discovery, ChangingThePathHidesWhatImportsFind) {
  write("util.py", "");
  ASSERT_TRUE(load("from sys import path\npath.insert(0, 'elsewhere')\nimport util\n"));
  EXPECT_FALSE(program_->projectModule("util"));
  EXPECT_EQ(moduleNamed("util").exposure, Exposure::Foreign);
}

using Scan = ProjectTest;

TEST_F(Scan, AnOrdinaryScriptIsClosed) {
  ASSERT_TRUE(load("import sys, math, time\nfrom math import *\nfrom heapq import *\n"
                   "def eval(node, time): return vars(node), time, getattr(sys, 'frozen', 0)\n"
                   "if __name__ == '__main__':\n    sys.stdout = eval(math.pi, 1)\n"));
  EXPECT_EQ(moduleNamed("__main__").exposure, Exposure::Closed);
  EXPECT_FALSE(program_->staysPython);
  EXPECT_TRUE(program_->functions[idOf("<module>")].globalsWritten.contains("sqrt"));
  for (const char* name : {"math", "math.pi", "time.time", "sys.maxsize", "builtins.len", "builtins.int"})
    EXPECT_TRUE(program_->isStableBuiltin(name)) << name;
  for (const char* name :
       {"sys.stdout", "sys.argv", "sys.excepthook", "time.timezone", "os.getcwd", "math.no"})
    EXPECT_FALSE(program_->isStableBuiltin(name)) << name;
}

TEST_F(Scan, AStoreSpoilsOnlyItsOwnName) {
  write("util.py", "import math\n");
  ASSERT_TRUE(load("import util as u, builtins\nu.limit = 1\nu.math.sqrt = abs\ndel builtins.len\n"));
  EXPECT_EQ(moduleNamed("util").exposure, Exposure::Closed);
  EXPECT_EQ(moduleNamed("util").rebound, std::set<std::string>{"limit"});
  EXPECT_FALSE(program_->isStableBuiltin("math.sqrt"));
  EXPECT_FALSE(program_->isStableBuiltin("builtins.len"));
  EXPECT_TRUE(program_->isStableBuiltin("math.cos"));
}

TEST_F(Scan, ALibraryInPythonIsStableWhileLeftAlone) {
  ASSERT_TRUE(load("import heapq, random, string, collections.abc\ndef f():\n    import json, bisect\n"));
  for (const char* name : {"heapq", "heapq.heappush", "random.random", "random.randint", "random.Random",
                           "string.digits", "collections.Counter", "collections.deque", "bisect.insort"})
    EXPECT_TRUE(program_->isStableBuiltin(name)) << name;
  for (const char* name : {"random._inst", "random.BPF", "collections.abc", "json", "heapq.no"})
    EXPECT_FALSE(program_->isStableBuiltin(name)) << name;
  for (const char* source : {"random.Random.random = f", "setattr(random.Random, x, y)", "random._inst = f",
                             "f(random)", "import math\nmath.log = f", "import builtins\nbuiltins.len = f"}) {
    ASSERT_TRUE(load(std::string("import random\n") + source));
    EXPECT_FALSE(program_->isStableBuiltin("random.gauss")) << source;
  }
  write("bisect.py", "");
  ASSERT_TRUE(load("import random, heapq\n"));
  EXPECT_FALSE(program_->isStableBuiltin("random.choices"));
  EXPECT_TRUE(program_->isStableBuiltin("heapq.heappop"));
}

TEST_F(Scan, AModuleUsedAsAValueIsDynamic) {
  write("util.py", "");
  ASSERT_TRUE(load("import util\nsetattr(util, input(), 1)\n"));
  EXPECT_EQ(moduleNamed("util").exposure, Exposure::Dynamic);
  EXPECT_EQ(moduleNamed("util").exposureCause, "`util` on line 2 of main.py");
  EXPECT_EQ(moduleNamed("__main__").exposure, Exposure::Closed);
}

TEST_F(Scan, SomeConstructsReachEveryModule) {
  write("util.py", "");
  for (const char* source : {"from unittest import mock", "import sys as s\ns.modules", "f.__globals__",
                             "import os\nos.sys.modules", "__builtins__", "run('from __main__ import f')",
                             "getattr(f, '__globals__')"}) {
    ASSERT_TRUE(load(std::string("import util\n") + source));
    EXPECT_EQ(moduleNamed("util").exposure, Exposure::Dynamic) << source;
    EXPECT_FALSE(program_->isStableBuiltin("builtins.len")) << source;
  }
}

TEST_F(Scan, AStarImportIsExpandedOnlyWhenItsNamesAreCertain) {
  write("plain.py", "a = 1\n_b = 2\ndef c(): pass\n");
  write("unsure.py", "if x:\n    a = 1\n");
  ASSERT_TRUE(load("from plain import *\n"));
  EXPECT_EQ(program_->functions[idOf("<module>")].globalsWritten, (std::set<std::string>{"a", "c"}));
  ASSERT_TRUE(load("from unsure import *\n"));
  EXPECT_EQ(moduleNamed("__main__").exposure, Exposure::Dynamic);
}

TEST_F(Scan, TracersAndStackWalkersKeepTheProgramPython) {
  ASSERT_TRUE(load("import sys\nsys.settrace(None)\n"));
  EXPECT_EQ(program_->staysPython.value().code, "traced");
  ASSERT_TRUE(load("import sys\ndef caller(): return sys._getframe(1)\nhooks = [caller]\n"));
  EXPECT_EQ(program_->staysPython.value().code, "walks-stack");
}

TEST_F(Scan, AWarningAimedAtItsCallerCostsOnlyTheCallers) {
  ASSERT_TRUE(load("import warnings\n"
                   "def old(): warnings.warn('old', stacklevel=2)\n"
                   "def user(): old()\n"
                   "def other(): user()\n"));
  EXPECT_FALSE(program_->staysPython);
  EXPECT_EQ(opsOf("user"), "inspects-frames");
  EXPECT_NE(program_->lowered(idOf("other")), nullptr);
}

} // namespace
} // namespace hasten
