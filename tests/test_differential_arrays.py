"""NumPy's arrays and scalars in compiled code, against NumPy under CPython."""

import ast
import copy
import re
import textwrap

import pytest

import numpy_programs

pytest.importorskip("numpy")


def variable_type(result, function, name):
    instances = result.function(function)["instances"]
    return " | ".join(
        {
            variable["type"]
            for instance in instances
            for variable in instance["variables"]
            if variable["name"] == name
        }
    )


def compare(sandbox, source, *flags):
    result = sandbox.compare("import numpy as np\n" + textwrap.dedent(source), *flags)
    assert result.native_entries > 0
    return result


@pytest.mark.parametrize(
    ("kind", "level", "count"),
    [("array", "-O0", 30), ("array", "-O2", 10), ("loop", "-O0", 10), ("loop", "-O2", 6)],
)
def test_random_expressions(sandbox, kind, level, count):
    result = sandbox.compare(numpy_programs.program(count, kind, count), "--compile-all", level)
    assert result.status == 0
    for index in range(count):
        assert variable_type(result, f"case{index}", "a").startswith("numpy array[")


def each(expressions, setup):
    """A function that shows what each expression gives, or raises, after the set-up."""
    lines = textwrap.dedent(setup).strip().splitlines()
    for expression in filter(None, map(str.strip, expressions.splitlines())):
        is_statement = re.search(r" [-+*/]?= ", expression)
        statement = expression if is_statement else f"print(repr(({expression})))"
        lines += [
            "try:",
            f"    {statement}",
            "except Exception as error:",
            "    print(type(error).__name__, error)",
        ]
    return "def f(n):\n" + textwrap.indent("\n".join(lines), "    ") + "\nf(3)\n"


def test_subscripts(sandbox):
    source = each(
        """
        a[1, 2], a[-1][-2], a[n - 1, -n], v[np.int8(-1)], v[np.uint64(2)]
        a[n, 0]
        a[0, -5]
        v[2**63]
        v[-(2**64)]
        v[1.0]
        v[np.float64(1)]
        a[0, 0, 0]
        a[1:, ::-2], a[:, 1], a[..., 0], a[None, 1, ...], a[:, None], v[n:1], v[::n], v[-99:99]
        a[1:, ::-2].strides, v[n:1:-2].strides, a[:, None].shape, a[1].base is a.base, a.T[1:].flags.f_contiguous
        v[::0]
        v[1.5:]
        a[1, 2, ...], v[True], a[..., ...]
        a[a > 5], a[v[:2]], a[:, v[:2]], a[v[:2], v[1:3]], a[[0, 1]], a[v[:3] > 0, 1:]
        a[..., v[:2]], a[..., v > 1], a[v[:3] > 0, ...], a[1, ..., v[:2]]
        np.add(v, (1, 2, 3, 4)) * 2, np.where(v > 1, (1, 2, 3, 4), v)
        a * (1, 2, 3, 4) + 1, (1, 2, 3, 4) - v, (a == (0, 1, 2, 3)).all(axis=1)
        a[v]
        a[0, 1] = 2.5; a[1] = 7; a[:, 2] = v[:3]; a[2, ::2] = [8, 9]; print(a)
        v[0] = 2.9; v[1] = -2.9; v[2] = True; v[3] = np.float32(7.5); print(v)
        v[0] = 2**63
        v[0] = float("nan")
        v[0] = "12"; print(v)
        v[0] = None
        a[0, 0] = 10**400
        a[0, 0] = 1j
        a[0] = v
        a[a > 5] = 0; print(a)
        small[0] = 256
        small[0] = -1
        small[:] = 300
        small[0] = np.int64(300); print(small)
        single[0] = 1e300; single[1] = 0.1; single[2] = 2**60 + 2**36 + 1; print(single)
        single[:] = 1e300; print(single)
        v[1:] = v[:-1]; v[::-1] = v; v[:2] += v[1:3]; print(v)
        a += a[0]; a[:, :3] *= a[:, :3].T; print(a)
        v += 0.5
        v /= 2
        a += v
        len(a), a.size, a.ndim, a.itemsize, a.shape, a.dtype, a.T.shape, np.shape(v)
        [row for row in a], list(v), sum(v), max(v), [i * x for i, x in enumerate(v)], sorted(v), 3 in v
        bool(a)
        """,
        """
        a = np.arange(12.0).reshape(3, 4)
        v = np.arange(5)
        small = np.zeros(3, np.uint8)
        single = np.zeros(3, "float32")
        """,
    )
    result = compare(sandbox, source, "--compile-all", "-O0")
    assert variable_type(result, "f", "a") == "numpy array[float64,2]"
    assert variable_type(result, "f", "v") == "numpy array[int64,1]"


