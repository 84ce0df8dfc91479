// Runs the program on its caller's stack, and ends it as runtime/device.h says.
#include "runtime/bare.h"
#include "runtime/bare/crossing.h"
#include "runtime/bare/heap.h"
#include "runtime/libc/errors.h"
#include "runtime/libc/program.h"

using namespace hasten::runtime;

namespace {

constexpr int32_t kStatusOfException = 101;
int32_t exitStatus;

/// Of a stack of 1 MB. The rest is for firmware, and for the calls after the last check.
constexpr uintptr_t kStackAllowance = 768 << 10;
uintptr_t stackTop;
/// Generated code takes this for the limit, so each deeper call looks at the stack.
constexpr int32_t kDeepestUnchecked = 32;
constexpr int32_t kRecursionLimit = 1000;

uintptr_t stackPosition() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

int32_t runKernel() {
  // The first run has freed what the program's variables point to.
  if (stackTop != 0) return kStatusOfException;
  stackTop = stackPosition();
  void* result;
  if (loadProgram()) hasten_program.entries[0].run(onlyThread(), 0, &result);
  PyObject* exception = hasten_op_catch();
  if (exception) reportUncaught(exception);
  heap::releaseAll();
  return exception ? kStatusOfException : exitStatus;
}

} // namespace

HastenThread* hasten::runtime::onlyThread() {
  static constexpr uint32_t kNoInterrupt = 0;
  static constinit HastenThread thread{&kNoInterrupt, 0, &kDeepestUnchecked, nullptr};
  return &thread;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): firmware knows these names.
extern "C" [[gnu::visibility("default")]] int32_t __modinit__() { return runKernel(); }
extern "C" [[gnu::visibility("default")]] int32_t run() { return runKernel(); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

void hasten_set_status(int64_t status) { exitStatus = int32_t(status); }

// Nothing unwinds, so there is no way back to the caller of `__modinit__`.
void hasten_no_memory() {
  raiseNoMemory();
  reportUncaught(hasten_op_catch());
  __builtin_trap();
}

int32_t hasten_check_depth(HastenThread*, int64_t depth) {
  if (depth <= kRecursionLimit && stackTop - stackPosition() <= kStackAllowance) return 0;
  return raise(Error::RecursionError, "maximum recursion depth exceeded"), -1;
}

int32_t hasten_check_depth_and_release(HastenThread* thread, int64_t depth) {
  return hasten_check_depth(thread, depth);
}
