"""Binds `hasten._torch` to the PyTorch that the program has imported."""

import ast
import builtins
import inspect
import math
import os
import types
from typing import Any

import torch

from hasten._torch import bind, counts, prepare, spellings

__all__ = ["counts", "prepare", "spellings"]

_MODULES = {"torch": torch, "F": torch.nn.functional, "math": math, "builtins": builtins}
_WRITTEN_IN_C = (types.BuiltinFunctionType, types.MethodDescriptorType, types.GetSetDescriptorType)
# Only random generators have it, and it comes between autograd and the CPU.
_SPARE_KEY = "CustomRNGKeyId"
_OTHER_NAMES = {"rtruediv": "rdiv"}


def _is_own(value: Any, name: str, home: types.ModuleType) -> bool:
    """Whether this is what the library defined: the program may have patched it by now."""
    is_of_home = isinstance(value, types.FunctionType) and value.__globals__ is vars(home)
    if not is_of_home and not isinstance(value, _WRITTEN_IN_C):
        return False
    if isinstance(value, types.BuiltinFunctionType):
        package = (value.__module__ or "").partition(".")[0]
        if package != home.__name__.partition(".")[0]:
            return False
    name = name.strip("_")
    return bool(value.__name__.strip("_") == _OTHER_NAMES.get(name, name))


def _original(owner: str, name: str) -> tuple[dict[str, Any] | None, object] | None:
    if owner:
        members = vars(_MODULES[owner])
        home = torch.functional if owner == "torch" else _MODULES[owner]
        return (members, members[name]) if _is_own(members.get(name), name, home) else None
    member = inspect.getattr_static(torch.Tensor, name, None)
    is_slot = isinstance(member, types.WrapperDescriptorType) and member.__name__ == name
    return (None, member) if is_slot or _is_own(member, name, torch._tensor) else None


def _keys(*names: str) -> int:
    bits = 0
    for name in names:
        bits |= torch._C.DispatchKeySet(torch._C._dispatch_key_parse(name)).raw_repr()
    return bits


_module_getattr = torch.nn.Module.__getattr__
bind(
    os.fsencode(torch._C.__file__),
    torch.Tensor,
    torch.nn.Parameter,
    torch.Size,
    _module_getattr if _is_own(_module_getattr, "__getattr__", torch.nn.modules.module) else None,
    (
        _keys("CPU", "AutocastCPU", "AutogradCPU", "ADInplaceOrView"),
        _keys("CPU", "AutocastCPU"),
        _keys("ADInplaceOrView"),
        torch._C.DispatchKeySet(torch._C.DispatchKey.AutogradFunctionality).raw_repr()
        | _keys("AutogradOther", "AutogradNestedTensor"),
        int(torch._C._dispatch_key_parse(_SPARE_KEY)),
        _keys("CPU", _SPARE_KEY, "AutogradCPU"),
    ),
    _original,
    ast.literal_eval,
)
