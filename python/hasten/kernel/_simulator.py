"""The simulated device, as the host sets it up. The model itself is runtime/firmware/rtio.cpp."""

import contextlib
import operator
import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from hasten import _driver
from hasten.kernel._externs import STANDARD_EXTERNS, HostFunction, tag_of_extern
from hasten.kernel._link import EMULATORS, Link, ToDevice, ToHost, message
from hasten.kernel._trace import Input, Log, Output, Trace
from hasten.kernel._wire import Reader

_LAST_TIME = 2**63 - 1
_LAST_CHANNEL = 2**23 - 1


def _within(name: str, value: int, lowest: int, highest: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an int, not {type(value).__name__}") from None
    if not lowest <= number <= highest:
        raise ValueError(f"{name} must be from {lowest} to {highest}, not {number}")
    return number


def _channel(number: int) -> int:
    return _within("a channel", number, 0, _LAST_CHANNEL)


class Simulator:
    """`clock` and `cursor` are as the device last reported them."""

    def __init__(
        self,
        target: str,
        ref_period: float = 1e-9,
        *,
        event_cost_mu: int = 500,
        counter_cost_mu: int = 100,
        rpc_cost_mu: int = 1_000_000,
        async_rpc_cost_mu: int = 10_000,
        input_depth: int = 64,
        heap_bytes: int = 256 << 20,
    ) -> None:
        if target not in EMULATORS:
            advice = _driver.suggest(str(target), EMULATORS) or "the targets are " + ", ".join(EMULATORS)
            raise ValueError(f"there is no target {target!r}; {advice}")
        self.target = target
        self.trace = Trace(ref_period)
        self.clock = self.cursor = 0
        self.externs = dict(STANDARD_EXTERNS)
        self._settings = (
            _within("event_cost_mu", event_cost_mu, 0, 2**40),
            # A loop that polls the counter has to end.
            _within("counter_cost_mu", counter_cost_mu, 1, 2**40),
            _within("rpc_cost_mu", rpc_cost_mu, 0, 2**40),
            _within("async_rpc_cost_mu", async_rpc_cost_mu, 0, 2**40),
            _within("input_depth", input_depth, 1, 2**20),
            _within("heap_bytes", heap_bytes, 2**12, 2**40 if target == "host" else 2**30),
        )
        self._link: Link | None = None
        self._lock = threading.RLock()
        self._is_running = False
        self._unsent: list[bytes] = []
        # What a new process has to be told, since ending the old one is how a kernel is stopped.
        self._levels: dict[int, int] = {}
        self._wires: list[bytes] = []
        self._scheduled: list[tuple[int, bytes]] = []

    def add_line(self, channel: int, name: str | None = None) -> None:
        """Shows a channel in waveforms as one bit."""
        channel = _channel(channel)
        self.trace.lines[channel] = name or self.trace.lines.get(channel, f"ttl{channel}")

    def add_input(self, channel: int) -> None:
        """Makes a channel a TTL input, whose address 2 is its gate and 3 samples it."""
        channel = _channel(channel)
        self.add_line(channel)
        if channel not in self._levels:
            self._levels[channel] = 0
            self._unsent.append(message(ToDevice.ADD_INPUT, struct.pack("<II", channel, 0)))

    def connect(self, output: int, input: int, delay_mu: int = 0) -> None:
        """Wires address 0 of one channel to another: to its level if it is a TTL input, else to its queue."""
        wire = struct.pack("<IIq", _channel(output), _channel(input), _within("delay_mu", delay_mu, 0, 2**62))
        self._wires.append(message(ToDevice.CONNECT, wire))
        self._unsent.append(self._wires[-1])

    def schedule_levels(self, channel: int, changes: Iterable[tuple[int, int]]) -> None:
        """Drives a TTL input with each (time, level)."""
        self.add_input(channel)
        self._schedule(channel, True, [(time, bool(level)) for time, level in changes])

    def schedule_pulses(self, channel: int, times: Iterable[int], width_mu: int = 10) -> None:
        """Drives a TTL input with a pulse that rises at each time."""
        width_mu = _within("width_mu", width_mu, 1, _LAST_TIME)
        self.schedule_levels(channel, [edge for time in times for edge in ((time, 1), (time + width_mu, 0))])

    def schedule_data(self, channel: int, words: Iterable[tuple[int, int]]) -> None:
        """Puts each (time, data) in a channel's input queue."""
        self._schedule(channel, False, words)

    def _schedule(self, channel: int, is_level: bool, events: Iterable[tuple[int, int]]) -> None:
        checked = []
        for time, data in events:
            time = _within("an input's time", time, self.clock, _LAST_TIME)
            data = _within("an input's data", data, -(2**31), 2**31 - 1)
            content = struct.pack("<qIi?", time, _channel(channel), data, is_level)
            checked.append((time, message(ToDevice.SCHEDULE, content)))
        self._scheduled += checked
        self._unsent += [content for _, content in checked]

    def provide(self, declaration: Callable[..., Any], implementation: Callable[..., Any]) -> None:
        """Has the host carry out an `@extern` function. That takes no simulated time."""
        tag = tag_of_extern(declaration)
        if not callable(implementation):
            raise TypeError(f"{implementation!r} is not callable, so it cannot be {declaration.__name__}")
        self.externs[declaration.__name__] = HostFunction(tag, implementation, is_awaited=True)

    def close(self) -> None:
        if self._link:
            self._link.close()

    @contextlib.contextmanager
    def running(self, image: bytes) -> Iterator[None]:
        """Starts a kernel. An exception in the block stops it."""
        with self._lock:
            if self._is_running:
                raise RuntimeError("this Core is already running the kernel that made this RPC")
            try:
                self._is_running = True
                if not (self._link and self._link.is_usable()):
                    self._start()
                self.send(ToDevice.RUN, image)
                yield
                self._scheduled = [event for event in self._scheduled if event[0] > self.clock]
            except BaseException:
                self.close()
                raise
            finally:
                self._is_running = False

    def _start(self) -> None:
        self.close()
        earliest = self.clock + 1 if self._link else 0
        self._link = Link(self.target)
        unsent = set(map(id, self._unsent))
        times = self.clock, self.cursor, max((event.time for event in self.trace.outputs), default=0)
        self._unsent = [
            message(ToDevice.CONFIGURE, struct.pack("<9q", *times, *self._settings)),
            *(message(ToDevice.ADD_INPUT, struct.pack("<II", *line)) for line in self._levels.items()),
            *self._wires,
            *(content for time, content in self._scheduled if time >= earliest or id(content) in unsent),
        ]

    def send(self, kind: ToDevice, content: bytes) -> None:
        assert self._link
        unsent, self._unsent = self._unsent, []
        self._link.send(b"".join([*unsent, message(kind, content)]))

    def receive(self) -> tuple[int, bytes]:
        """The next message that is not just for the record."""
        assert self._link
        while True:
            kind, content = self._link.receive()
            if kind == ToHost.OUTPUT:
                time, channel, address = struct.unpack_from("<qIB", content)
                data = int.from_bytes(content[13:], "little", signed=len(content) == 17)
                self.trace.outputs.append(Output(time, channel, address, data))
            elif kind == ToHost.TIMES:
                self.clock, self.cursor = struct.unpack("<qq", content)
            elif kind == ToHost.INPUT:
                self.trace.inputs.append(Input(*struct.unpack("<qIi", content)))
            elif kind == ToHost.LEVEL:
                change = Input(*struct.unpack("<qIi", content))
                self.trace.levels.append(change)
                self._levels[change.channel] = change.data
            elif kind == ToHost.LOG:
                reader = Reader(content)
                self.trace.logs.append(Log(reader.unpack("q")[0], reader.text(), reader.text()))
            else:
                return kind, content
