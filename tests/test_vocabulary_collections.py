"""The collections: against the builtin containers on CPython, and compiled against that."""

import bisect
import copy
import heapq
import pickle
import random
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
    pairs = tree.items()
    return (next(pairs), next(pairs), len(tree), tree.floor(500), tree.higher(501),
            list(tree.between(890, 903)), tree.pop_min(), tree.pop_max(), tree.min(), sum(tree.values()),
            caught(lambda: tree.lower(0)))

def case_tree_set():
    words = TreeSet[str]("the quick brown fox".split())
    words.discard("fox")
    return words.ceiling("c"), list(reversed(words)), words.pop_max(), words, caught(TreeSet[int]().max)
""",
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

def case_unknown_type():
    return [Vec[kind](1) for kind in (int, float)]
""",
        may_box=True,
    )
