"""The tree of `./dev sanitize` reports each kind of fault that it is there for."""

import pytest

import sanitizers
from spoiled_prelude import spoil_fabs

pytestmark = pytest.mark.skipif(not sanitizers.LIBRARY, reason="only ./dev sanitize builds the sanitizers in")

PROGRAM = """
    import math
    import sys

    class Node:
        def __init__(self, value):
            self.value = value
            self.next = None

    def work(n):
        items = [n] * (n * 25)
        node, ring = Node(n), Node(n)
        kept = [node]
        node.value += 1
        {link}
        text = str(n) * n
        total = math.fabs({value})
        return total + items[1] + node.value + ring.value + len(text) + len(kept)

    def descend(depth, n):
        return work(n) if depth == 0 else descend(depth - 1, n) + 1

    print(descend(50, len(sys.argv) + 3))
    """
FREED = "AddressSanitizer: heap-use-after-free"
FAULTS = {
    "list freed early": ("spoil_release(x)", "items", FREED),
    "struct freed early": ("spoil_release(x); spoil_release(x)", "node", FREED),
    "cyclic struct freed early": ("spoil_release(x); spoil_release(x)", "ring", FREED),
    "short str freed early": ("spoil_release_object(x)", "text", FREED),
    "read past a list": ("print(load(x, length(x)))", "items", "AddressSanitizer: heap-buffer-overflow"),
    "write past a list": ("init(x, length(x), 7)", "items", "AddressSanitizer: heap-buffer-overflow"),
    "freed with the wrong size": ("spoil_free(x, 16)", "items", "AddressSanitizer: unknown-crash"),
    # The list has 100 items, so this calls a method through a null pointer.
    "undefined behaviour in the runtime": ("sorter_stop(length(x) - 100)", "items", "runtime error: "),
}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported(sandbox, package_copy, fault, level):
    statement, value, report = FAULTS[fault]
    program = PROGRAM.format(value=value, link="ring.next = ring" if value == "ring" else "")
    result = sandbox.run(program, "--compile-all", level, env=spoil_fabs(package_copy, statement))
    assert report in sanitizers.take_reports(sandbox.base), result.stderr
    assert result.status != 0


def test_the_same_program_is_clean_without_a_fault(sandbox, package_copy):
    program = PROGRAM.format(value="ring", link="ring.next = ring")
    result = sandbox.run(program, "--compile-all", env=spoil_fabs(package_copy, "pass"))
    assert (result.stdout, result.status) == ("68.0\n", 0)
    assert result.function("work")["status"] == "native"
