"""The simulated device, the host's side of a kernel, and the `kernel` commands."""

# ruff: noqa: E501

import math
import os
import re
import shutil
import signal
import subprocess
import textwrap
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from harness import LAUNCHER, ROOT, finish

pytest.importorskip("numpy")

EXAMPLES = ROOT / "examples" / "kernels"
EMULATORS = {"host": None, "rv32g": "qemu-riscv32", "rv32ima": "qemu-riscv32", "cortexa9": "qemu-arm"}
USABLE = [target for target, emulator in EMULATORS.items() if not emulator or shutil.which(emulator)]
every_target = pytest.mark.parametrize(
    "target",
    [pytest.param(x, marks=pytest.mark.skipif(x not in USABLE, reason="needs qemu-user")) for x in EMULATORS],
)

PREAMBLE = """\
import math, os, sys, traceback
import numpy as np
from hasten.kernel import *

core = Core(sys.argv[1])

def failure(cls, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except cls as error:
        assert type(error) is cls, repr(error)
        return error
    raise AssertionError(f"no {cls.__name__}")

def frames(error):
    return [(x.name, x.line) for x in traceback.extract_tb(error.__traceback__)[1:]]

def children():
    with open(f"/proc/self/task/{os.getpid()}/children") as file:
        return [int(pid) for pid in file.read().split()]
"""


def write_program(sandbox, program):
    return sandbox.write("main.py", (PREAMBLE + textwrap.dedent(program)).encode())


def check(sandbox, program, target="host"):
    """Runs a program that makes assertions of its own, and gives its output."""
    result = sandbox.python("-W", "error", write_program(sandbox, program), target)
    assert result.status == 0 and not result.stderr, result.stderr
    return result.stdout


def read_vcd(path):
    """The timescale, and each variable's changes. It has been through GTKWave's reader if that is there."""
    text = path.read_text()
    if shutil.which("vcd2fst"):
        subprocess.run(["vcd2fst", path, path.with_suffix(".fst")], check=True, capture_output=True)
        text = subprocess.check_output(["fst2vcd", path.with_suffix(".fst")], text=True)
    head, body = text.split("$enddefinitions $end")
    names = dict(re.findall(r"\$var \w+ \d+ (\S+) (\S+)", head))
    changes, now = {name: [] for name in names.values()}, 0
    for line in body.splitlines():
        if line.startswith("#"):
            now = int(line[1:])
        elif line.startswith("s") and not line.startswith("s "):
            value, code = line[1:].split()
            changes[names[code]].append((now, value.encode().decode("unicode_escape")))
        elif found := re.fullmatch(r"b([01]+) (\S+)|([01])(\S+)", line):
            changes[names[found[2] or found[4]]].append((now, int(found[1] or found[3], 2)))
    return re.search(r"\$timescale\s*(\d+)\s*(\w+)", head).expand(r"\1\2"), changes


# ---- The timeline and the model


