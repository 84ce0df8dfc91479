// The simulated device: runs each kernel that comes on standard input, and reports on standard output.
#include "runtime/firmware/calls.h"
#include "runtime/firmware/host_functions.h"
#include "runtime/firmware/loader.h"
#include "runtime/firmware/memory.h"
#include "runtime/firmware/rtio.h"

namespace hasten::firmware {
namespace {

Image running;

void reportFault(int signal, uintptr_t pc, uintptr_t caller) {
  const auto base = reinterpret_cast<uintptr_t>(running.base);
  // A return address may already belong to the next line.
  const uintptr_t offset = pc - base < running.size ? pc - base : caller - 1 - base;
  Message(ToHost::Fault).put<uint32_t>(signal).put(offset < running.size ? static_cast<int64_t>(offset) : -1);
}

void runKernel(Received file) {
  watchParent(true);
  // This fails if the parent went before it could be watched.
  flushMessages();
  resetCalls();
  forgetHostFunctions();
  running = load(file.next, file.left);
  openHeap(settings().heapBytes);
  const int32_t status = running.entry();
  closeHeap();
  unmapPages(running.base, running.size);
  running = {};
  watchParent(false);
  advanceClock(0);
  Message(ToHost::Finished).put(status);
}

} // namespace
} // namespace hasten::firmware

extern "C"
#if defined(__x86_64__)
    // No call has pushed a return address.
    __attribute__((force_align_arg_pointer))
#endif
    void hasten_start_firmware() {
  using namespace hasten::firmware;
  handleFaults(reportFault);
  for (;;) runKernel(receive());
}
