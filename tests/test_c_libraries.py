"""`build --library` and POST's C ABI, called from C, C++ and ctypes."""

import ctypes
import json
import math
import os
import shlex
import shutil
import subprocess
import threading
from ctypes import POINTER, c_bool, c_char_p, c_double, c_float, c_int8, c_int64, c_uint32, c_uint64, c_void_p

import pytest
from elftools.elf.elffile import ELFFile

from harness import ROOT

EXAMPLE = ROOT / "examples" / "c_library"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
BACKENDS = pytest.mark.parametrize(
    "backend", [[], ["--backend", "c", "-O0", "--cflags=-Wall -Wextra -Werror"]], ids=["llvm", "c"]
)


def build(sandbox, *arguments):
    built = sandbox.hasten("build", *arguments)
    assert built.status == 0, built.stderr


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


class Library:
    def __init__(self, path, name):
        self.handle = ctypes.CDLL(path)
        self.last_error = self.function(f"{name}_last_error", c_char_p)

    def function(self, symbol, result, *parameters):
        function = self.handle[symbol]
        function.restype, function.argtypes = result, parameters
        return function


class View(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("ndim", c_int64),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset_bytes", c_int64),
    ]


def view_of(numbers, shape, strides, offset=0):
    words = c_int64 * len(shape)
    return ctypes.byref(View(ctypes.addressof(numbers), len(shape), words(*shape), words(*strides), offset))


def doubles(*values):
    return (c_double * len(values))(*values)


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_c_and_cpp_use_the_example_through_pkg_config(sandbox):
    build(sandbox, "--library", EXAMPLE / "geometry.py", "-o", "first")
    moved = (sandbox.directory / "first").rename(sandbox.directory / "moved")
    found = os.environ | {"PKG_CONFIG_PATH": str(moved / "lib" / "pkgconfig")}
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", "geometry", env=found))
    program = sandbox.directory / "main"
    for compiler in (["gcc", "-std=c99"], ["g++", "-x", "c++"]):
        output_of(*compiler, *STRICT, EXAMPLE / "main.c", *flags, "-o", program)
        assert output_of(program, env={"LD_LIBRARY_PATH": str(moved / "lib")}) == (
            "area 6, corners 4\nfailed: geometry.Degenerate: no triangle has the sides 1.0, 1.0 and 5.0\n"
        )
    manifest = json.loads((moved / "share" / "hasten" / "geometry.json").read_text())
    assert manifest["hasten_library"] == 1
    promised = {each["c_symbol"] for each in manifest["exports"]} | {manifest["last_error"]}
    with (moved / "lib" / "libgeometry.so").open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
        assert {each.name for each in symbols if each["st_shndx"] != "SHN_UNDEF"} == promised


