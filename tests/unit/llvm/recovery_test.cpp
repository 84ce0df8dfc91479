#include "backend/llvm/recovery.h"
#include "support/fault.h"

#include <gtest/gtest.h>
#include <llvm/Support/ErrorHandling.h>

namespace hasten::backend {
namespace {

TEST(Recovery, AFatalErrorOfLlvmIsAFault) {
  LlvmSession session;
  try {
    runRecoverably([] { llvm::report_fatal_error("cannot select"); });
    FAIL();
  } catch (const InternalFault& fault) {
    EXPECT_STREQ(fault.what(), "LLVM failed: cannot select");
  }
}

} // namespace
} // namespace hasten::backend
