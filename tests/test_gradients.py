"""What `grad` and `value_and_grad` compute when compiled. test_gradient_calls.py has how they are called."""

import math
from pathlib import Path

import pytest

import hasten

np = pytest.importorskip("numpy")

from gradient_checks import by_reference, checked_gradient, flattened  # noqa: E402

normal = np.random.default_rng(7).standard_normal


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HASTEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HASTEN_STRICT", "1")


def every_function(x, y):
    z = x * y
    total = math.sin(x) + math.cos(y) * math.tan(z) + math.asin(z) - math.acos(x) * math.atan(y)
    total += math.sinh(x) * math.cosh(y) + math.tanh(z) + math.asinh(y) + math.acosh(y) * math.atanh(x)
    total += math.exp(x) + math.exp2(y) * math.expm1(z) + math.log(y) + math.log2(x) * math.log10(y)
    total += math.log1p(x) + math.log(x, y) + math.sqrt(y) * math.cbrt(x) + math.erf(x) * math.erfc(z)
    total += math.pow(x, y) + math.atan2(x, y) + math.hypot(x, y, 2) + math.fmod(7 * y, x) + math.fabs(-z)
    total += math.copysign(x, -y) + math.ldexp(x, 3) + math.radians(y) + math.degrees(x) + math.floor(y) * x
    total += math.remainder(7 * y, x) + math.fsum([x, -x, z]) + math.dist((x, y), (1, z)) + math.lgamma(3.5)
    return total + math.prod([x, y, z]) + min(x, y) * max(z, 0.1) + int(y) + float(z) + round(y) * x


def every_operator(x, y):
    powers = x**2 + y**3 + x**0.5 + y**-2 + x**y + 2**x + (-x) ** 4 + x**0 + pow(y, 2)
    return powers + (9 * y) % x + (9 * y) // x + divmod(y, 0.3)[1] - x / y + abs(x - y) + +x


def at_zero(x):
    return x**2 + x**3 + 3 * x + x**0 + (x + 2.0) % 1.5 + math.fsum([x, 1.0]) + sum([x, x])


def several_exits(x, n):
    total = 0.0
    for i in range(n):
        if i % 3 == 1:
            continue
        for j in range(i, -1, -2):
            total = total * 0.9 + math.sin(x * j)
            if total > 3.5:
                return total * x
            if j == 3:
                break
        else:
            total -= x
    return total


def unused_root(x):
    root = math.sqrt(x * x)
    return root if x > 1 else 3 * x


def is_even_sum(x, n):
    return x if n == 0 else is_odd_sum(math.sin(x), n - 1) * x + is_odd_sum(x * 0.5, n - 1)


def is_odd_sum(x, n):
    return x * x if n == 0 else is_even_sum(math.cos(x), n - 1)


def containers(x, y):
    items = [0] * 3
    items[1] = x * y
    alias = items
    alias.extend([x, y * y, 0.1])
    items.sort()
    rows = [items[:], [t * x for t in reversed(items)]]
    rows[0][2] += rows[1][0]
    table = {"a": x, "b": y}
    table["c"] = table["a"] * table.pop("b")
    pairs = sorted((math.sin(k * x), k * y) for k in range(5))
    return sum(sum(t * t for t in row) for row in rows) + sum(table.values()) + pairs[1][0] * pairs[3][1]


def closures_and_generators(x, y):
    total = 0.0

    def add(term):
        nonlocal total
        total = total * y + term

    def powers():
        power = x
        for _ in range(4):
            yield power
            power *= x

    for term in powers():
        add(term)
    return total + sum(map(lambda t: t * y, powers()))


def wide_ints(x, n):
    total, state = 0.0, 1
    for k in range(n):
        state *= 1_000_003
        total += x * x * (state % 7) + x * k * (state / 1e90)
    return total


def layers(parameters, inputs):
    for weights, bias in parameters:
        inputs = np.tanh(inputs @ weights + bias)
    return np.mean(inputs**2)


def given_lists(weights, points):
    return sum(w * (x - y) ** 2 for w, (x, y) in zip(weights, points, strict=True)) + weights[-1] * sum(
        weights[1:] + weights
    )


