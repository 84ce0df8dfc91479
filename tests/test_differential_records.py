"""Dataclasses, named tuples, enums, inheritance and patterns, and what Python code can reach of them."""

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


def test_named_tuples_with_operators(sandbox):
    check_cases(
        sandbox,
        """
        from collections import namedtuple
        from typing import NamedTuple

        class V(NamedTuple):
            x: int
            y: int
            def __add__(self, o):
                if not isinstance(o, V):
                    return NotImplemented
                return V(self.x + o.x, self.y + o.y)
            def __rmul__(self, k):
                return V(self.x * k, self.y * k)
            def __sub__(self, o):
                return NotImplemented
            def __repr__(self):
                return f"<{self.x}>"
            def count(self, z):
                return -1

        def case_own():
            v = V(1, 2)
            w = v
            w += v
            return (w, 2 * v, v.count(1), str([v]), f"{v}")

        def case_inherited():
            return V(1, 2) * 2

        def case_on_the_right():
            return (0,) + V(1, 2)

        class W(NamedTuple):
            x: int
            def __radd__(self, o):
                return "radd"
            def __mul__(self, o):
                return "mul"

        def case_reflected():
            return ((1,) + W(1), W(1) + W(2), W(1) + (2,), 0 + W(1))

        def case_not_reflected():
            return (2 * W(1), W(1) * 2)

        N1 = namedtuple("N1", "a b")

        def case_results_are_plain():
            n = N1(1, 2)
            return (
                str(n[:]),
                str(n + ()),
                str(tuple(n)),
                str(n * 1),
                str(max(n, (0, 0))),
                str(min([n])),
                str(sorted({n})),
                str(dict([n])),
                str(list(zip(*[n, n]))),
                str(divmod(*n)),
                "%d %d" % n,
                str(next(iter({n: 1}))),
            )
        """,
        may_box=True,
    )


def test_named_tuples(sandbox):
    check_cases(
        sandbox,
        """
        from collections import namedtuple
        from typing import NamedTuple

        class Job(NamedTuple):
            cost: int
            name: str
            def __lt__(self, o):
                return self.name < o.name

        def case_own_order():
            a, b = (Job(1, "z"), Job(2, "a"))
            return (
                a < b,
                a > b,
                a <= b,
                a >= b,
                max(a, b).cost,
                min(a, b).cost,
                [j.cost for j in sorted([a, b])],
                [a] < [b],
                (a, 1) > (b, 1),
            )

        class Near(NamedTuple):
            x: int
            y: int
            def __eq__(self, o):
                return self.x == o.x if isinstance(o, Near) else NotImplemented

        def case_own_equality():
            a, b = (Near(1, 2), Near(1, 3))
            return (
                a == b,
                a != b,
                a == (1, 2),
                (1, 2) == a,
                a in [b],
                len({a, b}),
                [a] == [b],
                {a: 1}.get((1, 2)),
            )

        class Vec(NamedTuple):
            x: int
            y: int
            def __add__(self, o):
                return Vec(self.x + o[0], self.y + o[1])
            def __mul__(self, k):
                return Vec(self.x * k, self.y * k)
            def __neg__(self):
                return Vec(-self.x, -self.y)
            def __abs__(self):
                return abs(self.x) + abs(self.y)

        def case_own_operators():
            v = Vec(1, 2)
            w = v
            w += (1, 1)
            u = v
            u *= 2
            return (
                w,
                u,
                2 * v,
                (1, 1) + v,
                -v,
                abs(v),
                sum([v, v], Vec(0, 0)),
                v[::-1],
                v[:],
                tuple(v),
                f"{v}",
                "%s %s" % v,
                v.index(2),
                v._asdict(),
                Vec._fields,
                Vec._make([3, 4]),
            )

        P = namedtuple("P", "x y")
        Q = namedtuple("Quux", "x y", defaults=[5])

        def case_mixed_with_tuples():
            xs = [P(1, 2), Q(1), (1, 2)]
            d = {P(1, 2): 1}
            d[1, 2] = 2
            s = {(3, 4)}
            s.add(P(3, 4))
            return (
                xs,
                d,
                s,
                [isinstance(x, P) for x in xs],
                P(1, 2) + Q(3),
                P(1, 2) * 1,
                P(1, 2) + (),
                () + P(1, 2),
                type(P(1, 2)) is tuple,
                type(Q(1)).__name__,
            )

        def case_as_keys():
            d = {(1, 2): 3}
            e = {P(1, 2): 4}
            try:
                d[P(0, 0)]
            except KeyError as k:
                print(repr(k))
            return (d[P(1, 2)], e[1, 2], P(1, 2) in d, list(e), list(d), hash(P(1, 2)) == hash((1, 2)))

        def case_errors():
            p = P(1, 2)
            try:
                p + 1
            except TypeError as e:
                print(e)
            try:
                p < 1
            except TypeError as e:
                print(e)
            try:
                p[2]
            except IndexError as e:
                print(e)
            try:
                p["a"]
            except TypeError as e:
                print(e)
            try:
                1 + p
            except TypeError as e:
                print(e)

        def star(*a):
            return a

        def case_unpacked():
            return (star(*P(1, 2)), (*P(1, 2),), P(*Q(1)), P(y=1, x=2), P(1, 2)._replace())

        class Link(NamedTuple):
            v: int
            rest: object

        def case_nested():
            l = None
            for i in range(3):
                l = Link(i, l)
            return l
        """,
        may_box=True,
    )


