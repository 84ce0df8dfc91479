"""Times three kernels. Each line is a name, the median seconds of a launch that is waited for, and a checksum.

with_cuda.cu and with_numba.py do the same. The inputs are quarters, so every sum is exact in any order.
"""

import array
import statistics
import sys
import time

from hasten import cuda, native

BLOCK = 256
TILE = 16
count, side, repeat = map(int, sys.argv[2:])
kernel = cuda.kernel(unsafe=sys.argv[1] == "unsafe")


@kernel
def saxpy(n: int, a: float, x: native.const_ptr[float], y: native.ptr[float]) -> None:
    i = cuda.global_id()
    if i < n:
        item = native.offset(y, i)
        native.store(item, a * native.load(native.offset(x, i)) + native.load(item))


@kernel
def reduction(n: int, x: native.const_ptr[float], sums: native.ptr[float]) -> None:
    partial = cuda.shared[float, BLOCK]()
    thread, i = cuda.thread_id(), cuda.global_id()
    mine = native.offset(partial, thread)
    native.store(mine, native.load(native.offset(x, i)) if i < n else 0.0)
    cuda.syncthreads()
    stride = BLOCK // 2
    while stride > 0:
        if thread < stride:
            native.store(mine, native.load(mine) + native.load(native.offset(mine, stride)))
        cuda.syncthreads()
        stride //= 2
    if thread == 0:
        native.store(native.offset(sums, cuda.block_id()), native.load(partial))


@kernel
def matmul(n: int, a: native.const_ptr[float], b: native.const_ptr[float], c: native.ptr[float]) -> None:
    """The side is a multiple of the tile's."""
    left = cuda.shared[float, TILE * TILE]()
    right = cuda.shared[float, TILE * TILE]()
    x, y = cuda.thread_id("x"), cuda.thread_id("y")
    column, row = cuda.global_id("x"), cuda.global_id("y")
    total = 0.0
    for start in range(0, n, TILE):
        native.store(native.offset(left, y * TILE + x), native.load(native.offset(a, row * n + start + x)))
        native.store(
            native.offset(right, y * TILE + x), native.load(native.offset(b, (start + y) * n + column))
        )
        cuda.syncthreads()
        for k in range(TILE):
            total += native.load(native.offset(left, y * TILE + k)) * native.load(
                native.offset(right, k * TILE + x)
            )
        cuda.syncthreads()
    native.store(native.offset(c, row * n + column), total)


def filled(size, period):
    pointer = cuda.device_alloc[float](size)
    pattern = array.array("d", [(i - 4) / 4 for i in range(period)])
    memoryview(pointer.memory).cast("d")[:] = (pattern * (size // period + 1))[:size]
    return pointer


def measure(name, out, function, *arguments):
    cuda.launch(function, *arguments)
    with memoryview(out.memory).cast("d") as items:
        checksum = sum((place + 1) * sum(items[place::7]) for place in range(7))
    times = []
    # The first of these uploads what the checksum viewed.
    for _ in range(repeat + 1):
        start = time.perf_counter()
        cuda.launch(function, *arguments)
        times.append(time.perf_counter() - start)
    assert cuda.compiled(function)
    print(name, statistics.median(times[1:]), checksum)


blocks = (count + BLOCK - 1) // BLOCK
x, y, sums = filled(count, 13), filled(count, 11), filled(blocks, 5)
measure("saxpy", y, saxpy, blocks, BLOCK, count, 2.0, x, y)
measure("reduction", sums, reduction, blocks, BLOCK, count, x, sums)
a, b, c = filled(side * side, 13), filled(side * side, 11), filled(side * side, 5)
measure("matmul", c, matmul, (side // TILE, side // TILE), (TILE, TILE), side, a, b, c)
x, y = filled(1, 13), filled(1, 11)
measure("launch", y, saxpy, 1, 1, 1, 2.0, x, y)
