// Turns each run of float.watch into one test, which comes before the next effect or the end of the block.
//
// A sum or product is not finite if a term is not, so a value that only feeds another needs no test of its
// own: `a * b + c` has one. When a test fails, a cold block makes all of the run's calls, in order. A check
// inside the run that raises comes first, which docs/correctness.md lists. Needs: simplified code. Leaves: no
// float.watch.

#include "optimize/edit.h"
#include "optimize/passes.h"

#include <limits>

namespace hasten::optimize {
namespace {

using namespace ir;

constexpr int64_t kBothCarried = 0b11;

bool isCovered(ValueId value, llvm::ArrayRef<Inst> watches) {
  return std::ranges::any_of(watches, [&](const Inst& watch) {
    for (size_t i = 1; i < watch.operands.size(); ++i)
      if ((watch.imm2 >> (i - 1) & 1) != 0 && watch.operands[i] == value && watch.operands[0] != value)
        return true;
    return false;
  });
}

/// Ends the block with the test, and gives the block in which the code goes on.
BlockId endWithTest(Function& function, BlockId id, std::vector<Inst> watches) {
  std::vector<Inst>& insts = function.blocks[id].insts;
  const auto add = [&](Op op, Rep rep, const ValueList& operands, int64_t imm = 0) {
    insts.push_back({.op = op, .results = {function.values.add({rep})}, .operands = operands, .imm = imm});
    return insts.back().result();
  };
  const ValueId infinity =
      add(Op::FloatConstant, Rep::F64, {}, std::bit_cast<int64_t>(std::numeric_limits<double>::infinity()));
  ValueId allFinite;
  for (const auto [index, watch] : llvm::enumerate(watches)) {
    if (isCovered(watch.operands[0], llvm::ArrayRef(watches).drop_front(index + 1))) continue;
    const ValueId finite =
        add(Op::FloatLess, Rep::Bool, {add(Op::FloatAbs, Rep::F64, {watch.operands[0]}), infinity});
    allFinite = allFinite ? add(Op::BoolAnd, Rep::Bool, {allFinite, finite}) : finite;
  }
  // Infinity often stands for a distance that is not known, and adding to it is no event.
  if (watches.size() == 1 && watches[0].imm2 == kBothCarried)
    for (const ValueId term : {watches[0].operands[1], watches[0].operands[2]})
      allFinite = add(Op::BoolOr, Rep::Bool,
                      {allFinite, add(Op::FloatEqual, Rep::Bool, {watches[0].operands[0], term})});
  const BlockId rest(function.blocks.size());
  const BlockId side(function.blocks.size() + 1);
  insts.push_back({.op = Op::Branch, .operands = {allFinite}, .edges = {{rest}, {side}}});
  for (Inst& watch : watches) {
    watch.op = Op::CallExtern;
    watch.imm2 = 0;
  }
  watches.push_back(jumpTo({rest}));
  function.blocks.add({.cold = function.blocks[id].cold});
  function.blocks.add({.insts = std::move(watches), .cold = true});
  return rest;
}

} // namespace

void expandWatches(Module& module) {
  for (Function& function : module.functions) {
    const size_t before = function.blocks.size();
    for (BlockId id : function.blocks.ids()) {
      std::vector<Inst> run;
      for (Inst& inst : std::exchange(function.blocks[id].insts, {})) {
        if (inst.op == Op::FloatWatch) {
          run.push_back(std::move(inst));
          continue;
        }
        if (!run.empty() && (has(inst.op, Terminator) || hasEffect(module, inst)))
          id = endWithTest(function, id, std::exchange(run, {}));
        function.blocks[id].insts.push_back(std::move(inst));
      }
    }
    if (function.blocks.size() != before) removeUnreachableBlocks(function);
  }
}

} // namespace hasten::optimize
