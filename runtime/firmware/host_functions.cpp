// A stand-in takes more words and doubles than any such function has. The words then cover the integer
// registers and the start of the stack, and the function's tag says what is where.
#include "runtime/firmware/host_functions.h"

#include "runtime/bare/tags.h"
#include "runtime/firmware/calls.h"
#include "runtime/firmware/values.h"
#include "runtime/firmware/vector.h"

namespace hasten::firmware {
namespace {

using Word = uintptr_t;

constexpr size_t kMostHostFunctions = 48;

#if defined(__riscv_float_abi_soft)
constexpr bool kHasFloatRegisters = false;
#else
constexpr bool kHasFloatRegisters = true;
#endif
// From this word on, a value of two words starts at an even one.
#if defined(__riscv)
constexpr size_t kFirstAlignedWord = 8;
#else
constexpr size_t kFirstAlignedWord = 0;
#endif

struct HostFunction {
  const char* name = nullptr;
  bool isAwaited = false;
  Vector<char> tag;
};

HostFunction hostFunctions[kMostHostFunctions];
size_t hostFunctionCount;
/// For what the last result points to.
Vector<char> resultRoom;

void sendArguments(const HostFunction& function, const Word* words, size_t next, const double* doubles) {
  Message message(ToHost::Extern);
  message.text(sliceOf(function.name));
  for (const char* tag = function.tag.begin(); *tag != ':'; tag = tags::skip(tag)) {
    if (*tag == 'f' && kHasFloatRegisters) {
      message.put(*doubles++);
    } else if (*tag == 't') {
      putValue(message, tag, reinterpret_cast<const void*>(words[next++]));
    } else {
      const bool isWide = tags::scalarSize(*tag) > sizeof(Word);
      if (isWide && next >= kFirstAlignedWord) next += next % 2;
      putValue(message, tag, words + next);
      next += isWide || *tag == 's' ? 2 : 1;
    }
  }
}

/// Gives the bits of a result that is not a tuple.
[[gnu::noinline]] int64_t callHost(const HostFunction& function, const Word* words, const double* doubles) {
  const char* resultTag = resultTagOf(function.tag.begin());
  const bool givesTuple = *resultTag == 't';
  sendArguments(function, words, givesTuple, doubles);
  int64_t bits = 0;
  if (Received answer{}; function.isAwaited && awaitAnswer(answer)) {
    resultRoom.resize(roomInside(resultTag, answer));
    layOut(resultTag, answer, givesTuple ? reinterpret_cast<void*>(words[0]) : &bits, resultRoom.begin());
  }
  return tags::scalarSize(*resultTag) == 4 ? static_cast<int32_t>(bits) : bits;
}

template <class Result, size_t Index>
Result standIn(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l,
               Word m, Word n, Word o, Word p, Word q, Word r, double s, double t, double u, double v,
               double w, double x, double y, double z) {
  const Word words[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r};
  const double doubles[] = {s, t, u, v, w, x, y, z};
  return __builtin_bit_cast(Result, callHost(hostFunctions[Index], words, doubles));
}

template <class Result, size_t Index = 0>
const void* standInAt(size_t index) {
  if constexpr (Index + 1 < kMostHostFunctions)
    if (index != Index) return standInAt<Result, Index + 1>(index);
  return reinterpret_cast<const void*>(standIn<Result, Index>);
}

} // namespace

const void* findHostFunction(const char* name) {
  Message(ToHost::Resolve).text(sliceOf(name));
  Received answer = receive();
  if (answer.left == 0) return nullptr;
  if (hostFunctionCount == kMostHostFunctions)
    fail("the kernel calls too many externs of the host, and `", name, "` is the first that does not fit");
  const size_t index = hostFunctionCount++;
  HostFunction& function = hostFunctions[index];
  function.name = name;
  function.isAwaited = answer.get<bool>();
  function.tag.resize(answer.left);
  memcpy(function.tag.begin(), answer.next, answer.left);
  return *resultTagOf(function.tag.begin()) == 'f' ? standInAt<double>(index) : standInAt<int64_t>(index);
}

void forgetHostFunctions() { hostFunctionCount = 0; }

} // namespace hasten::firmware
