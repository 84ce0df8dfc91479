"""`hasten bind header`: real and made-up headers, and calls through what it writes."""

import ast
import importlib.util
import re
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest

SYSTEM = Path("/usr/include")
needs_system_headers = pytest.mark.skipif(
    not (SYSTEM / "zlib.h").exists() or not (SYSTEM / "math.h").exists(), reason="needs zlib.h and math.h"
)


def bind(sandbox, *arguments):
    result = sandbox.hasten("bind", "header", *arguments)
    if "needs libclang" in result.stderr:
        pytest.skip("needs libclang")
    return result


def module(sandbox, header, *arguments, name="bound"):
    """Binds a Path, or text, and gives the module's source."""
    file = sandbox.write("demo.h", header) if isinstance(header, str | bytes) else header
    result = bind(sandbox, file, "-o", f"{name}.py", *arguments)
    assert result.status == 0, result.stderr
    if importlib.util.find_spec("ruff"):
        linted = sandbox.python(
            "-m", "ruff", "check", "--isolated", "--no-cache", "--select=E9,F", f"{name}.py"
        )
        assert linted.status == 0, linted.stdout
    return (sandbox.directory / f"{name}.py").read_text()


def stubs(text):
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    return {node.name: f"({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}" for node in functions}


def left_out(text):
    return dict(re.findall(r"^# - (\S+): (.*)$", text, re.MULTILINE))


def values(sandbox, *expressions):
    result = sandbox.python("-c", f"from bound import *\nprint(repr([{', '.join(expressions)}]))")
    assert result.stderr == ""
    return ast.literal_eval(result.stdout)


@needs_system_headers
def test_zlib(sandbox):
    text = module(sandbox, SYSTEM / "zlib.h", "--library", "z", name="z")
    assert (
        stubs(text)["crc32"]
        == "(crc: hasten.u64, buf: native.const_ptr[hasten.u8], len: hasten.u32) -> hasten.u64"
    )
    assert "read" not in stubs(text), "unistd.h is only included"
    skipped = left_out(text)
    assert skipped["gzprintf"] == "a variadic function"
    assert skipped["alloc_func"] == "a name for a function pointer"
    assert skipped["internal_state"] == "an opaque struct"
    assert skipped["ZLIB_VERSION"] == "a macro that is not one number"
    program = """
        import z
        from hasten import native, u8, u64

        def filled(data):
            memory = native.stack_alloc[u8](len(data))
            for index, byte in enumerate(data):
                native.store(native.offset(memory, index), byte)
            return memory

        data = b"hasten " * 300
        source = filled(data)
        print(z.crc32(0, source, len(data)), z.adler32(1, source, len(data)))
        size = native.stack_alloc[u64](1)
        native.store(size, z.compressBound(len(data)))
        packed = native.stack_alloc[u8](native.load(size))
        print(z.compress(packed, size, source, len(data)) == z.Z_OK)
        count = native.load(size)
        print(bytes([native.load(native.offset(packed, index)) for index in range(count)]).hex())
        back = native.stack_alloc[u8](len(data))
        native.store(size, len(data))
        print(z.uncompress(back, size, packed, count), native.load(size), z.crc32(0, back, len(data)))
        print(z.uncompress(back, size, source, 9) == z.Z_DATA_ERROR)
    """
    result = sandbox.compare(program, "--compile-all")
    assert result.native_entries > 0
    data = b"hasten " * 300
    sums, packs, packed, unpacks, refuses = result.stdout.splitlines()
    assert sums == f"{zlib.crc32(data)} {zlib.adler32(data)}"
    assert zlib.decompress(bytes.fromhex(packed)) == data
    assert (packs, unpacks, refuses) == ("True", f"0 {len(data)} {zlib.crc32(data)}", "True")


@needs_system_headers
def test_math(sandbox):
    text = module(sandbox, SYSTEM / "math.h", "--library", "m", name="m")
    assert stubs(text)["hypotf"] == "(x: hasten.f32, y: hasten.f32) -> hasten.f32"
    assert left_out(text)["cosl"] == "it takes `long double`"
    program = """
        import math
        import m
        from hasten import i32, native

        print(all([m.cos(i / 7) == math.cos(i / 7) and m.ldexp(1.5, i) == 1.5 * 2**i for i in range(50)]))
        exponent = native.stack_alloc[i32](1)
        print(m.frexp(48.0, exponent), native.load(exponent), m.lround(2.5), m.hypotf(3.0, 4.0))
        print(m.M_PI == math.pi, m.HUGE_VAL)
    """
    result = sandbox.compare(program, "--compile-all")
    assert result.stdout == "True\n0.75 6 3 5.0\nTrue inf\n"
    assert result.native_entries > 0


