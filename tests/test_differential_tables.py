"""Dicts, sets and their subclasses. Printing a set shows its order, which has to be CPython's."""

import sys
import textwrap

import pytest

from operations import Program, body_of, escapes

PREAMBLE = """
from collections import Counter, OrderedDict, defaultdict

state = 20240607

def draw(n):
    global state
    state = state * 48271 % 2147483647
    return state // 7 % n

def keys(span):
    return [key(span) for _ in range(draw(2) * draw(span) + draw(4))]
"""
# The body of a function that makes a key from the int `n`.
KEYS = {
    "ints": "return (n - 3) * 8 if n % 3 else n << 7 * (n % 13)",
    "texts": "return chr(0x61 + n * 9) if n % 2 else 'k' + str(n)",
    "tuples": "return (n % 3, ('ab'[n % 2], n // 3 / 2))",
    "mixed": "return [n // 5, n // 5 * 1.0, n % 2 == 0, '', b'%d' % n][n % 5]",
}


def random_walk(sandbox, key, setup, operations, shown, *, steps=1500):
    """Applies the operations in a seeded order to tables of several sizes, and shows them after each."""
    operations = textwrap.dedent(operations).strip().splitlines()
    cases = "\n".join(
        f"            if choice == {number}:\n"
        + textwrap.indent(operation.replace(" ;; ", "\n").replace(" :: ", ":\n    "), " " * 16)
        for number, operation in enumerate(operations)
    )
    source = f"""{PREAMBLE}
def key(span):
    n = draw(span)
    {KEYS[key]}

def walk(span):
    {setup}
    for step in range({steps}):
        choice, k, v = draw({len(operations)}), key(span), draw(9) - 2
        try:
{cases}
        except (KeyError, RuntimeError) as error:
            print(repr(error))
        print(choice, {shown})

for span in 4, 20, 150:
    walk(span)
"""
    result = sandbox.compare(source)
    assert not escapes(result)
    assert result.function("walk")["status"] != "python"


DICT_OPERATIONS = """
    a[k] = v
    for x in keys(span) :: a[x] = a.get(x, 0) + 1
    for x in keys(span) :: b[x] = v
    print(a[k])
    a[k] += v
    print(k in a, k not in b, a.get(k), len(a), not b)
    del a[k]
    for x in keys(span) :: a.pop(x, None)
    print(a.pop(k))
    print(a.setdefault(k, v))
    print(a.popitem())
    if v < 0 :: a.clear()
    a.update(b)
    a.update((x, v) for x in keys(span))
    b |= [(k, v)]
    b = a.copy()
    a = a | b
    print(a == b, a != b, b == dict(b))
    print(list(reversed(a)), list(reversed(a.items())), sum(a.values()), a.keys(), b.items())
    print(k in a.keys(), v in a.values(), (k, v) in a.items())
"""
# What these loops see depends on when CPython resizes. It also does at the first key that is no str.
CHANGES_IN_LOOPS = """\
    for x in a :: a[k] = a.pop(x)
    for x in a :: a[key(span)] = a.pop(x); print(x)
"""
# CPython 3.11 crashes if a dict shrinks under a reversed loop. Later patch releases have a check for it.
if (3, 13, 16) <= sys.version_info < (3, 14) or sys.version_info >= (3, 14, 8):
    CHANGES_IN_LOOPS += "    for x in reversed(a) :: a[key(span)] = a.pop(x); print(x)\n"


@pytest.mark.parametrize("key", ["texts", "mixed"])
def test_dicts(sandbox, key):
    more = (
        "    b = {x: v for x in keys(span)}\n    a = {**b, k: v}\n    a = dict(zip(keys(span), range(9)))\n"
    )
    more += CHANGES_IN_LOOPS if key != "mixed" else ""
    random_walk(sandbox, key, "a, b = {}, dict()", DICT_OPERATIONS + more, "a, b")


def test_default_dicts(sandbox):
    setup = "a, b = defaultdict(int), defaultdict(None)"
    random_walk(sandbox, "tuples", setup, DICT_OPERATIONS + "    print(b[k])", "a, b")


def test_default_dicts_that_cpython_looks_in(sandbox):
    result = sandbox.compare(
        """
        import random
        from collections import defaultdict
        def main():
            one, many = defaultdict(int, {5: 1}), defaultdict(int, {5: 1})
            print(random.choice(one), random.choices(many), one, many)
            rows, table = [defaultdict(int)], {"a": defaultdict(int)}
            print("{0[0][x]}".format(rows), "{t[a][y]}".format(t=table), rows, table)
        main()
        """,
        "--compile-all",
    )
    assert result.stats["native_entries"] > 0


