"""An application may replace anything in a compiled library, and gets what CPython would give."""

import json

import pytest

from harness import Sandbox

FILES = {
    "shop/__init__.py": "from . import rules\nfrom shop.prices import total as total\n",
    "shop/rules.py": """
        RATE = 3

        def tax(amount):
            return amount * RATE // 100

        def first(prices):
            return prices[0]

        def cheapest(prices):
            best = prices[0]
            for price in prices:
                best = min(best, price)
            return best
        """,
    "shop/prices.py": """
        import math
        import random
        from math import isqrt

        import shop.rules
        from shop import rules
        from shop.rules import cheapest, tax

        STEP = 7
        NAMES = ["a", "bb"]
        LIMITS = (2, 40)

        def discount(n):
            return n % 5

        def fill(items, n):
            for i in range(n):
                items.append(i * STEP % 11)

        alias = fill

        def total(n: int):
            result = 0
            for i in range(n):
                result += i * STEP - discount(i) + tax(i) + rules.tax(i) + len(NAMES[i % 2])
            return result

        def lowest(n: int):
            items = [20]
            fill(items, n)
            alias(items, 2)
            return cheapest(items) + rules.cheapest(items) + sum(items) + len(items)

        def dotted(n: int):
            return sum([shop.rules.cheapest([i, 9]) + i * i % 7 for i in range(n)])

        def roots(n: int):
            result = 0.0
            for i in range(n):
                result += math.sqrt(i) + isqrt(i) + abs(-i) + math.pi
            return result

        def draws(n: int):
            random.seed(1)
            result = 0.0
            for i in range(n):
                result += random.random() * i
            return result

        def late(n: int):
            import math
            from shop.rules import first

            return sum(math.floor(i / 2) + first([i, 4]) + i * i % 7 for i in range(n))

        def around(n: int, callback):
            result = 0
            for i in range(n):
                if i == 10:
                    callback()
                result += discount(i) + i * STEP
            return result

        def spread(n: int, callback, *arguments):
            result = 0
            for i in range(n):
                if i == 10:
                    callback(*arguments)
                result += i * STEP
            return result

        def recover(n: int, callback):
            result = 0
            for i in range(n):
                try:
                    result += i * STEP + 100 // (i - 10)
                except ZeroDivisionError:
                    callback()
            return result

        def clamped(n: int):
            low, high = LIMITS
            return sum([min(max(i, low), high) for i in range(n)])

        def limits(n: int):
            return LIMITS if sum([i * i for i in range(n)]) > LIMITS[1] else None

        class Basket:
            size = 2

            def weight(self, i):
                return i + self.size

            def load(self, n: int):
                result = 0
                for i in range(n):
                    result += self.weight(i) + i * i % 7
                return result

        def loaded(n: int):
            result = 0
            for i in range(n):
                result += Basket().load(i) + i * i % 7
            return result
        """,
}

