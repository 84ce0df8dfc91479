// Moving between the fast and general bodies of a function.
//
// The fast body owns the frame. To transfer, it fills a buffer on its stack and calls
//     i32 general(thread, depth, its own arguments..., pins, i32 resume point, buffer)
// which answers kUnwound, kReturned with the results in the buffer, or a resume point of the fast body with
// that point's values in the buffer. So going back and forth never grows the stack.
#include "backend/llvm/emitter.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace hasten::backend {
namespace {

using ir::Op;
using Reps = llvm::SmallVector<ir::Rep>;

constexpr int32_t kUnwound = -1;
constexpr int32_t kReturned = -2;
/// Any value fits one slot of the buffer.
constexpr size_t kSlotSize = 16;

} // namespace

void Emitter::prepareTransfers() {
  if (!isGeneral() && !source_.general) return;
  for (const ir::Block& block : source_.blocks)
    for (const ir::Inst& inst : block.insts)
      if (inst.op == Op::Resume)
        for (ir::ValueId id : inst.operands)
          if (!homes_[id]) homes_[id] = stackSlot(unit_.typeOf(source_.repOf(id)));
  if (isGeneral()) {
    buffer_ = function_->getArg(function_->arg_size() - 1);
    return;
  }
  size_t slots = source_.results.size();
  for (const ir::FunctionId body : {id_, source_.general})
    for (const auto& [point, reps] : unit_.plan[body].transfers) slots = std::max(slots, reps.size());
  buffer_ = stackSlot(llvm::ArrayType::get(unit_.i128, slots));
}

void Emitter::writeBuffer(Arguments values) {
  for (auto [index, value] : llvm::enumerate(values))
    builder_.CreateStore(value, offset(buffer_, index * kSlotSize));
}

Emitter::Values Emitter::readBuffer(llvm::ArrayRef<ir::Rep> reps) {
  Values values;
  for (auto [index, rep] : llvm::enumerate(reps))
    values.push_back(builder_.CreateLoad(unit_.typeOf(rep), offset(buffer_, index * kSlotSize)));
  return values;
}

void Emitter::emitResume(const ir::Inst& inst) {
  llvm::BasicBlock* block = newBlock();
  builder_.CreateBr(block);
  builder_.SetInsertPoint(block);
  resumes_.emplace_back(&inst, block);
}

void Emitter::emitTransfer(const ir::Inst& inst) {
  HASTEN_ASSERT(buffer_, source_.name + " has no other body to transfer to");
  writeBuffer(useAll(inst.operands));
  llvm::Value* point = builder_.getInt32(inst.imm);
  if (isGeneral()) {
    builder_.CreateRet(point);
    return;
  }
  if (!transferTarget_)
    transferTarget_ =
        llvm::PHINode::Create(unit_.i32, 2, "", llvm::BasicBlock::Create(unit_.context, "", function_));
  transferTarget_->addIncoming(point, builder_.GetInsertBlock());
  builder_.CreateBr(transferTarget_->getParent());
}

void Emitter::returnFromGeneral(Arguments results, bool failed) {
  writeBuffer(results);
  builder_.CreateRet(builder_.getInt32(failed ? kUnwound : kReturned));
}

void Emitter::emitGeneralCall() {
  builder_.SetInsertPoint(transferTarget_->getParent());
  callC("hasten_count_exit", unit_.voidType, {});
  Values arguments(llvm::make_pointer_range(function_->args()));
  arguments.append({pins_, transferTarget_, buffer_});
  llvm::Value* outcome = callFunction(source_.general, arguments);

  llvm::BasicBlock* unwound = newBlock();
  llvm::BasicBlock* returned = newBlock();
  llvm::SwitchInst* dispatch = builder_.CreateSwitch(outcome, unwound);
  dispatch->addCase(builder_.getInt32(kReturned), returned);
  builder_.SetInsertPoint(unwound);
  leave({}, true);
  builder_.SetInsertPoint(returned);
  leave(readBuffer(llvm::map_to_vector(source_.results, [](const ir::Value& result) { return result.rep; })),
        false);
  dispatchResumes(dispatch, source_.general);
}

/// Adds a case for each resume point that `sender` transfers to.
void Emitter::dispatchResumes(llvm::SwitchInst* dispatch, ir::FunctionId sender) {
  Transfers transfers = unit_.plan[sender].transfers;
  for (auto [resume, continuation] : resumes_) {
    auto transfer = transfers.extract(resume->imm);
    if (!transfer) continue;
    const Reps& reps = transfer.mapped();
    HASTEN_ASSERT(reps.size() == resume->operands.size(),
                  "a transfer does not match its resume in " + source_.name);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(unit_.context, "", function_));
    dispatch->addCase(builder_.getInt32(resume->imm), builder_.GetInsertBlock());
    Values values = readBuffer(reps);
    for (auto [id, rep, value] : llvm::zip(resume->operands, reps, values))
      define(id, rep == source_.repOf(id) ? value : changeRep({value, rangeOf(id)}, rep, source_.repOf(id)));
    builder_.CreateBr(continuation);
  }
  HASTEN_ASSERT(transfers.empty(), source_.name + " lacks a resume point that its other body needs");
}

} // namespace hasten::backend
