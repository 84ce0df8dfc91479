"""Prints the best elapsed seconds of each parallel loop, and its result."""
import math, sys, time
import numpy as np
from hasten import parallel

def escape_times(n):
    counts = np.zeros((n, n), np.int32)
    for i in parallel.range(n):
        for j in range(n):
            re = im = 0.0
            while counts[i, j] < 500 and re * re + im * im <= 4:
                re, im = re * re - im * im + 3 * j / n - 2, 2 * re * im + 3 * i / n - 1.5
                counts[i, j] += 1
    return counts.sum()

def float_total(n):
    total = 0.0
    for i in parallel.range(1, n):
        total += math.sin(i) * math.log(i) / i
    return total

def is_prime(n):
    divisor = 3
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 2
    return True

def count_primes(n):
    count = 1
    for candidate in parallel.range(3, n, 2):
        count += is_prime(candidate)
    return count

@parallel
def list_product(n):
    a = [[math.sin(i + j) for j in range(n)] for i in range(n)]
    c = [[0.0] * n for _ in range(n)]
    for i in range(n):
        for j in range(n):
            total = 0.0
            for k in range(n):
                total += a[i][k] * a[j][k]
            c[i][j] = total
    return sum(map(sum, c))

@parallel
def fused(n):
    x = np.linspace(0.0, 1.0, n)
    total = 0.0
    for step in range(40):
        total += (np.sin(x * step) * np.exp(-x) / (1 + x * x)).sum()
    return total

def timed(name, function, size):
    best = math.inf
    for _ in range(int(sys.argv[1])):
        start = time.perf_counter()
        result = function(size)
        best = min(best, time.perf_counter() - start)
    print(name, best, result)

timed("escape_times", escape_times, 900)
timed("float_total", float_total, 15_000_000)
timed("count_primes", count_primes, 4_000_000)
timed("list_product", list_product, 700)
timed("fused", fused, 500_000)
