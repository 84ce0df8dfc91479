"""The C functions behind the models of the standard library."""
# mypy: disable-error-code="empty-body"

from .primitives import runtime
from .runtime import I64, Object, Size

# ---- runtime/cpython/random.h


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