def every_ufunc(v, s):
    total = 0.0
    for x in (v * s, v[::-1] * s):
        total = total + np.sin(x) * np.cos(x) + np.tan(x) + np.arcsin(x) * np.arccos(x) + np.arctan(x)
        total = (
            total + np.sinh(x) * np.cosh(x) + np.tanh(x) + np.arcsinh(x) * np.arccosh(1 + x) + np.arctanh(x)
        )
        total = (
            total + np.exp(x) * np.exp2(x) + np.expm1(x) + np.log(x) * np.log2(x) + np.log10(x) * np.log1p(x)
        )
        total = (
            total
            + np.sqrt(x) * np.cbrt(x)
            + np.abs(-x)
            + np.square(x) * np.reciprocal(x)
            + np.floor(9 * x) * x
        )
        total = total + np.hypot(x, s) + np.arctan2(x, s) + np.logaddexp(s, x) + x**s + s**x + x**3 + x**0.5
    return np.sum(total + np.clip(v, 0.3, s) + np.minimum(v, 0.4))


def ufuncs_of_numbers(x, y):
    total = np.sin(x) * np.exp(y) + np.tanh(x) + np.arctan(y) * np.log1p(x) + np.sqrt(y) + np.abs(-x)
    total += np.maximum(x, y) * np.minimum(x, 0.1) + np.logaddexp(x, y) + np.hypot(x, y) + np.power(x, y)
    return total + np.where(x > y, x, y * y) + np.sum(np.sin(np.array([x, y, x * y])) * np.pi)


def views(m):
    total = (
        m[1, -1] * m[0][2] + np.sum(m[::-1, 1:3] * m[:, :2]) + np.sum(m.T[..., None] * m[0, :, None, None])
    )
    for row in m:
        total += row[0] * sum(row) + row @ row
    total += (
        np.sum(m.reshape(2, -1)[1] ** 3) + m.T.reshape(-1)[5] + np.sum(np.broadcast_to(m[0], (2, 4)) ** 2)
    )
    return (
        total + np.sum(m.reshape(3, 2, 2).transpose(2, 0, 1)[1] * m[:, :2]) + len(m) * m.size * m.copy()[0, 0]
    )


def reductions(m):
    total = np.sum(m.max(axis=0) * m.min(axis=-2)) + np.max(m) + m.var() + np.sum(m.std(axis=1, ddof=1))
    total += np.sum(m / m.sum(axis=1, keepdims=True)) + np.linalg.norm(m) + np.sum(np.linalg.norm(m, axis=0))
    return total + np.sum(m.mean(axis=(0, 1)) * sum(m)) + m.ravel()[np.argmax(m)] + np.sum(m > 0) * m[0, 0]


def products(a, b, v):
    total = np.sum((a @ b) ** 2) + v @ b @ (a @ v)[:2] + np.dot(v, v) + np.sum(np.outer(v, a[0]) * np.eye(4))
    return total + np.sum(np.sin(a.T @ a)) + np.sum(np.dot(a, 2.0)) + np.sum(np.stack([v, v * v], axis=1) * b)


def stacks_of_matrices(t, m, v):
    total = 0
    for part in t @ m, m @ t, t @ t[:1]:
        total += part
    return (
        np.sum(total**2)
        + np.sum(np.sin(t @ v) * (v @ t))
        + np.sum(np.diff(t.cumsum(axis=1)) * np.cumsum(m)[0])
    )


def gathering(m, labels):
    picked = m[np.arange(len(labels)), labels]
    rows = np.concatenate([m[labels], m[:, labels - 1].T @ m], axis=0)
    return (
        np.sum(picked**2)
        + np.sum(np.sin(rows))
        + np.sum(m[m > 0])
        + np.sum(m[0, :3] * labels)
        + m[labels[0], 1]
    )


def both_kinds_of_sum(v):
    """Only the second is compensated."""
    return sum(v) + 2 * sum(float(x) for x in v)


def relaxation(x, steps):
    state = np.linspace(0.0, 1.0, 5) + np.zeros(5)
    for _ in range(steps):
        state = state + x * np.where(state > 0.4, -state, np.ones_like(state)) * state[2]
        state *= 0.9
    return float(state.sum())


def same_element_each_round(m, far):
    total = 0.0
    for i in range(len(m)):
        for j in range(i):
            total += (m[i, 0] - m[j, -1]) * m[-i, 1] * (m[i - 1, 2] if j else total)
        for _ in range(far - far):
            total += m[far, i]
    return total


