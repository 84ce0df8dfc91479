"""[tool.hasten] in pyproject.toml, and the environment."""

import os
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
        ("llvm.lto = 'full'", "`llvm.lto` in [tool.hasten] is not implemented yet"),
        ("opt-level = = 2", "invalid TOML"),
        ("[=tool]", "invalid TOML"),
        ("é = 2", "invalid TOML"),
        ("opt-level = 2é", "invalid TOML"),
    ],
)
def test_bad_configuration(sandbox, line, message):
    sandbox.write("pyproject.toml", f"[project]\n\n[tool.hasten]\n{line}\n")
    result = sandbox.run("print('ran')")
    assert (result.status, result.stdout) == (2, "")
    assert "pyproject.toml:4: " in result.stderr
    assert message in result.stderr


def test_continued_string_keeps_a_letter_that_is_not_ascii(sandbox):
    sandbox.write("pyproject.toml", '[tool.hasten]\ncache-dir = """\\\n  été"""')
    assert setting(sandbox, "cache", env=NO_OVERRIDE) == str(sandbox.directory / "été")


def test_file_that_is_not_about_hasten_is_not_judged(sandbox):
    sandbox.write("pyproject.toml", "[broken")
    assert sandbox.compare("print('ran')").stdout == "ran\n"


TOML = "[project]\nname = 'é'\n\n[tool.hasten]\nsource-roots = ['für alle']\nopt-level = 1\n"
TOML += "\n[tool.hasten.build]\nmodules = [\n  'café',\n]\n"
SAVED_TOML = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace(" = ", "\t=\t").replace("\n", "\n\t").rstrip().encode(),
}
READ_BUILD_SETTINGS = "from hasten.build._config import read_settings; print(read_settings(None).modules)"


def read_by_both(sandbox, content):
    """What the driver and the build backend make of a linked file in a project with an awkward path."""
    project = sandbox.directory / os.fsdecode("my é ".encode() + b"\xff")
    (project / "für alle").mkdir(parents=True, exist_ok=True)
    (project / "pyproject.toml").unlink(missing_ok=True)
    (project / "pyproject.toml").symlink_to(sandbox.write("shared.toml", content))
    return sandbox.hasten("doctor", cwd=project), sandbox.python("-c", READ_BUILD_SETTINGS, cwd=project)


@pytest.mark.parametrize("form", SAVED_TOML)
def test_configuration_as_editors_save_it(sandbox, form):
    save = SAVED_TOML[form]
    driver, backend = read_by_both(sandbox, save(TOML))
    assert re.search(r"^opt-level +1\nsource-roots .*\udcff/für alle$", driver.stdout, re.M)
    assert backend.stdout == "['café']\n"

    driver, backend = read_by_both(sandbox, save(TOML.replace("opt-", "opt").replace("modules", "module")))
    assert re.search(r"pyproject.toml:6: unknown key `optlevel`.*\n.*did you mean `opt-level`", driver.stderr)
    assert re.search(r"pyproject.toml:9: unknown key `module`.*did you mean `modules`", backend.stderr)


@pytest.mark.parametrize(
    ("content", "line"),
    [(TOML.encode("latin-1"), 2), (TOML.encode("utf-16"), 1), (TOML.replace("\n", "\r").encode(), 1)],
    ids=["latin-1", "utf-16", "cr"],
)
def test_what_toml_forbids_is_refused_with_its_line(sandbox, content, line):
    for result in read_by_both(sandbox, content):
        assert result.status != 0
        assert re.search(
            rf"pyproject.toml(:{line}: invalid TOML|: invalid TOML.*line {line},)", result.stderr
        )
