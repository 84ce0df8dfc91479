"""A kernel's ndarrays, against NumPy and SciPy. One source runs as a standalone kernel, and as Python."""

import ast
import itertools
import shutil
import textwrap

import pytest

np = pytest.importorskip("numpy")

EMULATORS = {"rv32ima": "qemu-riscv32", "rv32g": "qemu-riscv32", "cortexa9": "qemu-arm"}


def on_targets(*others):
    """The host and these. The rest are left to a long run."""
    marks = {target: [] if target in others else [pytest.mark.long] for target in EMULATORS}
    for target, emulator in EMULATORS.items():
        marks[target].append(pytest.mark.skipif(not shutil.which(emulator), reason=f"needs {emulator}"))
    return pytest.mark.parametrize("target", ["host", *(pytest.param(t, marks=m) for t, m in marks.items())])


def run_kernel(sandbox, source, target="host"):
    result = sandbox.hasten("kernel", "run", "--target", target, sandbox.write("kernel.py", source).name)
    assert (result.status, result.stderr) == (0, "")
    return result.stdout


def with_int32(function, position):
    """A kernel's plain int is an int32, where NumPy takes it for an int64."""

    def is_plain(value):
        is_sequence = isinstance(value, list | tuple | range)
        return len(value) > 0 and is_plain(value[0]) if is_sequence else type(value) is int

    def wrapper(*arguments, **keywords):
        result = function(*arguments, **keywords)
        return (
            result.astype(np.int32) if is_plain(arguments[position]) and "dtype" not in keywords else result
        )

    return wrapper


def run_with_numpy(source):
    lines = []
    names = {f"np_{name}": getattr(np, name) for name in np.__all__}
    names |= {name: getattr(np, name) for name in ["int32", "int64", "uint32", "uint64", "ndarray"]}
    names |= {f"np_linalg_{name}": getattr(np.linalg, name) for name in np.linalg.__all__}
    names |= {
        "np_array": with_int32(np.array, 0),
        "np_arange": with_int32(np.arange, 0),
        "np_full": with_int32(np.full, 1),
        "np_strides": lambda array: array.strides,
        "LinAlgError": np.linalg.LinAlgError,
        "output_strln": lines.append,
        "dbl_nan": lambda: np.nan,
        "dbl_inf": lambda: np.inf,
    }
    if "sp_" in source:
        special, linalg = pytest.importorskip("scipy.special"), pytest.importorskip("scipy.linalg")
        names |= {f"sp_spec_{name}": getattr(special, name) for name in special.__all__}
        names |= {
            "sp_linalg_lu": lambda a: linalg.lu(a, permute_l=True),
            "sp_linalg_schur": linalg.schur,
            "sp_linalg_hessenberg": lambda a: linalg.hessenberg(a, calc_q=True),
        }
    with np.errstate(all="ignore"):
        exec("from __future__ import annotations\n" + source, names)
        assert names["run"]() == 0
    return "".join(f"{line}\n" for line in lines)


def program(setup, statements, prologue=""):
    """Each statement has a function, and a fresh run of the lines of `setup` that it names."""
    definitions = [line.split(" = ") for line in textwrap.dedent(setup).strip().splitlines()]
    functions = []
    for number, statement in enumerate(statements):
        used = {node.id for node in ast.walk(ast.parse(statement)) if isinstance(node, ast.Name)}
        lines = [f"{name} = {value}" for name, value in definitions if name in used]
        body = "\n".join([*lines, f"output_strln({'# ' + ' '.join(statement.split())!r})", statement])
        functions.append(f"def case{number}():\n{textwrap.indent(body, '    ')}\n")
    calls = "".join(f"    case{number}()\n" for number in range(len(statements)))
    return "\n".join([textwrap.dedent(prologue), *functions, f"def run() -> int32:\n{calls}    return 0\n"])


def shown(table, how="repr"):
    """Each line is an expression, after any statements and a semicolon."""
    rows = [line.rpartition("; ") for line in textwrap.dedent(table).strip().splitlines()]
    return [f"{before}{semicolon}output_strln({how}({last}))" for before, semicolon, last in rows]


