"""Instances of plain classes behave as CPython's do, and are native unless Python can see them."""

import pytest

MODES = pytest.mark.parametrize("flags", [[], ["--stress-exits", "3"]], ids=["plain", "stress-exits"])

ATTEMPT = """
def attempt(action, *arguments):
    try:
        print(action(*arguments))
    except Exception as error:
        print(type(error).__name__, error)
"""


def boxed(result):
    """The classes whose instances were made as Python objects."""
    remarks = [remark["message"] for remark in result.report["remarks"] if remark["code"] == "boxed"]
    return {message.split()[1] for message in remarks if " instance " in message}


def compare(sandbox, source, *flags, escaping=()):
    result = sandbox.compare(source, "--compile-all", *flags)
    assert result.stats["native_entries"] > 0
    assert boxed(result) == set(escaping)
    return result


@MODES
def test_fields_methods_and_inheritance(sandbox, flags):
    source = """
class Shape:
    sides = 0
    def __init__(self, name):
        self.name = name
        self.__secret = len(name)
    def area(self):
        raise NotImplementedError("area")
    def describe(self, unit="cm"):
        return f"{self.name}: {self.area()} {unit}, {self.sides} sides, {self.__secret}"
    def chamfer(self):
        self.sides = 5
    @property
    def big(self):
        return self.area() > 10
    @staticmethod
    def twice(x):
        return 2 * x
    @classmethod
    def unit(cls):
        return cls(1)

class Square(Shape):
    sides = 4
    def __init__(self, side):
        super().__init__("square")
        self.side = side
    def area(self):
        return self.side * self.side

class Cube(Square):
    def area(self):
        return 6 * super().area()

class Circle(Shape):
    __slots__ = ("radius",)
    def __init__(self, radius):
        Shape.__init__(self, "circle")
        self.radius = radius
    def area(self):
        return 3.0 * self.radius**2

def main():
    shapes = [Square(3), Cube(2**40), Circle(1.5), Square.unit(), Cube.unit(), Circle(2).unit()]
    for shape in shapes:
        print(shape.describe(), shape.describe(unit="m"), shape.big, shape.twice(4), Shape.sides)
        print(isinstance(shape, Square), isinstance(shape, (Cube, Circle)), isinstance(shape, int))
        if isinstance(shape, Square):
            shape.side += 1
            shape.chamfer()
            print(shape.describe())
        try:
            print(shape.radius)
        except AttributeError as error:
            print(error)
    try:
        Shape("blob").describe()
    except NotImplementedError as error:
        print(repr(error))
    print(shapes[0] is shapes[0], shapes[0] is shapes[3], shapes[0] == shapes[3], shapes[1] != shapes[1])
    print(shapes[2] in shapes, Square(3) in shapes, shapes[0] == None, bool(shapes[0]), not shapes[1])
main()
"""
    compare(sandbox, source, *flags)


@MODES
def test_operators(sandbox, flags):
    source = """
class V:
    def __init__(self, x, y):
        self.x, self.y = x, y
    def __add__(self, other):
        if not isinstance(other, V):
            return NotImplemented
        return V(self.x + other.x, self.y + other.y)
    def __mul__(self, k):
        return V(self.x * k, self.y * k)
    def __rmul__(self, k):
        return V(k * self.x + 1, k * self.y)
    def __isub__(self, other):
        self.x -= other.x
        return self
    def __neg__(self):
        return V(-self.x, -self.y)
    def __eq__(self, other):
        return self.x == other.x and self.y == other.y
    def __lt__(self, other):
        return self.x < other.x
    def __len__(self):
        return abs(self.y)
    def __getitem__(self, i):
        return self.y if i else self.x
    def __setitem__(self, i, value):
        self.y = value
    def __contains__(self, value):
        return value - self.x

def main():
    a, b = V(1, 2), V(3, 0)
    alias = a
    for i in range(70):
        c = 2 * (a + b) * 3 + -b
        a += c
        alias -= b
    a[1] = 7
    print(a[0], a[1], alias.x, alias is a, a == b, a != b, a < b, a > b)
    print(len(a), bool(a), bool(b), 3 in b, 4 in b)
    vs = [V(i * 5 % 7, i) for i in range(7)]
    print(min(vs).y, max(vs).y, V(5, 1) in vs, vs.count(V(0, 0)), vs == vs[:])
    print(sorted(vs, key=lambda v: v.x)[2].y)
    vs.remove(V(5, 1))
    print(len(vs))
main()
"""
    compare(sandbox, source, *flags)


