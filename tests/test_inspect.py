"""`hasten inspect`, and what `--report-opt` says of optimizations and profiles."""

import json
import re

import pytest

from harness import ROOT

PROGRAM = """
def twice(x):
    return x + x

def triangle(n):
    total = 0
    for i in range(n):
        total += twice(i)
    return total

def peek():
    return locals()

print(triangle(100), twice(0.5), peek())
"""


@pytest.fixture(autouse=True)
def main(sandbox):
    sandbox.write("main.py", PROGRAM)


def inspect(sandbox, *flags, target="main.py"):
    result = sandbox.hasten("inspect", target, *flags)
    assert (result.status, result.stderr) == (0, "")
    return result.stdout


def test_the_default_is_python_that_does_the_same(sandbox):
    source = inspect(sandbox)
    assert source == inspect(sandbox, "--backend", "python")
    assert "def triangle(n):" in source
    assert sandbox.python("-c", source).stdout == sandbox.python("main.py").stdout


def test_analysis(sandbox):
    sandbox.write("user.py", "import main")
    text = inspect(sandbox, "--stage", "analysis", target="user.py")
    assert text.startswith("<module> (user.py:1): ")
    assert "peek (main.py:10): python\n" in text
    assert "  reason: `locals()` needs a real Python frame [inspects-frames]\n" in text
    text = inspect(sandbox, "--stage", "analysis")
    assert "triangle (main.py:4): native\n  triangle(n: int) -> int\n" in text
    assert "    total: int  (scalar)\n" in text


def test_each_stage_is_its_own(sandbox):
    stages = {
        name: inspect(sandbox, "--stage", name) for name in ["ir", "tensor", "canonical", "optimized", "llvm"]
    }
    assert all("triangle" in text for text in stages.values())
    assert len(set(stages.values())) == len(stages)
    assert len(stages["canonical"]) < len(stages["tensor"])
    for stage, kind in [("ir", "lowered-ir"), ("optimized", "ir"), ("llvm", "llvm-ir")]:
        assert stages[stage] == sandbox.hasten("emit", kind, "main.py").stdout
    assert inspect(sandbox, "--ir") == inspect(sandbox, "--backend", "llvm") == stages["llvm"]
    assert inspect(sandbox, "--stage", "canonical", "--unsafe") != stages["canonical"]


def test_stored_ir_has_the_last_stages(sandbox):
    sandbox.write("main.hir", inspect(sandbox, "--stage", "optimized").encode())
    assert "define " in inspect(sandbox, "--ir", target="main.hir")
    result = sandbox.hasten("inspect", "main.hir", "--stage", "tensor")
    assert (result.status, "only the stages" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("main.py --stage gpu", "`gpu` is not implemented yet"),
        ("main.py --stage stablehlo", "`stablehlo` is not implemented yet"),
        ("main.py --stage columnar", "has no expression that the pandas or PyArrow plugin"),
        ("main.py --stage canonicl", "did you mean `canonical`?"),
        ("main.py --stage ir --ir", "excludes"),
        ("main.py --backend python --ir", "has no IR"),
        ("main.py --unsafe", "does not understand `--unsafe`"),
        ("missing.py", "cannot read missing.py"),
        (". --ir", "is a directory"),
    ],
)
def test_refusals(sandbox, words, message):
    result = sandbox.hasten("inspect", *words.split())
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("flags", [[], ["--stage", "analysis"], ["--stage", "tensor"], ["--ir"]])
def test_a_syntax_error_is_pythons(sandbox, flags):
    sandbox.write("main.py", "def broken(:\n")
    result = sandbox.hasten("inspect", "main.py", *flags)
    assert (result.status, result.stdout, result.stderr) == (1, "", sandbox.python("main.py").stderr)


def test_optimizations_are_listed_and_counted(sandbox):
    cold, warm = (sandbox.run(["main.py"], "--report-opt", "--sanitize", "overflow") for _ in range(2))
    assert (cold.stderr, cold.report) == (warm.stderr, warm.report)
    assert re.search(r"twice\n +line 1: it has 2 copies \[generic specialization emitted\]\n", cold.stderr)
    assert cold.report["categories"] == {"generic specialization emitted": 1, "sanitizer checks inserted": 2}
    assert (
        "optimizations\n  generic specialization emitted: 1\n  sanitizer checks inserted: 2\n" in cold.stderr
    )
    assert cold.report["profile"] is None
    assert (
        "  generic specialization emitted: 1\n"
        in sandbox.hasten("build", "--warm", ".", "--report-opt").stdout
    )


def test_the_docs_have_every_category():
    sources = "".join(
        (ROOT / name).read_text() for name in ["src/specialize/report.cpp", "src/pipeline/pipeline.cpp"]
    )
    notes = re.findall(r"\bnote\((?:id, )?(?:\w+ \? )?\"([^\"]+)\"(?: : \"([^\"]+)\")?", sources)
    for manifest in (ROOT / "python/hasten/plugins").glob("*/plugin.toml"):
        notes.append(re.findall(r'^category = "(.+)"', manifest.read_text(), re.M))
    table = (ROOT / "docs/debugging.md").read_text().partition("| Category |")[2].partition("\n\n")[0]
    assert set(re.findall(r"^\| `(.+?)` \|", table, re.M)) == {
        name for pair in notes for name in pair if name
    }


def test_the_profile_comes_first(sandbox):
    for _ in range(2):
        assert sandbox.hasten("run", "--profile", "main.py").status == 0
    sandbox.write("main.py", PROGRAM.replace("total = 0", "total = 1"))
    result = sandbox.run(["main.py"], "-q", "--report-opt", "--pgo", "main.hprof")
    assert result.stderr.startswith("profile main.hprof (2 runs)\n")
    assert re.search(
        r"hot +__main__:twice, 202 calls, \d+ ms\n +x: float \(2\), int \(200\)\n", result.stderr
    )
    profile = result.report["profile"]
    assert (profile["file"], profile["runs"]) == (str(sandbox.directory / "main.hprof"), 2)
    functions = {entry["name"]: entry for entry in profile["functions"]}
    assert [functions[f"__main__:{name}"]["hotness"] for name in ["twice", "triangle"]] == ["hot", "stale"]
    assert functions["__main__:twice"]["arguments"] == {"x": {"int": 200, "float": 2}}

    sandbox.write("pyproject.toml", '[tool.hasten.llvm]\npgo = "main.hprof"\n')
    assert sandbox.hasten("build", "main.py", "--report-opt-json", "built.json").status == 0
    assert json.loads((sandbox.directory / "built.json").read_text())["profile"] == profile
