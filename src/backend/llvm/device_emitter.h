// Translates a GPU kernel. The usual emitter does its functions, and then each call of an operation is
// replaced.
#pragma once

#include "backend/gpu/kernel.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace hasten::backend {

class DeviceEmitter {
public:
  DeviceEmitter(const gpu::Kernel& kernel, llvm::Module& module)
      : kernel_(kernel), module_(module), builder_(module.getContext()) {}
  virtual ~DeviceEmitter() = default;

protected:
  using Operation = gpu::Operation;
  using Arguments = llvm::ArrayRef<llvm::Value*>;

  /// Defines the kernel's functions, and calls its entry at the builder's place. Each word is an i64, a
  /// double or a pointer. `context` is what `context()` gives in all of those functions.
  void emitThread(llvm::Value* context, Arguments words);
  llvm::Value* context() const { return builder_.GetInsertBlock()->getParent()->getArg(0); }
  llvm::Type* typeOfWord(const gpu::Word& word);
  std::vector<gpu::Word> words() const;

  // What differs between a GPU and the CPU. The builder is at the call, and none of these may branch.
  /// An i32, for the operations up to Lane.
  virtual llvm::Value* place(const Operation& operation) = 0;
  virtual void synchronize(bool isWholeBlock) = 0;
  /// The bits are an i32 or an i64.
  virtual llvm::Value* shuffle(llvm::Value* bits, llvm::Value* lane) = 0;
  virtual llvm::Value* sharedMemory(size_t number) = 0;
  virtual void fail(llvm::Value* site) = 0;
  virtual llvm::Value* math(llvm::StringRef symbol, Arguments arguments) = 0;
  virtual void beforeAtomic() {}
  virtual llvm::Value* update(llvm::AtomicRMWInst::BinOp how, llvm::Value* address, llvm::Value* value,
                              llvm::AtomicOrdering ordering) {
    return builder_.CreateAtomicRMW(how, address, value, {}, ordering, scope_);
  }

  llvm::Value* callPure(const llvm::Twine& symbol, Arguments arguments);

  const gpu::Kernel& kernel_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::SyncScope::ID scope_ = llvm::SyncScope::System;

private:
  llvm::Value* emitOperation(const Operation& operation, llvm::StringRef symbol, Arguments arguments);
  llvm::Value* emitAccess(const Operation& operation, Arguments arguments);
  llvm::Value* emitAtomic(const Operation& operation, llvm::Value* address, Arguments values);
  llvm::Value* localMemory(const gpu::Memory& memory);
  llvm::Type* typeOf(ir::Element element);
  llvm::Value* toElement(llvm::Value* value, ir::Element element);
  llvm::Value* fromElement(llvm::Value* value, ir::Element element);
};

/// Inlines every function into the kernel, and clears away what that leaves.
constexpr const char* kFlatten = "always-inline,globaldce,function(sroa,early-cse,simplifycfg,"
                                 "instcombine<no-verify-fixpoint>,simplifycfg)";

/// The IR has only doubles. This holds as a float each that is always a float, across branches and loops.
void keepSingles(llvm::Function& function);

} // namespace hasten::backend
