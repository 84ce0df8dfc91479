"""Running totals: each block scans its own items, and a second kernel adds what came before it."""

import itertools

from hasten import cuda, native
from transfers import download, upload

BLOCK = 32


@cuda.kernel
def scan_blocks(n: int, x: native.ptr[int], totals: native.ptr[int]) -> None:
    sums = cuda.shared[int, BLOCK]()
    thread, i = cuda.thread_id(), cuda.global_id()
    value = native.load(native.offset(x, i)) if i < n else 0
    distance = 1
    while distance < BLOCK:
        native.store(native.offset(sums, thread), value)
        cuda.syncthreads()
        if thread >= distance:
            value += native.load(native.offset(sums, thread - distance))
        cuda.syncthreads()
        distance *= 2
    if i < n:
        native.store(native.offset(x, i), value)
    if thread == BLOCK - 1:
        native.store(native.offset(totals, cuda.block_id()), value)


@cuda.kernel
def add_earlier_blocks(n: int, x: native.ptr[int], totals: native.const_ptr[int]) -> None:
    i = cuda.global_id()
    if i >= n:
        return
    value = native.load(native.offset(x, i))
    for block in range(cuda.block_id()):
        value += native.load(native.offset(totals, block))
    native.store(native.offset(x, i), value)


def main(n=75):
    numbers = [i * 37 % 11 - 4 for i in range(n)]
    blocks = (n + BLOCK - 1) // BLOCK
    x, totals = upload(int, numbers), upload(int, [0] * blocks)
    cuda.launch(scan_blocks, blocks, BLOCK, n, x, totals)
    cuda.launch(add_earlier_blocks, blocks, BLOCK, n, x, totals)
    assert download(x, n) == list(itertools.accumulate(numbers))
    print("scan", download(x, n)[-3:])


if __name__ == "__main__":
    main()
