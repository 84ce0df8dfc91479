#include "autodiff/recall.h"

#include "optimize/edit.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

/// A placeholder loads this static, which does not exist.
constexpr int64_t kNoStatic = -1;
/// Past this depth an expression costs more than a word of the tape.
constexpr int kDeepestRecomputed = 6;

bool keepsLowBits(Op op) { return op == Op::IntAdd || op == Op::IntSubtract || op == Op::IntMultiply; }

} // namespace

std::optional<size_t> noteOf(const Inst& inst) {
  return inst.op == Op::StaticLoad && inst.imm == kNoStatic ? std::optional(inst.imm2) : std::nullopt;
}

Recall::Recall(const Function& forward, const Shape& shape, Writer backward,
               const Table<BlockId, BlockId>& mirrors, const Table<LoopId, LoopHead>& heads)
    : forward_(forward), shape_(shape), out_(backward), mirrors_(mirrors), heads_(heads),
      definitions_(optimize::findDefinitions(forward)), homes_(forward.values.size()),
      failure_(addFailure(backward.function)), carried_(shape.loops.size()) {
  for (const BlockId id : forward.blocks.ids()) {
    for (const ValueId param : forward.blocks[id].params) homes_[param] = id;
    for (const Inst& inst : forward.blocks[id].insts)
      for (const ValueId result : inst.results) homes_[result] = id;
  }
}

Value Recall::held(ValueId value) const {
  const Value own = forward_.values[value];
  return isInteger(own.rep) && !own.range.within(Range::i64()) ? kWord : own;
}

ValueId Recall::source(ValueId value, bool throughRefinements) const {
  for (const Inst* inst = definitions_[value]; inst != nullptr; inst = definitions_[value]) {
    if (!isIdentity(primitiveOf(out_.module, *inst)) && !(throughRefinements && inst->op == Op::IntRefine))
      break;
    value = inst->operands[0];
  }
  return value;
}

bool Recall::isSteadyRead(const Inst& inst) const {
  return primitiveOf(out_.module, inst) == Primitive::Read && (!changesArrays_ || isFixed(inst.operands[1]));
}

bool Recall::isFixed(ValueId value) const {
  const Inst* inst = definitions_[value];
  return inst != nullptr && (isConstant(inst->op) || primitiveOf(out_.module, *inst) == Primitive::Input);
}

bool Recall::isInvariant(ValueId value, LoopId loop) const {
  return loop && !shape_.contains(loop, homes_[value]);
}

std::optional<Recall::Induction> Recall::inductionOf(ValueId value, LoopId loop) const {
  if (!loop || homes_[value] != shape_.loops[loop].header || definitions_[value] != nullptr)
    return std::nullopt;
  const ValueList& params = forward_.blocks[homes_[value]].params;
  const auto passedBy = [&](BlockId block) {
    return forward_.blocks[block].insts.back().edges[0].arguments[llvm::find(params, value) - params.begin()];
  };
  const Inst* next = definitions_[source(passedBy(shape_.loops[loop].latch), true)];
  if (next == nullptr || (next->op != Op::IntAdd && next->op != Op::IntSubtract) ||
      source(next->operands[0], true) != value)
    return std::nullopt;
  const ValueId step = source(next->operands[1], true);
  if (!isFixed(step) && !isInvariant(step, loop)) return std::nullopt;
  return Induction{passedBy(shape_.loops[loop].preheader), step, next->op};
}

