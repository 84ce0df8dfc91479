"""Native code reads and writes the instances, containers and buffers that Python owns, in place."""

import textwrap

# What a library has held is an object, whatever made it.
PREAMBLE = """
import types
def foreign(value):
    return types.SimpleNamespace(value=value).value
def show(function, *arguments):
    try:
        print(foreign(function)(*arguments))
    except Exception as error:
        print(type(error).__name__, error)
"""


def compare(sandbox, source, *flags):
    result = sandbox.compare(PREAMBLE + textwrap.dedent(source), *flags)
    assert result.status == 0, result.stderr
    return result


def signatures(result, name):
    entries = [entry for entry in result.report["functions"] if entry["name"] == name]
    return [instance["signature"] for entry in entries for instance in entry.get("instances", [])]


def test_an_attribute_is_found_wherever_it_has_moved(sandbox):
    result = compare(
        sandbox,
        """
        import collections, copy

        def total(items):
            result = 0
            for _ in range(3):
                for item in items:
                    result += item.x * 2 + 1
            return result

        def bump(items):
            for _ in range(3):
                for item in items:
                    item.x = item.x * 1.5 + 1
            return [item.x for item in items]

        def make(name, bases=(), **members):
            return type(name, bases, members)

        Plain, Slotted = make("Plain", x=7), make("Slotted", __slots__=("y", "x"))
        Child, Pair = make("Child", (Plain,)), collections.namedtuple("Pair", "w x")
        Listed, Lazy = make("Listed", (list,)), make("Lazy", __getattr__=lambda self, name: len(name))
        items = [Plain(), Slotted(), Child(), Listed(), Lazy(), Plain()]
        show(total, items)
        items[1].x, items[3].x = 2.5, 4
        show(total, [*items, Pair(1, 2)])
        show(total, [tuple.__new__(Pair, [1])])
        show(bump, [Pair(1, 2)])
        kept = items[1].x
        show(bump, items)
        print(kept, vars(items[0]))
        shared = copy.copy(items[2])
        show(bump, items)
        print(shared.x, vars(items[0]))
        items[2].__dict__ = {"x": 100}
        del items[5].x
        Plain.x = 9
        show(total, items)
        items[0].__class__ = make("Other", x=property(lambda self: -1))
        show(total, items)
        Plain.x = property(lambda self: 1000, lambda self, value: print("set", value))
        show(bump, items[2:])
        Slotted.__setattr__ = lambda self, name, value: print("refused", name)
        show(bump, items[1:2])
        Plain.__getattribute__ = lambda self, name: 0.5
        show(total, items)

        class Loud:
            def __del__(self):
                print("finalized", holder.x)
        def fill(holder, values):
            for value in values:
                holder.y = holder.x = value * 1.0 + 1 - 1
        holder = make("Holder")()
        holder.x = Loud()
        show(fill, holder, [1.5, float("nan"), 2.5])
        fresh = type(holder)()
        show(fill, fresh, [1])
        print(vars(holder), vars(fresh))
        """,
    )
    assert "python" not in {result.function(name)["status"] for name in ["total", "bump", "fill"]}


def test_a_method_or_property_is_called_directly_until_it_is_replaced(sandbox):
    result = compare(
        sandbox,
        """
        class Shape:
            def __init__(self, size):
                self._size = size
            def __del__(self):
                pass
            def area(self, scale=1):
                return self._size * scale

        class Box:
            def __init__(self, side):
                self._side = side
            def area(self, scale):
                return self.side * self.side * scale
            @property
            def side(self):
                return self._side
            @side.setter
            def side(self, value):
                self._side = 100 // value

        def total(shapes):
            result = 0
            for i in range(3):
                for shape in shapes:
                    result += shape.area(i) * 2 + shape.area(scale=2)
            return result

        def resize(box, count):
            for i in range(count):
                box.side = box.side - i * 3 + 1
            return box.side

        shapes = foreign([Shape(2), Box(3), Shape(2.5)])
        show(total, shapes)
        show(resize, shapes[1], 4)
        show(total, [types.SimpleNamespace(area=foreign(Shape).area)])
        shapes[0].area = lambda scale: -scale
        show(total, shapes)
        show(total, [type("Sub", (Box,), {"side": 10, "__init__": lambda self: None})()])
        show(total, [None])
        show(resize, Box(-1), 1)
        """,
    )
    assert any(text.startswith("(self: object, scale: int)") for text in signatures(result, "Shape.area"))
    assert any(text.startswith("(self: object, value: int") for text in signatures(result, "Box.side"))


