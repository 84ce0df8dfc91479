"""The plugin interface, through plugins that these tests install for a small library of their own."""

import re
import textwrap
import zipfile

import pytest

from harness import ROOT

pytestmark = pytest.mark.plugins

LIBRARY = """
import sys

calls = []

def double(n):
    calls.append(n)
    return n + n

def total(items):
    return sum(items)

def peek(name):
    return sys._getframe(1).f_locals[name]

def reach(name):
    return getattr(sys.modules["__main__"], name)

class Gauge:
    def __init__(self):
        self.level = 3

    def scaled(self, n):
        calls.append(n)
        return self.level * n
"""

MANIFEST = """
interface = 1
models = ["models.py"]
glue = "glue"

[libraries]
toy = { distribution = "Toy.Library", versions = ">=1.2,<2" }
"""

# Unlike the library, it leaves no mark in `calls`.
DOUBLE = """
@model("toy.double")
def double(n, /):
    return n + n if is_a(n, "int") else fallback()
"""

LOOP = """
import toy

def work(count):
    return sum(toy.double(n) for n in range(count))

print(work(1000), toy.double("ab"), len(toy.calls))
"""
MODELLED, UNMODELLED = "999000 abab 1\n", "999000 abab 1001\n"


class Site:
    def __init__(self, sandbox):
        self.path = sandbox.base / "site-packages"
        self.path.mkdir()
        sandbox.environment["PYTHONPATH"] = f"{sandbox.environment['PYTHONPATH']}:{self.path}".lstrip(":")
        (self.path / "toy.py").write_text(LIBRARY)
        (self.path / "toy_library-1.2.0.dist-info").mkdir()

    def plugin(self, manifest=MANIFEST, models=DOUBLE, glue="", name="toy", package="toy_plugin", **others):
        (directory := self.path / package).mkdir(exist_ok=True)
        (directory / "plugin.toml").write_text(manifest)
        for module, text in {"__init__": "", "models": models, "glue": glue, **others}.items():
            (directory / f"{module}.py").write_text(textwrap.dedent(text))
        (record := self.path / f"{package}-0.5.dist-info").mkdir(exist_ok=True)
        (record / "entry_points.txt").write_text(f"[other]\na = b\n\n[hasten.plugins]\n{name} = {package}\n")

    def upgrade(self, version):
        next(self.path.glob("toy_library-*")).rename(self.path / f"toy_library-{version}.dist-info")


@pytest.fixture
def site(sandbox):
    return Site(sandbox)


def builds(sandbox, program=LOOP):
    """What the program prints, and whether it was compiled for that."""
    result = sandbox.run(program, env={"HASTEN_TIMINGS": "1"})
    assert result.status == 0, result.stderr
    return result.stdout, "timing: total" in result.stderr


def doctor_says(sandbox, name="toy"):
    result = sandbox.hasten("doctor")
    return result.status, re.search(rf"^plugin +{name}: (.*(\n +problem.*)?)", result.stdout, re.MULTILINE)[1]


def test_a_model_runs_and_a_missed_guard_calls_the_library(sandbox, site):
    site.plugin()
    result = sandbox.run(LOOP)
    assert (result.stdout, result.stderr) == (MODELLED, "")
    assert result.function("work")["status"] == "native"


def test_the_fingerprint_decides_when_to_build_again(sandbox, site):
    assert builds(sandbox) == (UNMODELLED, True)
    site.plugin()
    assert builds(sandbox) == (MODELLED, True)
    assert builds(sandbox) == (MODELLED, False)
    summaries = [doctor_says(sandbox)[1]]
    site.plugin(models=DOUBLE.replace('"int"', '"int str"'))
    assert builds(sandbox) == ("999000 abab 0\n", True)
    summaries.append(doctor_says(sandbox)[1])
    site.upgrade("2.0.0rc1")
    assert builds(sandbox) == (UNMODELLED, True)
    summaries.append(doctor_says(sandbox)[1])
    assert summaries[0].startswith("toy_plugin 0.5; Toy.Library 1.2.0; fingerprint: ")
    assert "2.0.0rc1 is not >=1.2,<2" in summaries[2]
    assert len({summary.split()[-1] for summary in summaries}) == 3


