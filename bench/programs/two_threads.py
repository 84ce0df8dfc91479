"""two_threads.py SCALE REPEAT: prints each function's best time in one thread and in two."""

import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def integrate(steps: int) -> float:
    total = 0.0
    for i in range(steps):
        x = (i + 0.5) / steps
        total += math.sqrt(1.0 - x * x)
    return 4.0 * total / steps


def collatz(limit: int) -> int:
    longest = 0
    for start in range(1, limit):
        n, steps = start, 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1
        longest = max(longest, steps)
    return longest


def diffuse(steps: int) -> float:
    size = 200
    old = [[float((i * j) % 7) for j in range(size)] for i in range(size)]
    new = [[0.0] * size for _ in range(size)]
    for _ in range(steps):
        for i in range(1, size - 1):
            for j in range(1, size - 1):
                new[i][j] = 0.25 * (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) + 0.001
        old, new = new, old
    return old[size // 2][size // 2]


def partitions(n: int, largest: int = 40) -> int:
    if n <= 0 or largest == 0:
        return 1 if n == 0 else 0
    return partitions(n - largest, largest) + partitions(n, largest - 1)


def timed(function, arguments, threads):
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        results = list(pool.map(function, arguments))
    return time.perf_counter() - start, results


scale, repeat = float(sys.argv[1]), int(sys.argv[2])
for name, function, size, calls in [
    ("integrate", integrate, 400_000_000, 2),
    ("integrate/short", integrate, 400_000, 2000),
    ("collatz", collatz, 5_000_000, 2),
    ("diffuse", diffuse, 60_000, 2),
    ("partitions", partitions, 85, 2),
]:
    arguments = [max(1, int(size * scale))] * calls
    turns = [[timed(function, arguments, threads) for threads in (1, 2)] for _ in range(repeat)]
    assert all(one[1] == two[1] for one, two in turns)
    print(name, *(min(turn[column][0] for turn in turns) for column in (0, 1)))
