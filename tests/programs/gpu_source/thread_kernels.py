"""Kernels for each kind of operation that the source has to spell, and for each way to fail."""

import array
import math
import random

from hasten import Buffer, atomic, cuda, f32, i8, i16, i32, native, u8, u16, u32, u64

numbers = random.Random(7)


def memory(element, values):
    values = list(values)
    pointer = native.stack_alloc[element](len(values))
    for index, value in enumerate(values):
        native.store(native.offset(pointer, index), value)
    return pointer


def get(pointer, index):
    return native.load(native.offset(pointer, index))


def put(pointer, index, value):
    native.store(native.offset(pointer, index), value)


@cuda.kernel
def ints(a: native.const_ptr[int], b: native.const_ptr[int], out: native.ptr[int]) -> None:
    i = cuda.global_id()
    x, y = get(a, i), get(b, i)
    put(out, 8 * i, x // y)
    put(out, 8 * i + 1, x % y)
    put(out, 8 * i + 2, (x % 2**55) * (y % 2**55) % (2**61 - 1))
    put(out, 8 * i + 3, x >> (y & 127))
    put(out, 8 * i + 4, (x << 7 ^ y) & 0xFFFFFFFF)
    put(out, 8 * i + 5, (x & 2**64 - 1) // y // 4)
    put(out, 8 * i + 6, min(x, y) // 2 - abs(y) // 4)
    put(out, 8 * i + 7, (x % 2**55) * (y >> 9) % (y | 1))


@cuda.kernel
def floats(a: native.const_ptr[float], words: native.const_ptr[u64], out: native.ptr[float], narrow: native.ptr[f32]) -> None:
    i = cuda.global_id()
    x, word = get(a, i), get(words, i)
    put(out, 6 * i, x * x + x / 4.0 - x / 3.0)
    put(out, 6 * i + 1, x % 0.7 + x // 0.7)
    put(out, 6 * i + 2, float(word))
    put(out, 6 * i + 3, math.sqrt(abs(x)) + math.floor(x) + round(x))
    put(out, 6 * i + 4, math.inf if x > 5.0 else math.copysign(math.sin(x), -x))
    put(out, 6 * i + 5, (word >> 2) / 12345)
    put(narrow, i, x * 0.1)


@cuda.kernel
def atomics(a: native.ptr[u8], b: native.ptr[i16], c: native.ptr[u32], d: native.ptr[int], e: native.ptr[float], f: native.ptr[f32]) -> None:
    i = cuda.global_id()
    atomic.fetch_add(native.offset(a, i % 5), 77)
    atomic.fetch_or(native.offset(a, 5), 1 << i % 7, "relaxed")
    atomic.fetch_sub(native.offset(b, i % 3), 3000)
    atomic.fetch_xor(native.offset(b, 3), i * i)
    atomic.fetch_and(c, ~(1 << i % 20), "release")
    atomic.store(native.offset(c, 1 + i), i, "release")
    old = atomic.exchange(native.offset(d, 2 + i), -i)
    atomic.fetch_sub(d, old + atomic.load(native.offset(c, 1 + i), "acquire"))
    largest = native.offset(d, 1)
    seen, is_done = atomic.load(largest), False
    while seen < i * 37 % 50 and not is_done:
        seen, is_done = atomic.compare_exchange(largest, seen, i * 37 % 50)
    atomic.compare_exchange(native.offset(b, 4), -5, -300)
    atomic.fence()
    atomic.fetch_add(e, i * 0.25)
    atomic.fetch_add(f, 0.5)


@cuda.kernel
def shuffles(active: int, out: native.ptr[float]) -> None:
    i = cuda.thread_id("y") * cuda.block_dim() + cuda.thread_id()
    if i >= active:
        return
    cuda.syncwarp()
    put(out, 4 * i, cuda.shfl(i * 0.5, -3))
    put(out, 4 * i + 1, cuda.shfl_up(i * 2**40, 5))
    put(out, 4 * i + 2, cuda.shfl_down(i % 3 == 0, 9))
    put(out, 4 * i + 3, cuda.shfl_xor(-i, 33))


@cuda.device
def larger(a: native.ptr[int], b: native.ptr[int]) -> tuple[native.ptr[int], int]:
    return (a, 0) if native.load(a) > native.load(b) else (b, 1)


@cuda.kernel
def pointers(a: native.ptr[int], b: native.ptr[int], octets: native.ptr[i8]) -> None:
    i = cuda.global_id()
    chosen, which = larger(native.offset(a, i), native.offset(b, i))
    native.store(chosen, which + (chosen == native.offset(b, i)))
    put(native.cast[u16](octets), i, get(native.cast[u16](a), 4 * i + 1))
    zeros = cuda.shared[i32, 3]()
    for turn in range(3):
        fresh = cuda.local[u8, 4]()
        put(fresh, turn, get(fresh, 1) + get(zeros, turn) + 9)
        put(b, i, get(b, i) // 2 + get(fresh, turn))


@cuda.kernel
def places(out: Buffer[int], flag: bool) -> None:
    x, y, z = cuda.global_id("x"), cuda.global_id("y"), cuda.global_id("z")
    width, height = cuda.grid_dim("x") * cuda.block_dim("x"), cuda.grid_dim("y") * cuda.block_dim("y")
    out[-1 - ((z * height + y) * width + x)] = 100 * cuda.block_id("z") + cuda.thread_id("z") * flag + len(out)


@cuda.kernel
def template(grid: int, threadIdx: native.ptr[float], status: float, launch: int) -> None:
    """Its names mean something to C++, to CUDA or to the launch."""
    new, sin, dim3, fabs, FP_NAN = grid + launch, status * 2, cuda.thread_id(), -status, status + 1
    put(threadIdx, dim3, new + math.sin(sin) + abs(fabs) * FP_NAN)


@cuda.device
def share(total: int, count: int) -> int:
    return total // count


@cuda.kernel
def failing(n: int, x: native.ptr[u8], scale: float) -> None:
    i = cuda.global_id()
    value = share(200, n - i)
    root = math.sqrt(scale)
    native.store(native.offset(x, i), value + int(root))


def fails(error, *launch):
    try:
        cuda.launch(*launch)
    except error:
        return
    raise AssertionError(f"no {error.__name__}")


def signed(bits):
    return [numbers.choice([-1, 1]) * numbers.randint(2, 2 ** numbers.randint(2, bits)) for _ in range(64)]


if __name__ == "__main__":
    cuda.launch(ints, 2, 32, memory(int, signed(62)), memory(int, signed(62)), memory(int, [0] * 512))
    words = memory(u64, (numbers.getrandbits(numbers.choice([20, 64])) for _ in range(64)))
    reals = memory(float, (numbers.uniform(-9, 9) for _ in range(64)))
    cuda.launch(floats, 2, 32, reals, words, memory(float, [0] * 384), memory(f32, [0] * 64))
    cells = memory(u8, [3] * 8), memory(i16, [-5] * 6), memory(u32, [2**32 - 1] * 41), memory(int, range(42))
    cuda.launch(atomics, 2, 20, *cells, memory(float, [0]), memory(f32, [0]))
    for active in 70, 45:
        cuda.launch(shuffles, 1, (10, 7), active, memory(float, [0] * 280))
    cuda.launch(pointers, 2, 32, memory(int, signed(40)), memory(int, signed(40)), memory(i8, [0] * 128))
    cuda.launch(places, (2, 1, 3), (2, 3, 2), array.array("q", [0] * 80), True)
    cuda.launch(places, (2, 0), 4, array.array("q", [0]), False)
    cuda.launch(template, 1, 4, 3, memory(float, [0] * 4), 0.3, 8)
    cuda.launch(failing, 2, 4, 9, memory(u8, [0] * 8), 4.0)
    fails(ZeroDivisionError, failing, 2, 4, 5, memory(u8, [0] * 6), 4.0)
    fails(IndexError, failing, 2, 4, 7, memory(u8, [0] * 6), 4.0)
    fails(ValueError, failing, 2, 4, 9, memory(u8, [0] * 8), -1.0)
    fails(OverflowError, failing, 2, 4, 8, memory(u8, [0] * 8), 4000.0)