@every_target
def test_a_pulse_sequence_has_the_times_worked_out_by_hand(sandbox, target):
    program = """
        @compile
        class Sequence:
            core: KernelInvariant[Core]
            a: KernelInvariant[TTLOut]
            b: KernelInvariant[TTLOut]
            probe: KernelInvariant[TTLInOut]
            counts: Kernel[list[int32]]
            underflows: Kernel[int32]

            def __init__(self):
                self.core, self.a, self.b = core, TTLOut(core, 0, "a"), TTLOut(core, 1, "b")
                self.probe, self.counts, self.underflows, self.calls = TTLInOut(core, 3), [0, 0], 0, []

            @rpc(flags={"async"})
            def note(self, time: int64):
                self.calls.append(("note", time, core.simulator.clock))

            @rpc
            def width_for(self, count: int32) -> int64:
                self.calls.append(("width", count, core.simulator.clock, self.counts[1]))
                return 100 * count

            @kernel
            def run(self) -> int64:
                self.core.reset()
                with parallel:
                    self.a.pulse(1.0 * us)
                    self.probe.gate_rising(5.0 * us)
                    with sequential:
                        delay_mu(int64(100))
                        with parallel:
                            self.b.pulse(200.0 * ns)
                            with sequential:
                                delay_mu(int64(500))
                                self.b.pulse(6.0 * us)
                        self.a.pulse(400.0 * ns)
                first = self.probe.timestamp_mu(now_mu())
                self.counts[1] = self.probe.count(now_mu())
                self.note(first)
                width = self.width_for(self.counts[1])
                try:
                    self.a.on()
                except RTIOUnderflow:
                    self.underflows += 1
                    self.core.break_realtime()
                self.a.pulse_mu(width)
                return now_mu()

        sequence = Sequence()
        counts = sequence.counts
        core.simulator.connect(1, 3, delay_mu=30)
        core.simulator.schedule_levels(3, [(124000, 1), (124010, 0), (128000, 0), (129000, 1)])
        core.simulator.schedule_levels(3, [(129990, 0), (130000, 1)])
        # The last read times out at 132000. Then: 500 for it, both RPCs, 500 for the underflow, and the slack.
        assert sequence.run() == 132000 + 500 + 10000 + 1000000 + 500 + 125000 + 200
        assert sequence.calls == [("note", 125130, 142500), ("width", 2, 1142500, 0)]
        assert (sequence.counts, sequence.underflows) == ([0, 2], 1) and sequence.counts is counts
        assert core.trace.inputs == [(125130, 3, 1), (125630, 3, 1), (129000, 3, 1)]
        assert core.simulator.clock == 1143000 + 100 + 2 * 500

        # The cursor outlives the kernel.
        sequence.b.pulse_mu(50)
        assert core.trace.pulses(0) == [(125000, 126000), (131600, 132000), (1268000, 1268200)]
        assert core.trace.pulses(1) == [(125100, 125300), (125600, 131600), (1268200, 1268250)]
        assert [x for x in core.trace.outputs if x.channel == 3] == [(125000, 3, 2, 1), (130000, 3, 2, 0)]
    """
    check(sandbox, program, target)


def test_the_example_is_the_same_on_every_target(sandbox):
    seen = set()
    for target in USABLE:
        result = sandbox.python(EXAMPLES / "rabi_flop.py", "--target", target, "--vcd", "rabi.vcd")
        assert result.status == 0, result.stderr
        seen.add((result.stdout, (sandbox.directory / "rabi.vcd").read_text()))
    assert len(seen) == 1
    assert "a pulse of 10.0 us flips the qubit\n180 shots" in result.stdout
    assert "9 underflows caught" in result.stdout

    # Before the first shot: the counter, an event, the RPC, the underflow, the slack and the synthesizer.
    start = 100 + 500 + 1_000_000 + 500 + 125_000 + 400
    scale, changes = read_vcd(sandbox.directory / "rabi.vcd")
    first_shot = {
        "cooling": [0, 50], "repump": [0, 60], "pump": [52, 62], "microwave": [62, 64],
        "photons_gate": [64, 164], "detection": [65, 163], "camera": [64, 65, 114, 115],
    }  # fmt: skip
    assert scale == "1ns"
    for name, edges in first_shot.items():
        expected = [(start + 1000 * edge, 1 - index % 2) for index, edge in enumerate(edges)]
        assert [change for change in changes[name] if change[0] > 0][: len(edges)] == expected, name
    assert changes["channel7_0"][0] == (start - 400, 2**29)


