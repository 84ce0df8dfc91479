"""Runs a program under CPython and under Hasten, and says how the two differ."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

# In processor time. A shrunk program may never end.
CPYTHON_SECONDS, HASTEN_SECONDS = 2, 60
WRONG_OUTPUT = "the output differs"
# The ways to take a program through Hasten.
RUN, STANDALONE, THROUGH_C, BYTECODE = "run", "standalone", "through C", "bytecode"
WITHOUT_CPYTHON = (STANDALONE, THROUGH_C)


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


def comparable(text):
    return re.sub(r" at 0x[0-9a-f]+", " at 0x", text)


def without_library_frames(stderr):
    """Drops what docs/correctness.md lets a traceback lack."""
    stderr = re.sub(r'^  File "(?!.*main\.py").*\n(?:    .*\n)*', "", stderr, flags=re.M)
    return re.sub(r"\. Did you (mean|forget).*", "", stderr)


def with_last_line(outcome):
    """A standalone program prints only the end of a traceback."""
    return replace(outcome, stderr="".join(outcome.stderr.splitlines(keepends=True)[-1:]))


def refusals(outcome):
    """What `--standalone` said that it cannot take, or the executable that it cannot do."""
    if "cannot run without CPython" not in outcome.stderr:
        return re.findall(r"NotImplementedError\W+([^'\n]*CPython)", outcome.stdout + outcome.stderr)[:1]
    found = re.findall(r"^hasten: error: main.py:\d+: (.*?)(?:, and is reached .*)?$", outcome.stderr, re.M)
    return list(dict.fromkeys(found))


def symptom(expected, actual):
    """How Hasten differs, in words that stay the same while a program shrinks; or None."""
    if actual == expected:
        return None
    if actual.status == -signal.SIGXCPU:
        return "it does not end"
    complaint = re.search(
        r"^.*(hasten: |Sanitizer|runtime error|Fatal Python|: error: ).*", actual.stderr, re.M
    )
    if complaint or actual.status not in (0, 1):
        return f"status {actual.status}: " + re.sub(r"\S*\d\S*", "_", complaint[0] if complaint else "")[:140]
    return WRONG_OUTPUT if actual.stdout != expected.stdout else "stderr or the status differs"


class Executor:
    """A directory and a server. The environment is passed on, so sanitizers' settings reach the programs."""

    def __init__(self, package=None, fresh=False):
        """`package` is the directory to import Hasten from. `fresh` starts a new Python for every run."""
        self.fresh = fresh
        self.seconds = 0.0
        self.directory = Path(tempfile.mkdtemp(prefix="hasten-fuzz-")).resolve()
        # It ends the search for a project root.
        (self.directory / ".git").mkdir()
        search_path = [package] if package else filter(None, os.getenv("PYTHONPATH", "").split(":"))
        defaults = {"PYTHONMALLOC": "debug", "HASTEN_JOBS": "1"}
        required = {
            "HASTEN_CACHE_DIR": str(self.directory / "cache"),
            "HASTEN_STATS": str(self.directory / "stats.json"),
            "HASTEN_STRICT": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": ":".join(map(os.path.abspath, search_path)),
            "PYTHONUTF8": "1",
        }
        self.server = subprocess.Popen(
            [sys.executable, Path(__file__).resolve().with_name("server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.directory,
            # Or Ctrl-C would reach the program too, and look like a failure. The end of its input stops it.
            start_new_session=True,
            env=defaults | dict(os.environ) | required,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.communicate()
        shutil.rmtree(self.directory)

    def cpython(self, source, fresh=False):
        """The outcome, or None if the program takes too long."""
        outcome = self._run(source, ["main.py"], hasten=False, fresh=fresh, seconds=CPYTHON_SECONDS)
        return outcome if outcome.status >= 0 else None

    def hasten(self, source, flags, fresh=False):
        for name in "stats.json", "report.json":
            (self.directory / name).unlink(missing_ok=True)
        shutil.rmtree(self.directory / "cache" / "hasten-builds", ignore_errors=True)
        words = ["run", *flags, "--report-opt-json", "report.json", "main.py"]
        return self._run(source, words, hasten=True, fresh=fresh, seconds=HASTEN_SECONDS)

    def bytecode(self, source, flags):
        """The outcome under the Python backend, and what that says it did."""
        shutil.rmtree(self.directory / "cache" / "hasten-builds", ignore_errors=True)
        words = ["--backend", "python", *flags, "main.py"]
        built, outcome = (
            self._run(source, [command, *words], hasten=True, fresh=False, seconds=HASTEN_SECONDS)
            for command in ("build", "run")
        )
        return outcome, re.findall(r" [1-9]\d* \w+ (folded|inlined|hoisted)", built.stdout)

    def standalone(self, source, flags, through_c=False):
        """The outcome of the executable, or of the step that failed to make one."""
        shutil.rmtree(self.directory / "cache" / "hasten-builds", ignore_errors=True)
        if through_c:
            compiler = [os.getenv("CC", "cc"), "-std=c11", *[flag for flag in flags if flag.startswith("-O")]]
            steps = [
                (["emit", "c", "--standalone", *flags, "main.py", "-o", "main.c"], True),
                ([*compiler, "main.c", "-o", "main", "-lm"], False),
                (["./main"], False),
            ]
        else:
            steps = [
                (["build", "--standalone", *flags, "main.py", "-o", "dist"], True),
                (["dist/main"], False),
            ]
        for words, is_hasten in steps:
            outcome = self._run(
                source, words, fresh=False, hasten=is_hasten, executable=not is_hasten, seconds=HASTEN_SECONDS
            )
            if outcome.status != 0:
                break
        return outcome

    def written(self, name):
        """The `stats` or the `report` of the last run under Hasten, or nothing if it ended early."""
        path = self.directory / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def _run(self, source, words, fresh, **request):
        (self.directory / "main.py").write_text(source, encoding="utf-8")
        request |= {"words": words, "fresh": fresh or self.fresh}
        print(json.dumps(request), file=self.server.stdin, flush=True)
        status, seconds = json.loads(self.server.stdout.readline())
        self.seconds += seconds
        stdout, stderr = (
            comparable((self.directory / name).read_bytes().decode(errors="backslashreplace"))
            for name in ("out", "err")
        )
        stderr = re.sub(r"^hasten: timing: .*\n", "", stderr, flags=re.M)
        return Outcome(status, stdout, without_library_frames(stderr))
