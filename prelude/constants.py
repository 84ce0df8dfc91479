"""Constants that several files use."""

# Sets of kinds, for `is_a`.
NUMBERS = "bool int float"
TEXT = "char str"
BYTES = "bytes bytearray"
SEQUENCES = "char str bytes tuple list bytearray"
OPAQUE = "object known"
CALLABLE = "object known closure handle record struct"

INFINITY = 1e999
# Every int up to this size is a float exactly.
EXACT = 2**53
# No sequence is longer.
LONGEST = 2**48 - 1
