"""`hasten build --python-extension`. What it writes is imported with `python -S`, which has no Hasten."""

import json
import os
import platform
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from harness import ROOT, Sandbox, assert_same

SUMS = '''
    """Sums."""
    SCALE = 1

    def squares(n: int, divisor: int = 1) -> int:
        """
        >>> squares(3)
        5
        """
        total = 0
        for i in range(n):
            total += SCALE * i * i // divisor
        return total

    class Box:
        def fill(self, n):
            return squares(n)

    if __name__ == "__main__":
        print(__spec__.name, squares(10))
'''
FILES = {
    "app/__init__.py": "from . import sums\nVERSION = 1\n",
    "app/sums.py": SUMS,
    "app/cold.py": "def twice(x):\n    return 2 * x\n",
    "app/__main__.py": "from app.sums import squares\nprint(__name__, squares(4))\n",
    "app/fails.py": "from app.sums import squares\nsquares(2, 0)\n",
    "app/inner/__init__.py": "",
    "app/inner/tool.py": SUMS,
    "app/data/words.txt": "words",
    "space/part/__init__.py": SUMS,
    "señal.py": SUMS,
}


def without_hasten(sandbox, directory, *arguments, **options):
    """`arguments` are the interpreter's, or one program as text."""
    if "\n" in arguments[0] or " " in arguments[0]:
        arguments = "-c", textwrap.dedent(arguments[0])
    stats = sandbox.base / "stats.json"
    stats.unlink(missing_ok=True)
    environment = {"PYTHONPATH": None, "HASTEN_STATS": stats, "PYTHONDONTWRITEBYTECODE": 1}
    result = sandbox.python("-S", *arguments, cwd=directory, env=environment, **options)
    result.stats = json.loads(stats.read_text()) if stats.exists() else None
    return result


def compare(sandbox, directory, *arguments):
    """Asserts that the extensions change nothing but the speed, and returns the count of native entries."""
    actual = without_hasten(sandbox, directory, *arguments)
    extensions = list(directory.rglob("*.so"))
    for file in extensions:
        file.rename(file.with_suffix(".hidden"))
    expected = without_hasten(sandbox, directory, *arguments)
    for file in extensions:
        file.with_suffix(".hidden").rename(file)
    assert_same(actual, expected)
    assert actual.stdout, actual.stderr
    assert actual.stats["native_live_bytes"] == 0
    return actual.stats["native_entries"]


def build(sandbox, *words):
    result = sandbox.hasten("build", "--python-extension", *words)
    assert (result.status, result.stderr) == (0, "")
    return sandbox.directory / words[words.index("-o") + 1]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("extensions"))
    for name, text in FILES.items():
        sandbox.write(name, text)
    build(sandbox, "app", "space.part", "señal.py", "-o", "out")
    return sandbox


@pytest.fixture
def moved(original, sandbox):
    return shutil.copytree(original.directory / "out", sandbox.directory / "moved")


@pytest.mark.parametrize("name", ["app.sums", "app.inner.tool", "space.part", "señal"])
def test_a_module_stays_a_real_one(sandbox, moved, name):
    program = f"""
        import doctest, inspect, pickle, {name} as m
        from unittest import mock
        print(m.squares(1000), m.Box().fill(5), m.squares(True), m.squares(3, 0.5), sorted(vars(m)), m)
        print(m.__package__, m.__spec__.origin, m.__spec__.cached, getattr(m, "__path__", None), m.__doc__)
        print(m.squares.__code__.co_filename, inspect.signature(m.squares), inspect.getsource(m.Box))
        print(pickle.loads(pickle.dumps(m.squares)) is m.squares, doctest.testmod(m))
        with mock.patch.object(m, "SCALE", 2):
            print(m.squares(10))
        m.squares(5, 0)
    """
    assert compare(sandbox, moved, program) >= 4


def test_packages_keep_their_data_and_their_errors(sandbox, moved):
    program = """
        import importlib, importlib.resources, pkgutil, app
        print(importlib.resources.files("app").joinpath("data/words.txt").read_text())
        print(pkgutil.get_data("app", "data/words.txt"))
        print([each.name for each in pkgutil.iter_modules(app.__path__)])
        print(app.sums.squares(4), importlib.reload(app).VERSION, importlib.reload(app.sums).squares(5))
        import app.fails
    """
    assert compare(sandbox, moved, program) > 0


@pytest.mark.parametrize("name", ["app", "app.inner.tool"])
def test_python_runs_a_module_of_a_package(sandbox, moved, name):
    assert compare(sandbox, moved, "-m", name) == 1


