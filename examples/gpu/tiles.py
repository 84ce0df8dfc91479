"""Kernels of the `tile` form, in which one program works on a whole tile of values at a time."""

from hasten import native, tile
from transfers import download, upload

BLOCK = 64


@tile.kernel
def add_and_clip(n: int, x: native.const_ptr[float], y: native.const_ptr[float], out: native.ptr[float]) -> None:
    offsets = tile.program_id() * BLOCK + tile.arange(BLOCK)
    inside = offsets < n
    total = tile.load(x, offsets, inside) + tile.load(y, offsets, inside)
    tile.store(out, offsets, tile.where(total > 0.0, total, 0.0), inside)


@tile.kernel
def center_rows(columns: int, x: native.ptr[float]) -> None:
    """Gives each row a mean of 0 and a range of 1. A row has at most BLOCK columns."""
    places = tile.arange(BLOCK)
    inside = places < columns
    offsets = tile.program_id() * columns + places
    row = tile.load(x, offsets, inside)
    mean = tile.sum(row) / columns
    spread = tile.max(tile.where(inside, row, mean)) - tile.min(tile.where(inside, row, mean))
    tile.store(x, offsets, (row - mean) / spread, inside)


def main(rows=3, columns=50):
    n = rows * columns
    x, y = [i % 9 / 7 - 0.5 for i in range(n)], [i % 5 / 3 - 0.4 for i in range(n)]
    out = upload(float, [0.0] * n)
    tile.launch(add_and_clip, (n + BLOCK - 1) // BLOCK, n, upload(float, x), upload(float, y), out)
    assert download(out, n) == [max(a + b, 0.0) for a, b in zip(x, y)]
    print("add_and_clip", download(out, n)[-3:])

    tile.launch(center_rows, rows, columns, out)
    row = download(out, columns)
    assert abs(sum(row)) < 1e-9 and abs(max(row) - min(row) - 1) < 1e-9
    print("center_rows", download(out, n)[-3:])


if __name__ == "__main__":
    main()
