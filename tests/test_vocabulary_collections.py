"""The collections: against the builtin containers on CPython, and compiled against that."""

import bisect
import copy
import heapq
import operator
import pickle
import random
import sys
from dataclasses import dataclass

import pytest

from cases import check_cases
from hasten import Deque, HashMap, HashSet, Heap, LinkedList, MaxHeap, TreeMap, TreeSet, Vec, i8
from operations import escapes

HEADER = """
import copy
from collections import defaultdict
from dataclasses import dataclass, field
import hasten
from hasten import Deque, HashMap, HashSet, Heap, LinkedList, MaxHeap, TreeMap, TreeSet, Vec, i32

def caught(action):
    try:
        return action()
    except (LookupError, RuntimeError, TypeError, ValueError) as error:
        return repr(error)
"""


@dataclass
class Point:
    x: i8
    y: float


def test_stores_convert_and_a_count_gives_zeros():
    assert repr(Vec[tuple[int, float, str]]([[1.5, True, 3]])) == "Vec([(1, 1.0, 3)])"
    assert (
        repr([Vec[Point](1), Vec[int | None](1), Vec(1)])
        == "[Vec([Point(x=0, y=0.0)]), Vec([None]), Vec([0])]"
    )
    rows = Vec[Vec[float]](2)
    rows[0].push(1)
    assert repr(rows) == "Vec([Vec([1.0]), Vec([])])"
    with pytest.raises(TypeError, match="no zero"):
        Vec[random.Random](1)


def test_different_kinds_are_never_equal():
    made = [kind[int]([1]) for kind in (Vec, Deque, LinkedList, HashSet, TreeSet)] + [[1], {1}]
    for a in made:
        assert [b for b in made if a == b] == [a]
        assert a == copy.copy(a) and not a != pickle.loads(pickle.dumps(a))


def test_a_subclass_converts_as_its_base_does():
    class Stack(Vec[float]):
        pass

    assert list(Stack([1])) == [1.0] and type(Stack([1])[0]) is float
    assert isinstance(Stack(), Vec[float])


def test_a_tree_agrees_with_a_sorted_list():
    draw, tree, keys = random.Random(1), TreeMap[int, int](), []
    for turn in range(6000):
        key = draw.randrange(2000)
        at = bisect.bisect_left(keys, key)
        present = keys[at : at + 1] == [key]
        assert (key in tree) == present
        for find, index in (tree.ceiling, at), (tree.higher, at + present), (tree.lower, at - 1):
            if 0 <= index < len(keys):
                assert find(key) == keys[index]
            else:
                pytest.raises(KeyError, find, key)
        if turn % 50 == 0:
            assert list(tree.between(key, key + 700)) == [each for each in keys if key <= each < key + 700]
            assert list(reversed(tree)) == keys[::-1] and list(tree.values()) == [-each for each in keys]
        if turn >= 4000 and keys:
            assert tree.pop_min()[0] == keys.pop(0) if turn % 2 else tree.pop_max()[0] == keys.pop()
        elif present:
            assert tree.floor(key) == key and tree.pop(key) == -keys.pop(at)
        else:
            tree[key] = -key
            keys.insert(at, key)
        assert len(tree) == len(keys)


def test_heaps_agree_with_heapq():
    draw = random.Random(2)
    plain = [draw.randrange(50) for _ in range(20)]
    low, high = Heap[int](plain), MaxHeap[int](-each for each in plain)
    heapq.heapify(plain)
    for _ in range(500):
        name, value = draw.choice(["push", "push", "pop", "pushpop", "replace"]), draw.randrange(50)
        given = () if name == "pop" else (value,)
        expected = getattr(heapq, "heap" + name)(plain, *given)
        assert getattr(low, name)(*given) == expected
        assert getattr(high, name)(*(-each for each in given)) == (expected and -expected)
    assert list(low.to_sorted()) == sorted(plain) == [-each for each in high.to_sorted()]


