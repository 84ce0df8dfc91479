"""`emit cuda` and `emit hip`. No GPU runs the source: the host's compiler does, against a shim."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT
from test_c_backend import FORMATTER, STRICT, execute, succeed

PROGRAMS = ROOT / "tests" / "programs" / "gpu_source"
EXAMPLES = ROOT / "examples" / "gpu"
WITH_KERNELS = sorted(path for path in EXAMPLES.glob("*.py") if ".kernel" in path.read_text())
ALL_PROGRAMS = [*WITH_KERNELS, PROGRAMS / "thread_kernels.py", PROGRAMS / "tile_kernels.py"]
NVCC = shutil.which("nvcc", path=os.environ["PATH"] + os.pathsep + "/usr/local/cuda/bin")
# For each kind: what compiles it, with any warning an error.
COMPILERS = {
    "cuda": [NVCC, "-Werror", "all-warnings", "-Xcompiler", ",".join(STRICT)],
    "hip": [shutil.which("hipcc"), "--offload-arch=gfx90a", *STRICT],
}
SUFFIXES = {"cuda": ".cu", "hip": ".hip"}
SCALE = """
    from hasten import cuda, native

    __import__("os").abort()

    @cuda.device
    def twice(value: float) -> float:
        while value < 1.0:
            value += value
        return value

    @cuda.kernel
    def scale(n: int, factor: float, x: native.const_ptr[float], y: native.ptr[float]) -> None:
        i = cuda.global_id()
        if i < n:
            native.store(native.offset(y, i), factor * twice(native.load(native.offset(x, i))) + 1.0)
"""


def emit(sandbox, kind, program, *flags):
    return succeed(sandbox.hasten("emit", kind, program, *flags))


def run_on_shim(sandbox, kind, program, *flags):
    """Asserts that each of the program's kernels is launched, and does what the emulation does."""
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    text = re.sub(r"(kernels::\w+)<<<(.*?)>>>", r"shim::launch(\1, \2)", emit(sandbox, kind, program, *flags))
    source, library = sandbox.write("out.cpp", text.encode()), sandbox.directory / "out.so"
    options = [
        "-ffp-contract=off",
        "-fsanitize=undefined",
        "-fsanitize-undefined-trap-on-error",
        "-shared",
        "-fPIC",
    ]
    succeed(
        execute(
            "g++", *STRICT, "-Wno-unknown-pragmas", *options, "-I", PROGRAMS / "shim", source, "-o", library
        )
    )
    environment = {"HASTEN_IMPORT": "python", "PYTHONDONTWRITEBYTECODE": "1"}
    output = succeed(sandbox.python(PROGRAMS / "compare.py", program, library, kind, *flags, env=environment))
    assert set(re.findall(r"^compared (\w+)", output, re.M)) == set(
        re.findall(r"\.kernel\ndef (\w+)", program.read_text())
    )


def compile_for_gpu(sandbox, kind, text, *flags):
    if not COMPILERS[kind][0]:
        pytest.skip("needs nvcc" if kind == "cuda" else "needs hipcc")
    source = sandbox.write("out" + SUFFIXES[kind], text.encode())
    succeed(execute(*COMPILERS[kind], *flags, source, "-o", sandbox.directory / "compiled"))
    return sandbox.directory / "compiled"


def name_of(value):
    return value.stem if isinstance(value, Path) else None


@pytest.mark.parametrize(
    ("kind", "program"),
    [
        pytest.param(
            kind, program, marks=[] if kind == "cuda" and program.parent == PROGRAMS else [pytest.mark.long]
        )
        for kind in COMPILERS
        for program in ALL_PROGRAMS
    ],
    ids=name_of,
)
def test_the_source_does_what_the_emulation_does(sandbox, kind, program):
    run_on_shim(sandbox, kind, program)


@pytest.mark.long
@pytest.mark.parametrize("program", WITH_KERNELS, ids=name_of)
def test_so_does_source_without_guards(sandbox, program):
    run_on_shim(sandbox, "cuda", program, "--unsafe")


def test_a_warp_of_hip_has_64_lanes(sandbox):
    run_on_shim(sandbox, "hip", EXAMPLES / "reductions.py", "--unsafe")


@pytest.mark.long
@pytest.mark.parametrize("program", ALL_PROGRAMS, ids=name_of)
@pytest.mark.parametrize("flags", [[], ["--unsafe"]], ids=["guarded", "unsafe"])
@pytest.mark.parametrize("kind", COMPILERS)
def test_the_makers_compiler_has_no_warning(sandbox, kind, flags, program):
    assert compile_for_gpu(sandbox, kind, emit(sandbox, kind, program, *flags), "-c").stat().st_size > 0


