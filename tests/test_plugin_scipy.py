import re
import textwrap

import pytest

from harness import ROOT

pytest.importorskip("scipy")
pytestmark = pytest.mark.plugins

MODELS = (ROOT / "python/hasten/plugins/scipy/special.py").read_text()
SPECIAL = re.findall(r'"scipy\.special\.(\w+)"', MODELS)


def compare(sandbox, program, *flags):
    return sandbox.compare(textwrap.dedent(program), *flags)


@pytest.mark.parametrize("preamble", ["", "import pygments\n"], ids=["closed", "open"])
def test_the_example(sandbox, preamble):
    result = sandbox.compare(preamble + (ROOT / "examples/plugins/scipy_option_prices.py").read_text())
    assert result.status == 0 and result.native_entries == 1
    assert [result.function(name)["status"] for name in ("closed_form", "payoff")] == ["native"] * 2


@pytest.mark.parametrize(
    "names",
    [
        ["erf", "gammaln", "eval_legendre", "xlogy", "yn", "bdtr", "hyp2f1"],
        pytest.param(SPECIAL, marks=pytest.mark.long),
    ],
    ids=["some", "all"],
)
def test_special_functions_have_scipys_bits_types_and_warnings(sandbox, names):
    from scipy import special

    lines = ["import math\nimport numpy as np\nfrom scipy import special"]
    lines.append(
        "REALS = [0.0, -0.0, 0.3, 0.75, 1.0, 2.5, -1.5, -3.0, 40.0, 1e-300]\nREALS.append(0 * math.inf)"
    )
    for name in names:
        rest = ["y", "0.5", "x"][: getattr(special, name).nin - 1]
        calls = [
            ["x", *rest],
            ["n", *rest],
            ["np.int64(n)", *rest],
            ["n", *(f"np.float64({r})" for r in rest)],
        ]
        calls.append(["n"] * (len(rest) + 1))
        shown = ", ".join(f"special.{name}({', '.join(call)})" for call in calls)
        lines.append(f"def of_{name}(x, y, n):\n    return {shown}")
        lines.append(
            f"for n, x in enumerate(REALS):\n    for y in REALS:\n        print(of_{name}(x, y, n - 2))"
        )
    result = sandbox.compare("\n".join(lines), "-O0")
    assert result.status == 0
    assert {result.function(f"of_{name}")["status"] for name in names} == {"native"}


def test_other_arguments_go_to_scipy(sandbox):
    program = """
        import numpy as np
        import scipy.special
        from scipy.special import erf, gamma

        def show(x):
            for _ in range(2):
                print(repr(erf(x)), repr(scipy.special.gamma(x)))

        show(True), show(np.float32(0.5)), show(0.5j), show(2**53 + 1)
        show(2**63), show([1, 2]), show(np.arange(3))
        out = np.zeros(())
        print(gamma(4.0, out), out, gamma(5.0, out=out), out)
        print(gamma.nin, scipy.special.psi is scipy.special.digamma)
        for arguments in (), (1.0, 2.0, 3.0):
            try:
                erf(*arguments)
            except TypeError as error:
                print(error)
        show(2**70)
    """
    assert "not supported" in compare(sandbox, program, "--compile-all").stderr


def test_the_error_state_is_obeyed(sandbox):
    program = """
        from scipy import special

        def total(start):
            result = 0.0
            for n in range(start, start + 30):
                huge = 1e308 * n
                result += special.gammaln(n * 1.0) + (huge < 0)
            return result

        print(total(-1))
        with special.errstate(singular="warn"):
            print(total(0))
        with special.errstate(singular="raise", overflow="raise"):
            print(total(1))
            print(total(0))
    """
    result = compare(sandbox, program)
    assert "SpecialFunctionWarning" in result.stderr and "SpecialFunctionError" in result.last_error_line
    assert result.function("total")["status"] == "native"


def entries_of(sandbox, program):
    """A callback that Python made would enter native code each time."""
    result = compare(sandbox, program, "--compile-all")
    assert result.stats["python_fallbacks"] == 0
    return result


def test_quad(sandbox):
    program = """
        import math
        import numpy as np
        from scipy import special
        from scipy.integrate import quad

        def bell(x, width=1.0, shift=0):
            return math.exp(-((x - shift) / width) ** 2)

        def counted():
            seen = []
            def noting(x):
                seen.append(x)
                return len(seen) % 2 > 2
            return quad(noting, 0, 1), seen

        def volume(radius):
            return quad(lambda x: quad(lambda y: bell(x * y, radius), 0, x)[0], 0, radius)

        print(quad(bell, 0, 1), quad(bell, 1, 0), quad(bell, 2, 2), quad(bell, -np.inf, np.inf, 2.0))
        print(quad(bell, 0, math.inf, args=(0.5, 2), epsabs=1e-3, epsrel=1e-4, limit=9))
        print(quad(lambda x: abs(x - 0.3), 0, 1, points=[0.3]), quad(lambda x: 2**70, 0, 1))
        print(quad(math.sin, 0, 3))
        print(quad(lambda x: np.float32(x), 0, 1), quad(special.j0, 0, 9))
        print(quad(lambda x: special.erf(x) * x, 0, 1))
        print(counted(), volume(2.0))
        print(quad(lambda x: math.sin(1 / x), 1e-9, 1))
    """
    result = entries_of(sandbox, program)
    assert result.status == 0 and "IntegrationWarning" in result.stderr and result.native_entries < 5


