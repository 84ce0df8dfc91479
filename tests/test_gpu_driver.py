"""Launching through NVIDIA's driver API, against the mock in tests/gpu. None of this uses a real GPU."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT
from test_gpu_launch import ARGUMENTS, FAILURE, FILL, OVERFLOW, against_emulation, program_of

SOURCES = ROOT / "tests" / "gpu"
COMPILER = shutil.which("clang++-22") or shutil.which("g++") or shutil.which("clang++")
IMPORT = f"""
    sys.path.append({str(SOURCES)!r}); import mock_cuda as mock"""

pytestmark = pytest.mark.skipif(not COMPILER, reason="there is no C++ compiler")


def cuda_header():
    nvcc = shutil.which("nvcc")
    roots = [Path(nvcc).resolve().parents[1]] if nvcc else []
    return next(
        (file for root in [*roots, Path("/usr/local/cuda")] if (file := root / "include/cuda.h").exists()),
        None,
    )


def dlpack_header():
    for package, name in ("pyarrow", "include/arrow/c/dlpack_abi.h"), ("torch", "include/ATen/dlpack.h"):
        if (spec := importlib.util.find_spec(package)) and (file := Path(spec.origin).parent / name).exists():
            return file


def compile_cpp(name, header, *flags):
    chosen = [f'-DHEADER="{header}"'] if header else []
    subprocess.run(
        [COMPILER, "-std=c++20", f"-I{ROOT}", f"-I{ROOT}/src", *chosen, SOURCES / name, *flags], check=True
    )


@pytest.mark.parametrize(("find", "flags"), [(cuda_header, []), (dlpack_header, ["-DDLPACK"])])
def test_our_declarations_are_the_official_ones(find, flags):
    compile_cpp(
        "declarations.cpp", find() or pytest.skip("the header is not installed"), "-fsyntax-only", *flags
    )


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "libcuda.so.1"
    compile_cpp("mock_cuda.cpp", cuda_header(), "-shared", "-fPIC", "-o", library, "-ldl")
    return {"HASTEN_LIBCUDA": library}


@pytest.fixture
def run(sandbox, driver):
    """The program makes its own assertions. This gives the lines of stderr."""

    def run(body, **env):
        result = sandbox.application(program_of(IMPORT + body), env=driver | env)
        assert result.status == 0, result.stderr
        return result.stderr.replace(f"{sandbox.directory}/", "").splitlines()

    return run


def test_doctor_shows_the_devices(sandbox, driver):
    shown = sandbox.hasten("doctor", env=driver | {"HASTEN_LIBDEVICE": "/nonexistent.bc"}).stdout
    for row in (
        "driver for CUDA 13.1 at",
        "0: Mock 0, sm_90, 1 GiB",
        "1: Mock 1, sm_86",
        "missing at /nonexistent.bc",
    ):
        assert row in shown
    shown = sandbox.hasten("doctor", env=driver | {"MOCK_HAS_NO_DEVICE": "1"}).stdout
    assert "cuInit failed with CUDA_ERROR_NO_DEVICE (mocked)" in shown
    assert (
        "is too old, and has no cuInit"
        in sandbox.hasten("doctor", env={"HASTEN_LIBCUDA": "libm.so.6"}).stdout
    )


def test_arguments_failures_and_overflow_are_as_in_the_emulation(sandbox, driver):
    lines = against_emulation(sandbox, IMPORT + ARGUMENTS + FAILURE + OVERFLOW, driver)
    assert lines[:6] == ["gather gpu", "add gpu", "shift gpu", "divide gpu", "divide gpu", "square gpu"]
    assert "64 bits" in lines[6] and lines[7:] == ["square python"]


def test_only_what_is_used_goes_up_and_what_is_written_comes_back(run):
    body = """
    @cuda.kernel
    def copy(to, source, unused):
        to[cuda.thread_id()] = source[cuda.thread_id()]

    whole = np.arange(100.0)
    cuda.launch(copy, 1, 10, whole[:10], whole[50:70], whole)
    assert mock.traffic() == (240, 80) and whole[9] == 59
    allocations = mock.get("allocations")
    cuda.launch(copy, 1, 10, whole[:30], whole[20:50], whole)
    assert mock.traffic() == (400, 240) and whole[9] == 29 and mock.get("allocations") == allocations
    """
    assert run(body) == []


INCREMENT = """
    @cuda.kernel
    def increment(p: native.ptr[float]):
        item = native.offset(p, cuda.global_id())
        native.store(item, native.load(item) + 1)
