"""Generators, and iterators that are kept in variables."""

from cases import check_cases


def test_generator_protocol(sandbox):
    check_cases(
        sandbox,
        """
        from collections import deque

        def ret(n):
            for i in range(n):
                yield i
            return "r"

        def stop_value(g):
            try:
                next(g)
            except StopIteration as e:
                return (e.value, e.args)

        def case_result_is_gone_after_a_loop():
            g = ret(2)
            for _ in g:
                pass
            return stop_value(g)

        def case_result_is_gone_after_a_default():
            g = ret(0)
            next(g, None)
            try:
                g.send(None)
            except StopIteration as e:
                return e.args

        def tup():
            yield 1
            return (1, 2)

        def case_tuple_as_result():
            g = tup()
            next(g)
            return (stop_value(g), stop_value(g))

        def catcher():
            for i in range(3):
                try:
                    yield i
                except KeyError:
                    yield (-1)

        def case_throw():
            g = catcher()
            out = [next(g), g.throw(KeyError("a")), next(g)]
            try:
                g.throw(ValueError("v"))
            except ValueError as e:
                print(repr(e), e.__context__)
            return (out, next(g, "end"))

        def plain(n):
            while n:
                n -= 1
                yield n

        def case_throw_before_the_start():
            g = plain(3)
            try:
                g.throw(KeyError)
            except KeyError:
                pass
            return list(g)

        def case_throw_stop_iteration():
            g = plain(3)
            next(g)
            try:
                g.throw(StopIteration)
            except Exception as e:
                return (repr(e), repr(e.__cause__))

        def case_throw_generator_exit():
            g = plain(3)
            next(g)
            try:
                g.throw(GeneratorExit)
            except GeneratorExit as e:
                return (repr(e), list(g))

        def case_throw_of_no_exception():
            g = plain(3)
            next(g)
            try:
                g.throw(5)
            except TypeError as e:
                return (str(e), list(g))

        def case_throw_context():
            g = plain(3)
            next(g)
            try:
                1 / 0
            except ZeroDivisionError:
                try:
                    g.throw(KeyError("k"))
                except KeyError as e:
                    return repr(e.__context__)

        def case_send_before_the_start():
            g = plain(2)
            try:
                g.send(1)
            except TypeError as e:
                print(e)
            return list(g)

        def case_close():
            g = plain(3)
            g.close()
            h = plain(3)
            next(h)
            h.close()
            h.close()
            return (list(g), list(h))

        def raises_ctx():
            yield 1
            raise KeyError("g")

        def case_context_of_an_error():
            g = raises_ctx()
            next(g)
            try:
                1 / 0
            except ZeroDivisionError:
                try:
                    next(g)
                except KeyError as e:
                    return (repr(e.__context__), list(g))

        def selfdel(n):
            if n:
                r = yield from selfdel(n - 1)
                yield r
                return r + n
            return 0

        def case_recursive_delegation():
            return list(selfdel(5))

        def case_too_deep():
            try:
                return sum(selfdel(5000))
            except RecursionError:
                return "deep"

        def case_round_robin():
            q = deque([plain(2), ret(3), catcher()])
            out = []
            while q:
                g = q.popleft()
                try:
                    out.append(next(g))
                except StopIteration as e:
                    out.append(e.value)
                else:
                    q.append(g)
            return out

        def case_unpack():
            g = plain(5)
            try:
                a, b = g
            except ValueError as e:
                print(e)
            a, *r = g
            return (a, r)
        """,
        "--stress-exits",
        "3",
    )