def test_types(sandbox):
    text = module(
        sandbox,
        """
        #include <stdbool.h>
        #include <stddef.h>
        #include <stdint.h>
        typedef unsigned short port;
        typedef enum { RED, GREEN = 5, BLUE = -2 } colour;
        enum flags { TOP = 0x80000000u };
        typedef struct point point;
        struct point { double x; port y; };
        typedef struct { bool on; } toggle, lever;
        long widths(signed char a, port b, int c, size_t d, int64_t e, bool f, float g, double h, colour i);
        void pointers(void *a, const char *b, const double c[], int *restrict d, float *_Nullable e);
        int nothing(void);
        """,
    )
    assert stubs(text) == {
        "widths": "(a: hasten.i8, b: hasten.u16, c: hasten.i32, d: hasten.u64, e: hasten.i64, f: bool, "
        "g: hasten.f32, h: float, i: hasten.i32) -> hasten.i64",
        "pointers": "(a: native.ptr[hasten.u8], b: native.const_ptr[hasten.u8], c: native.const_ptr[float], "
        "d: native.ptr[hasten.i32], e: ffi.nullable[native.ptr[hasten.f32]]) -> None",
        "nothing": "() -> hasten.i32",
    }
    assert left_out(text) == {}
    assert values(sandbox, "RED, GREEN, BLUE, TOP") == [0, 5, -2, 2**31]
    assert values(sandbox, "colour is int", "port is hasten.u16", "lever is toggle") == [True] * 3
    assert values(sandbox, "repr(point(1.5, 2))") == ["point(x=1.5, y=2)"]


def test_what_is_left_out(sandbox):
    text = module(
        sandbox,
        """
        struct hidden;
        struct pair { int a, b; };
        struct bits { int a : 3; };
        struct row { int cells[4]; };
        union either { int a; float b; };
        int report(const char *format, ...);
        void each(void (*visit)(int));
        void by_value(struct pair p);
        void handle(struct hidden *h);
        void table(int **rows);
        char *name(void);
        int ancient();
        static inline int local(int x) { return x; }
        extern int counter;
        int __private(void);
        #define SQUARE(x) ((x) * (x))
        """,
    )
    assert stubs(text) == {}
    assert left_out(text) == {
        "hidden": "an opaque struct",
        "bits": "a struct with a bit-field",
        "row": "its field `cells` is an array",
        "either": "a union",
        "report": "a variadic function",
        "each": "it takes a function pointer",
        "by_value": "it takes a struct",
        "handle": "it takes a pointer to an opaque struct",
        "table": "it takes a pointer to a pointer to `int`",
        "name": "it returns a pointer to `char`",
        "ancient": "a function without a prototype",
        "local": "a static or inline function, which has no symbol",
        "counter": "a variable",
        "SQUARE": "a macro with parameters",
    }
    assert text.endswith("because C reserves their names:\n#  __private\n")


