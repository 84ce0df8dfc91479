"""`emit c`, `emit cpp` and `build --backend c`, against CPython."""

import re
import shutil
import subprocess

import pytest

from harness import LAUNCHER, ROOT, assert_same, finish
from test_standalone import PROGRAMS
from test_workloads import SMALL_SIZES, WORKLOADS

GCC = shutil.which("gcc")
CLANG = shutil.which("clang-22") or shutil.which("clang")
FORMATTER = shutil.which("clang-format")
pytestmark = pytest.mark.skipif(not GCC or not shutil.which("g++"), reason="needs gcc and g++")

STRICT = ["-Wall", "-Wextra", "-Werror"]
# The kind to emit, and what compiles it.
TOOLCHAINS = {
    "gcc": ("c", [GCC, "-std=c11"]),
    "clang": ("c", [CLANG, "-std=c11", "-fsanitize=undefined", "-fsanitize-trap=all"]),
    "g++": ("cpp", ["g++", "-std=c++17"]),
    "clang++": ("cpp", [CLANG, "-std=c++17"]),
}
COLLATZ = ROOT / "bench" / "workloads" / "collatz.py"
EXAMPLE = ROOT / "examples" / "c_library"


def execute(*command, input="", **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return finish(subprocess.Popen(command, **pipes, **options), input)


def succeed(result):
    assert result.status == 0, result.stderr
    return result.stdout


def file_of(sandbox, program):
    return sandbox.write("main.py", program) if isinstance(program, str) else program


def emit(sandbox, program, *flags, kind="c"):
    return succeed(sandbox.hasten("emit", kind, *flags, file_of(sandbox, program)))


def compile_text(sandbox, text, toolchain="gcc", *flags):
    kind, command = TOOLCHAINS[toolchain]
    if not command[0]:
        pytest.skip("needs clang")
    source = sandbox.write(f"out.{kind}", text.encode())
    succeed(execute(*command, *STRICT, *flags, source, "-o", source.with_suffix(""), "-lm"))
    return source.with_suffix("")


def compare(sandbox, program, *flags, toolchain="gcc", cflags=(), args=(), input=""):
    """Asserts that the C does what CPython does, and gives its text."""
    file = file_of(sandbox, program)
    text = emit(sandbox, file, "--standalone", *flags, kind=TOOLCHAINS[toolchain][0])
    actual = execute(compile_text(sandbox, text, toolchain, *cflags), *args, input=input, env={})
    assert_same(actual, sandbox.python(file, *args, input=input), whole_stderr=False)
    assert actual.stdout
    return text


def body_of(text, function):
    return re.search(rf"^static [^\n]* {function}\([^\n]*{{\n(.*?)^}}", text, re.M | re.S)[1]


def sizes_of(program):
    return [str(SMALL_SIZES[program.stem])] if program in WORKLOADS else []


def stem(value):
    return getattr(value, "stem", value)


@pytest.mark.parametrize(
    ("program", "toolchain"),
    [(path, list(TOOLCHAINS)[index % len(TOOLCHAINS)]) for index, path in enumerate(WORKLOADS)],
    ids=stem,
)
def test_workload(sandbox, program, toolchain):
    compare(sandbox, program, toolchain=toolchain, args=sizes_of(program))


@pytest.mark.long
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
@pytest.mark.parametrize("program", WORKLOADS + PROGRAMS, ids=stem)
def test_optimized_by_each_compiler(sandbox, program, toolchain):
    compare(sandbox, program, toolchain=toolchain, cflags=["-O2"], args=sizes_of(program))


@pytest.mark.long
def test_big_ints_and_the_way_between_the_bodies(sandbox):
    program = ROOT / "tests" / "programs" / "standalone" / "big_ints.py"
    assert "goto resume" in compare(sandbox, program, "--stress-exits", "3", toolchain="clang")


def test_operators_at_the_edges_of_a_word(sandbox):
    source = """
        def mix(numbers):
            for a in numbers:
                for b in numbers:
                    print(a + b, a - b, a * b, a * b % 1000003, (a * b + 1) & (2**64 - 1), a // 8, a % 8)
                    if b:
                        print(a // b, a % b, a / b)
                    print(a << b % 70, a >> b % 70, float(a * b), int(float(a)), a < b, a ^ b)
        mix([0, 1, -1, 7, -7, 2**31, 2**62 - 1, -(2**62), 2**63 - 1, -(2**63)])
        print(1 // (len(input()) - 1))
        """
    assert "goto resume" in compare(sandbox, source, toolchain="clang", input="x")


def test_checks_move_in_front_of_their_loop(sandbox):
    source = """
        class Grid:
            def __init__(self, rows):
                self.rows = rows
        def blend(grid, i, start, end, shift, out):
            for j in range(start, end):
                out[j] = grid.rows[i][j + shift] + grid.rows[i - 1][j]
        def optional(grid, out):
            for j in range(len(out)):
                if grid is None:
                    break
                out[j] += grid.rows[0][j]
        def shrinking(out, end):
            for j in range(end):
                out[j] += out[j + 1]
                out.pop()
        def replacing(grid, out):
            for j in range(len(out)):
                out[j] += grid.rows[0][j]
                grid.rows[0] = grid.rows[2]
        def stopping(out, step):
            j = total = 0
            while j < 9:
                total += out[j] * out[j * 1 + step] * 2**59
                if total == 2**62:
                    break
                j += 2
            return j, total
        def attempt(work):
            out = list(range(12))
            try:
                print(work(Grid([list(range(12)), list(range(9)), [5]]), out), out)
            except IndexError as error:
                print(error, out)
        for i in range(-3, 4):
            for start, end in [(0, 9), (2, 12), (-3, 2), (5, 5), (8, 2**62 - 1), (-(2**62), 3)]:
                for shift in [0, 1, -1, -20, 2**62 - 1, -(2**62)]:
                    attempt(lambda grid, out: blend(grid, i, start, end, shift, out))
        for n in range(9):
            attempt(lambda grid, out: optional(grid if n else None, out))
            attempt(lambda grid, out: shrinking(out, n))
            attempt(lambda grid, out: stopping(out, n - 2))
        attempt(replacing)
        """
    text = compare(sandbox, source, toolchain="clang")
    first, second = re.findall(r"^( +)while \(.*\n((?:\1 .*\n)*)", body_of(text, "blend"), re.M)
    assert "IndexError" not in first[1] and "IndexError" in second[1]
    assert (
        body_of(emit(sandbox, source, "--standalone", "--safeguards", "inline"), "blend").count("while") == 1
    )


def test_floats_are_not_contracted(sandbox):
    source = """
        import math, sys
        def residue(a, b):
            return a * b - 1.0
        x = 0.1 * len(sys.argv)
        print(residue(x, 10.0 * len(sys.argv)), math.sin(x), x**2.5, -0.0 * x, math.inf - x)
        """
    compare(sandbox, source, cflags=["-std=gnu11", "-O2", "-march=native"])


def test_it_reads_like_the_source(sandbox):
    text = emit(sandbox, COLLATZ, "--standalone", "--unsafe")
    own, _, runtime = text.partition("======== Hasten's runtime")
    loop = body_of(own, "hailstone")
    assert "while (n != 1) {" in loop
    assert "} else {" in loop
    assert re.search(r"\bpeak = n;", loop)
    assert not re.search(r"goto (?!overflow|general|resume|fail)", own)
    assert "hasten_print_int" in runtime
    assert "hasten_dict_" not in text
    assert emit(sandbox, COLLATZ, "--standalone", "--unsafe") == text


def test_names_and_text_that_mean_something_to_c(sandbox):
    source = r"""
        import sys
        def free(int, double, NULL, int64_t, hasten_tag, __attribute__, é, t1, thread):
            goto = 0
            while goto < int:  # */ /* ??/
                goto += double + NULL + int64_t + hasten_tag + __attribute__ + é + t1 + thread
            return goto
        def gamma(new):
            return new if new < 2 else gamma(new - 1) + free(new, 1, 2, 3, 4, 5, 6, 7, new)
        print(gamma(4 * len(sys.argv)), "*/ /* ??/ \\", "\"\0" "1\u202e\n#error", b"\xff7")
        """
    file = sandbox.write('o"dd */a\\b.py', source)
    compare(sandbox, file, "--annotate", "--line-directives")
    compile_text(sandbox, emit(sandbox, file, "--standalone", kind="cpp"), "g++", "-fsyntax-only")


def test_annotations_and_line_directives(sandbox):
    annotated = body_of(emit(sandbox, COLLATZ, "--standalone", "--annotate"), "digit_sum")
    assert re.search(r"/\* 21: while n > 0: \*/\n +while ", annotated)
    assert "#line" not in annotated and "def digit_sum" not in annotated
    text = emit(sandbox, COLLATZ, "--standalone", "--line-directives")
    assert f'#line 19 "{COLLATZ}"\nstatic bool digit_sum(' in text
    assert re.search(r"#line 21\n +while ", body_of(text, "digit_sum"))


@pytest.mark.skipif(not FORMATTER, reason="needs clang-format")
def test_format(sandbox):
    library = sandbox.write("geometry.py", (EXAMPLE / "geometry.py").read_bytes())
    text = emit(sandbox, library, "--format")
    assert re.search(r"^const char \*geometry_last_error\(void\) {\n    \w", text, re.M)
    compile_text(sandbox, text, "gcc", "-fsyntax-only")
    sandbox.write(".clang-format", "PointerAlignment: Middle")
    assert "const char * geometry_last_error(void);" in emit(sandbox, library, "--format", kind="header")
    missing = sandbox.hasten("emit", "header", "--format", library, env={"PATH": sandbox.base})
    assert "`--format` needs clang-format" in missing.stderr


def test_ints_of_32_bits(sandbox):
    source = """
        def steps(n):
            count = 0
            while n != 1:
                n = n // 2 if n % 2 == 0 else 3 * n + 1
                count += 1
            return count
        limit = int(input())
        for i in range(1, limit):
            print(steps(i), -i // 3, -i % 5, i < 2**40, i / 4)
        """
    text = compare(sandbox, source, "--unsafe", "--int-width", "32", toolchain="clang", input="30")
    assert re.search(r"int32_t [^;]*\bcount = 0", body_of(text, "steps"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("n = int(input())\nprint([n] * n)", "main.py:2: a list, dict or set needs `--int-width 64`"),
        ("n = len(input())\nprint(n + 2**40)", "main.py:2: the constant 1099511627776 needs"),
        ("print(hash(input()))", "main.py:1: the 64-bit result of"),
    ],
)
def test_what_needs_64_bits_is_refused(sandbox, source, message):
    flags = ["--standalone", "--unsafe", "--int-width", "32"]
    assert message in sandbox.hasten("emit", "c", *flags, file_of(sandbox, source)).stderr


def test_a_library_as_source(sandbox):
    sandbox.write("geometry.h", emit(sandbox, EXAMPLE / "geometry.py", kind="header"))
    library = compile_text(sandbox, emit(sandbox, EXAMPLE / "geometry.py", kind="cpp"), "g++", "-c")
    succeed(execute(GCC, "-I.", EXAMPLE / "main.c", library, "-o", "main", "-lm", cwd=sandbox.directory))
    assert succeed(execute(sandbox.directory / "main")).startswith("area 6, corners 4\nfailed: geometry.Deg")


def test_header_only_libraries_keep_one_state_for_all_files(sandbox):
    source = """
        from hasten import native
        seen = []
        @native.export
        def NAME_note(text: str) -> int:
            seen.append(int(text))
            return sum(seen)
        """
    for name in ("left", "right"):
        library = sandbox.write(f"{name}.py", source.replace("NAME", name))
        text = emit(sandbox, library, "--header-only")
        assert not re.search(r"^(?!static inline )\w[^=\n]*\) {$", text, re.M)
        sandbox.write(f"{name}.h", text.encode())
    sandbox.write(
        "other.cpp", '#include "left.h"\nextern "C" int64_t other(const char* s) { return left_note(s); }'
    )
    sandbox.write(
        "main.c",
        r"""
        #include <math.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include "left.h"
        #include "right.h"
        #include "left.h"
        void other(const char*);
        int main(void) {
            left_note("1");
            other("20");
            printf("%d %d\n", (int)left_note("300"), (int)right_note("4"));
            other("x");
            puts(left_last_error());
        }
        """,
    )
    succeed(execute(GCC, *STRICT, "main.c", "other.cpp", "-o", "main", "-lm", cwd=sandbox.directory))
    assert succeed(execute(sandbox.directory / "main")) == (
        "321 4\nValueError: invalid literal for int() with base 10: 'x'\n"
    )


def build(sandbox, *arguments, **options):
    return sandbox.hasten("build", "--backend", "c", "-O0", *arguments, **options)


def test_building_an_executable(sandbox):
    sandbox.write("main.py", "print(3**50)")
    spy = sandbox.write("my cc", f'#!/bin/sh\nprintf "%s\\n" "$@" > words\nexec {GCC} "$@"')
    spy.chmod(0o755)
    flags = ["--standalone", "main.py", "-o", "out", "--keep-c"]
    succeed(build(sandbox, *flags, "--cc", spy, "--cflags=-g0 '-DSAID=$(a b)'", env={"CC": "false"}))
    assert succeed(execute(sandbox.directory / "out" / "main")) == f"{3**50}\n"
    assert {"-g0", "-DSAID=$(a b)"} < set((sandbox.directory / "words").read_text().splitlines())
    kept = sandbox.directory / "out" / "main.c"
    assert kept.read_text() == emit(sandbox, sandbox.directory / "main.py", "--standalone", "-O0")

    failed = build(sandbox, *flags, env={"CC": f"{GCC} -no-such-flag"})
    assert (failed.status, "-no-such-flag" in failed.stderr) == (2, True)
    assert "cannot find the C compiler `no-cc`" in build(sandbox, *flags, "--cc", "no-cc").stderr
    kept.write_text("int mine;")
    assert "main.c is in the way" in build(sandbox, *flags).stderr
    assert kept.read_text() == "int mine;"


def test_building_a_library(sandbox):
    succeed(build(sandbox, "--library", EXAMPLE / "geometry.py", "-o", "."))
    flags = ["-Iinclude", "-Llib", "-lgeometry", "-o", "main"]
    succeed(execute(GCC, EXAMPLE / "main.c", *flags, cwd=sandbox.directory))
    output = execute("./main", cwd=sandbox.directory, env={"LD_LIBRARY_PATH": "lib"})
    assert succeed(output).startswith("area 6, corners 4\nfailed: geometry.Deg")


HOSTED = """
    from hasten import parallel
    SCALE = 3
    def grow(n: int) -> int:
        total = 1
        for i in range(1, n):
            total = total * SCALE + 10 // (50 - i)
        return total
    def squares(n: int) -> int:
        items = [0] * n
        for i in parallel.range(n):
            items[i] = i * i
        return sum(items)
    def pairs(rows):
        count = 0
        for key, value in rows:
            for letter in str(key):
                count += len(letter) + value
        return count
    def show():
        print(grow(45), squares(100000), pairs([("ab", 1), (123, 2.5)]))
        grow(60)
    """


@pytest.mark.parametrize("form", ["extension", "program"])
def test_building_for_cpython(sandbox, form):
    sandbox.write("kernel.py", HOSTED)
    sandbox.write("main.py", "import kernel\nkernel.show()")
    flags = ["--compile-all", "--cflags=" + " ".join(STRICT), "-o", "out"]
    expected = sandbox.python("main.py")
    if form == "extension":
        succeed(build(sandbox, "--python-extension", "kernel.py", *flags))
        actual = sandbox.application(["-c", "import kernel\nkernel.show()"], cwd=sandbox.directory / "out")
    else:
        succeed(build(sandbox, "main.py", *flags))
        actual = sandbox.application([LAUNCHER, "run", "--prebuilt", "out/main.manifest.json"])
    assert_same(actual, expected, whole_stderr=False)
    assert re.findall(r"line \d+, in \w+", actual.stderr) == re.findall(r"line \d+, in \w+", expected.stderr)
    assert actual.native_entries > 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("emit ir --annotate", "`--annotate` is only for"),
        ("emit llvm-ir --format", "`--format` is only for"),
        ("emit header --line-directives", "`--line-directives` is only for"),
        ("emit c --standalone --header-only", "`--header-only` is only for a C library"),
        ("emit c --standalone --int-width 32", "`--standalone` with `--unsafe`"),
        ("emit c --unsafe --int-width 32", "`--standalone` with `--unsafe`"),
        ("emit c --standalone --target aarch64-linux-gnu", "does not take `--target`"),
        ("build --cc gcc", "--cc"),
        ("build --keep-c", "--keep-c"),
        ("build --backend c --warm", "`--warm`"),
    ],
)
def test_a_flag_that_does_not_apply_is_refused(sandbox, command, message):
    result = sandbox.hasten(*command.split(), sandbox.write("main.py", "print(1)"))
    assert result.status == 2
    assert message in result.stderr
