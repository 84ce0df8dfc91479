"""`@vectorize` and `@guvectorize`: under `run`, on plain CPython, and built with `--ext-module`."""

import importlib.util
import sys
import textwrap

import pytest

pytest.importorskip("numpy")
without_post = pytest.mark.skipif(
    importlib.util.find_spec("postpyc") is not None, reason="the real one comes first"
)
AS_PYTHON = {"HASTEN_IMPORT": "python"}

KERNELS = '''
    from postpyc import guvectorize, vectorize
    from postpyc.math import PI, exp, floor, log
    from postyp import Array, Bool, Float32, Float64Array, Int64, Shape, c128, f64, u8

    Real = f64

    @vectorize
    def soft(x: Real) -> Real:
        """A smooth ramp."""
        return log(1 + exp(x)) + floor(x) * PI

    @vectorize(["int64(int64, int64)"], target="cpu", nopython=True)
    def wrap(a: Int64, b: int) -> Int64:
        return a % b + round(a / 2) + a**4 // 10**12

    @vectorize()
    def brighten(pixel: u8, gain: Float32) -> u8:
        return int(pixel * gain)

    @vectorize
    def escapes(c: c128, is_strict: Bool) -> bool:
        z = 0j
        for _ in range(20 if is_strict else 5):
            z = z * z + c
        return not abs(z.real) < 2

    @guvectorize([], "(m,k),(k),()->(m),()")
    def apply(a: Array[f64, Shape[None, None]], x: Float64Array, shift: f64, y: Array[f64], top: Array[Int64]) -> None:
        top[0] = 0
        for i in range(len(a)):
            total = shift
            for j in range(len(a[0])):
                total += a[i][j] * x[j]
            y[i] = total
            if total > y[top[0]]:
                top[0] = i
    '''

CALLS = """
    import numpy as np
    def show(call):
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)
    x, out = np.linspace(-3, 3, 12).reshape(3, 4), np.zeros((4, 6))
    print([type(each).__name__ for each in (soft, wrap, apply)], soft.types, wrap.types, apply.signature)
    print(soft.__name__, soft.__doc__.splitlines()[-1])
    show(lambda: (soft(x), soft(x.T[::-1]), soft(1), soft([0.5, 2]), soft(x[:0]), soft(np.arange(3, dtype=np.int8))))
    show(lambda: (soft(x.T, out=out[:, ::2]).base is out, soft(x, x) is x, out, x))
    show(lambda: soft(np.arange(10_000) / 100, where=np.arange(10_000) % 3 == 0, out=np.zeros(10_000)).sum())
    show(lambda: soft(np.arange(10_000.0)))
    show(lambda: soft(1j))
    show(lambda: (wrap(np.arange(-5, 6)[:, None], [3, -3]), wrap(10**6, 7), wrap.reduce([9, 5, 3]), wrap.accumulate([9, 5, 3])))
    show(lambda: wrap(np.arange(9000), np.arange(9000) - 8500))
    show(lambda: wrap(2**40, 3))
    show(lambda: brighten(np.uint8([1, 100, 200]), np.float32(1.1)))
    show(lambda: brighten(np.uint8([1, 100, 200]), np.float32(2)))
    show(lambda: escapes(np.linspace(-2, 1, 7) + 0.5j, [[True], [False]]))
    show(lambda: apply(np.arange(24.0).reshape(2, 3, 4)[:, ::-1], np.arange(8.0)[::2], [[0.5], [-1]]))
    show(lambda: apply(np.ones((2, 3)), np.ones(4), 0))
    """


def dedented(*parts):
    return "".join(map(textwrap.dedent, parts))


@pytest.fixture
def interpreted(sandbox):
    """What the calls print when each kernel runs as bytecode."""
    result = sandbox.application(dedented("import hasten\n", KERNELS, CALLS), env=AS_PYTHON)
    assert (result.status, result.stderr, result.native_entries) == (0, "", 0)
    return result.stdout


@without_post
def test_the_interpreted_ufuncs_follow_cpython(interpreted):
    lines = interpreted.splitlines()
    assert lines[0] == "['ufunc', 'ufunc', 'ufunc'] ['d->d'] ['ll->l'] (m,k),(k),()->(m),()"
    assert lines[1] == "soft A smooth ramp."
    assert "OverflowError math range error" in lines
    assert "np.int64(1000000500001)" in interpreted
    assert "(array([[-1, -4]," in interpreted
    assert "OverflowError Python integer 400 out of bounds for uint8" in lines