def test_enums(sandbox):
    check_cases(
        sandbox,
        """
        import functools
        from enum import Enum, IntEnum

        class Tri(Enum):
            NO = 0
            YES = 1
            def __bool__(self):
                return bool(self.value)

        def case_own_truth():
            return (
                [bool(t) for t in Tri],
                not Tri.NO,
                1 if Tri.NO else 2,
                any([Tri.NO]),
                list(filter(None, Tri)),
            )

        class Sz(Enum):
            A = 0
            def __len__(self):
                return 0

        def case_own_length():
            return bool(Sz.A)

        class Rot(IntEnum):
            N = 0
            E = 1
            S = 2
            def __add__(self, k):
                return Rot((self.value + k) % 3)
            def __lt__(self, o):
                return self.value > o.value

        def case_own_arithmetic():
            return (Rot.S + 1, 1 + Rot.S, Rot.N < Rot.E, sorted([Rot.N, Rot.E]))

        class Lv(IntEnum):
            A = 0
            B = 1
            C = 5
            @property
            def value(self):
                return "v"

        class Op(IntEnum):
            A = 0
            B = 1
            C = 5

        def case_as_numbers():
            d = {1: "x"}
            d[Op.B] = "y"
            e = {Op.B: 1}
            e[1] = 2
            xs = [Op.A, 3]
            return (
                Lv.B.value,
                d,
                e,
                xs,
                Op.B & Op.B,
                Op.B | True,
                max(Op.B, 0),
                min(Op.B, 1),
                abs(Op.C),
                +Op.C,
                Op.A or 7,
                f"{Op.C} {Op.C!r} {Op.C:03}",
                Op(True),
                Op(5.0),
                Op.C / 2,
                [0, 1][Op.B],
                sum(Op),
                list(range(Op.B, Op.C)),
                int(Op.C),
                round(Op.C),
                isinstance(Op.A, int),
                Op.B == 1.0,
                "ab" * Op.B,
            )

        @functools.total_ordering
        class Rank(Enum):
            LO = 1
            MID = 2
            HI = 3
            def __lt__(self, o):
                return self.value < o.value if isinstance(o, Rank) else NotImplemented
            def __str__(self):
                return self.name.lower()

        def case_total_ordering():
            out = []
            for a in Rank:
                out.append(
                    (a < Rank.MID, Rank.MID < a, a >= Rank.MID, Rank.MID >= a, Rank.MID > a, Rank.MID <= a)
                )
            return (out, max(Rank), f"{Rank.LO}", str(Rank.HI), "%s" % Rank.MID)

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

        def case_lookups():
            try:
                Dir(3)
            except ValueError as e:
                print(e)
            return (
                Dir.parse("u").value,
                Dir.parse("d").name,
                Dir.ALIAS.name,
                Dir((0, -1)),
                Dir.n(),
                Dir.UP in Dir,
                list(reversed(Dir)),
                Dir.UP == (0, 1),
                Dir.UP == Rank.LO,
                Dir(Dir.UP),
                isinstance(Dir.UP, Enum),
                isinstance(Dir.UP, Dir),
                type(Dir.UP) is Dir,
                {Dir.UP, Dir.DOWN},
            )

        class Cmp:
            def __init__(self, n):
                self.n = n

        class G(Enum):
            A = 1
            B = 2
            def __gt__(self, o):
                return self.value > o.n

        def case_reflected_operator():
            return [Cmp(1) < g for g in G]
        """,
        may_box=True,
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


def test_methods_that_python_calls_see_their_globals(sandbox):
    sandbox.write(
        "counting.py",
        """
        total = 0

        class Step:
            def __str__(self):
                global total
                total = "text"
                return "step"

        def doubled():
            return total + total
        """,
    )
    check_cases(
        sandbox,
        """
        import abc, dataclasses, enum, string
        from typing import Annotated, Literal
        import counting

        NEEDED = ["quack"]
        class Duck(abc.ABC):
            @classmethod
            def __subclasshook__(cls, other):
                return hasattr(other, NEEDED[0])

        BASE = [4]
        class Bound:
            def __init__(self, n):
                self.n = n + BASE[0]

        NAMES = {1: "one"}
        class Color(enum.Enum):
            RED = 1
            def __repr__(self):
                return NAMES[self.value]

        @dataclasses.dataclass
        class Annotations:
            size: Annotated[int, Bound(1)]
            color: Literal[Color.RED]

        def case_subclass_hook():
            return isinstance(object(), Duck)

        def case_global_of_another_module():
            before = counting.doubled()
            return before, string.Formatter().format("{}", counting.Step()), counting.doubled()
        """,
        may_box=True,
    )


def test_subclasses_that_are_only_listed(sandbox):
    check_cases(
        sandbox,
        """
        SIZES = [1, 2]
        state = 0

        class Plugin:
            pass

        class First(Plugin):
            def run(self):
                global state
                state = "text"
                return SIZES[0]

        def case_registry():
            return [plugin().run() for plugin in Plugin.__subclasses__()], state
        """,
        may_box=True,
    )
