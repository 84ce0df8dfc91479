"""Writes the data of unicode.h to the file that it is given, from this interpreter's `str` methods."""

import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path

CHARACTERS = [chr(point) for point in range(sys.maxunicode + 1)]


def is_case_ignorable(character: str) -> bool:
    """Only the rule for a final sigma shows it: such a character is skipped, even if it has a case."""
    sigma, final = "\N{GREEK CAPITAL LETTER SIGMA}", "\N{GREEK SMALL LETTER FINAL SIGMA}"
    return f"a{character}{sigma}".lower()[-1] == final and f"{character}{sigma}".lower()[-1] != final


PROPERTIES: dict[str, Callable[[str], bool]] = {
    "Space": str.isspace,
    "Decimal": str.isdecimal,
    "Digit": str.isdigit,
    "Numeric": str.isnumeric,
    "Alpha": str.isalpha,
    "Lower": str.islower,
    "Upper": str.isupper,
    "Title": lambda character: unicodedata.category(character) == "Lt",
    "Printable": str.isprintable,
    "NameStart": str.isidentifier,
    "NamePart": lambda character: f"a{character}".isidentifier(),
    "CaseIgnorable": is_case_ignorable,
}
MAPS = {"ToLower": str.lower, "ToUpper": str.upper, "ToTitle": str.title, "ToFolded": str.casefold}


def boundaries(test: Callable[[str], bool]) -> list[str]:
    holds = [False, *map(test, CHARACTERS)]
    return [str(point) for point in range(len(CHARACTERS)) if holds[point] != holds[point + 1]]


def case_runs(change: Callable[[str], str]) -> list[str]:
    runs: list[list[int]] = []
    for point, changed in enumerate(map(change, CHARACTERS)):
        if changed == CHARACTERS[point]:
            continue
        first, *more = map(ord, changed.ljust(3, "\0"))
        if runs:
            start, last, distance, step, *earlier = runs[-1]
            gap = point - last
            if (distance, earlier) == (first - point, more) and gap <= 2 and (gap == step or start == last):
                runs[-1] = [start, point, distance, gap, *more]
                continue
        runs.append([point, point, first - point, 1, *more])
    return ["{{{}, {}, {}, {}, {{{}, {}}}}}".format(*run) for run in runs]


def table(name: str, item: str, view: str, rows: list[str]) -> str:
    data = f"static constexpr {item} k{name}Data[] = {{{', '.join(rows)}}};"
    return f"{data}\nconstinit const {view} k{name} = k{name}Data;"


def main() -> None:
    parts = [table(name, "uint32_t", "Property", boundaries(test)) for name, test in PROPERTIES.items()]
    parts += [table(name, "CaseRun", "CaseMap", case_runs(change)) for name, change in MAPS.items()]
    head = '#include "runtime/libc/unicode.h"\nnamespace hasten::unicode {'
    Path(sys.argv[1]).write_text("\n".join([head, *parts, "}\n"]))


if __name__ == "__main__":
    main()