@every_target
def test_inputs(sandbox, target):
    program = """
        core = Core(core.target, input_depth=3, event_cost_mu=10)
        line = TTLInOut(core, 5)
        core.simulator.schedule_data(9, [(2**33 + 7, -4), (1000, 11)])
        core.simulator.schedule_pulses(5, range(2**34, 2**34 + 40, 10), width_mu=5)
        core.simulator.schedule_levels(5, [(2**34 + 2000, 1)])
        core.simulator.connect(1, 2, delay_mu=5)

        @kernel
        def read() -> list[int64]:
            time, data = rtio_input_timestamped_data(int64(999), 9)
            seen = [time, int64(data), rtio_get_counter(), int64(rtio_input_data(9))]
            time, data = rtio_input_timestamped_data(int64(-1), 9)
            seen += [time, int64(data)]
            at_mu(time + int64(500))
            rtio_output(256, 77)
            seen += [rtio_input_timestamp(int64(-1), 2) - time]

            at_mu(int64(17179869184))
            core.wait_until_mu(line.gate_falling_mu(int64(100)))
            try:
                line.count(now_mu())
            except RTIOOverflow:
                seen += [int64(line.count(now_mu()))]
            for _ in range(2):
                delay_mu(int64(1000))
                line.sample_input()
                seen += [int64(line.sample_get())]
            delay_mu(int64(1000))
            rtio_output_wide(0x0a01, [-1, 2])
            try:
                rtio_input_data(9)
            except TimeoutError:
                return seen
            return [int64(0)]

        assert core.run(read) == [-1, 0, 1009, 11, 2**33 + 7, -4, 505, 3, 0, 1]
        assert [x.time - 2**34 for x in core.trace.inputs if x.channel == 5] == [5, 15, 25, 1100, 2100]
        assert core.trace.outputs[-1] == (2**34 + 3100, 10, 1, 3 * 2**32 - 1)
    """
    check(sandbox, program, target)


def test_any_text_and_period_give_a_valid_waveform(sandbox):
    program = r"""
        core = Core.from_device_db({"core": {"arguments": {"host": "crate", "ref_period": 1.25e-9}}})
        one, other = TTLOut(core, 1, "a $end b"), TTLOut(core, 2, "a__end_b")

        @kernel
        def run():
            at_mu(int64(8000))
            rtio_log("x y", "$end\n#5 \\")
            one.pulse(5.0 * ns)
            other.on()
            rtio_output(0x301, -2)
            core_log("done", 1)

        core.run(run)
        core.trace.write_vcd("out.vcd")
    """
    assert check(sandbox, program) == "done 1\n"
    assert read_vcd(sandbox.directory / "out.vcd") == (
        "10ps",
        {
            "a__end_b": [(0, 0), (1000000, 1), (1000500, 0)],
            "a__end_b_": [(0, 0), (1000500, 1)],
            "channel3_1": [(1000500, 2**32 - 2)],
            "log_x_y": [(1000000, "$end\n#5 \\")],
        },
    )


# ---- What crosses


@every_target
def test_values_and_exceptions_cross_both_ways(sandbox, target):
    program = """
        value = (True, -2**63, [("é", -0.0, [2**32 - 1]), ("", 1e300, [])], np.int32([[1, 2, 3], [4, 5, 6]]).T, 2**63)
        problems = [KeyError("lost"), type("Unheard", (Exception,), {})("{odd} \\udc80", 1.5)]
        seen = []

        @compile
        class TooHot(ValueError):
            pass

        @rpc
        def fetch() -> tuple[bool, int64, list[tuple[str, float, list[uint32]]], ndarray[int32, Literal[2]], uint64]:
            return value

        @rpc
        def break_down(which: int32) -> int32:
            if which == 2:
                return 2**31
            raise problems[which]

        @extern
        def mix(a: int32, b: int64, c: float, d: str, e: bool, f: int64, g: list[int32], h: int64) -> float: ...

        @extern
        def split(x: float) -> tuple[int32, float]: ...

        @kernel
        def complain(degrees: int64):
            raise TooHot("{1} over {0} {3} {}", 40, degrees)

        @kernel
        def run(step: int32) -> float:
            if step == 0:
                complain(int64(1) << 40)
            if step == 1:
                break_down(1)
            if step == 2:
                break_down(2)
            if step == 3:
                at_mu(int64(-5))
                rtio_output(0x700, 1)
            keep(fetch())
            try:
                break_down(0)
            except LookupError:
                whole, rest = split(7.25)
                return mix(whole, int64(1) << 40, rest, "text", True, int64(-3), [8, 9], int64(5))
            return 0.0

        T = TypeVar("T")

        @rpc(flags={"async"})
        def keep(x: T):
            seen.append(x)

        core.simulator.provide(mix, lambda *arguments: seen.append(arguments) or 2.5)
        core.simulator.provide(split, lambda x: (int(x), x % 1))

        error = failure(RTIOUnderflow, core.run, run, 3)
        assert str(error) == "RTIO underflow at -5 mu, channel 7, slack -5 mu"
        assert frames(error) == [("run", "rtio_output(0x700, 1)")]
        error = failure(TooHot, core.run, run, 0)
        assert str(error) == f"{2**40} over 40 {{3}} {{}}"
        assert [name for name, _ in frames(error)] == ["run", "complain"]
        assert frames(error)[1][1].startswith("raise TooHot")
        assert failure(type(problems[1]), core.run, run, 1) is problems[1]
        assert frames(problems[1]) == [("run", "break_down(1)"), ("break_down", "raise problems[which]")]
        assert str(failure(ValueError, core.run, run, 2)) == "the result of break_down: 2147483648 does not fit in int32"

        assert core.run(run, 4) == 2.5
        np.testing.assert_equal(seen, [value, (7, 2**40, 0.25, "text", True, -3, [8, 9], 5)])
        assert [type(x) for x in seen[0]] == [bool, int64, list, ndarray, uint64]
    """
    check(sandbox, program, target)


