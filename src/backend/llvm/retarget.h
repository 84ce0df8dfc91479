// What makes code fit a machine: LLVM's description of it, the runtime's bitcode, and the C ABI.
#pragma once

#include "support/target_info.h"

#include <llvm/Support/CodeGen.h>

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace hasten::backend {

/// All of a host that needs no CPython, as one module in its directory.
constexpr const char* kPortableRuntime = "/portable.bc";

/// Whether this build of LLVM can generate code for it.
bool hasBackend(const TargetInfo& target);
/// Throws Refusal if it cannot.
void requireBackend(const TargetInfo& target);

/// For the target's baseline, or `withHostFeatures`.
std::unique_ptr<llvm::TargetMachine> createMachine(const TargetInfo& target, llvm::CodeGenOptLevel level,
                                                   bool withHostFeatures);

std::unique_ptr<llvm::Module> makeModule(const std::string& name, llvm::LLVMContext& context,
                                         const llvm::TargetMachine& machine);

/// Reads the runtime's bitcode as if it had been compiled for `machine`. Bodies are read when they are
/// needed.
std::unique_ptr<llvm::Module> readRuntime(const std::string& path, llvm::LLVMContext& context,
                                          const llvm::TargetMachine& machine);

/// Reads all of them now.
void readBodies(llvm::Module& runtime);

/// For the module that kPortableRuntime holds.
void optimizeWholeRuntime(llvm::Module& runtime, llvm::TargetMachine& machine);

/// This is cheap, and invalid IR could otherwise compile to wrong code.
void verify(const llvm::Module& module);

/// The contents of a file.
std::string generateCode(llvm::Module& module, llvm::TargetMachine& machine,
                         llvm::CodeGenFileType type = llvm::CodeGenFileType::ObjectFile);

/// Makes each C function and each call of one pass narrow integers as the target does. They come in as on
/// x86-64, where those below 32 bits say whether they have a sign.
void widenArguments(llvm::Module& module, Widening widening);

} // namespace hasten::backend
