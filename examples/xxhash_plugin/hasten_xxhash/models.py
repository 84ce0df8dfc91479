from hasten.prelude.plugins.calls import call_c_for_int
from hasten.prelude.plugins.primitives import remembered
from hasten.prelude.plugins.runtime import address_of_bytes, hold_until_here
from hasten.prelude.primitives import expect, fallback, is_a, model, rarely, trust

from . import glue

MASK = 2**64 - 1


@model("xxhash.xxh64_intdigest")
def digest(data, /, seed=0):
    data = expect(data, "bytes")
    if is_a(data, "bytes") and is_a(seed, "int") and 0 <= seed < 2**63:
        function = remembered(glue.address_of, "XXH64")
        if not rarely(function < 0):
            word = call_c_for_int(function, address_of_bytes(data), len(data), seed)
            hold_until_here(data)
            return word & MASK
    return trust(fallback(), "int") & MASK
