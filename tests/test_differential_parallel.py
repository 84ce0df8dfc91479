"""`parallel.range` and `@parallel`, against the same loops on one thread under CPython."""

import os
import signal
import sysconfig
import textwrap

import pytest

import harness
import numpy_programs

pytest.importorskip("numpy")
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
pytestmark = pytest.mark.skipif(IS_FREE_THREADED, reason="there a parallel loop runs on one thread")

HEADER = "import hasten, math, os\nimport numpy as np\nfrom hasten import parallel\n"
COUNT_HELPERS = """
def helpers():
    return sum(open(f"/proc/self/task/{task}/comm").read() == "hasten\\n" for task in os.listdir("/proc/self/task"))
"""
FOUR = {"HASTEN_THREADS": "4"}


def program(source):
    return HEADER + textwrap.dedent(source)


def refusals(result):
    return [remark["message"] for remark in result.report["remarks"] if remark["code"] == "serial-loop"]


def compare_split(sandbox, source, *flags):
    result = sandbox.compare(program(source), *flags, env=FOUR)
    assert refusals(result) == []
    assert " parallel" in sandbox.hasten("emit", "ir", "main.py").stdout
    return result


@pytest.mark.parametrize("flags", [["-O2"], ["-O0", "--stress-exits", "97"]])
def test_rounds_store_their_own_elements(sandbox, flags):
    compare_split(
        sandbox,
        """
        def collatz(n):
            return 0 if n <= 1 else 1 + collatz(3 * n + 1 if n % 2 else n // 2)
        def arrays(n):
            a, columns, flat = np.zeros(n), np.ones((3, n), np.int32), np.zeros(4 * n, np.float32)
            for i in parallel.range(n - 1, 0, -2):
                a[i - 1] += math.sqrt(i) / len(a)
                if i % 5 == 0:
                    continue
                for j in range(3):
                    columns[j, i] = collatz(i + j) + columns[0, i]
                base = i * 4
                for k in range(4):
                    flat[base + k] = k / i
            print(a.tolist(), columns.tolist(), flat.tolist())
        @parallel
        def product(a, b, n):
            for step in 1, 2:
                c = [[0] * n for _ in range(n)]
                for i in range(n):
                    row = c[i]
                    for j in range(n):
                        row[j] = sum(a[i][k] * b[k][j] for k in range(n))
                a = c
            return a
        class Grid:
            def __init__(self, n):
                self.n, self.old, self.new = n, np.arange(float(n)), np.zeros(n)
            def step(self):
                for i in parallel.range(1, self.n - 1):
                    self.new[i] = self.old[i - 1] / 3 + self.old[i + 1]
                self.old, self.new = self.new, self.old
        for n in 0, 1, 2, 3000:
            arrays(n)
        print(product([[i + j for j in range(30)] for i in range(30)], [[i << j for j in range(30)] for i in range(30)], 30))
        grid = Grid(5000)
        for _ in range(200):
            grid.step()
        print(grid.old.sum())
        squares = [0] * 1000
        for index in parallel.range(1000):
            squares[index] = index**2
        print(squares)
        """,
        *flags,
    )


@pytest.mark.parametrize(
    ("start", "update"),
    [
        ("0", "+= math.sin(i) * 1e9"),
        ("-0.0", "+= -0.0"),
        ("0.5", "+= i"),
        ("2**70", "+= i * i * i * i * i"),
        ("1", "*= 1 + 1 / (i + 1)"),
        ("3", "*= 1 + (i % 1000 == 0)"),
        ("0.0", "+= a[i] * a[i]"),
        ("0", "+= single[i]"),
        ("np.float32(1)", "+= 0.1"),
        ("np.float64(1)", "+= single[i]"),
        ("0", "+= whole[i]"),
        ("0", "+= a[i] > 7"),
    ],
)
def test_a_total_is_that_of_one_thread(sandbox, start, update):
    compare_split(
        sandbox,
        f"""
        def f(n):
            a, single, whole = np.arange(n) / 7, np.arange(n, dtype=np.float32) / 7, np.arange(n)
            total, count = {start}, 0
            for i in parallel.range(n):
                for _ in range(i % 3):
                    total {update}
                count += 1
            return total, count
        for n in 0, 1, 2, 3, 70_000:
            print(f(n))
        """,
    )


