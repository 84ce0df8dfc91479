#include "runtime/cpython/deep_stack.h"

#include "runtime/cpython/version.h"

#include "runtime/core/sanitizer.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#if HASTEN_SANITIZE
#include <sanitizer/common_interface_defs.h>
#endif

/// Calls `run` with the first three arguments and the stack pointer at `top`. The frame pointer leads
/// unwinders back to the old stack.
extern "C" HastenOutcome hasten_run_on_stack(HastenThread* thread, int64_t depth, void** result,
                                             decltype(HastenEntry::run) run, char* top);

asm(R"(
  .pushsection .text.hasten_run_on_stack, "ax", %progbits
  .globl hasten_run_on_stack
  .hidden hasten_run_on_stack
  .type hasten_run_on_stack, %function
  .p2align 4
hasten_run_on_stack:
  .cfi_startproc
)"
#if defined(__x86_64__)
    R"(
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movq %r8, %rsp
  callq *%rcx
  movq %rbp, %rsp
  popq %rbp
  .cfi_def_cfa %rsp, 8
  retq
)"
#elif defined(__aarch64__)
    R"(
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x4
  blr x3
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  ret
)"
#else
#error "The runtime can switch stacks only on x86-64 and AArch64"
#endif
    R"(
  .cfi_endproc
  .size hasten_run_on_stack, . - hasten_run_on_stack
  .popsection
)");

namespace hasten::runtime {
namespace {

constexpr size_t kLargestSize = size_t{4} << 30;
constexpr size_t kSmallestSize = size_t{32} << 20;
constexpr size_t kGuardSize = 64 << 10;

/// Under a limit on address space, most of it has to be left for the program's data.
size_t preferredSize() {
  size_t size = kLargestSize;
  if (rlimit limit; getrlimit(RLIMIT_AS, &limit) == 0)
    while (size > kSmallestSize && size > limit.rlim_cur / 8) size /= 2;
  return size;
}

#if HASTEN_SANITIZE
// AddressSanitizer is told of each switch before it, and again from the other stack.

struct Crossing {
  const HastenEntry& entry;
  void** result;
};

/// Its own variables would be on a stack that is not yet announced.
[[clang::no_sanitize("address")]] HastenOutcome arrive(HastenThread* thread, int64_t depth, void** opaque) {
  const Crossing& crossing = *reinterpret_cast<Crossing*>(opaque);
  const void* oldBase;
  size_t oldSize;
  __sanitizer_finish_switch_fiber(nullptr, &oldBase, &oldSize);
  const HastenOutcome outcome = crossing.entry.run(thread, depth, crossing.result);
  __sanitizer_start_switch_fiber(nullptr, oldBase, oldSize);
  return outcome;
}

HastenOutcome runOnStack(const HastenEntry& entry, HastenThread* thread, int64_t depth, void** result,
                         char* base, size_t size) {
  Crossing crossing{entry, result};
  void* variables;
  __sanitizer_start_switch_fiber(&variables, base, size);
  const HastenOutcome outcome =
      hasten_run_on_stack(thread, depth, reinterpret_cast<void**>(&crossing), arrive, base + size);
  __sanitizer_finish_switch_fiber(variables, nullptr, nullptr);
  return outcome;
}
#else
HastenOutcome runOnStack(const HastenEntry& entry, HastenThread* thread, int64_t depth, void** result,
                         char* base, size_t size) {
  return hasten_run_on_stack(thread, depth, result, entry.run, base + size);
}
#endif

} // namespace

HastenOutcome DeepStack::run(const HastenEntry& entry, HastenThread* thread, int64_t depth, void** result) {
  if (roomLeft() < size_) return entry.run(thread, depth, result);
  if (!base_ && !map()) return HastenOutcome::Missed;
  const StackAnnouncement announcement(base_, size_, size_ / 32);
  return runOnStack(entry, thread, depth, result, base_, size_ - used_);
}

bool DeepStack::isCramped() const { return size_ < kLargestSize; }

bool DeepStack::map() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  static bool hasKey;
  pthread_once(&once, [] { hasKey = pthread_key_create(&key, unmap) == 0; });
  if (!hasKey) return false;

  for (size_t size = preferredSize(); size >= kSmallestSize; size /= 2) {
    void* base = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED) continue;
    mprotect(base, kGuardSize, PROT_NONE);
    base_ = static_cast<char*>(base);
    size_ = size;
    pthread_setspecific(key, this);
    return true;
  }
  return false;
}

void DeepStack::unmap(void* stack) {
  auto& self = *static_cast<DeepStack*>(stack);
  munmap(self.base_, self.size_);
  self = {};
}

} // namespace hasten::runtime
