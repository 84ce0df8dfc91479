"""The functions that take a type in brackets, as in `check[int](value)`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from .forms import Form, form_of, refusal_in
from .portable.checking import require_form
from .portable.scanning import line_as, tokens_as, zeroed_buffer


class _TypedFunction:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._name = name
        self._function = function
        self._typed: dict[object, Callable[..., Any]] = {}

    def __repr__(self) -> str:
        return f"hasten.{self._name}"

    def __call__(self, *_arguments: object) -> Any:
        raise TypeError(f"{self!r} needs a type, as in {self!r}[int]")

    def __getitem__(self, annotation: object) -> Callable[..., Any]:
        # Two unions are equal whatever the order of their members, which a message shows.
        key = annotation if type(annotation) is type else (annotation, repr(annotation))
        try:
            return self._typed[key]
        except (KeyError, TypeError) as miss:
            can_keep = isinstance(miss, KeyError)
        typed = partial(self._function, self._form(annotation))
        if can_keep:
            self._typed[key] = typed
        return typed

    def _form(self, annotation: object) -> Form:
        return form_of(annotation)


class _Check(_TypedFunction):
    def _form(self, annotation: object) -> Form:
        form = form_of(annotation)
        if (refused := refusal_in(form, set())) is not None:
            raise TypeError(f"{self!r} cannot tell whether a value is {refused!r}")
        return form


def _assumed(_form: Form, value: object, /) -> object:
    return value


check = _Check("check", require_form)
assume = _TypedFunction("assume", _assumed)
input = _TypedFunction("input", line_as)
scan = _TypedFunction("scan", tokens_as)
buffer = _TypedFunction("buffer", zeroed_buffer)