def compare(sandbox, source, target="host"):
    assert run_kernel(sandbox, source, target).splitlines() == run_with_numpy(source).splitlines()


ARRAYS = """
    v = np_array([3, -1, 4, -1, 5, -9, 2, 6])
    m = np_reshape(np_arange(12), (3, 4))
    t = np_reshape(np_arange(24), (2, 3, 4))
    x = np_array([1.5, -2.25, 0.0, 4.0])
    y = np_array([[0.5], [-3.0], [0.0]])
    p = np_array([True, False, True, False])
    q = np_array([True, True, False, False])
    big = np_array([int64(9223372036854775807), int64(-5), int64(4294967296)])
    u = np_array([uint32(4294967295), uint32(0), uint32(7)])
    w = np_array([uint64(18446744073709551615), uint64(0), uint64(7)])
"""


@on_targets()
def test_creation_and_shapes(sandbox, target):
    arrays = """
        np_zeros(3)
        np_zeros([2, 3])
        np_ones((2, 1, 2), dtype=uint32)
        np_zeros((0, 3), dtype=bool)
        np_full([2, 2], 7)
        np_full((2, 4), x)
        np_full(2, 2.75, dtype=int64)
        np_eye(2, 3, 1)
        np_eye(3, k=-2, dtype=int32)
        np_identity(2)
        np_array([])
        np_array(2.5)
        np_array([[1.0, 2.0], [3.0, 4.0]], ndmin=3)
        np_array(((1, 2), (3, 4)))
        np_array([x, x])
        np_array([[i * j for i in range(3)] for j in range(2)])
        np_array(range(7, 0, -3))
        c = np_array(x); c[0] = 9.0; x
        c = np_array(x, copy=False); c[0] = 9.0; x
        np_arange(5, -6, -4)
        np_arange(0.0, 1.0, 0.3)
        np_linspace(-1.0, 2.0, 5)
        np_linspace(0, 1, 4, endpoint=False)
        (np_shape(np_empty([2, 5])), np_shape(np_ndarray(3)), np_size(t), np_strides(t[:, ::-2]))
        (t.shape, t.size, t.ndim, t.T.strides, len(t), u.itemsize)
        np_transpose(t)
        np_transpose(t, (1, -1, 0))
        np_broadcast_to(y, [2, 3, 2])
        np_broadcast_to(1.5, 2)
        np_reshape(m.T, [2, -1])
        m.reshape(2, 3, 2)
        np_zeros((0, 4)).reshape(2, 0, 5)
        r = np_reshape(m[:, ::2], 6); r[1] = 99; m
        r = np_reshape(m[:, :2], 6); r[1] = 99; m
        r = np_reshape(t[:, :2], (2, 8)); r[1, 5] = 99; t
        r = m.T.reshape(2, 2, 3); r[1, 0, 2] = 99; m
        r = m[1].ravel(); r[0] = 99; f = m.flatten(); f[0] = 99; m
        c = m.T.copy(); c.fill(5); (c, m)
    """
    compare(sandbox, program(ARRAYS, shown(arrays)), target)


