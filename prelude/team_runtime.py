"""What runs code on a team of threads. runtime/team.h documents the C functions."""

from typing import Any

from .primitives import primitive, runtime
from .runtime import I64, Length, Native, Size


@primitive
def configured_threads() -> int:
    """A constant: 0 if the machine decides."""


@primitive
def wants_team() -> bool:
    """A constant: whether the user's function is `@parallel`."""


@primitive
def on_team(work: Any, *arguments: Any) -> None:
    """Each member of the team that was begun last calls it. It has to poll, and must not need the GIL."""


@primitive
def keep_serial(obstacle: str) -> None:
    """Has the current loop run on one thread. The text completes "because ..."."""


@primitive
def note_way(slot: int, way: str) -> None:
    """Does the same unless all the terms of the total go one way."""


@runtime("hasten_team_begin")
def team_begin(rounds: I64, is_apart: bool, threads: I64, totals: I64) -> Length: ...


@runtime("hasten_team_open")
def team_open(slot: I64, total: float, multiplies: bool) -> None: ...


@runtime("hasten_team_has_terms")
def team_has_terms(slot: I64) -> bool: ...


@runtime("hasten_team_total")
def team_total(slot: I64) -> float: ...


@runtime("hasten_team_member")
def team_member() -> I64: ...


@runtime("hasten_team_seat")
def team_seat(member: I64) -> Length: ...


@runtime("hasten_team_next")
def team_next(member: I64) -> bool: ...


@runtime("hasten_team_first")
def team_first(member: I64) -> Size: ...


@runtime("hasten_team_end")
def team_end(member: I64) -> Size: ...


@runtime("hasten_team_add_term")
def team_add_term(member: I64, slot: I64, term: float, is_single: bool) -> None: ...


@runtime("hasten_has_own_rows")
def has_own_rows(items: Native) -> bool: ...


@runtime("hasten_natives_are_apart")
def natives_are_apart(a: Native, b: Native) -> bool: ...
