import ctypes

from xxhash import _xxhash


def address_of(symbol: str) -> int:
    """-1 if this build of xxhash does not export the function."""
    function = getattr(ctypes.CDLL(_xxhash.__file__), symbol, None)
    return (function and ctypes.cast(function, ctypes.c_void_p).value) or -1
