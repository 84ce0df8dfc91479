"""`hasten fmt` and `hasten lint`, with the real tools where they are installed."""

import importlib.util
import shutil

import pytest

UNTYPED = "import os\n\n\ndef f(x):\n    return x\n"


def need(tool):
    if not importlib.util.find_spec(tool) and not shutil.which(tool):
        pytest.skip(f"needs {tool}")


def choose(sandbox, formatter, more=""):
    sandbox.write("pyproject.toml", f'[tool.hasten.format]\nbackend = "{formatter}"\n{more}')


def stand_in(sandbox, tool, body):
    """The environment in which `tool` is a module with this body."""
    directory = sandbox.base / "tools"
    directory.mkdir()
    (directory / f"{tool}.py").write_text(f"import os, sys\n{body}")
    return {"PYTHONPATH": f"{directory}:{sandbox.environment['PYTHONPATH']}"}


LONG = "first_parameter: dict[str, int], second_parameter: tuple[int, int] = (1, 2), *rest"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"import os\nimport near\nimport hasten\n", b"import os\nimport hasten\nimport near\n"),
        (b"from . import x\nfrom ppy import i32  # why\n", b"from ppy import i32  # why\nfrom . import x\n"),
        (
            b'"Doc."\n# near\nimport near\n# ours\nfrom hasten import (\n    i32,\n)\nimport ppy\n',
            b'"Doc."\n# ours\nfrom hasten import (\n    i32,\n)\nimport ppy\n# near\nimport near\n',
        ),
        (
            b"#!python\r\n# coding: latin-1\r\nimport near  # \xe9\r\nimport hasten",
            b"#!python\r\n# coding: latin-1\r\nimport hasten\r\nimport near  # \xe9",
        ),
        (b"\xef\xbb\xbfimport near\nimport hasten\n", b"\xef\xbb\xbfimport hasten\nimport near\n"),
        (
            f"class C:\n    def é({LONG}) -> int: return (1)\n".encode(),
            "class C:\n    def é(\n        first_parameter: dict[str, int],\n"
            "        second_parameter: tuple[int, int] = (1, 2),\n        *rest,\n"
            "    ) -> int: return (1)\n".encode(),
        ),
        (b"import os\nimport hasten\n", None),
        (b"import near\nnear.prepare()\nimport hasten\n", None),
        (b"from near import i32\nfrom hasten import i32\n", None),
        (b"from near import *\nimport hasten\n", None),
        (b"import near; x = 1\nimport hasten\n", None),
        (f"def f({LONG}): pass  # noqa\n".encode(), None),
        (f"def f({LONG},\n      last): pass\n".encode(), None),
        (b"", None),
    ],
)
def test_built_in_pass(sandbox, before, after):
    choose(sandbox, "none")
    sandbox.write("near.ppy", "")
    file = sandbox.write("main.ppy", before)
    assert sandbox.hasten("fmt", "main.ppy").status == 0
    assert file.read_bytes() == (after or before)
    assert sandbox.hasten("fmt", "--check").status == 0


@pytest.mark.parametrize("tool", ["ruff", "black"])
def test_formats_with_the_projects_settings(sandbox, tool):
    need(tool)
    choose(sandbox, tool, f"[tool.{tool}]\nline-length = 20\n")
    typed = sandbox.write("app/a.ppy", "import b\nimport hasten\nprint( 'aaaaaaa','bbbbbbb' )\n")
    plain = sandbox.write("app/b.py", b"# coding: latin-1\r\nx='\xe9'\r\n")
    plain.chmod(0o750)
    (sandbox.directory / "link.py").symlink_to(plain)
    checked = sandbox.hasten("fmt", "--check")
    assert (checked.status, checked.stdout) == (
        1,
        "would format app/a.ppy\nwould format app/b.py\n2 of 2 files would change\n",
    )
    assert sandbox.hasten("fmt").status == 0
    assert typed.read_text() == 'import hasten\nimport b\n\nprint(\n    "aaaaaaa",\n    "bbbbbbb",\n)\n'
    assert plain.read_bytes() == b'# coding: latin-1\r\nx = "\xe9"\r\n'
    assert plain.stat().st_mode & 0o777 == 0o750
    assert (sandbox.directory / "link.py").is_symlink()
    assert sandbox.hasten("fmt", "--check").status == 0


