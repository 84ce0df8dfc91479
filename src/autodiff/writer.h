#pragma once

#include "autodiff/primitives.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hasten::autodiff {

inline constexpr ir::Value kFloat{ir::Rep::F64};
inline constexpr ir::Value kBool{ir::Rep::Bool};
inline constexpr ir::Value kWord{ir::Rep::Int, ir::Range::i64()};
/// The number of a word of the tape. It fits half a word, to keep records and lists small.
inline constexpr ir::Value kTapePosition{ir::Rep::Int, ir::Range::unsignedBits(31)};

/// Adds instructions to the end of a block, in front of its terminator if it has one.
struct Writer {
  ir::Module& module;
  ir::Function& function;
  ir::BlockId block;

  Writer in(ir::BlockId other) const { return {module, function, other}; }
  ir::BlockId newBlock(bool cold = false) const { return function.blocks.add({.cold = cold}); }
  ir::ValueId param(ir::Value value) const;

  void add(ir::Inst inst) const;
  ir::ValueId emit(ir::Op op, ir::ValueList operands, ir::Value result, int64_t imm = 0,
                   int64_t imm2 = 0) const;
  void jump(ir::Edge edge) const { add({.op = ir::Op::Jump, .edges = {std::move(edge)}}); }
  void branch(ir::ValueId condition, ir::BlockId ifTrue, ir::BlockId ifFalse) const {
    add({.op = ir::Op::Branch, .operands = {condition}, .edges = {{ifTrue}, {ifFalse}}});
  }
  /// Calls a function of the runtime, which can fail if there is a block for that.
  ir::ValueId call(const std::string& symbol, ir::ValueList operands, std::optional<ir::Value> result = {},
                   ir::BlockId onFailure = {}) const;

  ir::ValueId integer(int64_t value) const;
  ir::ValueId real(double value) const;
  /// The sum is promised to be in the range of `result`.
  ir::ValueId plus(ir::ValueId value, int64_t amount, ir::Value result) const;
  ir::ValueId noOwner() const { return emit(ir::Op::Null, {}, {ir::Rep::Object}); }
  ir::ValueId load(ir::StaticId word) const { return emit(ir::Op::StaticLoad, {}, kWord, word.index); }
  ir::ValueId load(ir::Element element, Region region, ir::ValueId address, ir::ValueId index,
                   ir::Value result) const;
  void store(ir::Element element, Region region, ir::ValueId address, ir::ValueId index,
             ir::ValueId value) const;
};

/// `rewrite` may change an instruction, or give a value to take the place of its result and so remove it. Its
/// operands have been replaced by then.
void rewriteInstructions(ir::Module& module, ir::Function& function,
                         llvm::function_ref<ir::ValueId(const Writer&, ir::Inst&)> rewrite);

/// A new block that leaves the function as an exception does.
ir::BlockId addFailure(ir::Function& function);
/// True for such a block, and for one that is never reached.
inline bool isDeadEnd(const ir::Block& block) {
  return block.insts.back().op == ir::Op::Unwind || block.insts.back().op == ir::Op::Unreachable;
}

} // namespace hasten::autodiff
