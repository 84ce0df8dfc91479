"""Exceptions with attributes and methods, enums, and constants that are objects under CPython."""

import math
from collections import namedtuple
from enum import Enum, auto


class Color(Enum):
    RED = auto()
    GREEN = auto()
    ALSO_RED = 1

    def other(self):
        return Color.GREEN if self is Color.RED else Color.RED


Place = namedtuple("Place", "line column")


class Token:
    def __init__(self, text):
        self.text = text


class Problem(Exception):
    severity = 1

    def __init__(self, message, line=0):
        super().__init__(f"line {line}: {message}")
        self.line = line
        self.seen = []

    def hint(self, mark):
        return f"{mark} look at line {self.line + 1}"

    @property
    def is_early(self):
        return self.line < 3


class Unexpected(Problem):
    severity = 2

    def __init__(self, token, place):
        super().__init__(f"unexpected {token.text!r}", line=place.line)
        self.token = token
        self.place = place

    def hint(self, mark):
        return super().hint(mark * 2) + f", column {self.place.column}"


class Quiet(KeyError):
    def __init__(self):
        KeyError.__init__(self, "quiet", 2)

    def __str__(self):
        return "<" + super().__str__() + ">"

    def __repr__(self):
        return "Hush"


class Minor(Problem, ValueError):
    pass


class Noting:
    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        print(kind.__name__ if kind else "fine", bool(error), kind is Minor)
        return True


def finished():
    return 5
    yield


def others():
    for error in (Minor("small", 4), Problem("large", 9), KeyError(1)):
        match error:
            case ValueError():
                print("a value", isinstance(error, Problem))
            case Problem(line=line):
                print("at", line)
            case _:
                print("neither")
        with Noting():
            raise error
    with Noting():
        try:
            next(finished())
        except StopIteration as stop:
            print(stop.value, SystemExit(3).code, SystemExit().code)


def fail(how):
    if how == 0:
        raise Problem("plain")
    if how == 1:
        raise Unexpected(Token("}"), Place(7, 3))
    if how == 2:
        raise Quiet
    error = ValueError("builtin", how)
    error.line = 2.5
    raise error


def pair(a, b=1, *, c):
    return a


def main():
    for how in range(4):
        try:
            try:
                fail(how)
            except Problem as error:
                error.seen.append(how)
                error.line += 1
                print(error.hint("!"), error.is_early, error.severity, error.seen)
                if isinstance(error, Unexpected):
                    print(error.token.text, error.place)
                raise
        except Exception as error:
            print(type(error).__name__, error, repr(error), f"{error}|{error!r}", len(error.args), error.args[0])
            print(isinstance(error, (Quiet, ValueError)), isinstance(error, LookupError), isinstance(error.args[0], str))
            print(type(error) is Quiet, type(error) is ValueError, type(error) is type(error), type(error.args[0]) is str)
            print(RuntimeError(error))
            try:
                print(error.line * 2)
            except AttributeError as missing:
                print(missing)

    counts = {Color.RED: 0}
    for color in Color:
        counts[color] = counts.get(color, 0) + color.other().value
        print(color.name, color == Color.ALSO_RED, counts[color], color, repr(color), f"{color}", [color])
    print(Color(2).name)

    print({30, 1, 17, 9, 25, 8}, [word for word in {"a", "bb", "ccc", "d"}], len(counts) in {1, 2, 3})
    print(math.nan + len(counts), float("nan") < 1, math.isnan(float("nan")))
    print(*list(counts.values()), sep="-")
    print("{}/{}".format(*list(counts.values())))
    for call in (lambda: pair(), lambda: pair(1, 2, 3, c=1), lambda: pair(1, d=2)):
        try:
            call()
        except TypeError as error:
            print(error)


main()
others()
