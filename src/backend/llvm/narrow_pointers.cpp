#include "backend/llvm/narrow_pointers.h"

#include "support/fault.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace hasten::backend {
namespace {

constexpr const char* kLp64Layout = "e-p:64:64-i64:64-i128:128";
constexpr uint64_t kNarrowPointerSize = 4;
/// All that C promises of the memory that firmware owns. No access gains from more.
constexpr llvm::Align kHeapAlignment = llvm::Align::Constant<8>();

/// The C functions of which each 64-bit parameter and result is a `size_t`, or for the last a `long`.
constexpr llvm::StringLiteral kTakesSizes[] = {
    "malloc",  "calloc", "realloc", "memcpy",  "memmove", "memset", "memcmp",  "bcmp",   "memchr",
    "memrchr", "memmem", "strlen",  "strnlen", "strncmp", "strspn", "strcspn", "scalbln"};

bool hasPart(llvm::Type* type, llvm::function_ref<bool(llvm::Type*)> test) {
  return test(type) || llvm::any_of(type->subtypes(), [&](llvm::Type* part) { return hasPart(part, test); });
}

bool holdsPointers(llvm::Type* type) {
  return hasPart(type, [](llvm::Type* part) { return part->isPointerTy(); });
}

/// Whether the machine might give it another size or alignment.
bool isLaidOutDifferently(llvm::Type* type) {
  return hasPart(type, [](llvm::Type* part) {
    return part->isPointerTy() || part->isVectorTy() || part->isIntegerTy(128);
  });
}

unsigned partCount(llvm::Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements() : aggregate->getArrayNumElements();
}

class PointerNarrower {
public:
  PointerNarrower(llvm::Module& module, PointerUse use)
      : module_(module), use_(use), builder_(module.getContext()) {}

  void run() {
    for (const llvm::StringRef name : kTakesSizes)
      if (llvm::Function* imported = module_.getFunction(name); imported && imported->isDeclaration())
        narrowSizes(*imported);
    for (llvm::GlobalVariable& variable : module_.globals()) layOut(variable);
    for (llvm::GlobalAlias& alias : module_.aliases()) alias.setAliasee(withByteOffsets(alias.getAliasee()));
    for (llvm::Function& function : module_) {
      function.setAttributes(narrowed(function.getAttributes()));
      // The second step asks where pointers come from, so by then each has to be a value of its own.
      forEachInstruction(function, &PointerNarrower::rewriteLayout);
      forEachInstruction(function, &PointerNarrower::rewriteWords);
    }
  }

private:
  void forEachInstruction(llvm::Function& function, void (PointerNarrower::*step)(llvm::Instruction&)) {
    for (llvm::Instruction* instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      builder_.SetInsertPoint(instruction);
      (this->*step)(*instruction);
    }
  }

  static void replace(llvm::Instruction& old, llvm::Value* replacement) {
    if (!old.use_empty()) old.replaceAllUsesWith(replacement);
    old.eraseFromParent();
  }

  // ---- Types and constants

  llvm::Type* bytes(uint64_t count) { return llvm::ArrayType::get(builder_.getInt8Ty(), count); }
  llvm::Type* bytesOf(llvm::Type* type) { return bytes(lp64_.getTypeAllocSize(type)); }

  uint64_t offsetOfPart(llvm::Type* aggregate, unsigned index) const {
    if (auto* fields = llvm::dyn_cast<llvm::StructType>(aggregate))
      return lp64_.getStructLayout(fields)->getElementOffset(index);
    return index * lp64_.getTypeAllocSize(aggregate->getArrayElementType());
  }

  llvm::Constant* withByteOffsets(llvm::Constant* constant) {
    auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(constant);
    if (!expression) return constant;
    if (auto* address = llvm::dyn_cast<llvm::GEPOperator>(expression)) {
      llvm::APInt offset(64, 0);
      HASTEN_ASSERT(address->accumulateConstantOffset(lp64_, offset), "a constant address has no offset");
      return llvm::ConstantExpr::getGetElementPtr(builder_.getInt8Ty(),
                                                  withByteOffsets(expression->getOperand(0)),
                                                  builder_.getInt(offset.trunc(32)));
    }
    llvm::SmallVector<llvm::Constant*> operands;
    for (llvm::Value* operand : expression->operand_values())
      operands.push_back(withByteOffsets(llvm::cast<llvm::Constant>(operand)));
    return expression->getWithOperands(operands);
  }

