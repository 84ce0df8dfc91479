#include "backend/llvm/device_emitter.h"

#include "backend/llvm/unit.h"
#include "support/fault.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace hasten::backend {
namespace {

/// An order that an access cannot have is made the strongest.
llvm::AtomicOrdering orderingOf(const gpu::Operation& operation) {
  using enum llvm::AtomicOrdering;
  constexpr llvm::AtomicOrdering kOrderings[] = {Monotonic, Acquire, Release, AcquireRelease,
                                                 SequentiallyConsistent};
  const llvm::AtomicOrdering asked = kOrderings[static_cast<size_t>(operation.order)];
  const bool isImpossible =
      (operation.kind == gpu::Operation::Kind::AtomicLoad && isReleaseOrStronger(asked)) ||
      (operation.kind == gpu::Operation::Kind::AtomicStore && isAcquireOrStronger(asked));
  return isImpossible ? SequentiallyConsistent : asked;
}

/// Null unless it is a float that has been widened, or a constant that a float holds.
llvm::Value* singleWithin(llvm::Value* value) {
  if (auto* widened = llvm::dyn_cast<llvm::FPExtInst>(value)) return widened->getOperand(0);
  llvm::Type* single = llvm::Type::getFloatTy(value->getContext());
  if (llvm::isa<llvm::UndefValue>(value)) return llvm::UndefValue::get(single);
  auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value);
  if (constant == nullptr || !llvm::ConstantFP::isValueValidForType(single, constant->getValueAPF()))
    return nullptr;
  return llvm::ConstantFP::get(single, constant->getValueAPF().convertToDouble());
}

} // namespace

std::vector<gpu::Word> DeviceEmitter::words() const {
  std::vector<gpu::Word> all;
  for (const gpu::Argument& argument : kernel_.arguments) llvm::append_range(all, argument.words);
  return all;
}

llvm::Type* DeviceEmitter::typeOfWord(const gpu::Word& word) {
  if (word.rep == ir::Rep::Native) return builder_.getPtrTy();
  return word.rep == ir::Rep::F64 ? builder_.getDoubleTy() : builder_.getInt64Ty();
}