def test_fastmath_lets_each_thread_keep_a_total(sandbox):
    source = """
        @hasten.fastmath
        def f(n):
            total = 0.0
            for i in parallel.range(n):
                total += 1 / (i + 1)
            return total
        print(round(f(100_000), 9))
        """
    compare_split(sandbox, source)
    assert "hasten_team_add_term" not in sandbox.hasten("emit", "llvm-ir", "main.py").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "a, a, 0",
        "a[1:], a[:-1], 0",
        "np.lib.stride_tricks.as_strided(a, (20_000,), (0,)), np.arange(20_001.0), 0",
        "a[:10_000], np.arange(20_001.0), -10_000",
    ],
)
def test_arrays_that_share_memory_get_one_thread(sandbox, arguments):
    compare_split(
        sandbox,
        f"""
        def f(out, source, start):
            for i in parallel.range(start, len(out)):
                out[i] = out[i] * 0.999 + math.cos(source[i - 1] + source[i]) + i
        a = np.arange(20_001.0)
        f({arguments})
        print(a.sum(), a[0])
        """,
    )


def test_lists_that_share_rows_get_one_thread(sandbox):
    compare_split(
        sandbox,
        """
        def rows(grid, extra):
            for i in parallel.range(len(grid)):
                for j in range(50):
                    grid[i][j] = grid[i][j] * 0.999 + math.cos(extra[j]) + i
            print(sum(map(sum, grid)))
        def flat(out, table):
            for i in parallel.range(len(out)):
                out[i] = math.cos(table[0][i - 1] + i)
            print(sum(out))
        rows([[0.0] * 50] * 2000, [1.0] * 50)
        own = [[0.0] * 50 for _ in range(2000)]
        rows(own, own[700])
        line = [1.0] * 50_000
        flat(line, [line])
        """,
    )


def test_the_lowest_round_to_fail_gives_the_exception(sandbox):
    result = compare_split(
        sandbox,
        """
        def work(i, bad):
            x = 0.0
            for k in range(20_000 if i == bad else 20):
                x += math.sin(k)
            if i == bad:
                raise ValueError(f"round {i}")
            while i == bad + 1:
                x += 1
            return x / (i < bad)
        def f(n, bad):
            out = np.zeros(n)
            try:
                for i in parallel.range(n):
                    out[i] = work(i, bad)
            finally:
                print(out[:bad].sum())
        for bad in 0, 5, 1300, 3998:
            try:
                f(4000, bad)
            except ValueError as error:
                print(error)
        f(4000, 3000)
        """,
    )
    assert result.last_error_line == "ValueError: round 3000"


def test_a_helper_warns_with_its_callers_settings(sandbox):
    source = """
        import threading, warnings
        seen, helped = set(), threading.Event()
        def show(message, category, file, line, *rest):
            seen.add((str(message), line))
            if threading.get_ident() != threading.main_thread().ident:
                helped.set()
            helped.wait()
        def f(a, b):
            for i in parallel.range(len(a)):
                a[i] = a[i] / b[i] - b[i] / b[i]
        warnings.simplefilter("always")
        warnings.showwarning = show
        with np.errstate(invalid="ignore"):
            f(np.ones(100), np.zeros(100))
        print(seen)
        """
    result = sandbox.run(program(source), env=FOUR)
    assert (result.stdout, result.stderr) == ("{('divide by zero encountered in scalar divide', 14)}\n", "")


def test_deep_recursion_in_a_helper(sandbox):
    compare_split(
        sandbox,
        """
        def depth(n):
            return 0 if n == 0 else depth(n - 1) + 1
        def f(n):
            total = 0
            for i in parallel.range(2000):
                total += depth(n)
            return total
        print(f(900))
        try:
            f(5000)
        except RecursionError:
            print("too deep")
        """,
    )


SUM = """
    def f(n):
        total = 0.0
        for i in parallel.range(n):
            total += math.sin(i)
        return total
    """


def test_forks_and_threads(sandbox):
    source = """
        import concurrent.futures, sys
        print(f(50_000), flush=True)
        for _ in range(3):
            if (child := os.fork()) == 0:
                print(f(60_000), flush=True)
                os._exit(0)
            os.waitpid(child, 0)
            print(f(70_000), flush=True)
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            print(list(pool.map(f, range(40_000, 40_030))))
        """
    compare_split(sandbox, textwrap.dedent(SUM) + textwrap.dedent(source))


