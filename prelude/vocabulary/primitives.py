"""What `hasten.vocabulary.portable` stands on when compiled. Its twin for CPython documents each name."""

from typing import Any

from hasten.vocabulary.portable.zeros import item_form_of, unrefined

from ..comparisons import PLAIN
from ..primitives import (
    advance,
    apply,
    arguments_of,
    boxed,
    class_has,
    composed_form,
    cursor,
    fallback,
    fields,
    handle_name,
    has_field,
    has_model,
    head_of,
    is_a,
    is_named,
    is_record,
    is_standalone,
    iterator,
    library_member,
    model,
    new_native,
    new_tuple,
    pack,
    rarely,
    record,
    require,
    rising,
    runtime,
    stop,
    trust,
    tuple_join,
    updated,
    vocabulary_member,
)
from ..runtime import I64, Object
from ..set_algebra import is_set_like
from ..standalone.scanning import scan_has_token, scanned_int, scanned_line, scanned_token

KEYS_CHANGED = "the keys changed during iteration"

# ---- The standard library


def array(code: str, items: Any) -> Any:
    return library_member("array.array")(code, items)


def deque() -> Any:
    return library_member("collections.deque")()


def count_below(items: Any, key: Any) -> Any:
    return library_member("bisect.bisect_left")(items, key)


def count_up_to(items: Any, key: Any) -> Any:
    return library_member("bisect.bisect_right")(items, key)


def heapify(items: Any) -> None:
    library_member("heapq.heapify")(items)


def heappush(items: Any, item: Any) -> None:
    library_member("heapq.heappush")(items, item)


def heappop(items: Any) -> Any:
    return library_member("heapq.heappop")(items)


def heappushpop(items: Any, item: Any) -> Any:
    return library_member("heapq.heappushpop")(items, item)


def heapreplace(items: Any, item: Any) -> Any:
    return library_member("heapq.heapreplace")(items, item)


# ---- Standard input. Python refills the buffer, and words each error.


@runtime("hasten_has_pending_token", "native")
def has_pending_token(pending: Object) -> bool: ...


@runtime("hasten_take_pending_int", "native")
def take_pending_int(pending: Object) -> I64: ...


@runtime("hasten_take_pending_token", "native", "fails")
def take_pending_token(pending: Object, decodes: bool) -> Object: ...


@runtime("hasten_take_pending_line", "native", "fails")
def take_pending_line(pending: Object) -> Object: ...


def has_token() -> Any:
    if is_standalone():
        return scan_has_token()
    if rarely(not has_pending_token(vocabulary_member("_pending"))):
        return trust(vocabulary_member("_has_token")(), "bool")
    return True


def next_int() -> int:
    if is_standalone():
        return scanned_int()
    number = take_pending_int(vocabulary_member("_pending"))
    if rarely(number == -(2**63)):
        return rising(trust(vocabulary_member("_next_int")(), "int"), -(2**63), 2**63 - 1)
    return number


def next_token() -> Any:
    if is_standalone():
        return scanned_token()
    token = take_pending_token(vocabulary_member("_pending"), False)
    return trust(vocabulary_member("_next_token")() if rarely(token is None) else token, "bytes")


def next_text() -> Any:
    if is_standalone():
        return scanned_token().decode("utf-8", "surrogateescape")
    text = take_pending_token(vocabulary_member("_pending"), True)
    return trust(vocabulary_member("_next_text")() if rarely(text is None) else text, "str")


def next_line() -> Any:
    if is_standalone():
        return scanned_line()
    line = take_pending_line(vocabulary_member("_pending"))
    return trust(vocabulary_member("_next_line")() if rarely(line is None) else line, "str")


# ---- Values


def is_given(argument: Any) -> bool:
    return not is_a(argument, "nothing") and not (is_a(argument, "object") and argument is ...)


def for_each_of(items: Any, action: Any, target: Any, start: int = 0) -> None:
    if start < len(items):
        action(target, items[start])
        for_each_of(items, action, target, start + 1)


def repeated_form(form: str, count: int) -> str:
    return composed_form("tuple", packed_copies(form, count))


def packed_copies(item: Any, count: int) -> Any:
    return pack() if count == 0 else tuple_join(pack(item), packed_copies(item, count - 1))


def class_name_of(value: Any) -> Any:
    if value is None:
        return "NoneType"
    if is_a(value, "handle") and has_model(value, "__len__"):
        return head_of(handle_name(value))
    return trust(type(value).__name__, "str")


