import copy
from dataclasses import dataclass
@dataclass(frozen=True, order=True)
class Cell:
    row: int
    column: int = 0
    def step(self, d): return Cell(self.row + d.row, self.column + d.column)
class Vec:
    def __init__(self, x, y=0.5): self.x, self.y = x, y
    def __add__(self, other): return Vec(self.x + other.x, self.y + other.y)
class Other:
    def __init__(self, x): self.x = x
def never_changed(n):
    p = Vec(1)
    for i in range(n): p = p + Vec(p.x, i)
    return p.x, p.y
def changed_through_an_alias():
    v = Vec(1); row = [v, v]; row[0].x = 5
    return v.x, row[1].x
def identity():
    a, b = Vec(1), Vec(1); both = [a, b]
    return a is b, a is both[0], a == b, both.index(b), len({a, b, a})
def mixed():
    return [v.x for v in (Vec(1), Other("s"), None) if v]
def optional(n):
    best = None
    for i in range(n):
        if best is None or Cell(i % 3, -i) < best: best = Cell(i % 3, -i)
    return best
def keys():
    seen = {Cell(0): 0}
    for i in range(50): seen[Cell(i % 7, i % 2).step(Cell(1, 1))] = i
    try: seen[Cell(99)]
    except KeyError as error: print(error)
    return sorted(seen)[:3], set(seen), Cell(1, 1) in seen, copy.deepcopy([Cell(1)]), copy.copy(Vec(2)).x
def main():
    print(never_changed(100), changed_through_an_alias(), identity(), mixed(), optional(0), optional(9), keys())
main()
