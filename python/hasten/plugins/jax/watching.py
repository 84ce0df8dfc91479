"""Sees each function that the program gives to `jax.jit` or `@hasten.jax`, without importing JAX for it."""

from __future__ import annotations

import functools
import importlib.util
import sys
from types import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    # Given a function and what the program would have got for it, it gives what the program gets.
    Replace = Callable[[FunctionType, Any], Any]


def plain_jit() -> Any:
    """JAX's own."""
    jit = sys.modules["jax"].jit
    return getattr(jit, "__hasten_plain__", jit)


def _watch_jit(jax: Any, replace: Replace) -> None:
    plain = jax.jit

    @functools.wraps(plain)
    def jit(*arguments: Any, **options: Any) -> Any:
        made = plain(*arguments, **options)
        is_bare = len(arguments) == 1 and not options and type(arguments[0]) is FunctionType
        return replace(arguments[0], made) if is_bare else made

    vars(jit)["__hasten_plain__"] = plain
    jax.jit = jit


class _AfterImport:
    def __init__(self, replace: Replace) -> None:
        self._replace = replace
        self._is_looking = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "jax" or self._is_looking:
            return None
        self._is_looking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_looking = False
        loader: Any = spec and spec.loader
        if loader is not None:
            execute = loader.exec_module

            def execute_and_watch(module: ModuleType) -> None:
                del loader.exec_module
                execute(module)
                _watch_jit(module, self._replace)

            loader.exec_module = execute_and_watch
        return spec


def watch(replace: Replace) -> None:
    from hasten.vocabulary import directives

    class Exporting(directives.Directive):
        def __call__(self, target: Any) -> Any:
            super().__call__(target)
            return replace(target, target) if type(target) is FunctionType else target

    plain = directives.jax._directive
    vars(directives.jax)["_directive"] = lambda options: Exporting("jax", plain(options).options)
    if "jax" in sys.modules:
        _watch_jit(sys.modules["jax"], replace)
    else:
        sys.meta_path.insert(0, _AfterImport(replace))
