"""`postyp`: the types of POST Python. They are for annotations, and have no instances."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class DType:
    kind: str
    itemsize: int
    signed: bool


def _scalar(name: str, kind: str, itemsize: int) -> type[DType]:
    return type(name, (DType,), {"kind": kind, "itemsize": itemsize, "signed": kind in "ifc"})


Bool = _scalar("Bool", "b", 1)
Int8 = i8 = _scalar("Int8", "i", 1)
Int16 = i16 = _scalar("Int16", "i", 2)
Int32 = i32 = _scalar("Int32", "i", 4)
Int64 = i64 = _scalar("Int64", "i", 8)
UInt8 = u8 = _scalar("UInt8", "u", 1)
UInt16 = u16 = _scalar("UInt16", "u", 2)
UInt32 = u32 = _scalar("UInt32", "u", 4)
UInt64 = u64 = _scalar("UInt64", "u", 8)
Float16 = f16 = _scalar("Float16", "f", 2)
Float32 = f32 = _scalar("Float32", "f", 4)
Float64 = f64 = _scalar("Float64", "f", 8)
Complex64 = c64 = _scalar("Complex64", "c", 8)
Complex128 = c128 = _scalar("Complex128", "c", 16)
Str = _scalar("Str", "s", 0)
Bytes = _scalar("Bytes", "s", 0)
Int, Float, Complex = Int64, Float64, Complex128

SCALAR_DTYPES = tuple(DType.__subclasses__())
SHORTHAND_DTYPES = {f"{each.kind}{8 * each.itemsize}": each for each in SCALAR_DTYPES if each.kind in "iufc"}


class _Numbers:
    """A number for each axis, or None where it is known only at run time."""

    def __init__(self, *numbers: int | None) -> None:
        if not all(number is None or type(number) is int for number in numbers):
            raise TypeError(f"{type(self).__name__} takes ints and None, not {numbers!r}")
        self._numbers = numbers

    def __class_getitem__(cls, numbers: Any) -> Any:
        return cls(*numbers) if isinstance(numbers, tuple) else cls() if numbers is ... else cls(numbers)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self._numbers)

    def __repr__(self) -> str:
        shown = ", ".join("?" if number is None else str(number) for number in self._numbers)
        return f"{type(self).__name__}[{shown or '...'}]"

    @property
    def ndim(self) -> int | None:
        return len(self._numbers) or None


class Shape(_Numbers):
    @property
    def dims(self) -> tuple[int | None, ...]:
        return self._numbers


class ArrayLayout:
    pass


class Strides(_Numbers, ArrayLayout):
    @property
    def strides(self) -> tuple[int | None, ...]:
        """In bytes."""
        return self._numbers


class _Order(ArrayLayout):
    def __init__(self, order: str) -> None:
        self.order = order

    def __repr__(self) -> str:
        return f"{self.order}Order"


AnyShape = Shape()
COrder, FOrder = _Order("C"), _Order("F")


class Array:
    dtype: type[DType]
    shape: Shape
    layout: ArrayLayout

    def __class_getitem__(cls, parameters: Any) -> Any:
        dtype, *rest = parameters if isinstance(parameters, tuple) else (parameters,)
        shape = rest.pop(0) if rest and isinstance(rest[0], Shape) else AnyShape
        layout = rest.pop(0) if rest and isinstance(rest[0], ArrayLayout) else COrder
        if rest or not (isinstance(dtype, type) and issubclass(dtype, DType)):
            raise TypeError(f"Array takes a DType, and then perhaps a Shape and a layout, not {parameters!r}")
        if isinstance(layout, Strides) and shape.ndim not in (None, layout.ndim):
            raise TypeError(f"{layout!r} does not have the rank of {shape!r}")
        shown = [dtype.__name__] + [repr(part) for part in (shape, layout) if part not in (AnyShape, COrder)]
        return type(f"Array[{','.join(shown)}]", (cls,), {"dtype": dtype, "shape": shape, "layout": layout})


BoolArray = Array.__class_getitem__(Bool)
Int8Array = Array.__class_getitem__(Int8)
Int16Array = Array.__class_getitem__(Int16)
Int32Array = Array.__class_getitem__(Int32)
Int64Array = IntArray = Array.__class_getitem__(Int64)
UInt8Array = Array.__class_getitem__(UInt8)
UInt16Array = Array.__class_getitem__(UInt16)
UInt32Array = Array.__class_getitem__(UInt32)
UInt64Array = Array.__class_getitem__(UInt64)
Float16Array = Array.__class_getitem__(Float16)
Float32Array = Array.__class_getitem__(Float32)
Float64Array = FloatArray = Array.__class_getitem__(Float64)
Complex64Array = Array.__class_getitem__(Complex64)
Complex128Array = Array.__class_getitem__(Complex128)
