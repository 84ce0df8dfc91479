"""`import hasten` serves `.ppy` modules, and the `.py` ones that it is told to."""

import os
import signal
import time

import pytest

from harness import edit_unnoticeably, finish

LOOP = """
def total(n: int):
    result = 0
    for i in range(n):
        result += i * 2
    return result
"""
PACKAGE = {
    "pkg/__init__.py": "from pkg.work import total\n",
    "pkg/settings.py": "FACTOR = 2\n\ndef step(i):\n    return i + 0\n",
    "pkg/work.py": "from .settings import FACTOR, step\n" + LOOP.replace("i * 2", "step(i) * FACTOR"),
}
USE_PACKAGE = "import hasten; hasten.install('pkg'); import pkg; print(pkg.total(100))"
USE_MODULE = "import hasten, work; print(work.total(100))"


@pytest.fixture
def package(sandbox):
    for name, content in PACKAGE.items():
        sandbox.write(name, content)
    return sandbox.directory / "pkg"


def assert_native(result, stdout="9900\n"):
    assert (result.stdout, result.stderr, result.status) == (stdout, "", 0)
    assert result.native_entries > 0


def assert_plain(result, note=None):
    assert (result.stdout, result.status, result.native_entries) == ("9900\n", 0, 0)
    assert len(result.stderr.splitlines()) == (note is not None)
    assert (note or "") in result.stderr


def test_importing_hasten_loads_next_to_nothing(sandbox):
    program = "import sys; old = set(sys.modules); import hasten; print(*sorted(set(sys.modules) - old))"
    site = sandbox.python("-c", "import hasten; print(hasten.__path__[0] + '/..')").stdout.strip()
    result = sandbox.python("-S", "-c", program, env={"PYTHONPATH": site})
    assert result.stdout == "hasten hasten._driver hasten._hook\n"


def test_ppy_module_is_cached_and_the_compiler_stays_out_of_the_process(sandbox):
    sandbox.write("work.ppy", LOOP)
    program = USE_MODULE + "; print('_compiler' in open('/proc/self/maps').read(), hasten.native_imports())"
    for builds in (1, 0):
        result = sandbox.application(program)
        assert_native(result, "9900\nFalse {'work': ('total',)}\n")
        assert result.builds == builds
    assert not list(sandbox.directory.glob("__pycache__/*"))


def test_ppy_package(sandbox):
    for name, content in PACKAGE.items():
        sandbox.write(name.replace(".py", ".ppy"), content)
    result = sandbox.application("import hasten, pkg; print(pkg.total(100), pkg.work.__file__[-12:])")
    assert_native(result, "9900 pkg/work.ppy\n")
    assert result.builds == 1


def test_ppy_program_imports_ppy_modules(sandbox):
    sandbox.write("work.ppy", LOOP)
    assert_native(sandbox.run(sandbox.write("main.ppy", "import work; print(work.total(100))")))
    assert_native(sandbox.run(USE_MODULE))


def test_ppy_beats_py_with_a_warning(sandbox):
    sandbox.write("work.ppy", LOOP)
    sandbox.write("work.py", "raise SystemExit(3)")
    result = sandbox.application(USE_MODULE)
    assert (result.stdout, result.native_entries) == ("9900\n", 1)
    assert "AmbiguousModuleWarning" in result.stderr


def test_py_module_is_served_only_when_named(sandbox):
    sandbox.write("work.py", LOOP)
    assert_plain(sandbox.application(USE_MODULE))
    sandbox.write("pyproject.toml", "[tool.hasten]\nmodules = ['work']\n")
    assert_native(sandbox.application(USE_MODULE))
    assert_native(sandbox.application([sandbox.directory / "main.py"], cwd=sandbox.base))


def test_package_that_installs_the_hook_itself(sandbox, package):
    (package / "__init__.py").write_text(
        "import hasten\nhasten.install(__name__)\ndef twice(n): return 2 * n\nfrom pkg.work import total\n"
    )
    sandbox.write("pkg/work.py", "from pkg import twice\n" + LOOP.replace("i * 2", "twice(i * 3 // 3)"))
    assert_native(sandbox.application("import pkg; print(pkg.total(100))"))


def test_edits_are_never_served_stale(sandbox, package):
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    assert_native(sandbox.application(USE_PACKAGE, env=env))
    edit_unnoticeably(package / "settings.py", "FACTOR = 2", "FACTOR = 3")
    assert_native(sandbox.application(USE_PACKAGE, env=env), "14850\n")
    edit_unnoticeably(package / "settings.py", "i + 0", "i + 1")
    assert_native(sandbox.application(USE_PACKAGE, env=env), "15150\n")


