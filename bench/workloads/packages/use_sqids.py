"""Turns lists of numbers into short ids and back, with and without padding."""

import random
import sys
import zlib

from sqids import Sqids


def main(count):
    rng = random.Random(1)
    coders = [Sqids(), Sqids(min_length=16)]
    digest = 0
    for _ in range(count):
        coder = rng.choice(coders)
        numbers = [rng.randrange(10 ** rng.randint(1, 12)) for _ in range(rng.randint(1, 4))]
        text = coder.encode(numbers)
        digest = zlib.crc32(f"{text} {coder.decode(text)}".encode(), digest)
    print(digest)


main(int(sys.argv[1]))
