"""The product of two square matrices, a tile of shared memory at a time."""

from hasten import cuda, native
from transfers import download, upload

TILE = 8


@cuda.device
def item_or_zero(matrix: native.const_ptr[float], n: int, row: int, column: int) -> float:
    if row < n and column < n:
        return native.load(native.offset(matrix, row * n + column))
    return 0.0


@cuda.kernel
def matmul(n: int, a: native.const_ptr[float], b: native.const_ptr[float], c: native.ptr[float]) -> None:
    left = cuda.shared[float, TILE * TILE]()
    right = cuda.shared[float, TILE * TILE]()
    x, y = cuda.thread_id("x"), cuda.thread_id("y")
    column, row = cuda.global_id("x"), cuda.global_id("y")
    total = 0.0
    for start in range(0, n, TILE):
        native.store(native.offset(left, y * TILE + x), item_or_zero(a, n, row, start + x))
        native.store(native.offset(right, y * TILE + x), item_or_zero(b, n, start + y, column))
        cuda.syncthreads()
        for k in range(TILE):
            total += native.load(native.offset(left, y * TILE + k)) * native.load(native.offset(right, k * TILE + x))
        cuda.syncthreads()
    if row < n and column < n:
        native.store(native.offset(c, row * n + column), total)


def main(n=11):
    a, b = [(i % 13 - 6) / 3 for i in range(n * n)], [(i % 7 - 2) / 5 for i in range(n * n)]
    c = upload(float, [0.0] * (n * n))
    tiles = (n + TILE - 1) // TILE
    cuda.launch(matmul, (tiles, tiles), (TILE, TILE), n, upload(float, a), upload(float, b), c)
    product = download(c, n * n)
    for place, found in enumerate(product):
        row, column = divmod(place, n)
        assert abs(found - sum(a[row * n + k] * b[k * n + column] for k in range(n))) < 1e-9
    print("matmul", product[-3:])


if __name__ == "__main__":
    main()
