"""Shortest paths between all pairs, with infinity for no edge."""
import numpy as np

def inputs():
    rng = np.random.default_rng(3)
    return (np.where(rng.random((200, 200)) < 0.05, rng.random((200, 200)), np.inf),)

def loops(edges):
    d = edges.copy()
    n = len(d)
    for k in range(n):
        for i in range(n):
            for j in range(n):
                d[i, j] = min(d[i, j], d[i, k] + d[k, j])
    return d

def whole(edges):
    d = edges.copy()
    for k in range(len(d)):
        d = np.minimum(d, d[:, k:k + 1] + d[k:k + 1, :])
    return d
