"""Dataclasses and inheritance behave as CPython's do."""

from cases import check_cases


def test_records_in_containers(sandbox):
    check_cases(
        sandbox,
        """
        from __future__ import annotations
        import heapq, math, operator
        from collections import Counter
        from dataclasses import dataclass, field
        from enum import Enum
        from typing import NamedTuple

        class Pt(NamedTuple):
            x: int
            y: int
            def around(self):
                for d in Dir:
                    yield Pt(self.x + d.value[0], self.y + d.value[1])

        class Dir(Enum):
            N = (0, 1)
            S = (0, -1)
            E = (1, 0)
            W = (-1, 0)

        @dataclass(order=True)
        class Ent:
            cost: int
            at: Pt = field(compare=False)

        def case_shortest_path():
            h = [Ent(0, Pt(0, 0))]
            best = {Pt(0, 0): 0}
            seen = set()
            while h:
                e = heapq.heappop(h)
                if e.at in seen:
                    continue
                seen.add(e.at)
                for q in e.at.around():
                    if (
                        0 <= q.x < 5
                        and 0 <= q.y < 5
                        and ((c := (e.cost + q.x * q.y % 4 + 1)) < best.get(q, math.inf))
                    ):
                        best[q] = c
                        heapq.heappush(h, Ent(c, q))
            return (
                best[Pt(4, 4)],
                max(best, key=best.get),
                sorted(seen, key=operator.attrgetter("y", "x"))[1],
            )

        class Light(Enum):
            G = 0
            Y = 1
            R = 2

        NEXT = {Light.G: Light.Y, Light.Y: Light.R, Light.R: Light.G}

        def case_state_machine():
            l = Light.G
            c = Counter()
            for _ in range(5):
                l = NEXT[l]
                c[l] += 1
            print(l, f"{l}")
            return (
                Light["Y"].value,
                len(Light),
                list(Light)[1].name,
                l in (Light.G, Light.R),
                l in {Light.G, Light.R},
                c[l],
            )
        """,
    )


def test_generated_and_inherited_methods(sandbox):
    check_cases(
        sandbox,
        """
        import functools
        from dataclasses import dataclass, field
        from collections import namedtuple
        from typing import ClassVar

        @dataclass
        class A:
            x: float
            y: int = 2

        @dataclass(eq=False)
        class B(A):
            z: int = 0

        @dataclass(repr=False)
        class C(A):
            z: int = 0

        class D(A):
            pass

        def case_options():
            nan = float("nan")
            a = A(nan)
            return (
                a == a,
                B(1, 2, 3) == B(1, 2, 4),
                C(1, 2, 3) == C(1, 2, 4),
                repr(C(1)),
                repr(D(1)),
                A(1) == D(1),
                D(1) != D(1),
                A(1) == (1, 2),
                A(1) != None,
                f"{[A(1), B(2)]}",
            )

        @dataclass
        class P:
            v: int
            def __post_init__(self):
                self.w = 1

        @dataclass
        class Q(P):
            def __post_init__(self):
                super().__post_init__()
                self.w += 1

        class R(P):
            def __init__(self):
                super().__init__(5)
                self.k = 1
            def __post_init__(self):
                self.w = 9

        def case_post_init():
            return (Q(1).w, R().w, R().v, R() == R())

        @dataclass
        class Prop:
            v: int

        class Prop2(Prop):
            @property
            def v(self):
                return self._v * 2
            @v.setter
            def v(self, n):
                self._v = n

        def case_property_over_a_field():
            return (Prop2(2).v, Prop2(1) == Prop2(1), repr(Prop2(3)))

        @dataclass(frozen=True)
        class Fz:
            a: int
            @functools.cached_property
            def c(self):
                return self.a + 1

        def case_frozen():
            f = Fz(1)
            return (f.c, f == Fz(1), f in {Fz(1)}, {Fz(2), Fz(1), Fz(30)}.pop().a)

        @dataclass
        class NoInit:
            a: int = field(init=False)
            n: ClassVar[int] = 3

        def case_unset_field():
            x = NoInit()
            try:
                x == NoInit()
            except AttributeError as e:
                print(e)
            x.a = 1
            x.n = 4
            return (x.a, x.n, NoInit().n)

        @dataclass(order=True)
        class O:
            a: float
            b: list

        def case_order():
            nan = float("nan")
            return (
                O(1, [2]) < O(1, [3]),
                O(1, [2]) <= O(1.0, [2]),
                O(nan, []) <= O(1, []),
                max(O(1, [0]), O(1, [])).b[:],
                sorted([O(2, []), O(1, [])])[0].a,
            )

        N1 = namedtuple("N1", "a b")
        N2 = namedtuple("N2", "b a")

        def pick(c):
            return N1(1, 2) if c else N2(1, 2)

        def pick2(c):
            return N1(1, 2) if c else (1, 2)

        def case_two_kinds_of_tuple():
            return ([pick(c).a for c in (0, 1)], [str(pick2(c)) for c in (0, 1)])

        class Sw:
            def f(self):
                return "method"

        def case_field_over_a_method():
            s = Sw()
            b = s.f
            a = s.f()
            s.f = lambda: "field"
            return (a, b(), s.f(), Sw().f())
        """,
    )


