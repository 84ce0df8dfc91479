"""Parallel loops, as src/lower/parallel_loops.cpp writes them.

Each member has a *part* of each total, and leaves it in the total's *ledger*. Where the order of the terms
makes no difference, the part is their sum or product. Otherwise the runtime applies them in order, and the
part is a neutral number that only brings their type along.
"""

from typing import Any

from ..arithmetic import real
from ..ndarrays.numbers import converted_number, python_dtype
from ..ndarrays.primitives import dtype_of, has_kind, is_among
from ..ndarrays.scalars import is_uncertain, new_scalar
from ..primitives import (
    confine,
    fields,
    init,
    is_a,
    is_constant,
    is_record,
    length,
    load,
    model,
    new_list,
    pack,
    record,
    set_length,
    store,
    tuple_at,
    with_members,
)
from ..ranges import range_size
from ..team_runtime import (
    configured_threads,
    keep_serial,
    note_way,
    team_add_term,
    team_begin,
    team_end,
    team_first,
    team_has_terms,
    team_member,
    team_next,
    team_open,
    team_seat,
    team_total,
)

# No loop gets through more.
LONGEST_LOOP = 2**62
# The offset of a loop that writes nothing.
NO_SUBSCRIPTS = 1


@model("team.begin")
def begin_team(span: Any, is_apart: bool, lowest_offset: int, totals: int) -> int:
    if not is_record(span, "range"):
        keep_serial("it is not known to go over a `range`")
        return 1
    start, end, step = fields(span)
    rounds = range_size(start, end, step)
    # A negative subscript is another name for an element.
    lowest = start if step > 0 else start + (rounds - 1) * step
    is_safe = is_apart and (lowest_offset == NO_SUBSCRIPTS or lowest + lowest_offset >= 0)
    return team_begin(
        confine(min(rounds, LONGEST_LOOP), 0, LONGEST_LOOP), is_safe, configured_threads(), totals
    )


@model("team.member")
def own_member() -> int:
    return team_member()


@model("team.next")
def take_rounds(member: int) -> bool:
    return team_next(member)


@model("team.rounds")
def taken_rounds(member: int, span: Any) -> Any:
    if not is_record(span, "range"):
        return span
    start, end, step = fields(span)
    first, last = start + team_first(member) * step, start + team_end(member) * step
    if is_constant(step) and step == 1:
        return record("range", confine(first, start, end), confine(last, start, end), 1)
    if step > 0:
        return record("range", confine(first, start, end), confine(last, start, end + step), step)
    return record("range", confine(first, end, start), confine(last, end + step, start), step)


# ---- Totals


def sort_of_number(value: Any) -> str:
    """A dtype, "int" or "float". Empty for anything else."""
    if is_record(value, "numpy scalar"):
        return dtype_of(value)
    return "int" if is_a(value, "bool int") else "float" if is_a(value, "float") else ""


def is_whole_sort(sort: str) -> bool:
    return sort == "int" or (sort != "" and sort != "float" and has_kind(sort, "biu"))


def is_real_sort(sort: str) -> bool:
    return sort == "float" or sort == "float32" or sort == "float64" or is_whole_sort(sort)


def way_of(total: Any, term: Any, a: str, b: str) -> str:
    """Gives "single" or "double" where the order matters, else "any" or a dtype. Empty if none will do."""
    if not is_real_sort(a) or not is_real_sort(b) or is_a(total, "bool") or a == "bool":
        return ""
    if is_whole_sort(a) and is_whole_sort(b):
        if is_among(b, "int int64 bool"):
            return "any" if a == "int" or a == "int64" else ""
        # A member that got only Python's ints would not wrap them, so all the terms need this one dtype.
        return b if (a == "int" or a == b) and not is_uncertain(term) else ""
    if a != "float32" and b != "float32":
        return "double"
    if is_uncertain(total) or is_uncertain(term):
        return ""
    if a == "float64" or b == "float64":
        return "double"
    return "single" if is_among(a, "int float float32") and is_among(b, "int float float32") else ""


def plain_real(value: Any) -> Any:
    return real(fields(value)[0] if is_record(value, "numpy scalar") else value)


def number_like(sample: Any, number: Any) -> Any:
    if not is_record(sample, "numpy scalar"):
        return real(number) if is_a(sample, "float") else number
    dtype = dtype_of(sample)
    return new_scalar(dtype, converted_number(number, python_dtype(number), dtype), fields(sample)[1])


def start_of_total(values: Any) -> Any:
    total = tuple_at(values, 0)
    # An int that no float holds raises its error when the parts are added to it.
    if not is_real_sort(sort_of_number(total)) or (is_a(total, "int") and abs(total) >= 2**1024 - 2**970):
        return 0.0
    return plain_real(total)


@model("team.open")
def open_total(total: Any, slot: int, multiplies: int, seats: int) -> Any:
    team_open(slot, with_members(start_of_total, pack(total)), multiplies == 1)
    ledger = new_list(seats)
    for seat in range(seats):
        init(ledger, seat, multiplies)
    set_length(ledger, seats)
    return ledger


def feed_members(values: Any, slot: int, multiplies: int, member: int, part: Any, reassociates: int) -> Any:
    total, term = values
    sort = sort_of_number(term)
    way = way_of(total, term, sort_of_number(total), sort)
    if reassociates == 1 and way == "double" and sort != "float32" and not is_whole_sort(sort):
        way = "any"
    note_way(slot, way)
    if way == "":
        return part
    if way != "single" and way != "double":
        return part * term if multiplies == 1 else part + term
    team_add_term(member, slot, plain_real(term), way == "single")
    return number_like(term, multiplies)


@model("team.feed")
def feed_total(
    total: Any, slot: int, multiplies: int, member: int, part: Any, term: Any, reassociates: int
) -> Any:
    return with_members(feed_members, pack(total, term), slot, multiplies, member, part, reassociates)


@model("team.keep")
def keep_part(member: int, ledger: Any, part: Any) -> None:
    store(ledger, team_seat(member), part)


def folded_total(values: Any, number: float) -> Any:
    total = tuple_at(values, 0)
    sort = sort_of_number(total)
    return number_like(total, number) if is_real_sort(sort) and not is_whole_sort(sort) else total


@model("team.close")
def close_total(total: Any, slot: int, multiplies: int, ledger: Any) -> Any:
    has_terms, number = team_has_terms(slot), team_total(slot)
    for seat in range(length(ledger)):
        part = load(ledger, seat)
        # That of a member with no terms.
        if not is_a(part, "int") or part != multiplies:
            total = total * part if multiplies == 1 else total + part
    return with_members(folded_total, pack(total), number) if has_terms else total