@pytest.mark.parametrize(("settings", "chosen"), [("", "ruff"), ("[tool.black]", "black")])
def test_auto_follows_the_project(sandbox, settings, chosen):
    sandbox.write("pyproject.toml", settings)
    sandbox.write("a.py", "x = 1\n")
    assert f"`{chosen}` failed" in sandbox.hasten("fmt", env=stand_in(sandbox, chosen, "sys.exit(3)")).stderr


@pytest.mark.parametrize("tool", ["ruff", "black"])
def test_wrong_settings_are_an_error(sandbox, tool):
    need(tool)
    choose(sandbox, tool, f'[tool.{tool}]\nline-length = "long"\n')
    file = sandbox.write("a.ppy", "x=1\n")
    result = sandbox.hasten("fmt")
    assert (result.status, file.read_text()) == (2, "x=1\n")
    assert f"a.ppy: `{tool}` failed" in result.stderr and "line-length" in result.stderr


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit('no good')", "failed with status 1\n  no good"),
        ("os.kill(os.getpid(), 9)", "died of signal 9"),
        ("pass", "something other than this program"),
        ("print('y = 1')", "something other than this program"),
    ],
)
def test_a_failing_formatter_loses_nothing(sandbox, fault, message):
    choose(sandbox, "black")
    files = [sandbox.write("a.py", "x=1\n"), sandbox.write("b.py", "y=1\nz=2\n")]
    body = f"if sys.stdin.read() == 'x=1\\n': print('x = 1')\nelse: {fault}"
    result = sandbox.hasten("fmt", env=stand_in(sandbox, "black", body))
    assert result.status == 2 and message in result.stderr
    assert [file.read_text() for file in files] == ["x=1\n", "y=1\nz=2\n"]


def test_a_syntax_error_spares_the_other_files(sandbox):
    choose(sandbox, "none")
    sandbox.write("a.py", "x = 1\ny = = 2\n")
    other = sandbox.write("b.py", "import a\nimport hasten\n")
    result = sandbox.hasten("fmt")
    assert result.status == 1 and "a.py:2: invalid syntax" in result.stderr
    assert other.read_text() == "import hasten\nimport a\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fmt absent.py", "cannot read absent.py"),
        ("lint absent.py", "cannot read absent.py"),
        ("lint --backend mypy --all-rules", "`--all-rules` is for ruff"),
    ],
)
def test_cannot_run(sandbox, words, message):
    sandbox.write("a.py", "")
    result = sandbox.hasten(*words.split())
    assert result.status == 2 and message in result.stderr


@pytest.mark.parametrize(("words", "tool"), [("fmt", "black"), ("lint --backend pylint", "pylint")])
def test_a_tool_that_is_missing(sandbox, words, tool):
    choose(sandbox, "black")
    sandbox.write("a.py", "")
    environment = stand_in(sandbox, "sitecustomize", f"sys.modules['{tool}'] = None") | {"PATH": ""}
    result = sandbox.hasten(*words.split(), env=environment)
    assert result.status == 2 and f"`{tool}` is not installed" in result.stderr


def test_a_tool_on_the_path(sandbox):
    sandbox.write("a.ppy", "")
    script = sandbox.write(".bin/pylint", '#!/bin/sh\necho "$PWD/a.py:1: a.py, not data.py or a.pyi"; exit 4')
    script.chmod(0o755)
    environment = stand_in(sandbox, "sitecustomize", "sys.modules['pylint'] = None") | {"PATH": script.parent}
    result = sandbox.hasten("lint", "--backend", "pylint", env=environment)
    assert (result.status, result.stdout) == (1, "a.ppy:1: a.ppy, not data.py or a.pyi\n")


