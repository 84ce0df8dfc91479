"""A matrix product, without BLAS."""
import numpy as np

def inputs():
    rng = np.random.default_rng(2)
    return rng.random((200, 200)), rng.random((200, 200))

def loops(a, b):
    n, inner = a.shape
    m = b.shape[1]
    c = np.zeros((n, m))
    for i in range(n):
        for j in range(m):
            for k in range(inner):
                c[i, j] += a[i, k] * b[k, j]
    return c

def whole(a, b):
    c = np.zeros((a.shape[0], b.shape[1]))
    for k in range(a.shape[1]):
        c += a[:, k:k + 1] * b[k:k + 1, :]
    return c
