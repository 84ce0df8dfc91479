// LLVM and lld end the process when something goes wrong. Here that becomes an InternalFault, so that the
// user's program can still run as Python.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <mutex>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace hasten::backend {

/// Exclusive use of LLVM, whose options and handlers are global. Signal handlers are as before afterwards.
class LlvmSession {
public:
  LlvmSession();
  ~LlvmSession();

private:
  std::scoped_lock<std::mutex> lock_;
};

/// Runs `work`, on any thread, during a session. What a crash leaves behind is leaked.
void runRecoverably(llvm::function_ref<void()> work);

/// Has its errors abandon the work, and its values go without names.
void configure(llvm::LLVMContext& context);

/// Abandons the innermost runRecoverably of this thread. An exception could not pass through LLVM's frames.
[[noreturn]] void abandonWork(const char* reason);

} // namespace hasten::backend