def made_from_fields(cls: Any, values: Any) -> Any:
    return apply(cls, values)


def type_code_of(value: Any) -> Any:
    if is_named(value, "array"):
        return "q" if value.code == "l" else "Q" if value.code == "L" else value.code
    if is_a(value, "object"):
        return trust(vocabulary_member("_type_code_of")(value), "str")
    return "B" if is_a(value, "bytes bytearray") else ""


def new_view(kind: str, table: Any) -> Any:
    return record(kind, table)


def acts_as_set(value: Any) -> bool:
    return is_set_like(value) or is_record(value, "MapKeys") or is_record(value, "MapItems")


def is_count(source: Any) -> Any:
    if is_a(source, "object known"):
        return trust(vocabulary_member("_is_count")(source), "bool")
    if is_a(source, "struct"):
        return class_has(source, "__index__") and not class_has(source, "__iter__")
    return is_a(source, "bool int")


def is_slice(index: Any) -> bool:
    return is_a(index, "object") and rarely(type(index) is slice)


def pairs_in(source: Any) -> Any:
    has_items = hasattr(source, "items") if is_a(source, "object struct") else has_model(source, "items")
    return source.items() if has_items else source


# ---- Collections. The name of one's handle is its kind and its stored form, as in "HashMap[float]".


def stored_form(refined: Any) -> Any:
    """Only as much of a form as converting takes, so that collections which convert alike can meet."""
    form: Any = unrefined(refined)
    head = head_of(form)
    if head == "tuple":
        return composed_form(head, stored_forms(arguments_of(form), 0))
    if head == "length":
        return form
    if head == "int" or head == "width":
        return "int"
    if head == "float" or head == "single":
        return "float"
    return head if head == "bool" else "object"


def stored_forms(forms: Any, start: int) -> Any:
    if start == len(forms):
        return pack()
    return tuple_join(pack(stored_form(forms[start])), stored_forms(forms, start + 1))


def converted_to(form: Any, value: Any) -> Any:
    if form == "int":
        return int(value)
    if form == "float":
        return float(value)
    if form == "bool":
        return bool(value)
    if form == "object":
        return value
    forms = arguments_of(form)
    size = forms[1] if head_of(form) == "length" else len(forms)
    require(len(value) == size, "ValueError", "the tuple has another length than the collection's")
    if head_of(form) == "length":
        item_form = stored_form(item_form_of(form))
        return tuple([converted_to(item_form, value[index]) for index in range(size)])
    return new_tuple(each_converted_to(forms, value, 0))


def each_converted_to(forms: Any, items: Any, start: int) -> Any:
    if start == len(forms):
        return pack()
    return tuple_join(
        pack(converted_to(forms[start], items[start])), each_converted_to(forms, items, start + 1)
    )


def kind_of(collection: Any) -> str:
    return head_of(handle_name(collection))


def is_kind(value: Any, kind: str) -> Any:
    if is_a(value, "object"):
        return trust(boxed(isinstance)(value, vocabulary_member(kind)), "bool")
    return is_a(value, "handle") and kind_of(value) == kind


def blank_collection(kind: str, form: str) -> Any:
    converts = kind != "HashSet" and kind != "TreeSet"
    return new_native("handle", composed_form(kind, pack(stored_form(form) if converts else "object")))


def blank_like(collection: Any, kind: str) -> Any:
    return new_native("handle", composed_form(kind, arguments_of(handle_name(collection))))


def not_equal_to(other: Any) -> Any:
    return False if is_a(other, PLAIN) or is_a(other, "handle") else fallback()


def not_supported() -> Any:
    return fallback()


def unchanging(owner: Any, items: Any) -> Any:
    return iterator("unchanging", owner, owner._version, cursor(items))


@model("unchanging.__step__")
def unchanging_step(state: Any) -> Any:
    owner, version, source = fields(state)
    require(owner._version == version, "RuntimeError", KEYS_CHANGED)
    item, source = advance(source)
    return pack(item, updated(state, owner, version, source))


def walk(owner: Any, step: Any, item_at: Any, at: Any) -> Any:
    return iterator(
        "walk", owner, owner._version if has_field(owner, "_version") else None, step, item_at, at
    )


@model("walk.__step__")
def walk_step(state: Any) -> Any:
    owner, version, step, item_at, at = fields(state)
    require(version is None or owner._version == version, "RuntimeError", KEYS_CHANGED)
    at = step(owner, at)
    if at is None:
        stop()
    return pack(item_at(owner, at), updated(state, owner, version, step, item_at, at))
