"""Launching where there is no GPU: what compiled kernels are given, and when the emulation takes over."""

import importlib.util
import shutil
import textwrap

import pytest

from bench import gpu_check
from harness import ROOT

NO_DRIVER = {"HASTEN_LIBCUDA": "/nonexistent/libcuda.so.1"}
ON_CPU = {"HASTEN_GPU": "cpu"}
HEADER = """\
import array, sys, traceback
import numpy as np
from hasten import atomic, cuda, f32, gpu, hip, i32, native, u8

def ran(kernel):
    print(kernel.__name__, gpu.ran_on(kernel), file=sys.stderr)

def attempt(*words):
    try:
        cuda.launch(*words)
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == __file__]
        print(repr(error), frames[-1].name, frames[-1].lineno)
"""


def program_of(body):
    return HEADER + textwrap.dedent(body)


def against_emulation(sandbox, body, env=ON_CPU):
    """Gives the lines of stderr, with the program's directory left out."""
    expected = sandbox.application(program_of(body), env=env | {"HASTEN_IMPORT": "python"})
    actual = sandbox.application(program_of(body), env=env)
    assert (expected.status, actual.status) == (0, 0), expected.stderr + actual.stderr
    assert actual.stdout == expected.stdout != ""
    return actual.stderr.replace(f"{sandbox.directory}/", "").splitlines()


FILL = """
    @cuda.kernel
    def fill(out, value):
        out[cuda.global_id()] = value
"""


def test_it_says_once_that_there_is_no_gpu(sandbox):
    body = (
        FILL
        + """
    for module in cuda, cuda, hip, hip:
        module.launch(fill, 2, 2, out := array.array("q", [0] * 4), 7)
        print(out, cuda.compiled(fill) == (gpu.ran_on(fill) == "cpu"))
    ran(fill)
    """
    )
    first, second, last = against_emulation(sandbox, body, NO_DRIVER)
    assert "GPU kernels run on the CPU, because NVIDIA's driver cannot be loaded (/nonexistent/" in first
    assert "HIP kernels run on the CPU" in second and last == "fill cpu"
    assert sandbox.python("main.py", env=NO_DRIVER | {"HASTEN_QUIET": "1"}).stderr == "fill cpu\n"
    assert sandbox.python("main.py", env=ON_CPU).stderr == "fill cpu\n"
    required = sandbox.python("main.py", env=NO_DRIVER | {"HASTEN_GPU": "cuda"})
    assert "CudaError: HASTEN_GPU is `cuda`, but `fill` cannot run on the GPU" in required.last_error_line
    assert "did you mean `cuda`?" in sandbox.python("main.py", env=NO_DRIVER | {"HASTEN_GPU": "cuba"}).stderr
    assert "none, so kernels run on the CPU" in sandbox.hasten("doctor", env=NO_DRIVER).stdout


ARGUMENTS = """
    @cuda.kernel
    def gather(out, small, large, huge, real, flag, nothing, pair, single, narrow):
        out[0], out[1], out[2], out[3], out[4] = small, large % 1000, huge % 1000, real, flag
        out[5], out[6], out[7], out[8] = nothing is None, pair[0] + pair[1][1], single, narrow

    out = array.array("d", [0] * 9)
    plain = -5, -2**40, 2**64 - 1, 0.1, True, None, (3, b"ab")
    cuda.launch(gather, 1, 1, out, *plain, np.float32(0.1), np.int8(-3))
    print(out), ran(gather)

    @cuda.kernel
    def add(into, source):
        into[cuda.block_id(), cuda.thread_id()] += source[cuda.block_id(), cuda.thread_id()]

    cells = np.arange(48, dtype=np.int32).reshape(6, 8)
    cuda.launch(add, 3, 4, cells[::-2, 1::2], np.broadcast_to(cells[2, :4], (3, 4)))
    print(cells), ran(add)

    @cuda.kernel
    def shift(to, source: native.const_ptr[f32], middle):
        i = cuda.thread_id()
        to[i] = native.load(native.offset(source, i)) + native.load(native.offset(middle, -i))

    whole = np.arange(9, dtype=np.float32)
    cuda.launch(shift, 1, 4, memoryview(whole)[2:], whole[1:], native.Pointer(whole, 8, f32))
    print(whole), ran(shift)
    cuda.launch(shift, (0, 3), 4, memoryview(whole), whole[:0], native.Pointer(b"", 8, f32))
    attempt(shift, 1, 4, memoryview(whole), whole[:0], native.Pointer(b"", 8, f32))
    attempt(shift, 1, 4, memoryview(whole).toreadonly(), whole, native.Pointer(whole, 8, f32))
"""


def test_each_kind_of_argument(sandbox):
    assert against_emulation(sandbox, ARGUMENTS) == ["gather cpu", "add cpu", "shift cpu"]


