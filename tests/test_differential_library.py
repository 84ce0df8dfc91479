"""When members of the standard modules written in Python are bound early, and the smaller models."""

import string

import pytest

from operations import Program

USES_HEAPQ = """
def drain(n):
    heap = []
    for i in range(n):
        heapq.heappush(heap, i * 7 % 11)
    return [heapq.heappop(heap) for _ in range(n)], random.choices("abc", [1, 2, 3], k=n)
random.seed(1)
print(drain(9))
"""


@pytest.mark.parametrize(
    "prologue",
    [
        "heapq.heappush = list.append",
        "setattr(heapq, 'heappop', list.pop)",
        "random._bisect = lambda *_: 1",
        "random.Random.random = lambda self: 0.5",
        "from unittest import mock\nmock.patch('heapq.heappop', list.pop).start()",
    ],
)
def test_a_patched_library(sandbox, prologue):
    sandbox.compare(f"import heapq, random\n{prologue}\n{USES_HEAPQ}", "--compile-all")


def test_a_file_that_comes_to_shadow_what_a_library_imports(sandbox):
    program = "print('first')\nimport heapq, random\n" + USES_HEAPQ
    assert sandbox.compare(program, "--compile-all").stats["native_entries"] > 0
    sandbox.write("bisect.py", "print('own bisect')\ndef bisect(*_): return 0\n")
    assert "own bisect" in sandbox.compare(program, "--compile-all").stdout


def test_a_library_that_start_up_has_patched(sandbox):
    sandbox.write("site/sitecustomize.py", "import heapq\nheapq.heappop = list.pop\n")
    program = "import heapq, random\n" + USES_HEAPQ
    path = {"PYTHONPATH": f"{sandbox.environment['PYTHONPATH']}:{sandbox.directory / 'site'}"}
    sandbox.compare(program, "--compile-all", env=path)


def test_string_constants(sandbox):
    program = Program("import string")
    names = [name for name in string.__all__ if isinstance(getattr(string, name), str)]
    program.apply([f"string.{name}, c in string.{name}" for name in names], c=list("aZ0_ "))
    program.check(sandbox)
