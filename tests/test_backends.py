"""Installed backends: the example one for real, and small ones that show each way to go wrong."""

import re
import shutil
import subprocess
import textwrap
import zipfile

import pytest

from harness import ROOT, assert_same, finish
from test_ir_files import LIBRARY

EXAMPLE = ROOT / "examples" / "javascript_backend"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
TINY = "def triple(n):\n    return 3 * n\n\nprint(triple(14), triple(15))\n"
TOY = """
from dataclasses import replace
from hasten.backends import *

class Base(Backend):
    api_version = 1
    formats = (Format("toy", ".toy"),)

    def emit(self, program, format, context):
        return " ".join(function.name for function in program.functions)

class Toy(Base):
"""


def site_of(sandbox):
    site = sandbox.base / "site"
    site.mkdir(exist_ok=True)
    sandbox.environment["PYTHONPATH"] = ":".join(filter(None, [sandbox.environment["PYTHONPATH"], str(site)]))
    return site


def install(sandbox, body="pass", *, name="toy", package="toys"):
    """Installs a backend whose class has this body, and writes main.py."""
    site = site_of(sandbox)
    (site / f"{package}.py").write_text(TOY + textwrap.indent(textwrap.dedent(body), "    "))
    (record := site / f"{package}-1.0.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[hasten.backends]\n{name} = {package}:Toy\n")
    sandbox.write("main.py", TINY)


@pytest.fixture
def javascript(sandbox):
    pytest.importorskip("flit_core")
    script = f"import flit_core.buildapi as api; print(api.build_wheel({str(sandbox.base)!r}))"
    wheel = sandbox.python("-c", script, cwd=EXAMPLE).stdout.strip()
    with zipfile.ZipFile(sandbox.base / wheel) as archive:
        archive.extractall(site_of(sandbox))
    return sandbox


def succeed(sandbox, command):
    result = sandbox.hasten(*command.split())
    assert result.status == 0, result.stderr
    return result


def refusal(sandbox, command):
    result = sandbox.hasten(*command.split())
    assert (result.status, result.stdout) == (2, ""), result.stderr
    return result.stderr


