"""Kernels over a grid of two dimensions: a stencil, a transpose, and a filter that uses local memory."""

from hasten import cuda, native
from transfers import download, upload

TILE = 8


@cuda.device
def pixel(image: native.const_ptr[float], width: int, height: int, x: int, y: int) -> float:
    """The image wraps around at its edges."""
    return native.load(native.offset(image, y % height * width + x % width))


@cuda.kernel
def diffuse(width: int, height: int, old: native.const_ptr[float], new: native.ptr[float]) -> None:
    x, y = cuda.global_id("x"), cuda.global_id("y")
    if x < width and y < height:
        across = pixel(old, width, height, x - 1, y) + pixel(old, width, height, x + 1, y)
        down = pixel(old, width, height, x, y - 1) + pixel(old, width, height, x, y + 1)
        native.store(native.offset(new, y * width + x), 0.6 * pixel(old, width, height, x, y) + 0.1 * (across + down))


@cuda.kernel
def transpose(width: int, height: int, old: native.const_ptr[float], new: native.ptr[float]) -> None:
    # The extra column spreads a column of the tile over the banks of shared memory.
    held = cuda.shared[float, TILE * (TILE + 1)]()
    across, down = cuda.thread_id("x"), cuda.thread_id("y")
    left, top = cuda.block_id("x") * TILE, cuda.block_id("y") * TILE
    if left + across < width and top + down < height:
        value = native.load(native.offset(old, (top + down) * width + left + across))
        native.store(native.offset(held, down * (TILE + 1) + across), value)
    cuda.syncthreads()
    if top + across < height and left + down < width:
        value = native.load(native.offset(held, across * (TILE + 1) + down))
        native.store(native.offset(new, (left + down) * height + top + across), value)


@cuda.kernel
def median_filter(width: int, height: int, old: native.const_ptr[float], new: native.ptr[float]) -> None:
    x, y = cuda.global_id("x"), cuda.global_id("y")
    if x >= width or y >= height:
        return
    ordered = cuda.local[float, 9]()
    for count in range(9):
        value = pixel(old, width, height, x + count % 3 - 1, y + count // 3 - 1)
        place = count
        while place > 0 and native.load(native.offset(ordered, place - 1)) > value:
            native.store(native.offset(ordered, place), native.load(native.offset(ordered, place - 1)))
            place -= 1
        native.store(native.offset(ordered, place), value)
    native.store(native.offset(new, y * width + x), native.load(native.offset(ordered, 4)))


def main(width=13, height=6):
    image = [i * 29 % 17 / 3 for i in range(width * height)]
    grid = (width + TILE - 1) // TILE, (height + TILE - 1) // TILE

    def apply(kernel):
        new = upload(float, [0.0] * len(image))
        cuda.launch(kernel, grid, (TILE, TILE), width, height, upload(float, image), new)
        result = download(new, len(image))
        print(kernel.__name__, result[-3:])
        return result

    assert abs(sum(apply(diffuse)) - sum(image)) < 1e-6
    assert apply(transpose) == [image[y * width + x] for x in range(width) for y in range(height)]
    corner = [image[y % height * width + x % width] for y in (-1, 0, 1) for x in (-1, 0, 1)]
    assert apply(median_filter)[0] == sorted(corner)[4]


if __name__ == "__main__":
    main()
