"""What the compiler asks about the objects that a kernel names."""

import math
import sys
import typing

from hasten.kernel import _language
from hasten.kernel._errors import FIRMWARE_EXCEPTIONS as FIRMWARE_EXCEPTIONS

_LANGUAGE = (
    "Kernel KernelInvariant Auto virtual ConstGeneric Option Some none parallel legacy_parallel sequential "
    "critical now_mu at_mu delay_mu rtio_log core_log"
)
_NAMES = {
    **{id(getattr(_language, name)): name for name in _LANGUAGE.split()},
    **{id(getattr(typing, name)): name for name in ("TypeVar", "Generic", "Literal")},
    **{id(cls): cls.__name__ for cls in FIRMWARE_EXCEPTIONS if cls.__module__ != "builtins"},
    id(math.floor): "floor",
    id(math.ceil): "ceil",
}
# Each has its functions under a prefix. One that nobody has imported cannot be where an object is from.
_PREFIXES = {
    "hasten.kernel._rounding": "",
    "numpy": "np_",
    "numpy.linalg": "np_linalg_",
    "scipy.special": "sp_spec_",
    "scipy.linalg": "sp_linalg_",
}
_RESPELLINGS = {
    "np_int32": "int32",
    "np_int64": "int64",
    "np_uint32": "uint32",
    "np_uint64": "uint64",
    "np_ndarray": "ndarray",
    "np_float64": "float",
    "np_bool": "bool",
    "np_bool_": "bool",
    "np_str_": "str",
    "np_amin": "np_min",
    "np_amax": "np_max",
    "np_around": "np_round",
    # The standalone functions of these names have other defaults.
    "sp_linalg_lu": "scipy_lu",
    "sp_linalg_hessenberg": "scipy_hessenberg",
}


def builtin_name(thing: object) -> str | None:
    """How a standalone program spells it. None for what is not of the vocabulary, NumPy or SciPy."""
    if id(thing) in _NAMES:
        return _NAMES[id(thing)]
    name = getattr(thing, "__name__", None) if callable(thing) else None
    for module, prefix in _PREFIXES.items():
        if name and module in sys.modules and vars(sys.modules[module]).get(name) is thing:
            return _RESPELLINGS.get(prefix + name, prefix + name)
    return None
