#include "optimize/widths.h"

#include "optimize/edit.h"

namespace hasten::optimize {
namespace {

using namespace ir;

/// A range that only just passes i64, like that of `n + 1`, comes from a proof that ran out, not from a mask.
bool isUnsignedWord(Range range) {
  return range.within(Range::unsignedBits(64)) && range.high > Range::i64().high + Range::small().high;
}

bool isArithmetic(const Inst& inst) {
  return info(inst.op).operands == "ii" && info(inst.op).results == "i" && inst.op != Op::IntPosition;
}

bool grows(Op op) {
  return op == Op::IntAdd || op == Op::IntSubtract || op == Op::IntMultiply || op == Op::IntShiftLeft ||
         op == Op::IntOr || op == Op::IntXor;
}

class Speculation {
public:
  Speculation(const Module& module, const Function& function, const Cfg& cfg)
      : module_(module), function_(function), cfg_(cfg), widths_(generalWidths(function)),
        reduced_(function.values.size()), big_(function.values.size()) {}

  Widths run() {
    findReduced();
    findBig();
    for (const BlockId id : cfg_.order()) {
      const Block& block = function_.blocks[id];
      for (size_t i = 0; i < block.params.size(); ++i)
        if (isInteger(function_.repOf(block.params[i]))) chooseParam(id, i);
      for (const Inst& inst : block.insts)
        for (size_t i = 0; i < inst.results.size(); ++i)
          if (isInteger(function_.repOf(inst.results[i]))) chooseResult(inst, i);
    }
    return std::move(widths_);
  }

private:
  /// Finds the temporaries of `(a * b + c) % m` for a large m. They are expected to need 128 bits.
  void findReduced() {
    llvm::BitVector otherUse(function_.values.size());
    for (const BlockId id : llvm::reverse(cfg_.order())) {
      for (const Inst& inst : llvm::reverse(function_.blocks[id].insts)) {
        const bool passesOn =
            grows(inst.op) && reduced_[inst.result().index] && !otherUse[inst.result().index];
        const bool reduces =
            inst.op == Op::IntModulo && !function_.rangeOf(inst.operands[1]).within(Range::signedBits(33));
        for (size_t i = 0; i < inst.operands.size(); ++i)
          (passesOn || (reduces && i == 0) ? reduced_ : otherUse).set(inst.operands[i].index);
        for (const Edge& edge : inst.edges)
          for (const ValueId argument : edge.arguments) otherUse.set(argument.index);
      }
    }
    reduced_.reset(otherUse);
  }

  /// Finds the ints that are meant to be big. Betting on them would lose every time.
  void findBig() {
    const auto mark = [&](ValueId value, bool big) {
      if (big && widths_[value].rep == Rep::Tagged) big_.set(value.index);
    };
    for (const ValueId value : function_.values.ids())
      mark(value, function_.rangeOf(value).meet(Range::i64()).empty() && !reduced_[value.index]);
    for (size_t count = 0; std::exchange(count, big_.count()) != big_.count();) {
      for (const BlockId id : cfg_.order()) {
        for (const Inst& inst : function_.blocks[id].insts) {
          const bool bigOperand =
              std::ranges::any_of(inst.operands, [&](ValueId v) { return big_[v.index]; });
          if (isArithmetic(inst) || inst.op == Op::IntRefine) mark(inst.result(), bigOperand);
          for (const Edge& edge : inst.edges)
            for (const auto [param, argument] :
                 llvm::zip(function_.blocks[edge.target].params, edge.arguments))
              mark(param, big_[argument.index]);
        }
      }
    }
  }

  /// `range` is what can arrive, and `from` the rep that it arrives in.
  void choose(ValueId value, Range range, Rep from) {
    Value& width = widths_[value];
    // Nothing can arrive: the code runs only after a lost bet.
    if (range.empty()) range = width.range;
    if (range.within(Range::i64()))
      width = {Rep::I64, range};
    else if (isUnsignedWord(range) ||
             (range.bounded() && (range.single() || reduced_[value.index]) && from != Rep::Tagged))
      width = {Rep::I128, range};
    else if (const Range bet = range.meet(capacityOf(from == Rep::Tagged ? from : Rep::I64));
             big_[value.index] || bet.empty())
      width = {Rep::Tagged, range};
    else
      width = {Rep::I64, bet};
  }

