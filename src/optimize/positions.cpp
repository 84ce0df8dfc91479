// Turns int.position into tests. An index that is in bounds as it stands costs one unsigned comparison, and
// counting from the end is a side road. Needs: narrowed code.

#include "optimize/edit.h"
#include "optimize/passes.h"

namespace hasten::optimize {
namespace {

using namespace ir;

/// Appends the tests to the block, and gives the block in which the code goes on.
BlockId expand(Function& function, BlockId id, const Inst& position) {
  std::vector<Inst>& insts = function.blocks[id].insts;
  const ValueId index = position.operands[0];
  const ValueId length = position.operands[1];
  const auto inBounds = [&](ValueId value) {
    return Inst{
        .op = Op::IntBelow, .results = {function.values.add({Rep::Bool})}, .operands = {value, length}};
  };
  const auto check = [&](const Inst& test) {
    return Inst{.op = Op::Check, .operands = test.results, .edges = position.edges};
  };
  const Inst direct = insts.emplace_back(inBounds(index));
  if (function.rangeOf(index).low >= 0) {
    insts.insert(insts.end(),
                 {check(direct), {.op = Op::IntRefine, .results = position.results, .operands = {index}}});
    return id;
  }

  const BlockId rest(function.blocks.size());
  const BlockId side(function.blocks.size() + 1);
  insts.push_back({.op = Op::Branch, .operands = direct.results, .edges = {{rest, {index}}, {side}}});
  // An index past the end stays out of bounds, whether or not the sum wraps.
  const Inst add{.op = Op::IntAdd,
                 .results = {function.values.add({Rep::I64, Range::i64()})},
                 .operands = {index, length},
                 .imm = 1};
  const Inst wrapped = inBounds(add.result());
  function.blocks.add({.params = position.results, .cold = function.blocks[id].cold});
  function.blocks.add({.insts = {add, wrapped, check(wrapped), jumpTo({rest, add.results})}, .cold = true});
  return rest;
}

} // namespace

void expandPositions(Module& module) {
  for (Function& function : module.functions) {
    for (BlockId id : function.blocks.ids())
      for (Inst& inst : std::exchange(function.blocks[id].insts, {})) {
        if (inst.op == Op::IntPosition)
          id = expand(function, id, inst);
        else
          function.blocks[id].insts.push_back(std::move(inst));
      }
    removeUnreachableBlocks(function);
  }
}

} // namespace hasten::optimize
