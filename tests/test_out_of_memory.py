"""Under a limit on memory a program gets MemoryError, and its memory back once it drops what it has made."""

import re
import resource
import textwrap

import pytest

import sanitizers
from operations import escapes

pytestmark = pytest.mark.skipif(bool(sanitizers.LIBRARY), reason="AddressSanitizer maps terabytes")

PREAMBLE = """
    import copy
    import heapq
    import resource
    import sys
    from collections import deque

    ROOM = 24 << 20

    def limit_memory():
        if len(sys.argv) > 1:
            sys.exit()
        with open("/proc/self/statm") as file:
            mapped = int(file.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + ROOM, resource.getrlimit(resource.RLIMIT_AS)[1]))

    class Node:
        def __init__(self, value, next):
            self.value = value
            self.next = next

    class Ring:
        def __init__(self):
            self.marks = [1]
            self.peers = [self]

    def has_room():
        # Dead cycles go when the next one is made.
        Ring()
        return len([bytes(1000) for _ in range(ROOM // 2000)]) > 0
    """

CONTAINERS = """
    def fill_list():
        items = []
        while True:
            items.append(len(items))

    def fill_by_multiplying():
        items = [0.5, 1.5]
        while True:
            items *= 2

    def fill_nested_lists():
        rows = []
        while True:
            rows.append([len(rows)] * 5)

    def fill_dict():
        table = {}
        while True:
            table[len(table)] = 0.5

    def fill_set():
        keys = set()
        while True:
            keys.add(len(keys))

    def fill_deque():
        queue = deque()
        while True:
            queue.appendleft(len(queue))

    def fill_heap():
        heap = []
        while True:
            heapq.heappush(heap, (len(heap), 0.5))

    def fill_tuple():
        items = (1, 2)
        while True:
            items += items

    def fill_bytearray():
        data = bytearray(b"x")
        while True:
            data *= 2
    """

STRUCTS = """
    class Link:
        def __init__(self, previous):
            self.previous = previous
            self.next = None

    def fill_linked_list():
        head = None
        while True:
            head = Node(1, head)

    def fill_doubly_linked_list():
        last = Link(None)
        while True:
            last.next = Link(last)
            last = last.next

    def fill_rings():
        # One list holds them all, and the collector has no memory for its stack.
        first = Ring()
        while True:
            ring = Ring()
            ring.peers.append(first)
            first.peers.append(ring)

    def adder(amount):
        return lambda x: x + amount

    def fill_closures():
        functions = []
        while True:
            functions.append(adder(len(functions)))

    def count_from(start):
        while True:
            yield start
            start += 1

    def fill_generators():
        generators = []
        while True:
            generators.append(count_from(len(generators)))
            next(generators[-1])

    def fill_by_deep_copy():
        shared = [[i] for i in range(60_000)]
        copies = [shared + shared]
        while True:
            copies.append(copy.deepcopy(copies[0]))
    """

TEXT_AND_NUMBERS = """
    def fill_by_appending_text():
        text = ""
        while True:
            text += "0123456789" * 100

    def fill_by_joining():
        text = "ab"
        while True:
            text = "-".join([text, text])

    def fill_strings():
        words = []
        while True:
            words.append(str(len(words)))

    def fill_by_splitting():
        text, kept = "ab " * (ROOM // 120), []
        while True:
            kept.append(text.split())

    def fill_one_int():
        number, shift = 1, 1
        while True:
            number <<= shift
            shift *= 2

    def fill_big_ints():
        numbers = []
        while True:
            numbers.append(2**200 + len(numbers))

    class Key:
        def __init__(self, value):
            self.value = value

        def __lt__(self, other):
            return self.value < other.value

    def fill_by_sorting():
        items = [i * 7919 % 1000 / 2 for i in range(50_000)]
        kept = []
        while True:
            kept.append(sorted(items, key=abs))

    def fill_by_sorting_instances():
        items = [Key(i // 1000) for i in range(50_000)]
        kept = []
        while True:
            kept.append(sorted(items))
    """


def run_limited(sandbox, source):
    sandbox.write("main.py", textwrap.dedent(PREAMBLE) + textwrap.dedent(source))
    # What the compiler had freed would be more room.
    assert sandbox.run(["main.py"], "--compile-all", args=["only compile"]).status == 0
    result = sandbox.run(["main.py"], "--compile-all")
    assert (result.stderr, result.status) == ("", 0)
    assert result.stats["native_entries"] > 0
    assert result.stats["python_fallbacks"] == 0
    assert result.stats["native_live_bytes"] == 0
    assert escapes(result) == []
    return result


@pytest.mark.parametrize(
    "source", [CONTAINERS, STRUCTS, TEXT_AND_NUMBERS], ids=["containers", "structs", "text"]
)
def test_growth_raises_and_the_memory_comes_back(sandbox, source):
    names = re.findall(r"def (fill_\w+)", source)
    attempts = "".join(
        f"    try:\n        {name}()\n    except MemoryError:\n        failed += 1\n"
        f"    print({name!r}, failed, has_room())\n"
        for name in names
    )
    main = f"def main():\n    failed = 0\n    limit_memory()\n{attempts}main()\n"
    result = run_limited(sandbox, textwrap.dedent(source) + main)
    assert result.stdout.splitlines() == [f"{name} {count} True" for count, name in enumerate(names, 1)]
    assert [name for name in names if result.function(name)["status"] == "python"] == []