def test_scalars_among_pythons_values(sandbox):
    source = each(
        """
        x, k, b, s, z, str(x), f"{x} {x:.2f} {k:>4} {s!r} {b}", "%d %s %r %.1f" % (k, x, x, s)
        float(x), int(x), int(s), float(k), bool(b), complex(x, k), round(x), round(s), round(x, 1), abs(-k), abs(z)
        math.sqrt(k), math.floor(x), math.floor(s), math.exp(s), math.hypot(x, k), math.isnan(x), math.gcd(k, 6)
        math.sqrt(-x)
        isinstance(x, float), isinstance(k, int), isinstance(b, bool), isinstance(k, np.integer), type(s), x is None
        hash(x), hash(k), {k: 1}[2], {2: 1}[k], {x, 2.5}, k in [1, 2], 2 in [k], [x] == [2.5], (k, x) < (2, 3)
        list(range(k)), [5, 6, 7][k], "abc"[k], (5, 6, 7)[k], [5, 6, 7][:k], "ab" * k, [0] * k, k * [0], chr(k + 63)
        [5, 6, 7][x]
        [5, 6, 7][b]
        range(x)
        min(x, 3), max(k, 2), sum([x, 1, 0.5]), sum(t for t in (s, s)), sorted([x, 1, k]), divmod(k, 2), pow(k, 2)
        bytes([k]), bytearray([k]), array.array("d", [x, k]), math.fsum([x, s]), copy.deepcopy([x, k]), copy.copy(s)
        x + None
        x + "a"
        x == "a", x == None, k + Fraction(1, 2), x * Scaled(), Scaled() * x, 1j * x, x * 1j, z * z, z.real, z / k
        k + 2**70
        k < 2**70, x < 2**70, k / 0, k // 0, k % 0, x / 0, x // 0.0, k**-1.0, x**0.5, (-x) ** 0.5, 0.0 / (x - x)
        k**-1
        k << 62, k << 64, k >> 70, ~k, -np.uint8(n), np.int8(100) + np.int8(100), np.uint64(n) - k, b + b, b & True
        np.int64(2**62) * k, np.float32(1e30) * s * 1e30, np.sqrt(-x), np.log(k - 2), np.exp(1000), np.float32(n) / 7
        np.uint8(n + 253)
        np.int32(x), np.float32(1e40), np.uint8(np.int64(300)), np.bool_(k), np.float64("1.5"), k.item(), s.dtype
        [describe(value) for value in (x, k, b)]
        """,
        """
        x, k, s = np.full(1, 2.5)[0], np.arange(n)[2], np.full(1, 0.1, np.float32)[0]
        b, z = x > 1, np.full(1, 1 + 2j)[0]
        """,
    )
    prefix = """
        import array, copy, math
        from fractions import Fraction
        class Scaled:
            def __mul__(self, other):
                return "left", other
            def __rmul__(self, other):
                return "right", other
        def describe(value):
            match value:
                case float(number):
                    return "float", number
                case int():
                    return "int"
            return "other"
        """
    result = compare(sandbox, textwrap.dedent(prefix) + source, "--compile-all", "-O0")
    assert variable_type(result, "f", "s") == "numpy scalar[float32]"


