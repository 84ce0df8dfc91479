"""Long work that touches no object runs without the GIL, and nothing else can tell."""

import sys
import sysconfig
import textwrap

import pytest

from bench import threads
from harness import LAUNCHER

HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")

# It is outside the project, so it is not compiled.
OBSERVER = """
import contextlib, ctypes, itertools, threading, time

class Stop(BaseException):
    pass

def advances(thread, attempts):
    clock = time.pthread_getcpuclockid(thread.ident)
    for _ in range(attempts):
        time.sleep(0.01)
        readings = map(time.clock_gettime, itertools.repeat(clock, 100_000))
        # No bytecode runs within `any`, so this thread keeps the GIL from the first reading to the last.
        first, readings = itertools.tee(readings)
        targets = itertools.chain.from_iterable(map(itertools.repeat, map((0.002).__add__, first)))
        if any(map(float.__gt__, readings, targets)):
            return True
    return False

@contextlib.contextmanager
def patch(function, name, value):
    old, function.__globals__[name] = function.__globals__[name], value
    yield
    function.__globals__[name] = old

def start(function, argument):
    def work():
        try:
            while True:
                function(argument)
        except Stop:
            pass
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread

def runs_without_gil(function, argument, attempts=40):
    thread = start(function, argument)
    found = advances(thread, attempts)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Stop))
    thread.join()
    return found
"""
SPIN = """
def spin(n: int):
    total = 0.0
    for i in range(n):
        total += math.sin(i)
    return total
"""


def run(sandbox, source):
    library = sandbox.base / "library"
    library.mkdir()
    (library / "observer.py").write_text(OBSERVER)
    header = "import math, os, signal, sys, threading, observer\n"
    path = f"{sandbox.environment['PYTHONPATH']}:{library}"
    result = sandbox.run(header + SPIN + textwrap.dedent(source), env={"PYTHONPATH": path})
    assert (result.status, result.stderr) == (0, "")
    assert result.stats["native_entries"] > 0
    return result.stdout


def test_numeric_work_goes_on_while_another_thread_keeps_the_gil(sandbox):
    source = """
        def step(x):
            return x // 2 if x % 2 == 0 else 3 * x + 1

        def calls(n: int):
            count = 0
            for start in range(1, n):
                while start != 1:
                    start = step(start)
                    count += 1
            return count

        def lists(n: int):
            grid = [[i * j for j in range(50)] for i in range(50)]
            for turn in range(n):
                for above, row in zip(grid, grid):
                    for j in range(1, 50):
                        row[j] = (above[j - 1] + turn) % 1000
            return grid[1][1]

        def recursion(n: int):
            if n >= 2:
                recursion(n - 1)
                recursion(n - 2)

        def characters(n: int):
            text, count = "abc" * 50, 0
            for i in range(n):
                count += text[i % len(text)] == "a"
            return count

        def reporting(n: int):
            total = 0.0
            for i in range(n):
                total += i * 0.5
                if total < 0:
                    print(i)
            return total

        def unpolled(start: float):
            for i in range(100_000_000):
                start += i * 0.5
            return start

        for function in spin, calls, lists, characters, reporting:
            print(observer.runs_without_gil(function, 10**15))
        print(observer.runs_without_gil(recursion, 200), observer.runs_without_gil(unpolled, 1.0))
    """
    assert run(sandbox, source).split() == ["True"] * 7


def test_it_goes_on_when_the_thread_that_asked_takes_over_at_once(sandbox):
    # On one processor, the thread that is woken runs before the one that woke it has finished releasing.
    source = """
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(all(observer.runs_without_gil(spin, 10**15) for _ in range(5)))
    """
    assert run(sandbox, source) == "True\n"


@pytest.mark.skipif(not HAS_GIL, reason="there is no GIL to keep")
def test_work_on_objects_keeps_it(sandbox):
    source = """
        def digits(n: int):
            count = 0
            for i in range(n):
                count += len(str(i))
            return count

        print(observer.runs_without_gil(digits, 10**15, attempts=3))
    """
    assert run(sandbox, source) == "False\n"


