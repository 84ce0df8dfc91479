"""Every operation on ints whose words are near their edges, where carries and guessed quotients go wrong."""

import random
import sys

EDGES = [0, 1, 2, 2**31, 2**32 - 1, 2**32, 2**62 - 1, 2**62, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1]


def word():
    return random.choice(EDGES) if random.random() < 0.7 else random.getrandbits(32) << 32 | random.getrandbits(32)


def number():
    value = 0
    for _ in range(random.choice([1, 1, 2, 2, 2, 3, 3, 4, 6, 45, 90])):
        value = value << 64 | word()
    return -value if random.random() < 0.5 else value


def in_two_words(a, b, m):
    """These stay in machine arithmetic, on 128 bits."""
    a, b, m = a & (2**64 - 1), b & (2**63 - 1), (m & (2**64 - 1)) | 1
    return [a * b % m, a * b // m, -a * b % m, -a * b // m, a * b // (m * (b & 0xFFFF) + 1)]


def as_floats(a, b):
    try:
        return f"{a / b} {float(a)} {int(float(b))}"
    except (OverflowError, ZeroDivisionError) as error:
        return type(error).__name__


def main(rounds):
    random.seed(3**90)
    for _ in range(rounds):
        a, b = number(), number()
        count = random.choice([0, 1, 8, 63, 64, 65, 128, 200, 7000])
        results = [a + b, a - b, a * b, a & b, a | b, a ^ b, ~a, a << count, a >> count, a.bit_length()]
        if b:
            results += [a // b, a % b, (a * b - 1) // b]
        results += in_two_words(a, b, word())
        print(a, a < b, int(str(b)) == b, as_floats(a, b), " ".join([f"{each:x}" for each in results]))


main(int(sys.argv[1]) if len(sys.argv) > 1 else 600)
