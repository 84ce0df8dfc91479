// glibc's versions of exp and its like for several numbers at once. They can be 4 units in the last place
// off, so only `fastmath` code calls them.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace llvm {
class TargetMachine;
}

namespace hasten::backend {

class VectorMath {
public:
  explicit VectorMath(const llvm::TargetMachine& machine);

  /// A function may prefer narrower vectors than the processor has.
  void limitTo(unsigned bits) { mostLanes_ = std::min(mostLanes_, bits / 64); }
  bool covers(const llvm::CallInst& call) const;
  /// Does the call for each lane of these vectors.
  llvm::Value* write(llvm::IRBuilderBase& builder, const llvm::CallInst& call,
                     llvm::ArrayRef<llvm::Value*> arguments) const;

private:
  /// 0 if the machine has no such library.
  unsigned mostLanes_ = 0;
};

} // namespace hasten::backend
