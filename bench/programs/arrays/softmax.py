"""The softmax of each row, on float32."""
import numpy as np

def inputs():
    return (np.random.default_rng(8).standard_normal((500, 1000), dtype=np.float32),)

def loops(x):
    n, m = x.shape
    out = np.empty_like(x)
    for i in range(n):
        top = x[i, 0]
        for j in range(1, m):
            top = max(top, x[i, j])
        total = np.float32(0)
        for j in range(m):
            out[i, j] = np.exp(x[i, j] - top)
            total += out[i, j]
        for j in range(m):
            out[i, j] /= total
    return out

def whole(x):
    out = np.empty_like(x)
    for i in range(len(x)):
        powers = np.exp(x[i] - x[i].max())
        out[i] = powers / powers.sum()
    return out
