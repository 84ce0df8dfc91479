"""`build --standalone`: executables with no CPython in them, against CPython."""

import re
import subprocess
import sys
import sysconfig

import pytest
from elftools.elf.elffile import ELFFile

from harness import ROOT, assert_same, finish
from test_workloads import SMALL_SIZES, WORKLOADS

PROGRAMS = sorted((ROOT / "tests" / "programs" / "standalone").glob("*.py"))


def build(sandbox, program, *flags):
    file = sandbox.write("main.py", program) if isinstance(program, str) else program
    return file, sandbox.hasten("build", "--standalone", *flags, file, "-o", "out")


def executable(sandbox, program, *flags):
    file, built = build(sandbox, program, *flags)
    assert built.status == 0, built.stderr
    return file, sandbox.directory / "out" / file.stem


def compare(sandbox, program, *flags, args=(), input=""):
    file, binary = executable(sandbox, program, *flags)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    actual = finish(subprocess.Popen([binary, *args], env={}, **pipes), input)
    assert_same(actual, sandbox.python(file, *args, input=input), whole_stderr=False)
    return actual


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda path: path.stem)
def test_workload(sandbox, workload):
    assert compare(sandbox, workload, "-O0", args=[str(SMALL_SIZES[workload.stem])]).stdout


@pytest.mark.parametrize(
    ("program", "flags"),
    [(path, ["-O0"]) for path in PROGRAMS] + [(PROGRAMS[1], ["-O2", "--stress-exits", "3"])],
    ids=lambda value: value[0] if isinstance(value, list) else value.stem,
)
def test_program(sandbox, program, flags):
    assert compare(sandbox, program, *flags).status == 0


def test_hello_is_small_and_needs_only_the_c_library(sandbox):
    assert compare(sandbox, "print('hello')").stdout == "hello\n"
    binary = sandbox.directory / "out" / "main"
    assert binary.stat().st_size < 200_000
    with binary.open("rb") as file:
        needed = {tag.needed for tag in ELFFile(file).get_section_by_name(".dynamic").iter_tags("DT_NEEDED")}
    assert "libc.so.6" in needed
    # A free-threaded build's variables are per thread, which takes the C library's own loader.
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        needed = {name for name in needed if not name.startswith("ld-linux")}
    assert needed <= {"libc.so.6", "libm.so.6"}


def test_arguments_and_input(sandbox):
    source = """
        import sys
        def main():
            sys.argv.pop(0)
            print(sys.argv, input("first? "))
            read = sys.stdin.readline
            print(sum(map(int, read().split())), repr(sys.stdin.readline()))
            for line in sys.stdin:
                print(repr(line))
                break
            print(sys.stdin.readlines(), repr(sys.stdin.read()))
            input()
        main()
        """
    result = compare(sandbox, source, args=["é", "two words"], input="añ\n1 2 3\n\nx\ny\nz")
    assert (result.status, result.stderr) == (1, "EOFError: EOF when reading a line\n")


def test_the_vocabularys_input_and_collections(sandbox):
    source = """
        import hasten
        from hasten import Buffer, Heap, TreeMap, Vec, scan
        print(repr(hasten.input[str]()), hasten.input[tuple[int, float]]())
        numbers = Vec[int](scan[Buffer[int]](scan[int]()))
        ranks = TreeMap[str, int]()
        ranks[scan[str]()] = Heap[int](numbers).pop()
        print(len(numbers), sum(numbers), ranks)
        while True:
            try:
                print(scan[int]())
            except ValueError as error:
                print(error)
        """
    many = " ".join(map(str, range(-5, 29_995)))
    odd = f"+007 -{2**63} {2**63} {'0' * 30}1 {'9' * 30} 1_0 - é 12"
    result = compare(sandbox, source, input=f"año\r\n1 2.5\n30000\n{many}\n\nkey {odd}")
    assert result.stderr == "EOFError: the input has no more tokens\n"


def test_the_ways_to_end(sandbox):
    source = """
        import sys
        class Failed(ValueError):
            pass
        how = sys.argv[1]
        print("before")
        if how == "code":
            sys.exit(3)
        if how == "text":
            sys.exit("gave up")
        if how == "none":
            raise SystemExit
        if how == "bare":
            raise Failed
        print({"a": 1}[how])
        """
    for how, status in {"code": 3, "text": 1, "none": 0, "bare": 1, "é": 1}.items():
        assert compare(sandbox, source, args=[how]).status == status


