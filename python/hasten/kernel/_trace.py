"""What happened on a device's channels."""

import dataclasses
import os
from typing import NamedTuple


class Output(NamedTuple):
    time: int
    channel: int
    address: int
    data: int


class Input(NamedTuple):
    time: int
    channel: int
    data: int


class Log(NamedTuple):
    time: int
    name: str
    text: str


@dataclasses.dataclass
class Trace:
    """Times are in machine units. Outputs and logs are in the order of submission, and the rest by time."""

    ref_period: float
    outputs: list[Output] = dataclasses.field(default_factory=list)
    # What entered an input queue.
    inputs: list[Input] = dataclasses.field(default_factory=list)
    # Each change of a TTL input, gated or not, that the clock has reached.
    levels: list[Input] = dataclasses.field(default_factory=list)
    logs: list[Log] = dataclasses.field(default_factory=list)
    # The names of the TTL lines, by channel.
    lines: dict[int, str] = dataclasses.field(default_factory=dict)

    def pulses(self, channel: int) -> list[tuple[int, int]]:
        """The start and the end of each finished pulse of a TTL output."""
        # Of several events at one time, the last counts.
        levels = {e.time: e.data & 1 for e in self.outputs if (e.channel, e.address) == (channel, 0)}
        edges: list[int] = []
        for time in sorted(levels):
            if levels[time] != len(edges) % 2:
                edges.append(time)
        return list(zip(edges[::2], edges[1::2], strict=False))

    def clear(self) -> None:
        for events in (self.outputs, self.inputs, self.levels, self.logs):
            events.clear()

    def write_vcd(self, path: str | os.PathLike[str]) -> None:
        """Writes a value change dump, for a waveform viewer."""
        from hasten.kernel._vcd import lines_of_vcd

        with open(path, "w", encoding="ascii") as file:
            file.writelines(line + "\n" for line in lines_of_vcd(self))