def test_what_quad_does_by_itself(sandbox):
    program = """
        from scipy.integrate import quad

        def square(x, *more):
            return x * x + len(more)

        print(quad(square, 0, 1, full_output=1)[2]["neval"], quad(square, 0, 1, weight="sin", wvar=2))
        print(quad(lambda x: 1j * x, 0, 1, complex_func=True))
        print(quad(square, 0, 1, args=[1, 2]), quad(square, 0, 1, "ab"))
        quad(square, 0, 1, limit=0)
    """
    assert "ValueError" in compare(sandbox, program, "--compile-all").last_error_line


@pytest.mark.parametrize("failure", ["1 / (calls[0] - 30)", "None if calls[0] == 30 else x", "int('x')"])
def test_an_integrand_that_raises(sandbox, failure):
    program = f"""
        import math
        from scipy.integrate import quad

        calls = [0]

        def integrand(x):
            calls[0] += 1
            return math.sin(50 * x) * calls[0] if calls[0] < 30 else {failure}

        def outer(y):
            return quad(integrand, 0, 1 + y)[0]

        print(quad(integrand, 1, 1))
        try:
            quad(integrand, 0, 9)
        except Exception as error:
            print(repr(error), calls)
        calls[0] = 0
        quad(outer, 0, 1)
    """
    result = entries_of(sandbox, program)
    assert result.status == 1 and result.native_entries < 5


def test_callbacks_leak_nothing_and_end_at_ctrl_c(sandbox):
    program = """
        import gc, math, signal, sys
        import numpy as np
        from scipy import integrate, ndimage

        def work(count):
            for n in range(count):
                weights = [1.0, n]
                ndimage.generic_filter(np.ones(3), lambda window: window[0] * weights[1], 2)
                try:
                    integrate.quad(lambda x: math.sqrt(x * weights[0]), -(n % 2), 1)
                except ValueError:
                    pass
            gc.collect()
            return sys.getallocatedblocks()

        def interrupting(x):
            signal.raise_signal(signal.SIGINT)
            return x

        print(abs(work(500) - work(2000)) < 400)
        try:
            integrate.quad(interrupting, 0, 1)
        except KeyboardInterrupt:
            print("interrupted")
    """
    result = entries_of(sandbox, program)
    assert result.stdout == "True\ninterrupted\n" and result.native_entries < 5


def test_callbacks_on_several_threads(sandbox):
    program = """
        import sys
        from concurrent.futures import ThreadPoolExecutor
        from scipy.integrate import quad

        def slow(x, n):
            total = 0.0
            while n > 0:
                total, n = total + x / n, n - 1
            return total

        def work(n: int):
            return [quad(slow, 0, k, args=(3000 + n,)) for k in range(10)]

        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(4) as pool:
            print(list(pool.map(work, range(8))))
    """
    result = entries_of(sandbox, program)
    assert result.status == 0 and result.native_entries < 20


def test_generic_filter(sandbox):
    program = """
        import numpy as np
        from scipy import ndimage

        def spread(window, scale=1):
            return (window.max() - window[0]) * scale

        def spoiling(window):
            window[0] = window.sum()
            return window[0]

        kept = []

        def keeping(window):
            kept.append(window)
            return len(kept)

        # SciPy goes on calling a Python function that has raised, so this does so only in the last call.
        def picky(window):
            return window[int(window[0])]

        image = (np.arange(48) * 7 % 11).reshape(6, 8)
        cross = [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
        print(repr(ndimage.generic_filter(image, spread, 3)))
        print(ndimage.generic_filter(image / 3, np.mean, size=(1, 2)))
        print(ndimage.generic_filter(image, spread, None, cross, None, "constant", 2.5, 0, (0.5,)))
        out = np.zeros((6, 8), np.float32)
        print(ndimage.generic_filter(image, spoiling, 2, output=out, origin=-1) is out, out)
        print(ndimage.generic_filter([1.0, 2.0, 3.0], keeping, 2), kept)
        ndimage.generic_filter([0, 0, 0, 9], picky, 1)
    """
    result = entries_of(sandbox, program)
    assert "IndexError" in result.last_error_line and result.native_entries < 5


def test_what_generic_filter_does_by_itself(sandbox):
    program = """
        import numpy as np
        from scipy.ndimage import generic_filter

        def first(window, shift=0):
            return window[0] + shift

        print(generic_filter(np.arange(4), first, 2, extra_keywords={"shift": 1}))
        def counted():
            seen, total = [], 0
            def noting(window):
                nonlocal total
                seen.append(total := total + window[0])
                return total
            return generic_filter(np.arange(4), noting, 2, [1, 1, 1]), seen, total

        print(counted())
        generic_filter(np.arange(4), first)
    """
    result = compare(sandbox, program, "--compile-all")
    assert "UserWarning" in result.stderr and "RuntimeError" in result.last_error_line


def test_in_a_library_that_others_can_patch(sandbox):
    library = """
        import math
        from scipy import special
        from scipy.integrate import quad

        def density(x):
            return math.exp(-x) * special.j0(x)

        def total(count: int):
            return sum(quad(density, 0, n)[0] + special.erf(n / 9) for n in range(count))
    """
    sandbox.write("physics.py", library)
    program = """
        import ctypes, sys
        from unittest import mock
        if sys.argv[1:]:
            import hasten
            hasten.install("physics")
        import physics, scipy

        print(physics.total(30))
        with mock.patch("scipy.special.erf", lambda x: 1):
            print(physics.total(3))
        cosine = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(("cos", ctypes.CDLL("libm.so.6")))
        for stand_in in scipy.LowLevelCallable(cosine), abs:
            with mock.patch("physics.density", stand_in):
                print(physics.total(3))
    """
    expected, actual = sandbox.application(program), sandbox.application(program, "compiled")
    assert (actual.stdout, actual.stderr, expected.status) == (expected.stdout, "", 0)
    assert 0 < actual.native_entries < 200