def test_a_variable_that_starts_as_pythons_number(sandbox):
    result = compare(
        sandbox,
        """
        def f(a, k, n):
            total, count, best = 0.0, 0, 2**70
            for i in range(n):
                total += a[i]
                count += k[i]
                best = min(best, k[i])
            print(repr(total), repr(count), repr(best + 1), repr(total < 1), (total < 1) is True, repr(-total))
            print(repr(total * np.float32(3)), repr(count * 0.5), sum([total + 1e100, 1.0, -1e100]), (a * count).dtype)
            try:
                print(repr(1.0 / (total - total)))
            except ZeroDivisionError as error:
                print(error)
        for n in range(3):
            f(np.arange(3.0), np.arange(3), n)
        """,
    )
    assert "object" not in variable_type(result, "f", "total")


def test_views_keep_their_identity(sandbox):
    compare(
        sandbox,
        """
        import weakref
        def f(n):
            a = np.zeros((n, n))
            row, other = a[0], a[0]
            print(row is row, row is other, [row].index(row), np.asarray(row) is row, weakref.ref(row)() is row)
            pair = [row, row]
            a[0, 1] += 5
            del a
            return pair
        first, second = f(3)
        print(first is second, first, first.base.shape)
        """,
        "--compile-all",
    )


def test_an_expression_is_evaluated_before_its_operands_change(sandbox):
    compare(
        sandbox,
        """
        def bump(a):
            a += 1
            return a
        class Holder:
            def __init__(self, a):
                self.a = a
            @property
            def bumped(self):
                return bump(self.a)
        def f(n):
            a = np.arange(float(n))
            holder = Holder(a)
            print(a * 2 + bump(a), a * 2 + holder.bumped, a * 2 + np.add(a, 1, out=a), a * 2 + holder.a)
            print([a * 2, a.fill(0), a + 1], (a + 1) * 2 if n else None, (b := a + 1) * b)
        f(4)
        """,
        "--compile-all",
    )


def test_a_fused_expression_makes_no_temporaries(sandbox):
    source = """
        import tracemalloc
        import numpy as np
        def f(a, b, out):
            out[1:] = np.where(a[1:] > 0, np.exp(a[1:]) * b[:-1], b[1:] ** 2) + 1
            out += a * b
            return ((a - b) ** 2).sum()
        a, b, out = np.ones(200_000), np.ones(400_000)[::2], np.zeros(200_000)
        f(a, b, out)
        tracemalloc.start()
        print(f(a, b, out), out[5], tracemalloc.get_traced_memory()[1] < a.size)
        """
    assert sandbox.python(sandbox.write("main.py", source)).stdout == "0.0 4.718281828459045 False\n"
    assert sandbox.run(source).stdout == "0.0 4.718281828459045 True\n"


@pytest.mark.parametrize("mode", ["warn", "ignore", "raise"])
def test_floating_point_events(sandbox, mode):
    compare(
        sandbox,
        f"""
        import warnings
        warnings.simplefilter("always")
        def attempt(step, a, b):
            try:
                step(a, b)
            except FloatingPointError as error:
                print(error)
            print(np.isnan(a).sum(), np.isinf(a).sum(), a[np.isfinite(a)].sum())
        def update(a, b):
            a *= (1 / b
                  + np.sqrt(b - 1))
        def choose(a, b):
            a[:] = np.where(b != 0, a / b, 0)
        def loop(a, b):
            for i in range(len(a)):
                a[i] = a[i] * 1e308 * b[i] - a[i] / b[i]
        def f(n):
            for step in update, choose, loop:
                a, b = np.ones(n), np.ones(n)
                b[5000], b[7001] = 0, 2
                with np.errstate(divide="{mode}", invalid="{mode}", over="{mode}"):
                    attempt(step, a, b)
        f(9000)
        """,
    )


@pytest.mark.parametrize("shift", [-9, -1, 0, 1, 3, 9, 40])
def test_a_loop_over_arrays_that_overlap(sandbox, shift):
    result = compare(
        sandbox,
        f"""
        def f(a, b, c):
            for i in range(len(a)):
                a[i] = b[i] * 0.5 + c[2]
                b[i] += a[i]
        whole = np.arange(300.0)
        for step in 1, 2:
            f(whole[50:150:step], whole[50 + {shift} : 150 + {shift} : step], whole[70:])
        print(whole.tolist())
        """,
    )
    assert result.function("f")["status"] == "native"