SLOW = [pytest.param(tool, marks=pytest.mark.long) for tool in ("mypy", "pylint", "pyright")]


@pytest.mark.parametrize("tool", ["ruff", *SLOW])
def test_findings_name_the_users_files(sandbox, tool):
    need(tool)
    sandbox.write("app/__init__.py", "")
    sandbox.write("app/plain.py", '"""Plain."""\n\nONE = 1\n')
    sandbox.write("app/typed.ppy", '"""Typed."""\n\nTWO = 2\n')
    good = '"""Good."""\n\nfrom app.plain import ONE\nfrom app.typed import TWO\n\nprint(ONE + TWO)\n'
    sandbox.write("app/good.ppy", good)
    sandbox.write("app/bad one.ppy", '"""Bad."""\n\nprint(nowhere)\n')
    before = sorted(sandbox.directory.rglob("*"))
    clean = sandbox.hasten("lint", "--backend", tool, "app/good.ppy")
    assert clean.status == 0, clean.stdout + clean.stderr
    result = sandbox.hasten("lint", "--backend", tool, cwd=sandbox.directory / "app")
    assert result.status == 1
    assert any(line.strip().startswith("bad one.ppy:3:") for line in result.stdout.splitlines()), (
        result.stdout
    )
    assert "hasten-scratch" not in result.stdout + result.stderr
    assert sorted(sandbox.directory.rglob("*")) == before
    assert list((sandbox.base / "tmp").glob("hasten-*")) == []


@pytest.mark.long
@pytest.mark.parametrize(
    ("tool", "file", "settings"),
    [
        ("mypy", "pyproject.toml", '[tool.mypy]\ndisable_error_code = ["name-defined"]'),
        ("pyright", "pyproject.toml", "[tool.pyright]\nreportUndefinedVariable = false"),
        (
            "pyright",
            "pyrightconfig.json",
            '// {\n{"reportUndefinedVariable": false, "typeCheckingMode": "off"}',
        ),
    ],
)
def test_type_checkers_are_strict_and_keep_their_settings(sandbox, tool, file, settings):
    need(tool)
    sandbox.write(file, settings)
    sandbox.write("a.ppy", UNTYPED + "\n\nprint(nowhere)\n")
    strict = sandbox.hasten("lint", "--backend", tool)
    assert strict.status == 1 and "a.ppy:4:" in strict.stdout
    relaxed = sandbox.hasten("lint", "--backend", tool, "--no-strict")
    assert relaxed.status == 0, relaxed.stdout + relaxed.stderr


def test_ruff_has_the_projects_rules_and_fixes_nothing(sandbox):
    need("ruff")
    sandbox.write("a.ppy", UNTYPED)
    sandbox.write("skipped/b.ppy", UNTYPED)
    sandbox.write("ruff.toml", 'fix = true\nexclude = ["skipped"]\nlint.select = ["F401"]')
    result = sandbox.hasten("lint", "--backend", "ruff")
    assert result.status == 1 and "a.ppy:1:8: F401" in result.stdout
    assert "skipped" not in result.stdout and "ANN001" not in result.stdout
    assert "a.ppy:4:7: ANN001" in sandbox.hasten("lint", "--all-rules").stdout
    assert sandbox.hasten("lint", "--backend", "ruff", "--no-strict").status == 2
    sandbox.write("ruff.toml", "no-such-key = 1")
    broken = sandbox.hasten("lint", "--backend", "ruff")
    assert broken.status == 2 and "`ruff` failed" in broken.stderr and "hasten-scratch" not in broken.stderr


def test_a_module_with_both_extensions(sandbox):
    need("ruff")
    sandbox.write("a.py", "print(plain)\n")
    sandbox.write("a.ppy", "print(typed)\n")
    both = sandbox.hasten("lint", "--backend", "ruff")
    assert "a.ppy:1:7: F821" in both.stdout and "a.py is left out" in both.stderr
    assert (
        "a.py:1:7: F821 Undefined name `plain`" in sandbox.hasten("lint", "--backend", "ruff", "a.py").stdout
    )
