"""Loops over elements, where the backend merges tests and does several rounds at once."""

import platform
import textwrap
from ctypes.util import find_library

import pytest

pytest.importorskip("numpy")

HEADER = """
import hasten, math, warnings
import numpy as np
warnings.simplefilter("always")
"""
# Each reaches a different lane, the overlapping last round, or the rounds that are left over.
SIZES = "1, 3, 8, 17, 31, 64, 77"


def compare(sandbox, source, *flags):
    result = sandbox.compare(HEADER + textwrap.dedent(source), *flags)
    assert result.status == 0
    assert result.function("f")["status"] == "native"
    return result


@pytest.mark.parametrize(
    ("dtype", "huge", "statement"),
    [
        ("float64", "1e308", "total += a[i] * b[i]"),
        ("float32", "3e38", "total += a[i] / b[i]; other -= a[i]"),
        ("float64", "1e308", "total = total * 0.5 + a[i]; other += total * total"),
        ("float32", "3e38", "b[i] = (a[i] + 1e30) * -1 / 1 - b[i] * a[i]"),
        ("float64", "1e308", "b[0] += a[i] * a[i - 1]"),
        ("float64", "1e200", "total += 1 if a[i] * a[i] + b[i] * b[i] <= 9.0 else 2"),
    ],
)
def test_each_warning_comes_wherever_its_round_falls(sandbox, dtype, huge, statement):
    result = compare(
        sandbox,
        f"""
        def f(a, b):
            total = other = np.{dtype}(0)
            for i in range(len(a)):
                {statement}
            return total, other
        def main():
            for size in {SIZES}:
                for place in 0, size // 2, size - 1:
                    for odd in {huge}, math.inf, math.nan:
                        a, b = np.arange(size).astype(np.{dtype}), np.full(size, 2, np.{dtype})
                        a[place] = a[place - 1] = odd
                        a[place // 2] = -odd
                        b[place] = place % 3
                        print(f(a, b), b.tolist())
        main()
        """,
    )
    assert "RuntimeWarning" in result.stderr


def test_a_total_in_an_element_that_the_loop_also_reads(sandbox):
    compare(
        sandbox,
        f"""
        def f(totals, place, a):
            for k in range(len(a)):
                totals[place] += a[k] * 1.25
        def main():
            for size in {SIZES}:
                for place in 0, size // 2, size - 1, size:
                    for step in 1, 2:
                        whole = np.arange(size + 1.0)
                        f(whole, place, whole[:size:step])
                        print(whole[place])
        main()
        """,
    )


@pytest.mark.parametrize("dtype", ["float64", "float32", "uint8"])
def test_the_last_rounds_are_not_repeated_on_their_own_results(sandbox, dtype):
    compare(
        sandbox,
        f"""
        def f(out, a):
            for i in range(len(out)):
                out[i] = a[i] + 1
        def main():
            for size in {SIZES}, 150:
                for shift in -70, -17, -9, -3, -1, 0, 1, 3, 9, 17, 70:
                    whole = (np.arange(400) % 50).astype(np.{dtype})
                    f(whole[100 : 100 + size], whole[100 + shift :])
                    print(whole.tobytes().hex())
        main()
        """,
    )


def test_a_float_as_a_subscript(sandbox):
    compare(
        sandbox,
        """
        def f(counts, values):
            last = 0
            for value in values:
                last = int(value)
                counts[int(value)] += 1
            return last
        def main():
            for value in map(float, f"0 -0.9 3.99 4 -4.5 -5 {2**63} {-(2**63)} 1e300 inf nan".split()):
                counts = np.zeros(4, np.int64)
                try:
                    print(f(counts, np.array([1.5, value])))
                except (IndexError, OverflowError, ValueError) as error:
                    print(type(error).__name__, error)
                print(counts, [int(x) for x in [value] if math.isfinite(x)])
        main()
        """,
    )


FAST = f"""
    @hasten.fastmath
    def f(a, out):
        total = 0.0
        for i in range(len(a)):
            out[i] = math.exp(a[i]) + math.log(a[i] + 3.0) * math.sin(a[i])
            total += out[i]
        return total
    def main():
        for size in {SIZES}:
            a, out = np.linspace(-2, 2, size), np.zeros(size)
            expected = np.exp(a) + np.log(a + 3) * np.sin(a)
            total = f(a, out)
            print(math.isclose(total, expected.sum()), np.allclose(out, expected, 1e-13, 1e-15))
            for odd in 1000.0, -4.0:
                a[size // 2] = odd
                try:
                    f(a, out)
                except (OverflowError, ValueError) as error:
                    print(type(error).__name__)
    main()
    """


def test_fastmath_keeps_the_errors_and_nearly_the_numbers(sandbox):
    assert compare(sandbox, FAST).stdout == "True True\nOverflowError\nValueError\n" * 7


@pytest.mark.skipif(platform.machine() != "x86_64" or not find_library("mvec"), reason="needs libmvec")
def test_only_fastmath_calls_vector_math(sandbox):
    for source, is_called in (FAST, True), (FAST.replace("@hasten.fastmath", ""), False):
        sandbox.write("main.py", HEADER + textwrap.dedent(source))
        assert ("_ZGV" in sandbox.hasten("emit", "llvm-ir", "main.py").stdout) == is_called


def test_guesses_follow_copies_loops_and_the_dtypes_that_are_named(sandbox):
    result = sandbox.compare(
        HEADER
        + textwrap.dedent("""
        import pickle
        def smooth(start):
            grid = np.ascontiguousarray(start).copy().T
            for i in range(1, len(grid)):
                grid[i, 0] += grid[i - 1, 1]
            return grid
        def count(rows, limit):
            found = np.int64(0)
            for row in rows:
                for value in row:
                    found += value > limit
            return found
        for dtype in float, np.uint8, "f2":
            unknown = pickle.loads(pickle.dumps(np.arange(6).reshape(2, 3).astype(dtype)))
            for limit in unknown.mean(), unknown.max(), np.float32(1.5), 2:
                print(repr(smooth(unknown)), repr(count(unknown, limit)))
        """)
    )
    for function, parameter in ("smooth", "start"), ("count", "rows"):
        signatures = " ".join(instance["signature"] for instance in result.function(function)["instances"])
        assert f"{parameter}: numpy array[float64,2]" in signatures
        assert f"{parameter}: numpy array[uint8,2]" in signatures


def test_importing_another_library_leaves_the_loops_as_they_are(sandbox):
    source = """
        import elftools
        def inputs():
            return np.ones(40), 3
        def f(a, n):
            for i in range(len(a)):
                a[i] = np.exp(a[i]) + math.sqrt(n)
        def main():
            arguments = inputs()
            f(*arguments)
            print("sum", *arguments, arguments[0].sum())
        main()
        """
    sandbox.compare(HEADER + textwrap.dedent(source))
    assert "hasten_numpy_apply_to_lanes" in sandbox.hasten("emit", "llvm-ir", "main.py").stdout


def test_a_round_that_ran_its_handler_is_not_repeated(sandbox):
    source = """
        def invert(n, k):
            a, out = [2.0] * n, [0.0] * n
            a[k] = 0.0
            for i in range(n):
                try:
                    out[i] = 1.0 / a[i]
                except ZeroDivisionError:
                    a[i] = 1.0
                    out[i] = -1.0
            return out[k]
        print([(n, k) for n in range(1, 70) for k in range(n) if invert(n, k) != -1.0])
        """
    assert sandbox.compare(source).native_entries > 0