def test_writeback_keeps_what_has_not_changed(sandbox):
    program = """
        @compile
        class Store:
            core: KernelInvariant[Core]
            rows: Kernel[list[list[int32]]]
            replaced: Kernel[list[float]]
            image: Kernel[ndarray[float, Literal[2]]]
            zero: Kernel[float]
            total: Kernel[int64]

            @kernel
            def change(self, fails: bool):
                self.rows[1][0] = 7
                self.rows[1].append(8)
                self.replaced = [3.0]
                self.image[1, 0] = 5.0
                self.zero = -self.zero
                self.total += int64(1)
                assert not fails

        store = Store()
        rows, replaced, image = [[1], [2]], [1.0], np.zeros((2, 2))
        second = rows[1]
        vars(store).update(core=core, rows=rows, replaced=replaced, image=image, zero=0.0, total=2**40)
        failure(AssertionError, store.change, True)
        assert (rows, store.total, image.any()) == ([[1], [2]], 2**40, False)
        store.change(False)
        assert store.rows is rows and rows[1] is second and rows == [[1], [7, 8]] and type(rows[0][0]) is int
        assert (store.replaced, replaced) == ([3.0], [1.0])
        assert store.image is image and image.tolist() == [[0, 0], [5, 0]]
        assert (str(store.zero), store.total, type(store.total)) == ("-0.0", 2**40 + 1, int64)
    """
    check(sandbox, program)


# ---- What the firmware computes


@every_target
def test_arithmetic_and_libm_agree_with_the_host(sandbox, target):
    program = """
        import random
        chance = random.Random(5)
        ints = [chance.choice([-1, 1]) * chance.getrandbits(bits) | 1 for bits in range(1, 64, 3)] + [2**53 + 1]
        floats = [0.0, -0.0, 0.5, -0.5, 2.5, -3.5, 0.49999999999999994, 2.0**52 - 0.5, 5e-324, -1e308, math.inf, math.nan]
        floats += [chance.uniform(-9, 9) * 10.0**power for power in (0, 3, 17, -310)]

        @extern
        def trunc(x: float) -> float: ...
        @extern
        def rint(x: float) -> float: ...
        @extern
        def fmod(x: float, y: float) -> float: ...
        @extern
        def ldexp(x: float, n: int32) -> float: ...
        @extern
        def atan2(x: float, y: float) -> float: ...

        @kernel
        def divide(xs: list[int64]) -> list[tuple[int64, int64, int32, float, int64]]:
            return [(x // y, x % y, int32(x) // int32(y), float(x), int64(float(x) / 3.0)) for x in xs for y in xs]

        @kernel
        def compute(xs: list[float], counts: list[int32]) -> list[float]:
            results = [ldexp(x, n) for x in xs for n in counts]
            for x in xs:
                results += [trunc(x), rint(x), np.floor(x), np.ceil(x)]
                for y in xs:
                    results += [fmod(x, y), atan2(x, y), x * y + x, float(x < y), float(x >= y)]
            return results

        low = lambda x: (x + 2**31) % 2**32 - 2**31
        expected = [(x // y, x % y, low(x) // low(y), float(x), int(float(x) / 3)) for x in ints for y in ints]
        assert core.run(divide, ints) == expected

        counts = [0, 5, -1030, -1074, 1074, 2100, -2**31, 2**31 - 1]
        with np.errstate(all="ignore"):
            expected = [np.ldexp(x, n) for x in floats for n in counts]
            for x in floats:
                expected += [np.trunc(x), np.rint(x), np.floor(x), np.ceil(x)]
                for y in floats:
                    expected += [np.fmod(x, y), math.atan2(x, y), x * y + x, x < y, x >= y]
        assert [x.hex() for x in core.run(compute, floats, counts)] == [float(x).hex() for x in expected]
    """
    check(sandbox, program, target)


