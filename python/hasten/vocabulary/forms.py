"""A form is an annotation, reduced to what the vocabulary acts on: a head and its arguments.

| Head | Arguments |
|-|-|
| object, None, bool, int, float, str, bytes, complex | |
| single | (a float that a buffer holds in 32 bits) |
| width | its name, its lowest and its highest value |
| list, set, frozenset, dict, tuple, union, Buffer, a collection's name | forms |
| tuples | the form of each item of a `tuple[T, ...]` |
| range, length | a form, then the two ends or the length |
| class | the class |
| dataclass | that or a named tuple's class, then the name and the form of each field in turn |
| custom | a form, and a function that says what else is wrong with a value |
| refused | the annotation, which no test of a value can establish |

Compiled code has forms as constant strings, with "?" for the last two: see src/lower/type_forms.h.
"""

from __future__ import annotations

import sys
import types
import typing
from collections.abc import Callable
from typing import Any

from . import markers

_SCALARS = (bool, int, float, str, bytes, complex)
_CONTAINERS: dict[type, int] = {list: 1, set: 1, frozenset: 1, dict: 2}


class Form:
    __slots__ = ("arguments", "head")

    def __init__(self, head: str, *arguments: Any) -> None:
        self.head = head
        self.arguments = arguments


ANYTHING = Form("object")


def is_own_class(cls: type) -> bool:
    return cls.__module__.startswith(__name__.removesuffix("forms"))


def form_of(annotation: Any, open_classes: dict[type, Form] | None = None) -> Form:
    """`open_classes` has those whose fields are being read, which a field may name again."""
    open_classes = {} if open_classes is None else open_classes
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)

    def inner(part: Any) -> Form:
        return form_of(part, open_classes)

    if annotation is None or annotation is types.NoneType:
        return Form("None")
    if annotation is Any or annotation is object:
        return ANYTHING
    if origin is typing.Annotated:
        form = inner(arguments[0])
        for item in arguments[1:]:
            form = _refined(form, item, annotation)
        return form
    if origin is typing.Union or origin is types.UnionType:
        # An alias that `type` made may stand for a union itself.
        choices = [form.arguments if form.head == "union" else (form,) for form in map(inner, arguments)]
        return Form("union", *(choice for some in choices for choice in some))
    if origin is typing.Literal:
        return Form("custom", ANYTHING, _Among(arguments))
    if type(annotation).__name__ == "TypeAliasType":
        return _aliased(annotation, open_classes)
    if isinstance(annotation, typing.NewType):
        return inner(annotation.__supertype__)
    if not isinstance(origin, type):
        return Form("refused", annotation)
    if origin is tuple:
        if annotation is tuple or annotation is typing.Tuple or arguments[1:] == (...,):  # noqa: UP006
            return Form("tuples", inner(arguments[0]) if arguments else ANYTHING)
        return Form("tuple", *map(inner, arguments))
    if origin in _SCALARS:
        return Form(origin.__name__)
    if origin in _CONTAINERS or "_kind" in vars(origin) and is_own_class(origin):
        count = _CONTAINERS.get(origin) or (2 if origin.__name__.endswith("Map") else 1)
        return Form(origin.__name__, *[*map(inner, arguments), ANYTHING, ANYTHING][:count])
    return _class_form(origin, annotation, open_classes)


def _aliased(alias: Any, open_classes: dict[type, Form]) -> Form:
    if alias not in open_classes:
        form = open_classes[alias] = Form("object")
        meaning = form_of(alias.__value__, open_classes)
        form.head, form.arguments = meaning.head, meaning.arguments
    return open_classes[alias]


def _class_form(cls: type, annotation: Any, open_classes: dict[type, Form]) -> Form:
    if cls in open_classes:
        return open_classes[cls]
    if cls is markers.Tensor:
        return Form("custom", ANYTHING, _lacks_tensor_attributes)
    if typing.is_typeddict(cls):
        fields = TypedFields(cls)
        form = open_classes[cls] = Form("custom", Form("dict", ANYTHING, ANYTHING), fields)
        fields.forms = {name: form_of(hint, open_classes) for name, hint in _hints(cls).items()}
        return form
    if (names := _field_names(cls)) is not None:
        form = open_classes[cls] = Form("dataclass", cls)
        hints = _hints(cls)
        for name in names:
            hint = hints.get(name, Any)
            form.arguments += (
                name,
                ANYTHING if type(hint) is typing.TypeVar else form_of(hint, open_classes),
            )
        return form
    is_abstract = cls.__module__ == "collections.abc" or getattr(cls, "_is_protocol", False)
    return Form("refused", annotation) if is_abstract or cls is not annotation else Form("class", cls)


def _field_names(cls: type) -> list[str] | None:
    """None unless it is a dataclass or a named tuple."""
    if "__dataclass_fields__" in dir(cls):
        return [field.name for field in sys.modules["dataclasses"].fields(cls)]
    names = getattr(cls, "_fields", None) if issubclass(cls, tuple) else None
    return None if names is None else list(names)


