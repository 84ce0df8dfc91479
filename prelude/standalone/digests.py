"""SHA-512, which `random` applies to a seed of text. Its constants are worked out as in FIPS 180-4."""

from ..primitives import outline
from .byte_strings import bytes_of_int, int_of_bytes
from .numbers import whole_power

WORD_MASK = 2**64 - 1


def fraction_of_root(prime: int, degree: int) -> int:
    """Its first 64 bits."""
    root = 0
    for bit in range(67, -1, -1):
        if whole_power(root | 1 << bit, degree, None) <= prime << 64 * degree:
            root |= 1 << bit
    return root & WORD_MASK


def rotated_word(word: int, distance: int) -> int:
    return (word >> distance | word << (64 - distance)) & WORD_MASK


def mixed_word(word: int, first: int, second: int, third: int) -> int:
    return rotated_word(word, first) ^ rotated_word(word, second) ^ rotated_word(word, third)


def message_schedule(block: bytes) -> list[int]:
    words = [int_of_bytes(block[at : at + 8], False, False) for at in range(0, 128, 8)]
    for _ in range(64):
        early, late = words[-15], words[-2]
        first = rotated_word(early, 1) ^ rotated_word(early, 8) ^ early >> 7
        second = rotated_word(late, 19) ^ rotated_word(late, 61) ^ late >> 6
        words.append((words[-16] + first + words[-7] + second) & WORD_MASK)
    return words


@outline
def sha512_digest(data: bytes) -> bytes:
    primes = [n for n in range(2, 410) if all([n % divisor for divisor in range(2, min(n, 21))])]
    state = [fraction_of_root(prime, 2) for prime in primes[:8]]
    constants = [fraction_of_root(prime, 3) for prime in primes]
    data += b"\x80" + b"\0" * ((111 - len(data)) % 128) + bytes_of_int(8 * len(data), 16, False, False)
    for start in range(0, len(data), 128):
        a, b, c, d, e, f, g, h = state
        for at, word in enumerate(message_schedule(data[start : start + 128])):
            first = h + mixed_word(e, 14, 18, 41) + (e & f ^ ~e & g) + constants[at] + word
            second = mixed_word(a, 28, 34, 39) + (a & b ^ a & c ^ b & c)
            a, b, c, d, e, f, g, h = (first + second) & WORD_MASK, a, b, c, (d + first) & WORD_MASK, e, f, g
        state = [(state[at] + word) & WORD_MASK for at, word in enumerate([a, b, c, d, e, f, g, h])]
    return b"".join([bytes_of_int(word, 8, False, False) for word in state])