def test_the_heap_is_bounded_and_reused(sandbox):
    program = """
        core = Core(heap_bytes=1 << 20)

        @portable
        def churn(rounds: int32, largest: int32) -> int32:
            lists, state, total = [[0] for _ in range(16)], 1, 0
            for turn in range(rounds):
                state = (state * 75 + 74) % 65537
                total = (total + lists[state % 16][0] + lists[state % 16][-1]) % 1000003
                lists[state % 16] = [turn] * (1 + state % largest)
                for extra in range(state % 50):
                    lists[turn % 16].append(extra)
            return total + len([0.5] * (20 * largest))

        assert core.run(churn, 5000, 2000) == churn(5000, 2000)
        failure(MemoryError, core.run, churn, 5000, 60000)
        assert core.run(churn, 100, 2000) == churn(100, 2000)
    """
    check(sandbox, program)


# ---- Failures


@every_target
def test_a_crash_names_its_line(sandbox, target):
    program = """
        @extern
        def strlen(address: int64) -> int32: ...

        @kernel
        def run(address: int64) -> int32:
            core.break_realtime()
            rtio_output(0, 1)
            return strlen(address) + 1

        error = failure(DeviceError, core.run, run, 8)
        assert "Segmentation fault" in str(error)
        assert frames(error) == [("run", "return strlen(address) + 1")]
        failure(DeviceError, core.run, run, 8)
        assert [x.time for x in core.trace.outputs] == [125000, 125600] and not children()

        core.build("run.elf", run, 8)
        print(str(error))
    """
    line, address = re.search(r"main.py:(\d+) \(address (\w+)\)", check(sandbox, program, target)).groups()
    result = sandbox.hasten("kernel", "symbolize", "run.elf", address, "0")
    assert result.stdout == f"{address}: {sandbox.directory}/main.py:{line} in run\n0: no line of Python\n"


def test_a_core_outlives_whatever_stops_a_kernel(sandbox):
    program = """
        import gc, signal, threading
        line = TTLInOut(core, 1)
        core.simulator.schedule_pulses(1, [10**9])

        @extern
        def absent() -> int32: ...

        @rpc(flags={"async"})
        def stop(how: int32):
            if how == 0:
                threading.Timer(0.05, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
            if how == 1:
                os.kill(*children(), signal.SIGKILL)
            if how == 2:
                core.reset()

        @kernel
        def endless(how: int32):
            delay_mu(int64(7))
            stop(how)
            while True:
                pass

        @kernel
        def incomplete() -> int32:
            return absent()

        @kernel
        def listen() -> int64:
            delay_mu(int64(1000000))
            return line.timestamp_mu(line.gate_rising(2.0))

        failure(KeyboardInterrupt, core.run, endless, 0)
        assert "Killed" in str(failure(DeviceError, core.run, endless, 1))
        assert "already running" in str(failure(RuntimeError, core.run, endless, 2))
        assert "`absent`" in str(failure(DeviceError, core.run, incomplete))
        assert (core.simulator.clock, core.simulator.cursor, children()) == (30000, 21, [])
        assert core.run(listen) == 10**9

        core.simulator.provide(absent, lambda: 3)
        os.kill(*children(), signal.SIGKILL)
        os.waitid(os.P_PID, *children(), os.WEXITED | os.WNOWAIT)
        assert core.run(incomplete) == 3

        other = Core()
        other.reset()
        assert len(children()) == 2
        del other
        gc.collect()
        assert len(children()) == 1
    """
    check(sandbox, program)


