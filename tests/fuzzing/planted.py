"""Measures the fuzzer: plants each bug of planted_bugs.toml in a copy of the tree, and looks for it."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from . import writer
from .executor import Executor
from .runner import Runner
from .trial import attempt, flags_of

ROOT = Path(__file__).resolve().parents[2]
BUILD_INPUTS = ["CMakeLists.txt", "pyproject.toml", "cmake", "prelude", "python", "runtime", "src"]


@dataclass
class Bug:
    name: str
    file: str
    theme: str
    old: str
    new: str
    is_in_llvm_pass: bool = False

    def applied_to(self, text):
        if text.count(self.old) != 1:
            raise ValueError(f"{self.file} has {self.old!r} {text.count(self.old)} times")
        return text.replace(self.old, self.new)

    def is_worth_trying(self, seed, settings):
        if self.is_in_llvm_pass and "-O0" in flags_of(seed, settings.extra_flags):
            return False
        return self.theme in writer.program(seed, settings.themes, settings.statements).themes


def bugs():
    text = Path(__file__).with_name("planted_bugs.toml").read_text(encoding="utf-8")
    return [Bug(**fields) for fields in tomllib.loads(text)["bug"]]


class TreeCopy:
    def __init__(self, root, jobs):
        self.root, self.jobs = root, jobs
        # As deep as the checkout's own, so that ccache has most of the objects.
        self.build_tree = root / "build" / f"python{sys.version_info.major}.{sys.version_info.minor}"
        for name in BUILD_INPUTS:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, root / name)
        self._cmake("-G", "Ninja", "-B", self.build_tree, f"-DPython_EXECUTABLE={sys.executable}")

    @contextlib.contextmanager
    def built_with(self, bug):
        """Gives the directory to import that Hasten from."""
        path = self.root / bug.file
        original = path.read_text(encoding="utf-8")
        path.write_text(bug.applied_to(original), encoding="utf-8")
        try:
            self._cmake("--build", self.build_tree, "--parallel", str(self.jobs))
            yield self.build_tree / "package"
        finally:
            path.write_text(original, encoding="utf-8")

    def _cmake(self, *arguments):
        environment = os.environ | {"CCACHE_BASEDIR": str(self.root)}
        # Where `./dev` has put CMake and Ninja, if the system has none.
        environment["PATH"] += os.pathsep + os.path.dirname(sys.executable)
        result = subprocess.run(
            ["cmake", *arguments], cwd=self.root, env=environment, capture_output=True, text=True
        )
        if result.returncode != 0:
            sys.exit(f"the copy does not build:\n{result.stdout}{result.stderr}")


def first_catch(runner, seeds):
    """The first trial that fails only with the planted bug."""
    with Executor() as sound:
        for trial in runner.trials(seeds):
            if not trial.symptom:
                continue
            if not attempt(sound, trial.seed, runner.settings).symptom:
                return trial
            print(f"seed {trial.seed} differs without the planted bug too", flush=True)
    return None


def catch_all(chosen, seeds, jobs, settings):
    """Prints how many programs an ordinary run takes at most to catch each, and returns those missed."""
    missed = []
    with tempfile.TemporaryDirectory(prefix="hasten-planted-") as directory:
        tree = TreeCopy(Path(directory).resolve(), jobs)
        for bug in chosen:
            worth_trying = (seed for seed in seeds if bug.is_worth_trying(seed, settings))
            with tree.built_with(bug) as package, Runner(jobs, settings, package=package) as runner:
                trial = first_catch(runner, worth_trying)
            if trial:
                outcome = f"caught by program {seeds.index(trial.seed) + 1} ({trial.symptom})"
            else:
                outcome = f"NOT CAUGHT in {len(seeds)} programs"
                missed.append(bug)
            print(f"{bug.file}: {bug.name}: {outcome}", flush=True)
    return missed
