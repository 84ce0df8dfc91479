"""`re`. CPython does the matching, and the pattern gives the results their types.

A "Pattern" or a "Match" is the real object, an empty text of the pattern's kind, and the number of its groups
or -1. Neither can change, so CPython may have them at any time.
"""

from typing import Any

from .constants import LONGEST, TEXT
from .list_changes import append
from .primitives import (
    advance,
    boxed,
    cursor,
    fallback,
    fields,
    group_count,
    is_a,
    is_constant,
    is_record,
    iterator,
    model,
    new_list,
    new_tuple,
    pack,
    rising,
    trust,
    tuple_join,
    tuple_length,
    updated,
    value_record,
)
from .runtime import get_item_at

# More groups than this are left in their tuple.
MOST_GROUPS = 12


def is_pattern(value: Any) -> bool:
    return is_a(value, "char str bytes") or is_record(value, "Pattern")


def pattern_facts(pattern: Any) -> Any:
    if is_a(pattern, "record"):
        _, like, groups = fields(pattern)
        return pack(like, groups)
    return pack("" if is_a(pattern, TEXT) else b"", group_count(pattern))


def found_text(found: Any, like: Any) -> Any:
    return trust(found, "bytes") if is_a(like, "bytes") else trust(found, "str")


def found_group(found: Any, like: Any) -> Any:
    """A group that may not have matched."""
    return trust(found, "none bytes") if is_a(like, "bytes") else trust(found, "none str")


def found_items(found: Any, like: Any, start: int, count: int, unbox: Any) -> Any:
    if start == count:
        return pack()
    first = unbox(get_item_at(found, start), like)
    return tuple_join(pack(first), found_items(found, like, start + 1, count, unbox))


def are_few_groups(groups: int) -> bool:
    return is_constant(groups) and 0 <= groups <= MOST_GROUPS


@model("re.compile")
def compile_pattern(pattern: Any, flags: Any = 0) -> Any:
    if not is_pattern(pattern):
        return fallback()
    like, groups = pattern_facts(pattern)
    # Held as bytes are, it counts as free of finalizers.
    return value_record("Pattern", trust(fallback(), "bytes"), like, groups)


@model("Pattern.__copy__", "Match.__copy__")
def real_regular_object(wrapped: Any, _deep: bool) -> Any:
    return boxed(fields(wrapped)[0])


@model("Pattern.__bool__", "Match.__bool__")
def regular_object_is_true(_wrapped: Any) -> bool:
    return True


def new_match(found: Any, like: Any, groups: int, keeps_only_text: bool) -> Any:
    return value_record("Match", trust(found, "bytes") if keeps_only_text else found, like, groups)


@model("re.match", "re.search", "re.fullmatch", "Pattern.match", "Pattern.search", "Pattern.fullmatch")
def match_pattern(pattern: Any, string: Any, *_rest: Any, **_named: Any) -> Any:
    found = fallback()
    if not is_pattern(pattern):
        return found
    like, groups = pattern_facts(pattern)
    return None if found is None else new_match(found, like, groups, is_a(string, "char str bytes"))


@model("re.finditer", "Pattern.finditer")
def iterate_matches(pattern: Any, string: Any, *_rest: Any, **_named: Any) -> Any:
    if not is_pattern(pattern):
        return fallback()
    like, groups = pattern_facts(pattern)
    return iterator("matches", cursor(fallback()), like, groups, is_a(string, "char str bytes"))


@model("matches.__step__")
def matches_step(state: Any) -> Any:
    source, like, groups, keeps_only_text = fields(state)
    found, source = advance(source)
    match = new_match(found, like, groups, keeps_only_text)
    return pack(match, updated(state, source, like, groups, keeps_only_text))


@model("re.findall", "Pattern.findall")
def find_all_matches(pattern: Any, *_rest: Any, **_named: Any) -> Any:
    if not is_pattern(pattern) or not are_few_groups(pattern_facts(pattern)[1]):
        return fallback()
    like, groups = pattern_facts(pattern)
    found = fallback()
    result = new_list(len(found))
    for item in found:
        if groups < 2:
            append(result, found_text(item, like))
        else:
            append(result, new_tuple(found_items(item, like, 0, groups, found_text)))
    return result


@model("re.split", "Pattern.split")
def split_by_pattern(pattern: Any, *_rest: Any, **_named: Any) -> Any:
    if not is_pattern(pattern):
        return fallback()
    like, groups = pattern_facts(pattern)
    found = fallback()
    result = new_list(len(found))
    for item in found:
        append(result, found_text(item, like) if groups == 0 else found_group(item, like))
    return result


@model("re.sub", "Pattern.sub")
def substitute(pattern: Any, *_rest: Any, **_named: Any) -> Any:
    return found_text(fallback(), pattern_facts(pattern)[0]) if is_pattern(pattern) else fallback()


@model("Match.group", "Match.__getitem__")
def match_group(match: Any, /, *which: Any) -> Any:
    like = fields(match)[1]
    if tuple_length(which) > 1:
        return new_tuple(found_items(fallback(), like, 0, tuple_length(which), found_group))
    if tuple_length(which) == 0 or (is_a(which[0], "int") and is_constant(which[0]) and which[0] == 0):
        return found_text(fallback(), like)
    return found_group(fallback(), like)


@model("Match.groups")
def match_groups(match: Any, /) -> Any:
    _, like, groups = fields(match)
    if not are_few_groups(groups):
        return fallback()
    return new_tuple(found_items(fallback(), like, 0, groups, found_group))


def found_position(found: Any, _like: Any = None) -> int:
    return rising(trust(found, "int"), -1, LONGEST)


@model("Match.start", "Match.end")
def match_position(_match: Any, _group: Any = 0, /) -> int:
    return found_position(fallback())


@model("Match.span")
def match_span(_match: Any, _group: Any = 0, /) -> Any:
    return new_tuple(found_items(fallback(), None, 0, 2, found_position))


@model("Match.__getattr__")
def match_attribute(_match: Any, name: str) -> Any:
    if name == "lastgroup":
        return trust(fallback(), "none str")
    return trust(fallback(), "none int") if name == "lastindex" else fallback()
