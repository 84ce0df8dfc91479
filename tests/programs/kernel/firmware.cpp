// The least that runs a kernel, written against runtime/device.h alone. It prints what the kernel does.
// On this machine it loads the shared object that it is given, unless LINKED. Otherwise it has no C library.
#include "runtime/device.h"

#if __STDC_HOSTED__
#include <dlfcn.h>
#include <unistd.h>
#endif

namespace {

#if defined(__riscv) && !__STDC_HOSTED__
enum Call { kWrite = 64, kExit = 93, kSigaction = 134, kProtect = 226 };
long ask(Call call, long a, long b = 0, long c = 0, long d = 0) {
  register long a0 asm("a0") = a, a1 asm("a1") = b, a2 asm("a2") = c, a3 asm("a3") = d, a7 asm("a7") = call;
  asm volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a7) : "memory");
  return a0;
}
#elif !__STDC_HOSTED__
enum Call { kExit = 1, kWrite = 4 };
long ask(Call call, long a, long b = 0, long c = 0) {
  register long r0 asm("r0") = a, r1 asm("r1") = b, r2 asm("r2") = c, r7 asm("r7") = call;
  asm volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
  return r0;
}
#endif

void put(HastenSlice text) {
#if __STDC_HOSTED__
  if (write(1, text.data, text.length) < 0) _exit(3);
#else
  ask(kWrite, 1, reinterpret_cast<long>(text.data), text.length);
#endif
}

void put(const char* text) {
  for (; *text; ++text) put({text, 1});
}

void put(uint64_t number) {
  if (number >= 16) put(number >> 4);
  put({&"0123456789abcdef"[number & 15], 1});
}

void say(const char* name, auto... values) { put(name), ((put(" "), put(values)), ...), put("\n"); }

uint64_t bitsOf(double value) { return __builtin_bit_cast(uint64_t, value); }

uintptr_t imageBase;
int64_t cursor;

template <class T>
struct List {
  T* data;
  size_t length;
};

} // namespace

extern "C" {

int32_t __modinit__();

int64_t now_mu() { return say("now_mu"), cursor; }
void at_mu(int64_t time) { say("at_mu", uint64_t(cursor = time)); }
void delay_mu(int64_t duration) { say("delay_mu", uint64_t(duration)), cursor += duration; }
void rtio_init() { say("rtio_init"); }
int64_t rtio_get_counter() { return 0; }
void rtio_output(int32_t target, int32_t data) { say("rtio_output", uint64_t(target), uint64_t(data)); }

#ifndef MINIMAL
/// Gives the address of its call's last byte.
void locate() {
  say("at", uint64_t(reinterpret_cast<uintptr_t>(__builtin_return_address(0)) - imageBase - 1));
}

// More arguments than any of the machines has registers for, with the wide ones at odd places.
uint32_t take_all(int32_t a, int64_t b, bool c, double d, uint32_t e, const char* text, size_t size,
                  uint64_t f, const List<int64_t>* list, double g) {
  say("take_all", uint64_t(a), uint64_t(b), uint64_t(c), bitsOf(d), uint64_t(e), HastenSlice{text, size}, f,
      uint64_t(list->length), uint64_t(list->data[1]), bitsOf(g));
  return 0xfffffffe;
}

struct Triple {
  bool flag;
  int64_t wide;
  int32_t narrow;
};
void give_triple(Triple* result, int32_t seed) { *result = {true, -int64_t{seed} << 32, -seed}; }

void rpc_send(int32_t, const HastenSlice* tag, void** arguments) {
  struct Row {
    int32_t number;
    HastenSlice name;
    int64_t wide;
  };
  const List<Row>& rows = **static_cast<List<Row>**>(arguments[0]);
  const Row& last = rows.data[rows.length - 1];
  say("rpc_send", *tag, uint64_t(last.number), last.name, uint64_t(last.wide),
      bitsOf(*static_cast<double*>(arguments[1])));
}

void rpc_send_async(int32_t, const HastenSlice* tag, void**) { say("rpc_send_async", *tag); }

/// Answers with a str.
uint32_t rpc_recv(void* buffer) {
  static HastenSlice* result;
  if (!result) return result = static_cast<HastenSlice*>(buffer), 2;
  __builtin_memcpy(buffer, "ok", 2);
  *result = {static_cast<char*>(buffer), 2};
  return 0;
}

void __nac3_raise(const HastenDeviceException* raised) {
  say("raise", uint64_t(raised->id), raised->function, uint64_t(raised->line), raised->message,
      uint64_t(raised->parameters[0]), uint64_t(raised->parameters[1]), uint64_t(raised->parameters[2]));
}
#endif
}