def test_edit_to_a_module_outside_the_library(sandbox, package):
    program = USE_PACKAGE.replace("'pkg'", "'pkg.work'")
    assert_native(sandbox.application(program))
    sandbox.write("pkg/settings.py", "FACTOR = 1\nstep = lambda i: 1\n")
    assert_native(sandbox.application(program), "100\n")


def test_edits_and_reloads_within_one_process(sandbox, package):
    program = """
        import hasten, importlib, pathlib, sys
        hasten.install("pkg")
        import pkg

        def show():
            before = hasten._driver.counters()[0]
            print(pkg.work.total(100), hasten._driver.counters()[0] > before)

        importlib.reload(pkg.work)
        show()
        pathlib.Path("pkg/settings.py").write_text("FACTOR = 1\\ndef step(i): return 1\\n")
        show()
        importlib.reload(pkg.settings)
        show()
        importlib.reload(pkg.work)
        show()
        old = pkg.work.total
        for name in ["pkg", "pkg.work", "pkg.settings"]:
            del sys.modules[name]
        import pkg
        show()
        print(old(7))
        """
    result = sandbox.application(program)
    assert (result.stderr, result.builds) == ("", 2)
    values, native = zip(*(line.split() for line in result.stdout.splitlines()[:5]), strict=True)
    assert values == ("9900", "9900", "9900", "100", "100")
    assert (native[0], native[3], native[4]) == ("True",) * 3
    assert result.stdout.endswith("\n7\n")


def test_module_imported_during_a_patch(sandbox, package):
    sandbox.write("pkg/late.py", LOOP + "print(total(10) + sum(i * i for i in range(10)))\n")
    program = """
        import hasten, unittest.mock
        hasten.install("pkg")
        import pkg
        with unittest.mock.patch("pkg.work.step"):
            import pkg.late
        print(pkg.total(100), pkg.late.total(100))
        """
    result = sandbox.application(program)
    assert (result.stdout, result.stderr, result.native_entries) == ("375\n9900 9900\n", "", 2)


def test_errors_are_pythons(sandbox, package):
    sandbox.write("pkg/broken.py", "def f(:\n")
    sandbox.write("pkg/failing.py", LOOP.replace("i * 2", "1 // (i - 5)") + "total(10)\n")
    for name in ("broken", "failing", "absent"):
        program = f"{USE_PACKAGE}; import pkg.{name}"
        expected = sandbox.application(program, env={"HASTEN_IMPORT": "python"})
        actual = sandbox.application(program)
        assert (actual.stdout, actual.stderr, actual.status) == ("9900\n", expected.stderr, 1)
        assert actual.native_entries > 0
        assert "_hook.py" not in actual.stderr and "importlib" not in actual.stderr


def test_failure_is_one_note(sandbox, package, package_copy):
    copy, env = package_copy
    next(copy.glob("_compiler*")).unlink()
    assert sandbox.application(USE_PACKAGE, env=env).status == 70
    env |= {"HASTEN_STRICT": None}
    assert_plain(sandbox.application(USE_PACKAGE, env=env), "note: `pkg` runs as plain Python, because")
    assert_plain(sandbox.application(USE_PACKAGE, env=env | {"HASTEN_QUIET": "1"}))


@pytest.mark.parametrize("setting", ["modules = 'pkg'", "modules = ['a b']", "native-import = 1", "x = ["])
def test_bad_configuration_is_one_note(sandbox, package, setting):
    sandbox.write("pyproject.toml", f"[tool.hasten]\n{setting}")
    assert_plain(sandbox.application(USE_PACKAGE), "pyproject.toml:2")


def test_no_interpreter_to_compile_with(sandbox, package):
    assert_plain(sandbox.application("import sys; sys.executable = ''\n" + USE_PACKAGE), "sys.executable")


def test_switching_it_off(sandbox):
    sandbox.write("work.ppy", LOOP)
    assert_plain(sandbox.application(USE_MODULE, env={"HASTEN_IMPORT": "python"}))
    assert_plain(sandbox.application("import hasten; hasten.native_import(False)\n" + USE_MODULE))
    sandbox.write("pyproject.toml", "[tool.hasten]\nnative-import = false\n")
    assert_plain(sandbox.application(USE_MODULE))
    assert not sandbox.cache.exists()


