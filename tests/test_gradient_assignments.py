"""Gradients of functions that change their arrays."""

import pytest

import hasten

np = pytest.importorskip("numpy")

from gradient_checks import by_differences, checked_gradient  # noqa: E402

POINT = np.array([0.3, 0.5, 0.9, -0.4])


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HASTEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HASTEN_STRICT", "1")


def bump(array, amount):
    array += amount * amount


def aliases(v):
    a = v * 2
    same, part, copy = a, a[1:], np.array(a)
    a *= v
    bump(a, v)
    part -= 0.5
    total = np.zeros(4)
    for i in range(3):
        total += same * v[i]
    return np.sum(same * copy) + part @ part + total @ total


def recurrence(v):
    y = np.empty(6)
    y[0], y[1] = 1, v[0]
    for i in range(2, 6):
        y[i] = y[i - 1] * v[i % 4] + y[i - 2] * y[0]
        y[0] *= y[i]
    return y @ y


def put(array, index, value):
    for _ in range(len(array)):
        array[index] = value * array[index]


def between_whole_operations(v):
    y, total = np.exp(v), 0.0
    for i in range(4):
        before = y[1]
        z = y * y
        put(y, 1, 0.9 + 0.1 * v[i])
        y[i] = np.sin(z[i - 1]) * before
        total += y[1] * before + np.sum(z * y)
    return total


def slices(v):
    m = np.zeros(12).reshape(3, 4)
    flat, column = m.ravel(), m.T[1]
    m[0] = v
    m[1][2] = v[0] * v[1]
    m[1:, :] += m[:-1, :] * v
    flat[1:] = flat[:-1]
    m[:, 0] = v[3]
    m[2, ::-1] = m[2]
    m[2, :2] = [v[1], 2.0]
    return np.sum(m * m * v) + column @ column


def changed_constants(v):
    weights = np.ones(4)
    first = weights * v * v
    weights[2] = 5.0
    weights *= 2.0
    return np.sum(first) + np.sum(weights * v)


@pytest.mark.parametrize(
    "function", [aliases, recurrence, between_whole_operations, slices, changed_constants]
)
def test_a_change_is_seen_through_every_name_and_view(function):
    checked_gradient(function, POINT)


def own_argument(v):
    v *= v
    v[0] = v[1] * v[2]
    return v @ v


def by_arrays_of_indexes(v):
    y = np.zeros(4)
    y[[0, 2, 0]] = v[:3] * v[1:]
    y[v < 0] = v[0]
    return y @ y


def constants_for_numpy(v):
    m = np.eye(4)
    m[0, 1] = 2.0
    m += np.ones((4, 4))
    return v @ np.linalg.solve(m, np.sort(m[0])) + m.trace() + (m > 1).sum()


@pytest.mark.parametrize("function", [own_argument, by_arrays_of_indexes, constants_for_numpy])
def test_the_reference_does_the_rest(function):
    point, slope = POINT.copy(), hasten.grad(function)
    np.testing.assert_allclose(slope(point), by_differences(function, (POINT,), 1), rtol=1e-6, atol=1e-8)
    assert not slope.compiled and (point == POINT).all()


def badly_assigned(v, case):
    y = v * 2
    if case == 0:
        y[:3] = v
    elif case == 1:
        np.broadcast_to(y, (2, 4))[0, 0] = 1.0
    elif case == 2:
        y[4] = 1.0
    return y @ y


def test_errors_are_numpys():
    slope = hasten.grad(badly_assigned)
    for case, message in enumerate(["could not broadcast", "read-only", "out of bounds"]):
        with pytest.raises((ValueError, IndexError), match=message):
            slope(POINT, case)
    assert (slope(POINT, 3) == 8 * POINT).all() and slope.compiled


def test_a_power_of_zero_is_flat():
    assert hasten.grad(lambda x: 0.0**x + x)(0.7) == 1.0
