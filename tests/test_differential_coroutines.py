"""`async def`, `await`, `async for` and `async with`, under asyncio and driven by hand."""

import re
import sysconfig
import textwrap

import pytest

from harness import ROOT

pytestmark = pytest.mark.skipif(
    bool(sysconfig.get_config_var("Py_GIL_DISABLED")), reason="they stay bytecode"
)


def check_coroutines(sandbox, source, *flags, bytecode=()):
    """Runs each `case_` under asyncio. Every async function but those named has to be compiled."""
    source = "import asyncio\n" + textwrap.dedent(source)
    cases = re.findall(r"^async def (case_\w+)", source, re.MULTILINE)
    calls = "".join(f"print({name!r}, asyncio.run({name}()))\n" for name in cases)
    result = sandbox.compare(source + calls, "--compile-all", *(flags or ["-O0"]))
    assert result.status == 0, result.stderr
    names = set(re.findall(r"^async def (\w+)", source, re.MULTILINE))
    assert {name for name in names if result.function(name)["status"] == "python"} == set(bytecode)
    assert result.native_entries > len(cases)
    return result


PROTOCOLS = """
    class Countdown:
        def __init__(self, n):
            self.n = n
        def __aiter__(self):
            return self
        async def __anext__(self):
            await asyncio.sleep(0)
            if self.n == 0:
                raise StopAsyncIteration
            self.n -= 1
            return self.n

    class Squares:
        async def __aiter__(self):
            for i in range(4):
                yield i * i

    class Guard:
        def __init__(self, log, swallows):
            self.log, self.swallows = log, swallows
        async def __aenter__(self):
            await asyncio.sleep(0)
            self.log.append("enter")
            return len(self.log)
        async def __aexit__(self, kind, error, traceback):
            await asyncio.sleep(0)
            self.log.append(repr(error))
            return self.swallows

    async def fib(n):
        return n if n < 2 else await fib(n - 1) + await fib(n - 2)

    async def ticks(n):
        for i in range(n):
            await asyncio.sleep(0)
            yield i, i / 2

    async def case_recursion():
        return await fib(15), await asyncio.gather(fib(5), fib(6))

    async def case_big_ints_across_awaits():
        x = 1
        for i in range(100):
            x = x * 3 + await asyncio.sleep(0, i)
        return x

    async def case_loops():
        seen = [x async for x in Countdown(3)] + [x async for x in Squares() if x]
        async for i, half in ticks(5):
            if i == 1:
                continue
            seen.append(i + half)
        else:
            seen.append(-1)
        return seen, {x: await fib(x) async for x in Countdown(4)}

    async def case_managers():
        log = []
        async with Guard(log, False) as a, Guard(log, True) as b:
            log.append(f"{a} {b}")
            raise KeyError(a)
        for i in range(2):
            async with Guard(log, False):
                if i:
                    break
        async with asyncio.Lock():
            return log

    async def case_closures_and_arguments():
        total = 0
        async def add(*parts, scale=2):
            nonlocal total
            await asyncio.sleep(0)
            total += sum(parts) * scale
        await add(1, 2)
        await add(*[3, 4], scale=10)
        later = add(100)
        await later
        return total
"""


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "--stress-exits", "2"]])
def test_protocols(sandbox, flags):
    result = check_coroutines(sandbox, PROTOCOLS, *flags)
    assert result.function("Countdown.__anext__")["status"] != "python"


def test_cancellation_and_task_groups(sandbox):
    check_coroutines(
        sandbox,
        """
        import contextvars, sys
        current = contextvars.ContextVar("current")

        async def wait(log, name):
            try:
                await asyncio.sleep(60)
            except asyncio.CancelledError as error:
                log.append((name, error.args))
                await asyncio.sleep(0)
                log.append(repr(sys.exception()))
                raise
            finally:
                log.append(name + " done")

        async def nested(log, name):
            items = [1.5]
            try:
                await wait(log, name)
            finally:
                log.append(items)

        async def fail(delay):
            await asyncio.sleep(delay)
            raise ValueError(delay)

        async def case_cancel():
            log = []
            task, unstarted = asyncio.create_task(nested(log, "a")), asyncio.create_task(nested(log, "b"))
            unstarted.cancel()
            await asyncio.sleep(0)
            task.cancel("why")
            await asyncio.wait([task, unstarted])
            return log, task.cancelled(), repr(sys.exception())

        async def case_group():
            log = []
            try:
                async with asyncio.TaskGroup() as group:
                    group.create_task(nested(log, "a"))
                    group.create_task(fail(0))
            except* ValueError as errors:
                log.append(repr(errors.exceptions))
            return log

        async def case_timeout():
            log = []
            try:
                async with asyncio.timeout(0.001):
                    await nested(log, "a")
            except TimeoutError as error:
                return log, type(error.__cause__ or error.__context__).__name__

        async def remember(n):
            current.set(n)
            try:
                raise KeyError(n)
            except KeyError:
                await asyncio.sleep(0)
                return current.get(), repr(sys.exception())

        async def case_each_task_has_its_own_state():
            return await asyncio.gather(*map(remember, range(3)))

        async def case_more_tasks_than_stacks():
            return len(await asyncio.gather(*map(remember, range(5000))))
        """,
    )


def test_errors_and_tracebacks(sandbox):
    check_coroutines(
        sandbox,
        """
        import traceback

        class Giving:
            def __init__(self, entered, left):
                self.entered, self.left = entered, left
            def __aenter__(self):
                return self.entered
            def __aexit__(self, *_):
                return self.left
            def __aiter__(self):
                return self.entered
            def __anext__(self):
                return self.left

        class Broken:
            def __await__(self): 1 / 0

        class Half:
            async def __aenter__(self): pass

        async def divide(x):
            await asyncio.sleep(0)
            return 1 / x

        async def stops(cls):
            raise cls

        async def stops_generating(cls):
            yield 1
            raise cls

        def plain():
            yield 1

        async def attempt(n):
            if n == 0: await 3
            if n == 1: await plain()
            if n == 2: return 1 + await divide(0)
            if n == 3: await stops(StopIteration)
            if n == 4: await asyncio.create_task(divide(0))
            if n == 5:
                async with Giving(1, 2): pass
            if n == 6:
                async with Giving(divide(1), 2): pass
            if n == 7:
                async with 5: pass
            if n == 8:
                async with Half(): pass
            if n == 9:
                async for _ in [1]: pass
            if n == 10:
                async for _ in Giving(1, 2): pass
            if n == 11:
                async for _ in Giving(Giving(1, 2), 2): pass
            if n == 12:
                async for _ in stops_generating(StopAsyncIteration): pass
            if n == 13:
                async for _ in plain(): pass
            if n == 14:
                once = divide(1)
                await once
                await once
            if n == 15: await divide()
            if n == 17:
                async for _ in Giving(Giving(1, Broken()), 2): pass
            if n == 18:
                async with Giving(asyncio.ensure_future(divide(1)), asyncio.ensure_future(divide(0))): pass
            if n == 16: return [x async for x in stops_generating(KeyError)]

        async def case_all():
            for n in range(19):
                try:
                    await attempt(n)
                except Exception as error:
                    print(n, "".join(traceback.format_exception(error)))
        """,
    )


def test_driving_by_hand(sandbox):
    result = sandbox.compare(
        """
        import inspect, sys, threading, types

        @types.coroutine
        def pause(value):
            return (yield value)

        def depth(n):
            return 0 if n == 0 else 1 + depth(n - 1)

        async def adder(name):
            total = 0
            try:
                while True:
                    try:
                        total += depth(await pause(total))
                    except KeyError:
                        total = -1
            finally:
                print("closed", name, total)

        async def outer(inner):
            return inner.send(await pause(0)), list(map(depth, [50_000]))

        async def stubborn():
            try:
                await pause(0)
            except GeneratorExit:
                await pause(1)

        def main():
            sys.setrecursionlimit(200_000)
            a = adder("a")
            print(inspect.iscoroutine(a), inspect.getcoroutinestate(a))
            print(a.send(None), a.send(100_000), a.throw(KeyError))
            for step in 3, 4:
                thread = threading.Thread(target=lambda: print(a.send(step)))
                thread.start()
                thread.join()
            b = outer(a)
            b.send(None)
            try:
                b.send(7)
            except StopIteration as stop:
                print(stop.value, depth(1000))
            del a, b
            c = stubborn()
            c.send(None)
            try:
                c.close()
            except RuntimeError as error:
                print(error)
            adder("never")

        main()
        last = adder("at exit")
        last.send(None)
        print("end")
        """,
        "--compile-all",
        whole_stderr=False,
    )
    assert result.function("adder")["status"] != "python"
    assert "never awaited" in result.stderr and result.stdout.endswith("closed at exit 0\n")


def test_closing_interrupting_and_outliving_a_thread(sandbox):
    result = sandbox.compare(
        """
        import _thread, functools, operator, threading, types

        @types.coroutine
        def pause():
            yield

        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)

        async def step():
            try:
                await pause()
            except GeneratorExit:
                print("step gave up")
            return fib(20)

        async def job():
            try:
                while True:
                    try:
                        print(await step())
                    except ValueError:
                        while True:
                            fib(3)
            finally:
                print("cleanup")

        def throw_with_a_signal_pending(coroutine):
            throw = functools.partial(locals()["coroutine"].throw, ValueError)
            list(map(operator.call, [_thread.interrupt_main, throw]))

        first, second = job(), job()
        thread = threading.Thread(target=first.send, args=[None])
        thread.start()
        thread.join()
        first.send(None)
        first.close()
        second.send(None)
        try:
            throw_with_a_signal_pending(second)
        except KeyboardInterrupt:
            print("interrupted")
        """,
        "--compile-all",
        env={"PYTHONMALLOC": "debug"},
    )
    assert result.function("job")["status"] != "python" and result.stdout.count("cleanup") == 2


def test_aio_with_cpython(sandbox):
    result = sandbox.compare(ROOT / "tests" / "programs" / "standalone" / "tasks.py", "--compile-all", "-O0")
    assert result.function("send")["status"] != "python" and result.stdout.endswith("finished\n")


def test_only_coroutines_that_gain_are_compiled(sandbox):
    result = sandbox.compare(
        """
        import asyncio

        async def relay(source, sink):
            while (item := await source.get()) is not None:
                await sink.put(item)

        async def crunch(n: int):
            total = 0
            for i in range(n):
                for j in range(100):
                    total += i * j % 7
                await asyncio.sleep(0)
            return total

        async def main():
            source, sink = asyncio.Queue(), asyncio.Queue()
            for item in await crunch(10), None:
                source.put_nowait(item)
            await asyncio.gather(relay(source, sink), crunch(3))
            print(sink.get_nowait())

        asyncio.run(main())
        """
    )
    assert [result.function(name)["status"] for name in ("relay", "crunch")] == ["python", "mixed"]
    assert result.native_entries > 0
