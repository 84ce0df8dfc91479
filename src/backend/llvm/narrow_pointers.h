// Rewrites LP64 code for a machine with 32-bit pointers, and leaves each byte of memory where it was.
// Needs: a module that has the machine's data layout, but that no pass has yet read by it.
// A pointer is 32 bits in a register. In memory it is a word of 8 bytes whose upper half is zero, so code
// that reads that word as a number, or computes an offset as the compiler's own machine would, stays right.
#pragma once

#include <cstdint>

namespace llvm {
class Module;
}

namespace hasten::backend {

/// What a value of pointer type can hold.
enum class PointerUse : uint8_t {
  Addresses, ///< As in generated code.
  AnyWord,   ///< As in optimized C++, where a union or a `memcpy` may have become a pointer's load and store.
};

void narrowPointers(llvm::Module& module, PointerUse use);

} // namespace hasten::backend
