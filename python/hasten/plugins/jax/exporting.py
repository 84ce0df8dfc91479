"""The process that imports the project. Each file is a SHA-256, and the pickle that has it."""

from __future__ import annotations

import dataclasses
import hashlib
import importlib
import inspect
import json
import os
import pickle
import runpy
import sys
import tempfile
import typing
from types import FunctionType
from typing import Any

from hasten import _driver
from hasten.vocabulary.directives import directives_of
from hasten.vocabulary.markers import DType, Shape

from .watching import plain_jit, watch


def _marks(annotation: object, cls: type) -> list[Any]:
    return [each for each in getattr(annotation, "__metadata__", ()) if isinstance(each, cls)]


def _specification(name: str, annotation: Any, scope: object) -> object:
    jax = sys.modules["jax"]
    if annotation in (bool, int, float):
        return annotation()
    shapes, dtypes = _marks(annotation, Shape), _marks(annotation, DType)
    if not shapes or not dtypes:
        raise ValueError(f"`{name}` needs an annotation such as `float` or `Tensor[f32, (3, 4)]`")
    shape = (
        jax.export.symbolic_shape(", ".join(map(str, shapes[0].dims)), scope=scope) if shapes[0].dims else ()
    )
    return jax.ShapeDtypeStruct(shape, jax.dtypes.canonicalize_dtype(dtypes[0].name))


def _write(directory: str, name: str, value: object) -> None:
    content = pickle.dumps(value)
    os.makedirs(directory, 0o755, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=directory, delete=False) as file:
        file.write(hashlib.sha256(content).digest() + content)
    os.chmod(file.name, 0o644)
    os.replace(file.name, os.path.join(directory, name))


def _export(function: FunctionType, annotations: dict[str, object], directory: str) -> None:
    import jax.export
    from jax.experimental.serialize_executable import serialize

    from .identity import Identity, machine_suffix

    scope = jax.export.SymbolicScope()
    given = [
        _specification(name, annotations.get(name), scope) for name in inspect.signature(function).parameters
    ]
    name = Identity(function).file_name
    exported = jax.export.export(plain_jit()(function))(*given)
    if Identity(function).file_name != name:
        raise ValueError("tracing it changes an array outside it")
    # `Exported.serialize` needs a package that JAX does not install. The file's name covers JAX's version.
    _write(directory, name, dataclasses.replace(exported, _get_vjp=None))
    if machine_suffix() and all(type(extent) is int for each in exported.in_avals for extent in each.shape):
        _write(directory, name + machine_suffix(), serialize(plain_jit()(function).lower(*given).compile()))


def _annotations(function: FunctionType) -> dict[str, object]:
    try:
        return typing.get_type_hints(function, include_extras=True)
    except (NameError, TypeError, AttributeError, SyntaxError):
        return {}


def main() -> None:
    order = json.loads(sys.argv.pop())
    functions: dict[FunctionType, None] = {}
    watch(lambda function, made: functions.setdefault(function) or made)
    sys.path[:0] = order["path"]
    importlib.import_module("hasten").install()
    for name, file in order["modules"].items():
        if name != "__main__":
            importlib.import_module(name)
            continue
        sys.argv = [file]
        # The name keeps what is under `if __name__ == "__main__"` from running.
        runpy.run_path(file, run_name="__export__")
    for function in list(functions):
        code, annotations = function.__code__, _annotations(function)
        is_asked = any(each.name == "jax" for each in directives_of(function))
        if not is_asked and not any(_marks(each, Shape) for each in annotations.values()):
            continue
        place = f"{code.co_filename}:{code.co_firstlineno}: `{function.__qualname__}`"
        try:
            _export(function, annotations, order["directory"])
        except Exception as problem:
            cause = str(problem).strip().partition("\n")[0]
            _driver.note(f"{place} is not exported, because {cause}")
        else:
            _driver.note(f"{place} is exported for JAX")
