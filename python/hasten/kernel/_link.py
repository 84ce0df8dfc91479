"""The simulator's process, and the messages of runtime/firmware/link.h."""

import contextlib
import enum
import os
import shutil
import signal
import struct
import subprocess
import weakref
from importlib.util import find_spec
from pathlib import Path

from hasten import _driver
from hasten.kernel._errors import DeviceError

EMULATORS = {"rv32g": "qemu-riscv32", "rv32ima": "qemu-riscv32", "cortexa9": "qemu-arm", "host": None}


class ToDevice(enum.IntEnum):
    CONFIGURE, ADD_INPUT, CONNECT, SCHEDULE, RUN, VALUE, RAISE = range(7)


class ToHost(enum.IntEnum):
    TIMES, OUTPUT, INPUT, LEVEL, LOG = range(5)
    RESOLVE, EXTERN, MATH, RPC, FRAME, RAISED, FINISHED, FAULT, ERROR = range(5, 14)


def message(kind: ToDevice, content: bytes) -> bytes:
    return struct.pack("<IB", len(content), kind) + content


def command_for(target: str) -> list[str]:
    """Raises DeviceError with what is missing."""
    firmware = Path(_driver.__file__).with_name("runtime") / "firmware" / target
    if not firmware.is_file():
        raise DeviceError(f"Hasten was built without the simulator for {target}")
    if (emulator := EMULATORS[target]) is None:
        return [str(firmware)]
    if found := shutil.which(emulator) or shutil.which(emulator + "-static"):
        return [found, str(firmware)]
    raise DeviceError(f"running on {target} needs `{emulator}` (from qemu-user), which is not on PATH")


def describe_devices() -> list[str]:
    """The rows of `hasten doctor`."""
    rows = []
    for target, emulator in EMULATORS.items():
        try:
            command = command_for(target)
            rows.append(f"{target}: simulated" + (f" under {command[0]}" if emulator else ""))
        except DeviceError as lack:
            rows.append(f"{target}: compiles only; {lack}")
    if not find_spec("numpy"):
        rows.append("there is no NumPy, which `Core` needs and the `kernel` commands do not")
    return rows


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()


class Link:
    def __init__(self, target: str) -> None:
        command, pipe = command_for(target), subprocess.PIPE
        try:
            # In a session of its own, a Ctrl-C at the prompt does not reach it.
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        except OSError as error:
            raise DeviceError(f"cannot start the simulator for {target}: {error}") from None
        self._owner = os.getpid()
        self.close = weakref.finalize(self, _end, self.process, self._owner)

    def is_usable(self) -> bool:
        """After a fork, the process is still the parent's."""
        return self._owner == os.getpid() and self.process.poll() is None

    def send(self, messages: bytes) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(messages)
            self.process.stdin.flush()
        except BrokenPipeError:
            pass  # What it has written still says why, and `receive` reports the end.

    def receive(self) -> tuple[int, bytes]:
        size, kind = struct.unpack("<IB", self._read(5))
        return kind, self._read(size)

    def _read(self, size: int) -> bytes:
        assert self.process.stdout
        content = self.process.stdout.read(size)
        if len(content) == size:
            return content
        status = self.process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        raise DeviceError(f"the simulator's process ended during a kernel: {cause}")