KERNEL = """
    import numpy as np
    def weigh(values, places, table):
        total = 0.0
        for i in range(values.shape[0]):
            total += values[i, 0] * table[places[i]]
        return total
    """
CALLS = """
    class Subclass(np.ndarray):
        pass
    values, places, table = np.arange(8.0).reshape(4, 2), np.array([1, 0, 2, 1]), np.arange(3.0)
    for a, b, c in [
        (values, places, table),
        (values[::-1], places.astype(np.int32), table),
        (values.astype(np.int64), places, table.astype(np.int64)),
        (values.astype(">f8"), places, table),
        (values.view(Subclass), memoryview(places), table),
        (values.astype(np.float16), places, table),
    ]:
        print(repr(weigh(a, b, c)))
    """


def test_arrays_of_unknown_types_are_dispatched_on(sandbox):
    result = sandbox.compare(textwrap.dedent(KERNEL) + textwrap.dedent(CALLS))
    assert "numpy array[float64,2]" in variable_type(result, "weigh", "values")
    assert "numpy array[int32,1]" in variable_type(result, "weigh", "places")


def test_a_library_takes_its_callers_arrays(sandbox):
    sandbox.write("kernel.py", KERNEL)
    caller = "import numpy as np\nfrom kernel import weigh\n" + textwrap.dedent(CALLS)
    expected = sandbox.application(caller)
    assert sandbox.hasten("build", "--python-extension", "kernel.py", "-o", "out").status == 0
    (sandbox.directory / "kernel.py").unlink()
    actual = sandbox.application(caller, env={"PYTHONPATH": sandbox.directory / "out"})
    assert (actual.stdout, actual.stderr) == (expected.stdout, "")
    assert actual.native_entries >= 3


def test_a_library_sees_numpy_being_patched(sandbox):
    sandbox.write(
        "noise.py",
        "import numpy as np\ndef f(n):\n    a = np.random.rand(n)\n    return sum(a[i] * 0 + 1 for i in range(n))\n",
    )
    assert sandbox.hasten("build", "--python-extension", "noise.py", "-o", "out").status == 0
    (sandbox.directory / "noise.py").unlink()
    caller = """
        from unittest import mock
        import noise
        for _ in range(2):
            with mock.patch("numpy.random.rand", lambda n: [1] * n):
                print(repr(noise.f(3)))
            print(repr(noise.f(3)))
        """
    result = sandbox.application(caller, env={"PYTHONPATH": sandbox.directory / "out"})
    assert result.stdout.split() == ["3", "np.float64(3.0)"] * 2
    assert result.native_entries == 2


def test_jit_compiles_for_each_kind_of_array(sandbox):
    result = sandbox.application(
        """
        import hasten
        @hasten.jit
        def double(a):
            for i in range(len(a)):
                a[i] += a[i]
            return a
        import numpy
        for dtype in "float64", "uint8", "float64", "complex64":
            print(double(numpy.ones(2, dtype)))
        """
    )
    assert result.stdout == "[2. 2.]\n[2 2]\n[2. 2.]\n[2.+0.j 2.+0.j]\n"
    assert (result.builds, result.native_entries) == (3, 4)


def test_numpy_is_imported_when_the_program_says(sandbox):
    source = """
        def f(n):
            return sum(i * i for i in range(n))
        import os
        os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"
        import numpy as np
        print(f(1000), np.zeros(2) + 1, np._core.multiarray._get_madvise_hugepage())
        """
    result = sandbox.compare(source)
    assert result.stdout.endswith(" False\n")
    assert variable_type(result, "<module>", "np") == "numpy"


@pytest.mark.parametrize(
    "change",
    [
        "a.shape = 2, 2",
        "setattr(a, 'shape', (2, 2))",
        "a.resize(6, refcheck=False)",
        "a.setflags(write=False)",
        "a.flags['W'] = False",
        "np.seterr(under='raise')",
    ],
)
def test_what_native_code_could_not_follow_leaves_arrays_as_objects(sandbox, change):
    source = f"""
        import numpy as np
        def f(n):
            a = np.ones(n)
            {change}
            a[1] = a[0] * 1e-200 * 1e-200
            return a
        print(f(4))
        """
    assert variable_type(sandbox.compare(source, "--compile-all"), "f", "a") == "object"


