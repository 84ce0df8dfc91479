"""The functions of `math` on ints. CPython has better ways for large ones."""

from typing import Any

from .mathematics import natural
from .primitives import (
    boxed,
    fallback,
    float_sqrt,
    float_to_int,
    floor_divide,
    int_to_float,
    is_a,
    is_standalone,
    library_member,
    model,
    modulo,
    rarely,
    rising,
    tuple_at,
    tuple_length,
)

# Up to this many factors, multiplying one at a time is fastest.
MOST_FACTORS = 34


def is_word(n: Any) -> bool:
    return is_a(n, "int") and not rarely(n < 0) and not rarely(n >= 2**63)


@model("math.isqrt")
def math_isqrt(n: Any, /) -> Any:
    if not is_word(n):
        return natural(fallback())
    root = rising(float_to_int(float_sqrt(int_to_float(n))), 0, 2**32)
    # Rounding can take the root of a large non-square up to the next whole number.
    return root if n < 2**52 or root * root <= n else rising(root - 1, 0, 2**32)


def common_divisor(a: int, b: int) -> Any:
    a, b = abs(a), abs(b)
    if not is_standalone() and (rarely(a >= 2**63) or rarely(b >= 2**63)):
        return natural(boxed(library_member("math.gcd"))(a, b))
    while b > 0:
        a, b = b, modulo(a, b)
    return a


def common_multiple(a: int, b: int) -> Any:
    divisor = common_divisor(a, b)
    return abs(floor_divide(a, divisor) * b) if divisor > 0 else 0


def are_ints(values: Any, start: int) -> bool:
    return start == tuple_length(values) or (
        is_a(tuple_at(values, start), "int") and are_ints(values, start + 1)
    )


def combined(numbers: Any, last: int, combine: Any) -> Any:
    number = tuple_at(numbers, last)
    return number if last == 0 else combine(combined(numbers, last - 1, combine), number)


def combine_ints(numbers: Any, combine: Any) -> Any:
    if 2 <= tuple_length(numbers) <= 4 and are_ints(numbers, 0):
        return combined(numbers, tuple_length(numbers) - 1, combine)
    return natural(fallback())


@model("math.gcd")
def math_gcd(*numbers: Any) -> Any:
    return combine_ints(numbers, common_divisor)


@model("math.lcm")
def math_lcm(*numbers: Any) -> Any:
    return combine_ints(numbers, common_multiple)


def falling_product(n: int, count: int) -> Any:
    product = 1
    for i in range(count):
        product *= max(n - i, 0)
    return product


@model("math.factorial")
def math_factorial(n: Any, /) -> Any:
    return falling_product(n, n) if is_word(n) and not rarely(n > 20) else natural(fallback())


@model("math.perm")
def math_perm(n: Any, k: Any = None, /) -> Any:
    k = n if k is None else k
    return falling_product(n, k) if is_word(n) and is_word(k) and not rarely(k > 20) else natural(fallback())


@model("math.comb")
def math_comb(n: Any, k: Any, /) -> Any:
    if not (is_word(n) and is_word(k)):
        return natural(fallback())
    if k > n:
        return 0
    count = min(k, n - k)
    if rarely(count > MOST_FACTORS):
        return natural(fallback())
    ways = 1
    for i in range(count):
        ways = floor_divide(ways * max(n - i, 0), i + 1)
    return ways
