"""`hasten check`: the command, every code's examples, and the checks that are not about plain types."""

import importlib.util
import json
import re
import sysconfig
import textwrap
from collections import defaultdict
from dataclasses import dataclass

import pytest

from harness import ROOT, Sandbox

CASES = ROOT / "tests" / "check_cases"
PLUGIN_LIBRARIES = "fastapi jax pandas pyarrow pydantic scipy torch uvicorn xxhash".split()
# There every parallel loop runs on one thread, and `check` says so.
EXPECTED_HERE = {"E1650", "E1701"} if sysconfig.get_config_var("Py_GIL_DISABLED") else set()


@dataclass
class Listed:
    name: str
    id: str
    level: str
    faulty: str
    corrected: str


def listed_codes():
    text = (ROOT / "src/check/codes.def").read_text()
    for entry in re.split(r"^CODE\(", text, flags=re.M)[1:]:
        name, code, level = re.match(r'(\w+), "(\w+)", (\w+),', entry).groups()
        faulty, corrected = (body for _, body in re.findall(r'^R"(\w*)\((.*?)\)\1"', entry, re.M | re.S))
        yield Listed(name, code, level, faulty, corrected)


CODES = list(listed_codes())


def findings(sandbox, *arguments):
    result = sandbox.hasten("check", "--json", *arguments)
    assert result.stderr == ""
    document = json.loads(result.stdout)
    assert result.status == (1 if document["errors"] else 0)
    return document["diagnostics"]


def outcomes(sandbox, *arguments):
    return [(found["severity"], found["code"]) for found in findings(sandbox, *arguments)]


def write_example(sandbox, directory, example, suffix):
    parts = re.split(r"^# file: (\S+)\n", example, flags=re.M)
    for name, text in (
        zip(parts[1::2], parts[2::2], strict=True) if len(parts) > 1 else [("main" + suffix, example)]
    ):
        sandbox.write(f"{directory}/{name}", text.encode())


@pytest.fixture(scope="module")
def codes_of_examples(tmp_path_factory):
    """One run for each set of flags, since starting the command costs more than an example does."""
    sandbox = Sandbox(tmp_path_factory.mktemp("examples"))
    flags = {"E": [], "P": ["--profile", "post"], "R": ["--remarks"], "W": ["--remarks"]}
    for code in CODES:
        for variant in ("faulty", "corrected"):
            suffix = ".py" if code.id.startswith("PP") else ".ppy"
            write_example(sandbox, f"{code.id[0]}/{code.id}/{variant}", getattr(code, variant), suffix)
    codes = defaultdict(set)
    for group, given in flags.items():
        for found in findings(sandbox, *given, group):
            codes[tuple(found["file"].split("/")[1:3])].add(found["code"])
    return codes


@pytest.mark.parametrize("code", CODES, ids=lambda code: code.id)
def test_each_code_has_an_example_that_gives_it_and_one_that_passes(codes_of_examples, code):
    found = codes_of_examples[code.id, "faulty"]
    assert code.id in found
    if code.level == "Warning":
        assert codes_of_examples[code.id, "corrected"] == {"R3005"}
    elif code.level != "Remark":
        # `await` and its like can only be inside an `async def`.
        assert found - {"PP011"} <= {code.id}
        assert codes_of_examples[code.id, "corrected"] <= EXPECTED_HERE
    assert code.corrected or not code.id.startswith("E")


def test_the_manual_lists_each_code():
    manual = (ROOT / "docs/check.md").read_text()
    assert set(re.findall(r"\b(?:[ERW]\d{4}|PP\d{3})\b", manual)) == {code.id for code in CODES}
    assert len({code.id for code in CODES}) == len(CODES)


@pytest.fixture(scope="module")
def findings_in_cases(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("cases"))
    for case in CASES.iterdir():
        sandbox.write(case.name.replace(".txt", ".ppy"), case.read_bytes())
    return findings(sandbox)


