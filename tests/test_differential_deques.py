"""collections.deque and array.array."""

import math

from operations import Program, escapes

LISTS = [[], [5], [1, 2, 1], [3, 1, 2, 1, 2**70, 0, 7, 8]]
INDEXES = [0, 1, 2, 6, 8, -1, -3, -9, 2**63]


def on(start, operations):
    """Each operation's result is shown with the container."""
    lines = []
    for line in operations.strip().splitlines():
        *statements, result = line.strip().split("; ")
        lines.append("; ".join([start, *statements, f"({result}), d"]))
    return lines


def test_deque_operations(sandbox):
    program = Program("from collections import deque")
    program.apply(
        on(
            "d = deque(a, n)",
            """
            len(d), not d, d.maxlen, d.copy(), list(reversed(d)), isinstance(d, deque), sum(d)
            d.append(4), d.appendleft(5), d.pop(), d.popleft(), d.pop()
            d.extend(d), d.extendleft(range(3)), d.extend(x + 1 for x in a), d.reverse()
            d += a; d + d, d * 2, d.clear()
            d == deque(a), d < deque(reversed(a)), d != a
            [d.append(x) for x in d]
            [d.rotate() for x in reversed(d)]
            x, *rest = d; x, rest
            """,
        ),
        a=LISTS,
        n=[None, -1, 0, 1, 3],
    )
    program.apply(
        on(
            "d = deque(a, 8); d.rotate(2)",
            """
            d[i] = d[-1]; d[i]
            del d[i]; 0
            d.insert(i, 9)
            d.rotate(i)
            i in d, d.count(i), d.index(1, i), d.index(1, 0, i)
            d.remove(i)
            d *= i % 5 - 1; 0
            """,
        ),
        a=LISTS,
        i=INDEXES,
    )
    program.check(sandbox, stress=False)


def test_random_changes_to_a_deque(sandbox):
    result = sandbox.compare(
        """
        import random
        from collections import deque
        class Node:
            def __init__(self, name, owner):
                self.name, self.owner = name, owner
        def change(d, item):
            choice, index = random.randrange(12), random.randint(-len(d) - 1, len(d))
            if choice < 3: d.append(item)
            elif choice < 5: d.appendleft(item)
            elif choice == 5: d.pop()
            elif choice == 6: d.popleft()
            elif choice == 7: d.rotate(index * 2)
            elif choice == 8: d.insert(index, item)
            elif choice == 9: del d[index]
            elif choice == 10: d[index] = item
            elif index == 0: d.reverse()
        def run(limit):
            d, digest = deque(maxlen=limit), 0
            for step in range(600):
                try:
                    change(d, Node(str(step), d))
                except IndexError as error:
                    digest += len(str(error))
                for node in d:
                    digest = (digest * 31 + int(node.name)) % 1000003
            return digest, len(d)
        random.seed(5)
        print([run(limit) for limit in [None, 1, 7, 8, 9, 16] * 8])
        """
    )
    assert not escapes(result)


def test_a_deque_that_escapes(sandbox):
    sandbox.compare(
        """
        import pickle
        from array import array
        from collections import deque
        def make(n):
            d = deque([[i] for i in range(n)], maxlen=3)
            d.append(d[0])
            return d, array("h", range(n))
        def main():
            d, a = make(5)
            print(len(pickle.dumps(d)), d[0] is d[1], bytes(memoryview(a)))
            match deque("ab"):
                case [first, second]:
                    print(first, second)
            native = array("h", [7, 8, 9])
            native[:2] = a
            print(native)
            nested = deque()
            nested.append(nested)
            print(nested)
        main()
        """,
        "--compile-all",
    )


def test_array_operations(sandbox):
    program = Program("from array import array")
    ints = [-(2**63) - 1, -(2**63), -129, -128, -1, 255, 256, 2**16, 2**31, 2**32, 2**63, 2**64 - 1, 2**64]
    program.apply([f"array({code!r}, [x])" for code in "bBhHiIlLqQfd"], x=ints)
    program.apply([f"array({code!r}, (x, True)).tolist()" for code in "fd"], x=[0.1, 1e300, -0.0, math.nan])
    program.apply(["~array('i', [x])", "~array('d', [x])"], x=[None, "1", 0.5])
    program.apply(
        on(
            "d = array('i', a)",
            """
            d[i] = d[-1] + 1; d[i], len(d), d.typecode
            del d[i]; d.pop(i)
            d.insert(i, 9), d.append(i), d.reverse(), list(reversed(d))
            i in d, d.count(i), d.index(1, i), d.remove(i)
            d[:i] = d[::2]; d[i::-2], d == d[:], d != a
            d[::2] = d[:i]; 0
            d *= i % 3; d += d; d + d * 2, d.extend(a), d.fromlist([1, i])
            """,
        ),
        a=LISTS[:3],
        i=INDEXES,
    )
    program.apply(
        ["~d = array('H', bytes(n)); d.frombytes(b'ab'); d.tobytes(), d.itemsize, sum(d)"], n=[0, 3, 4]
    )
    program.check(sandbox, stress=False)


def test_which_changes_end_a_loop_over_a_deque(sandbox):
    changes = [
        "d.reverse()",
        "d.rotate(0)",
        "d.rotate(1)",
        "d.rotate(len(d))",
        "d.extend(d[0] for _ in range(0))",
    ]
    changes += ["d[0] = 7", "del d[0]", "d.clear()", "d.remove(d[0])", "d.insert(1, 7)", "d.append(d.pop())"]
    source = "from collections import deque\n"
    for number, change in enumerate(changes):
        source += f"""
def walk{number}(size):
    d, seen = deque(range(size)), []
    try:
        for item in d:
            seen.append(item)
            {change}
    except RuntimeError:
        seen.append(-1)
    return seen
print([walk{number}(size) for size in range(5)])
"""
    result = sandbox.compare(source)
    assert not escapes(result)
