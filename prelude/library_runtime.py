"""The C functions behind the models of the standard library."""
# mypy: disable-error-code="empty-body"

from .primitives import runtime
from .runtime import I64, Length, Native, Object, Size

# ---- runtime/common/random.h


@runtime("hasten_random_owner", "pure")
def random_owner(method: Object) -> Object: ...


@runtime("hasten_random_word")
def random_word(generator: Object) -> Size: ...


@runtime("hasten_random_float")
def random_float(generator: Object) -> float: ...


@runtime("hasten_random_below")
def random_below(generator: Object, bound: I64) -> Size: ...


@runtime("hasten_random_gauss", "native", "fails")
def random_gauss(generator: Object) -> float: ...


# ---- CPython's own


@runtime("PyComplex_FromDoubles", "fails")
def box_complex(re: float, im: float) -> Object: ...


@runtime("PyComplex_RealAsDouble", "pure")
def complex_real(value: Object) -> float: ...


@runtime("PyComplex_ImagAsDouble", "pure")
def complex_imaginary(value: Object) -> float: ...


# ---- The C library's


@runtime("hypot", "pure")
def c_hypot(x: float, y: float) -> float: ...


@runtime("cbrt", "pure")
def c_cbrt(x: float) -> float: ...


@runtime("exp2", "pure")
def c_exp2(x: float) -> float: ...


@runtime("asinh", "pure")
def c_asinh(x: float) -> float: ...


@runtime("acosh", "pure")
def c_acosh(x: float) -> float: ...


@runtime("atanh", "pure")
def c_atanh(x: float) -> float: ...


@runtime("scalbln", "pure")
def c_scalbln(x: float, exponent: I64) -> float: ...


# ---- runtime/runtime.h


@runtime("hasten_unit_scale", "pure")
def unit_scale(x: float) -> float: ...


@runtime("hasten_round_to_single", "pure")
def round_to_single(x: float) -> float: ...


@runtime("hasten_copy_elements", "native", "fails")
def copy_elements(items: Native, deep: bool) -> None: ...


# ---- runtime/core/sorter.h


@runtime("hasten_sorter_new", "fails")
def new_sorter(count: I64, reverse: bool, version: I64) -> I64: ...


@runtime("hasten_sorter_left")
def sorter_left(sorter: I64) -> I64: ...


@runtime("hasten_sorter_right")
def sorter_right(sorter: I64) -> Length: ...


@runtime("hasten_sorter_answer")
def sorter_answer(sorter: I64, is_less: bool) -> None: ...


@runtime("hasten_sorter_stop")
def sorter_stop(sorter: I64) -> None: ...


@runtime("hasten_sorter_item")
def sorter_item(sorter: I64, place: I64) -> Length: ...


@runtime("hasten_sorter_free")
def sorter_free(sorter: I64) -> None: ...
