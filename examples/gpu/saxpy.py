"""y = a * x + y, with a thread for each item, and then with a loop that suits a grid of any size."""

from hasten import cuda, f32, native
from transfers import download, upload


@cuda.kernel
def saxpy(n: int, a: float, x: native.const_ptr[float], y: native.ptr[float]) -> None:
    i = cuda.global_id()
    if i < n:
        item = native.offset(y, i)
        native.store(item, a * native.load(native.offset(x, i)) + native.load(item))


@cuda.kernel
def saxpy_strided(n: int, a: float, x: native.const_ptr[f32], y: native.ptr[f32]) -> None:
    i = cuda.global_id()
    while i < n:
        item = native.offset(y, i)
        native.store(item, a * native.load(native.offset(x, i)) + native.load(item))
        i += cuda.grid_dim() * cuda.block_dim()


def main(n=300):
    x, y = upload(float, (i / 7 for i in range(n))), upload(float, (1 / (i + 1) for i in range(n)))
    cuda.launch(saxpy, (n + 127) // 128, 128, n, 2.1, x, y)
    assert download(y, n) == [2.1 * (i / 7) + 1 / (i + 1) for i in range(n)]
    print("saxpy", download(y, n)[-3:])

    x, y = upload(f32, (i / 7 for i in range(n))), upload(f32, (1 / (i + 1) for i in range(n)))
    cuda.launch(saxpy_strided, 2, 32, n, 2.1, x, y)
    print("saxpy_strided", download(y, n)[-3:])


if __name__ == "__main__":
    main()
