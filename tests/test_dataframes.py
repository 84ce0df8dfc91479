"""The pandas and PyArrow plugins, against the libraries themselves."""

import json
import textwrap

import pytest

import column_programs
from harness import ROOT

pytest.importorskip("pandas", minversion="3")
pytest.importorskip("pyarrow", minversion="23")
pytestmark = pytest.mark.plugins

COUNTING = """\
import atexit
import numpy as np, pandas as pd, pyarrow as pa, pyarrow.compute as pc
from hasten._columns import counts
def write_counts():
    with open("counts.json", "w") as file:
        print(list(counts()), file=file)
atexit.register(write_counts)
"""


EAGER = """\
from hasten.plugins.pandas import glue as pandas_glue
from hasten.plugins.pyarrow import glue as arrow_glue
pandas_glue.is_worthwhile = arrow_glue.is_worthwhile = lambda *measures: True
"""


def compare(sandbox, program, *flags, is_eager=True):
    """Gives Hasten's result, how many expressions it fused, and how many functions it mapped natively.

    With `is_eager` it fuses even what is too short to gain.
    """
    result = sandbox.compare(COUNTING + EAGER * is_eager + textwrap.dedent(program), *flags)
    return result, *json.loads((sandbox.directory / "counts.json").read_text())


@pytest.mark.parametrize(("name", "least_fused", "mapped"), [("pandas_orders", 4, 2), ("arrow_trips", 3, 0)])
def test_the_examples(sandbox, name, least_fused, mapped):
    result, *counts = compare(sandbox, (ROOT / f"examples/plugins/{name}.py").read_text(), is_eager=False)
    assert result.status == 0
    assert counts[0] >= least_fused and counts[1] == mapped


@pytest.mark.parametrize("library", ["pandas", "pyarrow"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 4))])
def test_random_expressions_give_the_librarys_results(sandbox, library, seed):
    count = 40 if seed == 0 else 200
    result, fused, _ = compare(sandbox, column_programs.program(library, seed, count))
    assert result.status == 0
    assert fused > count * 14 // 3


@pytest.mark.parametrize("flags", [[], ["--compile-all", "-O0"]], ids=["bytecode", "compiled"])
def test_every_kind_of_scope_fuses(sandbox, flags):
    program = """
        import asyncio
        frame = pd.DataFrame({"a": [1.0, 2.0, np.nan], "b": [4, 5, 6]}, index=list("xyz"))
        RATE = 0.5
        settings = {"frames": [frame]}

        class Report:
            def __init__(self, frame):
                self.__frame = frame

            def total(self, key):
                return self.__frame[key] * RATE + self.__frame.b

        def closure(s):
            scale = 3
            return (lambda: s * scale - 1)(), [t * scale + s for t in (s, s)], list(t / 2 + t for t in [s])

        def generator(s):
            yield abs(s - 2)

        async def coroutine(s):
            return s * s + 1

        def looping(s, rounds):
            for i in range(rounds):
                s = s * 0.5 + i
            return s

        frames = settings["frames"]
        print(frame.a * RATE + frames[0]["b"])
        print(Report(frame).total("a"), closure(frame.a), *generator(frame.b))
        print(asyncio.run(coroutine(frame.a)))
        print(looping(frame.a, 40), looping(1.0, 100), looping(np.ones(2), 3))
    """
    result, fused, _ = compare(sandbox, program, *flags)
    assert (result.status, fused) == (0, 48)
    assert not flags or result.function("looping")["status"] != "python"


@pytest.mark.parametrize("flags", [[], ["--compile-all", "-O0"]], ids=["bytecode", "compiled"])
def test_a_miss_keeps_effects_warnings_and_tracebacks(sandbox, flags):
    program = """
        import traceback
        s = pd.Series([1.0, -4.0], name="s")

        class Loud(pd.Series):
            def __mul__(self, other):
                print("multiplying")
                return super().__mul__(other)

        class Holder:
            @property
            def column(self):
                print("reading")
                return s

        def unbound(a):
            result = a * 2 + later
            later = 1

        def formula(a, b):
            return a * 2 + b

        holder, frame, big = Holder(), s.to_frame(), pa.array([2**62])
        print(formula(Loud([1.0]), s), holder.column * 2 + holder.column)
        print(formula(s, s[::-1]), formula(s, s[:1]))
        print(np.sqrt(s * 2), formula(s[:0], s[:0]))
        print(formula(s.astype("int8"), 1), formula(pd.Series(["a"]), "b"))
        print(frame.size * 2 + s[0], formula(s.set_flags(allows_duplicate_labels=False), 1).flags)
        for attempt in (
            lambda: unbound(Loud([1.0])),
            lambda: frame["absent"] * 2 + 1,
            lambda: formula(s, "text"),
            lambda: (s * 2 < s[::-1]),
            lambda: pc.add_checked(pc.add_checked(big, big), 1),
            lambda: pc.add(pc.add(big, 0.5), pa.array([1, 2])),
        ):
            try:
                attempt()
            except Exception:
                traceback.print_exc()
    """
    result, fused, _ = compare(sandbox, program, *flags)
    assert (result.status, fused) == (0, 0)
    assert "RuntimeWarning" in result.stderr and result.stderr.count("Traceback") >= 6


