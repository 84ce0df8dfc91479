"""The runtime's bare host: its imports, memory, `critical`, exceptions' places and the values of RPCs."""

import importlib.util
import inspect
import math
import random
import re
import shutil
import struct
import subprocess
import traceback
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

np = pytest.importorskip("numpy")

from hasten.kernel import (  # noqa: E402
    Core,
    KernelInvariant,
    Literal,
    RTIOUnderflow,
    at_mu,
    compile,
    critical,
    delay_mu,
    extern,
    int32,
    int64,
    kernel,
    ndarray,
    now_mu,
    portable,
    rpc,
    rtio_output,
    uint32,
    uint64,
)

RUNTIME = Path(importlib.util.find_spec("hasten").origin).parent / "runtime" / "bare"
EMULATORS = {"host": None, "rv32g": "qemu-riscv32", "rv32ima": "qemu-riscv32", "cortexa9": "qemu-arm"}
SMALL_HEAP = 1 << 20


@pytest.fixture(scope="module", params=EMULATORS)
def core(request):
    if EMULATORS[request.param] and not shutil.which(EMULATORS[request.param]):
        pytest.skip("needs qemu-user")
    with Core(target=request.param, heap_bytes=SMALL_HEAP) as made:
        yield made


# ---- What it links


IMPORTS = """
    malloc free memcmp bcmp frexp ldexp
    now now_mu at_mu delay_mu rpc_send rpc_send_async rpc_recv
    hasten_device_exception hasten_report_frame __nac3_raise
    hasten_program hasten_constants hasten_device_data hasten_pointer_size
"""


def read_bitcode(name):
    tool = shutil.which("llvm-dis-22") or shutil.which("llvm-dis") or pytest.skip("needs llvm-dis")
    text = re.sub(r' c".*"', "", subprocess.check_output([tool, RUNTIME / name, "-o", "-"], text=True))
    found = re.findall(r"^declare [^@]*@([\w.]+)|^@([\w.]+) = extern", text, re.MULTILINE)
    imports = {function or variable for function, variable in found}
    found = re.findall(
        r"^define (?!internal)[^@]*@([\w.]+)|^@([\w.]+) = (?!extern|internal)", text, re.MULTILINE
    )
    definitions = {function or variable for function, variable in found}
    return text, {name for name in imports if not name.startswith("llvm.")}, definitions


def test_the_bitcode_needs_only_what_firmware_has():
    text, imports, definitions = read_bitcode("portable.bc")
    assert imports <= set(IMPORTS.split())
    inline_text, inline_imports, _ = read_bitcode("inline.bc")
    assert inline_imports - definitions <= imports - {"malloc", "free"}
    unportable = r"x86_fp80|fp128|<\d+ x |\basm\b|\.\.\.\)|thread_local|llvm\.(?:global_ctors|x86|aarch64)"
    assert not re.findall(unportable, text + inline_text)
    assert not definitions & {
        "strlen",
        "strtod",
        "main",
        "hasten_sleep",
        "hasten_open_file",
        "hasten_read_clock",
    }


@kernel
def move_the_cursor() -> None:
    at_mu(now_mu() * int64(2))
    delay_mu(int64(8))
    rtio_output(256, 1)


@pytest.mark.parametrize("target", EMULATORS)
def test_a_small_kernel_is_small_and_has_one_kind_of_cursor(target, tmp_path):
    Core(target=target).build(tmp_path / "kernel.elf", move_the_cursor)
    with open(tmp_path / "kernel.elf", "rb") as file:
        image = ELFFile(file)
        names = {symbol.name for symbol in image.get_section_by_name(".dynsym").iter_symbols()}
        linked = " ".join(symbol.name for symbol in image.get_section_by_name(".symtab").iter_symbols())
        loaded = sum(segment["p_memsz"] for segment in image.iter_segments("PT_LOAD"))
    calls = {"now_mu", "at_mu", "delay_mu"}
    assert names & {"now", *calls} == ({"now"} if target.startswith("rv32") else calls)
    assert "loadProgram" in linked and not re.findall("unicode|bigArithmetic|spellFloat", linked)
    assert loaded < 80 << 10


# ---- Floats as text, which have no C library to lean on


@portable
def spell(numbers: list[float]) -> list[str]:
    spelled = []
    for x in numbers:
        spelled.append(f"{x} {x:.3e} {x:#.0e} {x:.40f} {x:.25g} {round(x, 30)} {round(x / 16.0, -3)}")
    return spelled


@portable
def parse(texts: list[str]) -> list[str]:
    parsed = []
    for text in texts:
        try:
            parsed.append(repr(float(text)))
        except ValueError as error:
            parsed.append(str(error))
    return parsed


def test_floats_are_written_and_read_as_cpython_does(core):
    draw = random.Random(1)
    numbers = [0.0, -0.0, 0.5, 2.5, 9.9995e40, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e23]
    numbers += filter(math.isfinite, struct.unpack("<40d", draw.randbytes(320)))
    assert core.run(spell, numbers) == spell(numbers)
    texts = ["1e309", "-Inf", "1.7976931348623158e308", "1.7976931348623159e308", "2.4703282292062327e-324"]
    texts += [
        "2.4703282292062328e-324",
        "9007199254740993." + "0" * 900 + "1",
        "9007199254740993.0e0",
        "-Inf",
    ]
    texts += ["nan", "infinit", "1e", ".", "+.5e-400", "1_0.0_1e1_00", "0e" + "9" * 30, *map(repr, numbers)]
    assert core.run(parse, texts) == parse(texts)


# ---- RPC


Scalars = tuple[bool, int64, int32, float, uint32, bool, uint64, str]
Nested = list[tuple[bool, list[list[str]], tuple[int32, tuple[bool, float]], list[int64]]]
Arrays = tuple[bool, list[ndarray[float, Literal[2]]], ndarray[int32, Literal[1]]]


@compile
class Echo:
    core: KernelInvariant[Core]

    def __init__(self, core):
        self.core, self.seen = core, []

    @rpc
    def scalars(self, value: Scalars) -> Scalars:
        return value

    @rpc
    def nested(self, flag: bool, value: Nested, last: float) -> Nested:
        self.seen.append((flag, last))
        return value

    @rpc
    def arrays(self, value: Arrays) -> Arrays:
        return value

    @rpc(flags={"async"})
    def note(self, number: int32, text: str) -> None:
        self.seen.append((number, text))

    @kernel
    def send(self, scalars: Scalars, nested: Nested) -> tuple[Scalars, Nested]:
        self.note(-1, "")
        return self.scalars(scalars), self.nested(True, self.nested(False, nested, 0.5), 1.5)

    @kernel
    def send_arrays(self, arrays: Arrays) -> Arrays:
        return self.arrays(arrays)


def test_values_of_every_tag_cross_both_ways(core):
    scalars = (
        True,
        int64(-(2**63)),
        -(2**31),
        -0.1,
        uint32(2**32 - 1),
        False,
        uint64(2**64 - 1),
        "aé€😀\0\ud800",
    )
    nested = [
        (True, [["a", ""], [], ["€" * 700]], (7, (False, 1e300)), [int64(k) << 40 for k in range(400)]),
        (False, [[str(k)] for k in range(200)], (-7, (True, 2.5)), []),
    ]
    echo = Echo(core)
    assert echo.send(scalars, nested) == (scalars, nested)
    assert echo.seen == [(-1, ""), (False, 0.5), (True, 1.5)]


def test_arrays_cross_both_ways(core):
    matrices = [np.arange(6.0).reshape(2, 3).T, np.zeros((0, 4)), np.arange(900.0).reshape(30, 30)]
    flag, back, row = Echo(core).send_arrays((True, matrices, np.array([1, -2, 3], int32)))
    assert flag and row.tolist() == [1, -2, 3]
    assert [(x.shape, x.tolist()) for x in back] == [(x.shape, x.tolist()) for x in matrices]


# ---- Exceptions


class Drift(Exception):
    pass


@rpc
def fail_on_the_host() -> int32:
    raise KeyError("on the host")


@kernel
def fail(how: int32) -> None:
    if how == 0:
        raise Drift("by {0} and {2}", int64(-9223372036854775808), 0, 2)
    if how == 1:
        raise ValueError(0.1, "é\n", [how])
    if how == 2:
        at_mu(int64(-1000))
        rtio_output(256, 1)
    if how == 3:
        fail_on_the_host()
    if how == 4:
        at_mu(int64({1: 2}[how]))
    at_mu(int64([1, 2][how]))


@kernel
def catch_and_raise_again(how: int32) -> None:
    try:
        fail(how)
    except Exception:
        try:
            fail(9)
        except IndexError:
            pass
        raise


