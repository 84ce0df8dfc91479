"""Times programs on asyncio, and an echo server on `hasten.aio` beside asyncio's."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Failure, Meter
from bench.report import table

GOAL = 2
CONNECTIONS, ROUNDS, MESSAGE = 50, 2000, b"x" * 64
PROGRAMS = Path(__file__).with_name("programs")
SERVER = Path(__file__).parents[1] / "examples" / "echo_server.py"


def server_seconds(command: Sequence[str], rounds: int, variables: dict[str, str], timeout: int) -> float:
    """The server's CPU time. In a round each connection sends a message, and then each reads its echo."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables, text=True) as server:
        assert server.stdout is not None
        try:
            port = int(server.stdout.readline())
            peers = [socket.create_connection(("127.0.0.1", port), timeout) for _ in range(CONNECTIONS)]
            for _ in range(rounds):
                for peer in peers:
                    peer.sendall(MESSAGE)
                if any(peer.recv(len(MESSAGE)) != MESSAGE for peer in peers):
                    raise ValueError("a wrong echo")
            for peer in peers:
                peer.close()
        except (OSError, ValueError) as error:
            server.kill()
            raise Failure("failed", f"{' '.join(command)}: {error}") from None
        usage = os.wait4(server.pid, 0)[2]
        return usage.ru_utime + usage.ru_stime


def echo_table(hasten: Sequence[str], meter: Meter, scratch: Path, repeat: int, timeout: int) -> str:
    variables = {"HASTEN_CACHE_DIR": str(scratch / "cache")}
    meter.run([*hasten, "build", "--standalone", str(SERVER), "-o", str(scratch)], scratch, variables)
    count, library = str(CONNECTIONS), [sys.executable, str(PROGRAMS / "asyncio_echo.py")]
    servers = {
        "asyncio, streams": [*library, count, "streams"],
        "asyncio, a protocol": [*library, count, "protocol"],
        "`aio` under `run`": [*hasten, "run", str(SERVER), "--", count],
        "`aio` standalone": [str(scratch / SERVER.stem), count],
    }
    seconds = {}
    for name, command in servers.items():
        idle, busy = (
            min(server_seconds(command, rounds, variables, timeout) for _ in range(repeat + (rounds == 0)))
            for rounds in (0, ROUNDS)
        )
        seconds[name] = busy - idle
    rows = [["Echo server", "Microseconds a message", "As fast as streams"]]
    for name, each in seconds.items():
        rows.append(
            [name, f"{each / (CONNECTIONS * ROUNDS) * 1e6:.1f}", f"{seconds['asyncio, streams'] / each:.2f}x"]
        )
    return table(rows)


def asyncio_table(hasten: Sequence[str], meter: Meter, scratch: Path, repeat: int) -> str:
    program, variables = str(PROGRAMS / "coroutines.py"), {"HASTEN_CACHE_DIR": str(scratch / "cache")}
    best: dict[tuple[str, str], list[float]] = {}
    for _ in range(repeat):
        for side, command in enumerate([[sys.executable, program], [*hasten, "run", program]]):
            for name, result, seconds in map(
                str.split, meter.run(command, scratch, variables).output.decode().splitlines()
            ):
                times = best.setdefault((name, result), [float("inf")] * 2)
                times[side] = min(times[side], float(seconds))
    if any(float("inf") in times for times in best.values()):
        raise Failure("wrong", "the results of coroutines.py differ from CPython's")
    rows = [["On asyncio", "CPython", "Hasten", "As fast"]]
    rows += [
        [name.replace("_", " "), f"{a:.3f}", f"{b:.3f}", f"{a / b:.2f}x"]
        for (name, _), (a, b) in best.items()
    ]
    return table(rows)


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    with tempfile.TemporaryDirectory(prefix="hasten-coroutines-") as directory:
        scratch = Path(directory)
        meter = Meter(scratch, timeout)
        tables = [
            asyncio_table(hasten, meter, scratch, repeat),
            echo_table(hasten, meter, scratch, repeat, timeout),
        ]
    return "\n\n".join(["## Coroutines", *tables, f"The goal for `aio` is {GOAL}x."])