@pytest.mark.parametrize("target", USABLE[:2])
def test_an_endless_kernel_ends_with_its_host(sandbox, target):
    program = """
        @kernel
        def endless():
            announce()
            while True:
                pass

        @rpc(flags={"async"})
        def announce():
            print(*children(), flush=True)

        core.run(endless)
    """
    host = sandbox.start(write_program(sandbox, program), target)
    device = int(host.stdout.readline())
    host.kill()
    # The device shares its standard error, which so stays open for as long as the device lives.
    try:
        assert finish(host).status == -signal.SIGKILL
    except subprocess.TimeoutExpired:
        os.kill(device, signal.SIGKILL)
        raise


def test_the_vocabulary_on_the_host(sandbox):
    program = """
        T, N = TypeVar("T"), ConstGeneric("N", int32)

        @compile
        class Box(Generic[T, N]):
            grid: KernelInvariant[ndarray[float, Literal[2]]]
            rest: Kernel[tuple[Option[virtual[T]], list[Auto]]]

            @kernel
            def run(self): ...

        @kernel
        def free(): ...

        assert type(Box[int32, Literal[2]]()) is Box and virtual(core, Core) is core
        assert [round64(x) for x in (2.5, -2.5, 0.49999999999999994, -1.4)] == [3, -3, 0, -1]
        assert (floor(-0.5), ceil64(2.0**40 + 0.5), core.seconds_to_mu(1.5 * us)) == (-1, 2**40 + 1, 1500)
        assert Some(3).unwrap() == 3 and none.is_none() and failure(UnwrapNoneError, none.unwrap)
        for cls, words, *call in [
            (RuntimeError, "Core.run", free),
            (AttributeError, "self.core", Box().run),
            (RuntimeError, "only in a kernel", now_mu),
            (RuntimeError, "only in a kernel", parallel.__enter__),
            (RuntimeError, "@extern", rtio_init),
            (TypeError, "neither @kernel", core.run, children),
            (TypeError, "both @rpc and @kernel", rpc, free),
            (ValueError, "flags", lambda: rpc(flags={"fast"})),
            (ValueError, "did you mean `rv32g`", Core, "rv32"),
            (ValueError, "ref_period", Core, "host", 0),
            (ValueError, "input_depth", lambda: Core(input_depth=0)),
            (ValueError, "a channel", TTLOut, core, -1),
            (TypeError, "must be an int", core.simulator.schedule_data, 1, [(0.5, 1)]),
            (TypeError, "not an @extern", core.simulator.provide, free, print),
        ]:
            assert words in str(failure(cls, *call)), words
        assert "scipy" not in sys.modules and not children()
    """
    check(sandbox, program)


# ---- The commands


@every_target
def test_the_standalone_example(sandbox, target):
    result = sandbox.hasten(
        "kernel", "run", EXAMPLES / "serial_port.py", "--target", target, "--vcd", "out.vcd"
    )
    # CRC-8's check value, and 101 bits of 8681 ns.
    assert (result.status, result.stdout, result.stderr) == (0, f"{0xF4}\n{101 * 8681}\n", "")
    changes = read_vcd(sandbox.directory / "out.vcd")[1]["channel0_0"]
    bits = [[level for at, level in changes if at <= 125000 + 8681 * k][-1] for k in range(1, 101)]
    frames = [sum(bit << place for place, bit in enumerate(bits[k : k + 10])) for k in range(0, 100, 10)]
    assert frames == [byte << 1 | 0x200 for byte in b"123456789\xf4"]


def test_run_gives_the_status_and_needs_no_numpy(sandbox):
    sandbox.write("hidden/sitecustomize.py", "import sys; sys.modules['numpy'] = None")
    env = {"PYTHONPATH": sandbox.environment["PYTHONPATH"] + ":hidden"}
    sandbox.write(
        "outputs.py",
        """
        def run() -> int32:
            output_uint64(uint64(18446744073709551615))
            output_bool(True)
            output_float64(-dbl_inf())
            output_float64(dbl_nan())
            output_float64(1.0 / 3.0)
            output_str("a")
            output_asciiart(1)
            output_asciiart(-1)
            output_strln("b")
            output_range(range(1, 9, 2))
            output_int32_list([1, -2])
            print_int64(int64(5))
            return 3
        """,
    )
    result = sandbox.hasten("kernel", "run", "outputs.py", env=env)
    lines = [
        2**64 - 1,
        True,
        -math.inf,
        math.nan,
        0.333333,
        "a.",
        "b",
        range(1, 9, 2),
        [1, -2],
        "print_int64: 5",
    ]
    assert (result.status, result.stdout.splitlines()) == (3, list(map(str, lines))), result.stderr

    sandbox.write(
        "raises.py",
        """
        class Stuck(Exception):
            pass

        def run() -> int32:
            output_int32(1)
            raise Stuck("at {0}", 4)
        """,
    )
    result = sandbox.hasten("kernel", "run", "raises.py", env=env)
    assert (result.status, result.stdout) == (101, "1\n")
    assert re.search(
        r'last\):\n  File ".*raises.py", line 6, in run\n.*raise Stuck.*\n.*Stuck: at 4\n$', result.stderr
    )


