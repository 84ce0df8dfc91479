"""What SciPy's models call. Where SciPy objects to the arguments, a function here misses, and the model
has SciPy object again with none of these frames in the way.
"""

import ctypes
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy
import scipy

SCALAR_TYPES: list[Any] = [None, float, int, numpy.dtype("float64"), numpy.dtype("int64")]

_DOUBLES = ctypes.POINTER(ctypes.c_double)
_INTEGRAND = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)
_FILTER = ctypes.CFUNCTYPE(ctypes.c_int, _DOUBLES, ctypes.c_ssize_t, _DOUBLES, ctypes.c_void_p)


def loop_number(ufunc: object, code: int) -> int:
    """Which loop NumPy runs for scalars of the types that the code's digits stand for, counting from 1."""
    types = [SCALAR_TYPES[int(digit)] for digit in reversed(str(code))]
    if not isinstance(ufunc, numpy.ufunc) or (ufunc.nin, ufunc.nout) != (len(types), 1):
        return -1
    *inputs, output = (dtype.char for dtype in ufunc.resolve_dtypes((*types, None)))
    loop = f"{''.join(inputs)}->{output}"
    # A float would have to be cast with a warning.
    fits = all(
        each == "d" or (each == "l" and given in SCALAR_TYPES[2::2])
        for each, given in zip(inputs, types, strict=True)
    )
    return ufunc.types.index(loop) + 1 if fits and output == "d" and loop in ufunc.types else -1


@cache
def _low_level(prototype: Any, address: int) -> Any:
    return scipy.LowLevelCallable(prototype(address))


def quad(address: int, a: Any, b: Any, epsabs: Any, epsrel: Any, limit: Any, points: Any) -> Any:
    """The integral, its error, and perhaps a function with no frame that gives SciPy's warning."""
    integrate = scipy.integrate
    try:
        # With its full output it does not warn, which it must not if the integrand has raised.
        found = integrate.quad(_low_level(_INTEGRAND, address), a, b, (), 1, epsabs, epsrel, limit, points)
    except Exception:
        return NotImplemented
    if len(found) == 3:
        return found[:2]
    return *found[:2], partial(warnings.warn, found[3], integrate.IntegrationWarning)


def quad_again(a: Any, b: Any, epsabs: Any, epsrel: Any, limit: Any, points: Any) -> Callable[..., Any]:
    return partial(scipy.integrate.quad, a=a, b=b, epsabs=epsabs, epsrel=epsrel, limit=limit, points=points)


def generic_filter(address: int, source: Any, size: Any, footprint: Any, *settings: Any) -> Any:
    # SciPy warns its caller of that.
    if size is not None and footprint is not None:
        return NotImplemented
    try:
        return scipy.ndimage.generic_filter(source, _low_level(_FILTER, address), size, footprint, *settings)
    except Exception:
        return NotImplemented


def generic_filter_again(source: Any, size: Any, footprint: Any, *_: Any) -> Callable[..., Any]:
    """It leaves the program's `output` alone."""
    return partial(scipy.ndimage.generic_filter, source, size=size, footprint=footprint)
