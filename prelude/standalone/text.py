"""`str`, `repr` and formats, of whatever showing.py can show."""

from typing import Any

from ..constants import BYTES, NUMBERS, TEXT
from ..counters import commonest_first, entry_items
from ..dict_views import viewed
from ..primitives import (
    enum_members,
    fallback,
    fields,
    has_model,
    is_a,
    is_class,
    is_named,
    is_record,
    model,
    outline,
    pack,
    python_version,
    tuple_at,
    tuple_length,
)
from ..ranges import as_index
from ..runtime import bytes_from_list
from ..showing import (
    format_of,
    guarded_repr,
    repr_of,
    repr_of_dict,
    show_dict,
    show_list,
    shown_items,
    str_of,
)
from ..strings import code_point_at
from ..text_runtime import format_int, format_str
from .byte_strings import any_decoded
from .rejection import raise_as_for_none, wording
from .runtime import builtin_name, escaped_text, new_lookalike, object_repr, replaced_name


@model("standalone.builtins.str")
def str_of_anything(object: Any = "", encoding: Any = ..., errors: Any = ...) -> Any:
    if is_a(encoding, "nothing") and is_a(errors, "nothing"):
        return str_of(object)
    if not is_a(object, BYTES):
        return fallback()
    return any_decoded(
        object,
        "utf-8" if is_a(encoding, "nothing") else encoding,
        "strict" if is_a(errors, "nothing") else errors,
    )


@model("standalone.builtins.repr")
def repr_of_anything(value: Any, /) -> Any:
    return repr_of(value)


@model("standalone.builtins.ascii")
def ascii_of_anything(value: Any, /) -> Any:
    return escaped_text(repr_of(value))


@model("standalone.builtins.format")
def format_anything(value: Any, spec: Any = None, /) -> Any:
    return format_of(value, spec) if is_a(spec, "none char str") else fallback()


@model("standalone.*.__field__")
def field_of_anything(value: Any, conversion: int, spec: Any) -> Any:
    if conversion == 0:
        return format_of(value, spec)
    text = (
        str_of(value)
        if conversion == ord("s")
        else repr_of(value)
        if conversion == ord("r")
        else ascii(value)
    )
    return text if spec is None else format_str(text, spec, False)


@model("standalone.builtins.hex", "standalone.builtins.oct", "standalone.builtins.bin")
def digits_of_anything(value: Any, /) -> Any:
    name = replaced_name()
    return format_int(as_index(value), "#x" if name == "hex" else "#o" if name == "oct" else "#b", False)


@model("standalone.builtins.ord")
def code_of_anything(text: Any, /) -> Any:
    if not is_a(text, "char str bytes bytearray"):
        raise_as_for_none("ord(None)", text)
    if len(text) != 1:
        raise TypeError(wording("ord('@' * 77)").replace("77", str(len(text))))
    return code_point_at(text, 0) if is_a(text, TEXT) else text[0]


# ---- What only CPython shows elsewhere


def all_are_numbers(counter: Any) -> bool:
    """Only then can its entries be put in order."""
    for _, count in entry_items(counter):
        if not is_a(count, NUMBERS):
            return False
    return True


def show_deque(d: Any) -> Any:
    return f"deque([{shown_items(list(d))}]" + (")" if d.limit is None else f", maxlen={d.limit})")


def show_counter(counter: Any) -> Any:
    entries = commonest_first(counter) if all_are_numbers(counter) else list(entry_items(counter))
    shown_entries = ", ".join([repr_of(key) + ": " + repr_of(count) for key, count in entries])
    return "Counter({" + shown_entries + "})" if counter else "Counter()"


def show_ordered_dict(d: Any) -> Any:
    if not d:
        return "OrderedDict()"
    return f"OrderedDict({show_dict(d) if python_version() >= 312 else show_list(list(d.items()))})"


@outline
def repr_of_table(table: Any) -> Any:
    if is_named(table, "frozenset"):
        return "frozenset({" + shown_items(list(table)) + "})" if table else "frozenset()"
    if is_named(table, "deque"):
        return guarded_repr(table, show_deque, "[...]")
    if is_named(table, "defaultdict"):
        return f"defaultdict({repr_of(table.factory)}, {repr_of_dict(table)})"
    return guarded_repr(table, show_counter if is_named(table, "Counter") else show_ordered_dict, "...")


def view_name(view: Any) -> Any:
    name = (
        "dict_keys"
        if is_record(view, "dict_keys")
        else "dict_items"
        if is_record(view, "dict_items")
        else "dict_values"
    )
    return "o" + name if is_named(viewed(view), "OrderedDict") else name


def is_view(value: Any) -> bool:
    return is_record(value, "dict_keys") or is_record(value, "dict_items") or is_record(value, "dict_values")


def repr_of_bytearray(data: Any) -> Any:
    text = object_repr(bytes_from_list(data))
    if python_version() >= 315:
        return f"bytearray({text})"
    # Unlike bytes, it escapes a single quote even between double ones.
    return "bytearray(" + (text.replace("'", "\\'") if text[1] == '"' else text) + ")"


def repr_of_collection(value: Any) -> Any:
    """None unless it is one of those that only CPython shows elsewhere."""
    if is_a(value, "dict"):
        return repr_of_table(value)
    if is_a(value, "set"):
        return repr_of_table(value)
    if is_named(value, "deque"):
        return repr_of_table(value)
    if is_a(value, "bytearray"):
        return repr_of_bytearray(value)
    if is_named(value, "array"):
        return f"array('{value.code}', {show_list(value.items)})" if value else f"array('{value.code}')"
    if is_view(value):
        return f"{view_name(value)}({show_list(list(value))})"
    if is_record(value, "range"):
        start, end, step = fields(value)
        return f"range({start}, {end})" if step == 1 else f"range({start}, {end}, {step})"
    if is_a(value, "record") and has_model(value, "__repr__"):
        return value.__repr__()
    return repr_of_class(value, 0) if is_a(value, "known") else None


def repr_of_class(cls: Any, start: int) -> Any:
    """For one of the program's, and the builtin ones that have models. A variable may hold any of those."""
    if is_class(cls) and tuple_length(enum_members(cls)) == 0:
        return f"<class '{cls.__module__}.{cls.__qualname__}'>"
    classes = pack(int, float, str, bool, bytes, list, tuple, dict, set, frozenset, complex, bytearray, range)
    if start == tuple_length(classes):
        return None
    candidate = tuple_at(classes, start)
    return f"<class '{builtin_name(candidate)}'>" if cls is candidate else repr_of_class(cls, start + 1)


def lookalike(value: Any) -> Any:
    """An object for an exception to hold, which can only be shown."""
    return new_lookalike(repr_of(value))