def test_what_the_library_does_as_fast_is_left_to_it(sandbox):
    program = """
        for length in 10, 50_000:
            a, s = pa.array(np.arange(length) / 2), pd.Series(np.arange(length) / 2)
            print(pc.sum(pc.add(pc.multiply(a, a), a)), pc.sum(pc.invert(pc.is_null(a))), (-abs(s)).sum())
            print(s.fillna(0).astype(float).sum(), (s % 0.3 + 1).sum(), (~s.isna()).sum())
    """
    assert compare(sandbox, program, is_eager=False)[1] == 2


def test_many_short_operands_do_not_hide_a_long_one(sandbox):
    program = """
        import time

        def square_plus(a):
            return pc.add(pc.multiply(a, a), a)

        short, long = pa.array([1.0]), pa.array(np.ones(50_000))
        for _ in range(500):
            square_plus(short)
        time.sleep(0.05)
        print(pc.sum(square_plus(long)))
    """
    assert compare(sandbox, program, is_eager=False)[1] == 1


def test_a_result_shares_nothing_with_its_operands(sandbox):
    program = """
        s = pd.Series([1, 2, 3], name="s")
        s.attrs["unit"] = "m"
        same = s.fillna(0).fillna(1)
        same.iloc[0] = 9
        same.attrs["unit"] = "km"
        wide = pd.DataFrame(np.arange(200_000.0).reshape(-1, 2), columns=["a", "b"], copy=False)
        print(s, s.attrs, same, (wide.a * wide.b - wide.a).sum())
    """
    assert compare(sandbox, program)[1] == 2


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ("pd.options.display.width = 100", 1),
        ("pd.Series.fillna = lambda self, value: self * value", 0),
        ("setattr(pd.Series, '__add__', lambda self, other: self)", 0),
        ("pd.set_option('future.distinguish_nan_and_na', True)", 0),
    ],
)
def test_what_changes_pandas_turns_fusion_off(sandbox, setup, expected):
    program = f"{setup}\ns = pd.Series([0.0, None], dtype='Float64')\nprint(s.fillna(3) / s + 1)"
    assert compare(sandbox, program)[1] == expected


def test_bytecode_on_evident_numbers_gets_no_region(sandbox):
    program = """
        import math, pandas
        SCALE = 2 * math.pi

        def steps(n: int, unknown):
            t = 0.0
            for i in range(n):
                t = t * 0.5 + abs(i - SCALE)
            u = t
            u = u * unknown
            return t * len(locals()), t * 2 + 1, u * 2 + 1

        print(steps(3, pandas.Series([1.0])))
    """
    listed = sandbox.compare(program).report["optimizations"]
    assert [each["line"] for each in listed if each["code"] == "columnar ops fused"] == [10]


def test_numbers_and_arrays_are_compiled_as_without_the_plugin(sandbox):
    program = """
        import numpy as np, pandas
        RATE = 0.5

        def numbers(n):
            total = 0.0
            for i in range(n):
                total += abs(i * RATE - 3) / 2
            return total

        def arrays(n):
            a = np.ones(n)
            for _ in range(n):
                a[:] = np.sqrt(a * a + 1) - a
            return a

        print(numbers(1000), arrays(10))
    """
    sandbox.write("main.py", program)
    with_plugin = sandbox.hasten("inspect", "main.py", "--stage", "tensor").stdout
    assert "numbers" in with_plugin and "hasten_run_region" not in with_plugin


MAPPED = """
    import math, traceback
    floats = pd.Series([0.5, -2.0, np.nan, 9.0], index=list("abcd"), name="f")
    floats.attrs["unit"] = "m"
    ints = pd.Series(np.arange(-6, 6))[::3]
    seen = []

    def noted(x, scale=2):
        seen.append(x)
        return x * scale

    def scaled(series, factor):
        return series.map(lambda x: x * factor)

    def indirect(series, function):
        return series.apply(function)

    def show(result):
        print(result, result.attrs, [type(each).__name__ for each in np.ravel(result.to_numpy(object))])
"""