CASES = [
    (same_element_each_round, (normal((4, 3)), 1 << 40), 1),
    (every_function, (0.4, 1.3), 2),
    (every_operator, (0.4, 1.3), 2),
    (at_zero, (0.0,), 1),
    (several_exits, (0.3, 5), 1),
    (several_exits, (0.3, 30), 1),
    (several_exits, (0.3, 0), 1),
    (unused_root, (0.5,), 1),
    (is_even_sum, (0.7, 7), 1),
    (containers, (0.4, 1.3), 2),
    (closures_and_generators, (0.4, 1.3), 2),
    (wide_ints, (0.4, 15), 1),
    (layers, ([(normal((3, 4)), normal(4)), (normal((4, 2)), normal(2))], normal((5, 3))), 2),
    (given_lists, ([0.5, 1.5, -2.0], [(1.0, 2.0), (0.5, 0.25), (3.0, 1.0)]), 2),
    (every_ufunc, (np.array([0.21, 0.52, 0.83]), 0.7), 2),
    (ufuncs_of_numbers, (0.4, 1.3), 2),
    (views, (normal((3, 4)),), 1),
    (views, (normal((4, 3)).T,), 1),
    (views, (normal((6, 8))[::2, ::-2],), 1),
    (reductions, (normal((3, 4)),), 1),
    (products, (normal((3, 4)), normal((4, 2)), normal(4)), 3),
    (stacks_of_matrices, (normal((3, 2, 2)), normal((2, 2)), normal(2)), 3),
    (both_kinds_of_sum, (np.array([1e16, 1.0, -1e16]) / 1e16,), 1),
    (gathering, (normal((3, 4)), np.array([2, 0, 2])), 1),
    (relaxation, (0.3, 6), 1),
]


@pytest.mark.parametrize(
    ("function", "arguments", "count"), CASES, ids=lambda each: getattr(each, "__name__", "")
)
def test_a_gradient_agrees_with_the_reference_and_with_differences(function, arguments, count):
    checked_gradient(function, *arguments, count=count)


def check_seeds(sandbox, oracle, seeds):
    result = sandbox.python(Path(__file__).with_name("gradient_checks.py"), oracle, *map(str, seeds))
    assert result.status == 0, result.stdout + result.stderr
    assert result.stdout.split() == list(map(str, seeds))


def test_random_programs_agree_with_differences(sandbox):
    check_seeds(sandbox, "plain", range(4))


@pytest.mark.long
@pytest.mark.parametrize("first", range(4, 44, 5))
def test_random_programs_agree_with_jax(sandbox, first):
    pytest.importorskip("jaxlib")
    check_seeds(sandbox, "jax", range(first, first + 5))


def long_stencil(x, w):
    gaps = x[2:] - 2.0 * x[1:-1] + np.sin(x[:-2]) ** 2
    return np.sum(100.0 * gaps**2 + (1.0 - x[:-2] * w) ** 2 + gaps / (2.0 + x[2:] * x[:-2] * 0.01))


def long_chain(x, w):
    """More operations than can wait at once, with elements read and written between them."""
    y = x * w
    for k in range(40):
        y = np.tanh(y * 0.9 + x * w)
        if k % 15 == 3:
            y = y * y[-1] + x[k : k + 1]
            y[5] = w
    return np.mean(y * y) + np.sum(np.exp(-y[100:] * y[:-100]) * x[:99:-1])


def long_rows(x, w):
    m = x.reshape(2, -1) * w
    kept = np.cos(m)
    total = np.sum((m + m[0]) * (m - w) + kept)
    for k in range(2):
        total += np.sum(np.sqrt(kept[k] + 2.0) + m[1 - k] * m[k])
    return total + np.max(m * m)


@pytest.mark.parametrize("function", [long_stencil, long_chain, long_rows])
@pytest.mark.parametrize("length", [8194, 20_002])
def test_operations_on_long_arrays_are_fused_without_a_trace(function, length):
    both, arguments = hasten.value_and_grad(function, (0, 1)), (normal(length), 0.7)
    value, gradients = both(*arguments)
    assert both.compiled and value == function(*arguments)
    expected = by_reference(function, arguments, 2)
    np.testing.assert_allclose(flattened(gradients), expected, rtol=1e-9, atol=1e-11)


def test_a_warning_about_a_long_temporary_is_not_lost():
    slope = hasten.grad(lambda x: np.sum(1.0 / np.exp(x) + x))
    assert slope(np.zeros(20_000)).max() == 0 and slope.compiled
    with pytest.warns(RuntimeWarning):
        slope(np.full(20_000, 1000.0))
    assert not slope.compiled