def test_bad_launches_raise(sandbox):
    body = """
    @cuda.kernel
    def first(p: "native.ptr[float]"):
        native.store(p, 1.0)

    for words in (-1, 1), (1, (32, 33)), ((), 1), (1.0, 1), ((1, 1, 1, 1), 1):
        attempt(first, *words, np.zeros(1))
    for memory in np.zeros(2, np.float32), np.zeros(4)[::2], np.zeros(1, ">f8"), np.broadcast_to(0.0, 1):
        attempt(first, 1, 1, memory)
    """
    assert against_emulation(sandbox, body) == []
    printed = sandbox.python("main.py", env=ON_CPU).stdout
    assert "`p` of `first` is a pointer to float64, but its argument holds float32" in printed
    assert "is not contiguous" in printed and "a const_ptr cannot be written through" in printed


def test_a_parameter_that_is_subscripted_stays_an_array(sandbox):
    body = """
        @cuda.kernel
        def fill(out: native.ptr[float]):
            out[cuda.global_id()] = 7

        attempt(fill, 1, 2, out := array.array("q", [0] * 3)), ran(fill)
        print(out)
    """
    assert against_emulation(sandbox, body) == ["fill cpu"]


FAILURE = """
    @cuda.device
    def ratio(a, b):
        return a // b

    @cuda.kernel
    def divide(out, zero):
        out[cuda.global_id()] = ratio(100, cuda.global_id() - zero)

    attempt(divide, 2, 4, out := bytearray(8), -101)
    attempt(divide, 3, 4, out, -1), ran(divide)
    out.clear()
    attempt(divide, 2, 4, out := array.array("q", [0] * 8), 5), ran(divide)
    print(out[:5])
"""


def test_a_failed_check_raises_at_the_kernels_line(sandbox):
    assert against_emulation(sandbox, FAILURE) == ["divide cpu"] * 2


OVERFLOW = """
    @cuda.kernel
    def square(items, calls):
        item = native.offset(items, cuda.global_id())
        calls[0] += 1
        native.store(item, native.load(item) * native.load(item) // 2**20)

    items, calls = cuda.device_alloc[int](8), array.array("q", [0])
    for i in range(8):
        native.store(native.offset(items, i), i << 27)
    for _ in range(2):
        cuda.launch(square, 2, 4, items, calls), ran(square)
    print([native.load(native.offset(items, i)) for i in range(8)], calls)
"""


def test_an_int_past_64_bits_is_left_to_the_emulation(sandbox):
    first, note, second = against_emulation(sandbox, OVERFLOW)
    assert (first, second) == ("square cpu", "square python")
    assert "`square` runs as plain Python, because main.py:19:" in note and "64 bits" in note


def test_what_cannot_be_compiled_is_emulated_with_one_note(sandbox):
    body = (
        FILL
        + """
    @cuda.kernel
    def chatty():
        print(sorted({cuda.thread_id(): 1}))

    for _ in range(2):
        cuda.launch(chatty, 1, 2)
        cuda.launch(fill, 1, 2, out := [0, 0], 1), print(out)
        cuda.launch(fill, 1, 2, out := array.array("d", [0, 0]), 2**70), print(out)
        cuda.launch(fill, 1, 2, out := np.ma.array([0, 0], mask=[1, 0]), 3), print(out)
        cuda.launch(print, 1, 1, "builtin")
    print(cuda.compiled(chatty), cuda.compiled(fill))
    """
    )
    causes = [
        "main.py:21",
        "`out` is of type `list`",
        "`value` is an int of more",
        "MaskedArray",
        "plain function",
    ]
    notes = against_emulation(sandbox, body)
    assert len(notes) == len(causes) and all(cause in note for cause, note in zip(causes, notes, strict=True))


def test_globals_and_closures_are_followed(sandbox):
    body = """
    def make(factor):
        @cuda.kernel
        def scale():
            room = cuda.local[float, SIZE]()
            native.store(native.offset(room, SIZE - 1), step)
            table[cuda.thread_id()] += factor * native.load(native.offset(room, SIZE - 1))
        return scale

    SIZE, table, double = 2, np.zeros(2), make(2)
    for step in range(100, 130):
        cuda.launch(double, 1, 2)
    print(table), ran(double)
    print(gpu._kernels._loaded.cache_info().misses, file=sys.stderr)
    SIZE, table = 3, array.array("d", [1, 2])
    for kernel in double, make(3):
        cuda.launch(kernel, 1, 2), print(table), ran(kernel)
    """
    assert against_emulation(sandbox, body) == ["scale cpu", "2", "scale cpu", "scale cpu"]