def test_ctrl_c_ends_run_and_keeps_the_events(sandbox):
    sandbox.write(
        "endless.py",
        """
        def run() -> int32:
            rtio_output(0, 5)
            output_int32(1)
            while True:
                pass
        """,
    )
    process = sandbox.start("-u", LAUNCHER, "kernel", "run", "endless.py", "--vcd", "out.vcd")
    assert process.stdout.readline() == b"1\n"
    process.send_signal(signal.SIGINT)
    result = finish(process)
    assert (result.status, result.stderr) == (-signal.SIGINT, "")
    assert read_vcd(sandbox.directory / "out.vcd")[1] == {"channel0_0": [(0, 5)]}


def test_build_writes_each_product(sandbox):
    sandbox.write("seven.py", "def run() -> int32:\n    return 7\n")
    for flags, name, kind, machine in [
        ("--target rv32ima", "module.o", "ET_REL", "EM_RISCV"),
        ("--target cortexa9 --emit elf", "module.elf", "ET_DYN", "EM_ARM"),
        ("--target rv32g --emit elf -o other", "other", "ET_DYN", "EM_RISCV"),
    ]:
        assert sandbox.hasten("kernel", "build", "seven.py", *flags.split()).status == 0
        with open(sandbox.directory / name, "rb") as file:
            header = ELFFile(file).header
        assert (header.e_type, header.e_machine) == (kind, machine)
    assert "\ndefine " in sandbox.hasten("kernel", "build", "seven.py", "--emit", "llvm-ir").stdout
    assert "run" in sandbox.hasten("kernel", "build", "seven.py", "--emit", "ir").stdout


@pytest.mark.parametrize(
    "command, message",
    [
        ("kernel run missing.py", "cannot read missing.py"),
        ("kernel run main.py --target rv32", "did you mean `rv32g`"),
        ("kernel run main.py --target cortexa9", "needs `qemu-arm`"),
        ("kernel run main.py --vcd missing/out.vcd", "missing/out.vcd"),
        ("kernel run main.py --fast", "see `hasten kernel run --help`"),
        ("kernel run wrong.py", "wrong.py:2"),
        ("kernel build main.py -o main.py", "would overwrite"),
        ("kernel build main.py -O1", "cannot go with `kernel`"),
        ("kernel biuld main.py", "did you mean `build`"),
        ("kernel symbolize main.py 10", "main.py: "),
        ("kernel symbolize main.py xyz", "not a hexadecimal address"),
    ],
)
def test_refusals(sandbox, command, message):
    sandbox.write("main.py", "def run() -> int32:\n    return 0\n")
    sandbox.write("wrong.py", "def run() -> int32:\n    return unknown\n")
    result = sandbox.hasten(*command.split(), env={"PATH": ""})
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_doctor_says_what_a_device_lacks(sandbox):
    result = sandbox.hasten("doctor", env={"PATH": ""})
    assert result.status == 0
    assert re.search(r"cortexa9: compiles only; .*`qemu-arm`.*\n +host: simulated\n", result.stdout)


@pytest.mark.parametrize("name", ["kernel", "kernel.py", "kernel/__main__.py"])
def test_a_program_named_kernel_still_runs(sandbox, name):
    sandbox.write(name, "import sys; print(sys.argv[1:])")
    assert sandbox.hasten(Path(name).parts[0], "one").stdout == "['one']\n"