def test_ctrl_c_stops_every_thread(sandbox):
    source = """
        def f(n):
            total = 0.0
            for i in parallel.range(n):
                x = 0.5
                while i > 0 and x < 2:
                    x = math.sin(x + i)
                total += x
            return total
        try:
            print(f(1), flush=True)
            f(64)
        except KeyboardInterrupt:
            print("stopped")
        """
    sandbox.write("main.py", program(source))
    with sandbox.start(harness.LAUNCHER, "run", "main.py", env=FOUR) as process:
        assert process.stdout.readline() == b"0.5\n"
        while (
            sum(
                open(f"/proc/{process.pid}/task/{task}/comm").read() == "hasten\n"
                for task in os.listdir(f"/proc/{process.pid}/task")
            )
            < 3
        ):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert harness.finish(process).stdout == "stopped\n"


@pytest.mark.parametrize(
    ("settings", "environment", "helpers"),
    [
        ("threads = 3", {"OMP_NUM_THREADS": "5"}, 2),
        ("threads = 3", {"HASTEN_THREADS": "6"}, 5),
        ('threads = "auto"', {"OMP_NUM_THREADS": "5"}, 4),
        ("enabled = false", {}, 0),
        ('backend = "serial"', {}, 0),
    ],
)
def test_the_number_of_threads(sandbox, settings, environment, helpers):
    sandbox.write("pyproject.toml", f"[tool.hasten.parallel]\n{settings}\n")
    source = program(SUM) + COUNT_HELPERS + "f(1000)\nprint(helpers())\n"
    assert sandbox.run(source, env=environment).stdout == f"{helpers}\n"


def test_libraries_share_one_pool(sandbox):
    for name in "ab":
        sandbox.write(f"{name}.py", program(SUM).replace("f(n)", "f(n: int)"))
        assert (
            sandbox.hasten("build", "--python-extension", f"{name}.py", "-o", "out").stderr.count("warning")
            == 0
        )
        (sandbox.directory / f"{name}.py").unlink()
    caller = f"import a, b, os\n{COUNT_HELPERS}\nprint(a.f(1000) == b.f(1000), helpers())"
    result = sandbox.application(caller, env=FOUR | {"PYTHONPATH": sandbox.directory / "out"})
    assert (result.stdout, result.native_entries) == ("True 3\n", 2)


REFUSED = {
    "a[i] = a[i - 1] + 1": "`a[i - 1]` on line {line} may be what another round stores with `a[i]`",
    "a[i % 3] += 1": "two rounds may store into the same element, with `a[i % 3]`",
    "a[i * 2 + i % 3] = i": "two rounds may store into the same element",
    "a[i] = a.sum()": "uses all of `a` while other rounds change it",
    "x = x * 0.5 + i": "what one round assigns to `x` is read by a later one, or after the loop",
    "x = i": "what one round assigns to `x` is read by a later one, or after the loop",
    "x += i; a[i] = x": "what one round assigns to `x`",
    "x += 1 if i % 2 else 0.1": "`x` and what it is given are not known to be ints, or floats of one width",
    "x += narrow[i] if i else 1": "`x` and what it is given are not known to be ints",
    "grid[x, i] = grid[np.newaxis, i, x][0] + 1": "a subscript on line {line} is not known to be an int",
    "items.append(i)": "line {line} changes a container",
    "items += [i]": "`items` and what it is given are not known to be ints",
    "print(i)": "line {line} makes or uses a container, text or Python object, which needs the GIL",
    "box.value = i": "`box.value` on line {line} assigns an attribute",
    "box.bump()": "calls `Box.bump`, which changes a container, an instance or a global",
    "a[i] = box.peek(i)": "`box` may hold `a`",
    "table[i] = peek_at_table(i)": "calls `peek_at_table`, which reads a global that may hold what the loop writes",
    "a[i] = box.loud": "it reads a property",
    "a[i] = random.random()": "line {line} ",
    "a[i] = next(numbers)": "line {line} ",
    "names[i] = i": "`names` is not known to be an array, or a native list of numbers",
    "(a if i % 2 else a[::-1])[i] = i": "stores into something that the loop has chosen",
    "a[i] = i\n        if i == 5: break": "`break` on line",
}