def test_lists_and_dicts_change_in_place(sandbox):
    result = compare(
        sandbox,
        """
        import collections

        def halve(values):
            for i in range(-len(values), len(values)):
                values[i] = values[i] / 2 + 1
            return values

        def tally(keys, counts, seen):
            for key in keys:
                counts[key] = counts.get(key, 0) * 2 + 1
                seen.append(counts.get("a"))
            return counts, seen

        values = foreign([float(i) for i in range(3)] + [4, True] + [float("2")] * 2)
        kept = values[1]
        show(halve, values)
        print(kept)
        show(halve, (1.0, 2.0))
        show(tally, "abcab" * 3, {}, [])
        show(tally, "aba", collections.Counter("aa"), collections.deque(maxlen=2))
        show(tally, [[]], {}, [])
        show(tally, "a", {}, ())
        """,
        "--compile-all",
    )
    assert "python" not in {result.function(name)["status"] for name in ["halve", "tally"]}


def test_buffers_are_used_where_they_are(sandbox):
    result = compare(
        sandbox,
        """
        from array import array

        def mix(data: array, amount: int, hook):
            total = 0
            for i in range(-len(data), len(data)):
                data[i] = data[i] + data[i - 1 if i > 0 else 0] + amount
                hook()
            for item in data:
                total += item * 3
                hook()
            return total, data

        def fill(data: "memoryview[float]", value: float):
            for i in range(len(data) + (value == 0)):
                data[i] = value * i * 1.1
            return list(data), data[1:].tolist() if len(data) else None

        def checksum(data: bytearray):
            total = 0
            for byte in data:
                total = (total * 31 + byte) % 1000003
            return total

        def nothing():
            pass
        def after(count, action):
            calls = iter(range(count, -99, -1))
            return foreign(lambda: action() if next(calls) == 0 else None)

        for code in "bBhHiIlLqQfd":
            show(mix, array(code, [1, 2, 3]), 1, nothing)
            show(mix, array(code, [1, 2, 3]), -2**40, nothing)
        show(mix, array("q", [2**62, 2**62]), 0, nothing)
        show(mix, [1, 2.5], 1, nothing)
        for count in [0, 4, 7]:
            data = foreign(array("d", [1, 2, 3]))
            show(mix, data, 1, after(count, data.pop))
            data = foreign(array("d", [1, 2, 3]))
            show(mix, data, 1, after(count, lambda: data.extend([0.5] * 50)))
            view = memoryview(array("q", [1, 2, 3]))
            show(mix, view, 1, after(count, view.release))
        show(mix, view, 1, nothing)
        for value in [1.5, 1e39, 0.0]:
            show(fill, memoryview(array("f", [0] * 3)), value)
            show(fill, memoryview(bytearray(25))[1:].cast("d"), value)
        show(fill, memoryview(bytes(16)).cast("d"), 1.0)
        show(fill, memoryview(array("d", [0] * 6))[::2], 1.0)
        show(fill, memoryview(bytearray(32)).cast("d", (2, 2)), 1.0)
        data = foreign(bytearray(b"some bytes"))
        del data[:3]
        for source in [data, bytes(data), memoryview(data), bytearray()]:
            show(checksum, source)
        """,
    )
    assert any(text.startswith("(data: buffer['d']") for text in signatures(result, "mix"))
    assert any(text.startswith("(data: buffer['f']") for text in signatures(result, "fill"))
    assert "(data: buffer['B']) -> int" in signatures(result, "checksum")


def test_frozen_dataclasses_and_named_tuples_are_flattened(sandbox):
    result = compare(
        sandbox,
        """
        from dataclasses import dataclass
        from typing import NamedTuple

        @dataclass(frozen=True)
        class Step:
            size: float
            limit: int | None = None

        @dataclass
        class Counter:
            count: int

        class Point(NamedTuple):
            x: int
            y: float

        def walk(step: Step, start: Point, count: int):
            x, y = start
            for i in range(step.limit or count):
                y += step.size * i + x
            return y, repr(step), start

        def slide(step: Step, start: Point):
            total = start.y
            for i in range(start.x):
                total += step.size * i - 1
            return total

        def is_first(step: Step, steps):
            total = 0
            for i in range(10):
                total += step.size * i
            return step is steps[0], total

        def watch(counter: Counter, change):
            total = 0
            for i in range(5):
                total += counter.count * i + 1
                change()
            return total

        point = foreign(Point(1, 2.0))
        print(foreign(walk)(Step(0.5), point, 4)[2] is point)
        for step in [Step(0.5), Step(2, 3), Step(True), Step("a"), Step(float("nan"), 1), None]:
            show(walk, step, point, 4)
            show(slide, step, Point(3, 1))
        show(slide, type("Sub", (Step,), {"size": property(lambda self: 9, lambda *_: None)})(1.0), point)
        show(slide, Step(1.0), (1, 2.0))
        step = foreign(Step(1.5))
        show(is_first, step, [step])
        show(is_first, step, [Step(1.5)])
        counter = foreign(Counter(1))
        def change():
            counter.count += 1
        show(watch, counter, change)
        """,
    )
    assert any(text.startswith("(step: Step, start: Point)") for text in signatures(result, "slide"))