@on_targets("rv32ima")
def test_subscripts_share_memory(sandbox, target):
    arrays = """
        (m[-1], m[:, 1], m[1:, ::-2], m[2:0:-1, -100:100], m[5:], m[1][::3])
        (t[..., 1], t[1, ...], t[0, ..., None, 2], t[None, :, -1], m[1, 2, ...], m[()])
        (str(m[1, -2]), str(m[-3][3]), str(big[int64(-3)]), str(w[uint32(0)]), str(p[2]))
        v[uint64(2) : int64(-1) : uint32(2)]
        row = m[1]; row[::2] = -7; m.T[3, 0] = 50; m
        m[:, 1:3] = np_array([[100], [200], [300]]); m[0] = [4, 3, 2, 1]; m
        t[...] = m; t[1, :, 2].fill(-1); t
        v[:4] = m[None, :1]; v
        v[1:] = v[:-1]; v
        v[:] = v[::-1]; v
        v[1:] += v[:-1]; v
        s = m[:, :3]; s += s.T; m
        m -= m[0]; m[1] *= 2; m[2, 2] += 100; m
        alias = x; x /= 2.0; x **= 2; alias
        s = m[:2, :2]; s @= s; m
        [row.copy() for row in m.T]
        [str(i) + ":" + str(item) for i, item in enumerate(u[::-1])]
        a, b, c = m; (c, a)
        held = [m, m.T, m[::2]]; held[1][0, 1] = -4; held[0]
    """
    bounds = [-9, -8, -3, 0, 2, 7, 8, 2147483647]
    slices = (
        f"for i in {bounds}:\n  for j in {bounds}:\n    for k in [-2147483648, -3, -1, 1, 2, 2147483647]:\n"
        "      output_strln(str(v[i:j:k]) + str(v[i::k]) + str(v[::-1][:j:k]))"
    )
    compare(sandbox, program(ARRAYS, [*shown(arrays), slices]), target)


@on_targets("rv32ima")
def test_operators(sandbox, target):
    arrays = """
        (x + y, x - y, x * y, x / y, x // y, x % y, x ** y, x ** 3, 2.0 - x, -x, +x, abs(x))
        (x < y, x <= 0.0, x == y, 0.0 != x, x > y, x >= y)
        (v + 2147483647, v * 1073741825, v // 2, v % -4, v // 0, v % 0, 7 // v, v ** 11, v / 4, ~v)
        (v << 30, v >> 1, v << 40, v >> 40, v & 6, v | v[::-1], 5 ^ v, m + t)
        (big + big, big * big, big // int64(-2), -big, big > int64(0))
        (u + u, u - uint32(1), u // uint32(2), -u, u > uint32(7), u / u)
        (w * w, w % uint64(10), ~w, w > uint64(7), w / uint64(2))
        (p & q, p | q, p ^ q, ~p, p + q, p * q, p == q, p < q)
        (int32(x), int64(v), uint32(v), uint64(big), int32(w), x.astype(bool), w.astype(float))
        (m @ m.T, m @ v[:4], v[:3] @ m, t @ m.T, v[:3] @ t, np_dot(x[:, None], y.T), np_dot(x, 2.0))
        (str(v @ v), str(np_dot(x, x)), str(np_dot(big, big)), str(p @ q))
        np_zeros((2, 0)) @ np_zeros((0, 2))
        (not x[:1], not x[2:3])
    """
    compare(sandbox, program(ARRAYS, shown(arrays)), target)


@on_targets()
def test_reductions(sandbox, target):
    arrays = """
        [str(np_min(v)), str(np_max(m.T)), str(np_argmin(v)), str(np_argmax(m[::-1])), str(np_sum(v))]
        [str(np_max(w)), str(np_sum(u)), str(np_sum(big)), str(np_sum(p)), str(np_max(p)), str(np_min(2.5))]
        x[1] = dbl_nan(); [str(x.min()), str(x.max()), str(x.argmin()), str(x.argmax()), str(x.all())]
        [str(np_any(p)), str(np_all(p)), str(np_any(y[2:])), str(np_all(v[:0])), str(np_any(v[:0]))]
        (t.sum(axis=1), np_max(t, axis=-1), t.argmin(0), np_any(m > 9, axis=0), m[:0].sum(0))
        [str(np_sum(1.0 / np_arange(1.0, n))) for n in [1.0, 7.0, 9.0, 100.0, 130.0, 1003.0]]
        (np_minimum(m, v[:4]), np_maximum(p, q), np_maximum(w, uint64(9)), str(np_minimum(3, 2)))
    """
    compare(sandbox, program(ARRAYS, shown(arrays)), target)


