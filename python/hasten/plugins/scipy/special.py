"""`scipy.special` on scalars. The ufunc's own loop computes each result, so it has SciPy's bits."""

from typing import Any

from prelude.arithmetic import real
from prelude.ndarrays.primitives import dtype_of, modelled_builtin
from prelude.ndarrays.scalars import is_numpy_scalar, new_scalar, number_of
from prelude.plugins.calls import numbers_of_kind
from prelude.plugins.primitives import remembered
from prelude.plugins.runtime import object_to_double, run_ufunc_loop
from prelude.primitives import (
    apply,
    fallback,
    is_a,
    model,
    pack,
    probe,
    rarely,
    tuple_at,
    tuple_join,
    tuple_length,
    with_members,
)

from . import glue

MOST_INPUTS = 4
LARGEST_EXACT = 2**53


def digit_of(value: Any) -> int:
    """Its place in `glue.SCALAR_TYPES`, or 0. NumPy chooses a loop by these."""
    if is_numpy_scalar(value):
        return 3 if dtype_of(value) == "float64" else 4 if dtype_of(value) == "int64" else 0
    return 1 if is_a(value, "float") else 2 if is_a(value, "int") else 0


def code_of(values: Any, index: int) -> int:
    """The digits from `index` on, the first of them lowest. It is negative if one is 0."""
    if index == tuple_length(values):
        return 0
    digit, rest = digit_of(tuple_at(values, index)), code_of(values, index + 1)
    return -1 if digit == 0 or rest < 0 else digit + 10 * rest


def are_exact(values: Any, index: int) -> bool:
    if index == tuple_length(values):
        return True
    number = number_of(tuple_at(values, index))
    if is_a(number, "int") and (rarely(number > LARGEST_EXACT) or rarely(number < -LARGEST_EXACT)):
        return False
    return are_exact(values, index + 1)


def as_floats(values: Any, index: int) -> Any:
    if index == tuple_length(values):
        return pack()
    return tuple_join(pack(real(number_of(tuple_at(values, index)))), as_floats(values, index + 1))


def probed(values: Any, index: int) -> Any:
    if index == tuple_length(values):
        return pack()
    return tuple_join(pack(probe(tuple_at(values, index), "float")), probed(values, index + 1))


def on_members(values: Any, ufunc: Any) -> Any:
    code = code_of(values, 0)
    if code < 0:
        return fallback()
    number = remembered(glue.loop_number, ufunc, code)
    if rarely(number < 0) or not are_exact(values, 0):
        return new_scalar("float64", object_to_double(fallback()))
    inputs = numbers_of_kind(as_floats(values, 0), 0, "float", MOST_INPUTS, 0.0)
    return new_scalar("float64", apply(run_ufunc_loop, tuple_join(pack(ufunc, number - 1), inputs)))


