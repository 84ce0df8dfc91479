"""`--sanitize` and `--prover`."""

import ctypes
import importlib.util
import shutil
import subprocess

import pytest

needs_z3 = pytest.mark.skipif(not importlib.util.find_spec("z3"), reason="needs z3-solver")
EVERY_SANITIZER = "--sanitize=bounds,overflow,pointer,alignment"

GROWTH = """
    import sys

    def grow(rounds):
        value = 3
        for _ in range(rounds):
            try:
                value = OPERATION
            except Exception:
                print("swallowed")
        return value

    print(grow(int(sys.argv[1])))
"""


@pytest.mark.parametrize("operation", ["value * 7", "value + value", "value << 3", "-value - value"])
def test_a_wrap_is_caught_and_a_big_int_is_not(sandbox, operation):
    program = GROWTH.replace("OPERATION", operation)
    assert sandbox.compare(program, EVERY_SANITIZER, args=["100"]).native_entries
    sandbox.compare(program, "--unsafe", EVERY_SANITIZER, args=["10"])
    result = sandbox.run(program, "--unsafe", "--sanitize", "overflow", args=["100"])
    assert (result.status, result.stdout) == (1, "")
    assert result.last_error_line == "hasten.SanitizerFailure: overflow: an int has overflowed in `grow`"
    assert f"value = {operation}" in result.stderr


def test_a_standalone_program_exits_on_a_failed_check(sandbox):
    sandbox.write("main.py", GROWTH.replace("OPERATION", "value * 7"))
    sandbox.write("pyproject.toml", "[tool.hasten.llvm]\nsanitize = ['overflow', 'bounds']\n")
    assert sandbox.hasten("build", "--standalone", "--unsafe", "main.py", "-o", "out").status == 0
    result = subprocess.run([sandbox.directory / "out" / "main", "100"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr == "hasten.SanitizerFailure: overflow: an int has overflowed in `grow`\n"


def test_pointers_from_c_are_checked(sandbox):
    program = """
        from hasten import native

        @native.export
        def first(p: native.const_ptr[float]) -> float:
            return native.load(p)
    """
    sandbox.write("peek.py", program)
    built = sandbox.hasten("build", "--library", "--sanitize", "pointer,alignment", "peek.py", "-o", "out")
    assert built.status == 0, built.stderr
    library = ctypes.CDLL(str(sandbox.directory / "out" / "lib" / "libpeek.so"))
    library.first.argtypes, library.first.restype = [ctypes.c_void_p], ctypes.c_double
    library.peek_last_error.restype = ctypes.c_char_p
    numbers = (ctypes.c_double * 2)(1.5, 2.5)

    def outcome(address):
        return library.first(address), library.peek_last_error()

    assert outcome(ctypes.addressof(numbers)) == (1.5, None)
    assert outcome(None) == (0, b"hasten.SanitizerFailure: pointer: a null pointer is used in `first`")
    assert b"alignment: a pointer is not aligned" in outcome(ctypes.addressof(numbers) + 1)[1]


@pytest.mark.parametrize(
    ("kinds", "message"),
    [("lifetime", "keeps its memory alive"), ("bounds,overflw", "`overflow`"), ("alias", "shared")],
)
def test_an_unknown_sanitizer_is_refused(sandbox, kinds, message):
    result = sandbox.hasten("run", "--sanitize", kinds, sandbox.write("main.py", "print(1)"))
    assert (result.status, result.stdout) == (2, "") and message in result.stderr


SEARCH = """
    import sys

    def middle(xs, low, high):
        if 0 <= low <= high < len(xs):
            return xs[(low + high) // 2]  # proved
        return 0

    def beyond(xs, low, high):
        if 0 <= low <= high <= len(xs):
            return xs[(low + high) // 2]
        return 0

    def shrinking(xs, index):
        if 0 <= index < len(xs):
            xs.pop()
            return xs[index]
        return 0

    def gap(a, b):
        if b <= a < b + 1000:
            return a - b  # proved
        return a + b

    def main(size):
        total = 0
        for low in range(-1, size + 2):
            for high in range(-1, size + 2):
                total += middle(list(range(size)), low, high) + gap(low * 10**18, high * 10**18 - 5)
                try:
                    total += beyond(list(range(size)), low, high) + shrinking(list(range(size)), high)
                except IndexError:
                    total += 1000
        print(total)

    main(int(sys.argv[1]))
"""


@needs_z3
def test_a_check_goes_only_with_a_proof(sandbox):
    result = sandbox.compare(SEARCH, "--prover", "z3", args=["12"])
    assert result.native_entries
    removed = {(x["function"], x["code"], x["line"]) for x in result.report["optimizations"]}
    lines = (sandbox.directory / "main.py").read_text().splitlines()
    marked = [number for number, line in enumerate(lines, 1) if line.endswith("# proved")]
    assert {(name, line) for name, code, line in removed if code == "bounds guard removed"} == {
        ("middle", marked[0])
    }
    assert [line for name, code, line in removed if name == "gap"] == [marked[1]]
    sandbox.compare(SEARCH, "--prover", "z3", EVERY_SANITIZER, args=["12"])
    assert not sandbox.run(SEARCH, args=["12"]).report["optimizations"]


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(
    ("kind", "body"), [("bounds", "[1, 2, 3, n][i]"), ("overflow", "(i + 1) * (n << 58 & 2**62 - 1)")]
)
def test_the_sanitizers_catch_a_false_proof(sandbox, kind, body):
    liar = """
        void *Z3_mk_config(void) { return 0; }
        void *Z3_mk_context(void) { return 0; }
        void Z3_del_config(void) {}
        void Z3_del_context(void) {}
        void Z3_set_error_handler(void) {}
        const char *Z3_eval_smtlib2_string(void) { return "unsat\\n"; }
    """
    source = sandbox.write("site/z3/lib/liar.c", liar)
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", source.with_name("libz3.so")], check=True)
    program = f"""
        import sys
        def walk(n):
            for i in range(n):
                print({body})
        walk(int(sys.argv[1]) & 15)
    """
    site = f"{sandbox.directory / 'site'}:{sandbox.environment.get('PYTHONPATH', '')}"
    result = sandbox.run(program, "--prover", "z3", "--sanitize", kind, args=["15"], env={"PYTHONPATH": site})
    assert result.last_error_line.startswith(f"hasten.SanitizerFailure: {kind}: ")
