"""Generators, and the iterators that the program keeps in variables."""

from typing import Any, NoReturn

from .primitives import (
    apply_or_stop,
    boxed,
    cursor,
    fallback,
    fields,
    generator_result,
    has_method,
    has_model,
    is_a,
    is_function_value,
    is_iterator,
    is_record,
    is_standalone,
    may_hold_itself,
    model,
    nothing,
    outline,
    pack,
    poll,
    record,
    reraise,
    resume,
    resume_is_over,
    stop,
    try_advance,
    updated,
)
from .standalone.iterators import exception_to_throw


@model("generator.__step__")
def generator_step(generator: Any) -> Any:
    poll()
    item = resume(generator, None, None)
    if is_a(item, "nothing"):
        # Only the first StopIteration carries the result.
        generator_result(generator)
        stop()
    return pack(item, generator)


def raise_stop_iteration(result: Any) -> NoReturn:
    if result is None:
        raise StopIteration
    raise StopIteration(result)


@model("generator.send")
def generator_send(generator: Any, value: Any, /) -> Any:
    item = resume(generator, value, None)
    if is_a(item, "nothing"):
        raise_stop_iteration(generator_result(generator))
    return item


@model("generator.throw")
def generator_throw(generator: Any, error: Any, /) -> Any:
    error = as_exception(error)
    if resume_is_over(generator):
        reraise(error)
    item = resume(generator, None, error)
    if is_a(item, "nothing"):
        raise_stop_iteration(generator_result(generator))
    return item


def as_exception(error: Any) -> Any:
    if is_standalone():
        return exception_to_throw(error)
    error = boxed(error)
    if isinstance(error, type) and issubclass(error, BaseException):
        return error()
    if not isinstance(error, BaseException):
        name = type(error).__name__
        raise TypeError(f"exceptions must be classes or instances deriving from BaseException, not {name}")
    return error


@model("generator.close")
def generator_close(generator: Any, /) -> None:
    resume(generator, nothing(), None)


@model("generator.__bool__", "closure.__bool__", "kept.__bool__")
def is_always_true(_value: Any) -> bool:
    return True


def is_stateless(state: Any) -> bool:
    """True for an iterator whose progress is all in its sources."""
    return is_record(state, "zip") or is_record(state, "map") or is_record(state, "filter")


def asks_again(state: Any) -> bool:
    """True for an iterator that has no end of its own. The rest stay at theirs, even if a list grows."""
    return (
        is_stateless(state)
        or is_record(state, "enumerate")
        or is_record(state, "accumulate")
        or is_record(state, "starmap")
        or is_record(state, "dropwhile")
        or is_record(state, "compress")
        # It still notices a change.
        or is_record(state, "deque_iterator")
    )


def take_kept(kept: Any) -> Any:
    """The next item, packed, or nothing.

    A `__keep_up__` model stores what has to remain if the step raises, and gives the state to advance.
    """
    state = kept.state
    if is_a(state, "nothing"):
        return nothing()
    # What that model gives has no object, so it must not share a variable with one.
    keeps_up = not is_stateless(state) and has_model(state, "__keep_up__")
    found = try_advance(state.__keep_up__(kept)) if keeps_up else try_advance(state)
    if is_a(found, "nothing"):
        if not asks_again(state):
            kept.state = nothing()
        return nothing()
    if not is_stateless(state):
        kept.state = found[1]
    return pack(found[0])


@outline
def take_nested(kept: Any) -> Any:
    return take_kept(kept)


@model("kept.__step__")
def kept_step(kept: Any) -> Any:
    # After `it = map(f, it)` in a loop, the source of one is another like it.
    found = take_nested(kept) if may_hold_itself(kept) else take_kept(kept)
    if is_a(found, "nothing"):
        stop()
    return pack(found[0], kept)


@model("builtins.iter")
def builtin_iter(iterable: Any, /) -> Any:
    return cursor(iterable)


@model("builtins.next")
def builtin_next(source: Any, default: Any = ..., /) -> Any:
    if is_a(source, "generator") and is_a(default, "nothing"):
        return generator_send(source, None)
    if is_a(source, "struct") and has_method(source, "__next__") and is_a(default, "nothing"):
        return source.__next__()
    if not is_iterator(source):
        return fallback()
    found = try_advance(source)
    if not is_a(found, "nothing"):
        return found[0]
    if is_a(default, "nothing"):
        raise StopIteration
    return default


@model("struct.__step__")
def instance_step(instance: Any) -> Any:
    return pack(apply_or_stop(next_of_instance, pack(instance)), instance)


def next_of_instance(instance: Any) -> Any:
    return instance.__next__()


@model("builtins.next.__fold__")
def next_begin(_self: Any) -> Any:
    return record("first", nothing())


@model("first.__feed__")
def first_feed(state: Any, item: Any) -> Any:
    return updated(state, item)


@model("first.__done__")
def first_done(_state: Any) -> bool:
    return True


@model("first.__result__")
def first_result(state: Any) -> Any:
    (item,) = fields(state)
    if is_a(item, "nothing"):
        raise StopIteration
    return item


@model("functools.wraps")
def wraps_begin(wrapped: Any, /) -> Any:
    return record("wraps", wrapped) if is_function_value(wrapped) else fallback()


@model("wraps.__call__")
def wraps_call(_wraps: Any, wrapper: Any, /) -> Any:
    # Reading any of the attributes that it copies makes the closure a real function.
    return wrapper if is_a(wrapper, "closure") else fallback()