def test_changed_defaults_are_followed(sandbox):
    body = """
    def helper(k=3): return k
    @cuda.kernel
    def fill(out, extra=0): out[0] = helper() + extra

    out = np.zeros(1)
    for helper.__defaults__, fill.__defaults__ in ((3,), (0,)), ((4,), fill.__defaults__), ((4,), (10,)):
        cuda.launch(fill, 1, 1, out), print(out), ran(fill)
    for helper.__defaults__ in (5,), (6,):
        cuda.launch(fill, 1, 1, out), print(out)
    """
    assert against_emulation(sandbox, body) == ["fill cpu"] * 3


def test_under_hasten_run_and_a_tracer(sandbox):
    body = (
        FILL
        + """
    def main():
        out = array.array("q", [0] * 4)
        for value in range(3):
            cuda.launch(fill, 2, 2, out, value)
        print(out), ran(fill)
        sys.settrace(lambda *_: None)
        cuda.launch(fill, 2, 2, out, 9), print(out), ran(fill)
    main()
    """
    )
    assert (
        sandbox.compare(program_of(body), env=NO_DRIVER | {"HASTEN_QUIET": "1"}).stderr
        == "fill cpu\nfill python\n"
    )


def test_ctrl_c_ends_a_long_launch(sandbox):
    body = """
    import signal

    @cuda.kernel
    def count(total):
        atomic.fetch_add(total, 1)

    total = cuda.device_alloc[int](1)
    cuda.launch(count, 1, 1, total)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    cuda.launch(count, (2**31 - 1, 65535), 32, total)
    """
    assert sandbox.application(program_of(body), env=ON_CPU).last_error_line == "KeyboardInterrupt"


def test_a_copy_of_the_vocabulary_stands_alone(sandbox):
    shutil.copytree(ROOT / "python" / "hasten" / "vocabulary", sandbox.directory / "alone")
    program = """
        import array, sys
        from alone.modules import cuda, memory

        def kernel(p: memory.ptr[int], q):
            memory.store(p, memory.load(q) + 5)

        cuda.launch(kernel, 1, 1, out := array.array("q", [1]), cuda.device_alloc[int](1))
        print(out[0], cuda.compiled(kernel), "hasten" in sys.modules)
    """
    assert sandbox.application(program).stdout == "5 False False\n"


@pytest.mark.parametrize("library", ["numpy", "jax", "torch"])
def test_the_arrays_of_a_library(sandbox, library):
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed")
    result = sandbox.python(gpu_check.PROGRAMS / "tensors.py", library, env=ON_CPU)
    assert result.status == 0, result.stderr


def test_dlpack_on_the_host(sandbox):
    body = (
        FILL
        + """
    class Lender:
        def __init__(self, array, is_old=False):
            self.array, self.is_old = array, is_old
        def __dlpack_device__(self):
            return 1, 0
        def __dlpack__(self, **options):
            if self.is_old and "max_version" in options:
                raise TypeError
            return self.array.__dlpack__(**options)

    whole = np.zeros(6, np.int16)
    before = sys.getrefcount(whole)
    for is_old in False, True:
        cuda.launch(fill, 1, 3, Lender(whole[is_old::2], is_old), 1 + is_old)
    print(sys.getrefcount(whole) - before, whole), ran(fill)
    attempt(fill, 1, 1, Lender(np.broadcast_to(whole, 6)), 0)
    """
    )
    result = sandbox.application(program_of(body), env=ON_CPU)
    assert result.stdout == "0 [1 2 1 2 1 2]\nValueError('assignment destination is read-only') fill 17\n"
    assert result.stderr == "fill cpu\n"


def test_gpu_check_allows_only_rounding_to_differ():
    assert gpu_check.agree("a [0.30000000000000004, 7]", "a [0.3, 7]")
    assert not any(
        gpu_check.agree(text, "a [0.3, 7]") for text in ("a [0.31, 7]", "a [0.3, 8]", "a [nan, 7]", "")
    )


@pytest.mark.long
def test_gpu_check_says_that_there_is_no_gpu(sandbox):
    result = sandbox.python("-m", "bench.gpu_check", cwd=ROOT, env=NO_DRIVER)
    assert result.status == 0, result.stdout
    assert "ok       matmul.py" in result.stdout and "skipped  Numba" in result.stdout
    assert result.stdout.endswith("There is no GPU, so nothing ran on one.\n")


def test_new_defaults_and_the_wrong_launch_are_noticed(sandbox):
    body = """
    from hasten import tile

    @cuda.kernel
    def count(total, step=1):
        atomic.fetch_add(total, step)

    total = cuda.device_alloc[int](1)
    for count.__defaults__ in (1,), (10,):
        cuda.launch(count, 1, 2, total), ran(count)
    cuda.launch(tile.kernel(lambda total: atomic.fetch_add(total, 100)), 1, 2, total)
    tile.launch(count, 3, total)
    print(native.load(total))
    """
    lines = against_emulation(sandbox, body)
    assert lines[:2] == ["count cpu"] * 2 and "are compiled only together" in lines[2]