def test_ctrl_c_interrupts_the_main_thread(sandbox):
    source = """
        def interrupt():
            # Before 3.13 the main thread keeps the GIL.
            releases = sys.version_info >= (3, 13)
            print(observer.advances(threading.main_thread(), 40 if releases else 2) == releases)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Thread(target=interrupt).start()
            spin(10**15)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(sandbox, source) == "True\ninterrupted\n"


def test_a_global_that_another_thread_rebinds_is_seen(sandbox):
    source = """
        limit = 1.0

        def is_over():
            return False

        def wait(n: int):
            for i in range(n):
                if i % 2 * 0.5 >= limit or is_over():
                    raise observer.Stop

        def check(name, value):
            thread = observer.start(wait, 10**15)
            print(observer.advances(thread, 40))
            with observer.patch(wait, name, value):
                thread.join()

        check("limit", 0.25)
        check("limit", 0)
        check("is_over", lambda: True)
    """
    assert run(sandbox, source) == "True\n" * 3


def test_fork_and_exit_do_not_wait_for_a_running_thread(sandbox):
    source = """
        import warnings
        warnings.simplefilter("ignore")
        print(observer.advances(observer.start(spin, 10**15), 40), flush=True)
        if os.fork() == 0:
            print(observer.runs_without_gil(spin, 10**15))
        else:
            print(os.wait()[1])
    """
    assert run(sandbox, source) == "True\nTrue\n0\n"


def test_every_way_out_of_a_loop_gets_it_back(sandbox):
    result = sandbox.compare(
        """
        import sys, threading
        from concurrent.futures import ThreadPoolExecutor

        class Node:
            def __init__(self, label):
                self.label = label
                self.other = None
                self.values = [1.0] * 8

        class Tally:
            def __init__(self, label):
                self.label = label
                self.count = 0

        def warm(n):
            x = 0
            for i in range(n):
                x = (x * 31 + i) % 1009
            return x

        def overflows(n: int):
            xs = [1, 2, 3]
            for i in range(n):
                xs[i % 3] += warm(50)
                if i % 97 == 0:
                    xs[i % 3] = xs[i % 2] * 2**40 % 2**90
            return xs, float(xs[0]), int(1e30 + xs[1])

        def raises(n: int):
            caught = 0
            for i in range(n):
                try:
                    caught += 10 // (warm(50 + i % 40) % 7)
                except ZeroDivisionError as error:
                    caught += error.__traceback__.tb_lineno
            return caught

        def grows(n: int):
            xs = []
            for i in range(n):
                xs.append(warm(50) + i)
            return sum(xs)

        def holds_text(n: int):
            total = 0
            for i in range(n // 20):
                tally = Tally(str(i) * 2)
                for j in range(n // 2):
                    tally.count += j % 3
                total += tally.count
            return total

        def makes_cycles(n: int):
            total = 0.0
            for i in range(n):
                a, b = Node(i), Node(i + 1)
                a.other, b.other = b, a
                total += a.other.values[warm(50) % 8]
            return total

        def descend(depth):
            return descend(depth + 1) + warm(3)

        def too_deep(n: int):
            try:
                return descend(n)
            except RecursionError:
                return "too deep"

        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(4) as pool:
            functions = [overflows, raises, grows, holds_text, makes_cycles, too_deep] * 6
            for future in [pool.submit(function, 1500) for function in functions]:
                print(future.result())
        """,
        "--compile-all",
        env={"PYTHONMALLOC": "debug"},
    )
    assert result.stats["native_entries"] >= 36
    assert result.stats["guard_exits"] > 0


def test_the_benchmark_runs():
    seconds = threads.measure([sys.executable, str(LAUNCHER)], 0.0001, repeat=1, timeout=120)
    assert all(function in threads.markdown(seconds) for function in ("integrate", "partitions"))
