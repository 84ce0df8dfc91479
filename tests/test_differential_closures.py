"""Captured variables, functions as values and decorators."""

from cases import check_cases


def test_captured_variables(sandbox):
    check_cases(
        sandbox,
        """
        def case_late_binding():
            fs = []
            for i in range(3):
                j = i * 2
                fs.append(lambda: (i, j))
            return [f() for f in fs]

        def case_deleted():
            x = 1
            def f():
                return x
            a = f()
            del x
            try:
                f()
            except NameError as e:
                print(e)
            try:
                x
            except NameError as e:
                print(type(e), e)
            x = 2.5
            return (a, f())

        def case_deleted_before_capture():
            x = 1
            del x
            def f():
                return x
            try:
                return f()
            except NameError as e:
                return str(e)

        def maybe(c):
            if c:
                x = 1
            def f():
                return x
            try:
                return f()
            except NameError as e:
                return str(e)

        def case_sometimes_bound():
            return (maybe(True), maybe(False))

        def case_name_of_a_handler():
            try:
                1 / 0
            except ZeroDivisionError as e:
                f = lambda: e
            try:
                return f()
            except NameError as n:
                return str(n)

        def case_recursion_after_rebinding():
            def f(n):
                return 0 if n == 0 else 1 + f(n - 1)
            g = f
            def f(n):
                return 100
            return g(3)

        def case_recursion_from_inside():
            def f(n):
                def h():
                    return f(n - 1) + n
                return h() if n else sum((1 for _ in [f]))
            return f(3)

        def case_passed_to_itself():
            def f(n, g=None):
                return n if g is None else g(n + 1) + f(n)
            return f(1, f)

        def case_mutual_recursion():
            def even(n):
                return n == 0 or odd(n - 1)
            def odd(n):
                return n != 0 and even(n - 1)
            return (even(10), odd(7))

        def case_nonlocal_two_levels_down():
            x = 0
            def a():
                def b():
                    nonlocal x
                    x += 1.5
                b()
                return x
            return (x + a() + x, x)

        def case_nonlocal_deleted():
            x = 0
            def a():
                nonlocal x
                del x
            a()
            try:
                a()
            except NameError as e:
                print(e)
            try:
                return x
            except NameError as e:
                return str(e)

        def case_changed_after_a_test():
            x = 5
            def clear():
                nonlocal x
                x = None
            if x is not None:
                clear()
                try:
                    return x + 1
                except TypeError as e:
                    return str(e)

        def case_walrus():
            last = -1
            f = lambda: last
            a = [(last := i) for i in range(3)]
            b = f()
            s = sum(((last := (i * 2)) for i in range(4)))
            c = f()
            g = ((last := i) for i in range(9, 12))
            next(g)
            return (a, b, s, c, f(), last)

        def case_comprehension_scopes():
            out = []
            for r in range(2):
                out.append([lambda: i + r for i in range(r + 2)])
            i = 50
            g = lambda: i
            z = [i for i in range(3)]
            return ([[f() for f in fs] for fs in out], g(), z)

        def case_nested_comprehension_scopes():
            fs = [lambda: (i, j) for i in range(2) for j in range(i + 1)]
            d = {k: lambda: k for k in "ab"}
            h = list((lambda: k for k in range(3)))
            e = [f() for f in (lambda: k for k in range(3))]
            return ([f() for f in fs], d["a"](), [f() for f in h], e)

        def case_changed_within_an_expression():
            k = 1
            def bump():
                nonlocal k
                k += 1
                return k
            return (sum((k * bump() + k for _ in range(3))), [k + bump() for _ in range(2)])

        def case_rebound_in_a_handler():
            x = 1
            try:
                f = lambda: x
                int("z")
            except ValueError:
                x = 2
            return f()

        def case_bound_by_a_pattern():
            a = 0
            f = lambda: a
            match (4, 5):
                case [a, 6]:
                    pass
                case [_, a]:
                    pass
            return f()
        """,
        "--stress-exits",
        "3",
    )


def test_functions_as_values(sandbox):
    check_cases(
        sandbox,
        """
        import functools

        def case_mutable_default():
            def mk():
                def f(x, acc=[]):
                    acc.append(x)
                    return len(acc)
                return f
            a, b = (mk(), mk())
            return (a(1), a(1), b(1), a(1, []))

        def compose(f, g):
            return lambda x: f(g(x))

        def case_compose():
            f = lambda x: x
            for i in range(20):
                f = compose(f, lambda x, i=i: x + i)
            return (f(0), compose(str, abs)(-3), compose(len, str)(1234))

        def case_church_numerals():
            zero = lambda f: lambda x: x
            succ = lambda n: lambda f: lambda x: f(n(f)(x))
            mul = lambda m: lambda n: lambda f: m(n(f))
            two = succ(succ(zero))
            three = succ(two)
            Y = lambda f: (lambda x: f(lambda v: x(x)(v)))(lambda x: f(lambda v: x(x)(v)))
            return (
                mul(two)(three)(lambda x: x + 1)(0),
                three(two)(lambda s: s + "a")(""),
                Y(lambda r: lambda n: 1 if n < 2 else n * r(n - 1))(25),
            )

        def memo(f):
            table = {}
            @functools.wraps(f)
            def wrapper(*args):
                if args not in table:
                    table[args] = f(*args)
                return table[args]
            return wrapper

        @memo
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)

        @memo
        def paths(a, b):
            return 1 if a == 0 or b == 0 else paths(a - 1, b) + paths(a, b - 1)

        def case_memoizing_decorator():
            return (fib(90), paths(9, 9))

        def case_called_by_builtins():
            calls = 0
            def key(x):
                nonlocal calls
                calls += 1
                return -x
            return (
                sorted([1, 3, 2], key=key),
                max([1, 2], key=key),
                functools.reduce(lambda a, b: a + b + calls, [1, 2, 3]),
                functools.partial(key, 4)(),
                calls,
            )
        """,
    )


def test_closures_that_python_sees(sandbox):
    check_cases(
        sandbox,
        """
        import functools, operator

        def case_defined_in_a_loop():
            fs = []
            for k in range(3):
                def f(n, k=k):
                    return k if n == 0 else f(n - 1)
                fs.append(f)
            return ([g(1) for g in fs], [g(0) for g in fs])

        def counter(n=0):
            def inc(by=1, *, scale=1):
                nonlocal n
                n += by * scale
                return n
            def get():
                return n
            return (inc, get)

        def case_shared_cell():
            a, b = counter()
            c, d = counter(10)
            return (a(), a(2, scale=3), c(by=4), b(), d(), a is c, a is a, a == c, a != b)

        def case_missing_argument():
            def f(a, b=1):
                return a
            try:
                f()
            except TypeError as e:
                print(e)
            return f(1)

        def times(n):
            def deco(f):
                def w(*a, **k):
                    return [f(*a, **k) for _ in range(n)]
                return w
            return deco

        @times(2)
        def kw(a, b=2, *r, c=3, **o):
            return (a, b, r, c, len(o))

        def case_forwarded_keywords():
            return (kw(1), kw(1, 5, 6, c=1), kw(a=4, z=1))

        def grow(*a):
            return len(a) if len(a) > 40 else grow(*a, 1)

        def nest(n, *a):
            return a if n == 0 else nest(n - 1, a)

        def case_growing_arguments():
            return (grow(), nest(4))

        def mut(**k):
            k["z"] = 1
            return list(k)

        def case_keywords_are_copied():
            d = {"a": 1}
            e = {}
            return (mut(**d), mut(**e), len(d), len(e), mut(b=1, **d))

        def one(x):
            return x + 1

        def two(x):
            return x * 2.0

        def case_table_of_functions():
            k = 3
            T = {"a": one, "b": two, "c": lambda x: x + k, "d": abs, "e": operator.neg, "f": str}
            s = {one, two, one}
            return (
                [T[c](2) for c in "abcdef"],
                len(s),
                T["a"] is one,
                T["b"] == one,
                one in [two, one],
                [one, two].index(two),
            )

        def case_closure_keys():
            fs = [(lambda i: lambda: i)(i) for i in range(3)]
            d = {f: f() for f in fs}
            fs.remove(fs[1])
            return [d[f] for f in fs]

        def case_attributes():
            def f():
                f.calls += 1
                return f.calls
            f.calls = 0
            return (f(), f(), f.__name__, f.__qualname__)

        def case_wraps_name():
            def d(f):
                @functools.wraps(f)
                def w():
                    return f.__name__
                return w
            @d
            def g():
                "doc"
            return (g(), g.__name__, g.__doc__, g.__wrapped__())

        def case_class_in_a_function():
            x = 1
            class A:
                y = x
                def m(self):
                    return x
            x = 2
            return (A.y, A().m())

        def case_defined_in_finally():
            fs = []
            for i in range(2):
                try:
                    if i:
                        continue
                finally:
                    def f(n):
                        return i if n == 0 else f(n - 1)
                    fs.append(f)
            return [g(1) for g in fs]
        """,
        may_box=True,
    )


def test_a_loop_variable_that_is_captured_has_a_native_cell(sandbox):
    source = """
        def firsts(limits, numbers):
            found, late = [], []
            for limit in limits:
                found.append(next((n for n in numbers if n > limit), -1))
                late.append(lambda: limit)
            return sum(found) + sum(each() for each in late)
        print(firsts([1, 5, 9], [2, 4, 8]))
        """
    assert sandbox.compare(source, "--compile-all").function("firsts")["status"] == "native"
