"""What src/autodiff gives a meaning to, and the functions that runtime/gradients/calls.h documents."""

from typing import NoReturn

from ..primitives import require, runtime, unreachable
from ..runtime import I64

# A region of `load_number`: src/autodiff/primitives.h has the others.
DATA_REGION = 1


def give_up_unless(condition: bool) -> None:
    """No exception is ever caught or seen: the reference runs instead."""
    require(condition, "ValueError", "")


def give_up() -> NoReturn:
    """For a member of a union that may never come here, as the 0 that a sum of arrays starts from."""
    give_up_unless(False)
    unreachable()


@runtime("hasten_grad_constant", "pure")
def held_constant(x: float) -> float:
    """`x`, with no derivative."""


@runtime("hasten_grad_depend", "pure")
def depending_on(value: float, x: float, slope: float) -> float:
    """`value`, whose derivative gains `slope` times that of `x`. The last two are computed only for that."""


@runtime("hasten_grad_no_derivative", "pure")
def not_differentiated(x: float) -> float:
    """`x`. The function is refused if it has a derivative."""


@runtime("hasten_grad_varied", "pure")
def varied_handle(handle: I64) -> I64:
    """Marks what is differentiated by."""


@runtime("hasten_grad_as_numpy", "pure")
def as_numpy_float(x: float) -> float:
    """`x`, where Python would have a `numpy.float64`."""


@runtime("hasten_grad_as_python", "pure")
def as_python_float(x: float) -> float:
    """`x`, where it would not."""


@runtime("hasten_grad_is_numpy", "pure")
def is_numpy_float(x: float) -> bool:
    """True if it may be one, by those marks."""


@runtime("hasten_grad_input", "pure")
def input_address() -> I64: ...


@runtime("hasten_grad_read", "pure")
def read_float(handle: I64, address: I64, index: I64) -> float:
    """Its adjoint is added to the handle's, at the same index."""


@runtime("hasten_grad_change", "fails")
def begin_change(handle: I64) -> I64: ...


@runtime("hasten_grad_write")
def write_float(handle: I64, address: I64, index: I64, value: float, old: float, newest: I64) -> None:
    """`newest` is what `begin_change` has just given."""


@runtime("hasten_grad_result")
def set_result(value: float) -> None: ...


@runtime("hasten_grad_number", "fails")
def number_handle(value: float) -> I64: ...


@runtime("hasten_grad_integer", "fails")
def integer_handle(value: I64) -> I64: ...


@runtime("hasten_grad_operand", "fails")
def push_view(
    count: I64, handle: I64, shift: I64, rank: I64,
    extent0: I64, extent1: I64, extent2: I64, extent3: I64,
    stride0: I64, stride1: I64, stride2: I64, stride3: I64,
) -> I64: ...  # fmt: skip


@runtime("hasten_grad_apply", "fails")
def apply_numpy(count: I64, name: str, parameter: I64, dtype: I64, rank: I64, leeway: I64) -> I64:
    """src/autodiff raises the leeway from 0 where it can."""


@runtime("hasten_grad_ufunc", "pure")
def ufunc_of_floats(name: str, a: float, b: float) -> float: ...