  /// The same bytes, in a type that has no padding of its own.
  llvm::Constant* padded(llvm::Constant* constant) {
    llvm::Type* type = constant->getType();
    if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant))
      return llvm::Constant::getNullValue(bytesOf(type));
    if (auto* word = llvm::dyn_cast<llvm::ConstantExpr>(constant)) {
      if (word->getOpcode() == llvm::Instruction::IntToPtr) return padded(word->getOperand(0));
      // No relocation fills 64 bits.
      if (word->getOpcode() == llvm::Instruction::PtrToInt && type->isIntegerTy(64))
        return padded(word->getOperand(0));
    }
    if (type->isPointerTy())
      return llvm::ConstantStruct::getAnon({withByteOffsets(constant), builder_.getInt32(0)}, true);
    if (!type->isAggregateType() || !isLaidOutDifferently(type)) return withByteOffsets(constant);

    llvm::SmallVector<llvm::Constant*> parts;
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
      if (offset > end) parts.push_back(llvm::Constant::getNullValue(bytes(offset - end)));
    };
    for (unsigned index = 0; index < partCount(type); ++index) {
      llvm::Constant* part = constant->getAggregateElement(index);
      padTo(offsetOfPart(type, index));
      parts.push_back(padded(part));
      end = offsetOfPart(type, index) + lp64_.getTypeAllocSize(part->getType());
    }
    padTo(lp64_.getTypeAllocSize(type));
    return llvm::ConstantStruct::getAnon(module_.getContext(), parts, true);
  }

  void layOut(llvm::GlobalVariable& variable) {
    if (!variable.hasInitializer() || variable.getName().starts_with("llvm.")) return;
    variable.setAlignment(variable.getAlign().value_or(lp64_.getABITypeAlign(variable.getValueType())));
    if (isLaidOutDifferently(variable.getValueType()) || variable.getInitializer()->getNumOperands() != 0)
      variable.replaceInitializer(padded(variable.getInitializer()));
  }

  llvm::AttributeList narrowed(llvm::AttributeList list) {
    llvm::LLVMContext& context = module_.getContext();
    for (const unsigned index : list.indexes()) {
      for (const auto kind : {llvm::Attribute::ByVal, llvm::Attribute::StructRet})
        if (const llvm::Attribute typed = list.getAttributeAtIndex(index, kind); typed.isValid())
          list = list.replaceAttributeTypeAtIndex(context, index, kind, bytesOf(typed.getValueAsType()));
      if (list.getAttributes(index).getAlignment().valueOrOne() > kHeapAlignment)
        list = list.addAttributeAtIndex(context, index,
                                        llvm::Attribute::getWithAlignment(context, kHeapAlignment));
    }
    return list;
  }

  // ---- Calls of the C library

  void narrowSizes(llvm::Function& old) {
    const auto narrow = [&](llvm::Type* type) {
      return type->isIntegerTy(64) ? builder_.getInt32Ty() : type;
    };
    auto* type = llvm::FunctionType::get(narrow(old.getReturnType()),
                                         llvm::map_to_vector(old.getFunctionType()->params(), narrow), false);
    if (type == old.getFunctionType()) return;
    llvm::Function* function = llvm::Function::Create(type, old.getLinkage(), "", module_);
    function->takeName(&old);
    function->setDoesNotThrow();
    for (llvm::User* user : llvm::to_vector(old.users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call || call->getCalledFunction() != &old) continue;
      builder_.SetInsertPoint(call);
      llvm::SmallVector<llvm::Value*> arguments;
      for (llvm::Value* argument : call->args())
        arguments.push_back(saturated(argument, function->getName() == "scalbln"));
      replace(*call, builder_.CreateZExt(builder_.CreateCall(function, arguments), call->getType()));
    }
    old.replaceAllUsesWith(function);
    old.eraseFromParent();
  }

  /// A request for more than the machine can address has to fail, and not to wrap.
  llvm::Value* saturated(llvm::Value* value, bool isSigned) {
    if (!value->getType()->isIntegerTy(64)) return value;
    const auto limit = [&](llvm::Intrinsic::ID which, int64_t bound) {
      value = builder_.CreateBinaryIntrinsic(which, value, builder_.getInt64(bound));
    };
    if (isSigned) {
      limit(llvm::Intrinsic::smin, INT32_MAX);
      limit(llvm::Intrinsic::smax, INT32_MIN);
    } else {
      limit(llvm::Intrinsic::umin, UINT32_MAX);
    }
    return builder_.CreateTrunc(value, builder_.getInt32Ty());
  }

  // ---- The first step: sizes, offsets and alignments

  void rewriteLayout(llvm::Instruction& instruction) {
    for (llvm::Use& operand : instruction.operands())
      if (auto* constant = llvm::dyn_cast<llvm::ConstantExpr>(operand)) operand = withByteOffsets(constant);
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      llvm::Type* type = slot->getAllocatedType();
      if (!isLaidOutDifferently(type)) return;
      slot->setAlignment(std::max(slot->getAlign(), lp64_.getABITypeAlign(type)));
      slot->setAllocatedType(bytesOf(type));
    } else if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      if (isLaidOutDifferently(address->getSourceElementType())) replace(*address, byteAddress(*address));
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      call->setAttributes(narrowed(call->getAttributes()));
      if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(call)) narrowLength(*block);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      load->setAlignment(std::min(load->getAlign(), kHeapAlignment));
      load->setMetadata(llvm::LLVMContext::MD_align, nullptr);
      if (!load->getType()->isPointerTy() && isLaidOutDifferently(load->getType()))
        replace(*load, loadParts(*load, load->getType(), 0));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      store->setAlignment(std::min(store->getAlign(), kHeapAlignment));
      llvm::Value* value = store->getValueOperand();
      if (value->getType()->isPointerTy() || !isLaidOutDifferently(value->getType())) return;
      storeParts(*store, value, 0);
      store->eraseFromParent();
    } else if (instruction.getOpcode() == llvm::Instruction::SDiv && instruction.isExact()) {
      multiplyByInverse(instruction);
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::VAArgInst>(instruction)) {
      HASTEN_ASSERT(!holdsPointers(instruction.getType()),
                    std::string("a pointer cannot be narrowed in ") + instruction.getOpcodeName());
    }
  }

  llvm::Value* byteAddress(llvm::GetElementPtrInst& address) {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scaled;
    llvm::APInt fixed(64, 0);
    HASTEN_ASSERT(address.getType()->isPointerTy() && address.collectOffset(lp64_, 64, scaled, fixed),
                  "an address has no offset");
    llvm::Value* offset = builder_.getInt(fixed.trunc(32));
    for (const auto& [index, scale] : scaled)
      offset = builder_.CreateAdd(builder_.CreateMul(builder_.CreateSExtOrTrunc(index, builder_.getInt32Ty()),
                                                     builder_.getInt(scale.trunc(32))),
                                  offset);
    return builder_.CreatePtrAdd(address.getPointerOperand(), offset, "",
                                 address.isInBounds() ? llvm::GEPNoWrapFlags::inBounds()
                                                      : llvm::GEPNoWrapFlags::none());
  }

  /// The distance between two pointers is such a division, for which the machine would call a routine.
  void multiplyByInverse(llvm::Instruction& division) {
    const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(division.getOperand(1));
    if (!divisor || !divisor->getValue().isStrictlyPositive()) return;
    const unsigned twos = divisor->getValue().countr_zero();
    replace(division,
            builder_.CreateMul(builder_.CreateAShr(division.getOperand(0), twos),
                               builder_.getInt(divisor->getValue().lshr(twos).multiplicativeInverse())));
  }

  void narrowLength(llvm::MemIntrinsic& block) {
    llvm::SmallVector<llvm::Type*> overloads{builder_.getPtrTy()};
    if (llvm::isa<llvm::MemTransferInst>(block)) overloads.push_back(builder_.getPtrTy());
    overloads.push_back(builder_.getInt32Ty());
    block.getLengthUse() = builder_.CreateZExtOrTrunc(block.getLength(), builder_.getInt32Ty());
    block.setCalledFunction(
        llvm::Intrinsic::getOrInsertDeclaration(&module_, block.getIntrinsicID(), overloads));
  }

  llvm::Value* addressWithin(llvm::Instruction& access, uint64_t offset) {
    llvm::Value* start = llvm::getLoadStorePointerOperand(&access);
    return offset == 0 ? start : builder_.CreateInBoundsPtrAdd(start, builder_.getInt32(offset));
  }

  llvm::LoadInst* loadWithin(llvm::LoadInst& whole, llvm::Type* type, uint64_t offset) {
    llvm::LoadInst* load =
        builder_.CreateAlignedLoad(type, addressWithin(whole, offset),
                                   llvm::commonAlignment(whole.getAlign(), offset), whole.isVolatile());
    load->setAAMetadata(whole.getAAMetadata());
    return load;
  }

  void storeWithin(llvm::StoreInst& whole, llvm::Value* value, uint64_t offset) {
    builder_
        .CreateAlignedStore(value, addressWithin(whole, offset),
                            llvm::commonAlignment(whole.getAlign(), offset), whole.isVolatile())
        ->setAAMetadata(whole.getAAMetadata());
  }

  llvm::Value* loadParts(llvm::LoadInst& whole, llvm::Type* type, uint64_t offset) {
    if (type->isVectorTy() && holdsPointers(type))
      return builder_.CreateIntToPtr(loadWithin(whole, lp64_.getIntPtrType(type), offset), type);
    if (!type->isAggregateType()) return loadWithin(whole, type, offset);
    llvm::Value* value = llvm::PoisonValue::get(type);
    for (unsigned index = 0; index < partCount(type); ++index)
      value = builder_.CreateInsertValue(value,
                                         loadParts(whole, llvm::ExtractValueInst::getIndexedType(type, index),
                                                   offset + offsetOfPart(type, index)),
                                         index);
    return value;
  }

  void storeParts(llvm::StoreInst& whole, llvm::Value* value, uint64_t offset) {
    llvm::Type* type = value->getType();
    if (type->isVectorTy() && holdsPointers(type))
      return storeWithin(whole, builder_.CreatePtrToInt(value, lp64_.getIntPtrType(type)), offset);
    if (!type->isAggregateType()) return storeWithin(whole, value, offset);
    for (unsigned index = 0; index < partCount(type); ++index)
      storeParts(whole, builder_.CreateExtractValue(value, index), offset + offsetOfPart(type, index));
  }

  // ---- The second step: pointers that become words. A load needs nothing, since the lower half comes first.

  void rewriteWords(llvm::Instruction& instruction) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      llvm::Value* value = store->getValueOperand();
      if (!value->getType()->isPointerTy()) return;
      // Apart, the lower half can still be forwarded to a load as the pointer that it is.
      if (!mayHoldWord(value)) return storeWithin(*store, builder_.getInt32(0), kNarrowPointerSize);
      store->setOperand(0, wordOf(value));
    } else if (auto* number = llvm::dyn_cast<llvm::PtrToIntInst>(&instruction)) {
      if (llvm::Value* pointer = number->getPointerOperand(); mayHoldWord(pointer))
        replace(*number, builder_.CreateZExtOrTrunc(wordOf(pointer), number->getType()));
    }
  }

  bool mayHoldWord(llvm::Value* pointer) const {
    return use_ == PointerUse::AnyWord &&
           (llvm::isa<llvm::LoadInst, llvm::PHINode, llvm::SelectInst>(pointer) ||
            llvm::Operator::getOpcode(pointer) == llvm::Instruction::IntToPtr);
  }

  /// All 64 bits that the pointer would have had.
  llvm::Value* wordOf(llvm::Value* pointer) {
    llvm::Type* word = lp64_.getIntPtrType(pointer->getType());
    if (!mayHoldWord(pointer)) return builder_.CreatePtrToInt(pointer, word);
    if (llvm::Operator::getOpcode(pointer) == llvm::Instruction::IntToPtr)
      return builder_.CreateZExtOrTrunc(llvm::cast<llvm::User>(pointer)->getOperand(0), word);
    if (llvm::Value* known = words_.lookup(pointer)) return known;
    const llvm::IRBuilderBase::InsertPointGuard restore(builder_);
    builder_.SetInsertPoint(llvm::cast<llvm::Instruction>(pointer));
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer))
      return words_[load] = loadWithin(*load, word, 0);
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
      llvm::Value* whenTrue = wordOf(choice->getTrueValue());
      llvm::Value* whenFalse = wordOf(choice->getFalseValue());
      return words_[choice] = builder_.CreateSelect(choice->getCondition(), whenTrue, whenFalse);
    }
    auto* original = llvm::cast<llvm::PHINode>(pointer);
    llvm::PHINode* phi = builder_.CreatePHI(word, original->getNumIncomingValues());
    words_[original] = phi;
    for (llvm::BasicBlock* block : original->blocks()) {
      builder_.SetInsertPoint(block->getTerminator());
      // A block that comes twice has to bring the same value.
      const int earlier = phi->getBasicBlockIndex(block);
      phi->addIncoming(earlier >= 0 ? phi->getIncomingValue(earlier)
                                    : wordOf(original->getIncomingValueForBlock(block)),
                       block);
    }
    return phi;
  }

  llvm::Module& module_;
  const PointerUse use_;
  const llvm::DataLayout lp64_{kLp64Layout};
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> words_;
};

} // namespace

void narrowPointers(llvm::Module& module, PointerUse use) { PointerNarrower(module, use).run(); }

} // namespace hasten::backend