def test_controls(sandbox):
    sandbox.write("elsewhere/work.ppy", "VALUE = 5\n")
    program = """
        import hasten, importlib.util, os
        hasten.native_import(False)
        is_found = lambda: importlib.util.find_spec("work") is not None
        assert hasten.is_installed() and not is_found()
        hasten.add_import_root("elsewhere")
        assert hasten.import_roots() == (os.path.abspath("elsewhere"),) and is_found()
        hasten.uninstall()
        assert not hasten.is_installed() and not is_found()
        hasten.install()
        import work
        print(work.VALUE)
        hasten.install("a/b")
        """
    result = sandbox.application(program)
    assert (result.stdout, result.last_error_line) == ("5\n", "ValueError: 'a/b' is not the name of a module")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("my pkg", "is not the name of a module"),
        ("my-pkg", "is not the name of a module"),
        ("pkg.*", "is not the name of a module"),
        ("geo.py", "is the name of a file; its module is 'geo'"),
    ],
)
def test_what_cannot_be_a_module_s_name(sandbox, name, message):
    result = sandbox.application(f"import hasten; hasten.install({name!r})")
    assert result.last_error_line == f"ValueError: {name!r} {message}"


def test_only_a_name_that_stood_for_nothing_gets_a_note(sandbox):
    for name in "later/work.py", "unused/__init__.py", "unused/py.py", "used/__init__.py":
        sandbox.write(name, "")
    program = """
        import hasten, sys
        hasten.install("work", "unused.py", "unused.unknowable", "typo", "used.typo")
        sys.path.append("later")
        import used, work
        del sys.path[-1], sys.modules["work"]
    """
    assert sandbox.application(program).stderr.splitlines() == [
        f"hasten: note: hasten.install was given {name!r}, but no such module was found"
        for name in ("typo", "used.typo")
    ]


@pytest.mark.parametrize(
    ("target", "file", "name", "modules"),
    [
        ("work.ppy", "work.ppy", "work", []),
        ("space", "space/work.ppy", "space.work", []),
        ("pkg", "pkg/work.py", "pkg.work", []),
        ("pkg/work.py", "pkg/work.py", "pkg.work", ["pkg"]),
        ("space", "space/work.py", "space.work", ["space"]),
    ],
)
def test_a_warmed_library_is_not_built_again(sandbox, target, file, name, modules):
    sandbox.write("pkg/__init__.py", "")
    sandbox.write(file, LOOP)
    sandbox.write("pyproject.toml", f"[tool.hasten]\nmodules = {modules}\n")
    warmed = sandbox.hasten("build", "--warm", target)
    assert warmed.status == 0 and "for the import hook" in warmed.stdout
    result = sandbox.application(
        f"import hasten; hasten.install('pkg'); import {name} as m; print(m.total(100))"
    )
    assert_native(result)
    assert result.builds == 0


def test_threads_that_import_at_once_share_one_build(sandbox, package):
    for name in "abcd":
        sandbox.write(f"pkg/{name}.py", LOOP)
    (package / "__init__.py").unlink()
    program = """
        import hasten, importlib, concurrent.futures
        hasten.install("pkg")
        with concurrent.futures.ThreadPoolExecutor() as pool:
            print(*pool.map(lambda name: importlib.import_module(f"pkg.{name}").total(100), "abcd"))
        """
    result = sandbox.application(program)
    assert_native(result, "9900 9900 9900 9900\n")
    assert (result.builds, result.native_entries) == (1, 4)


def test_concurrent_first_imports(sandbox, package):
    for process in [sandbox.start("-c", USE_PACKAGE) for _ in range(4)]:
        result = finish(process)
        assert (result.stdout, result.stderr) == ("9900\n", "")
    result = sandbox.application(USE_PACKAGE)
    assert_native(result)
    assert result.builds == 0
    assert not [path for path in sandbox.cache.glob("*/*") if path.is_dir()]


@pytest.mark.parametrize("cause", [signal.SIGKILL, signal.SIGINT])
def test_build_that_is_cut_short(sandbox, package, cause):
    process = sandbox.start("-c", USE_PACKAGE, start_new_session=True)
    while process.poll() is None and not list(sandbox.cache.glob("*/*/errors")):
        time.sleep(0.001)
    os.killpg(process.pid, cause)
    assert finish(process).status == -cause
    assert_native(sandbox.application(USE_PACKAGE))


def test_package_that_is_imported_already(sandbox, package):
    assert_native(
        sandbox.application("from pkg import total; import hasten; hasten.install('pkg'); print(total(100))")
    )


def test_imported_package_keeps_its_code_if_the_file_has_changed(sandbox, package):
    program = """
        import hasten, pathlib, pkg
        pathlib.Path("pkg/settings.py").write_text("FACTOR = 2\\n\\ndef step(i):\\n    return i + 1\\n")
        hasten.install("pkg")
        print(pkg.total(100))
        """
    result = sandbox.application(program)
    assert (result.stdout, result.stderr) == ("9900\n", "")
