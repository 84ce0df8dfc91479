// Blocks, edges and values. A side edge ends an LLVM block, so one block of the IR becomes several.
#include "backend/llvm/emitter.h"
#include "backend/llvm/feature_copies.h"
#include "backend/llvm/line_table.h"
#include "runtime/plugin_names.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>

namespace hasten::backend {
namespace {

using ir::Op;

/// The blocks that can run, from the entry or a resume point, with each definition before its uses.
std::vector<ir::BlockId> emissionOrder(const ir::Function& function) {
  std::vector<ir::BlockId> postorder;
  std::vector<bool> seen(function.blocks.size());
  auto visitFrom = [&](ir::BlockId root) {
    std::vector<std::pair<ir::BlockId, bool>> stack{{root, false}};
    while (!stack.empty()) {
      auto [block, finished] = stack.back();
      stack.pop_back();
      if (finished) postorder.push_back(block);
      if (seen[block.index]) continue;
      seen[block.index] = true;
      stack.emplace_back(block, true);
      // Side edges are visited first, which puts their blocks last.
      for (const ir::Inst& inst : llvm::reverse(function.blocks[block].insts))
        for (const ir::Edge& edge : inst.edges) stack.emplace_back(edge.target, false);
    }
  };
  visitFrom(ir::Function::kEntry);
  for (ir::BlockId block : function.blocks.ids())
    if (llvm::any_of(function.blocks[block].insts,
                     [](const ir::Inst& inst) { return inst.op == Op::Resume; }))
      visitFrom(block);
  std::ranges::reverse(postorder);
  return postorder;
}

} // namespace

void emitFunctions(Unit& unit, const Origins& origins) {
  LineTable lineTable(unit.module);
  for (ir::FunctionId id : unit.plan.ids()) {
    if (unit.plan[id].linkage == Linkage::Elsewhere) continue;
    lineTable.describe(*unit.function(id), unit.source.functions[id].name, origins[id]);
    Emitter(unit, id, origins[id].line).run();
  }
  lineTable.finish();
  for (ir::FunctionId id : unit.plan.ids())
    if (const std::string& features = unit.source.functions[id].directives.features;
        !features.empty() && unit.tier == Tier::Hot && unit.plan[id].linkage != Linkage::Elsewhere)
      addCopyWithFeatures(unit, *unit.function(id), features);
}

Emitter::Emitter(Unit& unit, ir::FunctionId id, int32_t line)
    : unit_(unit), id_(id), source_(unit.source.functions[id]), function_(unit.function(id)),
      builder_(llvm::BasicBlock::Create(unit.context, "", function_)), thread_(function_->getArg(0)),
      depth_(function_->getArg(1)), blocks_(source_.blocks.size()), lines_(source_.blocks.size()),
      values_(source_.values.size()), constants_(source_.values.size()), homes_(source_.values.size()) {
  locate(lines_[ir::Function::kEntry] = line);
}

void Emitter::run() {
  prepare();
  std::vector<ir::BlockId> order = emissionOrder(source_);
  for (ir::BlockId id : order) {
    blocks_[id] = newBlock();
    if (id == ir::Function::kEntry) continue;
    for (ir::ValueId param : source_.blocks[id].params)
      values_[param] = llvm::PHINode::Create(unit_.typeOf(source_.repOf(param)), 2, "", blocks_[id]);
  }
  emitExit();

  llvm::BasicBlock* prologue = &function_->getEntryBlock();
  for (ir::BlockId id : order) emitBlock(id);
  cold_ = true;
  builder_.SetInsertPoint(prologue);
  locate(lines_[ir::Function::kEntry]);
  if (isGeneral()) {
    llvm::BasicBlock* invalid = newBlock();
    new llvm::UnreachableInst(unit_.context, invalid);
    llvm::Value* resumePoint = function_->getArg(function_->arg_size() - 2);
    dispatchResumes(builder_.CreateSwitch(resumePoint, invalid), unit_.plan[id_].fast);
  } else {
    builder_.CreateBr(blocks_[ir::Function::kEntry]);
    if (transferTarget_) emitGeneralCall();
  }
  llvm::EliminateUnreachableBlocks(*function_);
}

void Emitter::prepare() {
  builder_.getFastMathFlags().setAllowReassoc(source_.directives.fastmath);
  for (const ir::Block& block : source_.blocks)
    for (const ir::Inst& inst : block.insts)
      if (isConstant(inst.op)) constants_[inst.result()] = &inst;
  settlePoints_ = findSettlePoints(unit_.source, unit_.plan, source_);
  gil_ = findGilPoints(unit_.source, unit_.plan, id_);
  prepareTransfers();
  for (auto [index, param] : llvm::enumerate(source_.params())) define(param, function_->getArg(index + 2));

  if (isGeneral()) {
    pins_ = function_->getArg(function_->arg_size() - 3);
  } else if (const size_t words = source_.pinCount + (stackBytesOf(source_) / sizeof(uintptr_t));
             words == 0) {
    pins_ = llvm::ConstantPointerNull::get(unit_.pointer);
  } else {
    pins_ = stackSlot(llvm::ArrayType::get(unit_.i64, words));
    for (size_t pin = 0; pin < source_.pinCount; ++pin)
      builder_.CreateStore(builder_.getInt64(0), offset(pins_, pin * sizeof(uintptr_t)));
  }
}

void Emitter::emitBlock(ir::BlockId id) {
  const ir::Block& block = source_.blocks[id];
  builder_.SetInsertPoint(blocks_[id]);
  cold_ = block.cold;
  int32_t line = lines_[id];
  locate(line);
  if (id != ir::Function::kEntry)
    for (ir::ValueId param : block.params) define(param, values_[param]);
  for (const ir::Inst& inst : block.insts) {
    if (inst.location) locate(line = source_.locations[inst.location].span.line);
    for (const ir::Edge& edge : inst.edges)
      if (lines_[edge.target] == 0) lines_[edge.target] = line;
    emit(inst);
  }
}

void Emitter::locate(int32_t line) { builder_.SetCurrentDebugLocation(LineTable::locate(*function_, line)); }

void Emitter::emit(const ir::Inst& inst) {
  emitGilChanges(inst);
  if (settlePoints_.contains(&inst)) callC("hasten_settle_traceback", unit_.voidType, {});
  if (has(inst.op, ir::Runtime)) return emitObjectOp(inst);
  if (isConstant(inst.op)) {
    if (homes_[inst.result()]) define(inst.result(), materialize(inst));
    return;
  }
  switch (inst.op) {
  case Op::Jump: return jump(inst.edges.front());
  case Op::Branch: return emitBranch(inst);
  case Op::Return: return leave(useAll(inst.operands), false);
  case Op::Unwind: return leave({}, true);
  case Op::Unreachable: builder_.CreateUnreachable(); return;
  case Op::Check:
    if (!inst.edges.empty()) {
      llvm::BasicBlock* passed = newBlock();
      builder_.CreateCondBr(use(inst.operands[0]), passed, destination(inst.edges.front()),
                            llvm::MDBuilder(unit_.context).createLikelyBranchWeights());
      builder_.SetInsertPoint(passed);
    }
    return;

  case Op::IntAdd:
  case Op::IntSubtract:
  case Op::IntMultiply:
  case Op::IntFloorDivide:
  case Op::IntModulo:
  case Op::IntAnd:
  case Op::IntOr:
  case Op::IntXor:
  case Op::IntShiftLeft:
  case Op::IntShiftRight: return define(inst.result(), arithmetic(inst));
  case Op::IntEqual:
  case Op::IntLess:
  case Op::IntBelow: return define(inst.result(), compare(inst));
  case Op::IntConvert: return define(inst.result(), convert(inst));
  case Op::IntToFloat: return define(inst.result(), toFloat(inst));
  case Op::IntFromFloat: return define(inst.result(), fromFloat(inst));

  case Op::ListNew: return emitListNew(inst);
  case Op::ListLength:
  case Op::ListReserve:
  case Op::ListSetLength:
  case Op::ListLoad:
  case Op::ListTake:
  case Op::ListInit:
  case Op::ListMove: return emitListOp(inst);
  case Op::StaticLoad:
  case Op::StaticTake:
  case Op::StaticInit: return emitStaticOp(inst);
  case Op::MemoryLoad:
  case Op::MemoryStore: return emitArrayAccess(inst);
  case Op::StackMemory: {
    llvm::Value* start = offset(pins_, (source_.pinCount * sizeof(uintptr_t)) + inst.imm);
    builder_.CreateMemSet(start, builder_.getInt8(0), inst.imm2, llvm::Align(sizeof(uintptr_t)));
    return define(inst.result(), builder_.CreatePtrToInt(start, unit_.i64));
  }

  case Op::CallFunction: return emitFunctionCall(inst);
  case Op::CallExtern: return emitExternCall(inst);
  case Op::FixedGlobal:
  case Op::LookupGlobal: return emitGlobal(inst);
  case Op::Poll:
  case Op::CheckDepth: return emitPoll(inst);
  case Op::Traceback:
    callC("hasten_traceback", unit_.voidType, siteInProgram(word(inst.operands[0])));
    return;
  case Op::Pin:
  case Op::ReleasePins: return emitPin(inst);
  case Op::Retain:
  case Op::Release: return emitCount(inst);
  case Op::Resume: return emitResume(inst);
  case Op::Transfer: return emitTransfer(inst);
  default: return emitScalar(inst);
  }
}

void Emitter::emitScalar(const ir::Inst& inst) {
  Values operands = useAll(inst.operands);
  auto compute = [&]() -> llvm::Value* {
    switch (inst.op) {
    case Op::Is:
    case Op::NativeSame: return builder_.CreateICmpEQ(operands[0], operands[1]);
    case Op::FromBool:
      return builder_.CreateSelect(operands[0], unit_.cpythonObject("_Py_TrueStruct"),
                                   unit_.cpythonObject("_Py_FalseStruct"));
    case Op::BoolNot: return builder_.CreateNot(operands[0]);
    case Op::BoolAnd: return builder_.CreateAnd(operands[0], operands[1]);
    case Op::BoolOr: return builder_.CreateOr(operands[0], operands[1]);
    // LLVM sees the same tests, and later ops get the range from the IR.
    case Op::IntRefine: return operands[0];
    case Op::IntFromBool:
      return changeRep({builder_.CreateZExt(operands[0], unit_.i64), {0, 1}}, ir::Rep::I64,
                       source_.repOf(inst.result()));
    case Op::FloatAdd: return builder_.CreateFAdd(operands[0], operands[1]);
    case Op::FloatSubtract: return builder_.CreateFSub(operands[0], operands[1]);
    case Op::FloatMultiply: return builder_.CreateFMul(operands[0], operands[1]);
    case Op::FloatDivide: return builder_.CreateFDiv(operands[0], operands[1]);
    case Op::FloatNegate: return builder_.CreateFNeg(operands[0]);
    case Op::FloatAbs: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, operands[0]);
    case Op::FloatSqrt: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, operands[0]);
    case Op::FloatFloor: return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::floor, operands[0]);
    case Op::FloatEqual: return builder_.CreateFCmpOEQ(operands[0], operands[1]);
    case Op::FloatLess: return builder_.CreateFCmpOLT(operands[0], operands[1]);
    case Op::FloatLessEqual: return builder_.CreateFCmpOLE(operands[0], operands[1]);
    default: fault(std::string(info(inst.op).text) + " reached the backend in " + source_.name);
    }
  };
  llvm::Value* result = compute();
  define(inst.result(), result);
}