# Each of these gives a float64 for any mixture of ints and floats.
@model(
    "scipy.special.agm", "scipy.special.bdtr", "scipy.special.bdtrc", "scipy.special.bdtri",
    "scipy.special.bei", "scipy.special.beip", "scipy.special.ber", "scipy.special.berp",
    "scipy.special.besselpoly", "scipy.special.beta", "scipy.special.betainc", "scipy.special.betaincc",
    "scipy.special.betainccinv", "scipy.special.betaincinv", "scipy.special.betaln", "scipy.special.binom",
    "scipy.special.boxcox", "scipy.special.boxcox1p", "scipy.special.cbrt", "scipy.special.chdtr",
    "scipy.special.chdtrc", "scipy.special.chdtri", "scipy.special.chndtr", "scipy.special.chndtrix",
    "scipy.special.cosdg", "scipy.special.cosm1", "scipy.special.cotdg", "scipy.special.dawsn",
    "scipy.special.digamma", "scipy.special.ellipe", "scipy.special.ellipeinc", "scipy.special.ellipk",
    "scipy.special.ellipkinc", "scipy.special.ellipkm1", "scipy.special.elliprc", "scipy.special.elliprd",
    "scipy.special.elliprf", "scipy.special.elliprg", "scipy.special.elliprj", "scipy.special.entr",
    "scipy.special.erf", "scipy.special.erfc", "scipy.special.erfcinv", "scipy.special.erfcx",
    "scipy.special.erfi", "scipy.special.erfinv", "scipy.special.eval_chebyc", "scipy.special.eval_chebys",
    "scipy.special.eval_chebyt", "scipy.special.eval_chebyu", "scipy.special.eval_gegenbauer",
    "scipy.special.eval_genlaguerre", "scipy.special.eval_jacobi", "scipy.special.eval_laguerre",
    "scipy.special.eval_legendre", "scipy.special.exp1", "scipy.special.exp10", "scipy.special.exp2",
    "scipy.special.expi", "scipy.special.expit", "scipy.special.expm1", "scipy.special.expn",
    "scipy.special.exprel", "scipy.special.fdtr", "scipy.special.fdtrc", "scipy.special.fdtri",
    "scipy.special.gamma", "scipy.special.gammainc", "scipy.special.gammaincc",
    "scipy.special.gammainccinv", "scipy.special.gammaincinv", "scipy.special.gammaln",
    "scipy.special.gammasgn", "scipy.special.gdtr", "scipy.special.gdtrc", "scipy.special.huber",
    "scipy.special.hyp0f1", "scipy.special.hyp1f1", "scipy.special.hyp2f1", "scipy.special.hyperu",
    "scipy.special.i0", "scipy.special.i0e", "scipy.special.i1", "scipy.special.i1e",
    "scipy.special.inv_boxcox", "scipy.special.inv_boxcox1p", "scipy.special.iv", "scipy.special.ive",
    "scipy.special.j0", "scipy.special.j1", "scipy.special.jn", "scipy.special.jv", "scipy.special.jve",
    "scipy.special.k0", "scipy.special.k0e", "scipy.special.k1", "scipy.special.k1e", "scipy.special.kei",
    "scipy.special.keip", "scipy.special.ker", "scipy.special.kerp", "scipy.special.kl_div",
    "scipy.special.kn", "scipy.special.kolmogi", "scipy.special.kolmogorov", "scipy.special.kv",
    "scipy.special.kve", "scipy.special.log1p", "scipy.special.log_expit", "scipy.special.log_ndtr",
    "scipy.special.loggamma", "scipy.special.logit", "scipy.special.lpmv", "scipy.special.modstruve",
    "scipy.special.nbdtr", "scipy.special.nbdtrc", "scipy.special.ncfdtr", "scipy.special.nctdtr",
    "scipy.special.ndtr", "scipy.special.ndtri", "scipy.special.ndtri_exp", "scipy.special.owens_t",
    "scipy.special.pdtr", "scipy.special.pdtrc", "scipy.special.pdtri", "scipy.special.poch",
    "scipy.special.powm1", "scipy.special.pseudo_huber", "scipy.special.psi", "scipy.special.rel_entr",
    "scipy.special.rgamma", "scipy.special.sindg", "scipy.special.smirnov", "scipy.special.spence",
    "scipy.special.stdtr", "scipy.special.stdtrit", "scipy.special.struve", "scipy.special.tandg",
    "scipy.special.tklmbda", "scipy.special.voigt_profile", "scipy.special.wright_bessel",
    "scipy.special.wrightomega", "scipy.special.xlog1py", "scipy.special.xlogy", "scipy.special.y0",
    "scipy.special.y1", "scipy.special.yn", "scipy.special.yv", "scipy.special.yve", "scipy.special.zetac",
)  # fmt: skip
def special_function(*values: Any) -> Any:
    if tuple_length(values) == 0 or tuple_length(values) > MOST_INPUTS:
        return fallback()
    return with_members(on_members, probed(values, 0), modelled_builtin())
