"""How a compiled gradient is called, what it is bound to, and when the reference runs instead."""

from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parent.parent / "examples" / "gradients.py"


def run(sandbox, program, **options):
    result = sandbox.python(sandbox.write("main.py", program), **options)
    assert result.status == 0, result.stderr
    return result


def test_it_follows_its_globals_closure_and_defaults(sandbox):
    result = run(
        sandbox,
        """
        import hasten

        scale, data = 2.0, [1.0, 2.0]
        def helper(x): return x * x
        def f(x, extra=1.0): return scale * helper(x) * sum(data) * extra
        def times(factor): return lambda x: factor * x

        slope = hasten.grad(f)
        def show(*given, **keywords): print(slope(*given, **keywords), slope.compiled)
        show(1.0)
        scale = 3.0
        data.append(3.0)
        show(1)
        show(1.0, extra=2.0)
        def helper(x): return x
        show(1.0)
        data = (1, 2)
        show(1.0)
        for factor in range(100):
            slope = hasten.grad(times(factor))
            assert slope(1.0) == factor and slope.compiled
        """,
    )
    assert result.stdout.split() == "12.0 True 36.0 True 72.0 True 18.0 True 9.0 True".split()
    assert result.stderr == ""


def test_errors_are_those_of_the_reference(sandbox):
    program = """
        import math, hasten

        def f(x, n):
            try:
                first = 1.0 / (x - 1.0)
            except ZeroDivisionError:
                first = 5.0 * x
            if n == 1:
                raise KeyError("one")
            return first + math.sqrt(x) + [x][n] if n < 5 else f(x, n + 1) if n > 5 else None

        slope = hasten.grad(f)
        calls = [(x, 0) for x in (4.0, 1.0, -1.0, 0.0)] + [(4.0, n) for n in (1, 2, 5, 6)]
        for given in *calls, (4.0,), ():
            try:
                print(round(slope(*given), 9))
            except Exception as error:
                print(type(error), str(error)[:23])
        slope(4.0, 0)
        print(slope.compiled)
        """
    *compiled, was_compiled = run(sandbox, program).stdout.splitlines()
    *expected, reference_was = run(sandbox, program, env={"HASTEN_IMPORT": "python"}).stdout.splitlines()
    assert compiled == expected and (was_compiled, reference_was) == ("True", "False")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("print('once'); return 3.0 * x", "main.py:4: it has an effect"),
        ("log.append(1.0); print(end='once\\n' * (len(log) - 1)); return 3.0 * x", "main.py:5: "),
        ("print('once'); return box.factor * x", "main.py:5: `box` is of type"),
    ],
)
def test_what_cannot_be_compiled_runs_once_with_one_note(sandbox, body, cause):
    result = run(
        sandbox,
        f"""
        import types, hasten
        log, box = [0.0], types.SimpleNamespace(factor=3.0)

        def f(x):
            {body}

        slope = hasten.grad(f)
        print(slope(1.0), slope.compiled)
        slope(2.0)
        """,
    )
    assert result.stdout.startswith("once\n3.0 False\nonce\n")
    assert result.stderr.count("runs as plain Python") == 1 and cause in result.stderr


def test_a_float_that_leaves_as_text_is_not_taken_for_a_constant(sandbox):
    result = sandbox.python(
        sandbox.write("main.py", "import hasten\nhasten.grad(lambda x: float(str(x)))(1.0)\n")
    )
    assert result.status == 1 and "becomes text" in result.stderr


def test_the_tape_grows_and_threads_take_turns(sandbox):
    pytest.importorskip("numpy")
    run(
        sandbox,
        """
        import math, hasten, numpy as np
        from concurrent.futures import ThreadPoolExecutor

        def long(x, n):
            y = 1.0
            for _ in range(n):
                y *= x
            return y

        slope, n = hasten.grad(long), 9_000_000
        assert math.isclose(slope(1 + 1e-9, n), n * (1 + 1e-9) ** (n - 1)) and slope.compiled

        slope = hasten.grad(lambda m: np.sum(m @ m))
        with ThreadPoolExecutor(4) as pool:
            for k, found in enumerate(pool.map(slope, [np.full((60, 60), float(k)) for k in range(200)])):
                assert (found == 120.0 * k).all()
        assert slope.compiled
        """,
    )


def test_ctrl_c_stops_an_endless_loop(sandbox):
    program = """
        import signal
        import hasten

        def f(x, n):
            while n != 1:
                n = (n + 2) % 1000
            return x

        slope = hasten.grad(f)
        slope(1.0, 1)
        print(slope.compiled, flush=True)
        # It counts CPU time, so it comes once the loop has begun.
        signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        slope(1.0, 0)
        """
    result = sandbox.python(sandbox.write("main.py", program))
    assert (result.stdout, result.last_error_line) == ("True\n", "KeyboardInterrupt")


def test_it_compiles_what_hasten_has_compiled_already(sandbox):
    result = sandbox.compare(
        """
        import math, hasten

        @hasten.jit
        def wave(x):
            return math.sin(x) * x

        def waves(x):
            return sum(wave(k * x) for k in range(100))

        slope = hasten.grad(waves)
        print(waves(1.0), slope(1.0), slope.compiled)
        """,
        "--compile-all",
    )
    assert result.stdout.endswith(" True\n")


def test_the_example_recovers_its_parameters(sandbox):
    pytest.importorskip("numpy")
    result = sandbox.python(EXAMPLE)
    assert (result.stdout, result.stderr) == ("length 1.300, damping 0.250\ncompiled: True\n", "")


def test_it_follows_the_defaults_of_what_it_calls(sandbox):
    program = """
    import hasten

    def helper(x, k=3.0): return x * k
    def f(x): return helper(x)

    slope = hasten.grad(f)
    for helper.__defaults__ in (3.0,), (4.0,):
        print(slope(1.0), slope.compiled)
    """
    assert run(sandbox, program).stdout.split() == ["3.0", "True", "4.0", "True"]