def test_a_program_that_imports_no_installed_library_depends_on_no_plugin(sandbox, site):
    program = "import math\nprint(sum(math.isqrt(n) for n in range(100)))"
    assert builds(sandbox, program)[1]
    site.plugin(manifest="broken")
    assert builds(sandbox, program) == ("615\n", False)


def test_the_configuration_turns_one_off(sandbox, site):
    site.plugin()
    assert builds(sandbox)[0] == MODELLED
    sandbox.write("pyproject.toml", "[tool.hasten.plugins]\ntoy.enabled = false\ntyo.enabled = true")
    result = sandbox.run(LOOP)
    assert result.stdout == UNMODELLED
    assert "the plugin `tyo`, which is not installed" in result.stderr
    assert "turned off" in doctor_says(sandbox)[1]
    sandbox.write("pyproject.toml", "[tool.hasten.plugins.toy]\nenabled = 0")
    assert "pyproject.toml:2: `plugins.toy.enabled` in [tool.hasten] must be true" in sandbox.run(LOOP).stderr


def test_numpy_can_be_turned_off_too(sandbox):
    pytest.importorskip("numpy")
    program = "import numpy as np\ndef f(a):\n    return sum(a[i] for i in range(9))\nprint(f(np.ones(9)))"
    assert sandbox.compare(program, "--compile-all").function("f")["status"] == "native"
    sandbox.write("pyproject.toml", "[tool.hasten.plugins.numpy]\nenabled = false")
    assert sandbox.compare(program, "--compile-all").function("f")["status"] == "mixed"


def test_a_missing_library_is_no_problem(sandbox, site):
    site.plugin(MANIFEST.replace("Toy.Library", "absent"))
    assert sandbox.compare(LOOP).stdout == UNMODELLED
    status, summary = doctor_says(sandbox)
    assert status == 0 and "absent is not installed" in summary


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("interface = [", "plugin.toml:1: invalid TOML"),
        (MANIFEST.replace("= 1", "= 2"), "plugin.toml:2: `interface` must be 1"),
        ("interface = 1", "`libraries` is missing"),
        (MANIFEST.replace("glue =", "gule ="), "plugin.toml:4: unknown key `gule`"),
        (MANIFEST.replace("models.py", "absent.py"), "plugin.toml:3: cannot read `absent.py`"),
        (MANIFEST.replace(">=1.2", "~=1.2"), "plugin.toml:7: the versions of `toy` must be written"),
        (MANIFEST + '[effects]\nreads = ["toy.f\\")"]', 'plugin.toml:9: `toy.f")` is not a name in one of'),
        (MANIFEST + '[effects]\npure = ["os.system"]', "`os.system` is not a name in one of `libraries`"),
        (MANIFEST + '[hooks]\nbuild = "hook"', '`build` must be written as in "module:function"'),
        (MANIFEST + "[regions]\nmethods = 3", "`methods` must be a list of strings"),
        (MANIFEST + 'scipy = ""', "Hasten has a plugin for `scipy`"),
    ],
)
def test_a_wrong_manifest(sandbox, site, manifest, cause):
    site.plugin(manifest)
    result = sandbox.run(LOOP)
    assert result.stdout == UNMODELLED
    assert "E1901: the plugin `toy` of toy_plugin 0.5: " in result.stderr and cause in result.stderr


def test_doctor_finds_a_broken_plugin_and_a_repair_is_noticed(sandbox, site):
    site.plugin("interface = 7")
    assert builds(sandbox)[0] == UNMODELLED
    status, summary = doctor_says(sandbox)
    assert status == 1 and "problem: E1901" in summary
    site.plugin(glue="def (")
    status, summary = doctor_says(sandbox)
    assert status == 1 and "E1902" in summary and "glue.py has a syntax error" in summary
    assert builds(sandbox)[0] == MODELLED


@pytest.mark.parametrize(
    "models",
    ["def (", DOUBLE + DOUBLE.replace("def double", "def again"), DOUBLE.replace("n + n", "fail(1, 2)")],
)
def test_models_that_cannot_be_compiled(sandbox, site, models):
    site.plugin(models=models)
    result = sandbox.run(LOOP)
    assert result.stdout == UNMODELLED
    assert "E1902: the plugin `toy` of toy_plugin 0.5: its models cannot be compiled" in result.stderr


