"""`@xla.jit`: scalars, control flow, the way back to Python, and the module's other functions."""

import math
import pickle

import pytest

import hasten
from harness import ROOT
from hasten import xla

pytest.importorskip("jaxlib")

import numpy as np

from xla_agreement import agrees, assert_same

pytestmark = pytest.mark.usefixtures("own_cache")

SCALE = 3
WEIGHTS = np.arange(4.0)


@xla.jit
def collatz(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def test_an_int_past_64_bits_is_left_to_python():
    agrees(collatz, 27)
    agrees(collatz, 1)
    agrees(collatz, 2**62 + 1, on_xla=False)
    agrees(collatz, 2**70, on_xla=False)


def test_ints_are_pythons():
    @xla.jit
    def mix(a, b):
        return (
            a + b,
            a - b,
            a * b,
            a // b,
            a % b,
            a & b,
            a | b,
            a ^ b,
            -a,
            a >> (b & 127),
            a << (b & 7),
            a < b,
            a / b,
        )

    for a, b in (7, 2), (-7, 2), (7, -2), (-7, -2), (0, 5), (2**31, 2**31 - 1), (-(2**40), 77):
        agrees(mix, a, b)
    for a, b in (1, 0), (2**32, 2**32), (-(2**63), -1), (2**63 - 1, 1), (2**60, 4), (2**55 + 1, 3):
        agrees(mix, a, b, on_xla=False)


def test_floats_are_neither_fused_nor_rewritten_nor_flushed():
    @xla.jit
    def mix(a, b, c):
        return (
            a * b + c,
            c - a * b,
            int(a * 99) * 0.1 - c,
            abs(a * a) + 0.5,
            a / 3.0,
            a / b / c,
            a + 0.0,
            a + 1.0 + 1e-9,
            a // b,
            a % b,
            a * 1e-310,
        )

    for a, b, c in np.random.default_rng(1).normal(size=(200, 3)).tolist():
        agrees(mix, a, b, c)
    agrees(mix, -0.0, 2.0, math.inf)
    agrees(mix, 1.0, 0.0, 1.0, on_xla=False)


def test_math_and_its_errors():
    @xla.jit
    def functions(x):
        return (
            [math.sin(x), math.cos(x), math.tan(x), math.asin(x), math.acos(x), math.atan(x), math.sinh(x)],
            [
                math.cosh(x),
                math.tanh(x),
                math.asinh(x),
                math.acosh(x + 1),
                math.atanh(x),
                math.exp(x),
                x**1.5,
            ],
            [math.expm1(x), math.log(x), math.log(x, 3), math.log1p(x), math.log2(x), math.log10(x)],
            [math.erf(x), math.erfc(x), math.sqrt(x), math.cbrt(x), math.hypot(x, 2), math.atan2(x, -1)],
            (
                math.floor(9 * x),
                math.ceil(9 * x),
                round(9 * x),
                int(-9 * x),
                math.isnan(x),
                abs(-x),
                max(x, 0.5),
            ),
        )

    for x in 0.1, 0.5, 0.93:
        agrees(functions, x, tolerance=8)
    for x in 0.0, -0.5, 2.0, math.nan:
        agrees(functions, x, on_xla=False)

    @xla.jit
    def digits(n):
        return int(math.log2(n)), int(math.log10(n))

    for n in [2**k for k in range(40)] + [10**k for k in range(13)]:
        agrees(digits, n)


@xla.jit
def has_factor(n, limit):
    for d in range(2, limit):
        if d * d > n:
            break
        if n % d == 0:
            return True
    return False


def test_break_continue_return_and_calls():
    @xla.jit
    def search(count, skipped):
        found, last = 0, None
        for n in range(2, 200):
            if n % skipped == 0 or has_factor(n, 50):
                continue
            found, last = found + 1, n
            if found == count:
                return last, n / count
        else:
            found = -found
        return last, found

    for arguments in (1, 7), (10, 3), (100, 5), (5, 1):
        agrees(search, *arguments)


def test_a_raise_ends_the_loops_after_it():
    @xla.jit
    def count_down(n):
        if n < 0:
            raise ValueError(f"{n} is negative")
        total = 0
        while n != 0:
            if n == 13:
                raise AssertionError
            total, n = total + n, n - 1
        try:
            return 100 // total
        except ZeroDivisionError:
            return -1

    agrees(count_down, 5)
    for n in -1, 20, 0:
        agrees(count_down, n, on_xla=False)


def test_tuples_lists_generators_and_closures():
    @xla.jit
    def polynomial(coefficients, x, scale=None):
        def horner():
            value = 0.0
            for c in coefficients:
                value = value * x + c
            return value

        powers = [x]
        for _ in range(3):
            powers.append(powers[-1] * x)
        return horner() if scale is None else horner() * scale, powers, sum(k * x for k in range(20))

    agrees(polynomial, (1.0, -2.0, 0.5), 1.7)
    assert polynomial((1.0, 2.0), scale=2, x=3.0)[0] == 10.0 and xla.compiled(polynomial)


def test_an_int_is_a_constant_only_if_it_decides_a_shape():
    @xla.jit
    def ramp(size, steps):
        values = np.arange(size)
        for _ in range(steps):
            values = values + 1
        return values

    for size, steps in (3, 1), (3, 9), (5, 2), (5, 0):
        agrees(ramp, size, steps)
    assert set(ramp.__hasten_xla__.programs._programs) == {("int[3]", "int"), ("int[5]", "int")}


def test_a_refusal_for_one_int_leaves_the_others():
    @xla.jit
    def folded(x, rows):
        return x.reshape(rows, -1)

    agrees(folded, np.arange(6), 4, on_xla=False)
    agrees(folded, np.arange(6), 3)


def test_masked_arithmetic_wraps():
    @xla.jit
    def scramble(state, rounds):
        table = [3, 5, 11, 17]
        for _ in range(rounds):
            state = (state * 0x9E3779B97F4A7C15 + table[state % 4]) % 2**48
        return state

    agrees(scramble, -12345, 100)


def test_globals_are_read_at_each_call(monkeypatch):
    @xla.jit
    def weighted(x):
        return WEIGHTS * x * SCALE

    agrees(weighted, 2.0)
    monkeypatch.setitem(globals(), "WEIGHTS", np.ones(4))
    agrees(weighted, 2.0)
    WEIGHTS[0] = 7
    agrees(weighted, 2.0)
    monkeypatch.setitem(globals(), "WEIGHTS", np.ones(2, np.float32))
    agrees(weighted, 2.0)
    monkeypatch.setitem(globals(), "SCALE", 5)
    agrees(weighted, 2.0)


def changes_its_argument(x):
    x[0] = 1


def masks(x):
    return x[x > 0]


def recurs(x, n=3):
    return x if n == 0 else recurs(x, n - 1)


def sorts(x):
    return np.sort(x)


def grows(x):
    while x.sum() < 50:
        x = np.concatenate((x, x))
    return x


def changes_either(x):
    a, b = x.copy(), x.copy()
    c = a if x[0] > 0 else b
    c[0] = 9
    return a, b


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (changes_its_argument, "cannot change an array that the function was given"),
        (masks, "what a mask selects"),
        (recurs, "calls itself"),
        (sorts, "`numpy.sort` cannot be compiled here"),
        (grows, "XLA needs one dtype and shape|a value changes from"),
        (changes_either, "may or may not share memory"),
    ],
)
def test_what_is_refused_runs_as_written_with_one_note(function, cause, capfd):
    jitted = xla.compile(function)
    for _ in range(2):
        agrees(jitted, np.arange(3.0), on_xla=False)
    (note,) = capfd.readouterr().err.splitlines()
    assert any(each in note for each in cause.split("|"))
    line = int(note.partition(f"{__file__}:")[2].partition(":")[0])
    assert 0 < line - function.__code__.co_firstlineno <= 3


