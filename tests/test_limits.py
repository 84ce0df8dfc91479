"""Code past a limit of docs/correctness.md gives CPython's answer, and code near one is still compiled."""

import textwrap

import pytest


def program(body, before=""):
    return before + "def f(n):\n" + textwrap.indent("\n".join(body), "    ") + "\nprint(f(3))\n"


def loop(lines):
    return ["for i in range(n):", *("    " + line for line in lines)]


def long_function(statements):
    lines = [f"t = (t * {k} + xs[i % 3]) % 1000003" for k in range(statements)]
    return program(["t, xs = 0, [1, 2, 3]", *loop(lines), "return t"])


def long_sum(terms):
    return program(["t = 0", *loop(["t += " + " + ".join(["i"] * terms)]), "return t"])


def nested_finally(depth):
    heads = [
        " " * k + line for k in range(depth) for line in ("try:", f" if n == {k + 9}: return 0", "finally:")
    ]
    return program(["t = 0", *heads, " " * depth + "for i in range(n): t += i", "return t"])


def nested_lists(depth, result):
    return program(["t = [n]", *["t = [t]"] * depth, *loop([f"n += {result}"]), "return n"])


PAST = {
    "nesting": (long_sum(600), "it nests more than 500 deep"),
    "statements": (long_function(9500), "it needs over 100000 instructions"),
    "finally clauses": (nested_finally(9), "it needs over 100000 instructions"),
    "inlined code": (
        program(["d = {}", *loop([f"d[{k}] = i" for k in range(4000)]), "return len(d)"]),
        "it needs over 150000 instructions",
    ),
    "type depth": (nested_lists(300, "len(repr(t))"), "its containers or iterators are nested too deeply"),
    "steps": (nested_lists(8000, "len(t)"), "inferring its types takes over"),
}


@pytest.mark.parametrize("name", PAST)
def test_a_function_past_a_limit_is_left_to_cpython(sandbox, name):
    source, cause = PAST[name]
    source += "def g(n):\n    return sum(i * i for i in range(n))\nprint(g(1000))\n"
    result = sandbox.compare(source)
    assert result.function("f")["status"] == "python"
    assert cause in result.function("f")["reason"]
    assert result.function("g")["status"] != "python"
    assert result.native_entries > 0

    # The cache has this build, and its report.
    built = sandbox.hasten("build", "--warm", "main.py")
    assert built.status == 0
    assert "main.py:" in built.stderr
    assert f"`f` stays Python, since it is too large to compile: {cause}" in built.stderr


def test_a_file_that_nests_too_deeply_stays_python(sandbox):
    sandbox.write("deep.py", long_sum(1600))
    if sandbox.python("deep.py").status != 0:
        pytest.skip("this CPython cannot compile it either")
    assert sandbox.compare(["deep.py"]).native_entries == 0
    built = sandbox.hasten("build", "--python-extension", "deep.py", "-o", "out")
    if sandbox.python("-c", "import ast; compile(ast.parse(open('deep.py').read()), '', 'exec')").status != 0:
        assert "deep.py is nested too deeply to compile" in built.stderr
        return
    assert "deep.py:4: the whole program stays Python, because it nests more than 1500 deep" in built.stderr
    imported = sandbox.python("-c", "import deep; print(deep.__spec__.name)", cwd=sandbox.directory / "out")
    assert imported.stdout == "4800\ndeep\n"


def test_many_functions_past_a_limit_end_the_analysis(sandbox):
    source = nested_lists(300, "len(repr(t))")
    result = sandbox.compare("".join(source.replace("f(", f"f{k}(") for k in range(9)))
    assert {entry["cause"]["code"] for entry in result.report["functions"]} == {"program-too-large"}


WITHIN = {
    "nesting": long_sum(400),
    "statements": long_function(1500),
    "type depth": nested_lists(12, "len(repr(t))"),
    "display": program(
        ["rows = [" + ", ".join(f"[{k}, n]" for k in range(1000)) + "]", "return sum(a + b for a, b in rows)"]
    ),
    "tuple display": program(
        [
            "t = (" + ", ".join(f"str(n + {k})" for k in range(300)) + ")",
            "return sum(len(s) for s in t), t[-2:]",
        ]
    ),
    "doubling tuples": program(["t = n, 1.5", *["t = t, t"] * 40, *loop(["n += len(t) * i"]), "return n"]),
    "doubling partials": program(
        ["p = abs", *["p = partial(max, p, p)"] * 40, *loop(["n += i * i"]), "return n"],
        "from functools import partial\n",
    ),
    "wrapped iterators": program(["xs = [1, 2, n]", "return list(" + "zip(xs, " * 16 + "xs" + ")" * 17]),
}


@pytest.mark.parametrize("name", WITHIN)
def test_large_code_within_the_limits_is_compiled(sandbox, name):
    result = sandbox.compare(WITHIN[name], "--compile-all", "-O0")
    assert result.status == 0
    assert result.function("f")["status"] != "python"
    assert result.native_entries > 0


WRAPPERS = [
    "(x, x)",
    "[x]",
    "{1: x}",
    "lambda: x",
    "Box(x)",
    "(e for e in [x])",
    "partial(down, x)",
    "zip([x])",
]


@pytest.mark.parametrize("wrapped", WRAPPERS)
def test_polymorphic_recursion_ends(sandbox, wrapped):
    result = sandbox.compare(
        f"""
        from functools import partial
        class Box:
            def __init__(self, value):
                self.value = value
        def down(x, n):
            return int(x == 1) if n == 0 else down({wrapped}, n - 1) + 1
        def up(n):
            if n == 0:
                return 1
            x = up(n - 1)
            return {wrapped}
        def around(x, n):
            for _ in range(n):
                x = {wrapped}
            return x
        print(down(1, 8), up(4) == up(4), around(1, 5) == around(1, 5))
        """,
        "--compile-all",
        "-O0",
    )
    assert result.status == 0
    assert all(result.function(name)["status"] != "python" for name in ("down", "up", "around"))


def test_instances_of_one_function_are_capped(sandbox):
    values = ["1", "1.5", "'ab'", "None", "b'b'", "(1, 2)"]
    calls = "".join(f"print(f({a}, {b}, 3))\n" for a in values for b in values)
    source = "def f(a, b, n):\n    return [(a, b) for _ in range(n)]\n" + calls
    assert len(sandbox.compare(source, "--compile-all", "-O0").function("f")["instances"]) == 24
