"""IntEnum, looking up an enum's members, and the declarations of `typing`."""

import sys
from enum import Enum, IntEnum, auto
from typing import Generic, NamedTuple, NewType, TypeVar, cast

ONE = len(sys.argv)
T = TypeVar("T")
N = TypeVar("N", int, float)
Meters = NewType("Meters", int)
Pair = NamedTuple("Pair", [("left", int), ("right", str)])


class Op(IntEnum):
    HALT = 0
    PUSH = auto()
    ADD = auto()
    JUMP = -7
    STOP = 0


class Suit(Enum):
    CLUBS = "c"
    HEARTS = "h"
    LOVE = "h"


class Box(Generic[T]):
    def __init__(self, item: T):
        self.item = item


def execute(code):
    stack, at = [], 0
    while op := Op(code[at]):
        match op:
            case Op.PUSH:
                at += 1
                stack.append(code[at])
            case Op.ADD:
                stack.append(stack.pop() + stack.pop())
        at += 1
    return stack


def as_numbers(op):
    print(op, repr(op), f"{op} {op!r} {op:03} {op:>4x}", "%d %s %r %5.1f" % (op, op, op, op), op.name, op.value)
    print(op + 1, 2 * op, op / 2, op // 2, op & 3, -op, ~op, op < Op.ADD, op == 1.0, op is Op.PUSH, op or "none")
    print(int(op), float(op), hash(op), list(range(op)), "abcdefgh"[op], [op], (op, None), max(op, 1))
    print(isinstance(op, int), isinstance(op, Op), isinstance(op, bool), type(op).__name__, op in (Op.ADD, 0))


def in_containers():
    costs = {Op.PUSH: 1, Op.ADD: 2}
    costs[ONE] += 10
    mixed = [3, Op.ADD, 0, Op.JUMP]
    last = None
    for op in Op:
        print(op == last, costs.get(op), op in costs)
        last = op if op else None
    print(costs, sorted(mixed), mixed.index(2), sum(Op), set(Op), len(Op), list(Op))
    try:
        print(costs[Op.JUMP])
    except KeyError as error:
        print(repr(error), error.args[0] == -7)


def lookups():
    for find in (lambda: Op(ONE + 1), lambda: Op(ONE + 8), lambda: Op(1.0 * ONE), lambda: Op(Op.ADD), lambda: Op["STOP"]):
        try:
            print(repr(find()))
        except ValueError as error:
            print(error)
    for text in ["c", "h", "x", "LOVE", "CLUBS"]:
        try:
            print(Suit(text) if len(text) == 1 else Suit[text])
            print(Suit[text])
        except (KeyError, ValueError) as error:
            print(repr(error))


print(execute([1, 20, 1, 22 * ONE, 2, 0]))
for each in Op:
    as_numbers(each)
in_containers()
lookups()
print(Box(cast(int, Meters(ONE))).item, Pair(ONE, "a"), {int: "whole", str: "text"}[type(ONE)])
sys.exit(Op.HALT)