def test_other_ways_of_importing(sandbox, moved):
    program = """
        import importlib.util, runpy, sys, threading
        spec = importlib.util.find_spec("señal")
        spec.loader = loader = importlib.util.LazyLoader(spec.loader)
        lazy = sys.modules["señal"] = importlib.util.module_from_spec(spec)
        loader.exec_module(lazy)
        threads = [threading.Thread(target=__import__, args=[name]) for name in ("app", "space.part")]
        for step in "start", "join":
            for thread in threads:
                getattr(thread, step)()
        print(runpy.run_module("app.inner.tool")["squares"](3))
        import app.inner.tool, space.part
        print(lazy.squares(9), app.inner.tool.squares(9), space.part.squares(9))
    """
    assert compare(sandbox, moved, program) == 3


def test_the_roots_share_one_library(original):
    sizes = sorted(file.stat().st_size for file in (original.directory / "out").rglob("*.so"))
    assert len(sizes) == 3
    assert sizes[1] < 10_000 < sizes[2]


def test_a_missing_library_is_an_error(sandbox, moved):
    (moved / "app/__init__.so").unlink()
    error = without_hasten(sandbox, moved, "import señal").last_error_line
    assert error.startswith("ImportError") and "app/__init__.so" in error


def test_an_edit_is_never_served_stale(sandbox, moved):
    (moved / "app/sums.py").write_text("def squares(n): return 'edited'")
    result = without_hasten(
        sandbox, moved, "import app.inner.tool as t, app; print(app.sums.squares(3), t.squares(3))"
    )
    assert (result.stdout, result.stats["native_entries"]) == ("edited 5\n", 0)
    assert result.stderr.count("\n") == 1 and "app/sums.py has changed since it was compiled" in result.stderr


def test_a_removed_module_stays_removed(sandbox, moved):
    (moved / "app/cold.py").rename(moved / "app/renamed.py")
    result = without_hasten(sandbox, moved, "import app.renamed; print(app.sums.squares(3)); import app.cold")
    assert (result.stdout, result.stats["native_entries"]) == ("5\n", 0)
    assert "app/cold.py has been removed since it was compiled" in result.stderr
    assert result.last_error_line.startswith("ModuleNotFoundError: No module named 'app.cold'")
    (moved / "señal.py").unlink()
    for program in "import señal", "import app, señal":
        error = without_hasten(sandbox, moved, program).last_error_line
        assert error.startswith("ModuleNotFoundError") and "señal.py has been removed" in error


def test_a_library_may_go_without_all_of_its_sources(sandbox, moved):
    for file in moved.rglob("*.py"):
        file.unlink()
    result = without_hasten(sandbox, moved, "import app.cold, señal; print(app.sums.squares(3))")
    assert (result.stdout, result.stderr, result.stats["native_entries"]) == ("5\n", "", 1)


def test_stats_count_extensions_and_the_hook_together(sandbox, moved):
    sandbox.write("hooked.py", SUMS)
    hook = "import hasten; hasten.install('hooked'); import hooked; hooked.squares(2); hooked.squares(3)"
    extension = "import sys; sys.path.append('moved'); import app; app.sums.squares(2)"
    for program in f"{hook}\n{extension}", f"{extension}\n{hook}":
        assert sandbox.application(program).native_entries == 3


@pytest.mark.parametrize(
    ("target", "statement"),
    [
        ("app", "from app.sums import squares"),
        ("app", "import os, app"),
        ("app.inner", "from app import inner"),
    ],
)
def test_a_package_that_imports_itself_by_name_cannot_be_renamed(sandbox, target, statement):
    harmless = "TYPE_CHECKING = False\nif TYPE_CHECKING: import app.inner\nelif 0: import apple\n"
    sandbox.write("app/__init__.py", "")
    sandbox.write("app/inner/__init__.py", f"{harmless}def late():\n    {statement}\n")
    words = target, "--module-name", "fast", "-o", "out"
    result = sandbox.hasten("build", "--python-extension", *words)
    assert result.status == 2 and f"app/inner/__init__.py:5 imports `{target}`" in result.stderr
    sandbox.write("app/inner/__init__.py", harmless)
    build(sandbox, *words)


def test_python_optimizes_for_itself(sandbox, moved):
    assert (
        compare(sandbox, moved, "-OO", "-c", "import app; print(app.sums.__doc__, app.sums.squares(3))") == 0
    )


def test_a_vendored_copy_runs_as_python(sandbox, moved):
    result = without_hasten(sandbox, moved.parent, "import moved.app; print(moved.app.sums.squares(3))")
    assert result.stdout == "5\n"
    assert "it was compiled under the name app" in result.stderr


