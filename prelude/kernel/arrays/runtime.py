"""The functions of libm that only kernels call."""

from ...primitives import runtime


@runtime("tgamma", "pure")
def c_tgamma(x: float) -> float: ...


@runtime("lgamma", "pure")
def c_lgamma(x: float) -> float: ...


@runtime("j0", "pure")
def c_j0(x: float) -> float: ...


@runtime("j1", "pure")
def c_j1(x: float) -> float: ...
