"""A five-point stencil."""
import numpy as np

def inputs():
    grid = np.zeros((400, 400))
    grid[0, :] = 100.0
    return grid, 40

def loops(start, steps):
    u = start.copy()
    v = start.copy()
    n, m = u.shape
    for _ in range(steps):
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                v[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
        u, v = v, u
    return u

def whole(start, steps):
    u = start.copy()
    v = start.copy()
    for _ in range(steps):
        v[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        u, v = v, u
    return u
