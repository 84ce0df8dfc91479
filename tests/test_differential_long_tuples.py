"""Tuples whose length is not known to the compiler."""

from operations import Program, escapes

LISTS = [[], [5], [1, 2], [3, 1, 2**70, 1]]


def test_operations(sandbox):
    program = Program()
    program.apply(
        """
        t = tuple(a); t, len(t), not t, list(reversed(t)), hash(t)
        t = tuple(a); isinstance(t, (list, tuple)), type(t) is tuple
        t = tuple(a); t[i], t[i:], t[::i], (7, 8.5, 9)[:i]
        t = tuple(a); t + (i,), (0, 0.5) + t + t, t * (i % 3), (i % 4) * (1, 2)
        t = tuple(a); i in t, t.count(i), t.index(1, i)
        t = tuple(x + 1 for x in a); t == (2, 3), (6,) != t, t < tuple(a), t >= (i,), t == a, t == None
        t = tuple(a); x, *rest = t; y, z = t; x, rest, y, z
        sorted([tuple(a[i:]), tuple(a), tuple(reversed(a))]), max(tuple(a), tuple(range(i % 9)))
        ~"%s and %s" % tuple(a), "ab".startswith(tuple("cba"[:i]))
        ~tuple(a) < i
        ~tuple(i)
        """,
        a=LISTS,
        i=[0, 1, 2, -1, -5, 2**63],
    )
    program.check(sandbox)


def test_unpacked_calls(sandbox):
    program = Program("from itertools import chain, product")
    program.apply(
        ["list(zip(*a))", "list(product(*a))", "list(chain(*a))", "math.gcd(*a[0]), math.lcm(*tuple(a[0]))"],
        a=[[], [[]], [[4, 6], []], [[-12, 18, 2**70], [3, 4], [5, 6, 7]]],
    )
    program.check(sandbox)


def test_as_keys(sandbox):
    result = sandbox.compare(
        """
        from itertools import permutations
        def flips(start):
            seen, frontier = {start}, [start]
            for stack in frontier:
                for n in range(2, len(stack) + 1):
                    flipped = stack[:n][::-1] + stack[n:]
                    if flipped not in seen:
                        seen.add(flipped)
                        frontier.append(flipped)
            return len(frontier), (2, 1, 0) in seen, list(seen)[:3], frontier[-1]
        def queens(n):
            count = 0
            for rows in permutations(range(n)):
                rising = {r + i for i, r in enumerate(rows)}
                count += len(rising) == n == len({r - i for i, r in enumerate(rows)})
            return count
        for n in range(7):
            print(flips(tuple(range(n))), queens(n))
        """
    )
    assert not escapes(result)
    assert result.function("flips")["status"] == result.function("queens")["status"] == "native"


def test_as_the_values_of_a_template(sandbox):
    result = sandbox.compare(
        """
        class Item:
            def __repr__(self): return "item"
        def main(n):
            try: print("<%s>" % tuple([Item() for _ in range(n)]))
            except TypeError as error: print(error)
        for n in range(3):
            main(n)
        """,
        "--compile-all",
    )
    assert result.stats["native_entries"] > 0


def test_those_that_cpython_sees(sandbox):
    sandbox.compare(
        """
        import json
        class Loud:
            def __del__(self): print("gone")
        def nest(n, leaf):
            t = tuple([leaf])
            for i in range(n):
                t = tuple([t, leaf][: 1 + i % 2])
            return t
        def main(n):
            rows = [[i] for i in range(n)]
            t = tuple(rows)
            u = tuple(t)
            rows[0].append(9)
            print(json.dumps(t), u is t, t[:] is t, t + () is t, t[1:] is t)
            print(len(nest(n, Loud())), nest(n, 1), hash(nest(n, 2)), nest(n, 3) == nest(n, 3))
            match tuple(range(n)):
                case (first, *_, last): print(first, last)
                case _: print("short")
        for n in 1, 4:
            main(n)
        """,
        "--compile-all",
    )
