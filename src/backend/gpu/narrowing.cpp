// Gives every int the width that a fast body would. There is no general body, so a lost bet is a failure.
// An unsafe kernel then loses its checks. Needs: only device code, with its failures resolved.

#include "backend/gpu/lowering.h"
#include "optimize/body_writer.h"
#include "optimize/passes.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::gpu {
namespace {

using ir::Range;
using ir::Rep;

optimize::Widths deviceWidths(const ir::Module& module, const ir::Function& function, const ir::Cfg& cfg) {
  optimize::Widths widths = optimize::fastWidths(module, function, cfg);
  for (ir::Value& width : widths)
    if (width.rep == Rep::Tagged) width = {Rep::I128, width.range.meet(optimize::capacityOf(Rep::I128))};
  return widths;
}

class DeviceWriter final : public optimize::BodyWriter {
public:
  DeviceWriter(Lowering& lowering, ir::FunctionId id, const ir::Cfg& cfg)
      : BodyWriter(lowering.module, lowering.module.functions[id], cfg,
                   deviceWidths(lowering.module, lowering.module.functions[id], cfg)),
        lowering_(lowering), id_(id) {}

private:
  void reach(Point point) override {
    const ir::Inst& inst = original_.blocks[point.block].insts[point.inst];
    if (inst.location) location_ = inst.location;
    if (inst.op == ir::Op::IntFromFloat) {
      const ir::ValueId isNumber = copy_.values.add({Rep::Bool});
      const ir::Edge otherwise = failure("ValueError", "cannot convert float NaN to integer");
      insts().push_back({.op = ir::Op::FloatEqual,
                         .results = {isNumber},
                         .operands = {inst.operands[0], inst.operands[0]}});
      insts().push_back({.op = ir::Op::Check, .operands = {isNumber}, .edges = {otherwise}});
    }
    // A signature has been cut to 64 bits, so what is passed may not fit.
    for (const auto [index, operand] : llvm::enumerate(inst.operands))
      if (widths()[operand].rep == Rep::I128 && !widths()[operand].range.within(Range::i64()) &&
          optimize::fixedOperandRep(module_, original_, inst, index) == Rep::I64)
        emitConvert(as(operand, Rep::I128), {Rep::I64, Range::i64()}, lostBet());
  }

  std::optional<ir::Edge> lostBet() override { return failure("OverflowError", kPast64Bits); }

  ir::Edge failure(const char* error, const char* message) {
    const FailureSite site = lowering_.siteAt(id_, location_, error, message);
    if (!failures_.contains(site)) failures_[site] = lowering_.addFailure(copy_, site);
    return {failures_.at(site)};
  }

  Lowering& lowering_;
  const ir::FunctionId id_;
  ir::LocationId location_;
  std::map<FailureSite, ir::BlockId> failures_;
};

void cutToWord(ir::Value& value) {
  if (!ir::isInteger(value.rep) || optimize::naturalRep(value.range) != Rep::Tagged) return;
  value.range = value.range.meet(Range::i64());
  if (value.range.empty()) value.range = Range::i64();
}

/// A `raise` or an `assert` is a branch, and stays.
void dropGuards(const Lowering& lowering, ir::Function& function) {
  const auto isGuarded = [&](const ir::Inst& inst) {
    return !has(inst.op, ir::Terminator) && !inst.edges.empty() &&
           lowering.isFailure(function.blocks[inst.edges[0].target]);
  };
  for (ir::Block& block : function.blocks) {
    std::erase_if(block.insts,
                  [&](const ir::Inst& inst) { return inst.op == ir::Op::Check && isGuarded(inst); });
    for (ir::Inst& inst : block.insts) {
      if (!isGuarded(inst)) continue;
      inst.edges.clear();
      if (ir::info(inst.op).immediates == "#") inst.imm = 1;
    }
  }
}

} // namespace

void narrowToWords(Lowering& lowering) {
  ir::Module& module = lowering.module;
  optimize::keepLowBits(module);
  optimize::simplify(module);
  for (const ir::FunctionId id : lowering.functions) {
    ir::Function& function = module.functions[id];
    llvm::for_each(function.results, cutToWord);
    for (const ir::ValueId param : function.params()) cutToWord(function.values[param]);
    forEachInst(function, [&](const ir::Inst& inst) {
      if (inst.op != ir::Op::CallFunction) return;
      for (const ir::ValueId result : inst.results) cutToWord(function.values[result]);
    });
  }
  for (const ir::FunctionId id : lowering.functions) {
    const ir::Cfg cfg(module.functions[id]);
    module.functions[id] = DeviceWriter(lowering, id, cfg).write();
  }
  optimize::expandPositions(module);
  if (!lowering.source.isUnsafe) return;
  for (const ir::FunctionId id : lowering.functions) dropGuards(lowering, module.functions[id]);
}

} // namespace hasten::gpu
