#include "backend/llvm/vector_math.h"

#include "backend/llvm/link.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace hasten::backend {
namespace {

/// Those that every release of the library has, so that an artifact loads wherever its libm does.
constexpr llvm::StringLiteral kVectorFunctions[] = {"exp", "log", "sin", "cos", "pow"};

/// LLVM turns some calls of libm into intrinsics.
llvm::StringRef libmNameOf(const llvm::CallInst& call) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  if (name.consume_front("llvm.")) name.consume_back(".f64");
  return name;
}

} // namespace

VectorMath::VectorMath(const llvm::TargetMachine& machine) {
  const llvm::Triple& triple = machine.getTargetTriple();
  if (!triple.isX86() || triple.str() != hostTarget().llvmTriple || vectorMathLibrary().empty()) return;
  const llvm::MCSubtargetInfo& processor = *machine.getMCSubtargetInfo();
  mostLanes_ = processor.checkFeatures("+avx512f") ? 8 : processor.checkFeatures("+avx2") ? 4 : 2;
}

bool VectorMath::covers(const llvm::CallInst& call) const {
  return mostLanes_ >= 2 && call.getType()->isDoubleTy() && call.hasAllowReassoc() &&
         llvm::is_contained(kVectorFunctions, libmNameOf(call));
}

llvm::Value* VectorMath::write(llvm::IRBuilderBase& builder, const llvm::CallInst& call,
                               llvm::ArrayRef<llvm::Value*> arguments) const {
  const unsigned width = llvm::cast<llvm::FixedVectorType>(arguments[0]->getType())->getNumElements();
  const unsigned lanes = std::min(width, mostLanes_);
  llvm::Type* vector = llvm::FixedVectorType::get(builder.getDoubleTy(), lanes);
  // As the x86-64 vector function ABI names them.
  const std::string prefix = lanes == 8 ? "_ZGVeN8" : lanes == 4 ? "_ZGVdN4" : "_ZGVbN2";
  const llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      prefix + std::string(arguments.size(), 'v') + "_" + libmNameOf(call).str(),
      llvm::FunctionType::get(vector, llvm::SmallVector<llvm::Type*>(arguments.size(), vector), false));
  llvm::SmallVector<llvm::Value*> results;
  for (unsigned first = 0; first < width; first += lanes) {
    llvm::SmallVector<llvm::Value*> parts;
    for (llvm::Value* argument : arguments)
      parts.push_back(builder.CreateShuffleVector(argument, llvm::createSequentialMask(first, lanes, 0)));
    llvm::CallInst* result = builder.CreateCall(callee, parts);
    result->setDoesNotAccessMemory();
    result->setDoesNotThrow();
    results.push_back(result);
  }
  return results.size() == 1 ? results[0] : llvm::concatenateVectors(builder, results);
}

} // namespace hasten::backend
