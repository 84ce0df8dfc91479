"""Variables and tables that hold one of several functions or classes."""

import functools
import math
import operator
import sys

from hasten import ffi

ONE = len(sys.argv)
libm = ffi.library("m")


@ffi.bind(libm)
def floor(x: float) -> float: ...


@ffi.bind(libm)
def ceil(x: float) -> float: ...


def add(a, b):
    return a + b


def subtract(a, b=10):
    return a - b


def applied(x, extra=ONE + 1, *, using=add, scale=math.pi, seen=[]):
    seen.append(using(x, extra) * scale)
    return seen


def scaled(factor):
    return lambda a, b: factor * (a + b)


class Shape:
    pass


TABLE = {"+": add, "-": subtract, "*": lambda a, b: a * b, "/": operator.truediv, "^": max, "s": scaled(3)}
print([TABLE[sign](7, ONE) for sign in "+-*/^s"], [f(1.5 * ONE) for f in (floor, ceil, math.sqrt, subtract)])
for chosen in [add, subtract]:
    print(chosen.__name__, chosen is add, functools.reduce(chosen, [1, 2, 3]), {add: 1, subtract: 2}[chosen])
    try:
        print(chosen(ONE))
    except TypeError as error:
        print(type(error), error)
print(applied(1), applied(2, using=subtract), applied(3, 4, scale=0.5))
print(Shape, type(ONE), [type(Shape())], type(None), [type(each) for each in (None, ONE)])
try:
    first, second = (1, "b", ONE)
except ValueError as error:
    print(error)
try:
    first, second = ()
except ValueError as error:
    print(error)