def test_other_values_go_to_python(capfd):
    double = xla.jit(lambda x: x + x)
    assert double("a") == "aa" and double([1]) == [1, 1] and not xla.compiled(double)
    agrees(double, np.ones(2, complex), on_xla=False)
    assert "cannot take the dtype `complex128`" in capfd.readouterr().err
    with pytest.raises(TypeError, match="unexpected keyword"):
        double(y=1)


def test_it_is_still_a_function_with_its_directive():
    assert [each.name for each in hasten.directives_of(collatz)] == ["xla.jit"]
    assert collatz.__name__ == "collatz" and pickle.loads(pickle.dumps(collatz)) is collatz
    assert hasten.grad(xla.jit()(lambda x: math.sin(x) * x))(0.0) == 0.0


def test_devices():
    assert xla.default_device() is xla.devices()[0] and xla.default_device().platform == "cpu"
    array = np.arange(12.0).reshape(3, 4).T
    placed = xla.device_put(array)
    assert_same(placed, array)
    assert placed.ctypes.data % 64 == 0 and xla.device_put(2.5) == 2.5
    agrees(xla.jit(lambda x: x * 2), placed)


PROGRAM = """
    import sys
    if sys.argv[1:] == ["absent"]:
        sys.modules["jaxlib"] = None
    if sys.argv[1:] == ["jax"]:
        import jax
        assert jax.numpy.ones(1).dtype == "float32"
    import hasten
    from hasten import xla

    @xla.jit
    def f(x, n):
        return x / 3, n * 2**40

    print(f(1.0, 3), hasten.directives_of(f), xla.compiled(f), len(xla.devices()))
"""


