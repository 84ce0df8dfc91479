#include "backend/llvm/recovery.h"

#include "support/fault.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>

namespace hasten::backend {
namespace {

std::mutex sessionMutex;
thread_local std::string abandonReason;

/// By default LLVM would print these, and exit on an error.
void handleDiagnostic(const llvm::DiagnosticInfo* diagnostic, void*) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  abandonWork(message.c_str());
}

} // namespace

void configure(llvm::LLVMContext& context) {
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack(handleDiagnostic);
}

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
