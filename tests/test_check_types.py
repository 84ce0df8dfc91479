"""The type analysis behind `hasten check`.

In a file of `type_cases`, a comment `# E1301 words` expects that error on its line, with those words in its
message or help, and `probe(x)  # is T` expects `x` to have the type T. No other line may have an error.
"""

import json
import re
import sys
import sysconfig
from pathlib import Path

import pytest

from bench import checking
from harness import LAUNCHER, ROOT

CASES = sorted((ROOT / "tests" / "type_cases").glob("*.txt"))
# Nothing else is a Probe, so the message about each call names its argument's type.
PROBE = "class Probe: ...\ndef probe(value: Probe) -> None: ...\n"


def diagnostics(sandbox, *targets):
    result = sandbox.hasten("check", "--json", *targets)
    assert result.stderr == ""
    return json.loads(result.stdout)["diagnostics"]


def errors(sandbox, *targets):
    return [found for found in diagnostics(sandbox, *targets) if found["severity"] == "error"]


def places(sandbox, *targets):
    return [(Path(found["file"]).name, found["line"], found["code"]) for found in errors(sandbox, *targets)]


def assert_as_marked(sandbox, source):
    source = PROBE + source
    sandbox.write("main.py", source.encode())
    found = errors(sandbox, "main.py")
    wrong = []
    for number, line in enumerate(source.splitlines(), 1):
        said = [
            f"{each['code']} {each['message']}; {each.get('help')}"
            for each in found
            if each["line"] == number
        ]
        if mark := re.search(r"# (E\d{4}) (.*)", line):
            is_right = len(said) == 1 and said[0].startswith(mark[1]) and mark[2] in said[0]
        elif mark := re.search(r"# is (.*)", line):
            is_right = len(said) == 1 and f" is `{mark[1]}`;" in said[0]
        else:
            is_right = not said
        if not is_right:
            wrong.append(f"{line.strip()} -> {said}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(sandbox, case):
    assert_as_marked(sandbox, case.read_text())


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is new in 3.12")
def test_type_parameters(sandbox):
    assert_as_marked(
        sandbox,
        "type Pairs[K] = list[tuple[K, int]]\n"
        "class Box[T]:\n"
        "    def __init__(self, item: T) -> None: self.item = item\n"
        "def first[K: (str, bytes)](pairs: Pairs[K]) -> Box[K]: return Box(pairs[0][0])\n"
        "probe(first([('a', 1)]).item)  # is str\n"
        "first([(1.5, 1)])  # E1305 is `list[tuple[float, int]]`\n",
    )


def test_imports_within_a_project(sandbox):
    sandbox.write("shapes/__init__.py", "from .flat import *\nfrom . import solid\n")
    sandbox.write("shapes/flat.py", "__all__ = ['area']\ndef area(r: float) -> float: return r\nhidden = 1\n")
    sandbox.write(
        "shapes/solid.ppy", "from .flat import area\ndef volume(r: float) -> float: return area(r)\n"
    )
    sandbox.write("fast.pyi", "def root(x: float) -> float: ...\n")
    sandbox.write("fast.py", "def root(x): return x\n")
    sandbox.write("broken.py", "def (\n")
    sandbox.write(
        "main.py",
        """
        import broken, shapes
        from fast import root
        from shapes import *
        area("1")
        shapes.solid.volume("1")
        root("1")
        print(hidden, broken.anything)
        """,
    )
    expected = [(4, "E1305"), (5, "E1305"), (6, "E1305"), (7, "E1101")]
    assert places(sandbox, "main.py") == [("main.py", *each) for each in expected]


def test_installed_packages_are_read_only_if_they_are_typed(sandbox):
    site = sandbox.base / "site-packages"
    for package in "typed", "untyped":
        (site / package).mkdir(parents=True)
        (site / package / "__init__.py").write_text("def f(x: int) -> int: return 'its own error'\n")
    (site / "typed" / "py.typed").touch()
    sandbox.write("main.py", "import typed, untyped\nuntyped.f('a').g\ntyped.f('a')\n")
    known = sandbox.environment.get("PYTHONPATH")
    sandbox.environment["PYTHONPATH"] = f"{site}:{known}" if known else str(site)
    assert places(sandbox, "main.py") == [("main.py", 3, "E1305")]


def test_cycles_and_depth_are_survived(sandbox):
    nested_loops = "".join(
        f"{' ' * depth}for i{depth} in range(2):\n{' ' * depth} x = [x]\n" for depth in range(1, 19)
    )
    programs = {
        "cycle_a": "from cycle_b import *\nfrom cycle_b import B, v\nclass A(B): ...\nA().x\n",
        "cycle_b": "from cycle_a import *\nfrom cycle_a import A, v\nclass B(A): ...\nv.x\n",
        "aliases": "from typing import TypeAlias\nA: TypeAlias = 'B'\nB: TypeAlias = 'list[A]'\nx: A = []\n",
        "metaclass": "class NoType: ...\nclass A(metaclass=NoType): ...\nA()\n",
        "growth": "def f(x: int):\n    y = x\n    while x:\n        y = (y, y, [y])\n    return f(x), y\n",
        "loops": "def f():\n x = 0\n" + nested_loops,
        "sum": "x = 1" + " + 1" * 900 + "\n",
        "chain": "x = 'a'" + ".strip()" * 400 + "\n",
        "branches": "x = len('')\nif x: pass\n" + "elif x: pass\n" * 900,
        "lambdas": "x = " + "max([1], key=lambda v: " * 25 + "v" + ")" * 25 + "\n",
        "calls": "def f0(): return 1\n"
        + "".join(f"def f{n + 1}(): return f{n}()\n" for n in range(999))
        + "f999()\n",
        "bases": "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(300)),
    }
    for name, source in programs.items():
        sandbox.write(f"{name}.py", source.encode())
    assert places(sandbox) == []


def test_hastens_own_typed_code_has_no_errors(sandbox):
    """It passes `mypy --strict`."""
    files = [*(ROOT / "python").rglob("*.py"), *(ROOT / "bench").glob("*.py")]
    assert [found for found in errors(sandbox, *files) if found["code"] != "E1102"] == []


@pytest.mark.long
def test_the_standard_library_is_survived(sandbox):
    library = Path(sysconfig.get_path("stdlib"))
    files = [file for file in library.rglob("*.py") if not {"site-packages", "test"} & set(file.parts)]
    assert len(errors(sandbox, *files)) < len(files)


@pytest.mark.long
def test_the_study_runs():
    pytest.importorskip("mypy")
    assert "as fast as" in checking.markdown(checking.measure([sys.executable, str(LAUNCHER)], 500, 1, 120))
