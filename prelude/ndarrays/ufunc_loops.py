"""The loop of a `@vectorize` or `@guvectorize` function. `_Kernel.loop` is its Python twin."""

from typing import Any

from ..primitives import apply, model, outline, pack, poll, tuple_at, tuple_join, tuple_length
from .primitives import ndim_of
from .scalars import number_of

# A poll in each round would keep the loop from being vectorized.
ROUNDS_PER_POLL = 4096


def kernel_arguments(arrays: Any, start: int, index: int, are_outputs: bool) -> Any:
    if start == tuple_length(arrays):
        return pack()
    array = tuple_at(arrays, start)
    item = array[index : index + 1] if are_outputs and ndim_of(array) == 1 else number_of(array[index])
    return tuple_join(pack(item), kernel_arguments(arrays, start + 1, index, are_outputs))


@model("numpy.ufunc.__loop__")
@outline
def run_kernel(kernel: Any, inputs: Any, outputs: Any, returns_output: bool) -> None:
    first = tuple_at(outputs, 0)
    for start in range(0, len(first), ROUNDS_PER_POLL):
        poll()
        for index in range(start, min(start + ROUNDS_PER_POLL, len(first))):
            arguments = kernel_arguments(inputs, 0, index, False)
            if returns_output:
                first[index] = apply(kernel, arguments)
            else:
                apply(kernel, tuple_join(arguments, kernel_arguments(outputs, 0, index, True)))