@pytest.mark.parametrize(
    ("kind", "flags", "fused"),
    [
        ("cuda", ["-ptx"], "fma.rn.f64"),
        ("hip", ["-S", "--cuda-device-only", "-Wno-unused-command-line-argument"], "v_fma"),
    ],
)
def test_only_fastmath_fuses_a_product_with_a_sum(sandbox, kind, flags, fused):
    for decorator, is_fused in ("@cuda.kernel", False), ("@cuda.kernel(fastmath=True)", True):
        text = emit(sandbox, kind, sandbox.write("main.py", SCALE.replace("@cuda.kernel", decorator)))
        assert (fused in compile_for_gpu(sandbox, kind, text, *flags).read_text()) == is_fused


def test_the_source_reads_like_the_python(sandbox):
    text = emit(sandbox, "cuda", sandbox.write("main.py", SCALE), "--unsafe")
    assert "__global__ void scale(int64_t n, double factor, const double* x, double* y) {" in text
    assert " = __dmul_rn(factor, twice(x[i])) + 1.0;" in text
    assert "while (value < 1.0) {" in text
    assert 'extern "C" cudaError_t launch_scale(dim3 grid, dim3 block, int64_t n,' in text
    assert not re.search("goto|shuffle|hasten_fail", text)


def test_kernels_share_a_device_function(sandbox):
    second = SCALE[SCALE.index("    @cuda.kernel") :].replace("def scale", "def again")
    text = emit(sandbox, "hip", sandbox.write("main.py", SCALE + second))
    assert re.findall(r"(?:__device__ double|__global__ void) (\w+)", text) == ["twice", "scale", "again"]


def test_the_name_of_a_file_stays_text(sandbox):
    text = emit(sandbox, "cuda", sandbox.write('a"b*\\.py', SCALE))
    assert '"a\\"b*\\\\.py:15: IndexError' in text


@pytest.mark.parametrize(
    ("kind", "suffix", "text"),
    [
        ("cuda", ".cu", "cuda_runtime.h"),
        ("hip", ".hip", "hip_runtime.h"),
        ("ptx", ".ptx", ".entry scale"),
        ("nvvm-ir", ".nvvm.ll", "nvptx64"),
    ],
)
def test_a_directory_gives_a_file_for_each_module_with_kernels(sandbox, kind, suffix, text):
    sandbox.write("app/inner/scaling.py", SCALE)
    sandbox.write("app/plain.py", "print(1)\n")
    sandbox.write("app/broken.py", "def (\n")
    result = sandbox.hasten("emit", kind, "app", "-o", "out")
    assert (result.status, "SyntaxError" in result.stderr) == (1, True)
    (written,) = (path for path in (sandbox.directory / "out").rglob("*") if path.is_file())
    assert written == sandbox.directory / "out" / "inner" / f"scaling{suffix}"
    assert text in written.read_text()


@pytest.mark.skipif(not FORMATTER, reason="needs clang-format")
def test_format(sandbox):
    sandbox.write(".clang-format", "IndentWidth: 3\n")
    text = emit(sandbox, "cuda", sandbox.write("main.py", SCALE), "--format")
    assert "\n   HastenLaunch launch;" in text
    assert "<<<grid, block>>>" in text


def test_the_stages_of_inspect(sandbox):
    sandbox.write("main.py", SCALE)
    assert "; kernel scale" in succeed(sandbox.hasten("inspect", "main.py", "--stage", "gpu"))
    sandbox.write(
        "curve.py", "from hasten import xla\n@xla.jit\ndef curve(x: float) -> float:\n    return x * x\n"
    )
    text = succeed(sandbox.hasten("inspect", "curve.py", "--stage", "stablehlo"))
    assert "stablehlo.multiply" in text
    assert text == emit(sandbox, "stablehlo", "curve.py")


def test_remarks_say_which_kernels_compile(sandbox):
    sandbox.write(
        "main.py",
        """
        from hasten import cuda, native

        @cuda.kernel
        def good(out: native.ptr[int]) -> None:
            native.store(out, 1)

        @cuda.kernel
        def bad(out: native.ptr[int]) -> None:
            native.store(out, 1)
            print("done")
        """,
    )
    text = succeed(sandbox.hasten("check", "--remarks", "main.py"))
    assert re.search(r"remark\[R3005\]: GPU kernel emitted for `good`", text)
    assert re.search(r"main.py:10:1: warning\[W2008\]: `bad` is not compiled for a GPU: ", text)
    assert "W2008" not in succeed(sandbox.hasten("check", "main.py"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cuda plain.py", "plain.py has no GPU kernel"),
        ("stablehlo main.py", "main.py has no function for XLA"),
        ("hip main.py --standalone", "`--standalone` has no effect"),
        ("cuda main.py --target aarch64-linux-gnu", "`--target` has no effect"),
        ("ptx main.py --format", "`--format` has no effect"),
        ("cuda main.py -O1", "`--opt-level` has no effect"),
        ("cuda main.py -o main.py", "would overwrite"),
        ("cuda untyped.py", "untyped.py:"),
    ],
)
def test_refusals(sandbox, words, message):
    sandbox.write("main.py", SCALE)
    sandbox.write("plain.py", "print(1)\n")
    sandbox.write("untyped.py", SCALE.replace("n: int", "n"))
    result = sandbox.hasten("emit", *words.split())
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr
