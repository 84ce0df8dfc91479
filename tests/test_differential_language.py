"""Every form of statement and expression, in functions that are really compiled."""

import sys

import pytest

SHOW = """
def show(function, *arguments):
    try:
        print(function.__name__, repr(function(*arguments)))
    except BaseException as error:
        print(function.__name__, repr(error), repr(error.__cause__), repr(error.__context__))
"""


@pytest.fixture
def check(sandbox):
    """Compiles all of a program, and asserts that no function was left out."""

    def check(source):
        path = sandbox.write("main.py", source)
        path.write_text(SHOW + path.read_text())
        result = sandbox.compare(["main.py"], "--compile-all")
        assert result.status == 0
        assert result.stats["native_entries"] > 0
        left = {
            entry["name"]
            for entry in result.report["functions"]
            if entry["status"] == "python" and not entry["name"].endswith("<lambda>")
        }
        assert not left
        return result

    return check


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is new in 3.12")
def test_type_parameters(check):
    check("""
        type Plain = list[Later]; type Same = 1; type Same = 2
        type Pair[A, *Bs, **P] = tuple[A, *Bs]
        Later = int
        def mark(function):
            return function
        @mark
        def first[T: Later](items: list[T], default: T = 0, *, step=[1]) -> T:
            "Documented."
            return items[0] if items else default + step[0]
        def total[T](items: list[T]):
            return sum(items)
        def own[T: (int, str)](*, k=3):
            return T, k
        class Box[T](list[T]):
            type Inner = Box[T]
            def get[U](self, other: U) -> T:
                return T, U, super().__len__()
        def local(bound):
            type Lazy = bound
            def inner[T: bound](x: T):
                return x, bound
            class Made[T]:
                value = bound
            bound = str
            return Lazy.__value__, inner.__type_params__[0].__bound__, inner(1), Made.value, Made.__qualname__
        def broken():
            def inner[T](x: missing): pass
        print(Plain.__value__, Plain.__module__, Same.__value__, Pair.__type_params__, Pair.__module__)
        print(first([]), first([2]), first.__annotations__, first.__doc__, first.__kwdefaults__)
        print(first.__type_params__[0].__bound__, first.__annotations__["return"] is first.__type_params__[0])
        print(total([1, 2, 3]), total.__qualname__, own(), own.__type_params__[0].__constraints__)
        print(Box().get(1), Box.Inner.__value__, Box.__orig_bases__, Box.__module__)
        show(local, int)
        show(broken)
    """)


def test_scopes_and_definitions(check):
    check("""
        def counter(start):
            def step(by=1, *more, scale=2, **named):
                nonlocal start
                start += by * scale + sum(more) + len(named)
                return start
            return step(), step(2, 3, 4), step(scale=1, a=1, b=2), step(*[1, 2], **{"scale": 3}), start
        def late():
            made = [lambda: i for i in range(3)] + [lambda i=i: i for i in range(3)]
            return [f() for f in made]
        def unbound_cell():
            def read():
                return x
            show(read)
            x = 1
            show(read)
            del x
            show(read)
            return x
        def unbound_local(flag):
            if flag:
                y = 1
            del y
            return y
        def classes(n):
            class Meta(type):
                def __new__(cls, name, bases, space, **extra):
                    return super().__new__(cls, name, bases, space | extra)
            class Base:
                __hidden = n
                def get(self, __k=1):
                    return self.__hidden + __k
            class Derived(*[Base], metaclass=Meta, tag=n * 2):
                doubled = [n * i for i in range(3)]
                def get(self):
                    return super().get() + 1, __class__.__qualname__
            n += 1
            return Derived().get(), Derived.tag, Derived.doubled
        def decorators():
            order = []
            def tag(label):
                order.append(label)
                def apply(function):
                    order.append(label.upper())
                    return lambda *a: (label, function(*a))
                return apply
            @tag("a")
            @tag("b")
            def body(x: order.append("x") = order.append("default")) -> order.append("r"):
                return x
            return body(1), order
        def shared_default(x, seen=[]):
            seen.append(x)
            return seen
        def defaults():
            return shared_default(1), shared_default(2), shared_default(3, [0]), shared_default.__defaults__
        def signature(a, b=2, /, c=3, *d, e, f=6, **g):
            return a, b, c, d, e, f, g
        def calls(k):
            if k == 0: return signature(1, e=5), signature(1, 2, 3, 4, 5, e=0, a=9, b=8)
            if k == 1: return signature()
            if k == 2: return signature(1, 2, 3, c=4, e=1)
            if k == 3: return signature(*1)
            if k == 4: return signature(1, **{"e": 1}, e=2)
            if k == 5: return signature(1, **{1: 2})
            if k == 6: return signature(*"ab", *[3], 4, **{"e": 1}, **{"z": 2})
            if k == 7: return signature(1, *2, e=1)
            return signature(1, **[])
        def walrus(items):
            squares = [last := x * x for x in items if (odd := x % 2)]
            found = any((hit := x) > 2 for x in items)
            while (n := len(items)) > 1:
                items = items[1:]
            return squares, last, odd, found, hit, n
        def shadowing(x):
            inner = [x for x in range(x)], {x: [x + y for y in range(x)] for x in range(3)}, {x for x in "a"}
            return x, inner
        def recursive_closure(n):
            def even(k): return k == 0 or odd(k - 1)
            def odd(k): return k != 0 and even(k - 1)
            return even(n), odd(n)
        def own_names():
            def inner(): "text"
            inner.extra = [1]
            inner.extra.append(2)
            return inner.__qualname__, inner.__doc__, inner.__module__, inner.extra, (lambda: 0).__qualname__
        show(counter, 1); show(late); show(unbound_cell); show(classes, 5); show(decorators); show(defaults)
        show(unbound_local, True); show(unbound_local, False)
        for k in range(9):
            show(calls, k)
        print(walrus([1, 2, 3, 4]), shadowing(2), recursive_closure(9), own_names())
        show(walrus, [])
    """)


def test_expressions_and_assignment(check):
    check("""
        log = []
        def t(x):
            log.append(x)
            return x
        class Any:
            def __getitem__(self, key): return t(key)
            def __setitem__(self, key, value): t((key, value))
            def __delitem__(self, key): t(("del", key))
            def __format__(self, spec): return f"<{spec}>"
            def __repr__(self): return "Añy"
            def __bool__(self): return t("bool") == "bool"
            def __lt__(self, other): return self
        def order():
            a = Any()
            a[t(1)], a[t(2):t(3)] = b = t(4), t(5)
            a[t(6), ..., ::2] += (t(7),)
            del a[1], (a[2:], a[::3])
            d = {t("k"): t("v"), **{t(8): t(9)}, t(10): t(11)}
            c = {t(i): t(-i) for i in (1, 2)}
            return b, d, c, t(1) < t(2) > t(3) < t(4), a < 1 < 2, a and 0 or a, not (a or a), log
        def strings(x, w):
            a = Any()
            return f"{x!r:>{w}}|{x:{w}.{w}}|{a:{w}x}|{a!a}|{a!s:^9}|{x=}|{{}}{w:#06x}{[w]}{(w, x)}{None}"
        def unpacking(k):
            if k == 0:
                a, (b, *c), *d, e = 1, "xyz", 3, 4, 5
                [f, g] = g, f = {1: 2, 3: 4}
                return a, b, c, d, e, f, g, (*c, *d), [*"ab", 1], {*d}
            if k == 1: a, b = 1, 2, 3
            if k == 2: a, b = [1]
            if k == 3: a, *b, c = "x"
            if k == 4: a, b = None
            if k == 5: a, b = range(9)
            if k == 6: return [*k]
            if k == 7: return {**[1]}
            if k == 8: () = [k]
            for a, b in [(1, 2), (3,)]:
                pass
        def aliasing():
            a = b = [0, 1, 2]
            i = 0
            i, a[i] = 1, 9
            a[0], a[a[0]] = 2, 7
            a += [4]
            a = a + [5]
            b *= 2
            c = (b, 1)
            try:
                c[0] += [6]
            except TypeError as error:
                return a, b, c, a is b, c[0] is b, str(error)
        def loops(n):
            out = []
            for i in range(n):
                for j in range(n):
                    if j > i: break
                    if j == 1: continue
                    out.append((i, j))
                else:
                    out.append("else")
                    continue
                i = 100
            while n:
                n -= 1
            else:
                out.append(n)
            items = [1, 2, 3]
            for x in items:
                if x < 3: items.append(x + 5)
            holder = Any()
            for holder.field in "ab": pass
            return out, i, items, holder.field
        def annotated():
            x: int
            y: t("never") = 2
            (z): int = 3
            Any()[t("evaluated")]: int
            assert y, t("never")
            assert not z, ("why", [z])
        show(order); print(strings(1.5, 6), aliasing(), loops(3)); show(strings, 1, 2); show(annotated)
        print(log[-1])
        for k in range(10):
            show(unpacking, k)
        show(loops, 0)
    """)


