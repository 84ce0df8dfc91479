"""The `tile` form, compiled and run on the processor, against its emulation."""

import math
import re
from pathlib import Path

import pytest

from harness import ROOT
from test_c_backend import execute, succeed
from test_gpu_source import NVCC

RUN_AND_LIST = """
    import runpy, sys
    from pathlib import Path
    from hasten import directives_of, tile

    sys.path.insert(0, str(Path(sys.argv[1]).parent))
    names = runpy.run_path(sys.argv[1], run_name="kernels")
    kernels = [each for each in names.values() if hasattr(each, "__code__") and directives_of(each)]
    launch, ran = tile.launch, set()

    def noted(kernel, programs, *arguments):
        launch(kernel, programs, *arguments)
        ran.add((kernel, tile.compiled(kernel)))

    tile.launch = noted
    names["main"]()
    assert kernels and ran == {(kernel, sys.argv[2] == "compiled") for kernel in kernels}, ran
"""


def outputs(sandbox, program):
    runner, quiet = sandbox.write("runner.py", RUN_AND_LIST), {"PYTHONDONTWRITEBYTECODE": "1"}
    compiled = succeed(sandbox.python(runner, program, "compiled", env=quiet))
    emulated = succeed(sandbox.python(runner, program, "emulated", env=quiet | {"HASTEN_IMPORT": "python"}))
    return compiled.splitlines(), emulated.splitlines()


def kernel_of(sandbox, body, decorator="@tile.kernel"):
    lines = "".join(f"    {line}\n" for line in body.split("; "))
    head = f"from hasten import cuda, native, tile\n{decorator}\ndef kernel(x: native.ptr[float], n: int):\n"
    return sandbox.write("main.py", head + lines)


@pytest.mark.parametrize("program", ["examples/gpu/tiles.py", "tests/programs/gpu_source/tile_kernels.py"])
def test_a_compiled_kernel_has_the_bits_of_the_emulation(sandbox, program):
    compiled, emulated = outputs(sandbox, ROOT / program)
    assert compiled == emulated


def test_ptxas_accepts_tiles(sandbox):
    if not NVCC:
        pytest.skip("needs CUDA's toolkit")
    text = succeed(sandbox.hasten("emit", "ptx", ROOT / "tests/programs/gpu_source/tile_kernels.py"))
    source = sandbox.write("tiles.ptx", text.encode())
    ptxas = Path(NVCC).resolve().with_name("ptxas")
    succeed(execute(ptxas, "-arch=sm_90", "-O0", "-Werror", source, "-o", source.with_suffix(".cubin")))


def test_fastmath_adds_in_any_order_and_a_tile_may_be_large(sandbox):
    program = """
        from hasten import native, tile

        @tile.kernel(fastmath=True)
        def harmonic(out: native.ptr[float]) -> None:
            native.store(out, tile.sum(1.0 / (tile.arange(4096) + 1)))

        def main():
            out = native.stack_alloc[float](1)
            tile.launch(harmonic, 1, out)
            print(native.load(out))
    """
    (compiled,), (emulated,) = outputs(sandbox, sandbox.write("main.py", program))
    assert compiled != emulated
    assert math.isclose(float(compiled), float(emulated), rel_tol=1e-13)


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("tile.store(x, tile.arange(256), 1.0)", 0),
        ("i = tile.arange(256); tile.store(x, i, tile.load(x, i + n))", 1),
        ("i = tile.arange(256); tile.store(x, i, 1.0); tile.store(x, i + n, 2.0)", 1),
    ],
)
def test_only_the_barriers_that_order_something_stay(sandbox, body, count):
    text = succeed(sandbox.hasten("emit", "cuda", kernel_of(sandbox, body)))
    assert len(re.findall(r"^ +hasten_syncthreads\(\);", text, re.M)) == count


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("tile.arange(n)", "has to be a constant int"),
        ("tile.arange(48)", "a power of two from 32 on, unlike 48"),
        ("tile.arange(8192)", "at most 4096 lanes"),
        ("tile.arange(32) + tile.arange(64)", "tiles of 32 and of 64 lanes"),
        ("tile.arange(32) ** 2", "no operator `__pow__`"),
        ("tile.arange(32) + x", "a tile goes only with"),
        ("tile.load(x, n)", "only scalars"),
        ("native.store(x, 1 if tile.arange(32) > n else 2)", "no single truth value"),
        ("cuda.syncthreads()", "does not work in a kernel of tiles"),
    ],
)
def test_refusals(sandbox, body, message):
    result = sandbox.hasten("emit", "cuda", kernel_of(sandbox, body).name)
    assert result.status == 2
    assert "main.py:4:" in result.stderr
    assert message in result.stderr


def test_a_kernel_of_threads_has_no_tiles(sandbox):
    result = sandbox.hasten("emit", "cuda", kernel_of(sandbox, "tile.arange(32)", "@cuda.kernel"))
    assert (result.status, "marked `tile.kernel`" in result.stderr) == (2, True)
