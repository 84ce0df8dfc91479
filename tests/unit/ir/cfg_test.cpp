#include "ir/cfg.h"
#include "tests/unit/ir/fixture.h"

#include <gtest/gtest.h>

namespace hasten::ir::test {
namespace {

using Point = Dominators::Point;

/// The text follows the header of a block whose parameter %0 is a bool.
Function functionOf(const std::string& blocks) {
  return parsed("function f0 = \"f\" -> () {\n b0(%0: bool):" + blocks + "\n}").functions.front();
}

constexpr const char* kSideEdges = R"(
  poll
  check %0 else b2
  poll else b2
  check %0 else b3
  jump to b1
b1:
  return
b2:
  unwind
b3:
  jump to b1
b4:
  jump to b1)";

constexpr const char* kNestedLoops = R"(
  %1: f64 = float.constant<1>
  jump to b1(%1)
b1(%2: f64):
  branch %0 to b2, b4
b2:
  check %0 else b5
  branch %0 to b2, b3
b3:
  %3: f64 = float.add %2, %1
  jump to b1(%3)
b4:
  branch %0 to b4, b5
b5:
  return)";

TEST(Cfg, LeavesOutUnreachableBlocksAndTheirEdges) {
  const Cfg cfg(functionOf(kSideEdges));
  EXPECT_EQ(cfg.order().size(), 4U);
  EXPECT_FALSE(cfg.reachable(BlockId(4)));
  EXPECT_EQ(cfg.incoming(BlockId(1)).size(), 2U);
  EXPECT_LT(cfg.position(BlockId(3)), cfg.position(BlockId(1)));
}

TEST(Dominators, OnlyWhatPrecedesTheFirstSideEdgeIsSureToComplete) {
  const Function function = functionOf(kSideEdges);
  const Cfg cfg(function);
  const Dominators dominators(function, cfg);
  EXPECT_EQ(dominators.parent(BlockId(2)), (Point{BlockId(0), 1}));
  EXPECT_TRUE(dominators.completesBefore({BlockId(0), 0}, BlockId(2)));
  EXPECT_FALSE(dominators.completesBefore({BlockId(0), 1}, BlockId(2)));
}

TEST(Dominators, ASideEdgeThatRejoinsSkipsTheRestOfItsBlock) {
  const Function function = functionOf(kSideEdges);
  const Cfg cfg(function);
  const Dominators dominators(function, cfg);
  EXPECT_TRUE(dominators.completesBefore({BlockId(0), 2}, BlockId(1)));
  EXPECT_FALSE(dominators.completesBefore({BlockId(0), 3}, BlockId(1)));
  EXPECT_FALSE(dominators.completesBefore({BlockId(3), 0}, BlockId(1)));
}

TEST(Dominators, ALoopsBodyDoesNotDominateItsHeader) {
  const Function function = functionOf(kNestedLoops);
  const Cfg cfg(function);
  const Dominators dominators(function, cfg);
  EXPECT_EQ(dominators.parent(BlockId(1)).block, BlockId(0));
  EXPECT_EQ(dominators.parent(BlockId(5)).block, BlockId(1));
  EXPECT_TRUE(dominators.completesBefore({BlockId(2), 0}, BlockId(3)));
  EXPECT_FALSE(dominators.completesBefore({BlockId(2), 0}, BlockId(1)));
}

TEST(Loops, KnowTheirBlocksAndNesting) {
  const Function function = functionOf(kNestedLoops);
  std::vector<std::string> found;
  for (const Loop& loop : findLoops(function, Cfg(function))) {
    std::string& text = found.emplace_back("depth " + std::to_string(loop.depth));
    text += loop.innermost ? ", innermost:" : ":";
    for (const BlockId id : loop.blocks) text += " b" + std::to_string(id.index);
  }
  std::ranges::sort(found);
  EXPECT_EQ(found, (std::vector<std::string>{"depth 1, innermost: b4", "depth 1: b1 b2 b3",
                                             "depth 2, innermost: b2"}));
}

TEST(Liveness, CarriesValuesAroundLoops) {
  const Function function = functionOf(kNestedLoops);
  const Liveness liveness(function, Cfg(function));
  const auto liveAt = [&](uint32_t block) {
    std::string text;
    for (const unsigned index : liveness.liveIn(BlockId(block)).set_bits())
      text += "%" + std::to_string(index);
    return text;
  };
  EXPECT_EQ(liveAt(1), "%0%1");
  EXPECT_EQ(liveAt(2), "%0%1%2");
  EXPECT_EQ(liveAt(4), "%0");
  EXPECT_EQ(liveAt(5), "");
}

TEST(ColdBlocks, AreThoseThatRaiseOrThatOnlySideEdgesReach) {
  Function function = functionOf(kSideEdges);
  markColdBlocks(function);
  EXPECT_FALSE(function.blocks[BlockId(1)].cold);
  EXPECT_TRUE(function.blocks[BlockId(2)].cold);
  EXPECT_TRUE(function.blocks[BlockId(3)].cold);
}

} // namespace
} // namespace hasten::ir::test