def test_a_plugins_names_are_its_own(sandbox, site):
    models = """
        NUMBERS = 2

        def real(n):
            return n * NUMBERS

        @model("toy.double")
        def double(n, /):
            return real(n) if is_a(n, "int") else fallback()
    """
    site.plugin(models=models)
    assert builds(sandbox, LOOP + "print(sum(n / 2 + 0.5 for n in range(100)))")[0] == MODELLED + "2525.0\n"


GLUED = """
@model("toy.double")
def double(n, /):
    result = glue.double(n)
    return fallback() if result is not_implemented() else result
"""


def test_glue_is_imported_when_it_is_needed(sandbox, site):
    glue = "print('imported')\ndef double(n): return n * 2 if isinstance(n, int) else NotImplemented"
    site.plugin(models=GLUED, glue=glue)
    result = sandbox.run("print('started')\n" + LOOP, "--compile-all")
    assert (result.stdout, result.stderr) == ("started\nimported\n" + MODELLED, "")


def test_broken_glue_misses(sandbox, site):
    site.plugin(models=GLUED, glue="import nowhere")
    result = sandbox.run(LOOP, "--compile-all")
    assert result.stdout == UNMODELLED
    assert result.stderr.count("E1902") == 1 and "No module named 'nowhere'" in result.stderr


def test_a_c_function_is_found_once_and_calls_back(sandbox, site):
    models = """
        @model("toy.double")
        def double(n, /):
            if not is_a(n, "int"):
                return fallback()
            return int(call_c(remembered(glue.find, "ldexp"), float(n), 1))

        def answer(call, function):
            callback_give(call, function(callback_int(call, 1)), 0.0)

        @model("toy.total")
        def total(function, /):
            return with_callback(glue.run, pack(20), False, answer, function)[0]
    """
    glue = """
        import ctypes

        def find(name):
            print("finding", name)
            return ctypes.cast(getattr(ctypes.CDLL("libm.so.6"), name), ctypes.c_void_p).value

        def run(address, n):
            function = ctypes.PYFUNCTYPE(ctypes.c_long, ctypes.c_long, ctypes.c_long)(address)
            return function(0, n) + function(0, 1)
    """
    site.plugin(models=models, glue=glue)
    result = sandbox.run(LOOP + "print(toy.total(lambda n: n * n))", "--compile-all")
    assert (result.stdout, result.stderr) == ("finding ldexp\n" + MODELLED + "401\n", "")


def test_the_methods_and_attributes_of_any_object(sandbox, site):
    models = """
        @model("object.scaled.__method__")
        def scaled(function, receiver, n, /):
            return receiver.level * n if n < 50 else fallback()

        @model("object.level.__attribute__")
        def level(owner):
            return trust(fallback(), "int") + 1000
    """
    site.plugin(models=models)
    program = """
        import toy
        gauge = toy.Gauge()
        print(sum(gauge.scaled(n) for n in range(60)), sum(gauge.level for _ in range(2)), len(toy.calls))
    """
    assert sandbox.run(program, "--compile-all").stdout == "5310 2006 10\n"


def test_a_patched_library_is_called(sandbox, site):
    site.plugin()
    assert sandbox.compare(LOOP + "toy.double = len\nprint(toy.double('abc'))").stdout.startswith(UNMODELLED)


@pytest.mark.parametrize("form", ["import toy", "import toy as toy", "from toy import double"])
def test_a_library_has_plugins_and_notices_a_patch(sandbox, site, form):
    site.plugin()
    call = "double" if "from" in form else "toy.double"
    sandbox.write(
        "kernel.py", f"{form}\ndef work(count: int):\n    return sum({call}(n) for n in range(count))"
    )
    program = f"""
        import hasten
        hasten.install("kernel")
        import kernel, toy
        from unittest import mock
        print(kernel.work(1000), len(toy.calls))
        with mock.patch("{"kernel" if "from" in form else "toy"}.double", lambda n: 1):
            print(kernel.work(1000))
        print(kernel.work(1000), len(toy.calls))
    """
    for count in 1, 0:
        result = sandbox.application(program)
        assert (result.stdout, result.stderr, result.builds) == ("999000 0\n1000\n999000 0\n", "", count)


EFFECTS = """
import toy

squares = [n * n for n in range(100)]

def work():
    return sum(squares[n] for n in range(100))

print(work(), toy.total(squares))
"""