def test_a_linked_list_reuses_the_last_id_freed():
    linked = LinkedList[str]("abcd")
    assert (linked.remove(1), linked.remove(3)) == ("b", "d")
    assert [linked.push_front("x"), linked.insert_after(0, "y"), linked.insert_before(2, "z")] == [3, 1, 4]
    assert "".join(linked) == "xayzc" == "".join(reversed(linked))[::-1]
    assert (linked.prev(linked.head()), linked.next(linked.tail())) == (-1, -1)


@pytest.mark.parametrize("kind", [HashSet, TreeSet])
def test_sets_agree_with_set(kind):
    for a, b in [({1, 2, 3}, {3, 4}), ({1}, {1, 2}), ({1}, {1}), (set(), {5})]:
        for name in "or and sub xor le lt ge gt eq".split():
            found, expected = getattr(kind(a), f"__{name}__")(kind(b)), getattr(a, f"__{name}__")(b)
            assert (found if isinstance(found, bool) else set(found)) == expected
    keys = kind[int]([1, 2])
    with pytest.raises(RuntimeError, match="keys changed"):
        for key in keys:
            keys.remove(key)
            keys.add(key + 10)


def test_a_hash_map_keeps_the_order_of_insertion():
    table = HashMap[str, float]()
    table.update({"b": 1, "a": 2})
    assert (repr(table), table.get("c", 3), table.get("c")) == ("HashMap({'b': 1.0, 'a': 2.0})", 3.0, None)
    assert dict(table) == {"b": 1.0, "a": 2.0}


@pytest.mark.parametrize("kind", [HashSet, TreeSet])
def test_sets_change_in_place_as_set_does(kind):
    for change in operator.ior, operator.iand, operator.isub, operator.ixor:
        for a, b in ({1, 2, 3}, {3, 4}), ({1}, {1, 2}):
            ours = kind(a)
            assert change(ours, kind(b)) is ours and set(ours) == change(set(a), b)
            plain = set(ours)
            assert set(change(ours, ours)) == change(plain, plain)
    for name in "union intersection difference update intersection_update difference_update".split():
        for others in (), ([1, 2, 7], iter(())), ([1, 2], {2, 9}):
            ours, plain = kind([1, 2, 3]), {1, 2, 3}
            found, expected = getattr(ours, name)(*others), getattr(plain, name)(*others)
            assert (set(ours), found if found is None else set(found)) == (plain, expected)


@pytest.mark.parametrize("kind", [HashMap, TreeMap])
def test_views_agree_with_those_of_dict(kind):
    ours, plain = kind[int, int](), {}
    views = [(getattr(ours, name)(), getattr(plain, name)()) for name in ("keys", "items", "values")]
    for table in ours, plain:
        table |= {1: 5, 2: 6}
    for view, expected in views:
        assert (len(view), [*view, *view], [*reversed(view)]) == (2, [*expected] * 2, [*reversed(expected)])
        assert all(item in view for item in expected) and 9 not in view
    for view, expected in views[:2]:
        first = next(iter(expected))
        for name in "and_ or_ sub xor eq ne lt le gt ge".split():
            apply = getattr(operator, name)
            for other in {first}, set(expected), expected:
                assert apply(view, other) == apply(expected, other)
                assert apply(other, view) == apply(other, expected)


def test_anything_that_is_an_index_is_a_count():
    class Two:
        def __index__(self):
            return 2

    class Array(Two):
        def __iter__(self):
            return iter([0, 1])

    assert repr([Vec[int](Two()), Vec[float](Array())]) == "[Vec([0, 0]), Vec([0.0, 1.0])]"


def compiled(sandbox, cases, **options):
    return check_cases(sandbox, HEADER + cases, **options)