@without_post
def test_run_compiles_the_loops(sandbox, interpreted):
    result = sandbox.run(dedented(KERNELS, CALLS))
    assert (result.stdout, result.stderr) == (interpreted, "")
    assert result.native_entries > 15
    assert {result.function(name)["status"] for name in ("soft", "wrap", "brighten", "apply")} == {"native"}
    assert result.function("apply")["instances"][0]["signature"].startswith("(a: numpy array[float64,2]")


@without_post
def test_plain_cpython_compiles_each_at_its_first_call(sandbox, interpreted):
    result = sandbox.application(dedented("import hasten\n", KERNELS, CALLS))
    assert (result.stdout, result.stderr, result.builds) == (interpreted, "", 5)
    assert result.native_entries > 15


@without_post
def test_an_extension_needs_neither_hasten_nor_its_source(sandbox, interpreted):
    source = sandbox.write("kernels.py", KERNELS)
    assert sandbox.hasten("build", "--ext-module", "kernels.py", "--output", "out/kernels.so").status == 0
    source.unlink()
    prelude = """
        import sys
        sys.modules["hasten"] = None
        from kernels import *
        assert not {"postyp", "postpyc"} & set(sys.modules)
        """
    result = sandbox.application(dedented(prelude, CALLS), env={"PYTHONPATH": "out"})
    assert (result.stdout, result.stderr) == (interpreted, "")
    assert result.native_entries > 15
    assert result.stats["python_fallbacks"] == 0


def test_hastens_own_names(sandbox):
    result = sandbox.compare(
        """
        from __future__ import annotations
        import hasten, pickle
        import numpy as np
        from numpy.typing import NDArray
        Single = hasten.f32
        @hasten.vectorize
        @hasten.fastmath
        def halve(x: Single, n: np.int16) -> np.float32:
            return x / 2**n
        @hasten.guvectorize("(n)->(n)")
        def running(a: NDArray[np.int32], out: NDArray[np.int64]) -> None:
            total = 0
            for i in range(len(a)):
                total += int(a[i])
                out[i] = total
        print(repr(halve(np.float32(3), np.int16([1, 2]))), running(np.int32([[1, 2], [3, 4]])), halve.types)
        print(pickle.loads(pickle.dumps(halve)) is halve)
        print(halve.__pp_sig__, running.__pp_sig__, halve.__wrapped__(3.0, 1), halve.as_numpy_ufunc() is halve)
        """,
        env=AS_PYTHON,
    )
    assert result.stdout.startswith("array([1.5 , 0.75], dtype=float32) [[1 3]\n [3 7]] ['fh->f']\nTrue")
    assert result.stdout.endswith("(),()->() (n)->(n) 1.5 True\n")
    assert result.native_entries >= 2


def test_a_traceback_keeps_no_memory_of_numpys(sandbox):
    source = """
        import hasten, numpy, traceback
        @hasten.vectorize
        def invert(x: float) -> float:
            return 1 / x
        try:
            invert(numpy.arange(50_000, dtype=numpy.float32))
        except ZeroDivisionError as error:
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            print(frames[-1].f_code.co_name, [array.size for array in frames[1].f_locals["arrays"]])
        """
    assert (
        sandbox.application(source).stdout
        == sandbox.application(source, env=AS_PYTHON).stdout
        == "invert [0, 0]\n"
    )


def write_package(sandbox):
    sandbox.write(
        "special/__init__.py",
        """
        from importlib import import_module as _import_module
        SCALE = 2 * float("1.5")
        from special._curves import bell, hidden, plain, ramp
        slope = ramp
        __all__ = ["bell", "ramp", "slope", "plain"]
        try:
            globals().update(vars(_import_module("special_native")))
        except ImportError:
            print("not for the extension to run")
        """,
    )
    sandbox.write(
        "special/_curves.py",
        """
        import postpyc
        from postyp import f64
        from special import SCALE
        from tools.squares import square
        from postpyc.math import exp
        def plain(x: f64) -> f64:
            return x
        @postpyc.vectorize
        def ramp(x: f64) -> f64:
            return SCALE * x
        @postpyc.vectorize
        def bell(x: f64) -> f64:
            return exp(-square(x)) / ramp(x)
        hidden = ramp
        """,
    )
    sandbox.write("vendor/tools/squares.py", "def square(x):\n    return x * x\n")