def node(sandbox, *arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return finish(subprocess.Popen(["node", *arguments], cwd=sandbox.directory, **pipes))


@needs_node
@pytest.mark.parametrize("flags", ["", "--stress-exits 2"])
def test_javascript_program(javascript, flags):
    program = """
        import math

        def collatz(n):
            steps = 0
            while n != 1:
                n = n // 2 if n % 2 == 0 else 3 * n + 1
                steps += 1
            return steps

        def factorial(n):
            return 1 if n < 2 else n * factorial(n - 1)

        def hashed(n):
            state = 1
            for i in range(n):
                state = (state * 6364136223846793005 + i) & 0xFFFFFFFFFFFFFFFF
            return state

        class Counter:
            def __init__(self):
                self.total = 0.0

            def add(self, x):
                if x < 0:
                    raise ValueError(f"{x} is negative")
                self.total += math.sqrt(x)

        print("collatz", max([collatz(n) for n in range(1, 300)]), collatz(2**70 + 1), hashed(100))
        counter = Counter()
        for n in [-7, 0, 5, factorial(25), -factorial(30)]:
            print(n // 3, n % -4, n >> 2, n << 70, n / 7, 1 / (n * n + 3))
            print(n & 255, n > 1, int(n * 1.5), n * 1e-5)
            try:
                counter.add(n / 2)
                print(counter.total, 10 // n)
            except ValueError as error:
                print("caught", error)
            except ArithmeticError:
                print("zero", end="!\\n")
        print(3 / 2**1070, factorial(100) / 3)
        print(factorial(5000))
    """
    expected = javascript.python(javascript.write("main.py", program))
    built = succeed(javascript, f"build main.py --backend javascript -o out {flags}")
    assert (built.stdout, built.stderr) == (
        "built out/main.mjs\n",
        "hasten: note: run it with `node main.mjs`\n",
    )
    actual = node(javascript, "out/main.mjs")
    assert (actual.stdout, actual.status) == (expected.stdout, 1)
    assert actual.last_error_line == "RecursionError: maximum recursion depth exceeded"


@needs_node
def test_javascript_from_stored_ir_with_a_setting(javascript):
    expected = javascript.python(javascript.write("main.py", TINY + "print(1 // (triple(0)))"))
    succeed(javascript, "emit ir --standalone main.py -o main.hir")
    (javascript.directory / "main.py").unlink()
    javascript.write("pyproject.toml", "[tool.hasten.backends.javascript]\nrecursion-limit = 77")
    succeed(javascript, "emit js main.hir -o ./")
    assert "recursionLimit = 77;" in (javascript.directory / "main.mjs").read_text()
    assert_same(node(javascript, "main.mjs"), expected, whole_stderr=False)


@needs_node
def test_javascript_library(javascript):
    javascript.write("sums.py", LIBRARY)
    succeed(javascript, "emit js --library sums.py -o sums.mjs")
    javascript.write(
        "use.mjs", 'import { squares } from "./sums.mjs"; console.log(squares(1000)); squares(-1);'
    )
    result = node(javascript, "use.mjs")
    assert result.stdout == f"{sum(i * i for i in range(1000))}n\n"
    assert "Error: ValueError: negative" in result.stderr


def test_javascript_refuses_the_rest_with_its_line(javascript):
    javascript.write(
        "main.py", "import math, sys\nn = len(sys.argv)\nprint(math.sin(n))\nprint(sorted([str(n), 'a'])[0])"
    )
    complaint = refusal(javascript, "build main.py --backend javascript")
    assert "main.py:3: there is no JavaScript for the C function `sin`" in complaint
    assert "main.py:4: " in complaint
    assert "prelude" not in complaint
    assert not (javascript.directory / "build").exists()


def test_view_and_context(sandbox):
    install(
        sandbox,
        """
        options = ("--target",)
        defaults = {"scale": 1.0, "mode": "fast"}

        def emit(self, program, format, context):
            print("chatter")
            function = next(each for each in program.functions if each.name == "triple")
            product = next(each for each in function.instructions() if each.op == "int.mul")
            return repr([program.name, program.form, function.line, product.location.line,
                         function.params[0].low, dict(self.settings), context.opt_level, context.target,
                         context.identity])
        """,
    )
    sandbox.write("pyproject.toml", "[tool.hasten.backends.toy]\nscale = 2")
    result = succeed(sandbox, "-O1 emit toy main.py --target pdp11")
    *facts, identity = eval(result.stdout)
    assert facts == ["main", "executable", 1, 2, 14, {"scale": 2, "mode": "fast"}, 1, "pdp11"]
    assert result.stderr == "chatter\n"
    assert identity in succeed(sandbox, "-O1 emit toy main.py --target pdp11").stdout
    assert identity not in succeed(sandbox, "-O1 emit toy main.py --target vax").stdout


def test_passes_rewrite_the_program_in_order(sandbox):
    install(
        sandbox,
        """
        def passes(self):
            def same(program, context):
                self.before = program.text
                return program.rewritten({each: each.blocks for each in program.functions})

            def rename(program, context):
                assert program.text == self.before
                return program.text.replace('"triple"', '"thrice"')

            return [same, rename]
        """,
    )
    sandbox.write("main.py", TINY + "import sys\nprint({len(sys.argv): [1.5, -0.0, float('inf')]}, 2**100)")
    assert "thrice" in succeed(sandbox, "emit toy main.py").stdout.split()


def test_binary_format_for_a_directory(sandbox):
    install(
        sandbox,
        """
        formats = (Format("toy", ".bin", binary=True),)

        def emit(self, program, format, context):
            return b"\\0\\xff" + program.name.encode()
        """,
    )
    sandbox.write("app/a.py", TINY)
    sandbox.write("app/sub/b.py", TINY)
    assert succeed(sandbox, "emit toy main.py").stdout == "\0\udcffmain"
    assert "`-o`" in refusal(sandbox, "emit toy app")
    succeed(sandbox, "emit toy app -o out")
    assert (sandbox.directory / "out" / "sub" / "b.bin").read_bytes() == b"\0\xffb"


def test_build_replaces_its_own_files_only_when_it_succeeds(sandbox):
    install(
        sandbox,
        """
        def build(self, program, directory, context):
            (directory / "deep").mkdir()
            (directory / "deep" / f"level{context.opt_level}").write_text("made")
            assert context.opt_level != 3, "too fast"
        """,
    )
    out = sandbox.directory / "build" / "hasten" / "toy" / "deep"
    assert "native" in succeed(sandbox, "-O1 build main.py --backend toy --report-opt").stdout
    succeed(sandbox, "-O2 build main.py --backend toy")
    assert "`build` of the backend `toy` failed: AssertionError: too fast" in refusal(
        sandbox, "-O3 build main.py --backend toy"
    )
    assert [path.name for path in out.iterdir()] == ["level2"]


BREAKS = """
def passes(self):
    def drop_returns(program, context):
        def cut(block):
            return replace(block, instructions=[each for each in block.instructions if each.op != "return"])
        return program.rewritten({each: map(cut, each.blocks) for each in program.functions})
    return [lambda program, context: program.text, drop_returns]
"""
REFUSES = """
def validate(self, program, context):
    for function in program.functions:
        for each in function.instructions():
            if each.op == "int.mul":
                yield Unsupported("no products", each)
"""


@pytest.mark.parametrize(
    ("body", "command", "message"),
    [
        (
            BREAKS,
            "emit toy main.py",
            r"the pass `drop_returns` of the backend `toy` broke the IR: .*:\d+: in `triple`",
        ),
        ("passes = lambda self: [lambda *_: None]", "emit toy main.py", "gave NoneType, not text"),
        (
            "passes = lambda self: [divmod]",
            "emit toy main.py",
            "the pass `divmod` of the backend `toy` failed",
        ),
        (REFUSES, "emit toy main.py", "main.py:2: no products\n.*the backend `toy` cannot take main.py"),
        ("emit = lambda *_: b''", "emit toy main.py", "gave bytes for the format `toy`, which takes str"),
        ("emit = lambda *_: 1 / 0", "emit toy main.py", r"ZeroDivisionError: .* \(.*toys.py:\d+\)"),
        ("pass", "build main.py --backend toy", "it only emits"),
        ("build = lambda *_: []", "build main.py --backend toy", "wrote nothing"),
        ("toolchain = lambda _: Toolchain(False, 'get toycc')", "emit toy main.py", "is missing: get toycc"),
        ("import absent", "build main.py --backend toy", "of toys 1.0 cannot be loaded: ModuleNotFoundError"),
        ("raise SystemExit", "emit toy main.py", "cannot be loaded: SystemExit.*\n.*unknown kind `toy`"),
        ("api_version = 2", "build main.py --backend toy", "is 2, and this Hasten has version 1"),
        ("options = ['--cc']", "build main.py --backend toy", "its `options` have to be among"),
        ("pass", "build main.py --backend toy --unsafe", "the backend `toy` does not understand `--unsafe`"),
        ("pass", "build main.py --backend toy --sanitize bounds", "does not understand `--sanitize`"),
        ("pass", "build main.py --backend toy --prover z3", "does not understand `--prover`"),
        ("pass", "emit toy main.py --pgo main.py", "does not understand `--pgo`"),
        ("pass", "build main.py --backend toy --library", "does not understand `--library`"),
        ("pass", "build main.py --backend toy --warm", "does not understand `--warm`"),
        ("pass", "build main.py --backend toy --cc gcc", "does not understand `--cc`"),
        ("pass", "emit toy main.py --header-only", "does not understand `--header-only`"),
        ("pass", "build main.py --keep-c", "the backend `llvm` does not understand `--keep-c`"),
        ("pass", "build main.py --backend c --warm", "the backend `c` does not understand `--warm`"),
        ("pass", "build main.py --backend tyo", "unknown backend `tyo`\n.*did you mean `toy`"),
        ("pass", "build main.py --backend fortran", "the backends are llvm, c, python and toy"),
        ("pass", "emit toyy main.py", "did you mean `toy`"),
        ("pass", "build main.py main.py --backend toy", "one target at a time"),
        (
            "forms = ['library']",
            f"emit toy {ROOT}/tests/programs/stored/version_1.hir",
            "in the form `executable`",
        ),
    ],
)
def test_refusals(sandbox, body, command, message):
    install(sandbox, body)
    assert re.search(message, refusal(sandbox, command))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            "backends.toy.widht = 1",
            "pyproject.toml:2: the backend `toy` has no key `widht`\n  help: did you mean `width`?",
        ),
        (
            "backends.toy.width = true",
            "pyproject.toml:2: `width` of the backend `toy` must be of the type int",
        ),
        ("backends.toy.width = 0", "pyproject.toml:2: the backend `toy` refuses its settings: too narrow"),
        ("backends.toy = 1", "pyproject.toml:2: `backends` in [tool.hasten] must be a table with a table"),
        ("backends.c.width = 1", "pyproject.toml:2: the builtin backend `c` has no settings"),
    ],
)
def test_settings(sandbox, table, message):
    install(
        sandbox,
        """
        defaults = {"width": 4}

        def __init__(self, settings):
            if settings["width"] < 1:
                raise ValueError("too narrow")
        """,
    )
    sandbox.write("pyproject.toml", f"[tool.hasten]\n{table}")
    assert message in refusal(sandbox, "emit toy main.py")