@BACKENDS
def test_types_errors_state_and_threads(sandbox, backend):
    sandbox.write("tables.py", "SQUARES = [i * i for i in range(10)]")
    sandbox.write(
        "mixed.py",
        '''
        import sys
        from hasten import f32, i8, native, u32, u64
        from tables import SQUARES
        seen = {}
        @native.export
        def narrow(int: i8, double: bool) -> i8:
            """Ends */ early /* or ??/"""
            return int * 2 if double else int
        @native.export
        def wide(a: u64, b: u32) -> u64:
            return a * a // b
        @native.export
        def single(x: f32) -> "f32":
            return x / 3
        @native.export
        def greet(name: str) -> str:
            return f"{name.upper()} {len(name)} {__name__}" if name else "?"
        @native.export
        def reverse(p: native.ptr[float], last: native.const_ptr[float]) -> None:
            spare = native.stack_alloc[float](1)
            native.store(spare, native.load(p))
            native.store(p, native.load(native.offset(last, -1)))
            native.store(native.offset(p, 2), native.load(spare))
        @native.export
        def tally(key: int) -> int:
            seen[str(key)] = seen.get(str(key), 0) + SQUARES[key]
            return sum(seen.values())
        @native.export
        def leave(how: int) -> int:
            if how == 0:
                sys.exit(3)
            return "text" if how == 1 else leave(how + 1) + 1
        if __name__ == "__main__":
            open("never")
        ''',
    )
    build(sandbox, "--library", "mixed.py", "-o", "out", *backend)
    for compiler in (["gcc", "-std=c99", "-x", "c"], ["g++", "-x", "c++"]):
        output_of(*compiler, *STRICT, "-fsyntax-only", sandbox.directory / "out" / "include" / "mixed.h")
    library = Library(sandbox.directory / "out" / "lib" / "libmixed.so", "mixed")
    error = library.last_error
    narrow = library.function("narrow", c_int8, c_int8, c_bool)
    assert (narrow(-64, True), error()) == (-128, None)
    assert (narrow(64, True), error(), error()) == (
        0,
        *[b"OverflowError: the int is beyond the range of its type in C"] * 2,
    )
    assert (narrow(64, False), error()) == (64, None)
    wide = library.function("wide", c_uint64, c_uint64, c_uint32)
    assert wide(2**48 - 1, 2**32 - 1) == 0 and error().startswith(b"OverflowError")
    assert wide(2**48 - 2**20, 2**32 - 1) == (2**48 - 2**20) ** 2 // (2**32 - 1)
    assert wide(1, 0) == 0 and error().startswith(b"ZeroDivisionError")
    assert library.function("single", c_float, c_float)(1) == c_float(1 / 3).value
    greet = library.function("greet", c_char_p, c_char_p)
    assert greet("né".encode()) == "NÉ 2 mixed".encode()
    assert greet(b"") == b"?"
    assert (greet(None), error()) == (None, b"ValueError: `name` is NULL")
    assert greet(b"\xff") is None and error().startswith(b"UnicodeDecodeError")
    numbers, reverse = doubles(1, 2, 3), library.function("reverse", None, c_void_p, c_void_p)
    reverse(numbers, ctypes.addressof(numbers) + 24)
    assert list(numbers) == [3, 2, 1]
    assert (reverse(None, None), error()) == (None, b"IndexError: the pointer is outside its memory")
    leave = library.function("leave", c_int64, c_int64)
    kinds = [(leave(how), error().partition(b":")[0]) for how in range(3)]
    assert kinds == [(0, b"SystemExit"), (0, b"TypeError"), (0, b"RecursionError")]

    tally, surprises = library.function("tally", c_int64, c_int64), []

    def work(key):
        expected = b"IndexError: list index out of range" if key == 10 else None
        for _ in range(5000):
            tally(key)
            surprises.extend([key] * (error() != expected))

    threads = [threading.Thread(target=work, args=[key]) for key in (1, 2, 10)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (tally(0), surprises) == (25_000, [])


def test_a_body_that_raises_fails_every_call(sandbox):
    sandbox.write("bad.py", "def f() -> int: return 1\nprint(1 // 0)")
    build(sandbox, "--library", "bad.py", "-o", "bad.so")
    library = Library(sandbox.directory / "bad.so", "bad")
    assert library.last_error() is None
    kinds = [(library.function("pp_f", c_int64)(), library.last_error().partition(b":")[0]) for _ in range(2)]
    assert kinds == [(0, b"ZeroDivisionError"), (0, b"ImportError")]


def write_package(sandbox):
    sandbox.write(
        "special/__init__.py",
        """
        from special._scalars import gamma, lgamma, polygamma, gammaln, unlisted
        from ._arrays import product, spread, trace
        __all__ = ["gamma", "lgamma", "gammaln", "polygamma", "product", "spread", "trace"]
        globals().update(eval("{}"))
        """,
    )
    sandbox.write(
        "special/_scalars.py",
        '''
        from postyp import Float64, i64
        from postpyc import vectorize
        from postpyc.math import exp, log, pow
        from vendored import halve
        @vectorize
        def lgamma(x: Float64) -> Float64:
            """Not libm's.

            More."""
            return _shift(log(x))
        @vectorize
        def gamma(x: Float64) -> Float64:
            return exp(lgamma(x))
        @vectorize
        def polygamma(n: i64, x: Float64) -> Float64:
            return halve(pow(x, n)) + n % 2
        def _shift(x):
            return x + 1
        def unlisted(x): ...
        gammaln = lgamma
        ''',
    )
    sandbox.write(
        "special/_arrays.py",
        """
        from postyp import Array, Float64, Float64Array
        from postpyc import guvectorize
        @guvectorize([], "(m,k),(k),()->(m)")
        def product(a: Array[Float64], x: Float64Array, shift: Float64, y: Array[Float64]) -> None:
            for i in range(len(a)):
                y[i] = shift + sum(a[i, j] * x[j] for j in range(a.shape[1]))
        @guvectorize("(n)->()")
        def spread(x: Array[Float64], out: Array[Float64]) -> None:
            out[0] = max(x) - min(x)
        def trace(a: Array[Float64]) -> Float64:
            return sum(a[i][i] for i in range(len(a))) + a[-1][0]
        """,
    )
    sandbox.write("vendor/vendored.py", "def halve(x): return x / 2")


@BACKENDS
def test_the_post_abi(sandbox, backend):
    write_package(sandbox)
    build(sandbox, "special", "--search-path", "vendor", "--prefix", "usr", *backend)
    prefix = sandbox.directory / "usr"
    header = (prefix / "include" / "special.h").read_text()
    for line in (
        "#ifndef PP_SPECIAL_H",
        "double pp_polygamma(int64_t n, double x);",
        "/* special._scalars.lgamma: Not libm's. */",
        "void pp_product(__pp_array* a, __pp_array* x, double shift, __pp_array* y, int64_t m, int64_t k);",
    ):
        assert line in header.splitlines()
    output_of("gcc", "-std=c99", *STRICT, "-fsyntax-only", "-x", "c", prefix / "include" / "special.h")
    manifest = json.loads((prefix / "share" / "postpyc" / "special.json").read_text())
    exports = {each["name"]: each for each in manifest["exports"]}
    assert (manifest["post_abi"], manifest["artifact"]) == (1, "special")
    assert list(exports) == ["gamma", "lgamma", "polygamma", "gammaln", "product", "spread", "trace"]
    assert exports["gammaln"] == {
        "name": "gammaln",
        "c_symbol": "pp_gammaln",
        "kernel_symbol": "__pp_lgamma",
        "module": "_scalars",
        "kind": "alias",
        "alias_of": "lgamma",
        "params": [
            {"name": "x", "dtype": "Float64", "is_array": False, "is_core_dim": False, "c_type": "double"}
        ],
        "return_dtype": "Float64",
        "ufunc": {"loop_symbol": "lgamma_ufunc_loop", "signature": "()->()"},
        "doc": "Not libm's.\n\nMore.",
    }
    assert [each["is_core_dim"] for each in exports["product"]["params"]] == [False] * 4 + [True] * 2
    assert (exports["trace"]["kind"], exports["trace"]["kernel_symbol"]) == ("function", "trace")

    library = Library(prefix / "lib" / "libspecial.so", "special")
    for symbol in ("pp_lgamma", "pp_gammaln", "__pp_lgamma"):
        assert library.function(symbol, c_double, c_double)(3) == math.log(3) + 1
    assert library.function("pp_polygamma", c_double, c_int64, c_double)(-3, 2) == 1.0625
    grid, vector, out = doubles(1, 2, 3, 4, 5, 6), doubles(1, 10), doubles(0, 0, 0)
    trace = library.function("pp_trace", c_double, c_void_p)
    assert trace(view_of(grid, (2, 2), (-24, 8), 32)) == 5 + 3 + 2
    assert (trace(view_of(grid, (6,), (8,))), library.last_error()) == (
        0,
        b"ValueError: `a` has 1 dimensions, and needs 2",
    )
    product = library.function("pp_product", None, c_void_p, c_void_p, c_double, c_void_p, c_int64, c_int64)
    views = view_of(grid, (3, 2), (8, 24)), view_of(vector, (2,), (8,)), 0.5, view_of(out, (3,), (8,))
    product(*views, 3, 2)
    assert list(out) == [41.5, 52.5, 63.5]
    product(*views, 4, 2)
    assert library.last_error() == b"ValueError: axis 0 of `a` has 3 items, but its core dimension is 4"

    def loop(name, arrays, dimensions, steps):
        addresses = [ctypes.addressof(each) for each in arrays]
        given = [(c_int64 * len(words))(*words) for words in (addresses, dimensions, steps)]
        library.function(f"{name}_ufunc_loop", None, *[c_void_p] * 4)(*given, None)
        return list(out)

    assert loop("gamma", [grid, out], [3], [16, 8]) == [math.exp(math.log(x) + 1) for x in (1, 3, 5)]
    assert loop("spread", [grid, out], [3, 2], [8, 8, 24]) == [3, 3, 3]
    assert loop("product", [grid, vector, grid, out], [3, 1, 2], [16, 0, 8, 8, 0, 8, 8, 0]) == [22, 45, 68]


def test_the_build_functions_write_beside_the_library(sandbox):
    source = """
        from hasten.build import build_source
        path = build_source("def twice(x: int) -> int: return 2 * x", filename="small.py",
                            output="out/it.so", emit_header=True, emit_manifest=True)
        print(sorted(each.name for each in path.parent.iterdir()))
        """
    result = sandbox.application(source)
    assert result.stdout == "['it.h', 'it.json', 'it.so']\n", result.stderr
    assert (
        Library(sandbox.directory / "out" / "it.so", "small").function("pp_twice", c_int64, c_int64)(21) == 42
    )


@pytest.mark.parametrize(
    ("flag", "source", "message"),
    [
        ("--library", "def f(x: int) -> int: ...", "lib.py exports nothing: mark a function"),
        (
            "--library",
            "@export\ndef f(x) -> int: ...",
            "lib.py:3: `f` cannot be exported: `x` needs an annotation",
        ),
        ("--library", "@export\ndef f() -> list: ...", "lib.py:3: `f` cannot be exported: its result needs"),
        ("--library", "@export\ndef exp() -> None: ...", "C has `exp` already"),
        ("--library", "@export(name='a;b')\ndef f() -> None: ...", "`a;b` is no name in C"),
        (
            "--library",
            "@export\ndef f() -> None: ...\n@export(name='f')\ndef g() -> None: ...",
            "`f` is there already",
        ),
        (
            "--library",
            "@export\ndef f() -> None:\n    import os",
            "reached through a call from C -> f (line 4)",
        ),
        ("--emit-header", "import other\ndef f() -> None: ...", "the public function `f` is also defined at"),
        ("--emit-header", "def f() -> None: ...", "lib.h is in the way"),
        ("--emit-header", "import absent", "lib.py:2: there is no module `absent`"),
    ],
)
def test_what_cannot_be_a_library(sandbox, flag, source, message):
    sandbox.write("lib.py", "from hasten import native\n" + source.replace("@export", "@native.export"))
    sandbox.write("other.py", "def f() -> None: ...")
    header = sandbox.write("lib.h", "/* Mine. */")
    result = sandbox.hasten("build", flag, "lib.py")
    assert (result.status, message in result.stderr) == (2, True), result.stderr
    assert header.read_text() == "/* Mine. */" and not list(sandbox.directory.rglob("*.so"))
