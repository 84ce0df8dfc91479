"""Compiled GPU kernels: the CPU gives the emulation's results, and ptxas accepts the PTX."""

import array
import importlib
import inspect
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from gpu_kernels import PTXAS, assemble, assert_as_emulated, check, compiled, load, pointer, run
from hasten import atomic, cuda, f32, i8, i32, native, u8, u16, u64
from hasten._extracted import Compiled, Refused

EXAMPLES = Path(__file__).parent.parent / "examples" / "gpu"
CUDA_EXAMPLES = sorted(path.stem for path in EXAMPLES.glob("*.py") if "@cuda.kernel" in path.read_text())
needs_cuda = pytest.mark.skipif(PTXAS is None, reason="needs the CUDA toolkit")
pytestmark = pytest.mark.usefixtures("own_cache")


def get(memory, index):
    return native.load(native.offset(memory, index))


def put(memory, index, value):
    native.store(native.offset(memory, index), value)


def ints(count):
    return array.array("q", [0] * count)


def floats(count):
    return array.array("d", [0] * count)


@pytest.mark.parametrize("name", CUDA_EXAMPLES)
def test_examples(name, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    launched = []
    monkeypatch.setattr(cuda, "device_alloc", native.stack_alloc)
    monkeypatch.setattr(cuda, "launch", lambda *arguments: launched.append(check(*arguments)))
    importlib.import_module(name).main()
    assert set(launched) == {None}


def test_places_in_three_dimensions():
    def along(axis):
        return (
            cuda.thread_id(axis) + 10 * cuda.block_id(axis) + 100 * cuda.block_dim(axis) + cuda.grid_dim(axis)
        )

    def kernel(out):
        x, y, z = cuda.global_id(), cuda.global_id("y"), cuda.global_id(axis="z")
        out[z, y, x] = along("x") + 1000 * along("y") + 10**6 * along("z") + cuda.shfl_xor(x * y + z, 5)

    check(kernel, (2, 3, 2), (5, 4, 3), np.zeros((6, 12, 10), np.int64))


def test_every_kind_of_argument():
    def kernel(
        out, nothing, flag, small, large, word, real, scalar, pair, inner, buffer, view, mutable, text
    ):
        out[0] = (nothing is None) + flag + small + large % 1000 + word % 999 + real + scalar * 3
        out[1] = pair[0] * pair[1][0] + len(pair[1][1]) + get(inner, -1) + text[-1]
        buffer[-1], view[0], mutable[1] = len(buffer), view.shape[0] / 3, sum(buffer)

    inner = native.offset(pointer(i8, [5, 6, 7], mutable=False), 2)
    numbers = None, True, -7, -(2**62), 2**64 - 1, 0.5, np.float32(0.1), (3, (1.5, floats(2))), inner
    buffers = array.array("H", [1, 2, 3]), memoryview(array.array("f", [0, 0])), bytearray(2), b"ab"
    check(kernel, 1, 1, floats(2), *numbers, *buffers)


def test_strided_arrays_and_rows():
    def kernel(out, source):
        i = cuda.thread_id()
        row = source[i]
        for j, item in enumerate(row):
            out[j][i] = item * source[-1, -j] + source.size + source.ndim + row.shape[0]

    source = np.arange(48, dtype=np.int16).reshape(6, 8)[::-2, 1::3]
    source.flags.writeable = False
    check(kernel, 1, 3, np.zeros((3, 3), np.float32).T, source)


def test_float32_arithmetic_stays_float32():
    def dot(out, a, b):
        total = 0.0
        for k in range(cuda.thread_id()):
            total += np.sqrt(a[k]) * b[k] * 0.1
        out[cuda.thread_id()] = total

    arguments = np.zeros(9, np.float32), *np.random.default_rng(1).random((2, 8), np.float32)
    check(dot, 1, 9, *arguments)
    assert b"f64" not in compiled("ptx", dot, *arguments).content


@pytest.mark.parametrize("warp", [32, 64])
def test_shuffles_in_partial_warps_and_after_exits(warp):
    def kernel(out, reals, singles):
        i = cuda.global_id()
        if i % 7 == 3:
            return
        out[i, 0], out[i, 1] = cuda.shfl_down(i << 40, 3), cuda.shfl_up(-i, 5 - i % 9)
        out[i, 2], out[i, 3] = cuda.shfl_xor(i % 3 == 0, 33), cuda.shfl(i, -i)
        if i % 2:
            a, b = cuda.shfl_down((i, i / 3), 1)
        else:
            a, b = cuda.shfl_up((-i, i / 5), 1)
        out[i, 4] = a + (cuda.shfl_xor(-i & 2**64 - 1, 1) >> 60)
        reals[i] = (
            b + cuda.shfl_xor(singles[i] if i % 4 else 0.1, 2) * 3 + cuda.shfl_up(i if i % 5 else 0.5, 1)
        )

    singles = np.linspace(0, 1, 150, dtype=np.float32)
    check(kernel, 2, 75, np.zeros((150, 5), np.int64), floats(150), singles, warp=warp)


def test_barriers_leave_out_threads_that_have_returned():
    def kernel(out):
        cells, i = cuda.shared[i32, 40](), cuda.thread_id()
        for turn in range(i % 5):
            put(cells, i, get(cells, i) + turn + i)
            if i % 2:
                cuda.syncthreads()
            else:
                cuda.syncthreads()
            out[cuda.global_id()] += get(cells, (i + 1) % 40)
            cuda.syncthreads()

    check(kernel, 2, 40, ints(80))


def test_different_barriers_are_an_error():
    def kernel():
        if cuda.thread_id() % 2:
            cuda.syncwarp()
        else:
            cuda.syncthreads()

    assert check(kernel, 1, 40)["error"] == "RuntimeError"


def test_each_request_gets_new_zeroed_memory():
    def block_total(value):
        total = cuda.shared[int, 1]()
        atomic.fetch_add(total, value)
        cuda.syncthreads()
        return native.load(total)

    def counted(value):
        cells = cuda.local[u16, 5]()
        put(cells, value % 5, get(cells, value % 5) + value)
        return cells

    def kernel(out):
        i = cuda.global_id()
        first, second = counted(i), counted(2 * i)
        out[i] = block_total(i) * block_total(1)
        for turn in range(3):
            first, second = second, first
            out[i] += get(first, turn) + get(counted(turn), turn) + (first == second) + (first != second)

    check(kernel, 3, 6, ints(18))


def test_a_spinning_thread_lets_the_others_run():
    def kernel(out):
        turn, i = cuda.shared[int, 1](), cuda.thread_id()
        cuda.syncthreads()
        while atomic.load(turn) != 3 - i:
            pass
        out[i] = atomic.fetch_add(turn, 1)

    check(kernel, 1, 4, ints(4))


@pytest.mark.parametrize("element", [i8, u16, i32, u64])
def test_atomics_on_ints(element):
    def kernel(cells, out):
        i = cuda.global_id()
        total = (
            atomic.fetch_add(cells, i * 2**29 + 77) % 99 + atomic.fetch_sub(cells, i, order="relaxed") % 99
        )
        total += atomic.fetch_xor(native.offset(cells, 1), -i, "acquire") % 7
        total += atomic.fetch_or(native.offset(cells, 2), 1 << i, "release") % 7
        total += atomic.fetch_and(native.offset(cells, 2), ~4, "acq_rel") % 7
        total += atomic.exchange(native.offset(cells, 3), -i) % 11
        found, is_swapped = atomic.compare_exchange(native.offset(cells, 4), i // 2, i)
        atomic.fence()
        atomic.store(native.offset(cells, 5), atomic.load(native.offset(cells, 4)) + 1)
        out[i] = total + found + is_swapped

    check(kernel, 2, 5, pointer(element, range(6)), ints(10))


@pytest.mark.parametrize("element", [f32, float])
def test_atomics_on_floats(element):
    def kernel(cells, singles):
        i = cuda.global_id()
        atomic.fetch_add(cells, i / 7)
        atomic.fetch_sub(native.offset(cells, 1), singles[i])
        singles[i] = atomic.exchange(native.offset(cells, 2), i / 3)
        atomic.compare_exchange(native.offset(cells, 3), 0, i + 0.1)

    check(kernel, 2, 5, pointer(element, [0.1, 0.2, 0.3, -0.0]), np.linspace(0, 1, 10, dtype=np.float32))


def test_atomics_have_fences_only_where_their_order_can_be_seen():
    def counts(cells):
        atomic.fetch_add(cells, 1)

    def takes_a_ticket(cells):
        put(cells, atomic.fetch_add(cells, 1), 7)

    def ordered(kernel):
        return re.findall(
            rb"fence\.\w+|atom\.global\.add", compiled("ptx", kernel, pointer(int, [1])).content
        )

    assert ordered(counts) == [b"atom.global.add"]
    assert ordered(takes_a_ticket) == [b"fence.sc", b"atom.global.add", b"fence.acq_rel"]


def test_casts():
    def kernel(words, out):
        i = cuda.thread_id()
        put(native.cast[u8](words), i, native.sizeof[f32]() + i)
        out[i] = native.load(native.cast[i32](native.offset(words, i // 8)))

    check(kernel, 1, 16, pointer(int, [-1, 2**40]), ints(16))


def test_ints_that_need_128_bits_for_a_moment():
    def kernel(out, reals, seed, modulus):
        i = cuda.thread_id()
        state = seed
        for _ in range(i):
            state = (state * 6364136223846793005 + 1442695040888963407) & (2**64 - 1)
        value = state % modulus
        out[i] = value * (value + i) % modulus
        reals[i] = state / 2**64 + state / (modulus + i) + (value < 2.0**60) + (float(value) == value)

    check(kernel, 1, 20, ints(20), floats(20), 2**63 + 5, 2**61 - 1)


def test_an_int_past_64_bits_is_a_failure_or_wraps():
    def kernel(out, n):
        power = 1
        for _ in range(cuda.thread_id()):
            power *= n
        out[cuda.thread_id()] = power % 1000

    out = ints(50)
    site = run(kernel, 1, 50, out, 3)
    assert (site["error"], site["retry"], site["thread"]) == ("OverflowError", True, 40)
    assert site["line"] == kernel.__code__.co_firstlineno + 3
    assert run(kernel, 1, 50, out, 3, unsafe="1") is None
    assert list(out) == [((3**i + 2**63) % 2**64 - 2**63) % 1000 for i in range(50)]
    assert json.loads(compiled("device-ir", kernel, out, 3, unsafe="1").facts)["sites"] == []


def test_a_complex_power_is_left_to_the_emulation():
    def kernel(out, x):
        out[0] = abs(x**0.5)

    assert run(kernel, 1, 1, floats(1), -4.0)["retry"]


def failing(which, x, cells, small, constant, items):
    if which == 0:
        put(cells, 2, 1)
    elif which == 1:
        put(cells, 0, 256)
    elif which == 2:
        put(cells, 0, x)
    elif which == 3:
        put(constant, 0, 1)
    elif which == 4:
        small[-3] = 1
    elif which == 5:
        small[0] = 128
    elif which == 6:
        items[0, 2] = 1
    elif which == 7:
        items[0, 0] = x * math.inf
    elif which == 8:
        items[0, 0] = int(x / x if x else math.inf)
    elif which == 9:
        items[0, 0] = 1 // (which - 9 + get(cells, 0))
    elif which == 10:
        items[0, 0] = math.log(x)
    elif which == 11:
        items[0, 0] = math.exp(x + 1000)
    elif which == 12:
        assert x > 0, "not positive"
    elif which == 13:
        raise KeyError(f"{x} is missing")
    elif which == 14:
        items[0, 0] = 1.5 % x
    elif which == 15:
        items[0, 0] = items[0, 1] + 2**40
    elif which == 16:
        items[0, 0] = (x + 1e200) ** 2
    elif which == 17:
        native.cast[i32](native.offset(cells, 1))
    cuda.syncthreads()


def test_failures_have_the_emulations_class_and_line(tmp_path):
    # Here pytest has rewritten its `assert`.
    kernel = load(tmp_path / "failing.py", [*map(inspect.getsource, (get, put, failing)), "kernel = failing"])
    arguments = 0.0, pointer(u8, [0, 0]), array.array("b", [0, 0]), pointer(u8, [0], mutable=False)
    arguments += (np.zeros((1, 2), np.int32),)
    assert check(kernel, 1, 2, 18, *arguments) is None
    sites = [assert_as_emulated(kernel, 1, 2, which, *arguments) for which in range(18)]
    assert None not in sites
    assert sites[12]["message"] == "not positive"


def test_math():
    def kernel(out, xs):
        i = cuda.thread_id()
        x = xs[i]
        out[i, 0] = math.sin(x) + math.exp(x) + math.atan2(x, 2) + math.log(abs(x), 3) + math.erf(x)
        out[i, 1] = math.sqrt(abs(x)) + x**2 + abs(x) ** 0.3 + math.hypot(x, i) + math.fmod(x, 0.7)
        out[i, 2] = x // 0.3 + x % -0.7 + round(x) + math.floor(x) + math.ceil(x) + math.trunc(x) + 2**i
        out[i, 3] = min(x, i, 2) + max(x, 0.5) + math.copysign(i, x) + math.isnan(x) + divmod(i, 3)[1]

    check(kernel, 1, 12, np.zeros((12, 4)), array.array("d", [(i - 5.5) * 0.77 for i in range(12)]))


def test_whole_roots_of_ints_that_might_be_wide():
    def kernel(out, given):
        i = cuda.thread_id()
        n = given[i]
        out[i, 0], out[i, 1], out[i, 2] = math.isqrt(8 * n + 1), math.isqrt(n * n - 1), math.isqrt(n * n)
        out[i, 3] = math.isqrt(out[i, 0])

    given = [1, 99, 2**26 + 1, 2**31 + 1, 3**19, math.isqrt(2**63)]
    assert check(kernel, 1, len(given), np.zeros((len(given), 4), np.int64), array.array("q", given)) is None
    out = np.zeros((1, 4), np.int64)
    assert run(kernel, 1, 1, out, array.array("q", [2**40]))["retry"]
    assert run(kernel, 1, 1, out, array.array("q", [-1]))["error"] == "ValueError"


def test_only_loops_that_may_wait_look_for_failures():
    def at_barrier(out):
        done = cuda.shared[int, 1]()
        while not native.load(done):
            if cuda.thread_id() == 0:
                out[1] = 1
                native.store(done, 1)
            cuda.syncthreads()

    def for_lock(out):
        lock = cuda.shared[int, 1]()
        while atomic.exchange(lock, 1):
            pass
        out[1] += 1
        atomic.store(lock, 0)

    def counted(out):
        for i in range(len(out)):
            out[1] = i
            cuda.syncthreads()

    for kernel in at_barrier, for_lock, counted:
        ptx = compiled("ptx", kernel, ints(2)).content
        assert (b"ld.volatile" in ptx) == (kernel is not counted)
        assert PTXAS is None or "registers" in assemble(ptx, "sm_75")


def test_builtins_on_scalars_and_generator_expressions():
    def kernel(out, singles, limit):
        i = cuda.thread_id()
        out[i, 0] = sum(singles[k] * k for k in range(i + limit)) + any(item > 0.6 for item in singles)
        out[i, 1] = divmod(singles[i], 0.3)[1] + pow(singles[i], 2) + max(singles) + round(singles[i] * 9)
        out[i, 2] = float(singles[i]) / 3 if i else float("nan")

    arguments = np.zeros((4, 3)), np.linspace(0, 1, 4, dtype=np.float32)
    check(kernel, 1, 4, *arguments, 0)
    assert check(kernel, 1, 4, *arguments, 2)["error"] == "IndexError"


def test_functions_as_arguments_and_captures():
    table = np.arange(8.0)

    def looked_up(i):
        return table[i]

    def twice(function, value):
        return function(value) + function(value + 1)

    def kernel(out):
        out[cuda.thread_id()] = twice(looked_up, cuda.thread_id()) + sum(
            k * k for k in range(cuda.thread_id())
        )

    check(kernel, 1, 7, floats(7))


def saxpy(n, a, x, y):
    i = cuda.global_id()
    if i < n:
        put(y, i, a * get(x, i) + get(y, i))


SAXPY = saxpy, 3, 2.0, pointer(float, [1, 2, 3]), pointer(float, [4, 5, 6])


def test_facts_and_the_checks_that_ranges_remove():
    facts = json.loads(compiled("device-ir", *SAXPY).facts)
    assert [(each["reads"], each["writes"]) for each in facts["arguments"][2:]] == [
        (True, False),
        (True, True),
    ]
    assert {site["error"] for site in facts["sites"]} == {"IndexError"}
    assert not facts["waits"]


def test_floats_are_contracted_only_with_fastmath():
    exact, fast = (compiled("ptx", *SAXPY, fastmath=flag).content.decode() for flag in "01")
    # ptxas may fuse a `mul` and an `add` that name no rounding.
    assert re.findall(r"\b(?:fma|mul|add)[.a-z]*\.f64", exact) == ["mul.rn.f64", "add.rn.f64"]
    assert "fma.rn.f64" in fast
    assert "ld.global" in exact


def test_architectures(monkeypatch):
    monkeypatch.delenv("HASTEN_CUDA_ARCH", raising=False)
    monkeypatch.setenv("PPY_CUDA_ARCH", "sm_70")
    assert b".target sm_70" in compiled("ptx", *SAXPY).content
    monkeypatch.setenv("HASTEN_CUDA_ARCH", "sm_90")
    ptx = compiled("ptx", *SAXPY).content
    assert b".target sm_90" in ptx
    assert PTXAS is None or "registers" in assemble(ptx, "sm_90")
    assert b"ptx_kernel void @saxpy" in compiled("nvvm-ir", *SAXPY).content
    for wrong in "sm_60", "sm_71", "volta":
        with pytest.raises(Refused, match=f"`{wrong}` is not a CUDA architecture"):
            compiled("ptx", *SAXPY, arch=wrong)


def test_libdevice_is_needed_only_for_its_functions(monkeypatch, tmp_path):
    def kernel(out):
        out[0] = math.tanh(out[0])

    (tmp_path / "broken.bc").write_text("no bitcode")
    for name in "missing.bc", "broken.bc":
        monkeypatch.setenv("HASTEN_LIBDEVICE", str(tmp_path / name))
        assert b".entry saxpy" in compiled("ptx", *SAXPY).content
        with pytest.raises(Refused, match=f"`tanh` needs CUDA's libdevice, but .*{name} cannot be read"):
            compiled("ptx", kernel, floats(1))


def factorial(n):
    return n * factorial(n - 1) if n else 1  # recurse


def recurses(out):
    out[0] = factorial(out[0])


def makes_a_list(out):
    items = [out[0], 2]  # list
    items.append(3)
    out[0] = items[out[1]]


def prints(out):
    print(out[0])  # print


def makes_text(out):
    out[0] = len(str(out[0]))  # strings


def catches(out):
    try:  # catch
        out[0] = 1 // out[1]
    except ZeroDivisionError:
        out[0] = 0


def shares_in_a_loop(out):
    for i in range(out[0]):
        out[i] = native.load(cuda.shared[int, 1]())  # before the loop


def keeps_local_memory(out):
    previous = cuda.local[int, 1]()
    for i in range(out[0]):
        current = cuda.local[int, 1]()  # outlives
        native.store(current, i)
        out[i], previous = native.load(previous), current


def sizes_at_run_time(out):
    cuda.shared[int, out[0]]()  # constant int


def subscripts_a_pointer(out):
    out[0] = cuda.local[int, 1]()[0]  # no subscripts


def has_local_atomics(out):
    out[0] = atomic.fetch_add(cuda.local[int, 1](), 1)  # no atomics on local


def shares_too_much(out):  # bytes of shared memory
    out[0] = native.load(cuda.shared[int, 7000]())


REFUSED = [
    recurses, makes_a_list, prints, makes_text, catches, shares_in_a_loop, keeps_local_memory,
    sizes_at_run_time, subscripts_a_pointer, has_local_atomics, shares_too_much,
]  # fmt: skip


@pytest.mark.parametrize("kernel", REFUSED)
def test_refusals_name_the_line_and_the_cause(kernel):
    with pytest.raises(Refused) as caught:
        compiled("ptx", kernel, ints(2))
    file, line, cause = str(caught.value).splitlines()[0].split(":", 2)
    assert file == __file__
    assert Path(file).read_text().splitlines()[int(line) - 1].rpartition("# ")[2] in cause


@needs_cuda
def test_a_file_is_compiled_from_its_annotations(tmp_path):
    (tmp_path / "kernels.py").write_text(
        "from hasten import Buffer, Tensor, cuda, f32, i32, native\n"
        "@cuda.kernel(unsafe=True)\n"
        "def _größe(n: i32, x: native.const_ptr[f32], y: Buffer[float], z: Tensor[f32, ('n', 'm')]):\n"
        "    y[n] = native.load(x) + z[n, 1]\n"
        "@cuda.kernel\n"
        "def sin(pair: tuple[int, float], y: Buffer[float]):\n"
        "    y[pair[0]] = pair[1]\n"
        "raise SystemExit\n"
    )
    made = Compiled("gpu", "ptx", str(tmp_path / "kernels.py"), arch="sm_75")
    assert assemble(made.content).count("Compiling entry function") == 2
    first, second = json.loads(made.facts)
    forms = ["int32", "ptr[float32,const]", "buffer[float64]", "array[float32,2]"]
    assert [each["form"] for each in first["arguments"]] == forms
    assert (len(first["sites"]), len(second["sites"])) == (0, 1)
