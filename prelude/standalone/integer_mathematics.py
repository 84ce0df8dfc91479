"""`math` on ints of any size."""

from typing import Any

from ..arithmetic import real
from ..integer_mathematics import MOST_FACTORS, common_divisor, common_multiple, falling_product
from ..primitives import fallback, float_sqrt, model, outline
from ..ranges import as_index
from .rejection import require_as
from .runtime import replaced_name


@outline
def whole_root(n: int) -> int:
    if n < 2**52:
        return int(float_sqrt(real(n)))
    # The root of the upper half has half of the digits right, and one step of Newton's method doubles that.
    shift = (n.bit_length() - 1) >> 2
    guess = (whole_root(n >> 2 * shift) + 1) << shift
    root = (guess + n // guess) >> 1
    while root * root > n:
        root -= 1
    return root


@model("standalone.math.isqrt")
def any_whole_root(number: Any, /) -> int:
    n = as_index(number)
    require_as(n >= 0, "math.isqrt(-1)")
    return whole_root(n)


@model("standalone.math.gcd", "standalone.math.lcm")
def any_common_number(*numbers: Any) -> Any:
    return common_number(replaced_name() == "gcd", numbers)


@model("standalone.math.gcd.__unpacked__")
def any_common_divisor(numbers: Any) -> Any:
    return common_number(True, numbers)


@model("standalone.math.lcm.__unpacked__")
def any_common_multiple(numbers: Any) -> Any:
    return common_number(False, numbers)


def common_number(divides: bool, numbers: Any) -> Any:
    total = 0 if divides else 1
    for number in numbers:
        total = (common_divisor if divides else common_multiple)(total, as_index(number))
    return total


@outline
def product_below(top: int, count: int) -> int:
    """Of `count` numbers from `top` down. Halving keeps the factors of each product alike in size."""
    if count <= MOST_FACTORS:
        return int(falling_product(top, count))
    half = count >> 1
    return product_below(top, half) * product_below(top - half, count - half)


@model("standalone.math.factorial")
def any_factorial(number: Any, /) -> int:
    n = as_index(number)
    require_as(n >= 0, "math.factorial(-1)")
    require_as(n < 2**63, "math.factorial(2**63)")
    return product_below(n, n)


@model("standalone.math.perm", "standalone.math.comb")
def any_count_of_choices(total: Any, chosen: Any = None, /) -> Any:
    name = replaced_name()
    if chosen is None:
        return any_factorial(total) if name == "perm" else fallback()
    n, k = as_index(total), as_index(chosen)
    require_as(n >= 0, "math.", name, "(-1, 0)")
    require_as(k >= 0, "math.", name, "(0, -1)")
    if k > n:
        return 0
    count = k if name == "perm" else min(k, n - k)
    require_as(count < 2**63, "math.", name, "(2**65, 2**64)")
    return (
        product_below(n, count) if name == "perm" else product_below(n, count) // product_below(count, count)
    )