def test_ordered_dicts(sandbox):
    more = f"""{CHANGES_IN_LOOPS}\
    a.move_to_end(k)
    for x in list(a)[:: v or 1] :: a.move_to_end(x, last=draw(2))
    print(a.popitem(last=False))
    for x in b :: b.move_to_end(k, v > 3)
    """
    random_walk(sandbox, "ints", "a, b = OrderedDict(), OrderedDict()", DICT_OPERATIONS + more, "a, b")


def test_counters(sandbox):
    operations = """
        a[k] += v
        del a[k]
        a = Counter(keys(span))
        b = Counter(x for x in keys(span))
        a.update(keys(span))
        b.update(x for x in keys(span))
        b.update(a)
        a.subtract(keys(span))
        b.subtract(a)
        print(a[k], a.total(), a.most_common(), a.most_common(v), a.most_common(v * 9))
        print(a + b, a - b, a | b, a & b, +a, -a)
        print(a == b, a != b, a < b, a <= b, a > b, a >= b)
        a += b
        a -= b
        b |= a
        b &= a
        b = a.copy()
        if a.total() < 99 :: print(list(a.elements()))
    """
    random_walk(sandbox, "texts", "a, b = Counter(), Counter()", operations, "a.items(), b.items()")


@pytest.mark.parametrize("key", KEYS)
def test_sets(sandbox, key):
    operations = """
        a.add(k)
        b.add(k)
        a.update(keys(span), b)
        b.update(x for x in keys(span))
        a.discard(k)
        a.remove(k)
        print(a.pop(), b.pop())
        if v < 0 :: a.clear()
        print(k in a, k not in b, len(a), not b, hash(k), hash(frozenset(a)))
        b = {x for x in keys(span)}
        b = a.copy()
        a |= b
        a &= b
        a -= b
        a ^= b
        print(a | b, a & b, a - b, a ^ b, b - a)
        print(a == b, a != b, a < b, a <= b, a > b, a >= b, a.isdisjoint(b))
        for x in a :: a.remove(x); a.add(key(span)); print(x); draw(9) or a.clear()
    """
    random_walk(sandbox, key, "a, b = set(), set()", operations, "a, list(b)")


def test_sets_whose_order_is_never_seen(sandbox):
    """Only `c` is printed, and the others just decide what it holds."""
    operations = """
        a.add(k)
        for x in keys(span) :: b.add(x)
        for x in keys(span) :: a.discard(x); b.discard(x)
        a.remove(k)
        a.update(keys(span), c)
        if v < -1 :: a.clear()
        b = a.copy()
        a |= b
        a &= b
        a -= b
        a ^= b
        print(len(a | b), len(a & b), len(a - b), len(b ^ c), a == b, a <= b, c > a, a.isdisjoint(b))
        c.update(keys(span))
        c -= a
    """
    shown = "len(a), len(b), c, [(x in a) + 2 * (x in b) for x in keys(span)]"
    random_walk(sandbox, "ints", "a, b, c = set(), set(), set()", operations, shown)


def test_sets_with_other_iterables(sandbox):
    operations = """
        a.update(keys(span))
        a.discard(k)
        d = {x: v % 2 for x in keys(span)}
        e = {x: v % 2 for x in keys(span)}
        f = frozenset(keys(span))
        a = {k, *keys(span), *d}
        a = {24, 8, -16, 0, 128, 40}
        a.intersection_update(keys(span), d)
        a.difference_update(keys(span), f)
        a.symmetric_difference_update(keys(span))
        a.symmetric_difference_update(d)
        print(a.union(d, f), a.intersection(keys(span)), a.difference(d), a.symmetric_difference(d))
        print(a.issubset(keys(span)), a.issuperset(keys(span)), a.isdisjoint(keys(span)))
        print(f | a, a & f, f - a, f ^ f, a - a, a & a, f == a, a in {f}, set(d), frozenset(a))
        print(d.keys() | a, a | d.keys(), d.keys() & a, f & d.keys(), d.keys() & e.keys())
        print(d.keys() - a, a - d.keys(), d.keys() ^ keys(span), d.items() ^ e.items(), d.items() & e.items())
        print(d.keys() == a, a <= d.keys(), d.items() > e.items(), d.keys().isdisjoint(a))
    """
    random_walk(sandbox, "ints", "a, f, d, e = set(), frozenset(), {}, {}", operations, "a, f")


