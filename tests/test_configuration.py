"""[tool.hasten] in pyproject.toml, and the environment."""

import re
import stat

import pytest

NO_OVERRIDE = {"HASTEN_CACHE_DIR": None}


def setting(sandbox, name, *flags, **options):
    return re.search(rf"^{name} +(\S+)", sandbox.hasten(*flags, "doctor", **options).stdout, re.M)[1]


@pytest.mark.parametrize("table", ["hasten", "ppy"])
def test_opt_level(sandbox, table):
    sandbox.write("pyproject.toml", f"[tool.{table}]\nopt-level = 1")
    assert setting(sandbox, "opt-level") == "1"
    assert setting(sandbox, "opt-level", "-O3") == "3"


def test_own_table_wins_over_the_alias(sandbox):
    sandbox.write("pyproject.toml", "[tool.ppy]\npython = '>=3.12'\n[tool.hasten]\nopt-level = 0")
    assert setting(sandbox, "opt-level") == "0"


def test_cache_dir_is_relative_to_the_programs_project(sandbox):
    sandbox.write("pyproject.toml", "[tool.hasten]\ncache-dir = 'outer'")
    sandbox.write("inner/pyproject.toml", "[tool.hasten]\ncache-dir = 'kept/here'")
    sandbox.write("inner/deep/main.py", "")
    sandbox.hasten("inner/deep/main.py")
    assert not (sandbox.directory / "inner/kept").exists()
    sandbox.hasten("inner/deep/main.py", env=NO_OVERRIDE)
    assert list((sandbox.directory / "inner/kept/here").rglob("*.manifest"))
    assert not (sandbox.directory / "outer").exists()


@pytest.mark.parametrize(("xdg", "expected"), [("xdg", "xdg/hasten"), (None, "home/.cache/hasten")])
def test_default_cache_is_private(sandbox, xdg, expected):
    sandbox.write("main.py", "")
    homes = {"HOME": sandbox.base / "home", "XDG_CACHE_HOME": xdg and sandbox.base / xdg}
    assert sandbox.hasten("main.py", env=NO_OVERRIDE | homes, umask=0).stderr == ""
    assert stat.S_IMODE((sandbox.base / expected).stat().st_mode) == 0o700


def test_no_home_at_all(sandbox):
    result = sandbox.run("print(1)", env=NO_OVERRIDE | {"HOME": None, "XDG_CACHE_HOME": None})
    assert result.stdout == "1\n"
    assert "HASTEN_CACHE_DIR" in result.stderr


@pytest.mark.parametrize(("roots", "compiled"), [("['lib']", True), ("['app']", False)])
def test_source_roots_say_which_modules_are_compiled(sandbox, roots, compiled):
    sandbox.write("pyproject.toml", f"[tool.hasten]\nsource-roots = {roots}")
    sandbox.write("lib/shapes.py", "def area(w, h): return w * h")
    main = sandbox.write("app/main.py", "import shapes; print(shapes.area(2, 3))")
    result = sandbox.compare(main, env={"PYTHONPATH": sandbox.environment["PYTHONPATH"] + ":lib"})
    assert any(entry["name"] == "area" for entry in result.report["functions"]) == compiled


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("opt-level = 9", "`opt-level` in [tool.hasten] must be 0, 1, 2 or 3"),
        ("opt-level = true", "must be 0, 1, 2 or 3"),
        ("opt-level = '2'", "must be 0, 1, 2 or 3"),
        ("opt_level = 2", "did you mean `opt-level`?"),
        ("cache-dir = ''", "must be a path"),
        ("cache-dir = 3", "must be a path"),
        ("source-roots = 'src'", "must be a list"),
        ("source-roots = ['missing']", "missing, which is no directory"),
        ("strict = 'no'", "must be true or false"),
        ("llvm.lto = 'full'", "`llvm` in [tool.hasten] is not implemented yet"),
        ("opt-level = = 2", "invalid TOML"),
    ],
)
def test_bad_configuration(sandbox, line, message):
    sandbox.write("pyproject.toml", f"[project]\n\n[tool.hasten]\n{line}\n")
    result = sandbox.run("print('ran')")
    assert (result.status, result.stdout) == (2, "")
    assert "pyproject.toml:4: " in result.stderr
    assert message in result.stderr


def test_file_that_is_not_about_hasten_is_not_judged(sandbox):
    sandbox.write("pyproject.toml", "[broken")
    assert sandbox.compare("print('ran')").stdout == "ran\n"
