"""Runs programs under CPython and under Hasten, and compares what they show.

Hasten is the one that the interpreter running pytest can import: an installed one, or a build tree's
package on PYTHONPATH. Tests get a `Sandbox` from the `sandbox` fixture.
"""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import sanitizers

ROOT = Path(__file__).resolve().parent.parent
LAUNCHER = ROOT / "python" / "scripts" / "hasten"
# Only so that a hang ends.
TIMEOUT = 300


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    # What HASTEN_STATS and --report-opt-json wrote; `Sandbox.run` and `Sandbox.compare` fill them in.
    stats: dict | None = None
    report: dict | None = None
    # How often the compiler ran, from `Sandbox.application`.
    builds: int | None = None

    @property
    def native_entries(self):
        return self.stats["native_entries"] if self.stats else 0

    @property
    def last_error_line(self):
        return self.stderr.splitlines()[-1] if self.stderr else ""

    def function(self, name):
        """The report's entry for the one function with this qualified name."""
        found = [entry for entry in self.report["functions"] if entry["name"] == name]
        assert len(found) == 1, f"{len(found)} functions are called {name}"
        return found[0]


def assert_same(actual, expected, *, whole_stderr=True):
    if whole_stderr:
        assert actual.stderr == expected.stderr
    else:
        assert actual.last_error_line == expected.last_error_line, actual.stderr
    assert actual.stdout == expected.stdout
    assert actual.status == expected.status


class Sandbox:
    """A project directory with a cache of its own. A fault in the compiler is fatal here."""

    def __init__(self, base):
        self.base = base.resolve()
        self.directory = self.base / "project"
        self.cache = self.base / "cache"
        # It ends the search for a project root.
        (self.directory / ".git").mkdir(parents=True)
        (self.base / "tmp").mkdir()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HASTEN_", "PYTHON", "PYTEST_")) or name == "PYTHONHOME"
        }
        search_path = [os.path.abspath(entry) for entry in os.getenv("PYTHONPATH", "").split(":") if entry]
        self.environment = inherited | {
            "HASTEN_CACHE_DIR": str(self.cache),
            "HASTEN_STRICT": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": ":".join(search_path),
            "PYTHONUTF8": "1",
            "TMPDIR": str(self.base / "tmp"),
        }

    def write(self, name, content):
        """Writes bytes as they are, and text without its common indentation and first newline."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def start(self, *arguments, env=None, **options):
        """Starts the interpreter. A variable that `env` maps to None is unset."""
        environment = self.environment | (env or {}) | sanitizers.environment(self.base)
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, *arguments],
            env={name: str(value) for name, value in environment.items() if value is not None},
            **(pipes | {"cwd": self.directory} | options),
        )

    def python(self, *arguments, input="", **options):
        return finish(self.start(*arguments, **options), input)

    def hasten(self, *arguments, python_flags=(), **options):
        return self.python(*python_flags, LAUNCHER, *arguments, **options)

    def run(self, program, *flags, args=(), env=None, **options):
        """Runs a program under Hasten: source text, a Path, or a list such as ["-m", "name"]."""
        files = {"stats": self.base / "stats.json", "report": self.base / "report.json"}
        for file in files.values():
            file.unlink(missing_ok=True)
        command = ["run", *flags, "--report-opt-json", files["report"], *self._words(program), "--", *args]
        result = self.hasten(*command, env={"HASTEN_STATS": files["stats"]} | (env or {}), **options)
        for name, file in files.items():
            setattr(result, name, json.loads(file.read_bytes()) if file.exists() else None)
        return result

    def application(self, program, *arguments, env=None, **options):
        """Runs source text, or a list of words, under `python`. Hasten does only what it is asked to."""
        stats = self.base / "stats.json"
        stats.unlink(missing_ok=True)
        env = {"HASTEN_STATS": stats, "HASTEN_TIMINGS": "1"} | (env or {})
        result = self.python(*self._words(program), *arguments, env=env, **options)
        lines = result.stderr.splitlines(keepends=True)
        result.stderr = "".join(line for line in lines if not line.startswith("hasten: timing: "))
        result.builds = sum(line.startswith("hasten: timing: total") for line in lines)
        result.stats = json.loads(stats.read_bytes()) if stats.exists() else None
        return result

    def compare(self, program, *flags, args=(), python_flags=(), whole_stderr=True, **options):
        """Asserts that Hasten gives CPython's stdout, stderr and exit status, and returns Hasten's result."""
        words = self._words(program)
        # Whether Python repeats a module's warnings depends on its having been compiled before.
        options["env"] = {"PYTHONDONTWRITEBYTECODE": "1"} | options.get("env", {})
        expected = self.python(*python_flags, *words, *args, **options)
        actual = self.run(words, *flags, args=args, python_flags=python_flags, **options)
        assert_same(actual, expected, whole_stderr=whole_stderr)
        return actual

    def _words(self, program):
        if isinstance(program, str | bytes):
            return [self.write("main.py", program).name]
        return program if isinstance(program, list) else [program]


def edit_unnoticeably(path, old, new):
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def finish(process, input=""):
    with process:
        try:
            streams = process.communicate(input.encode() if process.stdin else None, TIMEOUT)
        except subprocess.TimeoutExpired:
            process.kill()
            raise
    stdout, stderr = ((stream or b"").decode(errors="surrogateescape") for stream in streams)
    return Result(process.returncode, stdout, stderr)
