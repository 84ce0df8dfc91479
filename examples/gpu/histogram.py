"""Counts bytes with atomics: first in each block's shared memory, and then once for each bin in the result."""

from hasten import atomic, cuda, i32, native, u8
from transfers import download, upload

BINS = 16


@cuda.kernel
def histogram(n: int, data: native.const_ptr[u8], counts: native.ptr[int]) -> None:
    bins = cuda.shared[i32, BINS]()
    thread = cuda.thread_id()
    if thread < BINS:
        native.store(native.offset(bins, thread), 0)
    cuda.syncthreads()
    i = cuda.global_id()
    while i < n:
        atomic.fetch_add(native.offset(bins, native.load(native.offset(data, i)) * BINS // 256), 1)
        i += cuda.grid_dim() * cuda.block_dim()
    cuda.syncthreads()
    if thread < BINS:
        atomic.fetch_add(native.offset(counts, thread), native.load(native.offset(bins, thread)))


def main(n=500):
    data = [i * i % 251 for i in range(n)]
    counts = upload(int, [0] * BINS)
    cuda.launch(histogram, 2, 32, n, upload(u8, data), counts)
    assert download(counts, BINS) == [sum(byte // 16 == place for byte in data) for place in range(BINS)]
    print("histogram", download(counts, BINS))


if __name__ == "__main__":
    main()
