"""`str` and `repr` of arrays, as with NumPy's default print options."""

from typing import Any

from ...arithmetic import is_finite
from ...constants import INFINITY
from ...formatting import shown
from ...ndarrays.primitives import dtype_of, ndim_of
from ...primitives import float_abs, float_divide, model, new_list, outline
from .views import array_row, as_extent, extent_along, extents_text, raw_at, shape_of_array, size_of_array

LINE_WIDTH = 75
# A larger array shows only this many items at each end of each axis.
MOST_IN_FULL = 1000
EDGE_ITEMS = 3


def gather_shown(array: Any, is_summary: bool, raws: Any) -> None:
    if ndim_of(array) == 0:
        raws.append(raw_at(array, 0))
        return
    extent = extent_along(array, 0)
    for index in range(extent):
        if not is_summary or index < EDGE_ITEMS or index >= extent - EDGE_ITEMS:
            gather_shown(array_row(array, index), is_summary, raws)


# ---- Words of one width


def needs_exponents(raws: Any) -> bool:
    least, most = INFINITY, 0.0
    for x in raws:
        if is_finite(x) and x != 0.0:
            least, most = min(least, float_abs(x)), max(most, float_abs(x))
    return most >= 1e8 or least < 1e-4 or float_divide(most, least) > 1000.0


def decimals_in(text: Any) -> Any:
    """Those of a float's text, without the zeros at their end."""
    mantissa = text[: text.find("e")] if "e" in text else text
    return len(mantissa.rstrip("0")) - mantissa.find(".") - 1 if "." in mantissa else 0


@outline
def float_word(x: float, with_exponent: int) -> Any:
    """The shortest text that tells it from other floats, rounded to at most 8 decimals."""
    shortest, rounded = shown(x), f"{x:.8e}" if with_exponent else f"{x:.8f}"
    is_alike = ("e" in shortest) == (with_exponent != 0)
    return shortest if is_alike and decimals_in(shortest) <= 8 else rounded


def float_words(raws: Any) -> Any:
    with_exponent = 1 if needs_exponents(raws) else 0
    decimals = digits = 0
    for x in raws:
        if is_finite(x):
            text = float_word(x, with_exponent)
            decimals = max(decimals, decimals_in(text))
            digits = max(digits, len(text) - text.find("e") - 2)
    words = new_list(0)
    for x in raws:
        if not is_finite(x):
            words.append(shown(x))
        elif with_exponent:
            text = format(x, f"#.{decimals}e")
            words.append(text[: text.find("e") + 2] + text[text.find("e") + 2 :].rjust(digits, "0"))
        else:
            text = float_word(x, with_exponent).rstrip("0")
            words.append(text.ljust(text.find(".") + 1 + decimals))
    return words


def aligned_words(raws: Any, dtype: str) -> Any:
    words = float_words(raws) if dtype == "float64" else [shown(raw) for raw in raws]
    width = 5 if dtype == "bool" else 0
    for word in words:
        width = max(width, len(word))
    return [word.rjust(width) for word in words]


# ---- Lines


@outline
def wrapped_row(items: Any, comma: Any, indent: int, width: int) -> Any:
    text, line = "", " " * indent
    for index, item in enumerate(items):
        if index > 0 and len(line) + len(item) > width:
            text, line = text + line.rstrip() + "\n", " " * indent
        line += item + (comma + " " if index + 1 < len(items) else "")
    return (text + line)[indent:]


def nested_text(array: Any, axis: int, words: Any, comma: Any, indent: int, width: int) -> Any:
    """It uses up the words, which are in reverse. `indent` is where the first item starts."""
    items, extent = new_list(0), extent_along(array, axis)
    is_cut = size_of_array(array) > MOST_IN_FULL and extent > 2 * EDGE_ITEMS
    for index in range(2 * EDGE_ITEMS + 1 if is_cut else extent):
        if is_cut and index == EDGE_ITEMS:
            items.append("...")
        elif axis + 1 == ndim_of(array):
            items.append(words.pop())
        else:
            items.append(nested_text(array, axis + 1, words, comma, indent + 1, width - 1))
    if axis + 1 == ndim_of(array):
        return "[" + wrapped_row(items, comma, as_extent(indent), width - 1) + "]"
    return "[" + (comma + "\n" * (ndim_of(array) - axis - 1) + " " * indent).join(items) + "]"


@outline
def array_text(array: Any, comma: Any, indent: int, width: int) -> Any:
    if size_of_array(array) == 0:
        return "[]"
    raws = new_list(0)
    gather_shown(array, size_of_array(array) > MOST_IN_FULL, raws)
    words = aligned_words(raws, dtype_of(array))
    if ndim_of(array) == 0:
        return words[0].lstrip()
    words.reverse()
    return nested_text(array, 0, words, comma, indent, width)


@model("kernel array.__str__")
def kernel_array_str(array: Any) -> Any:
    return shown(raw_at(array, 0)) if ndim_of(array) == 0 else array_text(array, "", 1, LINE_WIDTH)


@model("kernel array.__repr__")
@outline
def kernel_array_repr(array: Any) -> Any:
    text, size, dtype = (
        "array(" + array_text(array, ",", 7, LINE_WIDTH - 1),
        size_of_array(array),
        dtype_of(array),
    )
    notes = new_list(0)
    if size > MOST_IN_FULL or (size == 0 and ndim_of(array) != 1):
        notes.append("shape=" + extents_text(shape_of_array(array), 0, ", "))
    if size == 0 or not (dtype == "bool" or dtype == "int64" or dtype == "float64"):
        notes.append("dtype=" + dtype)
    if not notes:
        return text + ")"
    ending = ", ".join(notes) + ")"
    return (
        text + (",\n      " if len(text) - text.rfind("\n") + 1 + len(ending) > LINE_WIDTH else ", ") + ending
    )
