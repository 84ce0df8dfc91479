#include "backend/llvm/stack_structs.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace hasten::backend {
namespace {

/// Its operand is an array of the size, and then each slot's offset and kind.
constexpr llvm::StringLiteral kMark = "hasten.struct";
constexpr llvm::StringLiteral kRetain = "hasten_retain_native";
constexpr llvm::StringLiteral kRelease = "hasten_release_native";
constexpr llvm::StringLiteral kDestroy = "hasten_destroy_native";

using Calls = llvm::SmallVector<llvm::CallInst*>;

bool calls(const llvm::User* user, llvm::StringRef symbol) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
  return call && call->getCalledOperand()->getName() == symbol;
}

bool onlyReachesMemory(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (const auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(user))
    return field->hasAllConstantIndices() && llvm::all_of(field->uses(), onlyReachesMemory);
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  return llvm::isa<llvm::LoadInst>(user);
}

/// The calls that count references to the struct. Nothing if it escapes.
std::optional<Calls> countingCalls(llvm::CallInst& allocation) {
  Calls found;
  for (const llvm::Use& use : allocation.uses()) {
    llvm::User* user = use.getUser();
    if (calls(user, kRetain) || calls(user, kRelease) || calls(user, kDestroy))
      found.push_back(llvm::cast<llvm::CallInst>(user));
    else if (!onlyReachesMemory(use) && !llvm::isa<llvm::ICmpInst>(user))
      return std::nullopt;
  }
  return found;
}

class Mover {
public:
  explicit Mover(llvm::CallInst& allocation)
      : allocation_(allocation), builder_(&allocation),
        shape_(
            llvm::mdconst::extract<llvm::ConstantDataArray>(allocation.getMetadata(kMark)->getOperand(0))) {}

  void run(const Calls& counting) {
    for (llvm::CallInst* call : counting) {
      original_ = call;
      builder_.SetInsertPoint(call);
      if (calls(call, kRetain))
        addToCount(&allocation_, 1);
      else if (calls(call, kRelease))
        continueIf(builder_.CreateIsNull(addToCount(&allocation_, -1)));
      if (!calls(call, kRetain)) releaseSlots();
      call->eraseFromParent();
    }
    builder_.SetInsertPointPastAllocas(allocation_.getFunction());
    llvm::AllocaInst* slot =
        builder_.CreateAlloca(llvm::ArrayType::get(builder_.getInt8Ty(), shape_->getElementAsInteger(0)));
    slot->setAlignment(llvm::Align(16));
    allocation_.replaceAllUsesWith(slot);
    allocation_.eraseFromParent();
  }

private:
  llvm::Value* addToCount(llvm::Value* native, int64_t change) {
    llvm::Value* count =
        builder_.CreateAdd(builder_.CreateLoad(builder_.getInt64Ty(), native), builder_.getInt64(change));
    builder_.CreateStore(count, native);
    return count;
  }

  /// What is emitted next runs only if the condition holds.
  void continueIf(llvm::Value* condition) {
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, builder_.GetInsertPoint(), false));
  }

  void call(llvm::StringRef symbol, llvm::Value* argument) {
    llvm::FunctionCallee callee =
        allocation_.getModule()->getOrInsertFunction(symbol, builder_.getVoidTy(), argument->getType());
    llvm::cast<llvm::Function>(callee.getCallee())->setVisibility(llvm::Function::HiddenVisibility);
    llvm::CallInst* made = builder_.CreateCall(callee, argument);
    made->setDoesNotThrow();
    made->copyMetadata(*original_, llvm::LLVMContext::MD_noalias);
  }

  void releaseSlots() {
    llvm::Instruction* after = &*builder_.GetInsertPoint();
    for (unsigned i = 1; i < shape_->getNumElements(); i += 2) {
      builder_.SetInsertPoint(after);
      const auto kind = static_cast<HastenReference>(shape_->getElementAsInteger(i + 1));
      llvm::Value* address = builder_.CreateConstInBoundsGEP1_64(
          builder_.getInt8Ty(), &allocation_, sizeof(HastenStruct) + shape_->getElementAsInteger(i));
      if (kind == HastenReference::Tagged) {
        llvm::Value* word = builder_.CreateLoad(builder_.getInt64Ty(), address);
        continueIf(builder_.CreateTrunc(word, builder_.getInt1Ty()));
        call("hasten_release_tagged", word);
        continue;
      }
      llvm::Value* held = builder_.CreateLoad(builder_.getPtrTy(), address);
      continueIf(builder_.CreateIsNotNull(held));
      if (kind == HastenReference::Native) continueIf(builder_.CreateIsNull(addToCount(held, -1)));
      call(kind == HastenReference::Native ? kDestroy : "hasten_release_object_with_gil", held);
    }
  }

  llvm::CallInst& allocation_;
  llvm::IRBuilder<> builder_;
  const llvm::ConstantDataArray* shape_;
  /// The call that is being replaced.
  llvm::CallInst* original_ = nullptr;
};

bool moveStructs(llvm::Function& function) {
  Calls allocations;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (instruction.hasMetadata(kMark)) allocations.push_back(llvm::cast<llvm::CallInst>(&instruction));
  bool moved = false;
  for (llvm::CallInst* allocation : allocations)
    if (const std::optional<Calls> counting = countingCalls(*allocation)) {
      Mover(*allocation).run(*counting);
      moved = true;
    }
  return moved;
}

} // namespace

void markStructAllocation(llvm::CallInst& call, uint64_t size, llvm::ArrayRef<HastenLayout::Slot> slots) {
  llvm::SmallVector<uint64_t> shape{size};
  for (const HastenLayout::Slot slot : slots) shape.append({slot.offset, static_cast<uint64_t>(slot.kind)});
  llvm::Constant* array = llvm::ConstantDataArray::get(call.getContext(), shape);
  call.setMetadata(kMark, llvm::MDNode::get(call.getContext(), llvm::ConstantAsMetadata::get(array)));
}

llvm::PreservedAnalyses StackStructs::run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  bool changed = false;
  for (; moveStructs(function); changed = true) {
    analyses.invalidate(function, llvm::PreservedAnalyses::none());
    llvm::FunctionPassManager cleanup;
    cleanup.addPass(llvm::EarlyCSEPass());
    cleanup.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
    cleanup.addPass(llvm::SCCPPass());
    cleanup.addPass(llvm::SimplifyCFGPass());
    cleanup.addPass(llvm::EarlyCSEPass());
    cleanup.run(function, analyses);
  }
  return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
}

} // namespace hasten::backend