  void chooseParam(BlockId id, size_t index) {
    const ValueId param = function_.blocks[id].params[index];
    const Range declared = function_.rangeOf(param);
    if (id == Function::kEntry) return choose(param, declared, naturalRep(declared));
    Range range = Range::none();
    for (const EdgeRef& edge : cfg_.incoming(id))
      range = range.join(
          cfg_.isBackEdge(edge.block, id) ? declared : widths_[edge.in(function_).arguments[index]].range);
    choose(param, range.meet(declared), Rep::I64);
  }

  void chooseResult(const Inst& inst, size_t index) {
    const ValueId result = inst.results[index];
    const Range declared = function_.rangeOf(result);
    if (const std::optional<Rep> fixed = fixedResultRep(module_, inst, index))
      return choose(result, declared, *fixed);
    if (inst.op == Op::IntRefine)
      return choose(result, declared.meet(widths_[inst.operands[0]].range), widths_[inst.operands[0]].rep);
    if (!isArithmetic(inst)) return choose(result, declared, Rep::I64);
    choose(result, exactRange(widths_, function_, inst),
           std::max(widths_[inst.operands[0]].rep, widths_[inst.operands[1]].rep));
  }

  const Module& module_;
  const Function& function_;
  const Cfg& cfg_;
  Widths widths_;
  llvm::BitVector reduced_;
  llvm::BitVector big_;
};

Rep slotRep(const Module& module, const Inst& inst) {
  if (info(inst.op).immediates == "S") return repOfStorage(module.statics[StaticId(inst.imm)]);
  return repOfStorage(module.layouts[LayoutId(inst.imm)].columns[inst.imm2]);
}

} // namespace

Rep naturalRep(Range range) {
  if (range.within(Range::i64())) return Rep::I64;
  return isUnsignedWord(range) ? Rep::I128 : Rep::Tagged;
}

Range capacityOf(Rep rep) {
  if (rep == Rep::I128) return {1 - Range::kInfinity, Range::kInfinity - 1};
  return rep == Rep::Tagged ? Range::small() : Range::i64();
}

std::optional<Rep> fixedOperandRep(const Module& module, const Function& function, const Inst& inst,
                                   size_t index) {
  switch (inst.op) {
  case Op::CallFunction: {
    const Function& callee = module.functions[FunctionId(inst.imm)];
    return naturalRep(callee.rangeOf(callee.params()[index]));
  }
  case Op::CallExtern: return module.externs[ExternId(inst.imm)].params[index];
  case Op::Return: return naturalRep(function.results[index].range);
  case Op::StaticInit: return slotRep(module, inst);
  case Op::ListInit: return index == 2 ? slotRep(module, inst) : Rep::I64;
  case Op::MemoryStore: return index == 3 ? repOfElement(static_cast<Element>(inst.imm)) : Rep::I64;
  case Op::MemoryLoad:
  case Op::IntPosition:
  case Op::Traceback: return Rep::I64;
  default: return info(inst.op).immediates.starts_with('Y') ? std::optional(Rep::I64) : std::nullopt;
  }
}

std::optional<Rep> fixedResultRep(const Module& module, const Inst& inst, size_t index) {
  switch (inst.op) {
  case Op::CallFunction: return naturalRep(module.functions[FunctionId(inst.imm)].results[index].range);
  case Op::CallExtern: return module.externs[ExternId(inst.imm)].result->rep;
  case Op::ListLoad:
  case Op::ListTake:
  case Op::StaticLoad:
  case Op::StaticTake: return slotRep(module, inst);
  case Op::MemoryLoad: return repOfElement(static_cast<Element>(inst.imm));
  case Op::ListLength:
  case Op::StackMemory:
  case Op::IntPosition:
  case Op::IntFromBool: return Rep::I64;
  default: return std::nullopt;
  }
}

Widths generalWidths(const Function& function) {
  Widths widths = function.values;
  for (Value& value : widths)
    if (isInteger(value.rep)) value.rep = naturalRep(value.range);
  return widths;
}

Widths fastWidths(const Module& module, const Function& function, const Cfg& cfg) {
  return Speculation(module, function, cfg).run();
}

Rep workingRep(const Widths& widths, const Inst& inst) {
  const Rep operands = std::max(widths[inst.operands[0]].rep, widths[inst.operands[1]].rep);
  return isInteger(widths[inst.result()].rep) ? std::max(operands, widths[inst.result()].rep) : operands;
}

Range exactRange(const Widths& widths, const Function& function, const Inst& inst) {
  const Range declared = function.rangeOf(inst.result());
  if (inst.imm == 1) return declared;
  const Range range =
      resultRange(inst.op, widths[inst.operands[0]].range, widths[inst.operands[1]].range).meet(declared);
  return range.empty() ? declared : range;
}

} // namespace hasten::optimize
