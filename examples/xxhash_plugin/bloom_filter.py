"""After `pip install xxhash .` here: hasten run bloom_filter.py"""

import xxhash

BITS, HASHES = 1 << 20, 7


def add(table, key):
    for seed in range(HASHES):
        table[xxhash.xxh64_intdigest(key, seed) % BITS] = True


def may_have(table, key):
    return all(table[xxhash.xxh64_intdigest(key, seed) % BITS] for seed in range(HASHES))


def false_positives(count):
    table = [False] * BITS
    for n in range(count):
        add(table, f"member {n}".encode())
    return sum(may_have(table, f"stranger {n}".encode()) for n in range(count))


print(false_positives(100_000))
