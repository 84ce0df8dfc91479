"""itertools, and the builtins that take a function."""

import sys

from operations import Program, escapes

LISTS = [[], [4], [0, 3], [3, 3, 0, 1, 2**70]]
PREAMBLE = """
from itertools import *
def is_odd(x): return x % 2 == 1
def smaller(x, y): return x if x < y else y
def take_first(items): return items.pop(0)
def give_up(x):
    if x == 0: raise StopIteration
    return 6 // (x - 1)
"""


def test_tools_that_pass_items_along(sandbox):
    program = Program(PREAMBLE)
    program.apply(
        """
        list(zip(a, count())), list(zip(a, count(2**63 - 2))), list(zip(a, count(1, -0.5)))
        list(zip(cycle(a), range(11))), list(zip(a, repeat("x")))
        list(accumulate(a)), list(accumulate(a, smaller, initial=2))
        list(pairwise(a)), list(starmap(smaller, pairwise(a)))
        list(takewhile(is_odd, a)), list(dropwhile(is_odd, a))
        list(filter(is_odd, a)), list(filter(None, a)), list(filterfalse(is_odd, a))
        list(map(give_up, a))
        list(filter(give_up, reversed(a))), list(takewhile(give_up, a))
        """,
        a=LISTS,
    )
    program.apply(
        """
        list(chain(a, "xy", b, range(2)))
        [b.append(x) for x in chain(a, b) if len(b) < 7]
        list(chain.from_iterable([a, b, a]))
        list(zip_longest(a, b)), list(zip_longest(a, "ab", b, fillvalue=0.5))
        list(compress(a, b)), list(map(smaller, a, b))
        list(zip(a, b, strict=True))
        list(zip(a, a, b, strict=True))
        """,
        a=LISTS,
        b=LISTS,
    )
    bounds = [None, -2, -1, 0, 1, 3, 9, 2**63]
    program.apply(
        ["list(islice(map(take_first, repeat(a, len(a))), i, j, s))"],
        a=[list(range(7))],
        i=bounds,
        j=bounds,
        s=bounds,
    )
    if sys.version_info >= (3, 12):
        program.apply(["list(batched(a, n))"], a=LISTS, n=[0, 1, 2, 9])
    program.apply(["list(islice(count(5), n))", "list(repeat(1.5, n))"], n=bounds[1:])
    program.check(sandbox, stress=False)


def test_combinatorics(sandbox):
    program = Program(PREAMBLE)
    program.apply(
        """
        list(product(a, "xy")), list(product("x", a, repeat=2)), list(product(a, range(len(a) - 1), a))
        list(combinations(a, 1)), list(combinations(a, 3))
        list(combinations_with_replacement(a, 3))
        list(permutations(a, 2)), list(permutations(range(4))), list(permutations((1, "a")))
        """,
        a=LISTS,
    )
    program.apply(
        """
        list(product(a, repeat=n))
        list(combinations(a, n)), list(combinations_with_replacement(a, n))
        list(permutations(a, n)), list(permutations(a))
        """,
        a=LISTS,
        n=[-1, 0, 1, 2, 4, 2**63],
    )
    program.check(sandbox)


def test_groups(sandbox):
    result = sandbox.compare(
        """
        from itertools import groupby
        def runs(items):
            found = []
            for key, group in groupby(items):
                found.append((key, sum(1 for _ in group)))
            for key, group in groupby(items, key=abs):
                for item in group:
                    found.append((key, item))
                    if item < 0:
                        break
            stale = [group for _, group in groupby(items)]
            return found, [len(list(group)) for group in stale]
        for n in range(6):
            print(runs([(i * i // 3) % 3 - 1 for i in range(n * n)]))
        """,
        "--compile-all",
    )
    assert not escapes(result)


def test_tools_that_are_kept(sandbox):
    result = sandbox.compare(
        """
        from collections import deque
        from itertools import *
        def primes():
            found = []
            for n in count(2):
                if all(n % p for p in takewhile(lambda p: p * p <= n, found)):
                    found.append(n)
                    yield n
        def main(n):
            source, ids = primes(), count(10, 5)
            print(list(islice(source, n)), next(source), list(islice(source, 1, 2 * n, 2)))
            print(next(ids), next(ids))
            joined, turns = chain(range(n), [7, 8]), cycle(x * x for x in range(n + 1))
            print(next(joined), list(zip(joined, turns)), next(joined, None), next(turns))
            pairs, orders = combinations(range(n), 2), permutations("abc"[:n])
            print(next(pairs, None), list(pairs), list(pairs), list(orders), list(orders))
            totals = accumulate(filter(lambda p: p % 4 == 1, source), initial=0)
            print(next(totals), deque(islice(pairwise(totals), n), maxlen=2), next(totals))
        for n in range(5):
            main(n)
        """,
        "--compile-all",
    )
    assert not escapes(result)


def test_kept_iterators_go_on_after_an_error(sandbox):
    result = sandbox.compare(
        """
        from collections import deque
        from itertools import chain, islice, pairwise
        def drain(source):
            for _ in range(7):
                try: print(next(source, None))
                except (ValueError, RuntimeError, TypeError) as error: print(error)
        def main(text):
            drain(islice(map(int, text), 0, None, 2))
            drain(pairwise(map(int, text)))
            drain(chain([9], map(int, text[2:]), [8]))
            drain(chain([9], len(text), [8]))
            drain(chain.from_iterable(map(int, part) for part in ["1", "x2", "3"]))
            drain(chain.from_iterable([[1], None, [2]]))
            s, d = {1, 2, 3}, {1: 2, 3: 4}
            members, values = iter(s), iter(d.values())
            s.add(9)
            d[9] = 1
            try: next(members)
            except RuntimeError: s.discard(9)
            try: next(values)
            except RuntimeError: del d[9]
            drain(members)
            drain(values)
            keys = iter(d)
            del d[next(keys)]
            d[7] = 1
            drain(keys)
            queue = deque(text)
            items = iter(queue)
            queue.extend(list(items))
            drain(items)
        main("12x456")
        """,
        "--compile-all",
    )
    assert result.stats["native_entries"] > 0


def test_an_endless_search_takes_signals(sandbox):
    result = sandbox.compare(
        """
        import itertools, signal
        def interrupt(*_):
            raise TimeoutError
        def search(n):
            try:
                return next(filter(lambda x: x % n > n, itertools.count()))
            except TimeoutError:
                return "gave up"
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        print(search(7))
        """,
        "--compile-all",
    )
    assert result.stats["native_entries"] > 0


def test_a_variable_that_holds_slices_of_a_chain_and_of_a_set(sandbox):
    source = """
        import itertools
        def f(n):
            cursor = []
            cursor = itertools.islice(itertools.chain(cursor, [1, 2]), 5)
            for _ in range(n):
                cursor = itertools.islice({n, 8}, 5)
            return list(itertools.islice(cursor, 5))
        print(f(0), f(1))
        """
    assert sandbox.compare(source, "--compile-all").native_entries > 0