def test_what_changes_during_a_yield(sandbox):
    check_cases(
        sandbox,
        """
        def two():
            a = [1]
            b = a
            yield a
            b.append(2)
            if len(a) > 1:
                yield a

        def case_list():
            g = two()
            x = next(g)
            x.append(7)
            return next(g)

        GL = 1

        def reads():
            while True:
                if GL is not None:
                    yield 0
                    yield GL

        def case_global():
            global GL
            g = reads()
            next(g)
            GL = None
            return next(g)

        def bounds(xs):
            if len(xs) > 2:
                yield 0
                yield xs[2]

        def case_length():
            xs = [1, 2, 3]
            g = bounds(xs)
            next(g)
            xs.clear()
            try:
                return next(g)
            except IndexError as e:
                return str(e)

        def big():
            n = 1
            while True:
                k = yield n
                n = n * 1000003 + (k or 0)

        def case_big_int():
            g = big()
            next(g)
            return ([g.send(i) for i in range(6)][-1], next(g))

        def sometimes(c):
            if c:
                v = 1
            yield 0
            yield v

        def case_unbound():
            try:
                return (list(sometimes(1)), list(sometimes(0)))
            except UnboundLocalError as e:
                return str(e)

        def capgen():
            fs = []
            for i in range(3):
                fs.append(lambda: i)
                yield fs[0]

        def case_captured_variable():
            return ([f() for f in capgen()], [f() for f in list(capgen())])
        """,
    )


def test_kept_iterators(sandbox):
    check_cases(
        sandbox,
        """
        import itertools

        class Restart:
            def __init__(self):
                self.n = 0
            def __iter__(self):
                return self
            def __next__(self):
                self.n += 1
                if self.n % 3 == 0:
                    raise StopIteration
                return self.n

        def case_source_that_restarts():
            f = filter(lambda x: x > 0, Restart())
            m = map(lambda x: x, Restart())
            e = enumerate(Restart())
            return (list(f), list(f), list(m), list(m), list(e), list(e))

        def case_tools_over_a_source_that_restarts():
            a = itertools.accumulate(Restart())
            i = iter(Restart())
            d = itertools.dropwhile(lambda x: x < 2, Restart())
            return (list(a), list(a), list(i), list(i), list(d), list(d))

        def case_list_that_grows_after_the_end():
            xs = [1]
            it = iter(xs)
            e = enumerate(xs)
            z = zip(xs, xs)
            r = reversed(xs)
            a = (list(it), list(e), list(z), list(r))
            xs.append(2)
            return (a, list(it), list(e), list(z), list(r))

        def case_shared_by_loops():
            it = iter(range(10))
            out = []
            for a in it:
                if a % 3 == 0:
                    out.append((a, next(it, -1)))
                for b in it:
                    if b % 2 == 0:
                        break
            return out

        def case_first_iterable_is_evaluated_at_once():
            xs = [1, 2, 3]
            k = 1
            g = (x * k for x in xs)
            xs = [9]
            k = 10
            h = (x + y for x in xs for y in xs)
            xs = [1, 2]
            try:
                (x for x in 5)
            except TypeError as e:
                print(e)
            return (list(g), list(h))

        def case_stop_iteration_in_an_expression():
            it = iter([1, 2])
            try:
                return list((next(it) for _ in range(3)))
            except RuntimeError as e:
                return str(e)

        def case_stop_iteration_in_the_first_item():
            it = iter([1])
            next(it)
            try:
                return next((next(it) for _ in range(3)))
            except RuntimeError as e:
                return str(e)

        def case_going_on_after_an_error():
            e = enumerate(map(lambda x: 1 // x, [1, 0, 1]))
            out = []
            for _ in range(3):
                try:
                    out.append(next(e))
                except ZeroDivisionError:
                    out.append((9, 9))
            return out
        """,
    )


def test_iterators_that_wrap_their_own_kind(sandbox):
    check_cases(
        sandbox,
        """
        import itertools

        def case_filter():
            s = iter(range(30))
            for p in (2, 3, 5):
                s = filter(lambda x, p=p: x % p, s)
            return list(s)

        def case_map():
            s = range(4)
            for p in range(3):
                s = map(lambda x: x + 1, s)
            return list(s)

        def case_chain():
            u = iter([1])
            for k in range(3):
                u = itertools.chain(u, [k])
            return list(u)

        def case_expression():
            t = range(5)
            for k in range(3):
                t = (x + k for x in t)
            return list(t)

        def wrap(s, n):
            return s if n == 0 else wrap(enumerate(s), n - 1)

        def case_enumerate():
            return list(wrap([1], 3))

        def drop(s, n):
            return s if n == 0 else drop(itertools.islice(s, 1, None), n - 1)

        def case_islice():
            return list(drop([1, 2, 3, 4], 3))
        """,
        may_box=True,
    )


def test_generators_that_python_sees(sandbox):
    check_cases(
        sandbox,
        """
        import sys, itertools

        def stop_value(g):
            try:
                next(g)
            except StopIteration as e:
                return (e.value, e.args)

        def plain(n):
            while n:
                n -= 1
                yield n

        def case_reentry():
            def me():
                try:
                    yield next(g)
                except ValueError as e:
                    yield str(e)
                try:
                    g.close()
                except ValueError as e:
                    yield str(e)
                try:
                    g.throw(KeyError)
                except ValueError as e:
                    yield str(e)
                yield "x"
            g = me()
            return list(g)

        def case_reentry_ends_it():
            def me():
                yield 1
                for x in g:
                    yield x
            g = me()
            next(g)
            try:
                next(g)
            except ValueError as e:
                print(e)
            return list(g)

        def inhandler():
            try:
                raise KeyError("in")
            except KeyError:
                yield 1
                yield repr(sys.exception())
            yield repr(sys.exception())

        def case_yield_in_a_handler():
            g = inhandler()
            next(g)
            a = repr(sys.exception())
            return (a, list(g))

        def exprs(xs):
            total = (yield 1) + (yield 2)
            xs[(yield 3)] += yield 4
            d = {(yield 5): (yield 6)}
            s = f"{(yield 7)}-{total}"
            a, b = ((yield 8), [(yield 9), 2])
            z = 0 < (yield 10) < (yield 11)
            return (total, xs[:], len(d), s, a, b[:], z)

        def case_yields_in_expressions():
            g = exprs([5, 6])
            next(g)
            try:
                while True:
                    g.send(1)
            except StopIteration as e:
                return e.value

        def inner():
            x = yield 1
            y = yield x
            return x + y

        def outer():
            a = yield from inner()
            b = yield from inner()
            c = yield from range(2)
            return (a, b, c)

        def case_send_through_delegation():
            g = outer()
            out = [next(g), g.send(2), g.send(3), g.send(4), g.send(5), next(g)]
            return (out, stop_value(g))

        def case_identity():
            it = iter([1, 2])
            g = plain(2)
            e = enumerate("ab")
            return (iter(it) is it, iter(g) is g, iter(e) is e, it == it, g == g, g != plain(1))

        def case_partly_consumed():
            it = iter(range(20))
            g = plain(20)
            return (
                list(itertools.islice(it, 3)),
                next(it),
                list(itertools.islice(g, 1, 6, 2)),
                next(g),
                list(itertools.takewhile(lambda x: x < 7, it)),
                next(it),
                12 in it,
                next(it),
                any((x < 9 for x in g)),
                next(g),
            )

        def case_sieve():
            def sieve(s):
                p = next(s)
                yield p
                yield from sieve((x for x in s if x % p))
            return list(itertools.islice(sieve(itertools.count(2)), 12))

        class Noisy:
            def __init__(self, n):
                self.n = n
            def __del__(self):
                print("del", self.n)

        def holder(a):
            b = Noisy("b")
            for c in [Noisy("c")]:
                yield 1
            yield 2

        def case_finalizers():
            g = holder(Noisy("a"))
            next(g)
            print("mid")
            g.close()
            print("closed")
            g = holder(Noisy("a2"))
            next(g)
            g = None
            print("dropped")
            g = holder(Noisy("a3"))
            g.close()
            print("fresh closed")
            for x in holder(Noisy("a4")):
                break
            print("broke")
            g = holder(Noisy("a5"))
            list(g)
            print("done")

        def case_finalizer_of_a_captured_value():
            def mk():
                n = Noisy("cap")
                return lambda: 1 if n else 0
            f = mk()
            f()
            print("before")
            f = None
            print("after")
        """,
        may_box=True,
    )
