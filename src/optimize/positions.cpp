// Turns int.position into tests. An index that is in bounds as it stands costs one unsigned comparison, and
// counting from the end is a side road. Needs: narrowed code.

#include "optimize/edit.h"
#include "optimize/passes.h"

namespace hasten::optimize {
namespace {

using namespace ir;

/// Replaces instruction `at` of the block. What followed it may move to a new block.
void expand(Function& function, BlockId id, size_t at) {
  std::vector<Inst>& insts = function.blocks[id].insts;
  const Inst position = insts[at];
  const ValueId index = position.operands[0];
  const ValueId length = position.operands[1];
  const auto inBounds = [&](ValueId value) {
    return Inst{
        .op = Op::IntBelow, .results = {function.values.add({Rep::Bool})}, .operands = {value, length}};
  };
  const auto check = [&](const Inst& test) {
    return Inst{.op = Op::Check, .operands = test.results, .edges = position.edges};
  };
  const Inst direct = insts[at] = inBounds(index);
  if (function.rangeOf(index).low >= 0) {
    insts.insert(insts.begin() + static_cast<ptrdiff_t>(at) + 1,
                 {check(direct), {.op = Op::IntRefine, .results = position.results, .operands = {index}}});
    return;
  }

  const BlockId rest(function.blocks.size());
  const BlockId side(function.blocks.size() + 1);
  const auto tail = insts.begin() + static_cast<ptrdiff_t>(at) + 1;
  Block after{position.results,
              {std::make_move_iterator(tail), std::make_move_iterator(insts.end())},
              function.blocks[id].cold};
  insts.erase(tail, insts.end());
  insts.push_back({.op = Op::Branch, .operands = direct.results, .edges = {{rest, {index}}, {side}}});
  // An index past the end stays out of bounds, whether or not the sum wraps.
  const Inst add{.op = Op::IntAdd,
                 .results = {function.values.add({Rep::I64, Range::i64()})},
                 .operands = {index, length},
                 .imm = 1};
  const Inst wrapped = inBounds(add.result());
  function.blocks.add(std::move(after));
  function.blocks.add({.insts = {add, wrapped, check(wrapped), jumpTo({rest, add.results})}, .cold = true});
}

} // namespace

void expandPositions(Module& module) {
  for (Function& function : module.functions) {
    for (BlockId id(0); id.index < function.blocks.size(); ++id.index)
      for (size_t at = 0; at < function.blocks[id].insts.size(); ++at)
        if (function.blocks[id].insts[at].op == Op::IntPosition) expand(function, id, at);
    removeUnreachableBlocks(function);
  }
}

} // namespace hasten::optimize
