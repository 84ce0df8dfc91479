"""Enums behave as CPython's do."""

from cases import check_cases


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


def test_unpacking_an_enum_or_a_member(sandbox):
    check_cases(
        sandbox,
        """
        from enum import Enum

        class Size(Enum):
            SMALL = 1
            LARGE = 2
            HUGE = 3

        def case_class():
            first, *rest = Size
            a, b, c = Size
            return first, rest, a, b, c

        def case_member():
            match Size(1):
                case [_, *rest] | {**rest}:
                    return rest
            try:
                a, b = Size.HUGE
            except TypeError as error:
                print(error)
            try:
                a, *b = case_class
            except TypeError as error:
                print(error)
        """,
        may_box=True,
    )