@on_targets()
def test_text(sandbox, target):
    arrays = """
        np_array([1.0, 2.5, -0.125, 1.0 / 3.0, -0.0])
        np_array([1e-5, 1.0, -123456.789])
        np_array([1e100, 1e-100, 5e-324, dbl_nan()])
        np_array([[99999999.9, 1e7], [dbl_inf(), -dbl_inf()]])
        np_array([dbl_nan(), 1.0])
        np_array([1e8, 2e8])
        np_sqrt(np_arange(40.0)).reshape(2, 20)
        np_arange(100)
        np_arange(1001.0) / 4.0
        np_arange(2400).reshape(8, 3, 100)
        np_arange(66).reshape(2, 1, 33) * 1000
        np_arange(18) * 5
        np_arange(30) % 3 == 0
        np_zeros((2, 0))
        np_array(True)
        np_array(1.0)
        w
    """
    compare(sandbox, program(ARRAYS, shown(arrays) + shown(arrays, "str")), target)


def caught(statement, error, message=True):
    report = "str(error)" if message else repr(error)
    handler = f"except {error} as error:\n    output_strln({report})"
    return f"try:\n    {statement}\n    output_strln('no error')\n{handler}"


@on_targets()
def test_errors_at_run_time(sandbox, target):
    worded = {
        "IndexError": ["m[3]", "m[0, -5]", "m[1, 4] = 0", "v[:0][0]", "v[int64(4294967296)]"],
        "ValueError": [
            *["m + v", "m[0] = v", "v += v[:3]", "y += x[:2]", "v[::0]", "v ** -1", "not v"],
            *["np_zeros(-1)", "m.reshape(5, 2)", "m.reshape(-1, -1)", "np_transpose(m, (0, 0))"],
            *["np_min(v[:0])", "np_argmax(v[:0])", "m[:0].max(axis=0)", "m.sum(axis=2)"],
            *["np_broadcast_to(x, (2, 4))[0, 0] = 1.0", "b = np_broadcast_to(x, 4); b += 1.0"],
        ],
        "LinAlgError": [
            *["np_linalg_inv(np_ones((2, 2)))", "np_linalg_inv(y)", "np_linalg_det(y)"],
            *["np_linalg_cholesky(-np_eye(2))", "np_linalg_cholesky(y)", "np_linalg_matrix_power(y, 2)"],
            *["np_linalg_svd(y * dbl_nan())", "np_linalg_matrix_power(np_zeros((1, 1)), -1)"],
        ],
    }
    others = ["m @ m", "np_dot(v, v[1:])", "m @= m.T", "np_broadcast_to(x, 3)", "m.reshape(5, -1)"]
    others += ["np_array([[1], [2, 3]])", "np_array([v, v[:1]])", "np_zeros((2147483647, 2147483647))"]
    statements = [caught(case, error) for error, cases in worded.items() for case in cases]
    compare(
        sandbox, program(ARRAYS, statements + [caught(case, "ValueError", False) for case in others]), target
    )


def test_arrays_are_kept_in_fields_and_passed(sandbox):
    prologue = """
        class Filter:
            taps: ndarray[float, Literal[1]]
            counts: ndarray[int32, Literal[2]]

            def __init__(self, taps: ndarray[float, Literal[1]]):
                self.taps = taps
                self.counts = np_full((2, 2), 0)

            def feed(self, sample: float) -> float:
                self.taps[1:] = self.taps[:-1]
                self.taps[0] = sample
                self.counts += 1
                return np_sum(self.taps)

        def halves(a: ndarray[float, Literal[1]]) -> list[ndarray[float, Literal[1]]]:
            return [a[::2], a[1::2]]

        def shrunk(a: ndarray[float, Literal[1]]) -> ndarray[float, Literal[1]]:
            while len(a) > 1:
                a = a[1:] + a[:-1]
            return a
    """
    arrays = """
        f = Filter(halves(x)[1]); g = Filter(y[:, 0]); ([str(h.feed(2.0)) for h in [f, g, f]], x, f.counts)
        shrunk(x)
    """
    compare(sandbox, program(ARRAYS, shown(arrays), prologue))


# ---- Results that are compared within a tolerance


