// What the code in this directory needs from its host. Beyond these it uses only memcpy and its kin, and
// hasten_retain_object and hasten_release_object, which can count the references to big ints too.
#pragma once

#include "runtime/core/operator.h"
#include "runtime/core/per_thread.h"
#include "runtime/runtime.h"

#include <cstddef>

namespace hasten::runtime::host {

/// As realloc and free.
void* reallocate(void* block, size_t size);
void deallocate(void* block);

[[gnu::cold]] void raiseMemoryError();

/// Not null while any thread runs without the GIL.
extern struct Absence* volatile absences;
[[gnu::cold]] void regainGil();
/// Starts each function that generated code may call without the GIL and that needs it. The others are listed
/// in src/ir/externs.cpp.
inline void holdGil() {
  if (!kFreeThreaded && absences) [[unlikely]]
    regainGil();
}

void retainBig(HastenInt value);
void releaseBig(HastenInt value);

// The slow paths of tagged ints, which take small values too. Each fails as its caller in runtime.h does.
HastenInt bigArithmetic(Operator op, HastenInt a, HastenInt b);
[[gnu::cold]] HastenInt bigFromFloat(double value);
HastenInt bigFromWords(uint64_t low, int64_t high);

// These need at least one big operand.
/// -1, 0 or 1.
[[gnu::cold, gnu::pure]] int bigCompare(HastenInt a, HastenInt b);
[[gnu::cold]] double bigToFloat(HastenInt value);
/// The low 128 bits, in two's complement.
[[gnu::pure]] __uint128_t bigLowBits(HastenInt value);

} // namespace hasten::runtime::host