def test_an_unchanged_rebuild_does_not_compile(original):
    words = "build", "--python-extension", "app", "space.part", "señal.py", "-o", "again"
    assert original.hasten(*words, env={"HASTEN_TIMINGS": 1}).stderr == ""


def test_a_subset_leaves_the_rest_interpreted(sandbox):
    for name, text in FILES.items():
        sandbox.write(name, text)
    for _ in "first", "in place again":
        out = build(sandbox, "app/sums.py", "-o", ".", "--abi-suffix")
    assert len(list(out.glob("app/__init__.cpython-*.so"))) == 1
    assert (
        compare(sandbox, out, "import app.inner.tool; print(app.inner.tool.squares(9), app.sums.squares(9))")
        == 1
    )


def test_one_renamed_file_is_all_that_is_needed(sandbox):
    sandbox.write("my sums.py", SUMS)
    out = build(sandbox, "my sums.py", "--module-name", "fast", "-o", "out")
    (out / "fast.py").unlink()
    program = (
        "import fast, inspect; print(fast.squares(4), inspect.getsource(fast.Box)[:10]); fast.squares(1, 0)"
    )
    result = without_hasten(sandbox, out, program)
    assert (result.stdout, result.stats["native_entries"]) == ("14 class Box:\n", 2)
    assert f'File "{out}/fast.py", line 11, in squares' in result.stderr


def test_a_module_with_nothing_to_compile_still_imports(sandbox):
    sandbox.write("pack/__init__.py", "X = 1\n")
    sandbox.write("pack/old.py", "print 'template'\n")
    result = sandbox.hasten("build", "pack", "--python-extension", "-o", "out")
    assert "pack/old.py is not compiled, because it has a syntax error" in result.stderr
    assert compare(sandbox, sandbox.directory / "out", "import pack; print(pack.X); import pack.old") == 0


def test_the_vocabulary_travels_with_the_extension(sandbox):
    sandbox.write("pack/__init__.py", "import hasten\nfrom . import strict, left_out\n")
    sandbox.write("pack/left_out.ppy", "import ppy\nX = 1\n")
    sandbox.write(
        "pack/strict.ppy",
        "import ppy\n" + textwrap.dedent(SUMS).replace("def squares", "@ppy.pure\ndef squares"),
    )
    out = build(sandbox, "pack.strict", "-o", "out")
    result = without_hasten(sandbox, out, "import pack; print(pack.strict.squares(4), pack.left_out.X)")
    assert (result.stdout, result.stderr, result.stats["native_entries"]) == ("14 1\n", "", 1)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 features")
def test_a_processor_without_a_feature_is_refused(sandbox):
    sandbox.write("sums.py", SUMS)
    out = build(sandbox, "sums.py", "--host-cpu", "-o", "out")
    assert compare(sandbox, out, "import sums; print(sums.squares(99))") == 1
    # Marshal puts the length before a name, and the runtime's own table does not.
    (out / "sums.so").write_bytes((out / "sums.so").read_bytes().replace(b"\4sse3", b"\4warp"))
    assert without_hasten(sandbox, out, "import sums").last_error_line == (
        "ImportError: Hasten compiled sums with --host-cpu, and this processor lacks warp"
    )


def test_a_symbol_that_this_patch_release_lacks_is_named(sandbox, moved):
    library = moved / "app/__init__.so"
    library.write_bytes(library.read_bytes().replace(b"\0PyFrame_New\0", b"\0PyFrame_Old\0"))
    assert without_hasten(sandbox, moved, "import app").last_error_line.endswith("lacks PyFrame_Old")


def other_interpreters():
    environments = Path(os.environ.get("HASTEN_ENVS") or ROOT / ".envs")
    program = (
        "import sys; print('free-threaded ' * ('t' in sys.abiflags) + 'Python %d.%d' % sys.version_info[:2])"
    )
    found = {}
    for python in [
        sys.executable,
        *environments.glob("python3*/bin/python"),
        *Path("/usr/bin").glob("python3"),
    ]:
        found.setdefault(subprocess.check_output([python, "-c", program], text=True).strip(), python)
    return found


def test_another_version_of_python_is_refused_by_name(moved):
    (built_for, _), *others = other_interpreters().items()
    if not others:
        pytest.skip("there is no other version of Python here")
    for name, python in others:
        for module in "app", "space.part":
            result = subprocess.run([python, "-S", "-c", f"import {module}"], cwd=moved, capture_output=True)
            assert result.stderr.decode().splitlines()[-1] == (
                f"ImportError: Hasten compiled this module for {built_for}, but this is {name}"
            )