def test_exceptions_and_context_managers(check):
    check("""
        import sys
        class Manager:
            def __init__(self, name, swallow=False, fail=""):
                self.name, self.swallow, self.fail = name, swallow, fail
            def __enter__(self):
                print("enter", self.name)
                if self.fail == "enter": raise OSError(self.name)
                return self.name, 1
            def __exit__(self, kind, error, trace):
                print("exit", self.name, kind, trace and trace.tb_lineno, repr(sys.exception()))
                if self.fail == "exit": raise OSError(self.name)
                return self.swallow
        def managers(k):
            total = [0]
            for i in range(3):
                with Manager("a", k == 1) as (name, one), Manager("b", fail=["", "", "enter", "exit"][k % 4]):
                    total[0] += one
                    if i == 0: continue
                    if k == 4: return total
                    if k == 8: break
                    total[i] += 1
            return total
        def not_a_manager():
            with 3: pass
        def finals(k):
            for i in range(2):
                try:
                    try:
                        if k == 0: return [i]
                        if k < 4: return 1 // (k - k)
                    finally:
                        print("inner", repr(sys.exception()))
                        if k == 1: continue
                        if k == 2: return "replaced"
                except ZeroDivisionError as error:
                    raise KeyError(k) from (None if i else error)
                else:
                    if k == 4: raise
                    if k == 5: raise 5
                    if k == 6: raise ValueError from 6
                    if k == 7: raise ValueError
                finally:
                    print("outer", i)
            return error
        def nested():
            try:
                [][0]
            except IndexError:
                try:
                    int("x")
                except (KeyError, ValueError) as inner:
                    print(repr(inner.__context__))
                reraise()
        def reraise():
            raise
        def bad_clause():
            try: 1 / 0
            except 3: pass
        def partial_state():
            x, items = 1, []
            try:
                for x in range(5):
                    items.append(10 // (3 - x))
                x = "done"
            except ArithmeticError:
                return x, items
        def groups(k):
            seen = []
            try:
                if k == 0: raise ValueError(1)
                raise ExceptionGroup("g", [ValueError(1), ExceptionGroup("h", [KeyError(2), OSError(3)])])
            except* ValueError as group:
                seen.append(repr(group))
                if k == 2: raise
            except* KeyError:
                if k == 3: raise TypeError(k)
            except* (OSError if k != 4 else ExceptionGroup):
                seen.append(repr(sys.exception()))
            finally:
                print(seen)
        def stop_in_generator():
            return sum(next(iter([])) for _ in range(2))
        for k in (0, 1, 2, 3, 4, 8): show(managers, k)
        for k in range(9): show(finals, k)
        for k in range(5): show(groups, k)
        for f in not_a_manager, nested, bad_clause, partial_state, stop_in_generator: show(f)
        print(sys.exception())
    """)


def test_match(check):
    check("""
        import collections, enum
        class Point:
            __match_args__ = ("x", "y")
            def __init__(self, x, y): self.x, self.y = x, y
        class Color(enum.IntEnum):
            RED = 7
        def kind(subject):
            match subject:
                case None | True: return "singleton"
                case 0 | -1.5 | 2 + 3j | "a" | b"a" as literal: return "literal", literal
                case Color.RED: return "red"
                case []: return "empty"
                case [x] if x: return "one", x
                case [1, *rest, 9] | (2, *rest): return "rest", rest
                case [[a, b], *_]: return "nested", a, b
                case {"k": int(v) | str(v), **others}: return "mapping", v, others
                case {}: return "other mapping"
                case Point(0, y=0): return "origin"
                case Point(x, y) if x == y: return "diagonal", x
                case Point(_, _, _): return "never"
                case float() | bool(): return "float or bool"
                case str(text) | bytes(text): return text
                case _: return "other"
        for subject in [None, True, False, 1, 0.0, -1.5, 2 + 3j, "a", "ab", b"ab", 7, [], (0,), [3], [1, 9],
                        range(2, 5), collections.deque([(1, 2)]), {"k": 1, "z": 2}, {"k": []}, 2.5,
                        Point(0, 0), Point(2, 2), Point(1, 2), bytearray(b"x")]:
            show(kind, subject)
        print(kind(None), kind(0), kind(7), kind([]), kind([4]), kind((2, 3)), kind([1, 5, 6, 9]), kind("q"))
        print(kind([[1, 2], [3]]), kind(((1, 2), 3)), kind(2.5), kind(False), kind(bytearray(2)))
    """)


def test_an_object_argument_regains_its_type_by_a_test(sandbox):
    source = """
        import argparse, fractions
        class Three:
            def __index__(self): return 3
            def __rmul__(self, other): return "repeated"
        def table(n, scale: float):
            rows = [0] * n
            for i in range(n):
                rows = [i * scale]
            return rows
        options = argparse.Namespace(size=5, scale=0.5, odd=Three(), exact=fractions.Fraction(1, 3))
        print(table(options.size, options.scale), table(options.odd, options.scale), table(4, options.exact))
    """
    instances = sandbox.compare(source, "--compile-all").function("table")["instances"]
    assert "(n: int, scale: float) -> list[float | int]" in [
        instance["signature"].replace("int | float", "float | int") for instance in instances
    ]


def test_lambdas_that_share_a_line_keep_their_own_code(sandbox):
    source = """
        total = 0
        for i in range(1000): total += i * i
        steps = [lambda s: s + 1, lambda s: s + 2]
        print(total, [list(map(step, [1])) for step in steps])
    """
    assert sandbox.compare(source).stats["native_entries"] == 1