@pytest.mark.parametrize("case", sorted(CASES.glob("*.txt")), ids=lambda path: path.stem)
def test_only_the_marked_lines_have_errors(findings_in_cases, case):
    """A line ends in `# CODE`, and perhaps part of the message. All the others are near misses."""
    marks = {
        number: mark.groups()
        for number, line in enumerate(case.read_text().splitlines(), 1)
        if (mark := re.search(r"  # (E\d{4}) ?(.*)", line))
    }
    found = [each for each in findings_in_cases if each["file"] == case.stem + ".ppy"]
    assert [(each["line"], each["code"]) for each in found] == [
        (line, code) for line, (code, _) in marks.items()
    ]
    for each in found:
        assert marks[each["line"]][1] in each["message"]


def test_an_error_shows_the_place_and_each_call_that_leads_to_the_cause(sandbox):
    sandbox.write("log.py", "def note(text: str) -> None:\n    print(text)\n")
    sandbox.write(
        "main.py",
        """
        from hasten import pure
        from log import note

        def halve(x: float) -> float:
            note("halving")
            return x / 2

        @pure
        def quarter(x: float) -> float:
            return halve(x) / 2
        """,
    )
    result = sandbox.hasten("check")
    assert (result.status, result.stderr) == (1, "")
    assert result.stdout == textwrap.dedent(
        """\
        main.py:10:12: error[E1601]: `quarter` is marked `pure`, but calls `halve`, which calls `note`, \
which writes output with `print`
         10 |     return halve(x) / 2
            |            ^^^^^^^^
            = help: let the caller do that, or remove `pure`
        main.py:5:5: note: `halve` calls `note` here
         5 |     note("halving")
           |     ^^^^^^^^^^^^^^^
        log.py:2:5: note: `note` does that here
         2 |     print(text)
           |     ^^^^^^^^^^^

        Checked 2 files: 1 error. `hasten explain E1601` describes a code.
        """
    )