def _hints(cls: type) -> dict[str, Any]:
    try:
        hints = typing.get_type_hints(cls, include_extras=True)
    except NameError:
        # A collection may be declared before a class that its items' fields name. Such text is refused.
        return {name: "?" for base in cls.__mro__ for name in getattr(base, "__annotations__", ())}
    wrappers = typing.Required, typing.NotRequired
    return {
        name: typing.get_args(hint)[0] if typing.get_origin(hint) in wrappers else hint
        for name, hint in hints.items()
    }


def _refined(form: Form, item: object, annotation: Any) -> Form:
    if item is markers.Contiguous or item is markers.NoAlias:
        item = item()
    match item:
        case markers.IntWidth():
            return Form("width", item.name, item.low, item.high)
        case markers.FloatFormat(name="float32"):
            return Form("single")
        case markers.Elements():
            return Form("Buffer", form_of(item.element))
        case markers.Range():
            return Form("range", form, item.low, item.high)
        case markers.Length():
            return Form("length", form, item.size)
        case markers.Shape() | markers.DType() | markers.Contiguous():
            return Form("custom", form, _Layout(item))
        case markers.Ownership() | markers.NoAlias():
            return Form("custom", form, Form("refused", annotation))
    return form


def refusal_in(form: Form, seen: set[Form]) -> object:
    """The first annotation within the form that cannot be tested, or None."""
    if form.head == "refused":
        return form.arguments[0]
    seen.add(form)
    parts = list(form.arguments)
    if form.head == "custom" and isinstance(parts[1], TypedFields):
        parts += parts[1].forms.values()
    refusals = (refusal_in(part, seen) for part in parts if isinstance(part, Form) and part not in seen)
    return next((refusal for refusal in refusals if refusal is not None), None)


def _lacks_tensor_attributes(value: object) -> str | None:
    is_tensor = hasattr(value, "shape") and hasattr(value, "dtype")
    return None if is_tensor else f": expected a tensor, not {type(value).__name__}"


class _Among:
    def __init__(self, choices: tuple[object, ...]) -> None:
        self.choices = choices

    def __call__(self, value: object) -> str | None:
        fits = any(type(value) is type(choice) and value == choice for choice in self.choices)
        return None if fits else f": expected one of {', '.join(map(repr, self.choices))}, not {value!r}"


class _Layout:
    def __init__(self, wanted: markers.Metadata) -> None:
        self.wanted = wanted

    def __call__(self, value: Any) -> str | None:
        wanted = self.wanted
        if isinstance(wanted, markers.Shape):
            shape = tuple(getattr(value, "shape", ()))
            symbols: dict[str, int] = {}
            fits = len(shape) == len(wanted.dims) and all(
                size == (symbols.setdefault(dim, size) if isinstance(dim, str) else dim)
                for dim, size in zip(wanted.dims, shape, strict=True)
            )
            return None if fits else f": expected the shape {wanted.dims}, not {shape}"
        if isinstance(wanted, markers.DType):
            name = markers.dtype_name(getattr(value, "dtype", None))
            return None if name == wanted.name else f": expected the dtype {wanted.name}, not {name}"
        return None if _is_contiguous(value) else ": expected contiguous memory"


def _is_contiguous(value: Any) -> bool:
    if hasattr(value, "is_contiguous"):
        return bool(value.is_contiguous())
    try:
        return memoryview(value).c_contiguous
    except TypeError:
        return False


class TypedFields:
    """The keys of a TypedDict."""

    def __init__(self, cls: Any) -> None:
        self.required: frozenset[str] = cls.__required_keys__
        self.forms: dict[str, Form] = {}

    def __call__(self, value: dict[str, object]) -> str | None:
        from .portable.checking import flaw_in

        for name, form in self.forms.items():
            if name not in value and name in self.required:
                return f": the key {name!r} is missing"
            if name in value and (flaw := flaw_in(form, value[name])) is not None:
                return f"[{name!r}]{flaw}"
        return None


def _unchanged(value: object) -> object:
    return value


def converter_for(form: Form) -> Callable[[Any], Any]:
    """What a collection does to a value that it stores. prelude/vocabulary/primitives.py does the same."""
    while form.head in ("range", "length", "custom"):
        refinement, form = form, form.arguments[0]
        if refinement.head == "length" and form.head == "tuples" and isinstance(refinement.arguments[1], int):
            return _TupleConverter([converter_for(form.arguments[0])] * refinement.arguments[1])
    if form.head == "tuple":
        return _TupleConverter([converter_for(part) for part in form.arguments])
    return {"int": int, "width": int, "float": float, "single": float, "bool": bool}.get(
        form.head, _unchanged
    )


class _TupleConverter:
    def __init__(self, converters: list[Callable[[Any], Any]]) -> None:
        self.converters = converters

    def __call__(self, value: Any) -> tuple[object, ...]:
        if len(value) != len(self.converters):
            raise ValueError("the tuple has another length than the collection's")
        return tuple([convert(value[index]) for index, convert in enumerate(self.converters)])
