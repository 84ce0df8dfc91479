// Lets arithmetic wrap at 64 bits when a mask then discards the rest:  (x * 6364136223846793005 + 1) & MASK
// It is sound because the low bits of a sum, product, left shift or bitwise op depend only on the low bits
// of its operands. Needs: blocks in reverse postorder. Keeps: the CFG, less the edges of ops that now wrap.

#include "optimize/edit.h"
#include "optimize/passes.h"

namespace hasten::optimize {
namespace {

using namespace ir;

constexpr Range kMask = Range::unsignedBits(64);

/// `x % 2**k` is `x & (2**k - 1)` for any sign.
void turnModuloIntoMask(Function& function) {
  for (Block& block : function.blocks) {
    std::vector<Inst> insts;
    for (Inst& inst : block.insts) {
      const std::optional<Wide> divisor =
          inst.op == Op::IntModulo ? function.rangeOf(inst.operands[1]).single() : std::nullopt;
      if (divisor && *divisor > 0 && (*divisor & (*divisor - 1)) == 0) {
        inst.op = Op::IntAnd;
        inst.operands[1] = addIntConstant(function, insts, Rep::Int, *divisor - 1);
      }
      insts.push_back(std::move(inst));
    }
    block.insts = std::move(insts);
  }
}

bool canWrap(const Function& function, const Inst& inst) {
  if (inst.op == Op::IntShiftLeft) return function.rangeOf(inst.operands[1]).within(Range::i64());
  return inst.op == Op::IntAdd || inst.op == Op::IntSubtract || inst.op == Op::IntMultiply ||
         inst.op == Op::IntAnd || inst.op == Op::IntOr || inst.op == Op::IntXor;
}

void keepLowBits(Function& function) {
  turnModuloIntoMask(function);
  llvm::BitVector neededWhole(function.values.size());
  const auto wraps = [&](const Inst& inst) {
    return canWrap(function, inst) && !neededWhole[inst.result().index] &&
           !function.rangeOf(inst.result()).within(Range::i64());
  };
  // Only block parameters carry a value back to an earlier block, and they need all of it.
  for (const Block& block : llvm::reverse(function.blocks)) {
    for (const Inst& inst : llvm::reverse(block.insts)) {
      for (const Edge& edge : inst.edges)
        for (const ValueId argument : edge.arguments) neededWhole.set(argument.index);
      const bool wrapping = wraps(inst);
      // Of two possible masks, the second keeps its value.
      const auto isMask = [&](size_t i) {
        return inst.op == Op::IntAnd && function.rangeOf(inst.operands[i]).within(kMask);
      };
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        const bool masked = inst.op == Op::IntAnd && (i == 0 ? isMask(1) : isMask(0) && !isMask(1));
        if (!masked && (!wrapping || (inst.op == Op::IntShiftLeft && i == 1)))
          neededWhole.set(inst.operands[i].index);
      }
    }
  }

  for (Block& block : function.blocks) {
    std::vector<Inst> insts;
    for (Inst& inst : block.insts) {
      if (wraps(inst)) {
        for (ValueId& operand : inst.operands) {
          const Range range = function.rangeOf(operand);
          if (range.within(Range::i64())) continue;
          if (range.single()) {
            operand = addIntConstant(function, insts, Rep::Int, static_cast<int64_t>(range.low));
            continue;
          }
          const ValueId low = function.values.add({Rep::Int, Range::i64()});
          insts.push_back({.op = Op::IntConvert, .results = {low}, .operands = {operand}, .imm = 1});
          operand = low;
        }
        inst.imm = info(inst.op).immediates.empty() ? 0 : 1;
        inst.edges.clear();
        function.values[inst.result()].range = Range::i64();
      }
      insts.push_back(std::move(inst));
    }
    block.insts = std::move(insts);
  }
}

} // namespace

void keepLowBits(Module& module) {
  for (Function& function : module.functions) keepLowBits(function);
}

} // namespace hasten::optimize
