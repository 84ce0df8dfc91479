#include "fixture.h"

namespace hasten {
namespace {

using Names = std::vector<std::string>;

class Library : public ProjectTest {
protected:
  bool loadModules(const Names& names) {
    const std::string installed = root_ / "site-packages";
    program_ = loadProgram({.searchPath = {installed},
                            .projectRoots = {installed},
                            .preludeDirectory = root_ / "own/prelude",
                            .modules = names});
    return program_ != nullptr;
  }

  Names compiledModules() const {
    Names names;
    for (const SourceModule& module : program_->modules)
      if (!module.isPrelude) names.push_back(module.name);
    return names;
  }
};

TEST_F(Library, HoldsTheNamedModulesAndNoOthers) {
  write("site-packages/pkg/__init__.py", "import other\n");
  write("site-packages/pkg/__main__.py", "");
  write("site-packages/pkg/a.py", "from . import b\n");
  write("site-packages/pkg/b.ppy", "");
  write("site-packages/pkg/broken.py", "def\n");
  write("site-packages/pkg/inner/__init__.py", "");
  write("site-packages/pkg/inner/c.py", "");
  write("site-packages/other.py", "");
  ASSERT_TRUE(loadModules({"pkg"}));
  EXPECT_EQ(compiledModules(), (Names{"pkg", "pkg.a", "pkg.b", "pkg.inner", "pkg.inner.c"}));
  EXPECT_EQ(moduleNamed("pkg.a").exposure, Exposure::Foreign);

  ASSERT_TRUE(loadModules({"pkg.a", "pkg.inner"}));
  EXPECT_EQ(compiledModules(), (Names{"pkg.a", "pkg.inner", "pkg.inner.c"}));
  EXPECT_FALSE(loadModules({"pkg.broken"}));
  EXPECT_FALSE(loadModules({"pkg", "missing"}));
}

} // namespace
} // namespace hasten
