"""The decorators that say where a function runs."""

import functools
import linecache
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, TypeVar, cast, overload

from hasten.kernel._errors import OwnFramesHidden

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)


def role_of(function: object) -> str | None:
    return getattr(function, "__hasten_role__", None)


def _mark(function: F, role: str, on_host: Callable[..., Any] | None = None) -> F:
    """`on_host` takes the place of the body when the host calls. It gets the marked function first."""
    if isinstance(function, staticmethod):
        return cast(F, staticmethod(_mark(function.__func__, role, on_host)))
    decorator = role.removeprefix("async ")
    if not isinstance(function, FunctionType):
        raise TypeError(f"@{decorator} goes on a function, not on {function!r}")
    if earlier := role_of(function):
        raise TypeError(f"{function.__qualname__} cannot be both @{decorator} and @{earlier.split()[-1]}")
    marked: Any = function
    # It is compiled later, and an edit of the file in between must not change it.
    file = function.__code__.co_filename
    linecache.checkcache(file)
    marked.__hasten_lines__ = linecache.getlines(file, function.__globals__)
    if on_host:

        @functools.wraps(function)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            with OwnFramesHidden():
                return on_host(wrapper, *arguments, **keywords)

        marked = wrapper
    marked.__hasten_role__ = role
    return cast(F, marked)


def _run_on_core(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    name = function.__qualname__
    receiver = type(arguments[0]) if arguments else object
    if not any(member is function for base in receiver.__mro__ for member in vars(base).values()):
        raise RuntimeError(f"the kernel {name} has no `self.core` to run on; pass it to `Core.run`")
    if not hasattr(arguments[0], "core"):
        raise AttributeError(f"the kernel {name} needs `self.core`, which this {receiver.__name__} lacks")
    return arguments[0].core.run(function, *arguments, **keywords)


def _refuse_extern(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    raise RuntimeError(f"{function.__name__} is @extern, so only a kernel can call it")


def compile(cls: C) -> C:
    """Lets kernels use a class."""
    if not isinstance(cls, type):
        raise TypeError(f"@compile goes on a class, not on {cls!r}")
    cast(Any, cls).__hasten_compiled__ = True
    return cls


def kernel(function: F) -> F:
    """Device code. When the host calls such a method, `self.core` compiles and runs it."""
    return _mark(function, "kernel", _run_on_core)


def portable(function: F) -> F:
    """Runs on the side that calls it."""
    return _mark(function, "portable")


def extern(function: F) -> F:
    """Declares the C function of this name."""
    return _mark(function, "extern", _refuse_extern)


@overload
def rpc(function: F, /, *, flags: Iterable[str] = ()) -> F: ...
@overload
def rpc(*, flags: Iterable[str] = ()) -> Callable[[F], F]: ...
def rpc(function: Any = None, /, *, flags: Iterable[str] = ()) -> Any:
    """Runs on the host. With `flags={"async"}` the kernel does not wait for it."""
    given = set(flags)
    if given - {"async"}:
        raise ValueError(f'the flags of @rpc are {{"async"}} or none, not {flags!r}')
    role = "async rpc" if given else "rpc"
    return functools.partial(_mark, role=role) if function is None else _mark(function, role)