def check_each(sandbox, setup, operations):
    """Gives each operation a function of its own, and shows its result or error."""
    lines = [PREAMBLE, textwrap.dedent(setup), "def main():"]
    functions = []
    for number, operation in enumerate(textwrap.dedent(operations).strip().splitlines()):
        functions += [f"def f{number}():", *body_of(operation.replace(" ;; ", "\n"))]
        lines += [
            f"    try: print({number}, repr(f{number}()))",
            f"    except Exception as error: print({number}, repr(error))",
        ]
    result = sandbox.compare("\n".join([*functions, *lines, "main()\n"]).encode(), "--compile-all", "-O0")
    assert result.function("f0")["status"] != "python"
    return result


def test_hashes(sandbox):
    program = Program()
    ints = [0, 1, -1, -2, 2**61 - 2, 2**61 - 1, 2**61, -(2**61), 2**63, -(2**63), 2**64 + 5, -(3**90)]
    program.apply(["hash(a)", "hash((a, (a, True), ()))", "hash(frozenset([a, 7]))"], a=ints)
    program.apply(["hash(a)"], a=[0.0, -0.0, 1.0, -1.0, 0.1, 2.0**61, 1e300, 1e999, -1e999, 5e-324])
    program.apply(["hash(a)", "[hash(c) for c in a]", "~hash(a.encode())"], a=["", "a", "é€😀", "a" * 40])
    program.apply(["hash(a) == hash((None,)[0])", "hash(a) == hash(1.0)"], a=[None, True])
    program.check(sandbox)


def test_odd_operands(sandbox):
    operations = """
        {1: "a", 1.0: "b", True: "c", 2**70: 1, 2.0**70: 2}, {0.0, False, 0, "a", "ab"[:1]}
        {}[(1, 2)]
        {(1, 2): 3}.pop(())
        {}[[]]
        {1: 2}.get({})
        {}.pop([], 1)
        {1: 2}.setdefault(set())
        {(1, [2])}
        [] in {1, 2, 3}
        set() in {1, 2, 3}, 2.0 in {1, 2, 3}, "b" in {"a", "b", "cd"}, (1, 2) in {(1, 2), None, 3}
        hash(Counter())
        hash({}.keys())
        s = {frozenset([1]), frozenset()}; s.remove({1}); s.discard(set()); s
        set().remove({2})
        set().pop()
        {}.popitem()
        OrderedDict().popitem()
        OrderedDict().move_to_end([])
        OrderedDict({(1, 2): 3}).move_to_end((4, 5))
        OrderedDict({1: 2}).move_to_end(None)
        OrderedDict({(1, 2): 3}).pop((4,))
        del OrderedDict({(1, 2): 3})[(4,)]
        frozenset().add(1)
        f = g = frozenset([1]); f |= {2}; f, g, frozenset(g) is g, g.copy() is g
        s = t = {1}; s |= {2: 3}.keys(); s, t
        dict([(1, 2), "ab", [3, 4], range(2)], x=5)
        dict([(1, 2), (3,)])
        dict(["abc"])
        dict([(1, 2), 3])
        dict((c, 1, 2) for c in "a")
        OrderedDict([(1, 2, 3)])
        OrderedDict([()])
        OrderedDict([1])
        set(5)
        dict(None)
        {*5}
        {1} < [1]
        {1: 2} < {1: 3}
        {1} == [1], {} == set(), {} != None, {1: [2]} == {1.0: [2.0]}, [{1}] == [frozenset([1])]
        OrderedDict(a=1, b=2) == OrderedDict(b=2, a=1), OrderedDict(a=1, b=2) == dict(b=2, a=1)
        Counter(a=0) == Counter(), Counter(a=0) == {}, Counter("aab", a=2, c=1)
        Counter({1: 0.5, 2: 3}).most_common(1)
        Counter(a=1) | defaultdict(int), {1: 2} | OrderedDict(a=1), Counter(a=1) | {1: 2}, {} | Counter("a")
        d = defaultdict(list, {1: [2]}, a=[]); d[3].append(4); d, d.default_factory, d.get(5), 5 in d
        d = defaultdict(lambda: defaultdict(set)); d[1][2].add(3); dict(d[1])
        dict.fromkeys("abc"), dict.fromkeys({8, 1}, 0), OrderedDict.fromkeys([2, 1], 3)
        d = dict.fromkeys(range(2), []); d[0].append(1); d
        d = {}; d["self"] = d; d["list"] = [d]; d, d == d, d == d.copy(), d in d.values()
        d = {"a": 2, "b": 3}; max(d, key=d.get), sorted(d, key=d.__getitem__)
        d = {"a": 2, "b": 3}; list(filter(d.__contains__, "bc")), list(map(d.get, "bc"))
        s = set(); add = s.add; add(4); s
        d = {1: 2}; view = d.items(); d[3] = 4; view, len(view), bool(d.values()), [1, 2] in view
        {(0, 1), (1, 0), (2, 2), (5, 5)}, {"ab", "c", 1.5, None} - {None}, {(), (1,), (1, 2)}
        a, b = {8: 1, 0: 2}; c, *rest = {8, 0, 1}; a, b, c, rest, [*{1: 2}], tuple({3}), "-".join({"a": 1})
        [(type(x).__name__, isinstance(x, dict), isinstance(x, Counter)) for x in [Counter()]]
        type({1}), type({}), type(frozenset()), isinstance({1}, frozenset), isinstance({}, (list, dict))
        f"{ {1: {2}} }", "%(a)s" % {"a": 1}, str(OrderedDict(a=1).keys())
        describe({"x": 1, "y": 2}), describe({"x": 1, "z": 3}), describe({}), describe(defaultdict(int, q=1))
        (lambda **named: named)(a=1, b=2.5), (lambda a, b: a - b)(**{"b": 1, "a": 3})
    """
    setup = """
        def describe(subject):
            match subject:
                case {"x": 1, "y": y}: return y
                case {"x": x, **rest}: return x, rest
                case {}: return "any"
    """
    boxed = escapes(check_each(sandbox, setup, operations))
    assert all(message.startswith("the function") for _, message in boxed), boxed