// ---- Values

llvm::Value* Emitter::use(ir::ValueId id) {
  if (llvm::AllocaInst* home = homes_[id]) return builder_.CreateLoad(home->getAllocatedType(), home);
  if (constants_[id]) return materialize(*constants_[id]);
  HASTEN_ASSERT(values_[id], "a value is used before it is defined in " + source_.name);
  return values_[id];
}

Emitter::Values Emitter::useAll(llvm::ArrayRef<ir::ValueId> ids) {
  Values values;
  for (ir::ValueId id : ids) values.push_back(use(id));
  return values;
}

void Emitter::define(ir::ValueId id, llvm::Value* value) {
  HASTEN_ASSERT(value->getType() == unit_.typeOf(source_.repOf(id)),
                "a value has the wrong rep in " + source_.name);
  if (homes_[id]) builder_.CreateStore(value, homes_[id]);
  values_[id] = value;
}

llvm::Value* Emitter::materialize(const ir::Inst& inst) {
  switch (inst.op) {
  case Op::Constant: return objectConstant(ir::ConstantId(inst.imm));
  case Op::Null: return llvm::ConstantPointerNull::get(unit_.pointer);
  case Op::BoolConstant: return builder_.getInt1(inst.imm != 0);
  case Op::FloatConstant: return llvm::ConstantFP::get(unit_.f64, std::bit_cast<double>(inst.imm));
  default: break;
  }
  uint64_t words[] = {static_cast<uint64_t>(inst.imm), static_cast<uint64_t>(inst.imm2)};
  switch (source_.repOf(inst.result())) {
  case ir::Rep::I128: return builder_.getInt(llvm::APInt(128, words));
  case ir::Rep::Tagged: return builder_.getInt64(words[0] << 1);
  default: return builder_.getInt64(words[0]);
  }
}

