"""Counts of values in equal bins."""
import numpy as np

def inputs():
    return np.random.default_rng(7).normal(0.0, 1.0, 1_000_000), -4.0, 4.0, 256

def loops(values, low, high, bins):
    counts = np.zeros(bins, dtype=np.int64)
    scale = bins / (high - low)
    for value in values:
        if low <= value < high:
            counts[int((value - low) * scale)] += 1
    return counts

def whole(values, low, high, bins):
    inside = values[(values >= low) & (values < high)]
    return np.bincount(((inside - low) * (bins / (high - low))).astype(np.int64), minlength=bins)
