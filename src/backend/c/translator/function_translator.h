// Turns one function of bitcode into a Routine. What LLVM calls poison may be computed and never used, so
// every operation that is not sure to be needed becomes C that is defined for all its operands.
#pragma once

#include "backend/c/translator/symbols.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace hasten::backend::c {

class FunctionTranslator {
public:
  FunctionTranslator(Symbols& symbols, const llvm::Function& function)
      : symbols_(symbols), function_(function) {}
  Routine run();

private:
  /// One for a scalar, and one for each field of a struct.
  using Parts = std::vector<Expr>;

  // ---- control.cpp: values, memory, calls and control flow
  Parts partsOf(const llvm::Value* value);
  Expr use(const llvm::Value* value) { return partsOf(value).front(); }
  /// A struct as one value of C.
  Expr whole(const llvm::Value* value);
  Expr scalarConstant(const llvm::Constant& constant);
  void define(const llvm::Value& value, Parts parts);
  /// From an expression of the type that the value has in a signature.
  void receive(const llvm::Value& value, Expr passed);
  Expr allocate(uint64_t size, llvm::Align alignment, llvm::StringRef name);
  void translate(const llvm::Instruction& inst);
  void follow(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  void translateBranch(const llvm::BranchInst& inst);
  void translateSwitch(const llvm::SwitchInst& inst);
  void translateCall(const llvm::CallInst& inst);
  Expr offsetOf(const llvm::GEPOperator& address);
  Expr placeOf(const llvm::Value* pointer, llvm::Type* type, llvm::Align alignment, uint64_t offset = 0);
  Expr callAtomic(std::string builtin, const llvm::Value* pointer, llvm::Type* type, Parts values);
  void translateUpdate(const llvm::AtomicRMWInst& inst);
  void translateSwap(const llvm::AtomicCmpXchgInst& inst);
  void translateLoad(const llvm::LoadInst& inst);
  void translateStore(const llvm::StoreInst& inst);

  // ---- operations.cpp
  /// Cuts a result down to the type's bits.
  Expr fitted(Expr value, llvm::Type* type);
  /// At least as wide as an `int`, and still unsigned.
  Expr promoted(const llvm::Value* value);
  Expr asSigned(const llvm::Value* value);
  Expr compute(const llvm::Operator& operation);
  Expr integerArithmetic(const llvm::Operator& operation);
  Expr convert(const llvm::Operator& operation);
  Expr compareIntegers(llvm::CmpInst::Predicate predicate, const llvm::Value* a, const llvm::Value* b);
  Expr compareFloats(const llvm::FCmpInst& inst);

  // ---- intrinsics.cpp
  void translateIntrinsic(const llvm::IntrinsicInst& inst);
  void translateChecked(const llvm::WithOverflowInst& inst);
  void translateBulk(const llvm::MemIntrinsic& inst);
  Expr integerIntrinsic(const llvm::IntrinsicInst& inst);
  Expr floatIntrinsic(const llvm::IntrinsicInst& inst);

  Symbols& symbols_;
  const llvm::Function& function_;
  RoutineBuilder out_;
  std::map<const llvm::BasicBlock*, NodeId> nodes_;
  std::map<const llvm::Value*, Parts> values_;
};

} // namespace hasten::backend::c