llvm::Value* Emitter::objectConstant(ir::ConstantId id) {
  const ir::Constant& constant = unit_.source.constants[id];
  if (constant.kind == ir::Constant::Kind::None) return unit_.cpythonObject("_Py_NoneStruct");
  if (constant.kind == ir::Constant::Kind::Bool)
    return unit_.cpythonObject(constant.number ? "_Py_TrueStruct" : "_Py_FalseStruct");
  llvm::Value* slot = unit_.constantSlot(id);
  // A module's dict arrives only when the module starts to run.
  if (constant.kind == ir::Constant::Kind::Globals) return builder_.CreateLoad(unit_.pointer, slot);
  // LLVM would move an invariant load from a rare path to the front of its loop.
  if (constant.kind != ir::Constant::Kind::Builtin || !isBoundLate(constant.text))
    return cold_ ? builder_.CreateLoad(unit_.pointer, slot) : loadInvariant(unit_.pointer, slot);
  llvm::CallInst* member = callC("hasten_numpy_member", unit_.pointer, slot);
  member->setDoesNotAccessMemory();
  member->addFnAttr(llvm::Attribute::WillReturn);
  return member;
}

llvm::AllocaInst* Emitter::stackSlot(llvm::Type* type) {
  llvm::BasicBlock& prologue = function_->getEntryBlock();
  return llvm::IRBuilder<>(&prologue, prologue.begin()).CreateAlloca(type);
}

