"""Encodes and decodes host names: plain ones, ones in five scripts, and some that are invalid."""

import random
import sys
import zlib

import idna

ASCII = "abcdefghijklmnopqrstuvwxyz"
ALPHABETS = [ASCII, ASCII + "0123-", ASCII + "äöüßÉ", "абвгдежзиклмнопрстУФ", "αβγδεζηθικλμ", "ابتثجحخدذرز", "例え東京の日本語"]


def main(count):
    rng = random.Random(1)
    labels = ["".join(rng.choices(rng.choice(ALPHABETS), k=rng.randint(3, 14))) for _ in range(1000)]
    digest = refused = 0
    for _ in range(count):
        name = ".".join([*rng.choices(labels, k=2), "example"])
        try:
            encoded = idna.encode(name, uts46=True)
            digest = zlib.crc32(encoded + idna.decode(encoded).encode(), digest)
        except idna.IDNAError as error:
            refused += 1
            digest = zlib.crc32(str(error).encode(), digest)
    print(digest, refused)


main(int(sys.argv[1]))