USE_PACKAGE = """
    import sys, special_native as native
    print([name for name in dir(native) if name[0] != "_"], native.slope(2), native.bell([1, 2]), "special" in sys.modules)
    native.bell(0)
    """


@pytest.mark.parametrize(
    ("flag", "target"), [("--ext-module", "special"), ("--python-extension", "special/__init__.py")]
)
def test_a_package_gives_its_exports(sandbox, flag, target):
    write_package(sandbox)
    command = ["build", flag, target, "--module-name", "special_native", "-o", "."]
    refused = sandbox.hasten(*command)
    assert refused.status == 2
    assert "special/_curves.py:4: there is no module `tools.squares`" in refused.stderr
    assert sandbox.hasten(*command, "--search-path", "vendor").status == 0
    result = sandbox.application(USE_PACKAGE)
    assert result.stdout == "['bell', 'ramp', 'slope'] 6.0 [0.12262648 0.00305261] False\n"
    assert result.last_error_line.startswith("ZeroDivisionError")
    # Before 3.13 the interpreter quotes only from real files.
    quoted = "    return exp(-square(x)) / ramp(x)" if sys.version_info >= (3, 13) else ""
    assert '_curves.py", line 13, in bell\n' + quoted in result.stderr
    assert result.native_entries == 3


def test_the_build_functions(sandbox):
    write_package(sandbox)
    result = sandbox.application(
        """
        import importlib.util
        from hasten.build import BuildError, build_file, build_source
        def load(path, name):
            spec = importlib.util.spec_from_file_location(name, path)
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        built = build_file("special/__init__.py", ext_module=True, module_name="fast", search_paths=["vendor"])
        print(built.parent.name, load(built, "fast").ramp(1))
        source = "from hasten import vectorize\\n@vectorize\\ndef twice(x: int) -> int:\\n    return 2 * x\\n"
        print(load(build_source(source, filename="two.py", ext_module=True), "two").twice([1, 2]))
        for text, options in (source.replace(": int", ""), {}), (source + "(", {}), (source, {"emit_header": True}):
            try:
                build_source(text, filename="bad.py", ext_module=True, **options)
            except BuildError as error:
                print(next(line for line in str(error).splitlines() if "timing" not in line).strip())
        """
    )
    assert result.stdout.splitlines() == [
        "special 3.0",
        "[2 4]",
        "hasten: error: bad.py:3: `twice` cannot be a ufunc: `x` needs an annotation that names a type of number",
        'File "bad.py", line 5',
        "only a C library has a header and a manifest, so they cannot go with `ext_module`",
    ]


def test_without_ufuncs_the_flag_is_an_alias(sandbox):
    sandbox.write("lib/tally.py", "def f(n: int):\n    return sum(i * i for i in range(n))\n")
    assert sandbox.hasten("build", "--ext-module", "tally", "--search-path", "lib", "-o", "out").status == 0
    result = sandbox.application("import tally\nprint(tally.f(4))", env={"PYTHONPATH": "out"})
    assert (result.stdout, result.native_entries) == ("14\n", 1)


@pytest.mark.parametrize(
    ("definition", "error"),
    [
        (
            "@vectorize\ndef f(x: str) -> float: ...",
            "TypeError: f cannot be a ufunc: 'x' needs an annotation",
        ),
        (
            "@vectorize\ndef f(x: float): ...",
            "TypeError: f cannot be a ufunc: its result needs an annotation",
        ),
        ("@vectorize\ndef f(*x: float) -> float: ...", "TypeError: a ufunc is made of a plain function"),
        (
            "@guvectorize('(n)->(n)')\ndef f(x: float): ...",
            "TypeError: f needs a parameter for each input and output",
        ),
        ("guvectorize('(n->(n)')", "ValueError: '(n->(n)' is no layout"),
        ("vectorize(target='cuda')", 'ValueError: the only target is "cpu"'),
    ],
)
def test_what_cannot_be_a_ufunc(sandbox, definition, error):
    assert sandbox.compare(f"from hasten import *\n{definition}\n").last_error_line.startswith(error)