llvm::Value* Emitter::offset(llvm::Value* base, size_t bytes) {
  return bytes == 0 ? base : builder_.CreateConstInBoundsGEP1_64(unit_.i8, base, bytes);
}

llvm::LoadInst* Emitter::loadInvariant(llvm::Type* type, llvm::Value* address) {
  llvm::LoadInst* load = builder_.CreateLoad(type, address);
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(unit_.context, {}));
  return load;
}

// ---- Control flow

llvm::BasicBlock* Emitter::newBlock() {
  // Unoptimized code keeps this order, so a block goes right after the one that falls into it.
  llvm::BasicBlock* current = builder_.GetInsertBlock();
  return llvm::BasicBlock::Create(unit_.context, "", function_,
                                  current->isEntryBlock() ? nullptr : current->getNextNode());
}

void Emitter::jump(const ir::Edge& edge) {
  emitLateRetain(edge);
  Values arguments = useAll(edge.arguments);
  for (auto [phi, argument] : llvm::zip(blocks_[edge.target]->phis(), arguments))
    phi.addIncoming(argument, builder_.GetInsertBlock());
  builder_.CreateBr(blocks_[edge.target]);
}

llvm::BasicBlock* Emitter::destination(const ir::Edge& edge) {
  if (edge.arguments.empty() && !gil_.peeks.lateRetains.contains(&edge)) return blocks_[edge.target];
  // In a block of their own, the arguments cost nothing when the edge is not taken.
  llvm::IRBuilderBase::InsertPointGuard restore(builder_);
  llvm::BasicBlock* block = llvm::BasicBlock::Create(unit_.context, "", function_);
  builder_.SetInsertPoint(block);
  jump(edge);
  return block;
}

