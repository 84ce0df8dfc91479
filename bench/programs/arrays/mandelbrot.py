"""Escape times."""
import numpy as np

def inputs():
    return np.linspace(-2.0, 0.6, 400), np.linspace(-1.2, 1.2, 300), 60

def loops(xs, ys, limit):
    counts = np.zeros((len(ys), len(xs)), dtype=np.int64)
    for i in range(len(ys)):
        for j in range(len(xs)):
            re = im = 0.0
            n = 0
            while n < limit and re * re + im * im <= 4.0:
                re, im = re * re - im * im + xs[j], 2.0 * re * im + ys[i]
                n += 1
            counts[i, j] = n
    return counts

def whole(xs, ys, limit):
    counts = np.zeros((len(ys), len(xs)), dtype=np.int64)
    re = np.zeros((len(ys), len(xs)))
    im = np.zeros((len(ys), len(xs)))
    for _ in range(limit):
        inside = re * re + im * im <= 4.0
        counts += inside
        re, im = (np.where(inside, re * re - im * im + xs, re),
                  np.where(inside, 2.0 * re * im + ys.reshape(len(ys), 1), im))
    return counts
