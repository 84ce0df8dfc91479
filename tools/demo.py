"""Runs one program under CPython and under Hasten, cold and warm, and prints the times."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main(program: str) -> None:
    hasten = str(Path(sys.executable).with_name("hasten"))
    runs = [
        (f"CPython {platform.python_version()}", [sys.executable, program]),
        ("Hasten, cold (compiling first)", [hasten, "run", program]),
        ("Hasten, warm (from its cache)", [hasten, "run", program]),
    ]
    expected, baseline = None, 0.0
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"HASTEN_CACHE_DIR": cache}
        for label, command in runs:
            start = time.perf_counter()
            result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
            seconds = time.perf_counter() - start
            if result.returncode != 0:
                sys.exit(f"error: {label}: {program} exited with status {result.returncode}")
            if expected is None:
                expected, baseline = result.stdout, seconds
                print(expected)
            elif result.stdout != expected:
                sys.exit(f"error: {label}: the output differs from CPython's:\n{result.stdout}")
            print(f"{label:32}{seconds:7.3f} s {baseline / seconds:7.1f}x", flush=True)
    print(f"\nAll three printed the same. Run it yourself: {os.path.relpath(hasten)} run {program}")


if __name__ == "__main__":
    main(sys.argv[1])
