"""What the runtime does to save copying and allocation must not show, and memory has to stay bounded."""

import pytest

import sanitizers
from operations import escapes

APPENDS = """
    class Page:
        def __init__(self):
            self.text = ""
            self.data = b""
            self.note = None

    LOG = ""

    def grow(n):
        global LOG
        page = Page()
        rows = ["", ""]
        for i in range(n):
            page.text += str(i % 10) * 20
            page.data += b"0123456789" * 2
            rows[i % 2] += "0123456789"
            rows[-1] += "0123456789"
            LOG += "01234567890123456789"
        return len(page.text), len(page.data), len(rows[0]), len(rows[1]), len(LOG)

    def shorten(rows):
        rows.pop()
        return "!"

    def keep_aliases(n):
        page = Page()
        page.text = "x" * n
        page.note = "n" * n
        kept = [page.text, page.note]
        page.text += "a"
        page.note += "b"
        before = page.text
        page.text += "c"
        page.text += page.text
        longer = page.text + "d"
        page.note = longer
        rows = ["r" * n, "s" * n]
        rows[0] = rows[1] + "e"
        last = rows[1] + "f"
        kept.append(rows.pop())
        try:
            rows[5] = rows[0] + "g"
        except IndexError:
            kept.append(rows[0])
        try:
            rows[0] += shorten(rows)
        except IndexError:
            pass
        return kept, before, page.text, page.note, rows, last
    """


def test_appending_in_place_changes_no_other_reference(sandbox):
    program = APPENDS + "\n    print(grow(500))\n    for n in 3, 100: print(keep_aliases(n))"
    result = sandbox.compare(program, "--compile-all", env={"PYTHONMALLOC": "debug"})
    assert result.function("grow")["status"] == result.function("keep_aliases")["status"] == "native"


@pytest.mark.skipif(bool(sanitizers.LIBRARY), reason="AddressSanitizer's realloc always copies")
def test_appending_to_attributes_elements_and_globals_is_linear(sandbox):
    # Copying any one of them in each round would move 10**13 bytes.
    program = APPENDS + "\n    import time\n    grow(10**6)\n    print(time.process_time() < 60)"
    assert sandbox.run(program, "--compile-all").stdout == "True\n"


@pytest.mark.skipif(bool(sanitizers.LIBRARY), reason="AddressSanitizer holds on to what is freed")
def test_cycles_do_not_pile_up(sandbox):
    result = sandbox.run(
        """
        import resource

        class Link:
            def __init__(self, label):
                self.label = label
                self.peers = [self]

        class Pair:
            def __init__(self, first, second):
                self.first = first
                self.second = second

        def churn(rounds):
            total = 0
            for i in range(rounds):
                a, b = Link(str(i) * 30), Link("b")
                a.peers.append(b)
                b.peers += [a] * 20
                pair = Pair(a, Pair(b, 2**70 + i))
                nested = [i, str(i) * 30]
                nested.append(nested)
                total += len(pair.first.label) + len(pair.second.first.peers) + len(nested)
            return total

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        churn(50_000)
        before = peak()
        print(churn(1_000_000), peak() - before)
        """
    )
    total, kilobytes = map(int, result.stdout.split())
    assert total == sum(30 * len(str(i)) + 24 for i in range(1_000_000))
    # Keeping them all would take most of a gigabyte.
    assert kilobytes < 20_000
    assert result.function("churn")["status"] == "native"
    assert not escapes(result)


def test_short_lived_structs_are_not_allocated(sandbox):
    program = """
        class Vector:
            def __init__(self, x, y):
                self.x = x
                self.y = y

        class Labelled:
            def __init__(self, label, vector):
                self.label = label
                self.vector = vector

        def walk(labels, rounds):
            total = 0.0
            for label in labels * rounds:
                item = Labelled(label + "!", Vector(total, 0.5))
                total = item.vector.x * item.vector.y + len(item.label)
            return total

        print(walk(["a", "bcd"], 500))
        """
    sandbox.compare(program, env={"PYTHONMALLOC": "debug"})
    functions = sandbox.hasten("emit", "llvm-ir", "main.py").stdout.split("\ndefine ")
    (walk,) = (text for text in functions if '@"py::walk"(' in text.partition("\n")[0])
    assert "hasten_struct_allocate" not in walk.partition("\n}")[0]
