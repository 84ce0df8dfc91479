"""A program cannot tell `hasten run` from `python`."""

import py_compile
import signal
import subprocess
import zipfile

import pytest

from harness import LAUNCHER, assert_same, finish

# With this loop the program has an artifact, so it starts by another road than plain source does.
HOT_LOOP = """
def squares(n):
    total = 0
    for i in range(n):
        total += i * i
    return total
print(squares(1000))
"""

SHOW_START = """
import sys
print(sys.argv, sys.orig_argv[1:], sys.path)
main = sys.modules["__main__"]
print([name for name in dir(main) if name.startswith("__")])
print(__name__, __file__, __package__, __doc__, type(__builtins__), getattr(main, "__cached__", None))
print(type(__loader__), __loader__.name, __loader__.path)
print(__spec__ and (__spec__.name, __spec__.origin, __spec__.loader is __loader__))
"""


@pytest.fixture(params=["plain", "compiled"])
def check(request, sandbox):
    """Compares with CPython both on the run that compiles and on the one that comes from the cache."""
    compiled = request.param == "compiled"

    def check(source, *, file="main.py", program=None, **options):
        path = sandbox.write(file, source)
        if compiled:
            path.write_text(HOT_LOOP + path.read_text())
        flags = ["--compile-all"] if compiled else []
        sandbox.compare(program or [file], *flags, **options)
        return sandbox.compare(program or [file], *flags, **options)

    return check


@pytest.mark.parametrize("spelling", ["app/main.py", "./app/../app/main.py", "link.py", "app", "app/"])
def test_start_of_a_script(sandbox, check, spelling):
    (sandbox.directory / "link.py").symlink_to("app/main.py")
    file = "app/main.py" if spelling.endswith(".py") else "app/__main__.py"
    assert check(SHOW_START, file=file, program=[spelling], args=["a", "-b", "", "--"]).status == 0


@pytest.mark.parametrize(
    ("name", "file"),
    [("tool", "tool.py"), ("pkg.tool", "pkg/tool.py"), ("pkg", "pkg/__main__.py"), ("ns.in.m", "ns/in/m.py")],
)
def test_start_of_a_module(sandbox, check, name, file):
    sandbox.write("pkg/__init__.py", "import sys; print('package sees', sys.argv)")
    assert check(SHOW_START, file=file, program=["-m", name], args=["x"]).status == 0


@pytest.mark.parametrize("flag", ["-P", "-O", "-OO", "-Werror", "-Xdev"])
def test_interpreter_flags_apply(check, flag):
    result = check(SHOW_START + "assert False, 'checked'", python_flags=[flag])
    assert (result.status == 0) == flag.startswith("-O")


@pytest.mark.parametrize("name", ["missing", "pkg", "pkg.missing", ".relative", "pkg..x", "", "main.py"])
def test_module_that_cannot_run(sandbox, name):
    sandbox.write("pkg/__init__.py", "")
    sandbox.write("main.py", "")
    assert sandbox.compare(["-m", name]).status == 1


def test_module_of_the_standard_library(sandbox):
    assert '"a": 1' in sandbox.compare(["-m", "json.tool"], input='{"a":1}').stdout


def test_zip_file_and_bytecode_file(sandbox):
    source = sandbox.write("main.py", "import sys; print(sys.argv, sys.path[0], __file__)")
    with zipfile.ZipFile(sandbox.directory / "app.zip", "w") as archive:
        archive.write(source, "__main__.py")
    py_compile.compile(source, sandbox.directory / "main.pyc")
    assert sandbox.compare(["app.zip"]).status == 0
    assert sandbox.compare(["main.pyc"]).status == 0


def test_script_from_a_pipe(sandbox):
    assert sandbox.compare(["/dev/stdin"], input="print('read once')").stdout == "read once\n"


