"""Drives a trapped ion's qubit for longer and longer, and finds the pulse that flips it.

    python examples/kernels/rabi_flop.py [--target rv32g] [--vcd rabi.vcd]

The ion is simulated too: see `Ion`.
"""

import argparse
import math
import random

from hasten.kernel import *


@extern
def expose_ion(drive_mu: int64, start_mu: int64, window_mu: int64) -> None:
    """Tells the simulated ion what the lasers will do. A real one needs no telling."""


@compile
class Synthesizer:
    """A DDS chip, with a register at each address of its channel."""

    core: KernelInvariant[Core]
    target: KernelInvariant[int32]
    words_per_hz: KernelInvariant[float]
    tuning_word: Kernel[int32]

    def __init__(self, core, channel, system_clock=1 * GHz):
        self.core = core
        self.target = int32(channel << 8)
        self.words_per_hz = 2**32 / system_clock
        self.tuning_word = int32(0)

    @portable
    def frequency_to_word(self, frequency: float) -> int32:
        return int32(round64(frequency * self.words_per_hz))

    @kernel
    def set(self, frequency: float, amplitude: float):
        if amplitude < 0.0 or amplitude > 1.0:
            raise ValueError("an amplitude of {0}% is out of range", round64(100.0 * amplitude))
        self.tuning_word = self.frequency_to_word(frequency)
        rtio_output(self.target, self.tuning_word)
        delay_mu(int64(200))
        rtio_output(self.target + 1, floor(amplitude * 16383.0))
        delay_mu(int64(200))


@compile
class RabiFlop:
    core: KernelInvariant[Core]
    cooling: KernelInvariant[TTLOut]
    repump: KernelInvariant[TTLOut]
    pump: KernelInvariant[TTLOut]
    microwave: KernelInvariant[TTLOut]
    detection: KernelInvariant[TTLOut]
    camera: KernelInvariant[TTLOut]
    photons: KernelInvariant[TTLInOut]
    source: KernelInvariant[Synthesizer]

    durations: KernelInvariant[list[float]]
    shots: KernelInvariant[int32]
    threshold: KernelInvariant[int32]

    bright: Kernel[list[int32]]
    histogram: Kernel[list[int32]]
    underflows: Kernel[int32]
    elapsed_mu: Kernel[int64]

    def __init__(self, core, durations, shots):
        self.core = core
        self.cooling = TTLOut(core, 0, "cooling")
        self.repump = TTLOut(core, 1, "repump")
        self.pump = TTLOut(core, 2, "pump")
        self.microwave = TTLOut(core, 3, "microwave")
        self.detection = TTLOut(core, 4, "detection")
        self.camera = TTLOut(core, 5, "camera")
        self.photons = TTLInOut(core, 6, "photons")
        self.source = Synthesizer(core, 7)

        self.durations = durations
        self.shots = shots
        self.threshold = 4

        self.bright = [0] * len(durations)
        self.histogram = [0] * 24
        self.underflows = 0
        self.elapsed_mu = 0

    @rpc
    def resonance(self, point: int32) -> float:
        """The host tracks the drift of the magnetic field."""
        return 125 * MHz + 40 * Hz * point

    @rpc(flags={"async"})
    def report(self, duration: float, bright: int32):
        print(f"{duration / us:5.1f} us  {bright:2d}/{self.shots}  {'#' * bright}".rstrip())

    @kernel
    def prepare(self):
        """Cools the ion and pumps it to the dark state. It takes 62 us."""
        with parallel:
            self.repump.pulse(60.0 * us)
            with sequential:
                self.cooling.pulse(50.0 * us)
                self.core.delay(2.0 * us)
                self.pump.pulse(10.0 * us)

    @kernel
    def detect(self) -> int32:
        """Counts photons for 100 us, while the camera takes two frames."""
        with parallel:
            self.photons.gate_rising(100.0 * us)
            with sequential:
                self.camera.pulse(1.0 * us)
                with parallel:
                    self.detection.pulse(98.0 * us)
                    with sequential:
                        self.core.delay(49.0 * us)
                        self.camera.pulse(1.0 * us)
        return self.photons.count(now_mu())

    @kernel
    def shoot(self, duration: float) -> bool:
        drive_mu = self.core.seconds_to_mu(duration)
        self.prepare()
        self.microwave.pulse_mu(drive_mu)
        expose_ion(drive_mu, now_mu(), self.core.seconds_to_mu(100.0 * us))
        count = self.detect()
        self.histogram[min(count, len(self.histogram) - 1)] += 1
        # Counting has let the clock catch up with the cursor.
        self.core.delay(20.0 * us)
        return count >= self.threshold

    @kernel
    def tune(self, point: int32):
        frequency = self.resonance(point)
        try:
            self.source.set(frequency, 0.5)
        except RTIOUnderflow:
            # Asking the host took longer than the cursor was ahead.
            self.underflows += 1
            self.core.break_realtime()
            self.source.set(frequency, 0.5)

    @kernel
    def run(self) -> float:
        """Gives the duration that flipped the qubit most often."""
        self.core.reset()
        start_mu = now_mu()
        self.photons.input()
        best = 0
        for point in range(len(self.durations)):
            self.tune(point)
            for _ in range(self.shots):
                if self.shoot(self.durations[point]):
                    self.bright[point] += 1
            self.report(self.durations[point], self.bright[point])
            if self.bright[point] > self.bright[best]:
                best = point
        self.elapsed_mu = now_mu() - start_mu
        return self.durations[best]


class Ion:
    """Scatters about 12 photons in a window if the drive has flipped it, and hardly any if not."""

    def __init__(self, core, channel, flip_time):
        self.core, self.channel, self.flip_time = core, channel, flip_time
        self.chance = random.Random(1)

    def expose(self, drive_mu, start_mu, window_mu):
        angle = math.pi / 2 * self.core.mu_to_seconds(drive_mu) / self.flip_time
        expected = 12 if self.chance.random() < math.sin(angle) ** 2 else 0.3
        times = [time for time in range(0, window_mu, 1000) if self.chance.random() < expected / 100]
        self.core.simulator.schedule_pulses(self.channel, [start_mu + time for time in times])


def main():
    parser = argparse.ArgumentParser(description="A Rabi flop on the simulated device.")
    parser.add_argument("--target", default="host", choices=["host", "rv32g", "rv32ima", "cortexa9"])
    parser.add_argument("--vcd", help="write the events here, for a waveform viewer")
    options = parser.parse_args()

    with Core(target=options.target) as core:
        experiment = RabiFlop(core, durations=[2 * step * us for step in range(1, 10)], shots=20)
        core.simulator.provide(expose_ion, Ion(core, experiment.photons.channel, 10 * us).expose)
        best = experiment.run()

    print(f"a pulse of {best / us:.1f} us flips the qubit")
    print(f"{sum(experiment.histogram)} shots in {core.mu_to_seconds(experiment.elapsed_mu) / ms:.3f} ms")
    print(f"{experiment.underflows} underflows caught; last tuning word {experiment.source.tuning_word:#x}")
    if options.vcd:
        core.trace.write_vcd(options.vcd)


if __name__ == "__main__":
    main()
