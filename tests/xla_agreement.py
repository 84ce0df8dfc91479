"""Compares a function of `@xla.jit` with itself as plain Python."""

import copy

import numpy as np

from hasten import xla


def assert_same(got, expected, tolerance=0, where="the result"):
    """The tolerance is in roundings, of a float's own size or of 1. With none, the bits have to match."""
    assert type(got) is type(expected), where
    if isinstance(expected, tuple | list):
        assert len(got) == len(expected), where
        for index, (a, b) in enumerate(zip(got, expected, strict=True)):
            assert_same(a, b, tolerance, f"{where}[{index}]")
        return
    a, b = np.asarray(got), np.asarray(expected)
    assert (a.dtype, a.shape) == (b.dtype, b.shape), where
    if a.dtype.kind == "f" and tolerance:
        bound = tolerance * np.finfo(a.dtype).eps
        np.testing.assert_allclose(a, b, rtol=bound, atol=bound, err_msg=where)
        return
    np.testing.assert_array_equal(a, b, err_msg=where)
    if a.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(a) & (a == a), np.signbit(b) & (b == b), err_msg=where)


def outcome_of(function, arguments):
    try:
        with np.errstate(all="ignore"):
            return function(*arguments), None
    except (ArithmeticError, ValueError, IndexError, TypeError, AttributeError, AssertionError) as error:
        return None, repr(error)


def agrees(function, *arguments, tolerance=0, on_xla=True):
    """`on_xla` is None where either may run it. Gives whether XLA did."""
    expected, error = outcome_of(function.__wrapped__, copy.deepcopy(arguments))
    got, raised = outcome_of(function, arguments)
    assert raised == error
    assert_same(got, expected, tolerance)
    assert on_xla in (None, xla.compiled(function))
    return xla.compiled(function)
