"""What the examples leave out: copies of the host's memory, aliases, a failure, and an int past 64 bits."""

import array
import traceback

from hasten import cuda, native


@cuda.kernel
def through_aliases(first, second):
    i = cuda.global_id()
    first[i + 2] += 1
    second[i] *= 10


@cuda.kernel
def divide(items):
    items[cuda.global_id()] //= cuda.global_id() - 40


@cuda.kernel
def square(items):
    item = native.offset(items, cuda.global_id())
    native.store(item, native.load(item) * native.load(item) // 2**20)


whole = array.array("q", range(66))
cuda.launch(through_aliases, 2, 32, whole, memoryview(whole)[2:])
print(whole.tolist())

try:
    cuda.launch(divide, 2, 32, whole)
except ZeroDivisionError as error:
    print(repr(error), traceback.extract_tb(error.__traceback__)[-1].lineno)

items = cuda.device_alloc[int](64)
for i in range(64):
    native.store(native.offset(items, i), i << 24)
# Only the second needs more than 64 bits, and it finds the memory on the device.
cuda.launch(square, 2, 32, items)
cuda.launch(square, 2, 32, items)
print([native.load(native.offset(items, i)) for i in range(64)])
