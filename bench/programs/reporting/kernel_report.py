"""Prints what a timed kernel did. It is outside the kernel's project, so that no contender compiles it."""
import json
import zlib
import numpy as np

def pythran_type(value):
    rank = np.ndim(value)
    return str(np.asarray(value).dtype) + (f"[{','.join(':' * rank)}]" if rank else "")

def report(seconds, result, *arguments):
    print(json.dumps({
        "first": seconds[0],
        "warm": min(seconds),
        "digest": zlib.crc32(result.tobytes()),
        "total": float(np.abs(result[np.isfinite(result)]).sum(dtype=float)),
        "signature": ", ".join(map(pythran_type, arguments)),
    }))
