"""Prints a line for each function: its name, and the CPU seconds as Python, of its first call on XLA, and of a later one."""

import time

import numpy as np

from hasten import xla


def collatz(limit):
    longest = 0
    for start in range(1, limit):
        n, steps = start, 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        longest = max(longest, steps)
    return longest


def stencil(plate, rounds):
    now, later = plate.copy(), plate.copy()
    for _ in range(rounds):
        later[1:-1, 1:-1] = 0.25 * (now[:-2, 1:-1] + now[2:, 1:-1] + now[1:-1, :-2] + now[1:-1, 2:])
        now, later = later, now
    return now


def histogram(values):
    counts = np.zeros(1000, np.int64)
    for value in values:
        if value > 0.1:
            counts[int(value * 1000)] += 1
    return counts


def polynomial(x):
    return ((x * 0.5 + 1.0) * x - 3.0) * x + np.where(x > 0.5, x, 0.0)


def increment(x):
    return x + 1


def timed(function, arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


values = np.random.default_rng(0).random(2_000_000)
xla.jit(increment)(1)
for function, *arguments in [
    (collatz, 20_000),
    (stencil, values[: 128 * 128].reshape(128, 128), 1000),
    (histogram, values[:200_000]),
    (polynomial, values),
    (increment, 1.0),
]:
    jitted = xla.jit(function)
    first, result = timed(jitted, arguments)
    assert xla.compiled(jitted) and np.array_equal(result, function(*arguments))
    plain, later = (min(timed(each, arguments)[0] for _ in range(3)) for each in (function, jitted))
    print(function.__name__, plain, first, later)