def test_compiled_sequences_and_heaps(sandbox):
    compiled(
        sandbox,
        """
def case_vec():
    v = Vec[float](2)
    v.push(3); v.extend(v); v.insert(1, True); v[0] += 2; v.remove(3); del v[2]
    v.sort(key=lambda x: -x)
    w = v[1:] + Vec[float](n for n in range(2))
    w.reverse()
    return (v, w, v.pop(), v.pop(0), v.last(), w.index(1), w.count(0), 2 in w, list(reversed(w)), v == w,
            bool(v))

def case_vec_errors():
    v = Vec[i32]([1.5])
    return (caught(lambda: v[-1]), caught(lambda: v[1]), caught(lambda: v.insert(2, 0)),
            caught(lambda: v.index(7)), caught(lambda: Vec[int](-1)), v.pop(), caught(v.pop),
            v != None, isinstance(v, Vec), isinstance(v, Deque))

def case_nested():
    rows = Vec[Vec[tuple[int, float]]](2)
    rows[1].push((2.5, 3))
    twin = copy.deepcopy(rows)
    rows[1].clear()
    return rows, twin, f"{copy.copy(twin)}"

def case_deque():
    d = Deque[int](range(3))
    d.push_front(9.5); d.push_back(7); d.rotate(2); d.extendleft([5, 6]); d.insert(1, 4); d[2] = 8
    return d.pop_front(), d.pop_back(), d.front(), d.back(), d[1], d, sum(d), caught(Deque[int]().front)

def case_heaps():
    low, high = Heap[tuple[float, int]]([(3, 1), (2, 2)]), MaxHeap[int]([1, 5, 3])
    low.push((1, 7)); high.push(4.5)
    return (low.pop(), low.peek(), low.pushpop((9, 0)), high.replace(0), high.pop(), high.pushpop(2), high,
            high.copy().to_sorted(), low.to_sorted(), caught(Heap[int]().pop))

def case_linked():
    linked = LinkedList[int]([1, 2, 3])
    linked.remove(1)
    node = linked.insert_after(0, 7.5)
    linked.set(node, linked.value(node) + 1)
    return (node, linked.push_front(0), linked.pop_back(), linked.next(node), list(reversed(linked)), linked,
            8 in linked, linked == linked.copy(), caught(lambda: linked.value(2)))
""",
    )


def test_compiled_maps_and_sets(sandbox):
    compiled(
        sandbox,
        """
def case_hash_map():
    m = HashMap[str, float]()
    for word in "a b a c".split():
        m[word] = m.get(word, 0) + 1
    m.update({"z": 1}); del m["b"]
    return (m.setdefault("y", 2), m.pop("c"), m.pop("c", 0), list(m.items()), sum(m.values()),
            list(reversed(m)), m == m.copy(), m, caught(lambda: m["q"]))

def case_changed():
    keys = HashSet[int]([1, 2])
    def change():
        for key in keys:
            keys.remove(key); keys.add(key + 5)
    return caught(change), keys

def case_algebra():
    a, b = HashSet[int]([3, 1, 2]), HashSet[int]([2, 5])
    return a | b, a & b, a ^ b, a.difference([1]), a <= b, a.isdisjoint(b), a == b

def case_tree_map():
    tree = TreeMap[int, int]()
    for n in range(1500):
        tree[n * 7919 % 1009] = n
    for n in range(0, 900, 2):
        tree.pop(n)
    pairs = iter(tree.items())
    return (next(pairs), next(pairs), len(tree), tree.floor(500), tree.higher(501),
            list(tree.between(890, 903)), tree.pop_min(), tree.pop_max(), tree.min(), sum(tree.values()),
            caught(lambda: tree.lower(0)))

def case_tree_set():
    words = TreeSet[str]("the quick brown fox".split())
    words.discard("fox")
    return words.ceiling("c"), list(reversed(words)), words.pop_max(), words, caught(TreeSet[int]().max)
""",
    )


