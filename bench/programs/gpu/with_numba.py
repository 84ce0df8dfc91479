"""with_hasten.py, in Numba."""

import statistics
import sys
import time

import numpy as np
from numba import cuda, float64

BLOCK = 256
TILE = 16
count, side, repeat = map(int, sys.argv[1:4])


@cuda.jit
def saxpy(n, a, x, y):
    i = cuda.grid(1)
    if i < n:
        y[i] = a * x[i] + y[i]


@cuda.jit
def reduction(n, x, sums):
    partial = cuda.shared.array(BLOCK, float64)
    thread, i = cuda.threadIdx.x, cuda.grid(1)
    partial[thread] = x[i] if i < n else 0.0
    cuda.syncthreads()
    stride = BLOCK // 2
    while stride > 0:
        if thread < stride:
            partial[thread] += partial[thread + stride]
        cuda.syncthreads()
        stride //= 2
    if thread == 0:
        sums[cuda.blockIdx.x] = partial[0]


@cuda.jit
def matmul(n, a, b, c):
    left = cuda.shared.array((TILE, TILE), float64)
    right = cuda.shared.array((TILE, TILE), float64)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    column, row = cuda.grid(2)
    total = 0.0
    for start in range(0, n, TILE):
        left[y, x] = a[row * n + start + x]
        right[y, x] = b[(start + y) * n + column]
        cuda.syncthreads()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    c[row * n + column] = total


def filled(size, period):
    return cuda.to_device((np.arange(size) % period - 4) / 4)


def measure(name, out, launch, *arguments):
    launch(*arguments)
    items = out.copy_to_host()
    checksum = sum((place + 1) * items[place::7].sum() for place in range(7))
    times = []
    for _ in range(repeat + 1):
        start = time.perf_counter()
        launch(*arguments)
        cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(name, statistics.median(times[1:]), checksum)


blocks = (count + BLOCK - 1) // BLOCK
x, y, sums = filled(count, 13), filled(count, 11), filled(blocks, 5)
measure("saxpy", y, saxpy[blocks, BLOCK], count, 2.0, x, y)
measure("reduction", sums, reduction[blocks, BLOCK], count, x, sums)
a, b, c = filled(side * side, 13), filled(side * side, 11), filled(side * side, 5)
measure("matmul", c, matmul[(side // TILE, side // TILE), (TILE, TILE)], side, a, b, c)
x, y = filled(1, 13), filled(1, 11)
measure("launch", y, saxpy[1, 1], 1, 2.0, x, y)