def test_python_objects_as_keys_and_sources(sandbox):
    setup = """
        import json
        from fractions import Fraction

        class Loud:
            def __init__(self, n): self.n = n
            def __hash__(self): print("hash", self.n); return self.n % 3
            def __eq__(self, other): print("eq", self.n, other); return self.n == getattr(other, "n", other)
            def __repr__(self): return f"Loud({self.n})"
            def __del__(self): pass

        class Mortal:
            def __init__(self, name): self.name = name
            def __del__(self): print("gone", self.name)

        def real(text): return json.loads(text)
    """
    operations = """
        d = {Loud(n): n for n in range(12)}; d[Loud(4)] += 1; del d[Loud(6)]; d[1], d.copy() == d, set(d)
        d = {1: 1, 2: 2}; d[Loud(1)] = 3; d.setdefault(Loud(5), 4), d.pop(Loud(2)), d
        s = {Loud(n) for n in range(9)}; t = {2, 1, Loud(3)}; s.remove(Loud(4)); s | t, s & t, s ^ t, t <= s
        c = Counter([Loud(1), Loud(4), Loud(1)]); d = defaultdict(int); d[Loud(2)] += 1; [*c.items()], d
        d = {1: "a", 2.5: "b", (1, 2): "c"}; d[Fraction(1)], d[Fraction(5, 2)], d[tuple(real("[1, 2]"))]
        {"a": 1}[real('"a"')], {"ab": 1}.get(real('"ab"')), real("true") in {1, 5}, real("null") in {2: 3}
        real("[]") in {1: 2}
        set(real("[1]")) in {frozenset([1]), 5 + len(real("[]"))}
        nan = float("nan"); d = {nan: 1}; d[nan], len({nan, nan, float("nan")})
        s = {40, 8}; s.update(set(real("[0, 16, 24, 32, 3]")), real('{"a": 1}'), real("[[]]")[1:]); s
        s = {40, 8}; t = set(real("[8, 16]")); s & t, t - s, s == t, s.isdisjoint(t), s.union(t)
        d = {"a": 1}; d.update(real('{"b": 2}')); {**d, **real('{"c": 3}')}, d == real('{"a": 1, "b": 2}')
        dict([real('[1, 2]'), real('"ab"')]), Counter(real('{"a": 2}')), defaultdict(int, real('{"a": 2}'))
        dict([real("null")])
        defaultdict(real("1"))
        json.dumps({"a": [1, {"b": None}], "c": Counter("xx")}, sort_keys=True)
        d = {1: Mortal("a"), 2: Mortal("b")}; d[1] = Mortal("c"); print("set"); d.clear(); print("cleared")
        d = {1: Mortal("a"), 2: Mortal("b"), 3: Mortal("c")}; d = None; print("dropped")
    """
    check_each(sandbox, setup, operations)


