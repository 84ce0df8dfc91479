"""`@xla.jit` against NumPy."""

import math

import pytest

from hasten import xla

pytest.importorskip("jaxlib")

import numpy as np

from xla_agreement import agrees

pytestmark = pytest.mark.usefixtures("own_cache")

SPECIAL = np.array([0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.5, 1e30, -1e-30, math.inf, -math.inf, math.nan])


def sample(dtype, *shape, seed=0):
    generator = np.random.default_rng(seed)
    if dtype.startswith("float"):
        return generator.normal(size=shape).astype(dtype)
    return (
        generator.integers(0, 2, shape).astype(bool)
        if dtype == "bool"
        else generator.integers(-99, 99, shape).astype(dtype)
    )


def test_promotion():
    @xla.jit
    def mix(a, b):
        return (
            a + b,
            a * b,
            a / b,
            a // b,
            a % b,
            np.maximum(a, b),
            np.where(a > 1, a, b),
            a + 1,
            b * 2.5,
            a == 300,
        )

    for left, right in (
        ("bool", "uint8"),
        ("int8", "uint8"),
        ("int32", "float32"),
        ("int16", "float32"),
        ("uint64", "int8"),
    ):
        agrees(mix, sample(left, 5, 1), sample(right, 7, seed=1))
    agrees(mix, np.float32(2.5), np.array(3))


@xla.jit
def exact_functions(a, b):
    return (
        (
            a + b,
            a - b,
            a * b + a,
            a / b,
            a // b,
            a % b,
            np.fmod(a, b),
            -a,
            abs(a),
            np.sign(a),
            a**2,
            np.sqrt(a * 1.0),
        ),
        (a < b, a <= b, a == b, a != b, np.logical_and(a, b), np.logical_not(a), np.isnan(a), np.isinf(a)),
        (
            np.floor(a),
            np.ceil(a),
            np.trunc(a),
            np.round(a),
            np.copysign(a * 1.0, b),
            np.clip(a, 1, 2),
            np.signbit(a),
        ),
        (np.minimum(a + 7, b), np.fmax(a + 7, b), a.astype(bool), a.astype(np.float32)),
    )


def test_exact_ufuncs_on_special_values():
    for dtype in np.float64, np.float32:
        agrees(exact_functions, SPECIAL.astype(dtype)[:, None], SPECIAL.astype(dtype))
    ends = np.array([0, 1, -1, 7, -7, 2**31 - 1, -(2**31)], np.int32)
    agrees(exact_functions, ends[:, None], ends)


