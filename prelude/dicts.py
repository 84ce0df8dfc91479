"""The methods and operators of dict, which its subclasses inherit."""

from typing import Any

from .comparisons import compare, equal, matches, unequal
from .constants import OPAQUE, SEQUENCES
from .counters import all_counts
from .default_dicts import new_default_dict
from .dict_table import (
    MOST_ENTRIES,
    NO_ENTRY,
    VALUE,
    add_entry,
    clone_entries,
    entry_count,
    entry_positions,
    expect_entries,
    find_entry,
    find_key,
    hash_at,
    hash_for_change,
    key_at,
    merge_entries,
    new_dict,
    note_reordering,
    previous_entry,
    put_entry,
    remove_entry,
    reset_dict,
    usable,
    value_at,
)
from .hashing import CUSTOM, key_hash, raise_key_error, raise_unpacked_key_error
from .iteration import MOST_ROUNDS
from .ordered_dicts import new_ordered_dict, same_order
from .primitives import (
    boxed,
    deep_copy,
    exported,
    fallback,
    fields,
    has_model,
    is_a,
    is_builtin,
    is_named,
    is_standalone,
    kept,
    keyword_names,
    length,
    library_member,
    load,
    may_hold,
    model,
    outline,
    pack,
    python_version,
    rarely,
    record,
    require,
    rising,
    set_length,
    take,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from .runtime import list_address
from .set_table import members, observe_order
from .standalone.rejection import wording
from .standalone.text import lookalike
from .table_runtime import pair_object, put_in_dict_object
from .tuples import find_in_tuple

# A value of these kinds may have a `keys` method that has no model.
UNKNOWN_MAPPING = "object known struct"


@model("dict.__new__")
def dict_display(count: int) -> Any:
    d = new_dict("dict", count)
    if count > 5:
        expect_entries(d, count)
    return d


@model("dict.__len__", "set.__len__")
def table_length(table: Any, /) -> Any:
    return table.used


@model("dict.__bool__", "set.__bool__")
def table_is_filled(table: Any) -> Any:
    return table.used != 0


@model("dict.__contains__")
def dict_contains(d: Any, key: Any) -> bool:
    return bool(find_key(d, key) >= 0)


def existing_entry(d: Any, key: Any, hashed: int) -> Any:
    position = find_entry(d, key, hashed)
    if rarely(position < 0):
        raise_key_error(key)
    return position


@model("dict.__getitem__")
def dict_item(d: Any, key: Any) -> Any:
    return value_at(d, existing_entry(d, key, key_hash(key)))


@model("dict.get")
def dict_get(d: Any, key: Any, default: Any = None, /) -> Any:
    position = find_key(d, key)
    return default if position < 0 else value_at(d, position)


@model("dict.__setitem__")
def set_dict_item(d: Any, key: Any, value: Any) -> None:
    key = kept(key)
    put_entry(d, key, kept(value), hash_for_change(d, key))


@model("dict.setdefault")
def dict_set_default(d: Any, key: Any, default: Any = None, /) -> Any:
    key = kept(key)
    hashed = key_hash(key)
    position = find_entry(d, key, hashed)
    if position >= 0:
        return value_at(d, position)
    default = kept(default)
    add_entry(d, key, default, hashed)
    return default


@model("dict.__delitem__")
def delete_dict_item(d: Any, key: Any) -> None:
    remove_entry(d, existing_entry(d, key, hash_for_change(d, key)))


@model("dict.pop")
def dict_pop(d: Any, key: Any, default: Any = ..., /) -> Any:
    # An empty dict does not even hash the key.
    is_empty = d.used == 0 and not is_named(d, "OrderedDict")
    position = NO_ENTRY if is_empty else find_entry(d, key, hash_for_change(d, key))
    if position >= 0:
        return tuple_at(remove_entry(d, position), VALUE)
    if is_a(default, "nothing"):
        if is_named(d, "OrderedDict"):
            raise_unpacked_key_error(key)
        raise_key_error(key)
    return default


@model("dict.popitem")
def dict_pop_last(d: Any, /) -> Any:
    require(d.used != 0, "KeyError", "popitem(): dictionary is empty")
    position = entry_count(previous_entry(d, MOST_ENTRIES))
    key, value, _ = remove_entry(d, position)
    set_length(d.entries, position)
    return key, value


@model("dict.clear")
def dict_clear(d: Any, /) -> None:
    for position in entry_positions(d):
        take(d.entries, position)
    set_length(d.entries, 0)
    reset_dict(d)
    if python_version() >= 312:
        note_reordering(d)


@model("dict.copy")
def dict_copy(d: Any, /) -> Any:
    result = new_dict("dict")
    if d.used != 0 and d.used >= usable(length(d.entries)) and not is_named(d, "OrderedDict"):
        clone_entries(result, d)
    else:
        merge_entries(result, d)
    return result


def add_pair(d: Any, item: Any, number: int) -> None:
    """Item `number` of an iterable of pairs."""
    if not is_a(item, SEQUENCES):
        is_unknown = is_a(item, "none bool int float object known") and not is_named(d, "OrderedDict")
        if is_standalone() and is_unknown and not is_a(item, OPAQUE):
            raise TypeError(wording("dict([None])").replace("#0", f"#{number}"))
        item = pair_object(item, number) if is_unknown else list(item)
    if rarely(len(item) != 2):
        if is_named(d, "OrderedDict"):
            require(len(item) < 2, "ValueError", "too many values to unpack (expected 2)")
            require(len(item) == 0, "ValueError", "need more than 1 value to unpack")
            require(False, "ValueError", "need more than 0 values to unpack")
        raise ValueError(
            f"dictionary update sequence element #{number} has length {len(item)}; 2 is required"
        )
    set_dict_item(d, item[0], item[1])


def add_keywords(d: Any, values: Any, start: int = 0) -> None:
    if start < tuple_length(values):
        set_dict_item(d, tuple_at(keyword_names(), start), tuple_at(values, start))
        add_keywords(d, values, start + 1)


def is_native_mapping(value: Any) -> bool:
    return is_a(value, "dict") or (is_a(value, "handle") and has_model(value, "keys"))


def add_all(d: Any, source: Any) -> None:
    """`source` is nothing, a native mapping or an iterable of pairs."""
    if is_a(source, "dict"):
        merge_entries(d, source)
    elif is_native_mapping(source):
        for key, value in source.items():
            set_dict_item(d, key, value)
    elif not is_a(source, "nothing"):
        for number, item in enumerate(source):
            add_pair(d, item, number)


@model("dict.update")
def dict_update(d: Any, source: Any = ..., /, **named: Any) -> None:
    if is_a(source, UNKNOWN_MAPPING):
        fallback()
    else:
        add_all(d, source)
        add_keywords(d, named)


@model("dict.__display_update__")
def dict_display_update(d: Any, source: Any) -> None:
    if is_native_mapping(source):
        add_all(d, source)
    else:
        fallback()


@model("builtins.dict")
def builtin_dict(source: Any = ..., /, **named: Any) -> Any:
    if is_a(source, UNKNOWN_MAPPING):
        return fallback()
    d = new_dict("dict")
    add_all(d, source)
    add_keywords(d, named)
    return d


@model("builtins.dict.__fold__")
def dict_begin(_self: Any) -> Any:
    return record("pairs", new_dict("dict"), True, rising(0, 0, MOST_ROUNDS))


@model("dict.update.__fold__")
def dict_update_begin(d: Any) -> Any:
    return record("pairs", d, False, rising(0, 0, MOST_ROUNDS))


@model("pairs.__feed__")
def pairs_feed(state: Any, item: Any) -> Any:
    d, is_new, number = fields(state)
    add_pair(d, item, number)
    return updated(state, d, is_new, rising(number + 1, 0, MOST_ROUNDS))


def fill_from_keys(d: Any, keys: Any, value: Any) -> Any:
    value = kept(value)
    # The keys of a table are not hashed again.
    if is_named(d, "dict") and is_a(keys, "set"):
        expect_entries(d, keys.used)
        observe_order(keys)
        for key, hashed in members(keys):
            put_entry(d, key, value, hashed)
    elif is_named(d, "dict") and is_named(keys, "dict"):
        expect_entries(d, keys.used)
        for position in entry_positions(keys):
            put_entry(d, key_at(keys, position), value, hash_at(keys, position))
    else:
        for key in keys:
            set_dict_item(d, key, value)
    return d


@model("builtins.dict.fromkeys")
def dict_from_keys(keys: Any, value: Any = None, /) -> Any:
    return fallback() if is_a(keys, OPAQUE) else fill_from_keys(new_dict("dict"), keys, value)


@model("dict.__or__")
def dict_union(d: Any, other: Any) -> Any:
    if not is_a(other, "dict"):
        return fallback()
    # A subclass on the right goes first, and its result is of that class.
    if is_named(d, "dict") or is_named(d, "Counter"):
        if is_named(other, "defaultdict") or is_named(other, "OrderedDict"):
            result = empty_dict_like(other)
            merge_entries(result, d)
        else:
            result = dict_copy(d)
    else:
        result = d.copy()
    merge_entries(result, other)
    return result


def empty_dict_like(d: Any) -> Any:
    if is_named(d, "defaultdict"):
        return new_default_dict(d.factory)
    return new_ordered_dict() if is_named(d, "OrderedDict") else new_dict("Counter")


@model("defaultdict.copy", "OrderedDict.copy", "Counter.copy")
def subclass_copy(d: Any, /) -> Any:
    result = empty_dict_like(d)
    merge_entries(result, d)
    return result


@model("dict.__ior__")
def dict_union_in_place(d: Any, source: Any) -> Any:
    if is_a(source, UNKNOWN_MAPPING):
        return fallback()
    add_all(d, source)
    return d


@outline
def same_entries(a: Any, b: Any) -> bool:
    if a.used != b.used:
        return False
    for position in entry_positions(a):
        value = value_at(a, position)
        other = find_entry(b, key_at(a, position), hash_at(a, position))
        if other < 0 or not matches(value, value_at(b, other)):
            return False
    return True


def dicts_equal(a: Any, b: Any) -> bool:
    if is_named(a, "Counter") and is_named(b, "Counter"):
        return all_counts(a, b, equal)
    if not same_entries(a, b):
        return False
    return not (is_named(a, "OrderedDict") and is_named(b, "OrderedDict")) or same_order(a, b)


@model("dict.__eq__")
def dict_eq(d: Any, other: Any) -> Any:
    return dicts_equal(d, other) if is_a(other, "dict") else compare(d, other, equal)


@model("dict.__ne__")
def dict_ne(d: Any, other: Any) -> Any:
    return not dicts_equal(d, other) if is_a(other, "dict") else compare(d, other, unequal)


def matched_values(d: Any, keys: Any, start: int) -> Any:
    """Packed, or None if a key is missing. A `__missing__` method is not asked."""
    if start == tuple_length(keys):
        return pack()
    key = tuple_at(keys, start)
    if rarely(find_in_tuple(keys, key, 0) < start):
        raise ValueError(f"mapping pattern checks duplicate key ({key!r})")
    position = find_key(d, key)
    if position < 0:
        return None
    rest = matched_values(d, keys, start + 1)
    return None if rest is None else tuple_join(pack(value_at(d, position)), rest)


@model("dict.__match_keys__")
def match_keys(d: Any, keys: Any) -> Any:
    return matched_values(d, keys, 0) if is_a(keys, "tuple") and not may_hold(keys, CUSTOM) else fallback()


def dict_class(d: Any) -> Any:
    if is_named(d, "dict"):
        return dict
    if is_named(d, "defaultdict"):
        return library_member("collections.defaultdict")
    return library_member("collections.Counter" if is_named(d, "Counter") else "collections.OrderedDict")


def is_dict_subclass(cls: Any) -> bool:
    return (
        is_builtin(cls, "collections.defaultdict")
        or is_builtin(cls, "collections.Counter")
        or is_builtin(cls, "collections.OrderedDict")
    )


def empty_dict_object(d: Any) -> Any:
    cls = boxed(dict_class(d))
    return cls(d.factory) if is_named(d, "defaultdict") else cls()


@model("dict.__copy__")
@outline
def dict_to_object(d: Any, deep: bool) -> Any:
    if is_standalone() and deep:
        return lookalike(d)
    result = empty_dict_object(d)
    for position in entry_positions(d):
        key, value, _ = load(d.entries, position)
        if deep:
            put_in_dict_object(result, deep_copy(key), deep_copy(value), hash_at(d, position))
        else:
            put_in_dict_object(result, key, value, hash_at(d, position))
    return result


@model("dict.__export__")
@outline
def export_dict(d: Any, memo: Any) -> Any:
    if memo is not None and list_address(d) in memo:
        return memo[list_address(d)]
    result = empty_dict_object(d)
    if memo is not None:
        memo[list_address(d)] = result
    for position in entry_positions(d):
        key, value, _ = load(d.entries, position)
        put_in_dict_object(result, exported(key, memo), exported(value, memo), hash_at(d, position))
    return result