def literal(value):
    if isinstance(value, np.ndarray):
        return f"np_reshape(np_array({literal(value.ravel().tolist())}), {value.shape})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return repr(value).replace("nan", "dbl_nan()").replace("inf", "dbl_inf()")


DUMP = """
    def dump(a: ndarray[float, Literal[2]]):
        output_strln(str(a.shape) + ";" + " ".join([str(x) for x in a.ravel()]))
"""


def dumped(output):
    """For each statement, the matrices that it has dumped."""
    results = []
    for line in output.splitlines():
        if line.startswith("#"):
            results.append([])
        else:
            shape, numbers = line.split(";")
            results[-1].append(np.array([float(x) for x in numbers.split()]).reshape(ast.literal_eval(shape)))
    return results


POINTS = [0.0, -0.0, 0.3, -0.5, 1.0, -1.0, 1.5, 2.5, -2.5, -3.0, 17.25, 1e-300, 1e3, np.inf, -np.inf, np.nan]
OF_ONE = (
    "sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh exp exp2 expm1 log log2 log10"
)
OF_ONE += " sqrt cbrt fabs floor ceil round rint isnan isinf"
OF_TWO = "arctan2 hypot copysign fmax fmin nextafter minimum maximum"


def compare_functions(sandbox, target, statements, tolerance):
    source = program(f"a = np_array([{literal(POINTS)}])", statements, DUMP)
    results = zip(dumped(run_kernel(sandbox, source, target)), dumped(run_with_numpy(source)), strict=True)
    for statement, (actual, expected) in zip(statements, results, strict=True):
        for got, wanted in zip(actual, expected, strict=True):
            np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=0, err_msg=statement, strict=True)
            # Which of two zeros is the greater is left open.
            if "min" not in statement and "max" not in statement:
                assert (np.signbit(got) == np.signbit(wanted))[~np.isnan(got)].all(), statement


def on_array_and_scalars(name):
    return f"dump({name}(a).astype(float)); dump(np_array([[{name}(x) for x in a[0]]]).astype(float))"


@on_targets()
def test_ufuncs(sandbox, target):
    statements = [on_array_and_scalars(f"np_{name}") for name in OF_ONE.split()]
    statements += [f"dump(np_{name}(a, a.T)); dump(np_{name}(0.3, -2.0) + a)" for name in OF_TWO.split()]
    statements += ["dump(np_ldexp(a, np_array([[-2147483648], [-3], [1023], [2147483647]])))"]
    statements += ["dump(np_sqrt(np_array([[4, 2]])))", "dump(a // a.T); dump(a % a.T); dump(a ** a.T)"]
    compare_functions(sandbox, target, statements, 1e-15)


@on_targets()
def test_special_functions(sandbox, target):
    statements = [on_array_and_scalars(f"sp_spec_{name}") for name in "erf erfc gamma gammaln j0 j1".split()]
    compare_functions(sandbox, target, statements, 1e-12)


def test_conversions_of_arrays(sandbox):
    cases = """
        (round(h), floor(h), ceil(h))
        (round64(h * 1e10), floor64(h), ceil64(h))
        (float(np_array([1, 2])), bool(h + 0.5))
    """
    output = run_kernel(sandbox, program("h = np_array([2.5, -0.5])", shown(cases)))
    assert output.splitlines()[1::2] == [
        repr(tuple(np.array(row, np.int32) for row in [[3, -1], [2, -1], [3, 0]])),
        repr(tuple(np.array(row, np.int64) for row in [[25 * 10**9, -5 * 10**9], [2, -1], [3, 0]])),
        repr((np.array([1.0, 2.0]), np.array([True, False]))),
    ]


def random_matrices(shapes):
    generator = np.random.default_rng(8)
    return [generator.standard_normal(shape) for shape in shapes]


