"""A seven-point stencil in three dimensions, on float32."""
import numpy as np

def inputs():
    return np.random.default_rng(1).random((40, 60, 120), dtype=np.float32), np.float32(0.1), np.float32(6), 10

def loops(start, rate, six, steps):
    u = start.copy()
    v = start.copy()
    n, m, p = u.shape
    for _ in range(steps):
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                for k in range(1, p - 1):
                    around = (u[i - 1, j, k] + u[i + 1, j, k] + u[i, j - 1, k] + u[i, j + 1, k]
                              + u[i, j, k - 1] + u[i, j, k + 1])
                    v[i, j, k] = u[i, j, k] + rate * (around - six * u[i, j, k])
        u, v = v, u
    return u

def whole(start, rate, six, steps):
    u = start.copy()
    v = start.copy()
    for _ in range(steps):
        v[1:-1, 1:-1, 1:-1] = u[1:-1, 1:-1, 1:-1] + rate * (
            u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1]
            + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:] - six * u[1:-1, 1:-1, 1:-1])
        u, v = v, u
    return u
