"""`hasten convert` and `hasten migrate`: the bytes that they keep, and writing all files or none."""

import ctypes
import json
import os
import resource
import shutil
import stat
import subprocess

import pytest

from test_convert import DOUBLE, DOUBLE_ANNOTATED, PLAIN, rewritten, succeed


def tree_of(sandbox):
    paths = [path for path in sandbox.directory.rglob("*") if path.is_file()]
    return {
        str(path.relative_to(sandbox.directory)): (path.read_bytes(), path.stat().st_mode) for path in paths
    }


@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [("", "utf-8-sig", "\r\n"), ("# coding: latin-1\n", "latin-1", "\n"), ("", "utf-8", "\r")],
)
def test_every_other_byte_is_kept(sandbox, head, encoding, newline):
    source = head + "import sys\n\f\ndef é(à='ü', # ç )\n\tb=(1)  ,\n ) :  # x\n\tyield b  \n\nprint(*é('ß'))"
    expected = (
        source.replace("sys\n", "sys\nfrom collections.abc import Iterator\n")
        .replace("à=", "à: str = ")
        .replace("b=", "b: int = ")
        .replace(" ) :", " ) -> Iterator[int] :")
    )
    path = sandbox.write("main.py", source.replace("\n", newline).encode(encoding))
    succeed(sandbox, "convert", "main.py", "--keep-extension")
    assert path.read_bytes() == expected.replace("\n", newline).encode(encoding)


def test_outputs_and_their_flags(sandbox):
    sandbox.write("a.py", DOUBLE).chmod(0o750)
    original = tree_of(sandbox)
    assert succeed(sandbox, "convert", "a.py", "--dry-run").stdout == DOUBLE_ANNOTATED
    assert tree_of(sandbox) == original

    assert "beside it" in succeed(sandbox, "convert", "a.py").stderr
    output = sandbox.directory / "a.ppy"
    assert output.read_text() == DOUBLE_ANNOTATED
    assert stat.S_IMODE(output.stat().st_mode) == 0o750
    assert succeed(sandbox, "convert", "a.py").stdout == "Nothing to change.\n"

    output.write_text("edited = True\n")
    refused = sandbox.hasten("convert", "a.py", "--in-place")
    assert refused.status == 2
    assert "--force" in refused.stderr
    assert output.read_text() == "edited = True\n"
    succeed(sandbox, "convert", "a.py", "--in-place", "--force")
    assert tree_of(sandbox) == {"a.ppy": (DOUBLE_ANNOTATED.encode(), original["a.py"][1])}
    assert succeed(sandbox, "convert", ".", "--in-place").stdout == "Nothing to change.\n"


def test_a_link_stays_a_link(sandbox):
    real = sandbox.write("elsewhere/real.py", DOUBLE)
    (sandbox.directory / "link.py").symlink_to(real)
    succeed(sandbox, "convert", "link.py", "--keep-extension")
    assert (sandbox.directory / "link.py").is_symlink()
    assert real.read_text() == DOUBLE_ANNOTATED


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_diff_applies(sandbox):
    path = sandbox.write("a.py", DOUBLE.rstrip().replace("\n", "\r\n").encode())
    process = sandbox.start("-m", "hasten", "migrate", ".", "--keep-extension", "--diff")
    diff, _ = process.communicate()
    subprocess.run(["git", "apply", "-p0"], input=diff, cwd=sandbox.directory, check=True)
    assert path.read_bytes() == DOUBLE_ANNOTATED.rstrip().replace("\n", "\r\n").encode()


def test_format_runs_the_projects_formatter(sandbox):
    pytest.importorskip("ruff")
    assert rewritten(sandbox, DOUBLE.replace("2 * x", "2*x"), "--format") == DOUBLE_ANNOTATED


@pytest.mark.parametrize("mode", ["--in-place", "--keep-extension"])
def test_a_write_that_fails_changes_nothing(sandbox, mode):
    sandbox.write("a.py", DOUBLE)
    sandbox.write("b.py", DOUBLE + "#" * 5000)
    original = tree_of(sandbox)
    result = sandbox.hasten(
        "convert",
        ".",
        mode,
        env=PLAIN,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert result.status == 2
    assert "b.p" in result.stderr and "File too large" in result.stderr
    assert tree_of(sandbox) == original


def obey_file_modes():
    """Takes from root, in the child that calls this, its power to ignore them."""
    drop_from_bounding_set, override_file_modes = 24, 1
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_file_modes, 0, 0, 0)


