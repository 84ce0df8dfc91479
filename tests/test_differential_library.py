"""When members of the standard modules written in Python are bound early, and the smaller models."""

import string

import pytest

from operations import Program, escapes

USES_HEAPQ = """
def drain(n):
    heap = []
    for i in range(n):
        heapq.heappush(heap, i * 7 % 11)
    return [heapq.heappop(heap) for _ in range(n)], random.choices("abc", [1, 2, 3], k=n)
random.seed(1)
print(drain(9))
"""


@pytest.mark.parametrize(
    "prologue",
    [
        "heapq.heappush = list.append",
        "setattr(heapq, 'heappop', list.pop)",
        "random._bisect = lambda *_: 1",
        "random.Random.random = lambda self: 0.5",
        "from unittest import mock\nmock.patch('heapq.heappop', list.pop).start()",
    ],
)
def test_a_patched_library(sandbox, prologue):
    sandbox.compare(f"import heapq, random\n{prologue}\n{USES_HEAPQ}", "--compile-all")


def test_a_file_that_comes_to_shadow_what_a_library_imports(sandbox):
    program = "print('first')\nimport heapq, random\n" + USES_HEAPQ
    assert sandbox.compare(program, "--compile-all").stats["native_entries"] > 0
    sandbox.write("bisect.py", "print('own bisect')\ndef bisect(*_): return 0\n")
    assert "own bisect" in sandbox.compare(program, "--compile-all").stdout


def test_a_library_that_start_up_has_patched(sandbox):
    sandbox.write("site/sitecustomize.py", "import heapq\nheapq.heappop = list.pop\n")
    program = "import heapq, random\n" + USES_HEAPQ
    path = {"PYTHONPATH": f"{sandbox.environment['PYTHONPATH']}:{sandbox.directory / 'site'}"}
    sandbox.compare(program, "--compile-all", env=path)


def test_string_constants(sandbox):
    program = Program("import string")
    names = [name for name in string.__all__ if isinstance(getattr(string, name), str)]
    program.apply([f"string.{name}, c in string.{name}" for name in names], c=list("aZ0_ "))
    program.check(sandbox, stress=False)


def test_operator_and_higher_order_functions(sandbox):
    program = Program(
        "import operator\nfrom operator import attrgetter, itemgetter\n"
        "from functools import partial, reduce\n"
        "class Point:\n    def __init__(self, x, y): self.x, self.y = x, y\n"
        "def line(slope, offset, x): return slope * x + offset"
    )
    names = "add sub mul truediv floordiv mod lshift rshift and_ or_ xor lt le eq ne gt ge iadd isub imul ior"
    program.apply([f"operator.{name}(a, b)" for name in names.split()], a=[-7, 2**70], b=[-1, 0, 3])
    program.apply(
        """
        operator.neg(i), operator.abs(i), operator.inv(i), operator.not_(a), operator.contains(a, i)
        operator.setitem(a, i, 9), operator.getitem(a, -1), operator.iadd(a, [i])
        reduce(operator.mul, a), reduce(max, range(i), 0.5), reduce(partial(line, 10), a, 0)
        list(map(partial(partial(line, 2), i), a))
        itemgetter(i)(a), itemgetter(1, 0)((i, "x")), max(enumerate(a), key=itemgetter(1))
        attrgetter("y")(Point(i, a)), attrgetter("x", "y")(Point(i, a)), attrgetter("imag")(2j * i)
        """,
        a=[[], [4], [3, 1, 2]],
        i=[-1, 0, 2],
    )
    program.check(sandbox, stress=False)


COPIES = """
    import copy
    from collections import Counter, defaultdict, deque
    class Node:
        def __init__(self, name, links):
            self.name, self.links = name, links
    def ring(n):
        nodes = [Node(f"n{i}", []) for i in range(n)]
        for i, node in enumerate(nodes):
            node.links += [nodes[i - 1], nodes[i * 7 % n]]
        return nodes[0]
    def main(n):
        row = [2**70] * n
        grid = copy.deepcopy([row, [1], row])
        grid[0].append(1)
        shallow = copy.copy(grid)
        shallow[1].append(2)
        shallow.pop()
        print(row, grid, shallow, copy.deepcopy((1.5, "a", row))[2] is row)

        first = ring(n * 3000)
        for _ in range(5):
            second, near = copy.deepcopy(ring(n)), copy.copy(first)
        second.name = near.name = "changed"
        print(first.name, near.links is first.links, second.links[1] is second, second.links[0].links[1].name)

        sparse = set(range(0, 40 * n, 8))
        sparse -= set(range(8, 30 * n))
        table = defaultdict(list)
        table[1] += [sparse, sparse]
        tables = copy.deepcopy((table, deque([Counter("abb")], 2)))
        tables[0][1][0].add(-1)
        tables[0][2].append({3})
        tables[1][0]["a"] += 1
        print(table, tables, copy.copy(sparse), copy.copy(tables[1]))
    for n in range(1, 5):
        main(n)
"""


def test_copies(sandbox):
    assert not escapes(sandbox.compare(COPIES, "--compile-all"))


def test_copies_that_run_the_programs_code(sandbox):
    sandbox.compare(
        """
        import copy
        class Unique:
            def __deepcopy__(self, memo): return self
            def __copy__(self): return 7
        class Key: pass
        def main():
            one, key = Unique(), Key()
            table = copy.deepcopy({key: 1})
            print(copy.deepcopy([one])[0] is one, copy.copy(one), key in table, [table[k] for k in table])
        main()
        """,
        "--compile-all",
    )


def test_caches(sandbox):
    result = sandbox.compare(
        """
        import functools, random
        from functools import cache, lru_cache
        @cache
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        @lru_cache(maxsize=None)
        def paths(rows, columns):
            return 1 if rows == 0 or columns == 0 else paths(rows - 1, columns) + paths(rows, columns - 1)
        @functools.lru_cache
        def twice(x):
            print("computing", x)
            return x * 2
        def evictions(size):
            calls = []
            @lru_cache(size)
            def collatz(n):
                calls.append(n)
                if n == 13:
                    raise KeyError("unlucky")
                return 0 if n == 1 else 1 + collatz(3 * n + 1 if n % 2 else n // 2)
            total = 0
            for round in range(300):
                try:
                    total += collatz(random.randint(1, 40))
                except KeyError:
                    total += 1000
                if round == 200:
                    collatz.cache_clear()
            return total, len(calls), sum(calls), collatz.cache_info()
        print(fib(200), paths(20, 30), fib.cache_info(), paths.cache_info())
        print([twice(x) for x in [1, 1.0, True, 1, "a", "a", (1, 2), (1.0, 2)]], twice.cache_info())
        random.seed(1)
        for size in None, -1, 0, 1, 7, 40:
            print(evictions(size))
        """,
        "--compile-all",
    )
    assert result.function("fib")["status"] == result.function("paths")["status"] == "native"
    assert not escapes(result)


def test_caches_that_cpython_sees(sandbox):
    sandbox.compare(
        """
        from functools import cache, lru_cache
        @cache
        def named(x, y=2): return x + y
        @lru_cache(typed=True)
        def typed(x, y): return x
        @cache
        def size(items): return len(items)
        print(named(1), named(1, y=2), named.cache_info(), named.__wrapped__(3), typed(1, 1), typed(1.0, 1))
        size([1])
        """,
        "--compile-all",
    )
