"""Drivers of digital lines."""

# NumPy's stubs lack the operators of its ints when they are read as Python 3.11.
# mypy: disable-error-code="assignment"

from numpy import int32, int64

from hasten.kernel._core import Core
from hasten.kernel._language import KernelInvariant, delay_mu, now_mu
from hasten.kernel._roles import compile, kernel
from hasten.kernel._rtio import rtio_input_data, rtio_input_timestamp, rtio_output


@compile
class TTLOut:
    """An output. The name labels it in a waveform."""

    core: KernelInvariant[Core]
    channel: KernelInvariant[int32]
    target_o: KernelInvariant[int32]

    def __init__(self, core: Core, channel: int, name: str | None = None) -> None:
        core.simulator.add_line(channel, name)
        self.core = core
        self.channel = int32(channel)
        self.target_o = int32(int(channel) << 8)

    @kernel
    def output(self) -> None:
        """It is one already. This lets a kernel treat both kinds of line alike."""

    @kernel
    def set_o(self, level: bool) -> None:
        rtio_output(self.target_o, int32(level))

    @kernel
    def on(self) -> None:
        self.set_o(True)

    @kernel
    def off(self) -> None:
        self.set_o(False)

    @kernel
    def pulse_mu(self, duration: int64) -> None:
        self.on()
        delay_mu(duration)
        self.off()

    @kernel
    def pulse(self, duration: float) -> None:
        self.pulse_mu(self.core.seconds_to_mu(duration))


@compile
class TTLInOut(TTLOut):
    """A line that is also an input. Each gate moves the cursor to its end, and returns that."""

    target_oe: KernelInvariant[int32]
    target_sens: KernelInvariant[int32]
    target_sample: KernelInvariant[int32]

    def __init__(self, core: Core, channel: int, name: str | None = None) -> None:
        super().__init__(core, channel, name)
        core.simulator.add_input(channel)
        self.target_oe = self.target_o + 1
        self.target_sens = self.target_o + 2
        self.target_sample = self.target_o + 3

    @kernel
    def set_oe(self, drives: bool) -> None:
        rtio_output(self.target_oe, int32(drives))

    @kernel
    def output(self) -> None:
        self.set_oe(True)

    @kernel
    def input(self) -> None:
        self.set_oe(False)

    @kernel
    def _gate_mu(self, edges: int32, duration: int64) -> int64:
        rtio_output(self.target_sens, edges)
        delay_mu(duration)
        rtio_output(self.target_sens, int32(0))
        end: int64 = now_mu()
        return end

    @kernel
    def gate_rising_mu(self, duration: int64) -> int64:
        return self._gate_mu(int32(1), duration)

    @kernel
    def gate_falling_mu(self, duration: int64) -> int64:
        return self._gate_mu(int32(2), duration)

    @kernel
    def gate_both_mu(self, duration: int64) -> int64:
        return self._gate_mu(int32(3), duration)

    @kernel
    def gate_rising(self, duration: float) -> int64:
        return self.gate_rising_mu(self.core.seconds_to_mu(duration))

    @kernel
    def gate_falling(self, duration: float) -> int64:
        return self.gate_falling_mu(self.core.seconds_to_mu(duration))

    @kernel
    def gate_both(self, duration: float) -> int64:
        return self.gate_both_mu(self.core.seconds_to_mu(duration))

    @kernel
    def timestamp_mu(self, up_to_timestamp_mu: int64) -> int64:
        """The time of the next edge that a gate let through, or -1 if none comes by then."""
        return rtio_input_timestamp(up_to_timestamp_mu, self.channel)

    @kernel
    def count(self, up_to_timestamp_mu: int64) -> int32:
        """Waits until then, and takes every edge. The cursor stays, so it is likely to be in the past."""
        total = int32(0)
        while self.timestamp_mu(up_to_timestamp_mu) >= int64(0):
            total += 1
        return total

    @kernel
    def sample_input(self) -> None:
        """Has the level at the cursor put in the input queue."""
        rtio_output(self.target_sample, int32(0))

    @kernel
    def sample_get(self) -> int32:
        return rtio_input_data(self.channel)