def test_instances_as_keys(sandbox):
    result = sandbox.compare("""
        class Key:
            def __init__(self, n, tables=None):
                self.n, self.tables = n, tables
            def __hash__(self):
                return self.n % 2 * 2**70
            def __eq__(self, other):
                print("eq", self.n, other.n)
                if other.tables is not None:
                    (d, s), other.tables = other.tables, None
                    if other.n % 4 == 1:
                        d.clear()
                        s.clear()
                    for n in range(other.n):
                        d[Key(n * 2)] = n
                        s.add(Key(n * 2))
                return self.n == other.n

        class Node:
            pass

        def main():
            for n in 1, 3, 13, 15:
                d, s = {Key(1): 1, Key(3): 3}, {Key(1), Key(3)}
                print(d.get(Key(n, (d, s))), len(d))
                d, s = {Key(1): 1, Key(3): 3}, {Key(1), Key(3)}
                print(Key(n, (d, s)) in s, [key.n for key in s])
            nodes = [Node() for _ in range(50)]
            numbers = {node: n for n, node in enumerate(nodes)}
            print([numbers.get(node) for node in nodes[::7]], Node() in numbers, len(set(nodes + nodes)))

        main()
        """)
    assert not escapes(result)
    assert result.function("main")["status"] != "python"


def test_tables_returned_to_python(sandbox):
    sandbox.write(
        "tables.py",
        """
        from collections import Counter, OrderedDict, defaultdict

        def make(n: int):
            s, groups, order = set(), defaultdict(list), OrderedDict()
            for i in range(n):
                s.add(i * i % 101)
                s.discard(i * 7 % 101)
                groups[i % 3].append(i)
                order[i % 5] = groups[0]
                order.move_to_end(i % 5, last=False)
            s.pop()
            return s, s, groups, order, Counter(i % 4 for i in range(n)), frozenset(s)
        """,
    )
    program = """
        import tables

        s, same, groups, order, counts, frozen = next(map(tables.make, [40]))
        s.update(range(200, 204))
        print(s.pop(), s, s is same, groups[9], groups, order, order[1] is groups[0], counts, frozen)
        """
    result = sandbox.compare(program, "--compile-all")
    assert result.function("make")["status"] != "python"
    assert result.stats["native_entries"] > 0


# Every table holds big ints or the token, so that leaking it shows in CPython's own counts.
LEAKS = """
    import gc
    import sys
    from collections import Counter, OrderedDict, defaultdict

    BIG = 2**70

    def churn_dict(token, n):
        d = {BIG + i: (token, [BIG - i]) for i in range(n * 3)}
        for i in range(n * 2):
            del d[BIG + i]
            d[BIG + n * 2] = d.setdefault(BIG - i, (token, [BIG * i]))
        copy = d.copy() | d
        copy.popitem()
        d.clear()
        return copy[BIG * 3]

    def churn_sets(token, n):
        shown, hidden = set(), set()
        for i in range(n * 4):
            shown.add((str(i * BIG), BIG + i))
            hidden.add(BIG + i % 7)
            hidden.discard(BIG + i % 5)
        shown.pop()
        shown &= {(str(i * BIG), BIG + i) for i in range(n)} ^ {("", BIG)}
        hidden -= hidden & {BIG + 6}
        for item in shown:
            shown.add((item[0] + "!", item[1] + len(hidden)))

    def churn_subclasses(token, n):
        order, groups = OrderedDict(), defaultdict(list)
        for i in range(n * 3):
            order[BIG + i % 7] = token
            order.move_to_end(BIG + i % 7, last=i % 2)
            groups[frozenset([BIG + i % 4])].append(order.popitem(last=False) if i % 5 == 0 else None)
        counts = Counter(BIG + i % 4 for i in range(n))
        counts -= Counter([BIG])
        return len(counts.most_common(2)) + len(groups) + len({(token, 1): 2, (token, []): 3})

    def counts(token):
        gc.collect()
        return sys.getrefcount(token), sys.getallocatedblocks()

    def repeat(token):
        for _ in range(300):
            for k in range(3):
                try:
                    (churn_dict if k == 0 else churn_sets if k == 1 else churn_subclasses)(token, 6)
                except (KeyError, RuntimeError, TypeError):
                    pass

    token, references, blocks = object(), 0, 0
    for _ in range(2):
        repeat(token)
        now = counts(token)
        references, blocks = now[0] - references, now[1] - blocks
    print(references, abs(blocks) < 100)
    """


@pytest.mark.parametrize("flags", [["-O2"], ["-O0", "--stress-exits", "3"]], ids=" ".join)
def test_tables_leave_nothing_behind(sandbox, flags):
    result = sandbox.compare(LEAKS, "--compile-all", *flags, env={"PYTHONMALLOC": "debug"})
    assert result.stdout == "0 True\n"
    assert not escapes(result)
    for kind in "dict", "sets", "subclasses":
        assert result.function(f"churn_{kind}")["status"] != "python"