def test_a_loop_with_a_dependence_is_refused(sandbox):
    source = program(
        """
        import random
        random.seed(1)
        class Box:
            def __init__(self, a):
                self.a, self.value = a, 0
            def bump(self):
                self.value += 1
            def peek(self, i):
                return self.a[i - 1] + 1
            @property
            def loud(self):
                self.value += 1
                return self.value
        table = [0] * 9
        def peek_at_table(i):
            return table[i - 1] + 1
        """
    )
    expected = []
    for number, (body, cause) in enumerate(REFUSED.items()):
        source += f"def f{number}(a, x, items, names):\n    box, numbers = Box(a), (k for k in range(9))\n"
        source += "    grid, narrow = np.ones((9, 9)), np.ones(9, np.uint8)\n"
        expected.append(cause.format(line=source.count("\n") + 2))
        source += f"    for i in parallel.range(9):\n        {body}\n    print(a, x, items, names, box.value, table)\n"
        source += f"f{number}(np.zeros(30), 0, [0], {{}})\n"
    found = refusals(sandbox.compare(source, "--compile-all", "-O0", env=FOUR))
    assert len(found) == len(expected)
    assert [
        (cause, message) for cause, message in zip(expected, found, strict=True) if cause not in message
    ] == []


def test_require_makes_a_refusal_an_error_and_build_warns(sandbox):
    source = """
        @parallel(require=True)
        def f(a):
            for i in range(1, len(a)):
                a[i] += a[i - 1]
        print("started")
        f(np.ones(9))
        """
    result = sandbox.run(program(source))
    assert (result.status, result.stdout) == (2, "")
    assert (
        "main.py:7: `f` is marked `parallel(require=True)`, but this loop runs on one thread" in result.stderr
    )
    compare_split(sandbox, source.replace("a[i - 1]", "i"))
    sandbox.write("main.py", program(source.replace("(require=True)", "")))
    built = sandbox.hasten("build", "main.py")
    assert built.status == 0
    assert "warning: main.py:7: this loop runs on one thread, because `a[i - 1]`" in built.stderr


def test_random_fused_expressions(sandbox):
    result = sandbox.compare(numpy_programs.program(1, "parallel", 30), "-O0", env=FOUR)
    assert result.status == 0
    assert sandbox.hasten("emit", "ir", "main.py").stdout.count(" parallel") >= 30


@pytest.mark.parametrize("threads", [2, 7])
def test_fused_expressions_have_numpys_bits_and_warnings(sandbox, threads):
    source = """
        import warnings, zlib
        warnings.simplefilter("always")
        @parallel(require=True)
        def reduce(a, grid):
            return ((a * a).sum(), a.astype(np.float32).mean(), (a * 3).max(), (a > 5).any(), a.sum(),
                    (grid + 1).sum(axis=1).tolist(), (grid * 2).sum(axis=0).tolist(), (grid > 0).sum())
        @parallel(require=True)
        def update(a, b, steps):
            for _ in range(steps):
                a *= np.exp(1 / b)
                a[1:] = a[:-1] + b[1:]
        rng = np.random.default_rng(0)
        for size in 10, 16_384, 300_001:
            a, b = rng.normal(size=size), rng.uniform(1, 2, size)
            print(reduce(a, rng.normal(size=(size // 100 + 1, 101))))
            for place in 0, size // 3, size - 1:
                update(a, b, 2)
                print(zlib.crc32(np.nan_to_num(a).tobytes()))
                b[place] = 0
            print(reduce(np.full(size, 1e308 / size * 2), np.ones((2, 2)))[1:5])
        """
    sandbox.compare(program(source), env={"HASTEN_THREADS": threads})
    counted = sandbox.run(
        program(source) + COUNT_HELPERS + "print(helpers())", env={"HASTEN_THREADS": threads}
    )
    assert counted.stdout.endswith(f"\n{threads - 1}\n")


def test_an_expression_outside_a_loop_does_not_excuse_it(sandbox):
    source = """
        @parallel(require=True)
        def f(a):
            b = a * 2
            for i in range(1, len(b)):
                b[i] += b[i - 1]
        f(np.ones(9))
        """
    assert "but this loop runs on one thread" in sandbox.run(program(source)).stderr
