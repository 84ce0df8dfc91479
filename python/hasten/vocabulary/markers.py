"""Annotations that say more than a type. They change nothing when a program runs, and `check` tests them."""

from __future__ import annotations

from typing import Annotated, Any, TypeAlias, TypeVar

_T = TypeVar("_T")


class Metadata:
    """An item of `Annotated`, whose fields are its slots."""

    __slots__: tuple[str, ...] = ()

    def _values(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(other) == repr(self)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"hasten.{type(self).__name__}({', '.join(map(repr, self._values()))})"


class IntWidth(Metadata):
    __slots__ = ("bits", "signed")

    def __init__(self, bits: int, signed: bool) -> None:
        self.bits = bits
        self.signed = signed

    @property
    def name(self) -> str:
        return f"{'i' if self.signed else 'u'}{self.bits}"

    @property
    def low(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def high(self) -> int:
        return (1 << (self.bits - self.signed)) - 1


class FloatFormat(Metadata):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Range(Metadata):
    """Both ends are included."""

    __slots__ = ("low", "high")

    def __init__(self, low: float, high: float) -> None:
        self.low = low
        self.high = high


class Length(Metadata):
    __slots__ = ("size",)

    def __init__(self, size: int) -> None:
        self.size = size


class Shape(Metadata):
    """A dimension that is a str is a symbol, which stands for the same size wherever it appears."""

    __slots__ = ("dims",)

    def __init__(self, *dims: int | str) -> None:
        self.dims = dims

    def _values(self) -> tuple[object, ...]:
        return self.dims


class DType(Metadata):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Contiguous(Metadata):
    __slots__ = ()


class NoAlias(Metadata):
    __slots__ = ()


class Ownership(Metadata):
    __slots__ = ("mode",)

    def __init__(self, mode: str) -> None:
        self.mode = mode


class Elements(Metadata):
    __slots__ = ("element",)

    def __init__(self, element: object) -> None:
        self.element = element


i8: TypeAlias = Annotated[int, IntWidth(8, True)]
i16: TypeAlias = Annotated[int, IntWidth(16, True)]
i32: TypeAlias = Annotated[int, IntWidth(32, True)]
i64: TypeAlias = Annotated[int, IntWidth(64, True)]
u8: TypeAlias = Annotated[int, IntWidth(8, False)]
u16: TypeAlias = Annotated[int, IntWidth(16, False)]
u32: TypeAlias = Annotated[int, IntWidth(32, False)]
u64: TypeAlias = Annotated[int, IntWidth(64, False)]
f16: TypeAlias = Annotated[float, FloatFormat("float16")]
bf16: TypeAlias = Annotated[float, FloatFormat("bfloat16")]
f32: TypeAlias = Annotated[float, FloatFormat("float32")]
f64: TypeAlias = Annotated[float, FloatFormat("float64")]

Vector: TypeAlias = list[_T]
Owned: TypeAlias = Annotated[_T, Ownership("Owned")]
Borrowed: TypeAlias = Annotated[_T, Ownership("Borrowed")]
Mut: TypeAlias = Annotated[_T, Ownership("Mut")]
Dynamic: TypeAlias = Any


def _annotated(*parts: object) -> Any:
    generic: Any = Annotated
    return generic[parts]


class Buffer:
    """`Buffer[T]`: borrowed memory of one dimension, such as an `array.array`."""

    def __class_getitem__(cls, element: object) -> Any:
        return _annotated(memoryview, Elements(element))


class Array:
    """`Array[T, N]`: a tuple of N items."""

    def __class_getitem__(cls, arguments: tuple[object, int]) -> Any:
        if not isinstance(arguments, tuple) or len(arguments) != 2:
            raise TypeError("hasten.Array takes a type and a length, as in Array[float, 3]")
        return _annotated(tuple.__class_getitem__((arguments[0], ...)), Length(arguments[1]))


class Tensor:
    """`Tensor[dtype, (dims)]`: anything with a `shape` and a `dtype`."""

    def __class_getitem__(cls, arguments: object) -> Any:
        dtype, *rest = arguments if isinstance(arguments, tuple) else (arguments,)
        if len(rest) > 1 or not all(isinstance(dims, tuple) for dims in rest):
            raise TypeError("hasten.Tensor takes a dtype and a tuple, as in Tensor[f32, (3, 'n')]")
        return _annotated(cls, DType(dtype_name(dtype)), *(Shape(*dims) for dims in rest))


def dtype_name(dtype: object) -> str:
    """As in "float32", for a marker, a builtin type, or a dtype of an array library."""
    for item in getattr(dtype, "__metadata__", ()):
        if isinstance(item, FloatFormat):
            return item.name
        if isinstance(item, IntWidth):
            return f"{'' if item.signed else 'u'}int{item.bits}"
    if dtype is int or dtype is float:
        return f"{dtype.__name__}64"
    return dtype.__name__ if isinstance(dtype, type) else str(dtype).rpartition(".")[2]
