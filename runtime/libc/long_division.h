// Division of magnitudes, whose words come lowest first. The big-int library's own is slower than CPython's.
#pragma once

#include <span>

namespace hasten::runtime {

/// The library's limb, which `uint64_t` is not on every machine.
using Word = unsigned long long;

/// Gives the remainder. `quotient` is null, or has room for as many words as `dividend`, which it may be.
Word divideByWord(std::span<const Word> dividend, Word divisor, Word* quotient);

/// `rest` starts as the dividend and ends as the remainder. `divisor` is no longer, has two words or more,
/// and has no leading zero. `quotient` is null, or has room for one more word than the difference in length.
void divideByWords(std::span<Word> rest, std::span<const Word> divisor, Word* quotient);

} // namespace hasten::runtime