def test_an_int_that_fits_a_word_raises_though_tagging_it_cannot_fail(sandbox):
    result = run_limited(
        sandbox,
        """
        def ballast():
            # Without the GIL, objects have a gigabyte that was mapped before the limit was set.
            blocks = []
            try:
                while "t" in sys.abiflags:
                    blocks.append(bytes(1 << 20))
            except MemoryError:
                del blocks[-8:]
            return blocks

        def fill():
            numbers, held, i = [2**200] * (ROOM // 24), ballast(), 0
            try:
                while True:
                    numbers[i % len(numbers)] = 2**62 + i % 1000
                    i += 1
            except MemoryError:
                return i > 0, len(held) >= 0

        limit_memory()
        print(fill())
        """,
    )
    assert result.stdout == "(True, True)\n"


def test_containers_are_whole_after_they_fail_to_grow(sandbox):
    result = run_limited(
        sandbox,
        """
        def whole_list():
            items, count = [], 0
            try:
                while True:
                    items.append(count)
                    count += 1
            except MemoryError:
                return len(items) == count and all(item == i for i, item in enumerate(items))

        def whole_dict():
            table, count = {}, 0
            try:
                while True:
                    table[count * 3] = count
                    count += 1
            except MemoryError:
                return len(table) == count and all(table[i * 3] == i for i in range(count))

        def whole_set():
            keys, count = set(), 0
            try:
                while True:
                    keys.add(count * 3)
                    count += 1
            except MemoryError:
                # As in CPython, the key that makes the table grow may be in it already.
                return len(keys) - count in (0, 1) and all(i * 3 in keys for i in range(count))

        def whole_deque():
            queue, count = deque(), 0
            try:
                while True:
                    queue.append(count)
                    count += 1
            except MemoryError:
                return len(queue) == count and all(queue.popleft() == i for i in range(count))

        def whole_rings():
            # Collections run with no room for a stack, and must still find all of these alive.
            first, count = Ring(), 0
            try:
                while True:
                    ring = Ring()
                    ring.peers.append(first)
                    first.peers.append(ring)
                    count += 1
            except MemoryError:
                rings = first.peers
                return len(rings) == count + 1 and all(each.peers[0] is each for each in rings)

        def wide_search():
            # CPython has no room to widen the part.
            part = "a" * (ROOM // 6)
            text = part + "a\\U0001f600"
            return text.find(part, 1), text.rfind(part), text.count(part)

        limit_memory()
        print(wide_search())
        print(whole_list(), whole_dict(), whole_set(), whole_deque(), whole_rings(), has_room())
        """,
    )
    assert result.stdout == "(1, 1, 1)\nTrue True True True True True\n"


def limited_to(megabytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)}


def test_recursion_that_outgrows_a_limited_stack_raises(sandbox):
    program = """
        import sys

        def descend(depth):
            return 0 if depth == 0 else descend(depth - 1) * 3 % 1000 + descend(0) + 1

        sys.setrecursionlimit(10**9)
        try:
            descend(10**9 - 100)
        except MemoryError:
            print("no memory")
        print(descend(100_000))
        """
    assert sandbox.hasten("build", "--warm", sandbox.write("main.py", program)).status == 0
    result = sandbox.run(["main.py"], **limited_to(500))
    assert (result.stdout, result.stderr) == ("no memory\n1000\n", "")
    assert result.function("descend")["status"] == "native"
    assert result.stats["python_fallbacks"] == 0


SQUARES = "def total(n):\n    return sum(i * i for i in range(n))\nprint(total(1000))\n"


def test_the_program_runs_wherever_the_compiler_runs_out(sandbox):
    """The limit rises from what Python alone needs until the compiler gets through."""
    sandbox.write("main.py", SQUARES)
    limits = iter(range(16, 4000, 8))
    options = {"env": {"HASTEN_STRICT": None}}
    next(limit for limit in limits if sandbox.python("main.py", **limited_to(limit)).status == 0)
    next(limits)
    refusals = 0
    while not (result := sandbox.run(["main.py"], **options, **limited_to(next(limits)))).native_entries:
        assert (result.stdout, result.status) == ("332833500\n", 0), result.stderr
        (warning,) = result.stderr.splitlines()
        assert warning.startswith("hasten: warning: running as plain Python: the compiler")
        refusals += 1
    assert (result.stdout, result.stderr, result.status) == ("332833500\n", "", 0)
    assert refusals > 0


def test_a_limit_changes_nothing_else_about_compiling(sandbox):
    assert sandbox.compare(SQUARES, **limited_to(8000)).native_entries > 0
    assert sandbox.compare("def broken(:\n", **limited_to(8000)).status == 1
    unmet = "import hasten\n@hasten.native(require=True)\ndef f(): return locals()\nprint(f())"
    assert sandbox.run(unmet, **limited_to(8000)) == sandbox.run(unmet)
