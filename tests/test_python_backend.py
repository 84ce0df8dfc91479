"""The Python backend: each optimization happens, its near misses do not, and the program cannot tell."""

import re
import textwrap

import pytest

from fuzzing import arithmetic
from fuzzing.executor import BYTECODE
from fuzzing.runner import Runner
from fuzzing.trial import Settings
from harness import ROOT, assert_same

PYTHON = ("--backend", "python")
NOTHING = {"folded": 0, "inlined": 0, "hoisted": 0}


def compare(sandbox, program, *flags, args=(), **options):
    options["env"] = {"PYTHONDONTWRITEBYTECODE": "1"}
    expected = sandbox.python(program, *args, **options)
    actual = sandbox.hasten("run", *PYTHON, *flags, program, "--", *args, **options)
    assert_same(actual, expected)
    return actual


def optimize(sandbox, source, *flags):
    """Asserts that the program matches CPython. Gives what the backend did, or why it did nothing."""
    sandbox.write("main.py", source)
    # The run is cold, so that what compiling leaves behind would show.
    assert "SyntaxError" not in compare(sandbox, "main.py", *flags).stderr
    built = sandbox.hasten("build", *PYTHON, *flags, "main.py")
    assert built.status == 0, built.stderr
    counts = re.findall(r"(\d+) \w+ (folded|inlined|hoisted)", built.stdout)
    return {name: int(count) for count, name in counts} or built.stdout


def in_function(body, before=""):
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"{textwrap.dedent(before)}\ndef main(n, x):\n{lines}\nmain(3, 0.5)\nmain(0, -2.0)\n"


SQUARE = "def square(v):\n    return v * v\n"
NOISY = """
class Noisy:
    def __mul__(self, other):
        print("mul")
        return 2
    def __del__(self):
        print("gone")
"""
EVERYTHING = in_function("for i in range(n): print(square(i) + n * K)", SQUARE + "K = 4")

