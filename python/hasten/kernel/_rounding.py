"""Rounding to a fixed-width int, as a kernel does it."""

import math

from numpy import int32, int64


def round64(x: float, /) -> int64:
    """Ties go away from zero."""
    fraction, whole = math.modf(x)
    return int64(int(whole) + int(2 * fraction))


def floor(x: float, /) -> int32:
    return int32(math.floor(x))


def floor64(x: float, /) -> int64:
    return int64(math.floor(x))


def ceil(x: float, /) -> int32:
    return int32(math.ceil(x))


def ceil64(x: float, /) -> int64:
    return int64(math.ceil(x))
