"""After a run of hits, Python reaches native code through the function's vectorcall slot."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="3.11 always uses the prologue")

# It is outside the project, so it stays bytecode. `slot` finds the vectorcall slot by its offset in the type.
CALLER = """
import ctypes, os, sys

def slot(function):
    words = (ctypes.c_void_p * 32).from_address(id(function))
    offset = (ctypes.c_ssize_t * 32).from_address(id(type(function)))[7 if "t" not in sys.abiflags else 9]
    return words[offset // 8]

def note(label, function):
    if "HASTEN_STATS" in os.environ:
        with open("shortcuts.txt", "a") as file:
            print(label, slot(function) != slot(slot), file=file)

def call(function, *arguments, **keywords):
    return function(*arguments, **keywords)

def warm(function, *arguments):
    return [function(*arguments) for _ in range(3000)][-1]
"""


def run(sandbox, source):
    """Gives Hasten's result, and whether the shortcut was open at each `note`."""
    library = sandbox.base / "library"
    library.mkdir()
    (library / "caller.py").write_text(CALLER)
    path = f"{sandbox.environment['PYTHONPATH']}:{library}"
    result = sandbox.compare(source, "--compile-all", env={"PYTHONPATH": path})
    notes = (sandbox.directory / "shortcuts.txt").read_text().splitlines()
    return result, {label: state == "True" for label, state in map(str.split, notes)}


def test_a_call_that_does_not_fit_goes_back_to_the_interpreter(sandbox):
    result, is_open = run(
        sandbox,
        """
        import caller, traceback

        def divide(a: int, b: int = 7) -> int:
            "A docstring."
            return a // b

        def attempt(label, *arguments, **keywords):
            caller.warm(function, 100, 3)
            try:
                print(label, caller.call(function, *arguments, **keywords))
            except Exception:
                traceback.print_exc()
            caller.note(label, function)

        function = divide
        attempt("fits", 2**80, 3)
        attempt("default", 100)
        attempt("raises", 1, 0)
        attempt("keyword", 100, b=9)
        attempt("few")
        attempt("many", 1, 2, 3)
        attempt("list", [], 1)
        """,
    )
    assert [label for label in is_open if is_open[label]] == ["fits", "default", "raises"]
    assert result.stats["native_entries"] >= 7 * 3000


def test_a_result_that_is_kept_is_never_reused(sandbox):
    _, is_open = run(
        sandbox,
        """
        import caller

        def signed(n: int):
            return (n * n * 7919) * (-1 if n % 3 else 1)

        print(eval("[n for n in map(f, range(500)) if n % 5 < 2], sum(map(f, range(500)))", {"f": signed}))
        caller.note("signed", signed)
        """,
    )
    assert is_open == {"signed": True}


def test_changes_to_the_function_are_seen(sandbox):
    _, is_open = run(
        sandbox,
        """
        import caller

        def scaler(k):
            def scale(a: int, b: int = 1):
                return a * k + b
            return scale

        double, triple = scaler(2), scaler(3)
        print(caller.warm(double, 5), caller.warm(triple, 5))
        caller.note("double", double)
        caller.note("triple", triple)
        exec("f.__defaults__ = (100,); print(f(5))", {"f": double})
        exec("f.__code__ = (lambda k: lambda a, b: -k)(0).__code__; print(f(5))", {"f": double})
        caller.note("replaced", double)
        profile = "sys.setprofile(lambda f, e, _: print(f.f_code.co_name, e)); f(1); sys.setprofile(None)"
        exec("import sys; " + profile, {"f": triple})
        caller.note("profiled", triple)
        """,
    )
    assert is_open == {"double": True, "triple": True, "replaced": False, "profiled": False}


def test_recursion_and_callers_without_a_frame(sandbox):
    _, is_open = run(
        sandbox,
        """
        import _thread, caller, sys, threading

        def descend(n: int):
            return n and caller.step(descend, n - 1) + 1

        def finish(n: int):
            if n:
                caller.done.set()

        exec("def step(function, n): return function(n)", vars(caller))
        sys.setrecursionlimit(100_000)
        caller.warm(descend, 0)
        caller.note("descend", descend)
        print(descend(30_000))

        caller.done = threading.Event()
        caller.warm(finish, 0)
        caller.note("finish", finish)
        _thread.start_new_thread(finish, (1,))
        print(caller.done.wait())
        """,
    )
    assert is_open == {"descend": True, "finish": True}