FOLDED = {
    "global": in_function("print(n * K)", "K = 4"),
    "local": in_function("k = 2 ** 10\nprint(n * (k - 1))"),
    "argument": "def f(k):\n    return [k + 1]\nprint(f(2), f(2))",
    "global below the function": "def f(v):\n    return v + K\nK = 2\nprint(list(map(f, [1])))",
    "math": in_function("print(x * (2 * math.pi), math.sqrt(2))", "import math"),
    "negative base": in_function("print(K ** n)", "K = -2"),
    "dead yield": "ON = False\ndef f():\n    if ON:\n        yield 1\nprint(list(f()))",
    "error position": in_function("print(K + n // (n - n) + K)", "K = 4"),
    "no docstring": "A = 'a'\ndef f():\n    A + 'b'\n    return A + 'c'\nprint(f.__doc__, f())",
}
NOT_FOLDED = {
    "rebound": in_function("global K\nprint(n * K)\nK = 5", "K = 4"),
    "deleted": in_function("global K\nprint(n * K)\ndel K", "K = 4"),
    "not bound yet": "def f():\n    return K + 1\nf()\nK = 4",
    "bound on one path": in_function("if n:\n    k = 2\nprint(k + n)"),
    "bound in an empty loop": in_function("for _ in range(n):\n    k = 2\nprint(k + n)"),
    "through globals": in_function("globals()['K'] = n\nprint(K + n)", "K = 4"),
    "nonlocal": in_function("k = 1\ndef g():\n    nonlocal k\n    k = 2\ng()\nprint(k + n)"),
    "closure": in_function("k = 1\ndef g():\n    return k + n\nprint(g(), len(g.__closure__))"),
    "raises": in_function("print(math.sqrt(-1))", "import math"),
    "yield in the other arm": "def f():\n    return 1 if True else (yield)\nprint(list(f()))",
    "zero's sign": "def f(z):\n    return [-z]\nprint(f(0.0), f(-0.0))",
    "equal across types": "def f(z):\n    return [z * z]\nprint(f(1), f(1.0), f(True))",
    "a builtin at first": "def f():\n    return [abs == 1]\nprint(f())\nabs = 1\nprint(f())",
    "set order": in_function("print({K + 16, K + 8, K, K + 24, K + 32})", "K = 8"),
    "tuple identity": "K = 1\ndef f():\n    return (K + 1, 2), (0,) * K\nprint(f()[0] is f()[0])",
    "function passed on": "def f(k):\n    return [k + k]\nprint(f(2), list(map(f, [5])))",
    "class namespace": """
        K = 1
        class Meta(type):
            def __prepare__(name, bases):
                return {"K": 5}
        class C(metaclass=Meta):
            v = K + K
        print(C.v)
    """,
}
INLINED = {
    "expression": in_function("print(square(n), square(x))", SQUARE),
    "at module level": SQUARE + "for i in range(3):\n    print(square(i))",
    "comprehension": in_function("print([square(i) for i in range(n)])", SQUARE),
    "statements": in_function(
        "for i in range(-2, 9): print(mix(i, n))",
        """
        def mix(a, b):
            "Doc."
            if a < 0:
                return -a
            a ^= a << 3
            c = (a + b) & 255
            return c * c
        """,
    ),
    "nested": in_function("print(norm(x, x + 1))", SQUARE + "def norm(a, b): return square(a) + square(b)"),
    "order of arguments": in_function(
        "print(minus(int(say('1')), int(say('2'))))\nminus(int(say('3')), int(say('x'))) + 1",
        "def minus(a, b): return b - a\ndef say(t):\n    print(t)\n    return t",
    ),
    "unused argument raises": in_function("print(first(1, 6 // n))", "def first(a, b): return a"),
    "tested argument": in_function(
        """
        for make in lambda: 2, lambda: True, lambda: 1.5, Noisy, str:
            print(times(make(), n))
            print("after")
        times(None, n) + 1
        """,
        NOISY + "def times(a: int, b: int): return a * b",
    ),
    "two tested arguments": in_function(
        "for a in 1.5, 2, 'a':\n    for b in 2.5, 3:\n        print(times(a, b))",
        "def times(a: float, b: float): return a * b",
    ),
}
NOT_INLINED = {
    "may divide by zero": in_function("print(inverse(n))", "def inverse(v): return 1 / v"),
    "may overflow a float": "def half(v): return v * 0.5\nfor i in range(2):\n    print(half(9 << i * 2000))",
    "may shift back": in_function("print(bit(n - 1))", "def bit(v): return 1 << v"),
    "overloaded": in_function("print(square(Noisy()))", SQUARE + NOISY),
    "rebound": in_function("global square\nprint(square(n))\nsquare = str", SQUARE),
    "decorated": in_function("print(square(n))", "@(lambda f: str)\n" + SQUARE),
    "new code": in_function("print(square(n))", SQUARE + "square.__code__ = (lambda v: 7).__code__"),
    "not defined yet": "for i in range(2):\n    print(square(i))\n" + SQUARE,
    "wrong count": in_function("print(square(n, n))", SQUARE),
    "shadowed name": in_function("abs = str\nprint(size(n))", "def size(v): return abs(v)"),
    "shadowed type": in_function("type = str\nprint(twice([n][0]))", "def twice(v: int): return v + v"),
    "locals": in_function("print(square(n + 1), locals())", SQUARE),
    "temporary at module level": SQUARE + "for i in range(3):\n    print(square(i + 1))",
    "temporary in an iterable": in_function("print([i for i in range(square(n + 1))])", SQUARE),
    "opt(0)": "import hasten\n" + SQUARE + "@hasten.opt(0)\ndef f():\n    return square(2)\nprint(f())",
}
HOISTED = {
    "product": in_function("for i in range(n): print(i + n * n)"),
    "while": in_function("i = 0\nwhile i < n * 2:\n    i += 1\nprint(i)"),
    "two levels": in_function("for i in range(n):\n    for j in range(n):\n        print(j + (i + x * x))"),
    "generator": "def g(n):\n    for i in range(2):\n        yield i + n * n\nprint(*zip(g(2), g(3)))",
}
NOT_HOISTED = {
    "no rounds, and would raise": in_function("for i in range(n): print(i + 6 // n)"),
    "changed later in the loop": in_function("for i in range(3):\n    print(n * 2)\n    n += 1"),
    "changed by a closure": in_function(
        "def g():\n    nonlocal n\n    n += 1\nfor i in range(3):\n    print(n * 2, g())"
    ),
    "perhaps unbound": in_function("if n:\n    k = n\nfor i in range(n): print(k * k)"),
    "overloaded": in_function("v = Noisy()\nfor i in range(n): print(v * n)", NOISY),
    "annotation": NOISY + "def f(v: int):\n    for i in range(2): print(v * 2)\nf(Noisy())",
    "locals": in_function("for i in range(n): print(n * n, locals())"),
    "NaNs": in_function("y = x * 1e999\ns = set()\nfor i in range(n): s.add(y - y)\nprint(len(s))"),
    "module level": "n = len([1])\nfor i in range(2):\n    print(n * n)",
    "another thread's flag": """
        import threading
        count = 0
        def wait():
            while count * 2 == 0:
                started.set()
        started = threading.Event()
        thread = threading.Thread(target=wait)
        thread.start()
        started.wait()
        count = 1
        thread.join()
    """,
}