void Emitter::emitBranch(const ir::Inst& inst) {
  llvm::Value* condition = use(inst.operands[0]);
  llvm::BasicBlock* whenTrue = destination(inst.edges[0]);
  llvm::BasicBlock* whenFalse = destination(inst.edges[1]);
  bool trueIsCold = source_.blocks[inst.edges[0].target].cold;
  llvm::MDBuilder metadata(unit_.context);
  llvm::MDNode* weights = nullptr;
  if (trueIsCold != source_.blocks[inst.edges[1].target].cold)
    weights = trueIsCold ? metadata.createUnlikelyBranchWeights() : metadata.createLikelyBranchWeights();
  else if (inst.imm > 0 && inst.imm < ir::kBranchOdds)
    weights = metadata.createBranchWeights(inst.imm, ir::kBranchOdds - inst.imm);
  builder_.CreateCondBr(condition, whenTrue, whenFalse, weights);
}

void Emitter::branchRarely(llvm::Value* condition, llvm::BasicBlock* rare, llvm::BasicBlock* usual) {
  builder_.CreateCondBr(condition, rare, usual, llvm::MDBuilder(unit_.context).createUnlikelyBranchWeights());
}

void Emitter::failIf(const ir::Inst& inst, llvm::Value* failed) {
  if (inst.edges.empty())
    return rarely(failed, [&] { callC("hasten_no_memory", unit_.voidType, {})->setDoesNotReturn(); });
  llvm::BasicBlock* succeeded = newBlock();
  branchRarely(failed, destination(inst.edges.front()), succeeded);
  builder_.SetInsertPoint(succeeded);
}

void Emitter::rarely(llvm::Value* condition, llvm::function_ref<void()> emitRare) {
  llvm::BasicBlock* rare = llvm::BasicBlock::Create(unit_.context, "", function_);
  llvm::BasicBlock* after = newBlock();
  branchRarely(condition, rare, after);
  builder_.SetInsertPoint(rare);
  bool wasCold = std::exchange(cold_, true);
  emitRare();
  cold_ = wasCold;
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
}

llvm::Value* Emitter::choose(llvm::Value* condition, Computation rare, Computation usual) {
  llvm::BasicBlock* after = newBlock();
  llvm::BasicBlock* usualBlock = newBlock();
  llvm::BasicBlock* rareBlock = llvm::BasicBlock::Create(unit_.context, "", function_);
  branchRarely(condition, rareBlock, usualBlock);
  llvm::PHINode* result = nullptr;
  auto emitArm = [&](llvm::BasicBlock* block, Computation compute, bool cold) {
    builder_.SetInsertPoint(block);
    bool wasCold = std::exchange(cold_, cold);
    llvm::Value* value = compute();
    cold_ = wasCold;
    if (!result) result = llvm::PHINode::Create(value->getType(), 2, "", after);
    result->addIncoming(value, builder_.GetInsertBlock());
    builder_.CreateBr(after);
  };
  emitArm(usualBlock, usual, cold_);
  emitArm(rareBlock, rare, true);
  builder_.SetInsertPoint(after);
  return result;
}

/// The fast instruction selector gives up on a block that builds a struct, so only this small one does.
void Emitter::emitExit() {
  if (isGeneral()) return;
  exit_ = newBlock();
  llvm::IRBuilder<> builder(exit_);
  Values parts;
  for (const ir::Value& result : source_.results)
    parts.push_back(builder.CreatePHI(unit_.typeOf(result.rep), 2));
  if (unit_.plan[id_].fails) parts.push_back(builder.CreatePHI(unit_.i1, 2));
  if (parts.empty())
    builder.CreateRetVoid();
  else if (parts.size() == 1)
    builder.CreateRet(parts.front());
  else
    builder.CreateAggregateRet(parts.data(), parts.size());
}

void Emitter::leave(Values results, bool failed) {
  if (isGeneral()) return returnFromGeneral(results, failed);
  if (failed)
    for (const ir::Value& result : source_.results)
      results.push_back(llvm::PoisonValue::get(unit_.typeOf(result.rep)));
  if (unit_.plan[id_].fails) results.push_back(builder_.getInt1(failed));
  for (auto [phi, result] : llvm::zip(exit_->phis(), results))
    phi.addIncoming(result, builder_.GetInsertBlock());
  builder_.CreateBr(exit_);
}

} // namespace hasten::backend