def test_doctor_lists_backends(sandbox):
    install(sandbox, "toolchain = lambda _: Toolchain(False, 'get toycc')")
    listed = succeed(sandbox, "doctor").stdout
    assert re.search(
        r"backend +llvm: builtin; formats: llvm-ir, nvvm-ir, ptx; toolchain: included; fingerprint: \w+",
        listed,
    )
    assert re.search(r"backend +c: builtin; formats: c, cpp, header, cuda, hip; toolchain: ", listed)
    assert re.search(
        r"toy: toys 1.0; formats: toy; toolchain: missing: get toycc; fingerprint: \w{16}\n", listed
    )


def test_clashes_and_broken_backends_spare_the_others(sandbox):
    install(sandbox)
    install(sandbox, name="rival", package="rivals")
    install(sandbox, "formats = [Format('ir', '.x'), Format('own', '.x')]", name="greedy", package="greed")
    install(sandbox, "import absent", name="broken", package="breakage")
    install(sandbox, name="llvm", package="impostor")
    for package in ["first", "second"]:
        install(sandbox, name="twin", package=package)
    result = sandbox.hasten("doctor")
    assert result.status == 1
    for problem in [
        "the format `toy` is claimed by `rival` and `toy`",
        "the format `ir` is claimed by Hasten itself and `greedy`",
        "the backend `broken` of breakage 1.0 cannot be loaded: ModuleNotFoundError: No module named",
        "impostor 1.0 claims the name `llvm`, which is Hasten's own",
        "the backend name `twin` is claimed by first 1.0 and second 1.0",
    ]:
        assert f"problem: {problem}" in result.stdout
    assert "is claimed by `rival` and `toy`" in refusal(sandbox, "emit toy main.py")
    assert "is claimed by first 1.0 and second 1.0" in refusal(sandbox, "build main.py --backend twin")
    assert "triple" in succeed(sandbox, "emit own main.py").stdout


def test_builtin_work_looks_for_no_backend(sandbox):
    install(sandbox)
    sandbox.write("pyproject.toml", "[tool.hasten.backends.toy]\nanything = 1")
    for command in ["run main.py", "run main.py", "build main.py", "emit ir main.py"]:
        result = sandbox.hasten(*command.split(), python_flags=["-X", "importtime"])
        assert (result.status, "hasten._driver" in result.stderr) == (0, True)
        assert not re.search(r"hasten\.backends|importlib\.metadata|toys", result.stderr)