@pytest.mark.parametrize("flags", [[], ["--compile-all", "-O0"]], ids=["bytecode", "compiled"])
def test_apply_infers_pandas_dtypes(sandbox, flags):
    results = [
        "x * 2",
        "x > 0",
        "x if x > 0 else 0",
        "0.5 if x > 0 else 2**60 + 1",
        "x if x > 0 else None",
        "x > 0 or 5",
        "'high' if x > 0 else 'low'",
        "x * 2**61",
        "(x, 1)",
        "[x] if x > 0 else {1: x}",
        "pd.Series([x, x + 1])",
    ]
    lines = [f"    for s in floats, ints:\n        show(s.apply(lambda x: {result}))" for result in results]
    calls = """
    show(floats.apply(noted)), show(ints.astype("int32").map(noted))
    show(scaled(floats.astype("float32"), 3))
    show(indirect(ints, noted)), print(seen)
    """
    result, _, mapped = compare(sandbox, MAPPED + "\n".join(lines) + calls, *flags)
    assert result.status == 0
    # A function that only calls the library gains nothing, and may stay bytecode.
    assert 2 * len(results) + (4 if flags else 2) <= mapped <= 2 * len(results) + 4


def test_apply_raises_from_within_pandas_after_the_same_effects(sandbox):
    program = """
    def root(x):
        seen.append(x)
        return math.sqrt(x) + 1 / x

    for attempt in (lambda: floats.apply(root), lambda: ints.map(lambda x: 12 // x)):
        try:
            attempt()
        except (ValueError, ZeroDivisionError):
            traceback.print_exc()
    print(seen)
    """
    result, _, mapped = compare(sandbox, MAPPED + program)
    assert (result.status, mapped) == (0, 2)


def test_a_string_that_arrow_refuses_raises_from_within_pandas(sandbox):
    program = r"""
    try:
        floats.apply(lambda x: "a" if x > 0 else "\ud800")
    except UnicodeEncodeError as error:
        print([frame.name for frame in traceback.extract_tb(error.__traceback__)])
    """
    result, _, mapped = compare(sandbox, MAPPED + program, "--compile-all", "-O0")
    assert "apply_standard" in result.stdout and mapped == 1


def test_chained_assignment_warns(sandbox):
    program = """
        import pandas as pd

        def by_label(frame):
            for i in range(2):
                frame["a"][i] = 0

        def by_mask(frame):
            frame[frame.a > 1]["a"] = 0

        def by_row(frame):
            frame.loc[0]["a"] = 0

        def of_call(frame):
            frame.dropna()["a"] = 0

        def in_place(frame):
            frame.a.fillna(0, inplace=True)

        def updating(frame):
            frame["a"].update(frame.a)

        def fill(grid):
            for i in range(len(grid)):
                grid[i][i] = i

        for change in by_label, by_mask, by_row, of_call, in_place, updating:
            change(pd.DataFrame({"a": [1.0, None, 3.0], "b": "text"}))
        fill([[0, 0], [0, 0]])
    """
    result = sandbox.compare(program, "--compile-all", "-O0")
    assert result.stderr.count("ChainedAssignmentError:") == 6
    assert result.function("fill")["status"] != "python"


def test_other_receivers_of_apply_and_map_are_left_alone(sandbox):
    program = """
    class Box:
        def map(self, function):
            return function(21)

    others = floats[:0], floats.astype("Float64"), floats.astype(str), floats.to_frame(), ints > 0
    for receiver in (Box(), *others):
        print(receiver.map(noted))
    print(indirect(floats, np.abs), indirect(floats, "sum"), seen)
    """
    result, _, mapped = compare(sandbox, MAPPED + program)
    assert (result.status, mapped) == (0, 0)


def test_a_library_under_the_import_hook_fuses(sandbox):
    sandbox.write(
        "prices.py", "import pandas\n\ndef gross(s):\n    return (s * 2 + 1).apply(lambda x: x / 4)\n"
    )
    program = """
        import hasten, pandas as pd
        hasten.install("prices")
        import prices
        from hasten import _columns
        print(prices.gross(pd.Series([1, 2])).tolist(), _columns.counts())
    """
    assert sandbox.application(program).stdout == "[0.75, 1.25] (1, 1)\n"


def test_the_report_and_the_columnar_stage_list_the_regions(sandbox):
    program = """
        import pandas as pd

        def margin(frame):
            return (frame["price"] - frame.cost).fillna(0) * 2

        print(margin(pd.DataFrame({"price": [3.0], "cost": [1.0]})).sum())
    """
    result = sandbox.compare(program)
    [fused] = [each for each in result.report["optimizations"] if each["code"] == "columnar ops fused"]
    assert (fused["function"], fused["line"]) == ("margin", 4)
    stage = sandbox.hasten("inspect", "main.py", "--stage", "columnar").stdout
    assert "main.py:4, in margin: 3 operations" in stage and "%4 = %2 - %3\n" in stage
    sandbox.write("pyproject.toml", "[tool.hasten.plugins.pandas]\nenabled = false\n")
    absent = sandbox.hasten("inspect", "main.py", "--stage", "columnar")
    assert absent.status != 0 and "no expression" in absent.stderr