@pytest.mark.parametrize(
    ("argument", "variables", "end"),
    [
        ("jax", {}, "True 1"),
        ("absent", {}, "False 0"),
        ("", {"HASTEN_IMPORT": "python"}, "False 0"),
        ("", {"PPY_XLA_PLATFORM": "abacus"}, "False 0"),
    ],
)
def test_each_setting_gives_pythons_answer(sandbox, argument, variables, end):
    sandbox.write("main.py", PROGRAM)
    done = sandbox.python("main.py", argument, env=variables)
    assert done.stdout == f"{(1 / 3, 3 * 2**40)} (hasten.xla.jit,) {end}\n"
    assert ("'abacus' cannot be used" in done.stderr) if "PPY_XLA_PLATFORM" in variables else not done.stderr


def test_the_example_gives_pythons_output(sandbox):
    example = ROOT / "examples" / "xla" / "heat.py"
    reference = sandbox.python(example, env={"HASTEN_IMPORT": "python"})
    done = sandbox.hasten("run", example)
    assert done.stdout == reference.stdout != ""
    assert (reference.stderr, done.stderr) == ("on XLA: False False\n", "on XLA: True True\n")


def test_a_file_is_translated_from_its_annotations(sandbox):
    from hasten._extracted import Compiled, Refused
    from hasten._xla.pjrt import device

    source = """
        from typing import Annotated
        import numpy as np
        from hasten import DType, Shape, Tensor, f32, xla

        Vector = Annotated[np.ndarray, Shape(3), DType("float32")]

        @xla.jit
        def apply(a: Tensor[f32, (2, 3)], x: Vector, shift: float):
            return a @ x + shift

        raise SystemExit("it has been run")
    """
    module = Compiled("xla", "stablehlo", str(sandbox.write("model.py", source))).content
    a, x = np.ones((2, 3), np.float32), np.arange(3, dtype=np.float32)
    assert_same(device().run(device().load(module), [a, x, 0.5]), [a @ x + 0.5])
    for old, new, cause in [
        ("(2, 3)", "(2, 'n')", "its shape has `'n'`"),
        ("(2, 3)", "(2, 4)", "cannot multiply the shapes"),
        (": float", "", "`shift` of `apply` cannot go to XLA: it needs an annotation"),
        ("a @ x", "a[2]", "always raises"),
    ]:
        with pytest.raises(Refused, match=rf"wrong.py:\d+: .*{cause}"):
            Compiled("xla", "stablehlo", str(sandbox.write("wrong.py", source.replace(old, new))))