void DeviceEmitter::emitThread(llvm::Value* context, Arguments given) {
  Plan plan = makePlan(kernel_.module, true);
  for (const ir::FunctionId id : plan.ids())
    plan[id] = {.symbol = kernel_.symbol + "." + std::to_string(id.index),
                .tier = Tier::Hot,
                .linkage = Linkage::Internal,
                .fails = plan[id].fails,
                .touchesNative = true};
  // Under such a name, no operation can be mistaken for a kernel or for a function of C's.
  ir::Module source = kernel_.module;
  for (const ir::ExternId id : source.externs.ids())
    source.externs[id].symbol = "operation." + std::to_string(id.index);
  Unit unit(source, plan, Tier::Hot, module_);
  emitFunctions(unit, Origins(plan.size()));
  for (const ir::FunctionId id : plan.ids()) {
    llvm::Function* function = unit.function(id);
    function->setAttributes(function->getAttributes().removeParamAttributes(unit.context, 0));
    function->removeFnAttr(llvm::Attribute::UWTable);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
    function->setConvergent();
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (kernel_.fastmath && llvm::isa<llvm::FPMathOperator>(instruction))
        instruction.setHasAllowContract(true);
  }

  llvm::SmallVector<llvm::Value*> arguments{context, builder_.getInt64(0)};
  for (const auto [word, value] : llvm::zip(words(), given)) {
    // A GPU computes faster with an int that it can see is narrow.
    const bool isNarrow = word.rep == ir::Rep::I64 && word.range.within(ir::Range::signedBits(32));
    arguments.push_back(word.rep == ir::Rep::Bool ? builder_.CreateIsNotNull(value)
                        : isNarrow ? fromElement(toElement(value, ir::Element::I32), ir::Element::I32)
                                   : value);
  }
  builder_.CreateCall(unit.function(kernel_.entry), arguments)->setCallingConv(llvm::CallingConv::Fast);

  const llvm::IRBuilderBase::InsertPointGuard restore(builder_);
  for (const ir::ExternId id : source.externs.ids()) {
    llvm::Function* declared = module_.getFunction(source.externs[id].symbol);
    if (declared == nullptr) continue;
    for (llvm::User* user : llvm::make_early_inc_range(declared->users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      builder_.SetInsertPoint(call);
      const llvm::SmallVector<llvm::Value*> operands(call->args());
      if (llvm::Value* result =
              emitOperation(kernel_.operations[id], kernel_.module.externs[id].symbol, operands))
        call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
    declared->eraseFromParent();
  }
}

llvm::Type* DeviceEmitter::typeOf(ir::Element element) {
  if (element < ir::Element::F32) return builder_.getIntNTy(8 * gpu::sizeOf(element));
  return element == ir::Element::F32 ? builder_.getFloatTy() : builder_.getDoubleTy();
}

llvm::Value* DeviceEmitter::toElement(llvm::Value* value, ir::Element element) {
  return element >= ir::Element::F32 ? builder_.CreateFPTrunc(value, typeOf(element))
                                     : builder_.CreateZExtOrTrunc(value, typeOf(element));
}

llvm::Value* DeviceEmitter::fromElement(llvm::Value* value, ir::Element element) {
  if (element == ir::Element::Bool) return builder_.CreateIsNotNull(value);
  if (element >= ir::Element::F32) return builder_.CreateFPExt(value, builder_.getDoubleTy());
  return builder_.CreateIntCast(value, builder_.getInt64Ty(), gpu::nameOf(element).starts_with('i'));
}

llvm::Value* DeviceEmitter::callPure(const llvm::Twine& symbol, Arguments arguments) {
  llvm::SmallVector<llvm::Type*> params;
  for (llvm::Value* argument : arguments) params.push_back(argument->getType());
  llvm::CallInst* call =
      builder_.CreateCall(module_.getOrInsertFunction(
                              symbol.str(), llvm::FunctionType::get(builder_.getDoubleTy(), params, false)),
                          arguments);
  call->setDoesNotAccessMemory();
  // LLVM's folding and rewriting of such calls can change the last bit.
  for (const auto attribute :
       {llvm::Attribute::NoBuiltin, llvm::Attribute::NoUnwind, llvm::Attribute::WillReturn})
    call->addFnAttr(attribute);
  return call;
}

llvm::Value* DeviceEmitter::localMemory(const gpu::Memory& memory) {
  llvm::BasicBlock& prologue = builder_.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::Type* type =
      llvm::ArrayType::get(typeOf(memory.element), memory.bytes() / gpu::sizeOf(memory.element));
  llvm::AllocaInst* slot = llvm::IRBuilder<>(&prologue, prologue.begin()).CreateAlloca(type);
  slot->setAlignment(llvm::Align(8));
  builder_.CreateMemSet(slot, builder_.getInt8(0), memory.bytes(), llvm::Align(8));
  return slot;
}

llvm::Value* DeviceEmitter::emitOperation(const Operation& operation, llvm::StringRef symbol,
                                          Arguments arguments) {
  using enum Operation::Kind;
  const ir::Element element = operation.element;
  const ir::Element bits = gpu::sizeOf(element) == 4 ? ir::Element::I32 : ir::Element::I64;
  switch (operation.kind) {
  case ThreadId:
  case BlockId:
  case BlockDim:
  case GridDim:
  case Lane: return builder_.CreateZExt(place(operation), builder_.getInt64Ty(), "", true);
  case SyncThreads:
  case SyncWarp: return synchronize(operation.kind == SyncThreads), nullptr;
  case Shuffle: {
    llvm::Value* offered = builder_.CreateBitCast(toElement(arguments[0], element), typeOf(bits));
    return fromElement(builder_.CreateBitCast(shuffle(offered, arguments[1]), typeOf(element)), element);
  }
  case Allocate: {
    const gpu::Memory& memory = kernel_.memories[operation.number];
    return memory.space == gpu::Space::Local ? localMemory(memory) : sharedMemory(operation.number);
  }
  case Fence:
    if (operation.order != Operation::Order::Relaxed) builder_.CreateFence(orderingOf(operation), scope_);
    return nullptr;
  case ToSingle: return fromElement(toElement(arguments[0], ir::Element::F32), ir::Element::F32);
  case IntToSingle: {
    const auto conversion =
        element == ir::Element::U64 ? llvm::Instruction::UIToFP : llvm::Instruction::SIToFP;
    return fromElement(builder_.CreateCast(conversion, arguments[0], builder_.getFloatTy()),
                       ir::Element::F32);
  }
  case ToBits:
    return fromElement(builder_.CreateBitCast(toElement(arguments[0], element), typeOf(bits)), bits);
  case FromBits:
    return fromElement(builder_.CreateBitCast(toElement(arguments[0], bits), typeOf(element)), element);
  case Math:
    if (symbol == "copysign") return builder_.CreateCopySign(arguments[0], arguments[1]);
    return math(symbol, arguments);
  case Fail: return fail(arguments[0]), nullptr;
  default: return emitAccess(operation, arguments);
  }
}

llvm::Value* DeviceEmitter::emitAccess(const Operation& operation, Arguments arguments) {
  llvm::Type* type = typeOf(operation.element);
  llvm::Value* address = builder_.CreateInBoundsGEP(type, arguments[0], arguments[1]);
  llvm::SmallVector<llvm::Value*> values;
  for (llvm::Value* value : arguments.drop_front(2)) values.push_back(toElement(value, operation.element));
  if (operation.kind == Operation::Kind::Store) return builder_.CreateStore(values[0], address), nullptr;
  llvm::Value* found =
      operation.isAtomic() ? emitAtomic(operation, address, values) : builder_.CreateLoad(type, address);
  return found != nullptr ? fromElement(found, operation.element) : nullptr;
}

llvm::Value* DeviceEmitter::emitAtomic(const Operation& operation, llvm::Value* address, Arguments values) {
  using enum Operation::Kind;
  using Update = llvm::AtomicRMWInst;
  const llvm::AtomicOrdering ordering = orderingOf(operation);
  const auto apply = [&](Update::BinOp how) { return update(how, address, values[0], ordering); };
  beforeAtomic();
  switch (operation.kind) {
  case AtomicLoad: {
    llvm::LoadInst* load = builder_.CreateLoad(typeOf(operation.element), address);
    return load->setAtomic(ordering, scope_), load;
  }
  case AtomicStore: return builder_.CreateStore(values[0], address)->setAtomic(ordering, scope_), nullptr;
  case Exchange: return apply(Update::Xchg);
  case FetchAdd: return apply(operation.element >= ir::Element::F32 ? Update::FAdd : Update::Add);
  case FetchAnd: return apply(Update::And);
  case FetchOr: return apply(Update::Or);
  case FetchXor: return apply(Update::Xor);
  case CompareExchange:
    return builder_.CreateExtractValue(
        builder_.CreateAtomicCmpXchg(address, values[0], values[1], {}, ordering,
                                     llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope_),
        0);
  default: fault("an operation of a GPU kernel is no atomic");
  }
}

void keepSingles(llvm::Function& function) {
  // Each is taken to be a float until one of its choices is seen not to be.
  llvm::SetVector<llvm::Instruction*> merges;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction) && instruction.getType()->isDoubleTy())
      merges.insert(&instruction);
  const auto isDouble = [&](llvm::Value* value) {
    return value->getType()->isDoubleTy() && singleWithin(value) == nullptr &&
           !merges.contains(llvm::dyn_cast<llvm::Instruction>(value));
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (llvm::Instruction* merge : merges.getArrayRef().vec())
      if (llvm::any_of(merge->operand_values(), isDouble)) changed |= merges.remove(merge);

  for (llvm::Instruction* merge : merges) {
    auto* widened = new llvm::FPExtInst(llvm::PoisonValue::get(llvm::Type::getFloatTy(function.getContext())),
                                        merge->getType(), "", *merge->getInsertionPointAfterDef());
    merge->replaceAllUsesWith(widened);
    merge->mutateType(widened->getSrcTy());
    widened->setOperand(0, merge);
  }
  for (llvm::Instruction* merge : merges)
    for (llvm::Use& operand : merge->operands())
      if (operand->getType()->isDoubleTy()) operand = singleWithin(operand);

  // LLVM does the same for arithmetic. A double is wide enough that rounding twice does no harm.
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    using namespace llvm::PatternMatch;
    if (llvm::Value* single = nullptr; match(&instruction, m_FPTrunc(m_Sqrt(m_FPExt(m_Value(single))))))
      instruction.replaceAllUsesWith(
          llvm::IRBuilder<>(&instruction).CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, single));
  }
}

} // namespace hasten::backend