def test_effects_keep_a_global_list_native(sandbox, site):
    site.plugin(MANIFEST + '[effects]\nclosed = true\nreads = ["toy.total"]')
    assert sandbox.compare(EFFECTS).function("work")["status"] == "native"
    for effects in "closed = true", 'reads = ["toy.total"]':
        site.plugin(f"{MANIFEST}[effects]\n{effects}")
        assert sandbox.compare(EFFECTS).function("work")["status"] != "native"


@pytest.mark.parametrize(
    "use",
    [
        "print(toy.reach('squares')[-1])",
        "from toy import peek as look\ndef f(n):\n    m = sum(range(n))\n    return look('m')\nprint(f(9))",
    ],
)
def test_the_exceptions_to_being_closed(sandbox, site, use):
    effects = 'closed = true\nreads = ["toy.total"]\nopens = ["reach"]\nreads-frames = ["peek"]'
    site.plugin(f"{MANIFEST}[effects]\n{effects}")
    assert sandbox.compare(EFFECTS + use, "--compile-all").status == 0


def test_pure_functions(sandbox, site):
    site.plugin(MANIFEST + '[effects]\npure = ["toy.*", "!toy.double"]')
    source = (
        "import hasten, toy\n\n@hasten.pure\ndef f(n: int) -> None:\n    toy.total([n])\n    toy.double(n)\n"
    )
    sandbox.write("main.py", source)
    result = sandbox.hasten("check", "main.py")
    assert re.findall(r"main\.py:(\d+)", result.stdout + result.stderr) == ["6"]


def test_the_hook_that_writes_models(sandbox, site):
    hook = f"def write(sources):\n    return {DOUBLE!r} if b'work' in b''.join(sources.values()) else 1 / 0"
    site.plugin(MANIFEST + '[hooks]\nmodels = "hook:write"', models="", hook=hook)
    assert builds(sandbox)[0] == MODELLED
    result = sandbox.run(LOOP.replace("work", "other"))
    assert result.stdout == UNMODELLED
    assert "E1902" in result.stderr and "its `models` hook failed: ZeroDivisionError" in result.stderr


def test_the_hook_at_the_start_of_a_run(sandbox, site):
    site.plugin(
        MANIFEST + '[hooks]\nstart = "hook:start"', hook="def start(at):\n    print(at.split('/')[-1])"
    )
    assert [builds(sandbox), builds(sandbox)] == [("cache\n" + MODELLED, True), ("cache\n" + MODELLED, False)]
    assert sandbox.hasten("build", "main.py", "-o", "out").status == 0
    assert sandbox.python("out/main").stdout == "out\n" + MODELLED


def test_the_hook_of_a_build_needs_permission(sandbox, site):
    hook = """
        import os
        def build(modules, search_path, output):
            print("hook", *modules, search_path[0] == os.getcwd(), os.path.basename(output), flush=True)
            assert "BREAK" not in os.environ
    """
    site.plugin(MANIFEST + '[hooks]\nbuild = "hook:build"', hook=hook)
    sandbox.write("main.py", LOOP)
    assert "hook" not in sandbox.hasten("build", "--warm", "main.py").stdout
    sandbox.write("pyproject.toml", '[tool.hasten]\nbuild-execution = "allow"')
    assert "hook __main__ True cache\n" in sandbox.hasten("build", "--warm", "main.py").stdout
    assert "hook __main__ True out\n" in sandbox.hasten("build", "main.py", "-o", "out").stdout
    assert sandbox.python("out/main").stdout == MODELLED
    result = sandbox.hasten("build", "--warm", "main.py", env={"BREAK": "1"})
    assert result.status == 2 and "E1902" in result.stderr and "AssertionError" in result.stderr


def test_the_example(sandbox, site):
    pytest.importorskip("xxhash")
    example = ROOT / "examples" / "xxhash_plugin"
    script = f"import flit_core.buildapi as api; print(api.build_wheel({str(sandbox.base)!r}))"
    with zipfile.ZipFile(sandbox.base / sandbox.python("-c", script, cwd=example).stdout.strip()) as wheel:
        wheel.extractall(site.path)
    odd = """
for data, seed in (b"", 0), (bytearray(b"abc"), 1), (b"abc", -1), (b"abc", 2**64 - 1), (None, 0):
    print(xxhash.xxh64_intdigest(data, seed))
"""
    result = sandbox.compare((example / "bloom_filter.py").read_text() + odd)
    assert result.function("add")["status"] == "native"
