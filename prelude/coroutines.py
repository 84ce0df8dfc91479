"""`await`, `async for` and `async with`. See src/specialize/coroutines.cpp and runtime/coroutines.h."""

from typing import Any

from .primitives import (
    fields,
    is_a,
    model,
    nothing,
    pack,
    primitive,
    python_version,
    runtime,
    stop,
    try_advance,
    value_record,
)
from .runtime import I64, Object

# The arguments of LOAD_SPECIAL.
ASYNC_ENTER = 2
ASYNC_EXIT = 3


@primitive
def is_awaited() -> bool:
    """In the body of a model: the user awaits its result at once. The answer is a constant."""


@primitive
def await_value(awaitable: Any) -> Any:
    """What `await` gives."""


@primitive
def await_next(iterator: Any) -> Any:
    """Awaits `__anext__`. Gives the item, packed, or nothing at the end."""


@runtime("hasten_await", "fails")
def await_object(awaitable: Object, what: I64) -> Object: ...


@runtime("hasten_closings")
def closings() -> I64: ...


@runtime("hasten_go_on_closing", "fails")
def go_on_closing(before: I64) -> None: ...


@runtime("hasten_async_iterator_of", "fails")
def async_iterator_of(source: Object) -> Object: ...


@runtime("hasten_checked_async_iterator", "fails")
def checked_async_iterator(iterator: Object) -> Object: ...


@runtime("hasten_next_awaitable", "fails")
def next_awaitable(iterator: Object) -> Object: ...


@runtime("hasten_context_method", "fails")
def context_method(manager: Object, which: I64) -> Object: ...


@runtime("hasten_catch_stop_async_iteration")
def catch_stop_async_iteration() -> bool: ...


@runtime("hasten_coroutine_exception", "fails")
def coroutine_exception(error: Object, is_generator: bool) -> Object: ...


@model("async.__context__")
def async_context_methods(manager: Any) -> Any:
    if python_version() >= 314:
        leave = context_method(manager, ASYNC_EXIT)
        return pack(context_method(manager, ASYNC_ENTER), leave)
    return pack(context_method(manager, ASYNC_ENTER), context_method(manager, ASYNC_EXIT))


@model("async.__items__")
def async_items(iterator: Any) -> Any:
    return value_record("async_items", iterator)


@model("async.__next__")
def async_generator_next(generator: Any) -> Any:
    found = try_advance(generator)
    return nothing() if is_a(found, "nothing") else pack(found[0])


@model("async_items.__step__")
def async_step(items: Any) -> Any:
    (iterator,) = fields(items)
    found = await_next(iterator)
    if is_a(found, "nothing"):
        stop()
    return pack(found[0], items)