def test_equality_that_empties_the_list_being_searched(sandbox):
    source = """
class Spoiler:
    def __init__(self, home, answer):
        self.home, self.answer = home, answer
    def __eq__(self, other):
        self.home.clear()
        return self.answer

def fill(answer):
    home = []
    for i in range(40):
        home.append(Spoiler(home, answer))
    return home

def main():
    for answer in (False, True):
        print(Spoiler([], answer) in fill(answer), fill(answer).count(Spoiler([], answer)))
        print(fill(answer) == fill(answer))
    home = fill(True)
    home.remove(Spoiler([], True))
    print(len(home))
main()
"""
    compare(sandbox, source)


@pytest.mark.parametrize(
    "use",
    [
        "print(vars(p))",
        "print(ascii(p))",
        "print(p.__dict__, p.__class__.__name__)",
        "print(type(p).__name__, dir(p)[-1])",
        "print(p.get.__self__.x)",
        "del p.x; print(hasattr(p, 'x'))",
        "print([1] * p)",
        "print(p.get(1))",
        "print(p.z)",
        "print(list(p))",
    ],
)
def test_what_python_can_see_is_a_real_instance(sandbox, use):
    source = f"""
class P:
    def __init__(self, x):
        self.x = x
    def get(self):
        return self.x
    def __repr__(self):
        self.x += 1
        return f"P({{self.x}})"
def main():
    p = P(3)
    {use}
    print(p.get())
main()
"""
    compare(sandbox, source, escaping=["P"])


@pytest.mark.parametrize(
    "change",
    [
        "P.get = lambda self: 'patched'",
        "P.step = 5",
        "for k in [P]: k.step = 6",
        "setattr(P, 'st' + 'ep', 7)",
        "P.__len__ = lambda self: 0",
        "p.get = lambda: 'own'",
        "p.step = 2",
        "P.bump()",
        "P.add(P)",
        "kind = type(P()); kind.step = 8",
        "P.extra = 3; print(p.extra)",
        "import dataclasses; [make(P) for make in [dataclasses.dataclass]]; print(P() == P())",
    ],
)
def test_a_changed_class_is_seen(sandbox, change):
    source = f"""
class P:
    step = 1
    def get(self):
        return self.step
    {"@classmethod" if "bump" in change else "# an ordinary method"}
    def bump(self):
        self.step += 1
    def add(self):
        self.step += 10
def main():
    p = P()
    print(p.get(), bool(p))
    {change}
    print(p.get(), bool(p), P().get())
main()
"""
    assert sandbox.compare(source, "--compile-all").stats["native_entries"] > 0


def test_errors(sandbox):
    source = f"""{ATTEMPT}
class Slotted:
    __slots__ = ("a", "b")
class Odd:
    def __init__(self):
        return 1
class Bare:
    pass
class Late:
    def fill(self):
        self.value = None
class Reflected:
    def __radd__(self, other):
        return 1
class Wrong:
    def __bool__(self):
        return 1
    def __len__(self):
        return -1

def unset_slot():
    s = Slotted()
    s.a = 1
    return s.a, s.b
def no_slot():
    Slotted().c = 1
def late(fill):
    late = Late()
    if fill:
        late.fill()
    return late.value
def call_none():
    late = Late()
    late.fill()
    return late.value()
def through_none(flag):
    late = Late() if flag else None
    late.value = 1
    return late.value
for action in (unset_slot, no_slot, call_none, lambda: Odd(), lambda: Bare(1)):
    attempt(action)
def add_alike():
    return Reflected() + Reflected()
attempt(add_alike)
for flag in (True, False):
    attempt(late, flag)
    attempt(through_none, flag)
def wrong(length):
    return len(Wrong()) if length else bool(Wrong())
attempt(wrong, True)
attempt(wrong, False)
"""
    assert sandbox.compare(source, "--compile-all").stats["native_entries"] > 0