def cases(**tables):
    return [
        pytest.param(kind, source, id=f"{kind}: {name}")
        for kind, table in tables.items()
        for name, source in table.items()
    ]


@pytest.mark.parametrize(("kind", "source"), cases(folded=FOLDED, inlined=INLINED, hoisted=HOISTED))
def test_optimizes(sandbox, kind, source):
    assert optimize(sandbox, source)[kind] > 0


@pytest.mark.parametrize(
    ("kind", "source"), cases(folded=NOT_FOLDED, inlined=NOT_INLINED, hoisted=NOT_HOISTED)
)
def test_leaves_a_near_miss(sandbox, kind, source):
    assert optimize(sandbox, source)[kind] == 0


@pytest.mark.parametrize(
    ("lines", "culprit"),
    [
        ("from unittest import mock\nwith mock.patch('__main__.square', str): main(1, 0.0)", "unittest"),
        (
            "import sys\nsys.setprofile(lambda f, e, _: print(e, f.f_code.co_name))\nmain(1, 0.0)",
            "setprofile",
        ),
        ("import sys\nprint(sorted(sys._getframe().f_locals))", "f_locals"),
        ("print(main.__code__.co_varnames)", "co_varnames"),
        ("import elsewhere", "import elsewhere"),
    ],
)
def test_leaves_a_program_that_could_tell(sandbox, lines, culprit):
    source = EVERYTHING + "try:\n" + textwrap.indent(lines, "    ") + "\nexcept TypeError: print('patched')"
    assert re.search(f"left as it is, because of .*{culprit}", optimize(sandbox, source))


def test_levels(sandbox):
    assert optimize(sandbox, EVERYTHING, "-O0") == NOTHING
    assert optimize(sandbox, EVERYTHING, "-O1") == NOTHING | {"folded": 1}
    assert optimize(sandbox, EVERYTHING) == {"folded": 1, "inlined": 1, "hoisted": 1}
    large = in_function("print(large(n))", "def large(v): return " + " + ".join(["v * v"] * 30))
    assert [optimize(sandbox, large, level)["inlined"] for level in ("-O2", "-O3")] == [0, 1]


@pytest.mark.parametrize("helper", ["helper.py", "helper.ppy"])
def test_the_optimized_code_is_what_runs(sandbox, helper):
    sandbox.write(helper, SQUARE + "def f():\n    return square(12)")
    look = "print([getattr(each.__code__, 'co_' + 'names') for each in (f, g)])"
    sandbox.write(
        "main.py", f"import hasten\nfrom helper import f\n{SQUARE}def g(): return square(3)\n{look}"
    )
    assert sandbox.hasten("run", *PYTHON, "main.py").stdout == "[(), ()]\n"
    assert sandbox.hasten("run", *PYTHON, "-m", "main").stdout == "[(), ()]\n"
    assert sandbox.hasten("run", *PYTHON, "-O0", "main.py").stdout == "[('square',), ('square',)]\n"


