import sys
from dataclasses import dataclass, field
from typing import NamedTuple
class A:
    def __init__(self, n): self.n = n
    def __repr__(self):
        self.n += 1
        print("<repr>", end="")
        return f"A({self.n})"
class B(A):
    def __str__(self): return "b"
    def __format__(self, spec): return "B:" + spec
class Bare: pass
class Bad:
    def __repr__(self): return 5
@dataclass
class Tree:
    label: str
    kids: list = field(default_factory=list)
    secret: int = field(default=0, repr=False)
class Pair(NamedTuple):
    a: A
    b: int
@dataclass(frozen=True)
class K:
    k: int
def main():
    a, b = A(0), B(10)
    print(1, a, b, [a, b, None, "x"], (a,), {"k": a}, Pair(a, 2), sep="|")
    print(str(a), repr(b), f"{a} {b} {b:>4} {b!r:>9} {b!s}", "%s-%s" % (a, b), "%s" % a, "{} {}".format(a, b), format(b, "q"))
    t = Tree("r", [Tree("l"), Tree("m")])
    t.kids[0].kids.append(t)
    print(t, t.kids, file=sys.stdout, flush=True)
    print({K(1), K(2)}, tuple([K(i) for i in range(1)]), str(Bare()).split(" at ")[0])
    try: print("before", Bad())
    except TypeError as e: print(e)
    try: f"{a:>3}"
    except TypeError as e: print(e)
main()