def test_arguments_and_names_need_not_be_text(sandbox):
    name = "odd \"'\\ \udcff.py"
    sandbox.write(name, HOT_LOOP + "import sys; print(ascii(sys.argv), ascii(__file__))")
    assert sandbox.compare([name], args=["\udcfe", "é"]).status == 0


def test_standard_input(check):
    assert (
        "HI ['a\\n', 'b']"
        in check("import sys; print(input().upper(), list(sys.stdin))", input="hi\na\nb").stdout
    )


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("raise SystemExit", 0),
        ("raise SystemExit(7)", 7),
        ("import sys; sys.exit('why')", 1),
        ("import os; os._exit(9)", 9),
        ("def f(): raise KeyError('k')\nf()", 1),
        ("raise KeyboardInterrupt", -signal.SIGINT),
        ("import sys; sys.excepthook = lambda t, e, tb: print(t, e, tb.tb_lineno, tb.tb_next)\n1 / 0", 1),
        ("import sys; sys.excepthook = lambda *a: sys.exit(4)\n1 / 0", 4),
    ],
)
def test_exit_status(check, source, status):
    assert check(source).status == status


def test_traceback_of_a_module(sandbox, check):
    sandbox.write("lib.py", "x = 1\nraise ValueError(x)")
    assert check("import lib", program=["-m", "main"]).last_error_line == "ValueError: 1"


def test_output_comes_before_the_traceback(sandbox):
    sandbox.write("main.py", HOT_LOOP + "1 / 0")
    assert (
        sandbox.hasten("main.py", stderr=subprocess.STDOUT).stdout
        == sandbox.python("main.py", stderr=subprocess.STDOUT).stdout
    )


def test_order_of_shutdown(check):
    result = check("""
        import atexit, threading
        class Noisy:
            def __del__(self):
                print("finalized", LATER)
        def wait():
            threading.main_thread().join()
            print("thread")
        noisy = Noisy()
        LATER = "with globals intact"
        atexit.register(print, "atexit")
        threading.Thread(target=wait).start()
    """)
    assert result.stdout.endswith("thread\natexit\nfinalized with globals intact\n")


def test_objects_are_finalized_after_sys_exit(check):
    assert check("file = open(1, 'w', closefd=False)\nfile.write('kept')\nraise SystemExit(3)").status == 3


def test_subclass_of_keyboard_interrupt(check):
    assert check("class Stop(KeyboardInterrupt): pass\nraise Stop").last_error_line == "Stop"


def test_ctrl_c_stops_a_loop(sandbox):
    sandbox.write("main.py", "print('go', flush=True)\nn = 0\nwhile n >= 0:\n    n = (n + 1) % 1000\n")
    process = sandbox.start(LAUNCHER, "main.py")
    assert process.stdout.readline() == b"go\n"
    process.send_signal(signal.SIGINT)
    result = finish(process)
    assert (result.status, result.last_error_line) == (-signal.SIGINT, "KeyboardInterrupt")


@pytest.mark.parametrize(
    "source",
    [b"def f(:\n", b"if 1:\nx = 1\n", b"return 1\n", b"x = '\xff'\n", b"x = 1\0\n", b"# coding: no\n"],
)
def test_syntax_errors(sandbox, source):
    assert sandbox.compare(source).status == 1


@pytest.mark.parametrize("flags", [[], ["-Werror"]])
def test_compile_time_warnings_appear_on_every_run(sandbox, check, flags):
    sandbox.write("lib.py", HOT_LOOP + "print(squares(2) is 1)")
    assert "Syntax" in check("import lib\nx = 5\nprint(x is 1)", python_flags=flags).stderr


def test_missing_file(sandbox):
    assert sandbox.compare(["missing.py"]).status == 2


def test_no_launcher_frames(check):
    result = check("""
        import sys, traceback
        print(sys._getframe().f_back, len(traceback.extract_stack()), sys.getrecursionlimit())
        def depth(n):
            try:
                return depth(n + 1)
            except RecursionError:
                return n
        print(depth(0) if sys._getframe().f_locals else 0)
    """)
    assert "None 1 1000" in result.stdout