def test_modules_and_packages(sandbox):
    sandbox.write(
        "shop/__init__.py", "print('init', __name__)\nfrom .stock import ITEMS\n__all__ = ['ITEMS']"
    )
    sandbox.write("units.py", "DOZEN = 12")
    sandbox.write(
        "shop/settings.py",
        "import shop\nrate = 2\ntry:\n    shop.stock.sold\nexcept AttributeError:\n    print('too early')",
    )
    sandbox.write(
        "shop/stock.py",
        """
        from . import settings
        ITEMS = {"nail": [1, 2]}
        sold = 0
        class Missing(LookupError):
            def __str__(self):
                return f"none left of {self.args[0]}"
        def sell(name):
            global sold
            if name not in ITEMS:
                raise Missing(name)
            sold += round(ITEMS[name].pop())
            return sold
        def round(price):
            return price * settings.rate
        if __name__ == "__main__":
            open("never")
        """,
    )
    source = """
        print("first")
        import shop.stock as stock, shop.settings
        from shop import ITEMS
        from units import *
        ITEMS["bolt"] = [5]
        print(stock.sell("nail"), stock.sold, shop.stock.ITEMS)
        shop.settings.rate = 0.5
        print(stock.sell("bolt"), DOZEN)
        try:
            shop.absent
        except AttributeError as error:
            print(error)
        stock.sell("screw")
        """
    assert compare(sandbox, source).stderr == "shop.stock.Missing: none left of screw\n"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the syntax of 3.12")
def test_type_parameters_and_aliases(sandbox):
    source = """
        type Row[T] = list[T]
        class Box[T]:
            def __init__(self, item: T):
                self.item = item
        def first[T](row: Row[T], at=0) -> Box[T]:
            def pick[U](items: list[U]) -> U:
                return items[at]
            return Box(pick(row))
        print(first([7]).item)
        """
    assert compare(sandbox, source, "-O0").stdout == "7\n"


def test_namespace_packages(sandbox):
    sandbox.write("tools/text.py", "print(__name__)\nWIDTH = 3")
    sandbox.write("tools/late.py", "from . import text\nSIZE = text.WIDTH * 2")
    sandbox.write("shop/__init__.py", "print('shop')")
    sandbox.write("shop/parts/nails.py", "COUNT = 12")
    source = """
        import tools.text
        try:
            tools.late.SIZE
        except AttributeError as error:
            print(error)
        from tools import late
        import shop.parts.nails
        from shop.parts.nails import COUNT
        print(tools.text.WIDTH, late.SIZE, tools.late.SIZE, shop.parts.nails.COUNT, COUNT)
        """
    assert compare(sandbox, source).status == 0


def test_a_closed_output_is_an_error_and_no_signal(sandbox):
    _, binary = executable(sandbox, "for i in range(10**6): print(i)")
    with subprocess.Popen([binary], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.readline() == b"BrokenPipeError: [Errno 32] Broken pipe\n"
        assert process.wait() > 0


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("import os", 1, "the import needs CPython"),
        ("raise SyntaxError('odd', ('file', 1, 1, 'text'))", 1, "needs CPython"),
        ("class Odd(SyntaxError): pass", 1, "needs CPython"),
        ("class Own(KeyError): pass\nclass Odd(Own, OSError): pass", 2, "needs CPython"),
        (
            "import enum\nclass Odd(enum.IntEnum):\n    A = 1\n    def __str__(self): return ''",
            2,
            "needs CPython",
        ),
        ("class Loud:\n    for i in [1]: print('made')", 1, "needs CPython"),
        ("class Odd(Exception):\n    def __eq__(self, other): return True", 1, "needs CPython"),
        ("x = 1\nprint(eval('x'))", 2, "eval"),
        ("def f(): pass\nprint(f)", 2, "the call of `print` needs CPython"),
    ],
)
def test_what_needs_cpython_is_refused(sandbox, source, line, cause):
    _, built = build(sandbox, source)
    assert built.status == 2
    assert re.search(f"main.py:{line}: .*{cause}", built.stderr), built.stderr
    assert not (sandbox.directory / "out").exists()


def test_a_refusal_has_the_calls_that_lead_to_it(sandbox):
    source = """
        def unused():
            import os
        def load(name):
            import json
        def main():
            return load("data")
        main()
        """
    assert build(sandbox, source)[1].stderr.splitlines()[:2] == [
        "hasten: error: main.py:4: the import needs CPython, and is reached through "
        "<module> (line 7) -> main (line 6) -> load (line 4)",
        "hasten: error: main.py cannot run without CPython",
    ]


def test_only_a_script_can_be_standalone(sandbox):
    sandbox.write("package/__init__.py", "")
    assert "takes one script" in sandbox.hasten("build", "--standalone", "package").stderr
