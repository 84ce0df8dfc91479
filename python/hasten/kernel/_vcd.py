"""A trace as a value change dump (IEEE 1364)."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hasten.kernel._trace import Trace

# A variable's name, its type, and its width.
Variable = tuple[str, str, int]
_TTL_SUFFIXES = {0: ("", 1), 1: ("_oe", 1), 2: ("_gate", 2)}
_UNITS = ("fs", "ps", "ns", "us", "ms", "s")


def _timescale(ref_period: float) -> tuple[str, int]:
    """The largest step that the format allows and that divides a machine unit, and how many make one."""
    femtoseconds = max(1, round(ref_period * 1e15))
    power = 17
    while femtoseconds % 10**power:
        power -= 1
    return f"{10 ** (power % 3)} {_UNITS[power // 3]}", femtoseconds // 10**power


def _escaped(text: str) -> str:
    """One word, in C's escapes, as GTKWave reads them."""
    content = text.encode("utf-8", "replace")
    return "".join(chr(x) if 32 < x < 127 and x not in b"\\$" else f"\\{x:03o}" for x in content)


def _changes(trace: "Trace") -> dict[tuple[object, Variable], dict[int, int | str]]:
    """By what each variable shows and then by time. Of several values at one time, the last counts."""
    changes: dict[tuple[object, Variable], dict[int, int | str]] = defaultdict(dict)

    def name_of(channel: int) -> str:
        return trace.lines.get(channel, f"channel{channel}")

    for channel, name in sorted(trace.lines.items()):
        changes[(channel, 0), (name, "wire", 1)][0] = 0
    widths: dict[tuple[int, int], int] = defaultdict(lambda: 32)
    for _, channel, address, data in trace.outputs:
        widths[channel, address] = max(widths[channel, address], -(-data.bit_length() // 32) * 32)
    for time, channel, address, data in trace.outputs:
        suffix, width = f"_{address}", widths[channel, address]
        if channel in trace.lines:
            suffix, width = _TTL_SUFFIXES.get(address, (suffix, width))
        changes[(channel, address), (name_of(channel) + suffix, "wire", width)][time] = data
    for time, channel, level in trace.levels:
        changes.setdefault((channel, (name_of(channel) + "_in", "wire", 1)), {0: 0})[time] = level
    for time, channel, data in trace.inputs:
        if channel not in trace.lines:
            changes[channel, (name_of(channel) + "_in", "wire", 32)][time] = data
    for time, name, text in trace.logs:
        lines = changes[name, ("log_" + name, "string", 1)]
        # A dump starts at 0.
        time = max(time, 0)
        lines[time] = f"{lines[time]}\n{text}" if time in lines else text
    return changes


def lines_of_vcd(trace: "Trace") -> Iterator[str]:
    scale, steps = _timescale(trace.ref_period)
    yield f"$timescale {scale} $end"
    yield "$scope module core $end"
    names: set[str] = set()
    timed: list[tuple[int, str]] = []
    for index, ((_, (name, kind, width)), values) in enumerate(_changes(trace).items()):
        name, code = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII), f"v{index}"
        while name in names:
            name += "_"
        names.add(name)
        yield f"$var {kind} {width} {code} {name} $end"
        for time, value in values.items():
            if isinstance(value, str):
                timed.append((time, f"s{_escaped(value)} {code}"))
            else:
                timed.append((time, f"{value & 1}{code}" if width == 1 else f"b{value % 2**width:b} {code}"))
    yield "$upscope $end"
    yield "$enddefinitions $end"
    timed.sort(key=lambda change: change[0])
    for time, group in itertools.groupby(timed, key=lambda change: change[0]):
        yield f"#{time * steps}"
        yield from (text for _, text in group)
    # Viewers stop at the last time, which would hide the last change.
    yield f"#{(timed[-1][0] + 1) * steps if timed else 0}"
