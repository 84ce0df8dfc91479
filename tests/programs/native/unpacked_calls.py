import functools, heapq, operator, enum
from dataclasses import dataclass
from typing import NamedTuple
class Op(enum.IntEnum):
    A = 1
def timed(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        print("call", f.__name__)
        return f(*args, **kwargs)
    return wrapper
@timed
def work(xs, k=1, *, m=0): return sum(xs) * k + m
class Base:
    def __init__(self, a, b=0): self.a = a; self.b = b
    @property
    def size(self): return self.a + self.b
class Kid(Base):
    def __init__(self, c, *args, **kw):
        super().__init__(*args, **kw)
        self.c = c
    @property
    def size(self): return super().size + self.c
@dataclass
class Row:
    x: int
    y: int = 5
class P(NamedTuple):
    x: int
    y: int
def add3(a, b, c): return a + b + c
def proc(n):
    for i in range(n): yield i
OPS = {"+": operator.add, "*": operator.mul}
def build(n):
    if n == 0: return lambda: 2
    f = OPS["+*"[n % 2]]; a, b = build(n - 1), build(n - 1)
    return lambda: f(a(), b())
def main():
    print(work([1, 2]), work([1, 2], k=2), work([3], m=4, k=3), Kid(1, 2, b=3).size, Kid(1, 2).size)
    rows = [Row(*map(int, s.split())) for s in ["1 2", "3"]]
    print(rows, P(*[1, 2]), add3(*[i for i in range(3)]), Row(3) in rows, rows.index(Row(3)))
    for bad in [], [1, 2, 3, 4]:
        try: add3(*bad)
        except TypeError as e: print(e)
        try: Row(*bad)
        except TypeError as e: print(e)
    try: work([1], z=1) if len(rows) > 5 else rows.index(Row(9))  # boxed
    except ValueError as e: print(e)
    h = [(3 - i, i, proc(i + 1)) for i in range(3)]
    heapq.heapify(h)
    print([sum(heapq.heappop(h)[2]) for _ in range(3)], 2 in proc(5), 9 in iter([1]), build(4)(), [1] == Op.A)
    try: proc(1) < proc(2)
    except TypeError as e: print(e)
main()