def test_compiled_views_and_changes_in_place(sandbox):
    compiled(
        sandbox,
        """
def views_of(m):
    keys, values, items = m.keys(), m.values(), m.items()
    m |= [(3, 1), (1, 2)]
    print(3 in keys, 4 in keys, 2 in values, (1, 2) in items, 1 in items, keys.isdisjoint([2]), bool(items))
    print(keys & [1], keys | {7}, keys - items, keys ^ keys, keys == {1, 3}, keys != keys, keys < {1, 3, 4})
    print(list(reversed(items)), list(reversed(values)), keys, f"{items}")
    return len(keys), sum(values), sum(values)

def case_views():
    return views_of(HashMap[int, float]()), views_of(TreeMap[int, int]())

def case_maps():
    a, b = HashMap[str, float](), HashMap[str, float]()
    a["to"] = 1; b["be"] = 2
    plain = {"or": 0.5}
    plain.update(b)
    return a | b, a.setdefault("to"), HashMap[int, str]().setdefault(1), dict(a), {**a, **b}, plain

def case_sets():
    a = same = HashSet[int]([1, 2, 3])
    a |= HashSet[int]([4]); a &= a.union([9], range(2)); a -= HashSet[int]([1]); a ^= HashSet[int]([2, 8])
    tree = TreeSet[int](range(6))
    tree.intersection_update(range(5), [4, 3, 2]); tree.difference_update(a)
    tree.symmetric_difference_update([7])
    return same, tree

def case_sequences():
    v = same = Vec[float](range(5))
    v += [7]; v[1:3] = Vec[int]([9]); v[::2] = (1, 2, 3); del v[:1]
    d = alike = Deque[int]()
    d += v; d += d
    return same, alike
""",
    )


def test_loops_over_views_ranges_and_shuffles_are_native(sandbox):
    result = sandbox.compare(
        HEADER
        + """
import random

def work(n):
    table, total = HashMap[int, int](), 0
    for turn in range(n):
        v = Vec[int](range(turn + 1))
        random.shuffle(v)
        table[turn] = random.choice(v)
        for key, value in table.items():
            total += key * value + (value in table.keys())
        total += sum(table.values()) + len(dict(table))
    return total

random.seed(1)
print(work(30))
"""
    )
    assert (escapes(result), result.function("work")["status"]) == ([], "native")


def test_arrays_and_named_tuples_as_items(sandbox):
    result = compiled(
        sandbox,
        """
from typing import NamedTuple
from hasten import Array, check

class Pair(NamedTuple):
    a: int
    b: float

def case_short():
    v = Vec[Array[float, 2]](1)
    v.push([1, 2])
    return v, caught(lambda: v.push((1, 2, 3)))

def case_long():
    v = Vec[Array[float, 20]](1)
    v.push(range(20))
    return sum(v[0] + v[1]), len(v[0]), caught(lambda: v.push((1, 2)))

def case_named():
    return Vec[Pair](1), check[Pair](Pair(1, 2)), caught(lambda: check[Pair](Pair(1, None)))
""",
    )
    assert result.stdout.splitlines()[0].startswith("case_short (Vec([(0.0, 0.0), (1.0, 2.0)]), ")
    assert "(190.0, 20, " in result.stdout
    assert "Vec([Pair(a=0, b=0.0)])" in result.stdout and "value.b: expected float" in result.stdout


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the syntax of type parameters")
def test_type_statements_and_parameters_box_nothing(sandbox):
    result = sandbox.compare(
        HEADER
        + """
type Cost = float
type Item = tuple[Cost, int]

class Stack[T]:
    def __init__(self):
        self.items: Vec[T] = Vec[T]()

def first[K, T](values: Vec[T], count: int) -> Vec[T]:
    out = Vec[T]()
    for index in range(count):
        out.push(values[index])
    return out

def named[K, T]():
    return T

def work(n):
    heap, stack = Heap[Item](), Stack()
    for index in range(n):
        heap.push((index * 7 % 5, index))
        stack.items.push(heap.peek())
    return first(stack.items, 3)[2]

print(work(100), Vec[Item](1), named())
"""
    )
    assert [message for _, message in escapes(result) if not message.startswith("the cell")] == []
    assert [result.function(name)["status"] for name in ("work", "first")] == ["native"] * 2


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the syntax of type parameters")
def test_a_generic_function_keeps_its_own_type_parameters(sandbox):
    sandbox.compare(
        HEADER
        + """
import threading
scale, made = 3, []

def listed[K, T](count, start=[1], *, step=2):
    yield from (len(Vec[T]()) + start[0] + step * scale for _ in range(count))
    yield (lambda: T)(), K

def outer(n):
    def inner[T]():
        return T, n, Vec[T]()
    return inner

def shown[T](n):
    print(Vec[T]([n * scale]))

for _ in range(2):
    def again[T]():
        return T
    made.append(again)

print(list(listed(2)), outer(1)())
print([each() is each.__type_params__[0] for each in made], made[0]() is made[1]())
thread = threading.Thread(target=shown, args=(2,))
thread.start(); thread.join()
""",
        "--compile-all",
        "-O0",
    )


