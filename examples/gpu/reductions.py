"""Two ways for threads to add up an array: a tree in shared memory, and shuffles within a warp."""

from hasten import atomic, cuda, native
from transfers import download, upload

BLOCK = 64


@cuda.kernel
def block_sums(n: int, x: native.const_ptr[float], sums: native.ptr[float]) -> None:
    """Each block writes the sum of its own items."""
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


@cuda.device
def sum_of_warp(value: int) -> int:
    """The first lane gets the sum."""
    distance = cuda.warp_size() // 2
    while distance > 0:
        value += cuda.shfl_down(value, distance)
        distance //= 2
    return value


@cuda.kernel
def warp_total(n: int, x: native.const_ptr[int], total: native.ptr[int]) -> None:
    i = cuda.global_id()
    value = sum_of_warp(native.load(native.offset(x, i)) if i < n else 0)
    if cuda.thread_id() % cuda.warp_size() == 0:
        atomic.fetch_add(total, value)


def main(n=100):
    blocks = (n + BLOCK - 1) // BLOCK
    sums = upload(float, [0.0] * blocks)
    cuda.launch(block_sums, blocks, BLOCK, n, upload(float, (1 / (i + 1) for i in range(n))), sums)
    assert abs(sum(download(sums, blocks)) - sum(1 / (i + 1) for i in range(n))) < 1e-9
    print("block_sums", download(sums, blocks))

    total = upload(int, [0])
    cuda.launch(warp_total, blocks, BLOCK, n, upload(int, (i * i - 900 for i in range(n))), total)
    assert native.load(total) == sum(i * i - 900 for i in range(n))
    print("warp_total", native.load(total))


if __name__ == "__main__":
    main()
