"""Gives each collection to builtins that go by the kind of their argument, and compares with CPython."""

import pytest

from operations import body_of

HEADER = """
import bisect, copy, heapq, itertools, json, random
from collections import Counter, OrderedDict, defaultdict, deque
from hasten import Deque, HashMap, HashSet, Heap, LinkedList, TreeMap, TreeSet, Vec

# Each is also a pair, for whatever mistakes keys for items.
WORDS = ("to", "be", "or")

def keywords(**named):
    return named

def shape(value):
    match value:
        case {"to": number}: return "mapping", number
        case [first, *_]: return "sequence", first
        case _: return "neither"
"""

FILL = "\n    for word in WORDS: x[word] = len(x) + 2"
SUBJECTS = {
    **{kind: f"x = {kind}[str](WORDS)" for kind in "Vec Deque Heap LinkedList HashSet TreeSet".split()},
    "HashMap": "x = HashMap[str, int]()" + FILL,
    "TreeMap": "x = TreeMap[str, int]()" + FILL,
    "keys": "x = HashMap[str, int]()" + FILL + "\n    x = x.keys()",
    "items": "x = TreeMap[str, int]()" + FILL + "\n    x = x.items()",
}

OPERATIONS = """
dict(x), dict(x, z=1)
d = {"a": 1}; d.update(x); d
d = {"a": 1}; d |= x; d
{"a": 1} | x
OrderedDict(x), defaultdict(int, x)
dict([x])
dict.fromkeys(x)
c = Counter(x); c.update(x); c.subtract(x); c
{**x}
keywords(**x)
"%(to)s" % x
"%s" % x, f"{x}"
"{to}".format_map(x)
"-".join(x)
shape(x)
json.dumps(x)
list(reversed(x))
sorted(x), max(x), tuple(x), deque(x)
"to" in x
a, b, c = x; b
a, *rest = x; rest
[*x]
sorted({"to"}.union(x)), {"to"}.isdisjoint(x)
sorted({"to"} | x)
sorted({"to": 1}.keys() & x)
set(WORDS) == x, dict.fromkeys(WORDS).keys() == x, list(WORDS) != x
items = ["a"]; items += x; items
random.seed(1); random.choice(x), random.choices(x, k=2)
random.seed(1); random.shuffle(x); x
random.sample(x, 2)
heapq.nsmallest(2, x)
heapq.heappush(x, "a")
bisect.bisect(x, "p")
bisect.insort(x, "p"); x
copy.copy(x), copy.deepcopy([x])
list(itertools.chain(x, x)), list(zip(x, x))
""".strip().splitlines()


@pytest.mark.parametrize("subject", SUBJECTS)
def test_builtins_take_a_collection_as_on_cpython(sandbox, subject):
    lines = [HEADER]
    for number, operation in enumerate(OPERATIONS):
        lines += [f"def f{number}():", "    " + SUBJECTS[subject], *body_of(operation)]
        lines += [f"try: print({operation!r}, f{number}())", "except Exception as error: print(repr(error))"]
    result = sandbox.compare("\n".join(lines), "--compile-all", "-O0")
    assert result.status == 0, result.stderr
    assert "python" not in {result.function(f"f{number}")["status"] for number in range(len(OPERATIONS))}