bool Recall::isFree(ValueId value, LoopId loop, int depth) const {
  value = source(value, false);
  if (isFixed(value) || isInvariant(value, loop) || inductionOf(value, loop)) return true;
  const Inst* inst = definitions_[value];
  if (inst == nullptr || depth == kDeepestRecomputed) return false;
  const auto isExact = [&](ValueId operand) { return held(operand) == forward_.values[operand]; };
  const Op op = inst->op;
  const bool needsExact = op == Op::IntToFloat || op == Op::IntPosition ||
                          (op == Op::MemoryLoad && inst->imm2 == kDataRegion) || isSteadyRead(*inst);
  const bool isCheap = keepsLowBits(op) || op == Op::IntRefine || op == Op::FloatAdd ||
                       op == Op::FloatSubtract || op == Op::FloatMultiply || op == Op::FloatNegate;
  const int deeper = op == Op::IntRefine ? depth : depth + 1;
  return (isCheap || (needsExact && llvm::all_of(inst->operands, isExact))) &&
         llvm::all_of(inst->operands, [&](ValueId operand) { return isFree(operand, loop, deeper); });
}

ValueId Recall::placeholder(Note note, Value result) {
  notes_.push_back(note);
  return out_.in(mirrors_[note.block]).emit(Op::StaticLoad, {}, result, kNoStatic, std::ssize(notes_) - 1);
}

ValueId Recall::recompute(const Inst& inst, BlockId at) {
  const Writer out = out_.in(mirrors_[at]);
  if (inst.op == Op::IntConstant) return out.integer(inst.imm);
  const ValueId result = out.function.values.add(held(inst.result()));
  Inst again{
      .op = inst.op, .results = {result}, .imm = keepsLowBits(inst.op) ? 1 : inst.imm, .imm2 = inst.imm2};
  for (const ValueId operand : inst.operands) again.operands.push_back(value(operand, at));
  // With no edge it can be dropped if nothing uses it. It gets one when the tape is laid out.
  out.add(std::move(again));
  return result;
}

ValueId Recall::make(ValueId wanted, BlockId at) {
  const Writer out = out_.in(mirrors_[at]);
  const LoopId loop = shape_.loopOf[at];
  if (loop && wanted == shape_.loops[loop].count) {
    const bool isBehind = heads_[loop].leavesAtHeader && at != shape_.loops[loop].header;
    return out.plus(heads_[loop].count, isBehind ? -1 : 0, kRoundCount);
  }
  if (const std::optional<Induction> induction = inductionOf(wanted, loop)) {
    const ValueList factors{value(shape_.loops[loop].count, at), value(induction->step, at)};
    const ValueId distance = out.emit(Op::IntMultiply, factors, kWord, 1);
    return out.emit(induction->op, {value(induction->start, at), distance}, held(wanted), 1);
  }
  return isFree(wanted, loop) ? recompute(*definitions_[wanted], at)
                              : placeholder({at, wanted}, held(wanted));
}

ValueId Recall::get(Key key, BlockId at) {
  key.first = source(key.first, key.second);
  const auto [wanted, isAdjoints] = key;
  if (const auto found = known_.find({at, key}); found != known_.end()) return found->second;
  const LoopId loop = shape_.loopOf[at];
  if (isInvariant(wanted, loop) && !isFixed(wanted)) {
    auto& carried = carried_[loop];
    const auto found = llvm::find_if(carried, [&](const auto& each) { return each.first == key; });
    if (found != carried.end()) return found->second;
    return carried.emplace_back(key, out_.in(heads_[loop].block).param(isAdjoints ? kWord : held(wanted)))
        .second;
  }
  const ValueId made =
      isAdjoints ? out_.in(mirrors_[at]).call("hasten_grad_adjoints", {value(wanted, at)}, kWord, failure_)
                 : make(wanted, at);
  return known_[{at, key}] = made;
}

std::vector<Note> Recall::finish() {
  // What an inner loop's landing recalls may add to what the outer one carries.
  for (size_t index = heads_.size(); index-- > 0;) {
    const LoopId loop(index);
    for (const auto& [from, landing] : heads_[loop].arrivals)
      for (const auto& [key, param] : carried_[loop]) {
        const ValueId argument = landing ? get(key, landing) : param;
        out_.function.blocks[from].insts.back().edges[0].arguments.push_back(argument);
      }
  }
  return std::move(notes_);
}

} // namespace hasten::autodiff