TYPED = """
    np.zeros(n) np.ones((n,2),int) np.empty((0,n),"f4") np.full(n,2) np.full((n,n),0.5,np.float32) np.eye(n)
    np.arange(n) np.arange(0.5,n) np.arange(n,dtype=np.uint8) np.linspace(0,1,n) np.zeros_like(m) np.full_like(v,2)
    np.array([1,2.5]) np.array([[1,2],[3,n]]) np.array((v,v)) np.asarray(v,float) np.ascontiguousarray(m.T) m.copy()
    m.ravel() m.flatten() m.reshape(-1,1,n) np.reshape(m,(9,)) m.transpose(1,0) m@m m@v v@v np.dot(m,v) np.outer(v,v)
    np.sort(v) np.argsort(m) np.roll(m,1,axis=0) np.flip(m) np.diff(m) np.clip(v,0,1.5) np.cumsum(m) m.cumprod(0)
    np.bincount(v) np.searchsorted(v,1) np.repeat(v,2) np.unique(m) np.nonzero(m)[1] np.where(v>0)[0] m.argmax()
    m.std(axis=0) v.var() v.mean() np.max(m,axis=(0,1)) m.sum(0,keepdims=True) np.linalg.norm(v) np.linalg.inv(m)
    np.linalg.det(m) np.linalg.solve(m,v) np.fft.fft(v) np.fft.irfft(np.fft.rfft(m)) np.fft.fft(v).real
    np.random.rand(n,2) np.random.randint(0,9,n) np.random.normal(size=(n,n)) np.random.permutation(n)
    g.random(n,np.float32) g.integers(9) g.integers(0,9,(2,n),np.uint8) g.uniform(0,1,n) m.astype(int) np.exp(1)
    """.split()


def test_types_flow_from_numpys_functions(sandbox):
    lines = [f"    r{index} = {call}\n    print(repr(r{index}))" for index, call in enumerate(TYPED)]
    source = (
        "np.random.seed(1)\ndef f(n):\n    m, v, g = np.eye(n) * 2, np.arange(n), np.random.default_rng(1)\n"
    )
    result = compare(sandbox, source + "\n".join(lines) + "\nf(3)\n", "--compile-all", "-O0")
    untyped = [
        call
        for index, call in enumerate(TYPED)
        if not variable_type(result, "f", f"r{index}").startswith("numpy ")
    ]
    assert untyped == []


def with_an_argument_wrapped(call, template):
    tree = ast.parse(call, mode="eval")
    count = sum(len(node.args) + len(node.keywords) for node in ast.walk(tree) if isinstance(node, ast.Call))
    for chosen in range(count):
        variant = copy.deepcopy(tree)
        calls = [node for node in ast.walk(variant) if isinstance(node, ast.Call)]
        places = [(node.args, index) for node in calls for index in range(len(node.args))]
        places += [(vars(keyword), "value") for node in calls for keyword in node.keywords]
        holder, key = places[chosen]
        holder[key] = ast.parse(template.format(ast.unparse(holder[key])), mode="eval").body
        yield ast.unparse(variant)


@pytest.mark.parametrize(
    "template", ["Box(v={}).v", "({} if n else None)", "({} if n else 2)", "({} if n else (v > 0))"]
)
def test_numpys_functions_take_arguments_of_uncertain_types(sandbox, template):
    source = "from types import SimpleNamespace as Box\nnp.random.seed(1)\n"
    for call in TYPED:
        lines = "".join(
            f"    print(repr({variant}))\n" for variant in with_an_argument_wrapped(call, template)
        )
        name = f"f{len(source)}"
        source += (
            f"def {name}(n):\n    m, v, g = np.eye(3) * 2, np.arange(3), np.random.default_rng(1)\n{lines}"
        )
        source += f"{name}(int('3'))\n"
    assert compare(sandbox, source, "--compile-all", "-O0").status == 0
