"""The programs to time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DIRECTORY = Path(__file__).resolve().with_name("workloads")
NUMERIC = ("collatz", "gravity", "stencil", "sieve", "edit_distance")


@dataclass(frozen=True)
class Workload:
    name: str
    size: int  # The program's one argument.


def select(requests: Sequence[str]) -> list[Workload]:
    """Each request is NAME, NAME=SIZE or `numeric`. No request means every workload."""
    rows = (line.partition("#")[0].split() for line in (DIRECTORY / "sizes.txt").read_text().splitlines())
    sizes = {row[0]: int(row[1]) for row in rows if row}
    chosen: dict[str, int] = {}
    for request in requests or sizes:
        name, has_size, size = request.partition("=")
        if request == "numeric":
            chosen |= {each: sizes[each] for each in NUMERIC}
        elif name not in sizes:
            raise ValueError(f"no workload is named {name!r}; choose from numeric, {', '.join(sizes)}")
        elif has_size and not size.isdecimal():
            raise ValueError(f"the size in {request!r} is not a whole number")
        else:
            chosen[name] = int(size) if has_size else sizes[name]
    return [Workload(name, size) for name, size in chosen.items()]
