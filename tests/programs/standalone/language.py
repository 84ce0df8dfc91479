from __future__ import annotations
import heapq
import sys
from dataclasses import dataclass, field
from typing import Optional, Union

Number = Union[int, float]
LIMIT: int = len(sys.argv) + 2

class Failed(Exception):
    """Has no code of its own."""

class Worse(Failed):
    pass

@dataclass(order=True)
class Task:
    cost: int
    tags: list[str] = field(default_factory=list)

class Node:
    made = 0

    def __init__(self, value: Number, next: Optional[Node] = None):
        self.value, self.next = value, next
        Node.made += 1

    def __repr__(self):
        return f"Node({self.value}, {self.next!r})"

def squares(count=LIMIT, *, start=1):
    for i in range(start, count):
        yield i * i

def descend(depth):
    return 0 if depth == 0 else 1 + descend(depth - 1) % 1000003

def attempt(which, node):
    table = {(1, "a"): 2}
    if which == 0: return node.next.next.value
    if which == 1: return table[2, "b"]
    if which == 2: return [1][which]
    if which == 3: return which + (None if which else 1)
    if which == 4: raise Worse("bad", which)
    if which == 5: raise Failed from None
    if which == 6: return descend(5000)
    if which == 7: assert not which, "claimed"
    if which == 8: return int("x" * which)
    return next(squares(0))

def main():
    for which in range(10):
        try:
            try:
                attempt(which, Node(1, Node(2.5)))
            finally:
                print(which, end=" ", flush=True)
        except Failed as error:
            print("failed", repr(error), f"{error}")
        except (LookupError, TypeError, AttributeError) as error:
            print(type(error).__name__, error)
        except Exception as error:
            print(repr(error))
    heap = [Task(3), Task(1, ["a"])]
    heapq.heapify(heap)
    print(heap, Node(1, Node(2)), Node.made, list(squares()), sep="; ")
    print(*sorted(squares(5), key=lambda n: -n))
    sys.setrecursionlimit(3_000_000)
    print(descend(2_000_000), sys.getrecursionlimit())
    sys.stdout.write("written\n")
    print("to stderr", [1], file=sys.stderr)

main()
try:
    1 // (LIMIT - 3)
except ZeroDivisionError as error:
    print(error)
