"""Conway's game of life, on bytes."""
import numpy as np

def inputs():
    return np.random.default_rng(10).integers(0, 2, (400, 400), dtype=np.uint8), 20

def loops(start, steps):
    old = start.copy()
    new = np.zeros_like(old)
    n, m = old.shape
    for _ in range(steps):
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                around = (old[i - 1, j - 1] + old[i - 1, j] + old[i - 1, j + 1] + old[i, j - 1] + old[i, j + 1]
                          + old[i + 1, j - 1] + old[i + 1, j] + old[i + 1, j + 1])
                new[i, j] = (around == 3) | ((around == 2) & (old[i, j] == 1))
        old, new = new, old
    return old

def whole(start, steps):
    old = start.copy()
    new = np.zeros_like(old)
    for _ in range(steps):
        around = (old[:-2, :-2] + old[:-2, 1:-1] + old[:-2, 2:] + old[1:-1, :-2] + old[1:-1, 2:]
                  + old[2:, :-2] + old[2:, 1:-1] + old[2:, 2:])
        new[1:-1, 1:-1] = (around == 3) | ((around == 2) & (old[1:-1, 1:-1] == 1))
        old, new = new, old
    return old
