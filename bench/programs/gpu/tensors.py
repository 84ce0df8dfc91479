"""Launches kernels on the arrays of one library: numpy, cupy, torch or jax. It asserts what they should hold."""

import sys

import numpy as np

from hasten import cuda, gpu, native


@cuda.kernel
def add_twice(x: native.const_ptr[float], y: native.ptr[float]):
    item = native.offset(y, cuda.global_id())
    native.store(item, native.load(item) + 2 * native.load(native.offset(x, cuda.global_id())))


@cuda.kernel
def number_cells(cells):
    cells[cuda.block_id(), cuda.thread_id()] += 100 * cuda.block_id() + cuda.thread_id()


def check(convert, restore, can_write=True):
    first, second = np.arange(4096.0), np.arange(4096.0) / 4
    x, y = convert(first) * 3, convert(second) if can_write else second.copy()
    cuda.launch(add_twice, 16, 256, x, y)
    assert cuda.compiled(add_twice) and (restore(y) == second + 6 * first).all()
    try:
        cuda.launch(add_twice, 17, 256, x, y)
    except IndexError as error:
        assert str(error) == "the pointer is outside its memory"
    else:
        raise AssertionError("a thread went past the end unnoticed")
    if can_write:
        expected = first.reshape(64, 64).copy()
        cells = convert(expected)
        cuda.launch(number_cells, 32, 63, cells.T[::2, 1:])
        expected.T[::2, 1:] += 100 * np.arange(32)[:, None] + np.arange(63)
        assert cuda.compiled(number_cells) and (restore(cells) == expected).all()


library = sys.argv[1]
if library == "numpy":
    check(np.array, np.asarray)
elif library == "cupy":
    import cupy

    with cupy.cuda.Stream(non_blocking=True):
        check(cupy.array, cupy.asnumpy)
elif library == "torch":
    import torch

    check(torch.tensor, torch.Tensor.numpy)
    if gpu.devices() and torch.cuda.is_available():
        with torch.cuda.stream(torch.cuda.Stream()):
            check(lambda array: torch.tensor(array, device="cuda"), lambda tensor: tensor.cpu().numpy())
else:
    import jax

    jax.config.update("jax_enable_x64", True)
    check(jax.numpy.array, np.asarray, can_write=False)
