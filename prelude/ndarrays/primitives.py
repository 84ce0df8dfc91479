"""What the specializer provides for arrays. A dtype is a constant str of runtime/dtypes.h."""

from typing import Any

from ..primitives import F, primitive


def fusing(function: F) -> F:
    """Marks a model that takes expressions, and changes no array unless it is given `out`."""
    return function


# ---- Records and dtypes. Each answer is a constant.


@primitive
def typed_record(head: str, form: Any, *items: Any) -> Any:
    """A record with no identity. `form` is packed: a dtype, and perhaps a rank.

    If the head starts with "numpy ", other models take it for an object.
    """


@primitive
def dtype_of(record: Any) -> str:
    """The first part of its form."""


@primitive
def ndim_of(record: Any) -> int:
    """The second."""


@primitive
def dtype_meant(value: Any, default: str = "") -> str:
    """What the value means as a `dtype` argument, where None means `default`. Empty if that is not known."""


@primitive
def dtype_annotated(value: Any) -> str:
    """What a type such as `float` or `hasten.u8` means, or its name as a constant str. Otherwise empty."""


@primitive
def has_kind(dtype: str, kinds: str) -> bool:
    """True if `dtype.kind` is one of these letters."""


@primitive
def item_size(dtype: str) -> int:
    """In bytes."""


@primitive
def type_number(dtype: str) -> int:
    """What the runtime knows it by."""


@primitive
def promoted(a: str, b: str) -> str:
    """`numpy.promote_types`."""


@primitive
def literal_form(value: Any) -> Any:
    """What `numpy.array` is likely to make of it, packed: a dtype or "", a rank, and whether each is sure."""


@primitive
def is_among(word: str, words: str) -> bool:
    """For two constants, of which the second has spaces between its words."""


@primitive
def is_constant_equal(number: Any, constant: float) -> bool:
    """True for an int or float that is sure to have this value."""


@primitive
def is_ellipsis(value: Any) -> bool:
    """True if it is sure to be `...`."""


@primitive
def without_object(view: Any) -> Any:
    """The same record, or `nothing()` if Python may get the view, which then needs an object at once."""


# ---- Memory


@primitive
def new_region() -> int:
    """A number for the arrays that this call makes. Two with different constant numbers never overlap."""


@primitive
def load_number(dtype: str, region: int, owner: Any, address: int, index: int) -> Any:
    """A bool, an int, a float32 or a float64."""


@primitive
def store_number(dtype: str, region: int, owner: Any, address: int, index: int, number: Any) -> None:
    """The number is one that the dtype can hold."""


@primitive
def wrapping_add(a: int, b: int) -> int:
    """The low 64 bits, as a signed int."""


@primitive
def wrapping_subtract(a: int, b: int) -> int:
    """The same."""


@primitive
def wrapping_multiply(a: int, b: int) -> int:
    """The same."""


@primitive
def axis_position(index: int, extent: int, axis: int) -> int:
    """Where an index that fits 64 bits points. Raises NumPy's IndexError."""


@primitive
def has_constant_size(value: Any, least: float, most: float) -> bool:
    """True for an int or float that the compiler knows, if its absolute value is in that range."""


@primitive
def watch(function: Any, carried: int, result: float, *arguments: Any) -> None:
    """Calls the runtime's function, by the next effect at the latest, if `result` is not finite.

    Bit k of `carried` says that it is not finite whenever argument k is not.
    """


# ---- Operations. An operator is its number in runtime/operators.def.


@primitive
def modelled_name() -> str:
    """The last part of the name that the innermost model stands for."""


@primitive
def modelled_builtin() -> Any:
    """The function that it stands for."""


@primitive
def operate(operator: int, *operands: Any) -> Any:
    """The operator, as if it were written."""


@primitive
def operate_on_objects(operator: int, operands: Any) -> Any:
    """Has CPython do it."""


@primitive
def operate_in_place(operator: int, target: Any, operand: Any) -> Any:
    """The same, for its augmented form."""


@primitive
def may_defer() -> bool:
    """True if the innermost model may give an expression that has not been evaluated."""


@primitive
def current_origin() -> int:
    """Names the user's operation, for `at_origin`."""


@primitive
def at_origin(origin: int, function: Any, *arguments: Any) -> Any:
    """Calls the function as part of that operation, whose place its warnings and errors then have."""


@primitive
def fallback_given(evaluated: Any) -> Any:
    """`fallback_on_deep_copies()`, with this object for the expression among the operands."""
