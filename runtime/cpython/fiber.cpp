#include "runtime/cpython/fiber.h"

#include "runtime/cpython/version.h"

#include "runtime/core/sanitizer.h"

#include <sys/mman.h>
#include <sys/resource.h>

#if HASTEN_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

/// Pushes the registers that a callee saves, exchanges the stack pointer with `*other`, and pops them there.
/// It leaves `argument` where a function finds its first.
extern "C" void hasten_switch_stack(void* argument, void** other);

asm(R"(
  .pushsection .text.hasten_switch_stack, "ax", %progbits
  .globl hasten_switch_stack
  .hidden hasten_switch_stack
  .type hasten_switch_stack, %function
  .p2align 4
hasten_switch_stack:
)"
#if defined(__x86_64__)
    R"(
  .irp register, rbp, rbx, r12, r13, r14, r15
  pushq %\register
  .endr
  movq (%rsi), %rax
  movq %rsp, (%rsi)
  movq %rax, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  popq %\register
  .endr
  retq
)"
#else
    R"(
  sub sp, sp, #160
  stp x19, x20, [sp, #0]
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp d8, d9, [sp, #80]
  stp d10, d11, [sp, #96]
  stp d12, d13, [sp, #112]
  stp d14, d15, [sp, #128]
  stp x29, x30, [sp, #144]
  ldr x2, [x1]
  mov x3, sp
  str x3, [x1]
  mov sp, x2
  ldp x19, x20, [sp, #0]
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp d8, d9, [sp, #80]
  ldp d10, d11, [sp, #96]
  ldp d12, d13, [sp, #112]
  ldp d14, d15, [sp, #128]
  ldp x29, x2, [sp, #144]
  add sp, sp, #160
  mov x30, xzr
  ret x2
)"
#endif
    R"(
  .size hasten_switch_stack, . - hasten_switch_stack
  .popsection
)");

namespace hasten::runtime {
namespace {

/// Python code runs on it too, so it is as large as a main thread's. Only the pages that are used take
/// memory.
constexpr size_t kUsualFiberSize = size_t{8} << 20;
constexpr size_t kDeepFiberSize = size_t{1} << 30;
constexpr size_t kFiberGuardSize = 64 << 10;
/// Each keeps at least two pages, and two of the kernel's limited mappings.
constexpr int kMostFibers = 4096;

/// How many words a switch pops, and the place of its return address among them. On x86-64 a null return
/// address for `begin` comes last.
#if defined(__x86_64__)
constexpr size_t kFirstWords = 8, kReturnWord = 6;
#else
constexpr size_t kFirstWords = 20, kReturnWord = 19;
#endif

int fiberCount;
/// The usual ones, and the deep ones.
Fiber* freeFibers[2];

char* mapFiberStack(size_t size) {
  // Under a limit on address space, the program's data comes first.
  if (rlimit limit;
      fiberCount >= kMostFibers || getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
    return nullptr;
  void* base = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (base == MAP_FAILED) return nullptr;
  ++fiberCount;
  mprotect(base, kFiberGuardSize, PROT_NONE);
  madvise(base, size, MADV_NOHUGEPAGE);
  return static_cast<char*>(base);
}

#if HASTEN_SANITIZE
const auto announceSwitch = __sanitizer_start_switch_fiber;
const auto confirmSwitch = __sanitizer_finish_switch_fiber;
#else
void announceSwitch(void**, const void*, size_t) {}
void confirmSwitch(void*, const void**, size_t*) {}
#endif

} // namespace

Fiber* Fiber::acquire(bool isDeep, void (*start)(void*), void* argument) {
  Fiber* self = freeFibers[isDeep];
  if (self) {
    freeFibers[isDeep] = self->nextFree_;
  } else {
    const size_t size = isDeep ? kDeepFiberSize : kUsualFiberSize;
    char* base = mapFiberStack(size);
    if (!base) return nullptr;
    // It lives at the top of its own stack. Tops that differ keep the stacks from sharing their lines of the
    // cache.
    static_assert(sizeof(Fiber) <= 64);
    self = reinterpret_cast<Fiber*>(base + size - size_t(fiberCount % 32 + 1) * 64);
    self->base_ = base;
    self->size_ = size;
  }
  self->start_ = start;
  self->argument_ = argument;
  void** words = reinterpret_cast<void**>(self) - kFirstWords;
  memset(static_cast<void*>(words), 0, kFirstWords * sizeof *words);
  words[kReturnWord] = reinterpret_cast<void*>(begin);
  self->other_ = static_cast<void*>(words);
  return self;
}

void Fiber::release() {
#if HASTEN_SANITIZE
  __asan_unpoison_memory_region(other_, reinterpret_cast<char*>(this) - static_cast<char*>(other_));
#endif
  nextFree_ = std::exchange(freeFibers[size_ == kDeepFiberSize], this);
}

[[clang::no_sanitize("address")]] void Fiber::begin(Fiber* self) {
  confirmSwitch(nullptr, &self->outerBase_, &self->outerSize_);
  self->start_(self->argument_);
}

void Fiber::resume() {
  const StackAnnouncement announcement(base_, size_, size_ / 32);
  void* variables = nullptr;
  announceSwitch(&variables, base_, size_);
  hasten_switch_stack(this, &other_);
  confirmSwitch(variables, nullptr, nullptr);
}

void Fiber::suspend() {
  void* variables = nullptr;
  announceSwitch(&variables, outerBase_, outerSize_);
  hasten_switch_stack(this, &other_);
  confirmSwitch(variables, &outerBase_, &outerSize_);
}

void Fiber::finish() {
  announceSwitch(nullptr, outerBase_, outerSize_);
  hasten_switch_stack(this, &other_);
  __builtin_trap();
}

} // namespace hasten::runtime