@pytest.mark.parametrize(
    "how, cls, message, lines",
    [
        (0, Drift, f"by {-(2**63)} and 2", ["raise Drift"]),
        (1, ValueError, re.escape(str(ValueError(0.1, "é\n", [1]))), ["raise ValueError"]),
        (2, RTIOUnderflow, "-1000", ["rtio_output(256"]),
        (3, KeyError, "on the host", ["fail_on_the_host()", "raise KeyError"]),
        (4, KeyError, "4", ["at_mu(int64({1"]),
        (5, IndexError, "list index out of range", ["at_mu(int64([1"]),
    ],
)
def test_an_exception_keeps_its_message_and_its_places(core, how, cls, message, lines):
    with pytest.raises(cls, match=message) as caught:
        core.run(catch_and_raise_again, how)
    frames = [frame for frame in traceback.extract_tb(caught.tb) if frame.filename == __file__][1:]
    assert [frame.name for frame in frames[:2]] == ["catch_and_raise_again", "fail"]
    assert all(frame.line.startswith(line) for frame, line in zip(frames, ["fail(how)", *lines], strict=True))


@kernel
def decode(byte: int32) -> str:
    return bytes([byte]).decode()


def test_an_error_of_a_codec_leaves_with_its_text(core):
    with pytest.raises(ValueError, match="can't decode byte 0xff in position 0"):
        core.run(decode, 255)


@kernel
def descend(depth: int32) -> int32:
    return len(str(descend(depth + 1))) if depth > 0 else 0


def test_endless_recursion_raises(core):
    with pytest.raises(RuntimeError, match="maximum recursion depth exceeded"):
        core.run(descend, 1)


def test_recursion_with_large_frames_stops_within_the_stack(core, sandbox):
    names = [f"x{k}" for k in range(150)]
    source = f"""
        def descend(depth: int32, xs: list[float]) -> int32:
            {"; ".join(f"{name} = xs[{k}]" for k, name in enumerate(names))}
            try:
                deepest = descend(depth + 1, xs)
            except RecursionError:
                return depth
            {"; ".join(f"xs[{k}] = {name}" for k, name in enumerate(reversed(names)))}
            return deepest
        def run() -> int32:
            output_int32(descend(0, [float(k) / 7.0 for k in range(150)]))
            return 7
        """
    result = sandbox.hasten("kernel", "run", "--target", core.target, sandbox.write("deep.py", source))
    assert result.status == 7, result.stderr
    assert 100 < int(result.stdout) < 800


# ---- Memory


@compile
class Link:
    others: KernelInvariant[list["Link"]]

    @kernel
    def __init__(self) -> None:
        self.others = [self]


@rpc
def double(words: list[str]) -> list[str]:
    if len(words[0]) % 2:
        raise ValueError("odd " * 500)
    return words * 2