SQUARE = random_matrices((n, n) for n in [0, 1, 2, 2, 2, 3, 4, 5, 8, 13])
OBLONG = random_matrices([(0, 3), (2, 0), (1, 4), (4, 1), (3, 5), (7, 4)])
EXTREME = [SQUARE[6] * 1e200, SQUARE[6] * 1e-200]
DEGENERATE = [
    np.zeros((3, 3)),
    np.ones((4, 4)),
    np.eye(4, k=1),
    np.eye(3, k=-1),
    np.eye(5),
    *(np.roll(np.eye(n), 1, axis=0) for n in [2, 3, 4, 6]),
    np.arange(9.0).reshape(3, 3),
    np.array([[0.0, -1.0], [1.0, 0.0]]),
    np.array([[1.0, 0.0], [2.0, 1.0]]),
    np.array([[1.0, -1.0], [1.0, 3.0]]),
    OBLONG[4].T @ OBLONG[4],
    1 / (1 + np.arange(6.0) + np.arange(6.0)[:, None]),
]


def results_for(sandbox, target, *groups):
    """Each group is a statement about `a`, and matrices. Gives (a, results, NumPy's results) for each."""
    loops = [f"for a in [{', '.join(map(literal, group))}]:\n    {statement}" for statement, group in groups]
    source = program("unused = 0", loops, DUMP)
    actual, expected = dumped(run_kernel(sandbox, source, target)), dumped(run_with_numpy(source))
    for (_, matrices), got, wanted in zip(groups, actual, expected, strict=True):
        assert [result.shape for result in got] == [result.shape for result in wanted]
        count = len(got) // len(matrices)
        assert count > 0
        yield [(a, got[k * count :][:count], wanted[k * count :][:count]) for k, a in enumerate(matrices)]


def assert_close(actual, expected, tolerance=1e-13):
    scale = np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def assert_orthonormal(columns):
    assert_close(columns.T @ columns, np.eye(columns.shape[1]))


def assert_all_agree(*groups):
    for _, actual, expected in itertools.chain(*groups):
        for got, wanted in zip(actual, expected, strict=True):
            assert_close(got, wanted, 1e-10)


@on_targets("rv32ima")
def test_numpy_linalg(sandbox, target):
    svd = "u, s, vh = np_linalg_svd(a{}); dump(u); dump(s[None]); dump(vh)"
    qr = "q, r = np_linalg_qr(a); dump(q); dump(r)"
    powers = "for n in [0, 1, 2, 7, -1, -3]: dump(np_linalg_matrix_power(a, n))"
    *unique, any_qr, full, thin = results_for(
        sandbox,
        target,
        ("dump(np_linalg_cholesky(a))", [a @ a.T + np.triu(a, 1) for a in SQUARE]),
        ("dump(np_linalg_inv(a)); dump(np_linalg_inv(a.T[::-1]))", SQUARE + EXTREME),
        ("dump(np_array([[np_linalg_det(a)]]))", SQUARE + DEGENERATE[:9] + [np.diag([1e200, 1e200, 1e-300])]),
        (powers, SQUARE),
        ("dump(np_linalg_matrix_power(int32(a * 3.0), 5).astype(float))", SQUARE),
        ("dump(np_linalg_pinv(a))", SQUARE + OBLONG + EXTREME + DEGENERATE[:10]),
        (qr, SQUARE + OBLONG + EXTREME),
        (qr, DEGENERATE),
        (svd.format(""), SQUARE + OBLONG + EXTREME + DEGENERATE + [np.ones((5, 2)), np.ones((2, 5))]),
        (svd.format(", full_matrices=False"), OBLONG),
    )
    assert_all_agree(*unique)
    for a, (q, r), _ in any_qr:
        assert_orthonormal(q)
        assert_close(q @ r, a)
        assert not np.tril(r, -1).any()
    for a, (u, s, vh), expected in full + thin:
        assert_orthonormal(u)
        assert_orthonormal(vh.T)
        assert_close(s, expected[1])
        assert_close(u[:, : s.size] * s @ vh[: s.size], a)


