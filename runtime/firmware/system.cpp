#include "runtime/firmware/system.h"

namespace hasten::firmware {
namespace {

// The numbers of the calls, and the indices of two registers among the words of a `ucontext_t`.
#if defined(__x86_64__)
constexpr long kRead = 0, kWrite = 1, kMap = 9, kUnmap = 11, kSetAction = 13, kSetTimer = 38, kParent = 110,
               kSetStack = 131, kExit = 231;
constexpr size_t kPcIndex = 21, kCallerIndex = 20;
#elif defined(__arm__)
constexpr long kRead = 3, kWrite = 4, kMap = 192, kUnmap = 91, kSetAction = 174, kSetTimer = 104,
               kParent = 64, kSetStack = 186, kExit = 248;
constexpr size_t kPcIndex = 23, kCallerIndex = 22;
#else
constexpr long kRead = 63, kWrite = 64, kMap = 222, kUnmap = 215, kSetAction = 134, kSetTimer = 103,
               kParent = 173, kSetStack = 132, kExit = 94;
#if defined(__aarch64__)
constexpr size_t kPcIndex = 55, kCallerIndex = 53;
#else
constexpr size_t kPcIndex = sizeof(long) == 4 ? 40 : 22, kCallerIndex = kPcIndex + 1;
#endif
#endif

long callLinux(long number, const long (&words)[6]) {
#if defined(__x86_64__)
  register long d asm("r10") = words[3], e asm("r8") = words[4], f asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(d), "r"(e), "r"(f)
               : "rcx", "r11", "memory");
  return number;
#else
#if defined(__arm__)
#define HASTEN_REGISTER(index) asm("r" #index)
#define HASTEN_TRAP "svc 0"
  register long which asm("r7") = number;
#elif defined(__aarch64__)
#define HASTEN_REGISTER(index) asm("x" #index)
#define HASTEN_TRAP "svc 0"
  register long which asm("x8") = number;
#else
#define HASTEN_REGISTER(index) asm("a" #index)
#define HASTEN_TRAP "ecall"
  register long which asm("a7") = number;
#endif
  register long a HASTEN_REGISTER(0) = words[0], b HASTEN_REGISTER(1) = words[1];
  register long c HASTEN_REGISTER(2) = words[2], d HASTEN_REGISTER(3) = words[3];
  register long e HASTEN_REGISTER(4) = words[4], f HASTEN_REGISTER(5) = words[5];
  asm volatile(HASTEN_TRAP : "+r"(a) : "r"(which), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f) : "memory");
  return a;
#endif
}

template <class... Arguments>
long systemCall(long number, Arguments... arguments) {
  return callLinux(number, {(long)arguments...});
}

template <class Byte>
void transfer(long call, int descriptor, Byte* bytes, size_t size) {
  constexpr long kInterrupted = -4;
  while (size > 0) {
    const long done = systemCall(call, descriptor, bytes, size);
    if (done == kInterrupted) continue;
    if (done <= 0) exitProcess(0);
    bytes += done;
    size -= done;
  }
}

#if defined(__x86_64__)
[[gnu::naked]] void returnFromSignal() { asm("mov $15, %eax; syscall"); }
#endif

void setAction(int signal, void (*handler)(int, void*, const uintptr_t*)) {
  constexpr unsigned long kWithContext = 4, kOnOwnStack = 0x08000000;
  struct {
    decltype(handler) function;
    unsigned long flags;
    // RISC-V has no such field. Its mask is here, and is empty too.
    void (*restorer)() = nullptr;
    uint32_t mask[2] = {};
  } action{handler, kWithContext | kOnOwnStack};
#if defined(__x86_64__)
  constexpr unsigned long kHasRestorer = 0x04000000;
  action.flags |= kHasRestorer;
  action.restorer = returnFromSignal;
#endif
  systemCall(kSetAction, signal, &action, 0, sizeof action.mask);
}

FaultHandler faultHandler;
long firstParent;

void onFault(int signal, void*, const uintptr_t* context) {
  uintptr_t caller = context[kCallerIndex];
#if defined(__x86_64__)
  // That was the stack pointer. Only a function that has pushed nothing leaves it unaligned like this.
  caller = caller % 16 == 8 ? *reinterpret_cast<const uintptr_t*>(caller) : 0;
#endif
  faultHandler(signal, context[kPcIndex], caller);
  exitProcess(1);
}

void onTick(int, void*, const uintptr_t*) {
  if (systemCall(kParent) != firstParent) exitProcess(0);
}

} // namespace

void exitProcess(int status) {
  for (;;) systemCall(kExit, status);
}

void readFromHost(char* to, size_t size) { transfer(kRead, 0, to, size); }
void writeToHost(const char* from, size_t size) { transfer(kWrite, 1, from, size); }

char* mapPages(size_t size, bool isCode) {
  constexpr long kReadWrite = 3, kExecute = 4, kPrivateZeros = 0x22, kUnreserved = 0x4000,
                 kLowestError = -4095;
  const long start =
      systemCall(kMap, 0, size, kReadWrite | (isCode ? kExecute : 0), kPrivateZeros | kUnreserved, -1, 0);
  return start < 0 && start >= kLowestError ? nullptr : reinterpret_cast<char*>(start);
}

void unmapPages(char* start, size_t size) {
  if (start) systemCall(kUnmap, start, size);
}

void flushInstructions([[maybe_unused]] const char* start, [[maybe_unused]] size_t size) {
#if defined(__arm__)
  systemCall(0xf0002, start, start + size, 0);
#elif defined(__riscv)
  systemCall(259, start, start + size, 0);
#elif defined(__aarch64__)
  // No cache line is shorter.
  constexpr size_t kLine = 16;
  for (size_t at = 0; at < size; at += kLine) asm volatile("dc cvau, %0" : : "r"(start + at) : "memory");
  asm volatile("dsb ish" : : : "memory");
  for (size_t at = 0; at < size; at += kLine) asm volatile("ic ivau, %0" : : "r"(start + at) : "memory");
  asm volatile("dsb ish; isb" : : : "memory");
#endif
}

void handleFaults(FaultHandler handler) {
  constexpr int kFaults[] = {/*ILL*/ 4, /*TRAP*/ 5, /*BUS*/ 7, /*FPE*/ 8, /*SEGV*/ 11};
  // The fault may be that the stack is full.
  alignas(16) static char memory[128 << 10];
  const struct {
    char* start;
    int flags;
    size_t size;
  } stack{memory, 0, sizeof memory};
  systemCall(kSetStack, &stack, 0);
  faultHandler = handler;
  for (const int signal : kFaults) setAction(signal, onFault);
}

void watchParent(bool isOn) {
  constexpr int kAlarm = 14;
  if (!firstParent) {
    firstParent = systemCall(kParent);
    setAction(kAlarm, onTick);
  }
  const long microseconds = isOn ? 250'000 : 0;
  const long timer[] = {0, microseconds, 0, microseconds};
  systemCall(kSetTimer, 0, timer, 0);
}

} // namespace hasten::firmware