def test_dataclasses_and_inheritance(sandbox):
    check_cases(
        sandbox,
        """
        import heapq
        from enum import Enum, IntEnum
        from collections import namedtuple, deque, defaultdict, Counter
        from dataclasses import dataclass, field

        P = namedtuple("P", "x y")
        Q = namedtuple("Quux", "x y", defaults=[5])

        class Op(IntEnum):
            A = 0
            B = 1
            C = 5

        class Dir(Enum):
            UP = (0, 1)
            DOWN = (0, -1)
            ALIAS = (0, 1)
            @classmethod
            def parse(cls, s):
                return cls.UP if s == "u" else cls["DOWN"]
            @staticmethod
            def n():
                return len(Dir)

        @dataclass
        class A:
            x: float
            y: int = 2

        @dataclass
        class B(A):
            z: list = field(default_factory=list)
            y: int = 5
            w: int = field(init=False, default=9, repr=False)

        class C(A):
            pass

        def case_inherited_fields():
            nan = float("nan")
            a = A(nan)
            return (
                a == a,
                A(1) == B(1),
                A(1) == C(1),
                C(1) == C(1),
                B(1).y,
                B(1).w,
                repr(B(1, 2, [3])),
                str(C(2)),
                A(1) != A(1.0),
                A(1) == (1, 2),
                [A(1), A(2)].index(A(2)),
            )

        def case_unhashable():
            try:
                {A(1)}
            except TypeError as e:
                return str(e)

        @dataclass(order=True)
        class Item:
            pri: int
            data: object = field(compare=False)

        @dataclass(frozen=True, slots=True)
        class F:
            a: int
            b: tuple = ()

        @dataclass(kw_only=True, eq=False)
        class K:
            a: int = 1
            b: int

        def case_options():
            h = []
            for i in [3, 1, 2, 1]:
                heapq.heappush(h, Item(i, len(h)))
            try:
                Item(1, 1) < F(1)
            except TypeError as e:
                print(e)
            k = K(b=2)
            return (
                [heapq.heappop(h).data for _ in range(4)],
                hash(F(1)) == hash((1, ())),
                len({F(1), F(1), F(2)}),
                k == K(b=2),
                k == k,
                repr(k),
                {F(3), F(1), F(2)},
            )

        @dataclass
        class Cyc:
            v: int
            next: object = None

        def case_cycle():
            a = Cyc(1)
            a.next = a
            b = Cyc(1)
            b.next = b
            try:
                a == b
            except RecursionError:
                print("deep")
            return (repr(a), a == a)

        class Base:
            def __init__(self, n):
                self.n = n
            def __add__(self, o):
                return "Base.add" if isinstance(o, Base) else NotImplemented
            def __radd__(self, o):
                return "Base.radd"
            def __eq__(self, o):
                print("eq", type(self).__name__)
                return NotImplemented
            def __iadd__(self, o):
                return NotImplemented
            def __lt__(self, o):
                print("lt", type(self).__name__)
                return NotImplemented
            def __gt__(self, o):
                print("gt", type(self).__name__)
                return 0

        class Sub(Base):
            def __radd__(self, o):
                return "Sub.radd"

        class Same(Base):
            pass

        def case_reflected_operators():
            xs = [Base(1), Sub(1), Same(1)]
            out = []
            for a in xs:
                for b in xs:
                    c = a
                    c += b
                    out.append((a + b, c, a == b, a != b, a < b))
            return (out, 1 + xs[0], sum(xs[:1]), None + xs[0], "s" + xs[0], (1,) + xs[1])

        class Em:
            def __init__(self):
                self.subs = []
                self.n = 0
            def on(self):
                self.n += 1
            def off(self):
                self.n -= 1

        def case_bound_methods():
            e, f = (Em(), Em())
            hs = [e.on, f.on, e.off]
            return (
                e.on == e.on,
                e.on is e.on,
                e.on == f.on,
                f.on in hs,
                hs.index(e.off),
                len({e.on, e.on}),
            )

        def m(v):
            match v:
                case bool(b):
                    return ("bool", b)
                case P(x, y=2):
                    return ("P", x)
                case Q():
                    return "Q"
                case [a, b]:
                    return ("pair", a, b)
                case B(x, y, z):
                    return ("B", x, y, len(z))
                case A(x=0) | A(y=0):
                    return "A0"
                case A(x):
                    return ("A", x)
                case Op.B:
                    return "one"
                case Dir.UP:
                    return "up"
                case Dir(value=[_, d]):
                    return ("dir", d)
                case str():
                    return "str"
                case {"k": k, **r}:
                    return ("map", k, len(r))
                case [*_, z]:
                    return ("seq", z)
                case _:
                    return "other"

        def case_patterns():
            return [
                m(True),
                m(1),
                m(1.0),
                m(P(1, 2)),
                m(P(1, 3)),
                m(Q(1, 2)),
                m(B(0)),
                m(C(0)),
                m(A(3)),
                m(Dir.UP),
                m(Dir.DOWN),
                m("ab"),
                m(b"ab"),
                m(bytearray(2)),
                m(deque([1, 2])),
                m(range(5)),
                m({"k": 1, "j": 2}),
                m(defaultdict(int)),
                m(Counter()),
                m({1, 2}),
                m(None),
                m(Op.B),
            ]

        class CM:
            def __init__(self, eat):
                self.eat = eat
            def __enter__(self):
                print("in")
                return self.eat
            def __exit__(self, t, v, tb):
                print("out", t, v, tb is None)
                return self.eat

        def case_context_managers():
            for i in range(3):
                with CM(1) as a, CM([]) as b:
                    if i == 0:
                        continue
                    if i == 1:
                        raise KeyError(i)
                    return (a, b)

        class L:
            def who(self):
                return ["L"] + super().who()

        class R:
            def who(self):
                return ["R"]
            @classmethod
            def make(cls):
                return cls()
            @property
            def p(self):
                return 1

        class D(L, R):
            def who(self):
                return ["D"] + super().who()
            @classmethod
            def make(cls):
                return super().make()
            @property
            def p(self):
                return super().p + 1

        def case_multiple_inheritance():
            return (D.make().who(), D().p, R.who(D()), super(L, D()).who())
        """,
        may_box=True,
    )