"""


def test_device_memory_moves_only_when_it_has_to(run):
    body = (
        INCREMENT
        + """
    import pickle
    p = cuda.device_alloc[float](10)
    for _ in range(3):
        cuda.launch(increment, 1, 10, p)
    assert mock.traffic() == (0, 0)
    assert [native.load(native.offset(p, i)) for i in range(10)] == [3] * 10 and mock.traffic() == (0, 80)
    cuda.launch(increment, 1, 5, native.offset(p, 5))
    assert mock.traffic() == (0, 0)
    native.store(p, 7)
    cuda.launch(increment, 1, 10, p)
    assert mock.traffic() == (80, 80) and atomic.fetch_add(p, 1) == 8

    view = np.frombuffer(p.memory)
    for value in 20, 30:
        view[1] = value
        cuda.launch(increment, 1, 10, p)
        assert view[1] == value + 1
    view[1] = 40
    del view
    for module in cuda, hip, cuda:
        module.launch(increment, 1, 10, p)
    copy = pickle.loads(pickle.dumps(p))
    assert [native.load(native.offset(copy, i)) for i in (0, 1, 2, 9)] == [14, 43, 9, 10]

    allocated = mock.get("allocated")
    del p
    assert mock.get("allocated") == allocated - 80
    cuda.launch(increment, 0, 1, cuda.device_alloc[float](0))
    attempt(increment, 1, 1, cuda.device_alloc[float](0)), ran(increment)
    """
    )
    assert run(body, HASTEN_QUIET="1") == ["increment gpu"]


def test_compiled_host_code_sees_what_a_kernel_wrote(sandbox, driver):
    body = (
        IMPORT
        + INCREMENT
        + """
    def alternate(p: native.ptr[float], turns: int) -> float:
        total = 0.0
        for turn in range(turns):
            for i in range(8):
                native.store(native.offset(p, i), native.load(native.offset(p, i)) * 2 + turn)
            cuda.launch(increment, 2, 4, p)
            total += native.load(native.offset(p, 7))
        return total

    p = cuda.device_alloc[float](8)
    for _ in range(2):
        cuda.launch(increment, 2, 4, p)
        print(alternate(p, 5), native.load(p)), ran(increment)
    """
    )
    expected = sandbox.application(program_of(body), env=driver | {"HASTEN_IMPORT": "python"})
    actual = sandbox.run(program_of(body), "--compile-all", env=driver)
    assert (actual.stdout, actual.stderr) == (expected.stdout, "increment gpu\n" * 2)
    assert actual.function("alternate")["status"] != "python" and actual.native_entries > 0


@pytest.mark.parametrize("protocol", ["ByInterface", "ByDlpack"])
def test_tensors_are_not_copied(run, protocol):
    body = (
        FILL
        + INCREMENT
        + f"""
    Tensor = mock.{protocol}
    memory = mock.Memory(np.zeros(8))
    cuda.launch(increment, 1, 7, Tensor(memory, lambda a: a[1:]))
    cuda.launch(fill, 1, 3, Tensor(memory, lambda a: a[::-3]), 5)
    assert list(memory.read()) == [0, 5, 1, 1, 5, 1, 1, 5] and mock.traffic() == (0, 0)
    for kernel, tensor, error in [
        (increment, Tensor(memory, read_only=True), TypeError),
        (increment, Tensor(memory, lambda a: a[::2]), TypeError),
        (increment, Tensor(memory, lambda a: a.view(np.int64)), TypeError),
        (increment, Tensor(memory, lambda a: a[:0]), IndexError),
    ]:
        np.testing.assert_raises(error, cuda.launch, kernel, 1, 1, tensor)

    @cuda.kernel
    def add(to, source):
        to[0] += native.load(source)

    other, p = mock.Memory(np.zeros(1), device=1), cuda.device_alloc[float](1)
    cuda.launch(increment, 1, 1, p)
    cuda.launch(add, 1, 1, Tensor(other), p)
    assert mock.get("device") == 1 and other.read()[0] == 1
    with np.testing.assert_raises_regex(ValueError, "on 1 and 0"):
        cuda.launch(add, 1, 1, Tensor(other), Tensor(memory))

    @cuda.kernel
    def chatty(first, second):
        first[1] = len(str([second[0]]))
        second[1] = second[0]

    hip.launch(increment, 1, 8, Tensor(memory)), ran(increment)
    cuda.launch(chatty, 1, 1, Tensor(memory), Tensor(memory, lambda a: a[1:])), ran(chatty)
    assert list(memory.read()) == [1, 17, 17, 2, 6, 2, 2, 6]

    @cuda.kernel
    def square(items):
        items[0] += 1
        items[1] = int(items[1]) * int(items[1]) >> 60

    memory = mock.Memory(np.array([0, 2**40]))
    cuda.launch(square, 1, 1, Tensor(memory)), ran(square)
    assert list(memory.read()) == [1, 2**20]
    """
    )
    assert run(body, HASTEN_QUIET="1") == ["increment cpu", "chatty python", "square python"]


def test_the_array_interface_is_waited_for_and_checked(run):
    body = (
        INCREMENT
        + """
    for stream in 2, 0x7F00:
        memory = mock.Memory(np.arange(4.0), stream=stream)
        cuda.launch(increment, 1, 4, mock.ByInterface(memory))
        assert list(memory.read()) == [1, 2, 3, 4]
    for key, value in dict(stream=0, mask=1, version=4, typestr=">f8", strides=(8, 8), shape=(-1,)).items():
        with np.testing.assert_raises(TypeError):
            cuda.launch(increment, 1, 4, mock.ByInterface(memory, **{key: value}))
    with np.testing.assert_raises_regex(gpu.CudaError, "CUDA_ERROR_INVALID_VALUE"):
        cuda.launch(increment, 1, 4, mock.ByInterface(memory, data=(4096, False)))
    """
    )
    causes = ["stream 0", "a mask", "past 3", "something other", "strides", "shape"]
    assert all(cause in note for cause, note in zip(causes, run(body), strict=True))


def test_the_drivers_errors_have_its_names(run):
    body = (
        INCREMENT
        + OVERFLOW.partition("    items, calls =")[0]
        + """
    def name_of_error(*words):
        with np.testing.assert_raises(gpu.CudaError) as caught:
            cuda.launch(*words)
        assert caught.exception.name in str(caught.exception) and mock.library.mockDepth() == 0
        return caught.exception.name

    assert name_of_error(increment, 1, 1, cuda.device_alloc[float](2**30)) == "CUDA_ERROR_OUT_OF_MEMORY"

    # With no room to save the memory, the launch cannot be repeated.
    p, calls = cuda.device_alloc[int](1), np.zeros(1, int)
    native.store(p, 2**31)
    cuda.launch(square, 1, 1, p, calls)
    mock.put("capacity", mock.get("allocated"))
    np.testing.assert_raises_regex(OverflowError, "64 bits", cuda.launch, square, 1, 1, p, calls)

    mock.put("fault", 1)
    assert name_of_error(increment, 1, 1, np.zeros(1)) == "CUDA_ERROR_ILLEGAL_ADDRESS"
    """
    )
    assert run(body) == []


def test_what_the_gpu_cannot_do_runs_on_the_cpu(run):
    body = (
        FILL
        + INCREMENT
        + """
    import os
    p = cuda.device_alloc[float](512)
    mock.put("threads", 256)
    for block in 256, 512, (1, 1, 65), 256:
        cuda.launch(increment, 1, block, p), ran(increment)
    assert native.load(p) == 68

    if os.fork() == 0:
        cuda.launch(increment, 1, 1, p), ran(increment)
        os._exit(native.load(p) != 69)
    assert os.wait()[1] == 0

    mock.put("rejects", 1)
    cuda.launch(fill, 1, 1, out := bytearray(1), 3), ran(fill)
    assert out[0] == 3
    """
    )
    lines = run(body)
    assert [line.split()[1] for line in lines if "because" not in line] == "gpu cpu cpu gpu cpu cpu".split()
    causes = ["only 256", "64 threads deep", "forked", "CUDA_ERROR_INVALID_PTX (mocked): ptxas: not today"]
    notes = [line for line in lines if "because" in line]
    assert all(cause in note for cause, note in zip(causes, notes, strict=True))


def test_threads_launch_at_once(run):
    body = (
        INCREMENT
        + """
    from concurrent.futures import ThreadPoolExecutor

    def work(_):
        p, host = cuda.device_alloc[float](4), np.zeros(4)
        for turn in range(100):
            cuda.launch(increment, 1, 4, p), cuda.launch(increment, 1, 4, host)
            assert native.load(p) == host[3] == turn + 1

    work(0)
    list(ThreadPoolExecutor(4).map(work, range(4))), ran(increment)
    """
    )
    assert run(body) == ["increment gpu"]


@pytest.mark.long
def test_gpu_check_takes_the_mock_for_a_gpu(sandbox, driver):
    sandbox.write("sitecustomize.py", "import mock_cuda")
    program = "from bench import gpu_check as g; g.SIZES_FOR_GPU = 1024, 32, 1; raise SystemExit(g.main())"
    search_path = f"{sandbox.directory}:{SOURCES}:{sandbox.environment['PYTHONPATH']}"
    result = sandbox.python("-c", program, cwd=ROOT, env=driver | {"PYTHONPATH": search_path, "PATH": ""})
    assert result.stdout.endswith("Everything passed on the GPU.\n"), result.stdout + result.stderr
    assert "skipped  CUDA C: there is no nvcc" in result.stdout
