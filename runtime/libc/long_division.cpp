// Knuth's algorithm D. Nothing is copied to give the divisor a leading 1: words are shifted as they are read.
#include "runtime/libc/long_division.h"

#include <bit>
#include <cstdint>
#include <utility>

namespace hasten::runtime {
namespace {

using Wide = __uint128_t;

/// Divides by a word whose top bit is set, with multiplications: Möller and Granlund's method.
class Reciprocal {
public:
  explicit Reciprocal(Word divisor)
      : divisor_(divisor), inverse_(Word((Wide{~divisor} << 64 | UINT64_MAX) / divisor)) {}

  /// Divides `rest`, which is below the divisor, followed by `next`. It leaves the remainder in `rest`.
  [[gnu::always_inline]] Word divide(Word& rest, Word next) const {
    const Wide estimate = Wide{rest} * inverse_ + (Wide{rest} << 64 | next);
    Word quotient = Word(estimate >> 64) + 1;
    rest = next - quotient * divisor_;
    // All ones if it is too large, which no branch would predict.
    const Word excess = -Word{rest > Word(estimate)};
    quotient += excess, rest += excess & divisor_;
    if (rest >= divisor_) [[unlikely]]
      ++quotient, rest -= divisor_;
    return quotient;
  }

private:
  Word divisor_, inverse_;
};

/// A word of the number shifted left. `place` may be one past its end.
[[gnu::always_inline]] inline Word shiftedWord(std::span<const Word> words, size_t place, int shift) {
  const Word own = place < words.size() ? words[place] : 0, below = place > 0 ? words[place - 1] : 0;
  return own << shift | below >> 1 >> (63 - shift);
}

/// Gives what has to be taken from the word above.
Word subtractMultiple(Word* from, std::span<const Word> words, Word times) {
  Word borrow = 0;
  for (const Word word : words) {
    const Wide taken = Wide{word} * times + borrow;
    borrow = Word(taken >> 64) + (*from < Word(taken));
    *from++ -= Word(taken);
  }
  return borrow;
}

/// Gives the carry.
Word addWords(Word* to, std::span<const Word> words) {
  Wide sum = 0;
  for (const Word word : words) {
    sum = (sum >> 64) + *to + word;
    *to++ = Word(sum);
  }
  return Word(sum >> 64);
}

} // namespace

Word divideByWord(std::span<const Word> dividend, Word divisor, Word* quotient) {
  const int shift = std::countl_zero(divisor);
  const Reciprocal reciprocal(divisor << shift);
  Word rest = shiftedWord(dividend, dividend.size(), shift);
  for (size_t place = dividend.size(); place-- > 0;) {
    const Word word = reciprocal.divide(rest, shiftedWord(dividend, place, shift));
    if (quotient) quotient[place] = word;
  }
  return rest >> shift;
}

void divideByWords(std::span<Word> rest, std::span<const Word> divisor, Word* quotient) {
  const size_t length = divisor.size();
  const int shift = std::countl_zero(divisor.back());
  const Word first = shiftedWord(divisor, length - 1, shift),
             second = shiftedWord(divisor, length - 2, shift);
  const Reciprocal reciprocal(first);
  for (size_t place = rest.size() - length + 1; place-- > 0;) {
    const size_t top = place + length;
    // The guess is never too small, and at most two too large.
    Word guess = UINT64_MAX;
    if (Word left = shiftedWord(rest, top, shift); left < first) {
      guess = reciprocal.divide(left, shiftedWord(rest, top - 1, shift));
      guess -= Wide{guess} * second > (Wide{left} << 64 | shiftedWord(rest, top - 2, shift));
    }
    const Word above = top < rest.size() ? std::exchange(rest[top], 0) : 0;
    for (Word owed = subtractMultiple(&rest[place], divisor, guess) - above; owed != 0; --guess)
      owed -= addWords(&rest[place], divisor);
    if (quotient) quotient[place] = guess;
  }
}

} // namespace hasten::runtime
