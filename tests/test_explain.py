"""`hasten explain`."""

import re

import pytest

from harness import ROOT

PROGRAM = """
def mean(xs):
    total = 0.0
    for x in xs:
        total += x
    return total / len(xs)

class Box:
    def peek(self):
        return locals()

print(mean([1.0, 2.0]), len(Box().peek()))
"""
REMARK_CODES = re.findall(r'^REMARK\(\w+,\s*"([^"]+)"', (ROOT / "src/support/remarks.def").read_text(), re.M)


def headings(result):
    assert result.status == 0, result.stderr
    return re.findall(r"^(\S+) \(.*:\d+\): \w+$", result.stdout, re.M)


@pytest.fixture(autouse=True)
def main(sandbox):
    sandbox.write("main.py", PROGRAM)


def test_file_shows_types_and_reasons(sandbox):
    result = sandbox.hasten("explain", "main.py")
    assert {"<module>", "mean", "Box.peek"} <= set(headings(result))
    assert "mean (main.py:1): native\n  mean(xs: list[float]) -> float\n" in result.stdout
    assert "    total: float  (scalar)\n" in result.stdout
    assert "Box.peek (main.py:8): python" in result.stdout
    assert re.search(r" 9 \|         return locals\(\)\n   \|                \^+\n   = help: ", result.stdout)


@pytest.mark.parametrize(
    ("location", "function"),
    [
        ("main.py:1", "mean"),
        ("main.py:4", "mean"),
        ("main.py:9", "Box.peek"),
        ("main.py:11", "<module>"),
        ("mean", "mean"),
        ("peek", "Box.peek"),
        ("Box.peek", "Box.peek"),
        ("main.Box.peek", "Box.peek"),
    ],
)
def test_location_selects_one_function(sandbox, location, function):
    assert headings(sandbox.hasten("explain", location)) == [function]


def test_library_function_is_seen_through_its_caller(sandbox):
    sandbox.write(
        "lib.py", "def triangle(n):\n    t = 0\n    while n:\n        t += n\n        n -= 1\n    return t"
    )
    sandbox.write("main.py", "from lib import triangle\nprint(triangle(10))")
    result = sandbox.hasten("explain", "triangle")
    assert "lib.py, as main.py uses it" in result.stdout
    assert "triangle(n: int) -> int" in result.stdout


@pytest.mark.parametrize(
    ("text", "shown", "width"),
    [
        ("e\u0301", "e\u0301", 1),
        ("\x1b[0m", "\ufffd[0m", 4),
    ],
)
def test_carets_allow_for_marks_and_control_characters(sandbox, text, shown, width):
    sandbox.write("main.py", f"def f():\n    return '{text}', locals()\nf()")
    margin = " " * (len("    return '', ") + width)
    assert f"return '{shown}', locals()\n   | {margin}^" in sandbox.hasten("explain", "f").stdout


@pytest.mark.parametrize(("encoding", "text", "width"), [("utf-8", "漢字", 4), ("latin-1", "éé", 2)])
def test_carets_line_up_under_a_remark(sandbox, encoding, text, width):
    sandbox.write(
        "main.py", f"# coding: {encoding}\ndef f():\n\treturn '{text}', locals()\nf()".encode(encoding)
    )
    margin = " " * (len("    return '', ") + width)
    assert f" 3 |     return '{text}', locals()\n   | {margin}^^^^^^" in sandbox.hasten("explain", "f").stdout


def test_remarks_share_excerpts_and_help(sandbox):
    sandbox.write(
        "main.py",
        """
        "A docstring."
        import os
        def walk(n):
            total = 0
            for i in range(n):
                total += (i * i + 1) * (i + 2) % 7 + (i * 3 + 1) * (i + 5) % 11
                if i == 5:
                    os.getcwd(), os.getpid()
                    os.getppid()
            return total
        print(walk(10))
        """,
    )
    text = sandbox.hasten("explain", "main.py", "--compile-all").stdout
    assert "  It uses CPython only outside its loops.\n\nwalk" in text
    assert "__doc__" not in text
    listing = sandbox.run(["main.py"], "--compile-all", "--report-opt").stderr
    assert re.search(r"walk\n +line 8: .*, with 3 other operations .*\n +line 9: .*\n0 native", listing)
    assert [text.count(part) for part in ("--> main.py:8:", "--> main.py:9:", "= help: keep it")] == [1, 1, 1]


def test_boxed_list_is_explained_where_it_escapes(sandbox):
    sandbox.write(
        "main.py",
        """
        import pprint
        def keep(items):
            pprint.pformat(items)
        def make(n):
            items = [i * i for i in range(n)]
            keep(items)
        make(10)
        """,
    )
    text = sandbox.hasten("explain", "make", "--compile-all").stdout
    assert re.search(r"remark\[boxed\]: the list made on line 5 .*\n +--> main.py:3:", text)


@pytest.mark.parametrize("code", REMARK_CODES)
def test_remark_code(sandbox, code):
    result = sandbox.hasten("explain", code)
    assert result.stdout.startswith(f"remark[{code}]: ")
    assert "{0}" not in result.stdout


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("missing.py", "cannot read missing.py"),
        ("missing.py:3", "cannot read missing.py"),
        ("main.py:99", "main.py has no line 99"),
        ("main.py:0", "main.py has no line 0"),
        ("main.py:x", "does not end in a line number"),
        ("median", "no file, function or remark called `median`"),
        ("Other.peek", "no file, function or remark"),
        ("no-gian", "did you mean `no-gain`?"),
    ],
)
def test_bad_location(sandbox, location, message):
    result = sandbox.hasten("explain", location)
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_code_of_the_checker(sandbox):
    result = sandbox.hasten("explain", "E1301")
    assert (result.status, "E1301" in result.stdout) == (0, True)
    assert sandbox.hasten("explain", "e1301").stdout == result.stdout
    assert "did you mean `E1301`?" in sandbox.hasten("explain", "E13011").stderr


def test_effects_and_purity(sandbox):
    pytest.importorskip("typeshed_client")
    program = """
    def square(x: int) -> int:
        return x * x

    def show(x: int) -> None:
        print(square(x))

    show(3)
    """
    sandbox.write("main.py", program)
    assert (
        "  effects: none found, so `check` accepts it as pure\n" in sandbox.hasten("explain", "square").stdout
    )
    for command in ["explain show", "inspect --stage analysis main.py"]:
        assert re.search(r"^  effect: .*`print`, on line 5$", sandbox.hasten(*command.split()).stdout, re.M)