@on_targets()
def test_scipy_linalg(sandbox, target):
    hessenberg = "h, q = sp_linalg_hessenberg(a); dump(h); dump(q)"
    *unique, any_hessenberg, schur = results_for(
        sandbox,
        target,
        ("pl, u = sp_linalg_lu(a); dump(pl); dump(u)", SQUARE + OBLONG + EXTREME + DEGENERATE[:9]),
        (hessenberg, SQUARE + EXTREME),
        (hessenberg, DEGENERATE),
        ("t, z = sp_linalg_schur(a); dump(t); dump(z)", SQUARE + EXTREME + DEGENERATE),
    )
    assert_all_agree(*unique)
    for a, (h, q), _ in any_hessenberg + schur:
        assert_orthonormal(q)
        assert_close(q @ h @ q.T, a)
        assert not np.tril(h, -2).any()
    for _, (t, _), _ in schur:
        blocks = np.flatnonzero(np.diag(t, -1))
        assert (np.diff(blocks) > 1).all()
        for k in blocks:
            assert t[k, k] == t[k + 1, k + 1] and np.sign(t[k, k + 1]) == -np.sign(t[k + 1, k])


def test_scipy_errors(sandbox):
    cases = ["sp_linalg_schur(y)", "sp_linalg_hessenberg(y)", "sp_linalg_lu(y / 0.0)"]
    compare(sandbox, program(ARRAYS, [caught(case, "ValueError") for case in cases]))


def test_a_method_calls_the_real_names_with_their_own_defaults(sandbox):
    pytest.importorskip("scipy")
    script = """
        from typing import Literal
        import numpy as np
        from scipy import linalg, special
        from hasten.kernel import Core, KernelInvariant, compile, kernel, portable

        Matrix = np.ndarray[float, Literal[2]]

        @portable
        def results(a: Matrix) -> list[Matrix]:
            p, lower, upper = linalg.lu(a)
            return [p, lower, upper, linalg.hessenberg(a), special.erf(np.linalg.inv(a))]

        @compile
        class Experiment:
            core: KernelInvariant[Core]

            def __init__(self):
                self.core = Core(target="host")

            @kernel
            def run(self, a: Matrix) -> list[Matrix]:
                return results(a)

        a = np.random.default_rng(8).standard_normal((4, 4)).T
        np.testing.assert_allclose(Experiment().run(a), results(a), atol=1e-12)
    """
    result = sandbox.python(sandbox.write("main.py", script).name)
    assert (result.status, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "statement, cause",
    [
        ("x + v", "`+` does not take"),
        ("x * 2", "`*` does not take"),
        ("p - q", "`-` does not take"),
        ("x @ 2.0", "`@` does not take"),
        ("~x", "`~` does not take"),
        ("v /= 2", "`/=` would store floats"),
        ("v += m", "too many dimensions"),
        ("x[0] = 1", "cannot store int32 in"),
        ("x[0] = x", "in one element of"),
        ("m[0, 1, 2]", "too many indices"),
        ("m[..., ...]", "single ellipsis"),
        ("x[p]", "index has to be an integer"),
        ("x[1.0:]", "bound has to be an integer"),
        ("m[0, None if p[0] else 1]", "a value of one type"),
        ("x[0] = 1 if p[0] else 1.0", "a value of one type"),
        ("np_array([1, 2.0])", "a value of one type"),
        ("x.data", "has no attribute 'data'"),
        ("np_zeros([n for n in range(2)])", "rank has to be known"),
        ("np_zeros(2, dtype=str)", "a dtype has to be"),
        ("np_array(['a'])", "expected a number or an ndarray"),
        ("np_array((1, 2.0))", "items of one type"),
        ("np_sin(p)", "sin cannot take"),
        ("np_hypot(x, 1)", "hypot cannot take"),
        ("np_linalg_inv(x)", "expected an ndarray of rank 2"),
    ],
)
def test_compile_errors(sandbox, statement, cause):
    source = program(ARRAYS, [statement])
    result = sandbox.hasten("kernel", "run", sandbox.write("kernel.py", source).name)
    line = source.lstrip().splitlines().index(f"    {statement}") + 1
    assert result.status != 0 and result.stdout == ""
    assert f"kernel.py:{line}:" in result.stderr and cause in result.stderr, result.stderr
