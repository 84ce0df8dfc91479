"""Gives a function that has an export a stand-in, which uses that for the calls that it fits."""

from __future__ import annotations

import functools
import os
import sys

from .watching import plain_jit, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FunctionType
    from typing import Any

    from .identity import Identity

DIRECTORY = "jax-exports"


def stem_of(function: FunctionType) -> str:
    """How the names of its exports start."""
    return f"{function.__code__.co_name}-{function.__code__.co_firstlineno}"


def _fits(arguments: Sequence[object], expected: Sequence[Any]) -> bool:
    """A symbol stands for one size, of at least 1."""
    jax = sys.modules["jax"]
    sizes: dict[str, int] = {}
    if len(arguments) != len(expected):
        return False
    for argument, wanted in zip(arguments, expected, strict=True):
        given = (
            jax.typeof(argument)
            if isinstance(argument, jax.Array | sys.modules["numpy"].ndarray | bool | int | float)
            else None
        )
        if given is None or given.ndim != wanted.ndim or given.update(shape=wanted.shape) != wanted:
            return False
        for size, extent in zip(given.shape, wanted.shape, strict=True):
            if size != (extent if type(extent) is int else sizes.setdefault(str(extent), size) or 1):
                return False
    return True


def _made_anew(types: Sequence[Any]) -> tuple[object, ...]:
    """JAX compares some of their parts by identity, which a pickle loses."""
    shaped = sys.modules["jax"].core.ShapedArray
    return tuple(shaped(each.shape, each.dtype, weak_type=each.weak_type) for each in types)


def _read(path: str) -> Any:
    import hashlib
    import pickle

    with open(path, "rb") as file:
        digest, content = file.read(32), file.read()
    if hashlib.sha256(content).digest() != digest:
        raise ValueError(f"{path} is damaged")
    return pickle.loads(content)


def _find(function: FunctionType, directory: str) -> tuple[Identity, Any] | None:
    """The export for what the function's variables and JAX's configuration now are."""
    import dataclasses

    from .identity import Identity, Unsure

    try:
        identity = Identity(function)
        exported = _read(os.path.join(directory, identity.file_name))
        given, results = map(_made_anew, (exported.in_avals, exported.out_avals))
        return identity, dataclasses.replace(exported, in_avals=given, out_avals=results)
    except (Unsure, OSError, ValueError, AttributeError, ImportError):
        return None


def _compiled_for(arguments: Sequence[object], function: FunctionType, directory: str) -> Any:
    """What the build has compiled of the export, if that was for these arguments and for such a machine."""
    from jax.experimental.serialize_executable import deserialize_and_load

    from .identity import machine_suffix

    found, suffix = _find(function, directory), machine_suffix()
    if not found or not suffix or not _fits(arguments, found[1].in_avals):
        return None
    try:
        compiled = deserialize_and_load(*_read(os.path.join(directory, found[0].file_name + suffix)))
    except (OSError, ValueError, RuntimeError):
        return None
    return compiled._executable.create_cpp_call(compiled._params)


def _for_jitted(function: FunctionType, library: Any, directory: str) -> Any:
    # JAX calls this once for each set of shapes, when it would have read the function's globals.
    @functools.wraps(function)
    def traced(*arguments: object) -> object:
        found = _find(function, directory)
        return (
            found[1].call(*arguments)
            if found and _fits(arguments, found[1].in_avals)
            else library(*arguments)
        )

    exported = plain_jit()(traced)
    # Some calls miss each time, and looking takes a millisecond.
    looks = iter(range(8))

    # An export cannot be batched or differentiated, so a transformation gets the function itself.
    def on_miss(*arguments: object, **keywords: object) -> object:
        if keywords or not sys.modules["jax._src.core"].trace_state_clean():
            return library._cache_miss(*arguments, **keywords)
        compiled = None if next(looks, None) is None else _compiled_for(arguments, function, directory)
        return (compiled or exported)._cache_miss(*arguments)

    def clear_cache() -> None:
        library.clear_cache()
        exported.clear_cache()

    # One of JAX's own objects repeats a call in C++. A wrapper in Python would add half a microsecond.
    made = type(exported).__new__(type(exported))  # type: ignore[call-overload]
    made.__setstate__(exported.__getstate__() | {"cache_miss": on_miss})
    vars(made).update(vars(library), clear_cache=clear_cache)
    return made


def _for_plain(function: FunctionType, directory: str) -> Any:
    @functools.cache
    def prepared(_has_64_bits: bool) -> Any:
        found = _find(function, directory)
        return found and (*found, plain_jit()(found[1].call))

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        jax = sys.modules.get("jax")
        if jax and not keywords and any(isinstance(each, jax.Array) for each in arguments):
            found = not any(isinstance(each, jax.core.Tracer) for each in arguments) and prepared(
                jax.config.jax_enable_x64
            )
            if found and found[0].still_holds() and _fits(arguments, found[1].in_avals):
                return found[2](*arguments)
        return function(*arguments, **keywords)

    return call


def start(place: str) -> None:
    directory = os.path.join(place, DIRECTORY)
    try:
        stems = {name.rpartition("-")[0] for name in os.listdir(directory)}
    except OSError:
        return

    def replace(given: FunctionType, made: Any) -> Any:
        # Under both decorators, `jax.jit` may be given the stand-in that the other has made.
        function = given.__wrapped__ if given.__globals__ is globals() else given  # type: ignore[attr-defined]
        if stem_of(function) not in stems or (made is given and function is not given):
            return made
        if made is given:
            return _for_plain(function, directory)
        return _for_jitted(function, made if function is given else plain_jit()(function), directory)

    if stems:
        watch(replace)
