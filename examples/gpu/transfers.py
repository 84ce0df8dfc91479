"""Moves the numbers of these examples to and from a device."""

from hasten import cuda, native


def upload(element, values):
    values = list(values)
    memory = cuda.device_alloc[element](len(values))
    for index, value in enumerate(values):
        native.store(native.offset(memory, index), value)
    return memory


def download(memory, count):
    return [native.load(native.offset(memory, index)) for index in range(count)]
