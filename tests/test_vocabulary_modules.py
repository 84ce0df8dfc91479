"""The vocabulary's modules, which CPython runs."""

import array
import errno
import math
from math import sqrt
from typing import Annotated

import pytest

import hasten
from hasten import aio, atomic, concurrent, cpu, cuda, ffi, hip, i8, i32, native, simd, tile, u8


def memory(element, *values):
    pointer = native.stack_alloc[element](len(values))
    for index, value in enumerate(values):
        native.store(native.offset(pointer, index), value)
    return pointer


def contents(pointer, count):
    return [native.load(native.offset(pointer, index)) for index in range(count)]


def test_every_name_can_be_imported():
    names = {}
    exec("from hasten import *", names)
    assert names.keys() - {"__builtins__"} == set(hasten.__all__) > {"Vec", "cuda", "grad", "i8", "scan"}


@pytest.mark.parametrize("module", [aio, cuda, hip, native, tile])
def test_a_plain_function_is_not_compiled(module):
    assert module.compiled(contents) is False


def test_pointers():
    pointer = memory(i32, 258, -1)
    assert contents(native.cast[u8](pointer), 5) == [2, 1, 0, 0, 255]
    assert (native.sizeof[i32](), native.alignof[native.ptr[i8]]()) == (4, 8)
    for outside in -1, 2:
        pytest.raises(IndexError, native.load, native.offset(pointer, outside))
    pytest.raises(OverflowError, native.store, pointer, 2**31)
    pytest.raises(TypeError, native.store, native.Pointer(bytearray(1), 0, u8, mutable=False), 1)


def test_c_functions():
    @ffi.bind(ffi.library("m"), pure=True)
    def frexp(x: float, exponent: native.ptr[i32]) -> float: ...

    @native.extern("strnlen")
    def length(text: native.const_ptr[u8], most: Annotated[int, ffi.LengthOf("text")]) -> int: ...

    exponent = memory(i32, 0, 0)
    assert (frexp(8.0, native.offset(exponent, 1)), contents(exponent, 2)) == (0.5, [0, 4])
    assert length(b"ab\0c", 4) == 2
    pytest.raises(IndexError, length, b"ab", 3)


def test_vectors_wrap():
    a, b = simd.load[i8, 4](memory(i8, 100, 2, -3, 4)), simd.splat[i8, 4](100)
    assert list(a + b) == [-56, 102, 97, 104]
    assert list(simd.select(a < b, -a, simd.insert(b, 0, 7))) == [7, -2, 3, -4]
    assert list(simd.shuffle(a, b, (3, 4))) == [4, 100]
    assert (simd.reduce_add(b), simd.reduce_min(a), simd.extract(a, 1)) == (-112, -3, 2)
    pytest.raises(TypeError, lambda: a / b)
    assert cpu.vector_width[i8]() == 8 * cpu.vector_width[float]()


def test_threads_meet_in_shared_memory():
    total, mutex, slots, seen = memory(u8, 250), memory(int, 0), memory(int, 0, 0), []

    def work():
        for _ in range(50):
            atomic.fetch_add(total, 1, order="relaxed")
        concurrent.barrier(slots, 3)
        concurrent.lock(mutex)
        seen.append(atomic.load(total))
        concurrent.unlock(mutex)

    for handle in [concurrent.spawn(work) for _ in range(3)]:
        concurrent.join(handle)
    assert seen == [144] * 3
    assert [atomic.compare_exchange(total, 144, 1) for _ in range(2)] == [(144, True), (1, False)]
    pytest.raises(ZeroDivisionError, concurrent.join, concurrent.spawn(lambda: 1 / 0))


def test_a_condition_wakes_its_waiter():
    mutex, condition, ready = memory(int, 0), memory(int, 0), []

    def announce():
        concurrent.lock(mutex)
        ready.append(True)
        concurrent.notify(condition)
        concurrent.unlock(mutex)

    concurrent.lock(mutex)
    handle = concurrent.spawn(announce)
    concurrent.wait(condition, mutex)
    assert ready and native.load(mutex) == 1
    concurrent.join(handle)


@pytest.mark.parametrize("gpu", [cuda, hip])
def test_a_kernel_sums_each_block(gpu):
    size = 2 * gpu.warp_size()

    @gpu.kernel
    def sums(out):
        partial, value, delta = gpu.shared[int, 2](), gpu.global_id(), gpu.warp_size() // 2
        while delta:
            value, delta = value + gpu.shfl_xor(value, delta), delta // 2
        if gpu.thread_id() % gpu.warp_size():
            return
        native.store(native.offset(partial, gpu.thread_id() // gpu.warp_size()), value)
        gpu.syncthreads()
        out[gpu.block_id()] = sum(contents(partial, 2))

    out = array.array("q", [0, 0])
    gpu.launch(sums, 2, size, out)
    assert list(out) == [sum(range(size)), sum(range(size, 2 * size))]
    assert not gpu.compiled(sums)


def test_a_failure_in_a_kernel_ends_its_launch():
    def kernel():
        1 / (cuda.thread_id("y") - 1)
        cuda.syncthreads()

    pytest.raises(ZeroDivisionError, cuda.launch, kernel, 1, (2, 2))
    pytest.raises(RuntimeError, kernel)


def test_tiles():
    @tile.kernel
    def scale(data, count):
        offsets = tile.program_id() * 32 + tile.arange(32)
        values = tile.load(data, offsets, offsets < count)
        tile.store(data, offsets, tile.where(values > 1, values / tile.sum(values), 0), offsets < count)

    data = memory(float, *[1] * 32, 2, 6, 9)
    tile.launch(scale, 2, data, 34)
    assert contents(data, 35) == [0] * 32 + [0.25, 0.75, 9]


def test_coroutines_talk_over_their_own_socket():
    async def serve(listener):
        peer, data = await aio.accept(listener), native.stack_alloc[u8](4)
        count = await aio.read(peer, data, 4)
        aio.close(peer)
        return contents(data, count)

    async def main():
        listener = aio.listen("127.0.0.1", 0)
        served = aio.spawn(serve(listener))
        client = await aio.connect("127.0.0.1", aio.port(listener))
        assert await aio.write(client, memory(u8, 7), 1) == 1
        found = await served
        aio.close(client)
        aio.close(listener)
        return found, await aio.read(client, memory(u8, 0), 1)

    assert aio.run(main()) == ([7], -errno.EBADF)


def helper(x):
    return sqrt(x) * math.erf(x) - math.log10(x) ** 2


def smooth(x, y):
    return helper(x * y) / math.tan(y) + abs(-x) ** y + math.floor(x) * math.exp2(y) + math.cos(2.0)


def test_gradients_agree_with_differences():
    value, (by_x, by_y) = hasten.value_and_grad(smooth, (0, 1))(1.5, 0.7)
    step = 1e-6
    assert value == smooth(1.5, 0.7)
    assert by_x == pytest.approx((smooth(1.5 + step, 0.7) - smooth(1.5 - step, 0.7)) / (2 * step))
    assert by_y == pytest.approx((smooth(1.5, 0.7 + step) - smooth(1.5, 0.7 - step)) / (2 * step))
    with pytest.raises(TypeError, match="no derivative"):
        hasten.grad(lambda x: math.atan(x))(1.0)


def test_the_gradient_of_a_compiled_function(sandbox):
    result = sandbox.compare(
        """
        import math
        import hasten

        def wave(x):
            return math.sin(x) * x

        print(wave(1.0), hasten.grad(wave)(1.0))
        """,
        "--compile-all",
        "-O0",
    )
    assert result.status == 0 and result.function("wave")["status"] == "native"
