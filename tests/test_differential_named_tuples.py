"""Named tuples behave as CPython's do."""

from cases import check_cases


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