def test_collections_of_instances_box_nothing(sandbox):
    result = sandbox.compare(
        HEADER
        + """
Row = Vec[int]
Edge = tuple[int, float]

@dataclass(order=True)
class Point:
    x: i32
    y: "float"

@dataclass
class Node:
    weight: int
    children: "Vec[Node]" = field(default_factory=Vec["Node"])

def total(node: Node) -> int:
    return node.weight + sum(total(child) for child in node.children)

def shortest(graph: Vec[Vec[Edge]]) -> Vec[float]:
    best, queue = Vec[float]([1e9] * len(graph)), Heap[tuple[float, int]]([(0, 0)])
    while queue:
        distance, node = queue.pop()
        if distance < best[node]:
            best[node] = distance
            for other, length in graph[node]:
                queue.push((distance + length, other))
    return best

def main():
    points, groups, root = Vec[Point](2), defaultdict(Vec[int]), Node(1)
    points[1].x = -3
    groups["a"].push(2.5)
    root.children.extend([Node(2), Node(3)])
    graph = Vec[Vec[Edge]](50)
    for node in range(50):
        graph[node].extend([((node + 1) % 50, 2), (node * 3 % 50, 5)])
    print(points, Heap[Point](points).pop(), groups["a"], Row(2), total(root), root, sum(shortest(graph)))

main()
"""
    )
    assert escapes(result) == []
    assert [result.function(name)["status"] for name in ("shortest", "total")] == ["native"] * 2


def test_a_collection_that_python_sees_is_the_real_one(sandbox):
    compiled(
        sandbox,
        """
import pickle, threading

def case_escaped():
    v = Vec[float]([1])
    thread = threading.Thread(target=v.push, args=(2,))
    thread.start(); thread.join()
    v.push(3)
    return v, type(v).__name__, v == Vec[int]([1, 2, 3])

def case_copy_handed_over():
    tree = TreeMap[int, float]()
    tree[2] = 1
    return len(pickle.dumps(tree.copy())) > 0, list(pickle.dumps(list(tree.keys()))), tree

def case_iterator_handed_over():
    keys = TreeSet[int]([2, 1])
    return list(threading.Thread(args=(iter(keys),))._args[0])

def made(n):
    linked = LinkedList[float](range(n))
    linked.remove(1)
    return [linked, linked]

def case_returned_to_python():
    from concurrent.futures import ThreadPoolExecutor
    with ThreadPoolExecutor(1) as pool:
        a, b = pool.submit(made, 3).result()
    return a is b, a.push_back(7), a

class Three:
    def __index__(self):
        return 3

def case_count_and_slices():
    d, v = Deque[int]([1]), Vec[int](Three())
    v[slice(1)] = [4, 5]
    return v, caught(lambda: d[:1])

def case_view_handed_over():
    table = HashMap[int, int]()
    keys = threading.Thread(args=(table.keys(),))._args[0]
    table[1] = 2
    return keys

def case_unknown_type():
    return [Vec[kind](1) for kind in (int, float)]
""",
        may_box=True,
    )