def test_macros_have_the_values_that_c_gives_them(sandbox):
    text = module(
        sandbox,
        """
        #include <stdint.h>
        #define OCTAL 017
        #define ALL (-1U)
        #define HUGE 0xffffffffffffffffULL
        #define TENTH 0.1f
        #define HEX 0x1.8p1
        #define OPEN {
        #define THROUGH OPEN
        #define UNEVEN ((1
        #define COMMENTED /* } */ 4 // ;
        #define SHIFTED (LATER << 3)
        #define LATER UINT64_C(2)
        #define CHANGED 1
        #undef CHANGED
        #define CHANGED 2
        #define GONE 1
        #undef GONE
        #define TEXT "1"
        #define WHERE __LINE__
        #define ADDRESS ((void *)0)
        #define WIDE 1.1L
        #define KEYWORD unsigned
        #define BY_ZERO (1 / 0)
        #define LAST 'a'
        """,
    )
    assert values(sandbox, "OCTAL, ALL, HUGE, TENTH, HEX, COMMENTED, SHIFTED, CHANGED, LAST") == [
        15, 2**32 - 1, 2**64 - 1, 0.10000000149011612, 3.0, 4, 16, 2, 97
    ]  # fmt: skip
    assert " ".join(left_out(text)) == "OPEN THROUGH UNEVEN GONE TEXT WHERE ADDRESS WIDE KEYWORD BY_ZERO"


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_names_and_text_that_python_would_trip_over(sandbox):
    header = sandbox.write(
        'odd """ name.h',
        b"""
        /* \"\"\"\nraise SystemExit("a comment ran") # \xff\r coding: utf-7 */
        #define QUOTE "\\"\\"\\"\\nraise SystemExit(1)"
        #define None 1
        #define Final 2
        #define $ 3
        #define $$getattr__ 4
        struct lambda { int class; int __hidden; double dataclass; };
        int lambda(int from, int, int from_, int arg1);
        int lambda_(int __x, int x);
        int lib(void), ffi(void), hasten(void), gr\xc3\xb6\xc3\x9fe(void);
        int renamed(void);
        int renamed(void) __asm__("other_symbol");
        int quoted(void) __asm__("a\\"b\\nraise SystemExit(1)");
        """,
    )
    source = sandbox.write(
        "odd.c",
        """
        int lambda(int a, int b, int c, int d) { return a * 1000 + b * 100 + c * 10 + d; }
        int lambda_(int a, int b) { return a - b; }
        int lib(void) { return 1; } int ffi(void) { return 2; } int hasten(void) { return 3; }
        int other_symbol(void) { return 4; } int größe(void) { return 5; }
        """,
    )
    library = sandbox.directory / 'it\'s "odd".so'
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    text = module(sandbox, header, "--library", library)
    assert text.isascii()
    calls = (
        "lambda__(1, 2, 3, 4), lambda_(5, 3), lib_(), ffi_(), hasten_(), renamed(), gr____e(), None_, Final_"
    )
    assert values(sandbox, calls, "lambda___(1, 2, 3.0).class_") == [1234, 2, 1, 2, 3, 4, 5, 1, 2, 1]


def test_only_the_header_and_its_own_parts_count(sandbox):
    sandbox.write("include/other.h", "typedef short level;\nint foreign(void);\n#include <bits/theirs.h>")
    sandbox.write("include/bits/theirs.h", "int theirs(void);")
    sandbox.write("include/bits/ours.h", "int in_bits(void);")
    sandbox.write("demo/part.h", "int in_part(void);")
    header = """
        #include "other.h"
        #include <bits/ours.h>
        #include "demo/part.h"
        #if EXTRA == 2
        level extra(void);
        #endif
    """
    text = module(sandbox, header, "-I", "include", "-DEXTRA=2")
    assert list(stubs(text)) == ["in_bits", "in_part", "extra"]
    assert stubs(text)["extra"] == "() -> hasten.i16"
    printed = bind(sandbox, "demo.h", "-Iinclude", "-D", "EXTRA=2")
    assert printed.stdout == text
    assert 'ffi.library("demo")' in text
    assert "taking the library to be `demo`" in printed.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("broken.h -o out.py", "broken.h:2: unknown type name 'nonsense'"),
        ("outer.h", "broken.h:2: "),
        ("lost.h", "lost.h:3: 'absent.h' file not found"),
        ("missing.h", "cannot read missing.h"),
        ("good.h -I nowhere", "nowhere, which is no directory"),
        ("good.h -D 1", "`-D`: macro name must be an identifier"),
        ("good.h -o good.h", "would overwrite"),
    ],
)
def test_refusals(sandbox, arguments, message):
    sandbox.write("good.h", "int f(void);")
    sandbox.write("broken.h", "int f(void);\nnonsense g(void);")
    sandbox.write("outer.h", '#include "broken.h"')
    sandbox.write("lost.h", "int f(void);\n\n#include <absent.h>")
    result = bind(sandbox, *arguments.split())
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr
    assert not (sandbox.directory / "out.py").exists()


@pytest.mark.parametrize(
    ("library", "message"), [("absent.so", "libclang1-22"), ("libm.so.6", "has no `clang_")]
)
def test_without_libclang(sandbox, library, message):
    sandbox.write("good.h", "int f(void);")
    result = sandbox.hasten("bind", "header", "good.h", env={"HASTEN_LIBCLANG": library})
    assert result.status == 2
    assert message in result.stderr