@kernel
def churn(rounds: int32) -> int32:
    total = 0
    for i in range(rounds):
        table = {str(k): [float(k)] * (i % 50) for k in range(5)}
        total += len(table["3"]) + len(Link().others) + len(f"{float(i) * 1e30:.2e}")
        if i % 40 == 0:
            try:
                total += len(double(["x" * (4000 + i // 40)]))
            except ValueError:
                total += 1
    return total


def test_a_long_loop_stays_in_a_small_heap(core):
    rounds = 20_000
    expected = sum(i % 50 + 1 + 8 for i in range(rounds)) + rounds // 80 * 3
    assert core.run(churn, rounds) == expected


@kernel
def fill_the_heap(size: int32) -> list[int32]:
    counts = []
    for _ in range(3):
        kept = []
        try:
            while True:
                kept.append([0.5] * size)
        except MemoryError:
            count = len(kept)
            kept.clear()
            counts.append(count)
    return counts


@pytest.mark.parametrize("size", [3, 1000])
def test_a_full_heap_raises_and_can_be_used_again(core, size):
    counts = core.run(fill_the_heap, size)
    assert len(counts) == 3 and min(counts) * (size * 8 + 64) > SMALL_HEAP / 4


@kernel
def count_cells(outer: int32, inner: int32, kept: list[str]) -> int32:
    """Each str takes one cell, and stays in `kept`."""
    count = 0
    with critical(outer):
        with critical(num_free_pages=inner):
            try:
                while True:
                    kept[count] = str(1000 + count)
                    count += 1
            except MemoryError:
                pass
    return count


@pytest.mark.parametrize("outer, inner", [(0, 0), (1, 1), (3, 1), (1, 2)])
def test_a_page_has_31_cells_that_outlive_the_block(core, outer, inner):
    kept = [""] * 100
    count = core.run(count_cells, outer, inner, kept)
    assert count == 31 * max(outer, inner)
    assert kept == [str(1000 + k) for k in range(count)] + [""] * (100 - count)


@kernel
def allocate_in_critical(pages: int32, length: int32) -> int32:
    try:
        with critical(0):
            return len([0.5] * (length + 1))
    except MemoryError:
        pass
    with critical(pages):
        made = [1.5] * length
        made[length - 1] = 2.5
    made += made
    return len(made)


def test_what_does_not_fit_a_cell_raises(core):
    assert core.run(allocate_in_critical, 1, 16) == 32
    with pytest.raises(MemoryError) as caught:
        core.run(allocate_in_critical, 1, 17)
    lines = [frame.line for frame in traceback.extract_tb(caught.tb) if frame.name == "allocate_in_critical"]
    assert lines == ["made = [1.5] * length"]
    with pytest.raises(MemoryError):
        core.run(allocate_in_critical, 2**31 - 1, 1)
    with pytest.raises(ValueError, match="cannot reserve -1 pages"):
        core.run(allocate_in_critical, -1, 1)


@kernel
def work_in_critical() -> str:
    with critical(1):
        text = ""
        for i in range(1000):
            text = f"{float(i) * 0.1:.3e} {uint64(0xFFFFFFFFFFFFFFFF) - uint64(i)}"
        text += double([" a"])[1]
        try:
            at_mu(int64(-1000))
            rtio_output(256, 1)
        except RTIOUnderflow:
            text += "!"
    return text


def test_text_rpcs_and_firmware_exceptions_work_in_critical(core):
    assert core.run(work_in_critical) == f"9.990e+01 {2**64 - 1000} a!"


@rpc
def total_of(label: str, numbers: ndarray[float, Literal[2]]) -> float:
    return len(label) + float(numbers.sum())


@kernel
def call_after_failures(label: str, matrix: ndarray[float, Literal[2]]) -> list[float]:
    totals = [0.0, 0.0, 0.0]
    turned, row = matrix.T, matrix[:1]
    with critical():
        for i in range(3):
            try:
                totals[i] = total_of(label if i == 0 else "ab", turned if i == 1 else row)
            except MemoryError:
                totals[i] = -1.0
    return totals


def test_an_rpc_that_finds_no_memory_does_not_spoil_the_next(core):
    assert core.run(call_after_failures, "x" * 2000, np.ones((40, 8))) == [-1.0, -1.0, 10.0]


COUNTING_FIRMWARE = r"""
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

void* __libc_malloc(size_t);
void __libc_free(void*);
static int isRunning, calls, blocks, before, during;

/* Aligned to 8 and no more, as on a 32-bit device. */
void* malloc(size_t size) {
  if (!isRunning) return __libc_malloc(size);
  return ++calls, ++blocks, (char*)__libc_malloc(size + 8) + 8;
}
void free(void* block) {
  if (!isRunning) return __libc_free(block);
  ++calls, --blocks, __libc_free((char*)block - 8);
}
int32_t start_counting(void) { return before = calls, 200; }
void stop_counting(int32_t total) { during = calls - before; }

/* The device's own layout. */
struct Slice { const char* data; size_t length; };
static struct Record { uint32_t id; struct Slice file; uint32_t line; } raised;
void __nac3_raise(const struct Record* record) { raised = *record; }

int main(int count, char** words) {
  void* kernel = dlopen(words[1], RTLD_NOW);
  if (!kernel) return puts(dlerror());
  int32_t (*start)(void) = (int32_t (*)(void))dlsym(kernel, "__modinit__");
  isRunning = 1;
  const int status = start(), again = start();
  isRunning = 0;
  printf("%d %d %d %d %d %u %u\n", status, again, calls > 100, during, blocks, raised.id, raised.line);
}
"""


@extern
def start_counting() -> int32: ...


@extern
def stop_counting(total: int32) -> None: ...


@kernel
def leave_much_behind() -> None:
    large = [[0.5] * 1000 for _ in range(100)]
    cycles = [Link() for _ in range(3000)]
    total = 0
    with critical(32):
        for i in range(start_counting()):
            if large:
                total += len(large.pop()) + len(cycles.pop().others)
            total += len(Link().others) + len(str(i * 1000))
        stop_counting(total)
    raise IndexError("with cycles still alive")


def test_critical_never_calls_firmware_and_a_kernel_frees_everything(tmp_path):
    compiler = shutil.which("cc") or shutil.which("clang-22") or pytest.skip("needs a C compiler")
    Core().build(tmp_path / "kernel.elf", leave_much_behind)
    (tmp_path / "firmware.c").write_text(COUNTING_FIRMWARE)
    subprocess.run(
        [compiler, "-w", "-rdynamic", "firmware.c", "-ldl", "-o", "firmware"], cwd=tmp_path, check=True
    )
    output = subprocess.check_output(["./firmware", "./kernel.elf"], cwd=tmp_path, text=True)
    lines, first = inspect.getsourcelines(leave_much_behind)
    assert output == f"101 101 1 0 0 10 {first + len(lines) - 1}\n"