# What is called, and the context manager that it is called in.
SCENARIOS = {
    "constant": ("total(50)", "patch('shop.prices.STEP', 9)"),
    "constant of another type": ("total(50)", "patch('shop.prices.STEP', 0.5)"),
    "huge constant": ("total(50)", "patch('shop.prices.STEP', 10**30)"),
    "constant of another module": ("total(50)", "patch('shop.rules.RATE', 50)"),
    "deleted constant": ("total(50)", "deleted(prices, 'STEP')"),
    "equal constant of another type": ("total(50)", "patch('shop.prices.STEP', 7.0)"),
    "tuple": ("clamped(50)", "patch('shop.prices.LIMITS', (2, 30))"),
    "equal tuple": ("limits(50) is prices.LIMITS, clamped(50)", "patch('shop.prices.LIMITS', (2, 40.0))"),
    "list": ("total(50)", "patch('shop.prices.NAMES', ('long', 'longer'))"),
    "function": ("total(50)", "patch('shop.prices.discount', return_value=100)"),
    "function with a spec": ("total(50)", "patch('shop.prices.discount', autospec=True, return_value=1)"),
    "deleted function": ("lowest(50)", "deleted(prices, 'fill')"),
    "imported function": ("total(50)", "patch('shop.prices.tax', lambda amount: 1)"),
    "function at home": ("total(50)", "patch('shop.rules.tax', lambda amount: 1)"),
    "function given a list": ("lowest(50)", "patch('shop.prices.fill', lambda items, n: items.clear())"),
    "alias given a list": ("lowest(50)", "patch('shop.prices.alias', lambda items, n: items.append(-5))"),
    "imported function given a list": ("lowest(50)", "patch('shop.prices.cheapest', max)"),
    "member given a list": ("lowest(50)", "patch('shop.rules.cheapest', max)"),
    "code of a function": ("total(50)", "assigned(prices.discount, '__code__', (lambda n: 1).__code__)"),
    "own module": ("lowest(50)", "patch('shop.prices.rules', Namespace(cheapest=max))"),
    "submodule": ("dotted(50)", "patch('shop.rules', Namespace(cheapest=max))"),
    "standard module": ("roots(50)", "patch('shop.prices.math', Namespace(sqrt=float, pi=3))"),
    "standard function": ("roots(50)", "patch('math.sqrt', float)"),
    "standard constant": ("roots(50)", "patch('math.pi', 3.0)"),
    "imported standard function": ("roots(50)", "patch('shop.prices.isqrt', int)"),
    "function written in Python": ("draws(50)", "patch('random.random', return_value=0.5)"),
    "builtin": ("roots(50)", "assigned(builtins, 'abs', int)"),
    "builtin given a list": ("lowest(50)", "assigned(builtins, 'sum', max)"),
    "hidden builtin": ("lowest(50)", "patch('shop.prices.len', max, create=True)"),
    "hidden range": ("total(50)", "patch('shop.prices.range', lambda n: [1, 2], create=True)"),
    "function imported late": ("late(50)", "patch('shop.rules.first', max)"),
    "module imported late": ("late(50)", "patch.dict(sys.modules, math=Namespace(floor=float))"),
    "whole namespace": ("total(50)", "patch.dict(vars(prices), discount=abs, STEP=1)"),
    "method": ("loaded(20)", "patch.object(prices.Basket, 'weight', return_value=1)"),
    "class variable": ("loaded(20)", "patch.object(prices.Basket, 'size', 40)"),
    "class": ("loaded(20)", "patch('shop.prices.Basket', lambda: Namespace(load=abs))"),
    "function, during the call": ("around(50, hook)", "on_hook(patch('shop.prices.discount', abs))"),
    "constant, during the call": ("around(50, hook)", "on_hook(patch('shop.prices.STEP', 1))"),
    "constant, during a call with *": ("spread(50, hook)", "on_hook(patch('shop.prices.STEP', 1))"),
    "constant, in a handler": ("recover(50, hook)", "on_hook(patch('shop.prices.STEP', 1))"),
    "type of a constant, during the call": ("around(50, hook)", "on_hook(patch('shop.prices.STEP', 0.5))"),
}

APPLICATION = """
    import builtins, contextlib, json, sys
    from types import SimpleNamespace as Namespace
    from unittest.mock import patch

    entries = lambda: 0
    if sys.argv[1] == "compiled":
        import hasten
        hasten.install("shop")
        entries = lambda: hasten._driver.counters()[0]

    from shop import prices
    from shop.prices import around, clamped, dotted, draws, late, limits, loaded, lowest
    from shop.prices import recover, roots, spread, total

    @contextlib.contextmanager
    def assigned(owner, name, value):
        old = getattr(owner, name)
        setattr(owner, name, value)
        yield
        setattr(owner, name, old)

    @contextlib.contextmanager
    def deleted(owner, name):
        with assigned(owner, name, None):
            delattr(owner, name)
            yield

    pending = []

    def hook():
        while pending:
            pending.pop()()

    @contextlib.contextmanager
    def on_hook(patcher):
        pending.append(patcher.start)
        yield
        patcher.stop()

    def observe(call):
        before = entries()
        try:
            outcome = repr(eval(call))
        except Exception as error:
            outcome = repr(error)
        return outcome, entries() > before

    results = {}
    for name, (call, context) in json.load(sys.stdin).items():
        first = observe(call)
        with eval(context):
            second = observe(call)
        results[name] = first, second, observe(call)
    print(json.dumps(results))
    """


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("rebinding"))
    for name, content in (FILES | {"application.py": APPLICATION}).items():
        sandbox.write(name, content)
    runs = [
        sandbox.python("application.py", how, input=json.dumps(SCENARIOS)) for how in ("plain", "compiled")
    ]
    assert [run.stderr for run in runs] == ["", ""]
    return [json.loads(run.stdout) for run in runs]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_patch_is_seen_and_native_code_resumes(results, scenario):
    (expected, _), (actual, was_native) = (zip(*run[scenario], strict=True) for run in results)
    assert expected[0] != expected[1]
    assert actual == expected
    assert was_native[0] and was_native[2]


@pytest.mark.parametrize("scenario", ["constant, during the call", "list"])
def test_patched_data_keeps_native_code(results, scenario):
    assert results[1][scenario][1][1]