def test_a_directory_that_is_read_only_stops_it_but_a_file_does_not(sandbox):
    sandbox.write("a.py", DOUBLE).chmod(0o444)
    locked = sandbox.write("locked/b.py", DOUBLE).parent
    locked.chmod(0o555)
    original = tree_of(sandbox)
    if sandbox.python("-c", "open('a.py', 'a')", preexec_fn=obey_file_modes).status == 0:
        pytest.skip("file modes do not bind this user")
    result = sandbox.hasten("convert", ".", "--keep-extension", preexec_fn=obey_file_modes)
    locked.chmod(0o755)
    assert result.status == 2
    assert "locked/b.py: Permission denied" in result.stderr
    assert tree_of(sandbox) == original
    assert sandbox.hasten("convert", ".", "--keep-extension", preexec_fn=obey_file_modes).status == 0
    assert tree_of(sandbox)["a.py"] == (DOUBLE_ANNOTATED.encode(), original["a.py"][1])


def test_a_rename_that_fails_is_undone(sandbox):
    for name in "abc":
        sandbox.write(f"{name}.py", DOUBLE)
    sandbox.write("a.ppy", "old = 1\n").chmod(0o600)
    sandbox.write("c.ppy/in_the_way", "")
    original = tree_of(sandbox)
    result = sandbox.hasten("convert", ".", "--in-place", "--force")
    assert result.status == 2
    assert "no file was changed" in result.stderr and "c.ppy" in result.stderr
    assert tree_of(sandbox) == original


@pytest.mark.parametrize(
    ("command", "source", "said"),
    [
        ("migrate", "def f(:\n", "SyntaxError"),
        ("convert", "def f(x):\n    return x\n", "E1201"),
        ("convert", "print(eval('1'))\n", "hasten migrate"),
    ],
)
def test_one_bad_file_stops_them_all(sandbox, command, source, said):
    sandbox.write("a.py", DOUBLE)
    sandbox.write("b.py", source)
    original = tree_of(sandbox)
    result = sandbox.hasten(command, ".", "--in-place")
    assert result.status == 1
    assert said in result.stderr
    assert tree_of(sandbox) == original


def test_implicit_any_may_be_allowed_but_strictness_stays(sandbox):
    sandbox.write("pyproject.toml", '[tool.hasten.inference]\nimplicit-any = "warn"\n')
    sandbox.write("a.py", "def f(x):\n    return x\n")
    assert "a.py:1" in succeed(sandbox, "convert", ".", "--keep-extension").stderr
    assert sandbox.hasten("convert", ".", "--no-strict").status == 2


def test_the_hook_comes_before_a_sibling(sandbox):
    sandbox.write(
        "main.py", '"""Text."""\nimport sys\nimport helper\n\nprint(helper.double(len(sys.argv)))\n'
    )
    sandbox.write("helper.py", "def double(x):\n    return 2 * x\n")
    succeed(sandbox, "convert", ".", "--in-place")
    assert "import hasten" not in (sandbox.directory / "helper.ppy").read_text()
    assert sandbox.python("main.ppy", env=PLAIN).stdout == "2\n"


def test_the_report_classifies_what_remains(sandbox):
    source = """
        import sys


        def unreached(x):
            return getattr(sys, x)


        def total(values):
            return sum(values)


        def main():
            data = [1.0, 2.0]
            print(total(data), getattr(sys, "argv"))


        def calculate(text: str):
            print(eval(text))
        """
    sandbox.write("a.py", source)
    sandbox.write(
        "b.py", "def total(values):\n    return sum(values)\ndef f():\n    v = [0.5]\n    total(v)\n"
    )
    result = succeed(sandbox, "migrate", ".", "--in-place", "--report", "report.json")
    report = json.loads((sandbox.directory / "report.json").read_text())
    assert [(found["classification"], found["file"], found["line"]) for found in report["findings"]] == [
        ("AUTOFIXED", "a.ppy", 14),
        ("REQUIRES_REWRITE", "a.ppy", 4),
        ("DYNAMIC_BOUNDARY", "a.ppy", 5),
        ("UNSUPPORTED", "a.ppy", 18),
        ("OPTIMIZATION_OPPORTUNITY", "b.ppy", 1),
    ]
    assert (report["version"], report["strict_ready"], report["strict_errors"]) == (1, False, 3)
    assert report["annotations"] == {"parameters": 2, "results": 5, "variables": 0}
    assert set(report["summary"].values()) == {1}
    assert all(name in result.stdout for name in report["summary"])