#if __STDC_HOSTED__

int main(int, [[maybe_unused]] char** words) {
#ifdef LINKED
  return __modinit__();
#else
  void* image = dlopen(words[1], RTLD_NOW);
  if (!image) return say(dlerror()), 3;
  void* entry = dlsym(image, "__modinit__");
  Dl_info found;
  dladdr(entry, &found);
  imageBase = reinterpret_cast<uintptr_t>(found.dli_fbase);
  return reinterpret_cast<int32_t (*)()>(entry)();
#endif
}

#else
extern "C" {

void* malloc(size_t size) {
  // Aligned to 8 and no further, and not zeroed.
  alignas(16) static char heap[1 << 22];
  static size_t used = 8;
  char* block = heap + used;
  used += (size + 15) & ~size_t{15};
  return __builtin_memset(block, 0xa5, size);
}

void free(void*) {}

void* memset(void* to, int byte, size_t size) {
  while (size-- > 0) static_cast<volatile char*>(to)[size] = char(byte);
  return to;
}

void* memmove(void* to, const void* from, size_t size) {
  for (size_t done = 0; done < size; ++done) {
    const size_t at = to < from ? done : size - 1 - done;
    static_cast<volatile char*>(to)[at] = static_cast<const char*>(from)[at];
  }
  return to;
}

void* memcpy(void* to, const void* from, size_t size) { return memmove(to, from, size); }

int memcmp(const void* left, const void* right, size_t size) {
  for (size_t at = 0; at < size; ++at)
    if (const int step = static_cast<const uint8_t*>(left)[at] - static_cast<const uint8_t*>(right)[at])
      return step;
  return 0;
}

#ifdef __riscv
/// It is read-only, so each store stops in `performStore`, as a hardware register would see it.
alignas(4096) uint32_t now[1024];

static void protectCursor(bool isWritable) {
  ask(kProtect, reinterpret_cast<long>(now), sizeof now, isWritable ? 3 : 1);
}

static void performStore(int, void*, char* context) {
  constexpr uint32_t kStoreWord = 0x2023, kKindMask = 0x707f, kReleaseFence = 0x0310000f;
  // The program counter takes the place of x0.
  auto* registers = reinterpret_cast<uint32_t*>(context + 160);
  const auto* code = reinterpret_cast<const uint32_t*>(registers[0]);
  if ((*code & kKindMask) != kStoreWord) ask(kExit, 4);
  const uint32_t address = registers[*code >> 15 & 31] + ((int32_t(*code) >> 25 << 5) | (*code >> 7 & 31));
  const uint32_t source = *code >> 20 & 31, value = source == 0 ? 0 : registers[source];
  // Only arithmetic may come between the fence and its store.
  const auto isArithmetic = [](uint32_t word) { return (word & 0x5b) == 0x13; };
  do --code;
  while (isArithmetic(*code));
  say(*code == kReleaseFence ? "fenced" : "unfenced", uint64_t(address - reinterpret_cast<uintptr_t>(now)),
      uint64_t(value));
  protectCursor(true);
  *reinterpret_cast<volatile uint32_t*>(address) = value;
  protectCursor(false);
  registers[0] += 4;
}
#endif

void _start() {
#ifdef __riscv
  constexpr long kSegmentationFault = 11, kWithContext = 4;
  const long action[4] = {reinterpret_cast<long>(performStore), kWithContext};
  ask(kSigaction, kSegmentationFault, reinterpret_cast<long>(action), 0, 8);
  protectCursor(false);
#endif
  ask(kExit, __modinit__());
}
}
#endif