@pytest.mark.long
def test_bits_and_powers():
    @xla.jit
    def bits(a, b):
        return a & b, a | b, a ^ b, ~a, a << b, a >> b, a**5, a ** (b & 15), a + 100

    for dtype in "int8", "uint32", "int64":
        agrees(bits, sample(dtype, 40), sample(dtype, 40, seed=1) // 2)


def test_xlas_own_functions():
    @xla.jit
    def functions(x):
        return (
            (
                np.sin(x),
                np.cos(x),
                np.tan(x),
                np.arcsin(x),
                np.arccos(x),
                np.arctan(x),
                np.sinh(x),
                np.cosh(x),
            ),
            (
                np.tanh(x),
                np.arcsinh(x),
                np.arccosh(x),
                np.arctanh(x),
                np.exp(x),
                np.exp2(x),
                np.expm1(x),
                np.log(x),
            ),
            (
                np.log2(x),
                np.log10(x),
                np.log1p(x),
                np.cbrt(x),
                np.hypot(x, x),
                np.arctan2(x, 2),
                np.logaddexp(x, 1),
            ),
            (x**1.5, 2.0**x, np.deg2rad(x), np.round(x, 2)),
        )

    for dtype in "float64", "float32":
        agrees(functions, np.concatenate([sample(dtype, 100), SPECIAL.astype(dtype)]), tolerance=16)


@xla.jit
def reductions(x):
    return (
        (
            x.sum(),
            x.sum(0),
            np.sum(x, axis=(0, -1), keepdims=True),
            x[:, :2].prod(axis=1),
            x.mean(-1),
            np.mean(x),
        ),
        (
            x.min(),
            np.max(x, 1),
            x.argmax(),
            np.argmin(x, axis=1),
            x.any(0),
            np.all(x),
            np.count_nonzero(x, axis=0),
        ),
        (
            x.var(axis=0),
            x.std(ddof=1),
            np.linalg.norm(x, axis=-1),
            x.cumsum(),
            np.cumprod(x, axis=0),
            x[:0].sum(0),
        ),
    )


@pytest.mark.parametrize("dtype", [pytest.param("bool", marks=pytest.mark.long), "uint8", "float32"])
def test_reductions(dtype):
    x = sample(dtype, 3, 4, 5)
    agrees(reductions, x, tolerance=64)
    if dtype == "float32":
        x[1, 2, 3] = math.nan
        agrees(reductions, x, tolerance=64)


def test_products():
    @xla.jit
    def products(a, v, stack):
        return (
            a @ v,
            v @ a.T,
            v @ v,
            a.T @ a,
            stack @ a,
            stack @ v[:2],
            a.T @ stack,
            np.dot(stack, a),
            a.dot(2),
            np.outer(v, a),
        )

    for dtype in "float64", "int8", "bool":
        agrees(products, sample(dtype, 2, 3), sample(dtype, 3), sample(dtype, 4, 2, 2), tolerance=8)


def test_shapes_and_creation():
    @xla.jit
    def shapes(x):
        rows, columns = x.shape
        return (
            (x.T, x.reshape(-1, 2), x.T.ravel(), x.flatten(), np.expand_dims(x, 1).squeeze(), np.flip(x, 0)),
            (
                np.concatenate([x, x * 2], axis=1),
                np.stack((x, x), -1),
                np.vstack([x[0], x[1]]),
                np.hstack((x[0], 1)),
            ),
            (
                np.roll(x, 5),
                np.roll(x, -1, axis=0),
                np.diff(x),
                np.broadcast_to(x, (2, *x.shape)),
                x.swapaxes(0, 1),
            ),
            (
                np.zeros(x.shape),
                np.ones((rows + 1, 2), int),
                np.full(columns // 2, 7, x.dtype),
                np.zeros_like(x),
            ),
            (
                np.arange(rows),
                np.arange(1, 2, 0.1),
                np.linspace(0, x[1, 1], 7),
                np.eye(rows, columns, 1),
                np.int8(3),
            ),
            (
                np.array([[1, 2.5], [x[0, 0], 4]]),
                x.shape,
                x.shape[::-1],
                len(x),
                x.ndim,
                x.size,
                x.dtype == np.float64,
            ),
        )

    agrees(shapes, sample("float64", 3, 4))


def test_indexing():
    @xla.jit
    def picks(x, i, places):
        return (
            (
                x[i],
                x[i, -1],
                x[:, i],
                x[1:-1],
                x[::2, 1::3],
                x[::-1],
                x[4:0:-2, None],
                x[..., 0],
                x[7:],
                x[i, i, ...],
            ),
            (
                x[i : i + 2],
                x[:, 2 * i : 2 * (i + 1)],
                x[places],
                x[:, places],
                x[places, places],
                x[[0, 2], 1],
            ),
        )

    x, places = sample("float64", 5, 6), np.array([[0, -1], [3, 3]])
    agrees(picks, x, 0, places)
    agrees(picks, x, 2, places)
    for i, wrong in (5, places), (-1, places), (3, places), (0, places + 2):
        agrees(picks, x, i, wrong, on_xla=False)


def test_stores_are_seen_through_views_and_aliases():
    @xla.jit
    def stores(x, i):
        y = x.copy()
        alias, row, flat, before = y, y[i], y.reshape(-1), y[0, 0]
        alias[0, 0] = 100
        row += 1
        y.T[1][::2] = -1
        flat[::-5] *= 2
        y[1:, :] = y[:-1, :]
        y[y < -1] = 0
        counts = np.zeros(3, np.int32)
        counts[i] += 2
        counts[0] = 2.9
        return y, row, flat, before, counts

    for i in 0, 2, -1:
        agrees(stores, sample("float64", 4, 4), i)


def test_arrays_that_swap_in_a_loop():
    @xla.jit
    def relax(start, rounds):
        u, v = start.copy(), np.zeros_like(start)
        for _ in range(rounds):
            v[1:-1] = 0.25 * u[:-2] + 0.5 * u[1:-1] + 0.25 * u[2:]
            u, v = v, u
            if u.max() < 0.3:
                break
        return u, v

    for rounds in 0, 1, 4, 500:
        agrees(relax, sample("float64", 100), rounds)


def test_loops_over_elements():
    @xla.jit
    def insertion_sort(x):
        y = x.copy()
        total = 0
        for i in range(1, len(y)):
            key, j = y[i], i - 1
            while j >= 0 and y[j] > key:
                y[j + 1] = y[j]
                j -= 1
            y[j + 1] = key
            total += key
        return y, total, sum(x), max(x), min(0.5, x[0]), float(x[0]), x[1].item(), math.floor(x[2])

    agrees(insertion_sort, sample("float32", 90))
    agrees(insertion_sort, sample("int16", 9))


def test_a_total_may_start_as_a_number_or_none():
    @xla.jit
    def totals(x, count):
        total, best = 0, None
        for i in range(count):
            total = total + x[i]
            if best is None or x[i, 0] > best[0]:
                best = x[i]
        return total.sum(), best * 2, 7 in total

    agrees(totals, sample("int32", 4, 3), 4)
    agrees(totals, sample("int32", 4, 3), 0, on_xla=False)


def test_a_loop_is_unrolled_where_types_change():
    @xla.jit
    def pyramid(x):
        levels, total = [], np.zeros(1, np.float32)
        while len(x) > 1:
            x = x[::2] + x[1::2]
            levels.append(x)
        for row in levels[0].reshape(-1, 2):
            total = total + row
        return levels, total

    agrees(pyramid, sample("float64", 16))


def test_the_type_of_a_result_may_depend_on_the_path():
    @xla.jit
    def first_above(x, limit):
        for i, row in enumerate(x):
            if row[0] > limit:
                return row if i > 0 else x.T
        return None if limit > 9 else limit

    x = np.arange(6.0).reshape(3, 2)
    for limit in -1.0, 1.0, 5.0, 10.0:
        agrees(first_above, x, limit)


def test_results_keep_their_identity_and_can_be_changed():
    @xla.jit
    def same(x):
        y = x + 1
        return x, x.copy(), y, y

    x = np.arange(3.0)
    given, copied, first, second = same(x)
    assert xla.compiled(same) and given is x and first is second
    copied[0] = 5
    assert x[0] == 0


def test_numpys_errors_are_left_to_it():
    @xla.jit
    def risky(x, n, real):
        return x + n, x**n, int(np.float64(real)), (x * real).astype(int)

    x = np.arange(3, dtype=np.int8)
    agrees(risky, x, 2, 1.5)
    for n, real in (200, 1.0), (-1, 1.0), (1, math.nan), (1, 1e30):
        agrees(risky, x, n, real, on_xla=False)


def test_a_power_of_one_half_is_a_root_only_where_numpy_takes_one():
    @xla.jit
    def powers(x, n, each):
        return x**n, x**each, x[0] ** n, x[1] ** 0.5, np.power(x[0], n), np.power(x[1], 0.5), x ** each[:1]

    for n in 0.5, 3.0:
        agrees(powers, np.array([-math.inf, -0.0]), n, np.full(2, n))


def test_the_square_of_bools_is_int8():
    power = xla.jit(lambda x, n: x**n)
    agrees(power, np.array([True, False]), 3)
    agrees(power, np.array([True, False]), 2, on_xla=False)


def test_cumsum_and_clip_keep_the_sign_of_zero():
    @xla.jit
    def signs(x, low):
        return np.cumsum(x), np.clip(x, 0, 1), np.clip(x, low, 1), x.clip(-1, low)

    for x in [-0.0], [-0.0, -0.0, 0.0, 2.0, -3.0, math.nan], [-0.0] * 100:
        agrees(signs, np.array(x), -0.0)


def test_changed_defaults_are_followed():
    def helper(x, k=3, *, shift=1):
        return x * k + shift

    scaled = xla.jit(lambda x: helper(x))
    agrees(scaled, 1)
    helper.__defaults__ = (4,)
    agrees(scaled, 1)
    helper.__kwdefaults__["shift"] = 2
    agrees(scaled, 1)
    helper.__kwdefaults__ = {"shift": 3}
    agrees(scaled, 1)