def test_objects_die_with_the_instance_that_holds_them(sandbox):
    source = """
class Noisy:
    def __init__(self, name):
        self.name = name
    def __del__(self):
        print("del", self.name)
class Box:
    def __init__(self, name):
        self.first = Noisy(name + "1")
        self.second = Noisy(name + "2")
def main():
    box = Box("a")
    print("made")
    box.first = None
    print("cleared")
    box = Box("b")
    print("rebound")
main()
print("end")
"""
    compare(sandbox, source)


@MODES
def test_cycles_are_collected_and_live_ones_kept(sandbox, flags):
    source = """
import resource
class Node:
    def __init__(self, value, parent):
        self.value = value
        self.parent = parent
        self.children = []
        self.ballast = [value] * 100
        if parent is not None:
            parent.children.append(self)

def grow(n):
    root = Node(n << 60, None)
    for i in range(10):
        Node(i, Node(i, root))
    return root

def total(node):
    below = sum(total(child) for child in node.children if child.parent is node)
    return node.value + node.ballast[-1] + below

def chain(n):
    head = None
    for i in range(n):
        link = Link()
        link.next = head
        head = link
    return head is None

class Link:
    pass

def churn_strings(n):
    for i in range(n):
        link = Link()
        link.text, link.next = "x" * (10000 + i % 7), link

def main():
    kept = [grow(i) for i in range(5)]
    for i in range(20000):
        kept[i % 2] = grow(i).children[3]
    churn_strings(40000)
    print([total(node) for node in kept], kept[0].parent.value, chain(500000))
main()
# Uncollected, the trees would take 400 MB, and so would the strings.
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 250_000)
"""
    assert compare(sandbox, source, *flags).function("grow")["status"] == "native"


def test_special_methods_of_builtins_are_the_real_ones(sandbox):
    source = f"""{ATTEMPT}
def main(xs):
    print(xs[0].__add__(2.0))
    attempt(lambda: [1].__getslice__(0, 1, None))
    first, *rest, last = xs
    print(first, rest, last)
    a, b, c, d, *rest = xs
main([1, 2, 3])
"""
    compare(sandbox, source)


def test_methods_that_python_could_call_do_not_box_the_programs_instances(sandbox):
    sandbox.write(
        "model.py",
        """
        class Point:
            def __init__(self, x):
                self.x = x
        class Particle:
            def __init__(self):
                self.place = Point(0.0)
        def make(x):
            return Point(x)
        """,
    )
    source = """
import model
def main():
    particle = model.Particle()
    for i in range(100):
        particle.place = model.make(particle.place.x + 0.5)
    print(particle.place.x)
main()
"""
    assert compare(sandbox, source).function("make")["status"] == "native"


def test_a_field_is_missing_until_the_initializer_sets_it(sandbox):
    source = """
class Base:
    def __init__(self, peek):
        self.a = 1.5
        if peek:
            self.look()
        self.b = 2.5
    def look(self):
        for which in range(5):
            try:
                print(self.a if which == 0 else self.b if which == 1 else self.c if which == 2 else
                      self.d if which == 3 else self.e)
            except AttributeError as error:
                print(error)
class Derived(Base):
    def __init__(self, peek, n):
        self.c = 7
        super().__init__(peek)
        try:
            self.d = 10 // n
        except ZeroDivisionError:
            pass
        for i in range(n):
            self.e = i + 1
class Early:
    def __init__(self):
        self.total += 1
def main():
    for thing in (Base(True), Derived(True, 0), Derived(False, 2)):
        thing.look()
    Early()
main()
"""
    result = sandbox.compare(source, "--compile-all", whole_stderr=False)
    assert result.stats["native_entries"] > 0
    assert not boxed(result)


def test_small_instances_that_never_change_are_not_allocated(sandbox):
    source = """
class Vec:
    def __init__(self, x, y):
        self.x = x
        self.y = y
def main():
    points = [Vec(i, 0.5) for i in range(1000)]
    total = Vec(0, 0.0)
    for point in points:
        total = Vec(total.x + point.x, total.y + point.y)
    CHANGE
    print(total.x, total.y, points[3].x)
main()
"""
    for change, allocates in ("pass", False), ("points[3].x = 7", True):
        compare(sandbox, source.replace("CHANGE", change))
        assert ("= struct(" in sandbox.hasten("emit", "ir", "main.py").stdout) == allocates
