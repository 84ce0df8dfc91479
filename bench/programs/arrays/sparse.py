"""A sparse matrix, in compressed rows, times a vector."""
import numpy as np

def inputs():
    rng = np.random.default_rng(6)
    starts = np.zeros(50_001, dtype=np.int32)
    starts[1:] = np.cumsum(rng.integers(1, 40, 50_000))
    count = int(starts[-1])
    return rng.random(count), rng.integers(0, 50_000, count).astype(np.int32), starts, rng.random(50_000)

def loops(values, columns, starts, x):
    y = np.zeros(len(starts) - 1)
    for row in range(len(y)):
        for k in range(starts[row], starts[row + 1]):
            y[row] += values[k] * x[columns[k]]
    return y

def whole(values, columns, starts, x):
    running = np.zeros(len(values) + 1)
    running[1:] = np.cumsum(values * x[columns])
    return running[starts[1:]] - running[starts[:-1]]
