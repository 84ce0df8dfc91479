// What the code in this directory needs from its host. Beyond these it uses only memcpy and its kin, and
// hasten_retain_object and hasten_release_object, which also count the references to big ints.
#pragma once

#include "runtime/core/operator.h"
#include "runtime/runtime.h"

#include <cstddef>

namespace hasten::runtime::host {

/// As realloc and free.
void* reallocate(void* block, size_t size);
void deallocate(void* block);

[[gnu::cold]] void raiseMemoryError();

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