SHOW_STATE = """
import sys
print(sorted(sys.modules), sys.meta_path[-3:], len(sys.meta_path))
import warnings
print(warnings.filters)
"""


def test_compiling_leaves_no_trace(check):
    assert check(SHOW_STATE).status == 0


def test_python_dash_m_hasten(sandbox):
    sandbox.write("main.py", SHOW_START + SHOW_STATE + "1 / 0")
    assert_same(sandbox.python("-B", "-m", "hasten", "main.py", "a"), sandbox.python("-B", "main.py", "a"))


def test_default_warning_filters_survive_compiling(check):
    result = check("""
        import _warnings
        _warnings.warn("shown once", UserWarning, 1)
        _warnings.warn("hidden", PendingDeprecationWarning, 1)
    """)
    assert "shown once" in result.stderr
    assert "Pending" not in result.stderr


def test_project_modules_and_the_compilers_do_not_shadow_each_other(sandbox, check):
    names = ["ast", "dis", "opcode", "tokenize", "warnings", "hasten"]
    for name in names:
        sandbox.write(f"{name}.py", f"print('own {name}')")
    assert check(f"import {', '.join(names)}").stdout.count("own") == len(names)


def test_multiprocessing_spawn(check):
    result = check("""
        import multiprocessing
        def triple(n):
            return 3 * n
        if __name__ == "__main__":
            pool = multiprocessing.get_context("spawn").Pool(1)
            answer = pool.map(triple, [1, 2])
            pool.close()
            pool.join()
            raise SystemExit(sum(answer))
    """)
    assert result.status == 9


def test_stats_are_zero_without_native_code(sandbox):
    result = sandbox.run("import os; os.chdir('/')\nimport sys; sys.settrace(None); sys.exit(3)")
    assert result.stats == {
        "native_entries": 0,
        "python_fallbacks": 0,
        "guard_exits": 0,
        "native_live_bytes": 0,
    }


def test_stats_count_what_runs_at_exit(sandbox):
    source = (
        HOT_LOOP.replace("(n)", "(n: int)", 1)
        + "import atexit, sys\nif sys.argv[1:]: atexit.register(squares, 99)"
    )
    without = sandbox.run(source, "--compile-all").stats["native_entries"]
    assert sandbox.run(source, "--compile-all", args=["yes"]).stats["native_entries"] == without + 1


def test_imported_modules_are_compiled_and_look_ordinary(sandbox):
    sandbox.write("pkg/__init__.py", "")
    sandbox.write("pkg/lib.py", HOT_LOOP)
    result = sandbox.compare("""
        from pkg import lib
        print(type(lib.__loader__), vars(lib.__loader__), lib.__spec__.origin, lib.__cached__)
        print("get_code" in vars(type(lib.__loader__)), lib.squares(10))
    """)
    assert result.stats["native_entries"] > 0
    assert result.function("squares")["module"] == "pkg.lib"


@pytest.mark.parametrize("program", [["-m", "pkg"], ["pkg"]])
def test_main_found_by_runpy_is_compiled(sandbox, program):
    sandbox.write("pkg/__main__.py", HOT_LOOP)
    assert sandbox.compare(program).stats["native_entries"] > 0


def test_import_that_finds_another_file(sandbox):
    sandbox.write("lib.py", HOT_LOOP)
    sandbox.write("other/lib.py", "def squares(n): return 'other'")
    assert (
        sandbox.compare("import sys; sys.path.insert(0, 'other')\nimport lib; print(lib.squares(5))").stdout
        == "other\n"
    )


def test_module_rewritten_before_its_import(sandbox):
    sandbox.write("lib.py", HOT_LOOP)
    result = sandbox.run("""
        with open("lib.py", "w") as file:
            file.write("def squares(n): return 'new'")
        import lib
        print(lib.squares(5))
    """)
    assert result.stdout == "new\n"
