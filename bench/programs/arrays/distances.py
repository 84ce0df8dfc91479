"""Euclidean distances between all pairs of points."""
import numpy as np

def inputs():
    return (np.random.default_rng(9).random((400, 30)),)

def loops(points):
    n, dimensions = points.shape
    out = np.empty((n, n))
    for i in range(n):
        for j in range(n):
            total = 0.0
            for k in range(dimensions):
                gap = points[i, k] - points[j, k]
                total += gap * gap
            out[i, j] = np.sqrt(total)
    return out

def whole(points):
    n, dimensions = points.shape
    return np.sqrt(((points.reshape(n, 1, dimensions) - points.reshape(1, n, dimensions)) ** 2).sum(axis=2))
