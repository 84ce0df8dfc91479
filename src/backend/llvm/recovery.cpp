#include "backend/llvm/recovery.h"

#include "support/fault.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>

namespace hasten::backend {
namespace {

std::mutex sessionMutex;
thread_local std::string abandonReason;

} // namespace

LlvmSession::LlvmSession() : lock_(sessionMutex) {
  llvm::CrashRecoveryContext::Enable();
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { abandonWork(reason); });
}

LlvmSession::~LlvmSession() {
  llvm::remove_fatal_error_handler();
  llvm::sys::unregisterHandlers();
  llvm::CrashRecoveryContext::Disable();
}

void runRecoverably(llvm::function_ref<void()> work) {
  std::exception_ptr thrown;
  abandonReason = "it crashed";
  bool finished = llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  if (!finished) fault("LLVM failed: " + abandonReason);
  if (thrown) std::rethrow_exception(thrown);
}

void abandonWork(const char* reason) {
  abandonReason = reason;
  // Within a CrashRecoveryContext this only returns from RunSafely.
  llvm::sys::Process::Exit(1);
}

} // namespace hasten::backend
