"""Native code in many threads at once. They take turns unless CPython is free-threaded."""

import json
import sysconfig
import textwrap

import pytest

FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))

# Each thread calls `work` with its number, and all start together.
RACE = """
import sys, threading

def race(work, count=8):
    results, barrier = [None] * count, threading.Barrier(count)
    def run(index):
        barrier.wait()
        results[index] = work(index)
    threads = [threading.Thread(target=run, args=(index,)) for index in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results

sys.setswitchinterval(1e-4)
"""


def compare(sandbox, source):
    ending = "print(getattr(sys, '_is_gil_enabled', lambda: True)())\n"
    result = sandbox.compare(RACE + textwrap.dedent(source) + ending, "--compile-all")
    assert result.status == 0, result.stderr
    assert result.stdout.endswith(f"{not FREE_THREADED}\n")
    assert result.stats["python_fallbacks"] == 0
    return result


def test_each_thread_has_its_own_native_values(sandbox):
    result = compare(
        sandbox,
        """
        class Node:
            def __init__(self, value):
                self.value = value
                self.next = self

        def depth(n):
            return depth(n - 1) + 1 if n else 0

        def work(seed: int):
            total = 0
            for i in range(4000):
                ring = Node(i)
                ring.next = Node(seed)
                ring.next.next = ring
                words = {f"{seed}:{k}": [k] * (i % 9) for k in range(4)}
                try:
                    total += ring.next.value + len("-".join(words)) // (i % 5) + 2**70 % (i + 1)
                except ZeroDivisionError:
                    total += depth(50) + len(set(str(i)))
            return total

        # Later threads take over the memory of those that have ended.
        print([race(work) for _ in range(3)])
        """,
    )
    assert result.function("work")["status"] != "python"
    assert result.stats["native_entries"] >= 24


def test_containers_and_globals_that_others_change(sandbox):
    result = compare(
        sandbox,
        """
        import random

        items, table, members, label = [str(i) for i in range(50)], {}, set(), "start"

        def change(rounds: int):
            global label
            for i in range(rounds):
                items[:] = [str(k * i) for k in range(i % 60)]
                table[i % 64] = [str(i)]
                table.pop((i * 7) % 64, None)
                members.add(i % 300)
                members.discard((i * 11) % 300)
                label = "label " + str(i)

        def read(rounds: int):
            for i in range(rounds):
                try:
                    assert items[i % 50].isdigit()
                    items[-1] = str(i)
                    first, second = items
                except (IndexError, ValueError):
                    pass
                assert all(item.isdigit() for item in items) and table.get(i % 64, ["0"])[0].isdigit()
                assert all(0 <= member < 300 for member in set(members)) and label[0] in "sl"
                assert 0 <= random.randrange(10) < 10

        print(race(lambda index: (read if index % 2 else change)(3000)))
        """,
    )
    assert result.function("read")["status"] != "python"


def test_no_draw_of_a_shared_generator_is_lost(sandbox):
    result = compare(
        sandbox,
        """
        import random

        def draw(_index: int):
            return sum(random.getrandbits(20) for _ in range(20000))

        random.seed(1)
        print(sum(race(draw)), random.random())
        """,
    )
    assert result.function("draw")["status"] != "python"


def test_short_calls_and_errors_that_cross_threads(sandbox):
    result = compare(
        sandbox,
        """
        import gc, traceback

        class Noisy:
            freed = []
            def __del__(self):
                self.freed.append(1)

        def divide(a: int, b: int):
            return a // b

        def fail(n: int):
            held = [Noisy() for _ in range(n)]
            return divide(len(held), 0)

        space = {"fail": fail, "divide": divide, "gc": gc}
        exec('''def work(index):
            errors = []
            for i in range(200):
                try:
                    fail(2)
                except ZeroDivisionError as error:
                    errors.append(error)
                if i % 50 == 0:
                    gc.collect(0)
            return sum(divide(i, index + 1) for i in range(20000)), errors''', space)

        results = race(space["work"])
        print([total for total, _ in results], len(Noisy.freed))
        print([frame.name for frame in traceback.extract_tb(results[0][1][0].__traceback__)])
        del results
        gc.collect()
        print(len(Noisy.freed))
        """,
    )
    assert result.stats["native_entries"] >= 8 * 20000


@pytest.mark.skipif(not FREE_THREADED, reason="there is always a GIL")
def test_an_extension_module_leaves_the_gil_off(sandbox):
    sandbox.write("kernel.py", "def work(n: int):\n    return sum([i * n for i in range(50000)])\n")
    built = sandbox.hasten("build", "kernel.py", "--python-extension", "-o", "out")
    assert built.status == 0, built.stderr
    script = RACE + "import kernel\nprint(race(kernel.work)[2], sys._is_gil_enabled())"
    stats = sandbox.base / "stats.json"
    result = sandbox.python("-c", script, cwd=sandbox.directory / "out", env={"HASTEN_STATS": stats})
    assert result.stdout == "2499950000 False\n", result.stderr
    assert json.loads(stats.read_text())["native_entries"] >= 8
