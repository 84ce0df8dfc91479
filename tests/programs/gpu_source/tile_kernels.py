"""Kernels for each part of the `tile` form. It prints all that they write."""

import math
import random

from hasten import atomic, f32, i16, native, tile, u8

numbers = random.Random(11)


def memory(element, values):
    values = list(values)
    pointer = native.stack_alloc[element](len(values))
    for index, value in enumerate(values):
        native.store(native.offset(pointer, index), value)
    return pointer, len(values)


def put(pointer, index, value):
    native.store(native.offset(pointer, index), value)


@tile.kernel
def int_operators(a: native.const_ptr[int], b: native.const_ptr[int], out: native.ptr[int]) -> None:
    lanes = tile.arange(32)
    x, y = tile.load(a, lanes), tile.load(b, lanes)
    tile.store(out, lanes, x * y + (1 - x) - -y)
    tile.store(out, lanes + 32, x // y ^ x % y)
    tile.store(out, 64 + lanes, x << lanes * 3 | ~x >> (y & 63))
    tile.store(out, lanes + 96, (x < y) + (x >= 5) * 2 + (~(0 == x % 2) & (x != y)) * 4 + len(x))


@tile.kernel
def float_operators(a: native.const_ptr[float], b: native.const_ptr[int], scale: float, out: native.ptr[float]) -> None:
    lanes = tile.arange(256)
    x, n = tile.load(a, lanes), tile.load(b, lanes)
    tile.store(out, lanes, scale * x + n / 7 - 1 / x)
    tile.store(out, lanes + 256, x // 0.3 + -x % n)
    tile.store(out, lanes + 512, tile.where((x > n) | (x <= 0), x, 2), lanes % 5 != 0)


@tile.kernel
def widths(n: int, octets: native.ptr[u8], halves: native.ptr[i16], singles: native.ptr[f32]) -> None:
    offsets = tile.program_id() * 64 + tile.arange(64)
    inside = offsets < n
    values = tile.load(octets, offsets, inside, other=300)
    tile.store(halves, offsets, values * 1000 + tile.num_programs())
    tile.store(octets, offsets, values * 3, mask=inside)
    tile.store(singles, offsets, tile.load(singles, offsets, inside, 0.1) / 3)


@tile.kernel
def small_reductions(x: native.const_ptr[float], out: native.ptr[float]) -> None:
    row = tile.program_id()
    values = tile.load(x, row * 32 + tile.arange(32))
    put(out, 3 * row, tile.sum(values))
    put(out, 3 * row + 1, tile.max(values))
    put(out, 3 * row + 2, tile.min(values))


@tile.kernel
def large_reductions(x: native.const_ptr[float], out: native.ptr[float]) -> None:
    row = tile.program_id()
    values = tile.load(x, row * 512 + tile.arange(512))
    put(out, 3 * row, tile.sum(values))
    put(out, 3 * row + 1, tile.max(values))
    put(out, 3 * row + 2, tile.min(values))


@tile.kernel
def int_reductions(x: native.const_ptr[int], out: native.ptr[int]) -> None:
    values, few = tile.load(x, tile.arange(256)), tile.load(x, tile.arange(64))
    put(out, 0, tile.sum(values))
    put(out, 1, tile.max(values))
    put(out, 2, tile.min(few))
    put(out, 3, tile.sum(few > 0))
    put(out, 4, 10 * tile.max(values > 0) + tile.min(values > 0))


def reverse(x, lanes):
    tile.store(x, len(lanes) - 1 - lanes, tile.load(x, lanes))


@tile.kernel
def in_order(x: native.ptr[int], counts: native.ptr[int]) -> None:
    """Each step reads what other lanes have written, or overwrites what they have read."""
    lanes = tile.arange(256)
    x, counts = native.offset(x, tile.program_id() * 256), native.offset(counts, tile.program_id())
    reverse(x, lanes)
    for step in range(1, 4):
        tile.store(x, lanes, tile.load(x, (lanes + 77 * step) % 256) + native.load(x))
        put(x, 200, native.load(native.offset(x, 200)) + 1)
    tile.store(x, 255 - lanes, atomic.fetch_add(counts, tile.sum(tile.load(x, lanes))), lanes < 3)
    own = native.stack_alloc[int](256)
    tile.store(own, lanes, lanes * lanes)
    put(own, 5, -1)
    tile.store(x, lanes, tile.load(x, lanes) + tile.load(own, 255 - lanes))


@tile.kernel
def accumulated(rows: int, x: native.const_ptr[float], out: native.ptr[float]) -> None:
    """`total` starts as a tile of ints."""
    lanes = tile.arange(64)
    total = lanes * 0
    for row in range(rows):
        total += tile.load(x, row * 64 + lanes)
    tile.store(out, lanes, total + tile.sum(total))


@tile.kernel
def halved(x: native.ptr[float], rounds: int) -> None:
    """After a lane has failed, its last value would keep this going."""
    lanes = tile.arange(128)
    values = tile.load(x, lanes)
    while tile.max(values) > 1.0:
        values = tile.load(x, lanes + (lanes == 9) * (rounds == 0) * 128) / 2
        tile.store(x, lanes, values)
        rounds -= 1


def show(kernel, programs, *arguments):
    try:
        tile.launch(kernel, programs, *(each[0] if isinstance(each, tuple) else each for each in arguments))
    except IndexError as error:
        return print(kernel.__name__, "raised", error)
    for pointer, count in (each for each in arguments if isinstance(each, tuple)):
        print(kernel.__name__, [native.load(native.offset(pointer, index)) for index in range(count)])


def signed(count, bits):
    return [numbers.choice([-1, 1]) * numbers.randint(2, 2 ** numbers.randint(2, bits)) for _ in range(count)]


def reals(count):
    return [numbers.uniform(-9, 9) * 10 ** numbers.randint(-3, 3) for _ in range(count)]


def awkward_rows(size):
    rows = [reals(size), [-0.0] * size, [math.nan, *reals(size - 1)], [math.nan] * size, [-math.inf] * size]
    for filler, specials in (-1.0, (-0.0, 0.0)), (1.0, (0.0, -0.0)), (2.0, (math.nan, 3.0)), (2.0, (math.nan, 1.0)):
        rows.append([filler] * size)
        # A later lane that an earlier thread holds.
        rows[-1][17], rows[-1][size // 2 + 2] = specials
    return [value for row in rows for value in row]


def main():
    show(int_operators, 1, memory(int, signed(32, 62)), memory(int, signed(32, 62)), memory(int, [0] * 128))
    show(float_operators, 1, memory(float, reals(256)), memory(int, signed(256, 60)), 1.7, memory(float, [0] * 768))
    show(widths, 2, 100, memory(u8, range(150, 250)), memory(i16, [0] * 128), memory(f32, reals(128)))
    show(small_reductions, 9, memory(float, awkward_rows(32)), memory(float, [0] * 27))
    show(large_reductions, 9, memory(float, awkward_rows(512)), memory(float, [0] * 27))
    show(int_reductions, 1, memory(int, [2**62] * 3 + signed(253, 62)), memory(int, [0] * 5))
    show(in_order, 2, memory(int, signed(512, 20)), memory(int, [5, 6]))
    for rows in 0, 3:
        show(accumulated, 1, rows, memory(float, reals(192)), memory(float, [1] * 64))
    for rounds in 50, 2:
        show(halved, 1, memory(float, [1000.0] * 128), rounds)
    show(halved, 0, memory(float, [1.0]), 1)


if __name__ == "__main__":
    main()