@pytest.mark.parametrize(
    ("use", "folded"),
    [("pass", 2), ("helper.K = 5", 1), ("setattr(helper, 'K', 5)", 0), ("print(helper.f(1.5))", 1)],
)
def test_what_another_module_does_counts(sandbox, use, folded):
    sandbox.write("helper.py", "K = 2\ndef f(v):\n    return [v + v, K + K]\ndef g():\n    return f(3)")
    assert optimize(sandbox, f"import helper\n{use}\nprint(helper.g())")["folded"] == folded


def test_the_cache(sandbox):
    sandbox.write("helper.py", "K = 1\ndef f(): return K + 1")
    sandbox.write("main.py", "import helper\nprint(helper.f())")
    assert "cached main.py (2 modules, 1 constant" in sandbox.hasten("build", *PYTHON, "main.py").stdout
    files = {path: path.stat().st_ino for path in sandbox.cache.rglob("*.*")}
    assert sandbox.hasten("run", *PYTHON, "main.py").stdout == "2\n"
    assert files and files == {path: path.stat().st_ino for path in sandbox.cache.rglob("*.*")}
    sandbox.compare(["main.py"])
    sandbox.write("helper.py", "K = 7\ndef f(): return K + 1")
    assert sandbox.hasten("run", *PYTHON, "main.py").stdout == "8\n"


@pytest.mark.parametrize(
    "source",
    [
        "x = (",
        "K = 1\nprint(K + 1, K is 1)",
        "import sys\nprint({'ast', 'math', 'hasten'} & set(sys.modules))",
    ],
)
def test_starts_as_python_does(sandbox, source):
    sandbox.write("main.py", source)
    compare(sandbox, "main.py")
    assert sandbox.hasten("build", *PYTHON, "main.py").status == (1 if source == "x = (" else 0)


@pytest.mark.parametrize(
    "words",
    [
        *(f"build {flag}" for flag in ["--unsafe", "--sanitize=bounds", "--prover=z3", "--pgo=p", "--warm"]),
        *(
            f"build {flag}"
            for flag in ["--standalone", "--report-opt", "--output=out", "--target=x", "--keep-c"]
        ),
        *(f"run {flag}" for flag in ["--compile-all", "--profile", "--report-opt"]),
    ],
)
def test_refuses_the_options_of_others(sandbox, words):
    sandbox.write("main.py", "print(1)")
    result = sandbox.hasten(*words.split(), *PYTHON, "main.py")
    assert (result.status, result.stdout) == (2, "")
    assert f"`python` does not understand `{words.split()[1].partition('=')[0]}`" in result.stderr


def test_refuses_stored_ir(sandbox):
    result = sandbox.hasten("build", *PYTHON, ROOT / "tests/programs/stored/version_1.hir")
    assert result.status == 2 and "reads Python source" in result.stderr


def test_hasten_test_compares_it(sandbox):
    sandbox.write("main.py", "K = 1\ndef g(): return K + 1\nprint(getattr(g.__code__, 'co_' + 'names'))")
    result = sandbox.hasten("test", "main.py")
    assert result.status == 1
    assert "stdout under the Python backend\n  @@ -1 +1 @@\n  -('K',)\n  +()\n" in result.stdout


@pytest.mark.parametrize("flag", ["--sanitize=bounds", "--prover=z3", "--pgo=p"])
def test_pytest_takes_no_native_options(sandbox, flag):
    result = sandbox.hasten("test", "--backend", "pytest", flag)
    assert result.status == 2 and f"does not take `{flag.partition('=')[0]}`" in result.stderr


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 200), marks=pytest.mark.long)], ids=str)
def test_random_arithmetic(sandbox, seeds):
    done = [optimize(sandbox, arithmetic.program(seed), "-O3") for seed in seeds]
    assert all(sum(counts[kind] for counts in done) >= len(seeds) for kind in NOTHING), done


def test_random_programs():
    with Runner(1, Settings(path=BYTECODE)) as runner:
        trials = list(runner.trials(range(12)))
    assert [(trial.seed, trial.symptom) for trial in trials if trial.symptom] == []
    assert any(trial.optimizations for trial in trials)


@pytest.mark.long
@pytest.mark.parametrize(
    "program", sorted((ROOT / "tests" / "conformance").glob("*.py")), ids=lambda path: path.stem
)
def test_conformance(sandbox, program):
    compare(sandbox, program)
