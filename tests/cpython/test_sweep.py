"""Every module of the standard library goes through the whole compiler, within bounds and past no limit."""

import json
import os
import resource
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from harness import LAUNCHER

STDLIB = Path(sysconfig.get_path("stdlib"))
MOST_CPU_SECONDS = 120
MOST_MEGABYTES = 1024
IN_EVERY_RUN = ["contextlib.py", "graphlib.py", "json/scanner.py", "encodings/cp1252.py", "sched.py"]


def modules():
    for directory, inside, files in os.walk(STDLIB):
        inside[:] = sorted(set(inside) - {"site-packages", "test", "tests", "idle_test"})
        for file in sorted(files):
            if file.endswith(".py"):
                name = os.path.relpath(Path(directory, file), STDLIB)
                yield pytest.param(name, marks=[] if name in IN_EVERY_RUN else pytest.mark.long)


def cap_time():
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))


@pytest.mark.parametrize("name", list(modules()))
def test_module_compiles(sandbox, record_property, name):
    shutil.copy(STDLIB / name, sandbox.directory / "swept.py")
    command = "-O0 build --python-extension --compile-all swept.py --report-opt-json report.json".split()
    with sandbox.start(LAUNCHER, *command, stderr=subprocess.STDOUT, preexec_fn=cap_time) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
    assert status == 0, output
    assert megabytes < MOST_MEGABYTES
    functions = json.loads((sandbox.directory / "report.json").read_bytes())["functions"]
    assert [entry for entry in functions if entry["cause"] and "too-large" in entry["cause"]["code"]] == []
    compiled = sum(entry["status"] != "python" for entry in functions)
    assert compiled or name not in IN_EVERY_RUN
    record_property("swept", (name, seconds, megabytes, compiled, len(functions) - 1))
    shutil.rmtree(sandbox.base)