@pytest.mark.parametrize(
    ("encoding", "text", "width"), [("utf-8", "漢字", 4), ("utf-8-sig", "e\u0301", 1), ("latin-1", "é", 1)]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_carets_line_up_under_tabs_and_wide_characters(sandbox, encoding, text, width, ending):
    lines = [
        f"# coding: {encoding.removesuffix('-sig')}",
        "def f() -> object:",
        f'\treturn "{text}", eval("1")',
        "",
    ]
    sandbox.write("main.ppy", ending.join(lines).encode(encoding))
    heading, source, carets = sandbox.hasten("check").stdout.splitlines()[:3]
    assert heading.startswith(f"main.ppy:3:{lines[2].index('eval') + 1}: error[E1501]: ")
    assert source == f' 3 |     return "{text}", eval("1")'
    assert carets == "   | " + " " * (len('    return "", ') + width) + "^" * 9


def test_a_long_line_is_cut_and_control_characters_stay_text(sandbox):
    sandbox.write("main.ppy", "x = [" + "1, " * 2000 + '"\x1b[2J", eval("1"), ' + "2, " * 2000 + "]\n")
    _, source, carets = sandbox.hasten("check").stdout.splitlines()[:3]
    assert len(source) < 200
    assert "\x1b" not in source
    assert source[carets.index("^") : len(carets)] == 'eval("1")'


def test_json_has_everything_sorted_by_place(sandbox):
    sandbox.write("b.py", "import hasten\n\n@hasten.prue\ndef f() -> None: ...\n")
    sandbox.write("a.py", "print(late)\nprint(1 +\n")
    document = json.loads(sandbox.hasten("check", "--json", "b.py", "a.py", ".").stdout)
    syntax, typo = document.pop("diagnostics")
    assert document == {"version": 1, "files": 2, "errors": 2, "warnings": 0}
    assert (syntax["file"], syntax["line"], syntax["code"]) == ("a.py", 2, "E1001")
    place = {"file": "b.py", "line": 3, "end_line": 3, "end_column": 13}
    assert typo == place | {
        "column": 2,
        "code": "E1205",
        "severity": "error",
        "message": "`hasten.prue` is not a directive",
        "help": "did you mean `pure`?",
        "notes": [],
        "fix": {"title": "Change to `pure`", "edits": [place | {"column": 9, "text": "pure"}]},
    }


@pytest.mark.parametrize(
    "program",
    [
        "import ppy\n@ppy.native(requier=False)\ndef f() -> None: ...\n",
        "def f(text: str) -> object:\n    return eval(text)\n",
        '"""Doc."""\nfrom __future__ import annotations\n'
        "class A:\n\t@staticmethod\n\tdef f() -> object:\n\t\treturn vars()\n",
        'import hasten as h\nwith h.dynamic:\n    print("é"); x: int = eval("1")\n',
    ],
)
def test_a_fix_removes_its_error(sandbox, program):
    sandbox.write("main.ppy", program.encode())
    (found,) = findings(sandbox)
    lines = program.split("\n")
    for edit in sorted(found["fix"]["edits"], key=lambda edit: (edit["line"], edit["column"]), reverse=True):
        line = lines[edit["line"] - 1]
        lines[edit["line"] - 1] = line[: edit["column"] - 1] + edit["text"] + line[edit["end_column"] - 1 :]
    fixed = "\n".join(lines)
    shown = [
        line.split("+ ", 1)[1]
        for line in sandbox.hasten("check").stdout.splitlines()
        if re.match(r" +\+ ", line)
    ]
    assert shown == [
        line.replace("\t", "    ") for line in fixed.split("\n") if line not in program.split("\n")
    ]
    sandbox.write("main.ppy", fixed.encode())
    assert findings(sandbox) == []
    assert sandbox.hasten("run", "main.ppy").status == 0


LOOSE = "def f(x):\n    return eval(x)\n\nlimit: int = ''\n"


@pytest.mark.parametrize(
    ("name", "flags", "settings", "missing_annotation", "dynamic_feature"),
    [
        ("main.ppy", [], "", "error", "error"),
        ("main.py", [], "", None, None),
        ("main.ppy", ["--no-strict"], "", "warning", "warning"),
        ("main.ppy", [], "strict = false", "warning", "warning"),
        ("main.ppy", [], 'inference.implicit-any = "warn"', "warning", "error"),
        ("main.ppy", [], 'inference.implicit-any = "allow"', None, "error"),
    ],
)
def test_strictness(sandbox, name, flags, settings, missing_annotation, dynamic_feature):
    sandbox.write("pyproject.toml", f"[tool.hasten]\n{settings}\n")
    sandbox.write(name, LOOSE)
    expected = [(missing_annotation, "E1201"), (dynamic_feature, "E1501"), ("error", "E1301")]
    assert outcomes(sandbox, *flags) == [pair for pair in expected if pair[0]]


def test_warnings_do_not_fail_and_quiet_hides_them(sandbox):
    sandbox.write("main.py", "import hasten\n\n@hasten.pure\ndef f(x):\n    return x.unheard_of()\n")
    result = sandbox.hasten("check")
    assert result.status == 0
    assert result.stdout.startswith("main.py:5:12: warning[E1602]: ")
    assert result.stdout.endswith("\nChecked 1 file: no errors, 1 warning.\n")
    assert sandbox.hasten("check", "-q").stdout == ""


def test_what_cannot_be_checked_has_status_2(sandbox):
    for arguments, cause in [([], "no .py file"), (["absent.py"], "absent.py")]:
        result = sandbox.hasten("check", *arguments)
        assert (result.status, result.stdout) == (2, "")
        assert cause in result.stderr


def test_either_file_of_an_ambiguous_module_is_reported_once(sandbox):
    sandbox.write("shapes.py", "")
    sandbox.write("shapes.ppy", "")
    for target in ("shapes.py", "shapes.ppy", "."):
        assert outcomes(sandbox, target) == [("error", "E1003")]


def test_only_a_contract_or_remarks_load_the_compiler(sandbox, package_copy):
    package, environment = package_copy
    for compiler in package.glob("_compiler*"):
        compiler.unlink()
    program = "import hasten\n\n@hasten.native(require=%s)\ndef f(x: int) -> int:\n    return x\n"
    sandbox.write("main.py", program % False)
    assert sandbox.hasten("check", env=environment).status == 0
    assert sandbox.hasten("check", "--remarks", env=environment).status > 1
    sandbox.write("main.py", program % True)
    assert sandbox.hasten("check", env=environment).status > 1


@pytest.mark.skipif(bool(EXPECTED_HERE), reason="no loop is parallel")
def test_a_contract_holds_in_a_module_that_only_others_call(sandbox):
    sandbox.write("tools/__init__.py", "")
    sandbox.write("tools/sizes.py", "STEP = 2\n")
    sandbox.write(
        "tools/loops.py",
        """
        from hasten import native, parallel
        from .sizes import STEP

        @native(require=True)
        def names(n: int) -> list[str]:
            return list(locals())

        @native(require=True)
        def scaled(n: int) -> int:
            return n * STEP

        @parallel(require=True)
        def for_callers_with_arrays(xs, out):
            for i in parallel.range(len(xs)):
                out[i] = 2 * xs[i]

        def first(n: int) -> int:
            for i in parallel.range(n):
                if i * i > n:
                    return i
            return -1
        """,
    )
    found = findings(sandbox)
    assert [(each["severity"], each["code"]) for each in found] == [("error", "E1702"), ("warning", "E1650")]
    assert [note["line"] for note in found[0]["notes"]] == [6]


def test_the_setting_asks_for_remarks(sandbox):
    sandbox.write("main.py", next(code.faulty for code in CODES if code.name == "IsNative"))
    assert outcomes(sandbox) == []
    sandbox.write("pyproject.toml", "[tool.hasten.diagnostics]\noptimization-remarks = true\n")
    result = sandbox.hasten("check")
    assert result.status == 0
    assert "main.py:1:1: remark[R3001]: `total` is native\n" in result.stdout


def test_post_accepts_its_own_vocabulary_and_exempts_a_package_file(sandbox):
    sandbox.write("special/__init__.py", "from special.core import erf\nglobals()['x'] = 1\ndel erf\n")
    sandbox.write(
        "special/core.py",
        """
        from postyp import Array, Float64, f64, i64
        from postpyc import guvectorize, vectorize
        from postpyc.math import exp

        def _term(x: f64, n: i64) -> f64:
            return x ** n / 2.0

        @vectorize
        def erf(x: Float64) -> Float64:
            total: f64 = 0.0
            return total + exp(-x) * _term(x, 2)

        @guvectorize([], "(n)->()")
        def first(a: Array[f64], out: Array[f64]) -> None:
            out[0] = a[0]

        class Point:
            def hasattr(self, vars: int) -> type:
                return type(vars)
        """,
    )
    assert findings(sandbox, "--profile", "post") == []


def test_deep_code_does_not_overflow_the_stack(sandbox):
    chain = "".join(f"def f{i}(x: int) -> int:\n    return f{i + 1}(x)\n" for i in range(3000))
    total = " + ".join(["x"] * 900)
    head = f"from hasten import pure, u8\n@pure\ndef g(x: int) -> u8:\n    return f0(x) + {total}\n"
    sandbox.write("main.py", head + chain + "def f3000(x: int) -> int:\n    return x\n")
    assert findings(sandbox) == []


def test_the_examples_and_the_manual_have_no_errors(sandbox):
    for page in ("vocabulary", "parallel", "ufuncs", "foreign", "libraries"):
        text = (ROOT / "docs" / f"{page}.md").read_text()
        for number, program in enumerate(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)):
            if re.search(r"^(from|import) hasten", program, re.M) and "import geometry" not in program:
                sandbox.write(f"{page}_{number}.py", program)
    pytest.importorskip("numpy")
    # An example of a plugin imports a library that may not be installed.
    absent = [name for name in PLUGIN_LIBRARIES if not importlib.util.find_spec(name)]
    assert [
        each
        for each in findings(sandbox, ".", ROOT / "examples")
        if each["code"] not in EXPECTED_HERE
        and not (each["code"] == "E1102" and any(f"`{name}" in each["message"] for name in absent))
    ] == []


def test_only_a_kernel_has_the_kernel_names_without_an_import(sandbox):
    sandbox.write("kernel.py", "def run() -> int32:\n    output_int64(now_mu())\n    return misspelt\n")
    sandbox.write("plain.py", "print(now_mu())\n")
    assert [(each["file"], each["line"]) for each in findings(sandbox)] == [("kernel.py", 3), ("plain.py", 1)]
