"""`@jit` and `@specialize` compile a function for the types that it is called with."""

import pytest

POWER = """
def power(x, n):
    "Repeated multiplication."
    result = x
    while n > 1:
        result *= x
        n -= 1
    return result
"""
PREAMBLE = """
import hasten

def show(function, *arguments):
    before = hasten._driver.counters()[0]
    print(function(*arguments), hasten._driver.counters()[0] > before)
"""


def output_of(sandbox, program, builds, **options):
    result = sandbox.application(PREAMBLE + program, **options)
    assert (result.stderr, result.status, result.builds) == ("", 0, builds)
    return result.stdout.splitlines()


@pytest.mark.parametrize("decorator", ["jit", "specialize"])
def test_each_signature_is_compiled_once_and_kept_on_disk(sandbox, decorator):
    program = f"@hasten.{decorator}{POWER}for x in [2, 3, 1.5, 10**10, 0.5]: show(power, x, 3)"
    expected = ["8 True", "27 True", "3.375 True", f"{10**30} True", "0.125 True"]
    assert output_of(sandbox, program, builds=2) == expected
    assert output_of(sandbox, program, builds=0) == expected


def test_threshold_and_limit(sandbox):
    program = (
        f"@hasten.jit(threshold=2, max_specializations=1){POWER}for x in [2, 2, .5, .5, 3]: show(power, x, 2)"
    )
    assert output_of(sandbox, program, builds=1) == [
        "4 False",
        "4 True",
        "0.25 False",
        "0.25 False",
        "9 True",
    ]


def test_callees_are_compiled_too_and_can_be_patched(sandbox):
    sandbox.write(
        "lib.py",
        f"""import hasten
{POWER}
@hasten.jit
def series(x, n):
    return sum([power(x, k) for k in range(1, n)])
""",
    )
    program = """
import lib, unittest.mock
show(lib.series, 2, 5)
with unittest.mock.patch("lib.power", max):
    print(lib.series(2, 5))
lib.sum = len
print(lib.series(2, 5))
del lib.sum
show(lib.series, 2, 5)
"""
    assert output_of(sandbox, program, builds=1) == ["30 True", "11", "4", "30 True"]
    sandbox.write("lib.py", (sandbox.directory / "lib.py").read_text().replace("*= x", "+= x  # edited"))
    assert output_of(sandbox, program, builds=1)[0] == "20 True"


def test_methods_closures_and_wrapped_functions(sandbox):
    program = """
import functools

@hasten.jit
class Walk:
    start = 1
    def steps(self, n, *more, step=2):
        position = self.start
        for i in range(n):
            position += i * step % 7
        return position, more
    def each(self):
        yield 1

def scaled(factor):
    @hasten.jit
    def total(n):
        return sum([i * i % 3 for i in range(n)]) * factor
    return total

@hasten.jit
@functools.cache
def triangle(n):
    return sum([i + 1 for i in range(n)])

show(Walk().steps, 5, "x")
show(scaled(2), 5)
show(scaled(0.5), 5)
show(triangle, 4)
"""
    assert output_of(sandbox, program, builds=3) == ["(14, ('x',)) True", "6 True", "1.5 True", "10 True"]


def test_it_is_still_the_same_function(sandbox):
    program = f"""
import inspect, pickle
@hasten.jit{POWER}
show(power, 2, 3)
print(inspect.signature(power), power.__doc__, pickle.loads(pickle.dumps(power)) is power)
print(hasten.directives_of(power), inspect.getsource(power).splitlines()[0])
power(1e200, "2")
"""
    expected = sandbox.application(PREAMBLE + program, env={"HASTEN_IMPORT": "python"})
    actual = sandbox.application(PREAMBLE + program)
    assert actual.stdout == expected.stdout.replace("8 False", "8 True") != expected.stdout
    assert actual.stderr == expected.stderr
    assert actual.last_error_line.startswith("TypeError")


def test_under_run_and_in_a_served_module(sandbox):
    sandbox.write("lib.ppy", f"import hasten\n@hasten.jit{POWER}")
    program = f"{PREAMBLE}import lib\n@hasten.jit{POWER}for f in power, lib.power: show(f, eval('1.5'), 2)"
    for result in sandbox.application(program), sandbox.run(program):
        assert (result.stdout, result.stderr) == ("2.25 True\n" * 2, "")


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        (f"exec({'@hasten.jit' + POWER!r})", "there is no source for <string>"),
        ("power = hasten.jit(lambda x, n: x**n)", "only through a `def`"),
        (f"@hasten.jit{POWER}open(__file__, 'a').write('# edited')", "has changed since it was imported"),
    ],
)
def test_what_cannot_be_compiled_costs_one_note(sandbox, definition, cause):
    result = sandbox.application(f"{PREAMBLE}{definition}\nshow(power, 2, 3)\nshow(power, .5, 3)\n")
    assert result.stdout == "8 False\n0.125 False\n"
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr


def test_bad_options(sandbox):
    result = sandbox.application("import hasten\nhasten.jit(threshold=-1)")
    assert result.last_error_line == "ValueError: 'threshold' of hasten.jit must not be negative"
