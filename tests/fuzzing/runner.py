"""Tries a range of seeds on several processors, and sums up."""

import collections
import itertools
import queue
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from .executor import WRONG_OUTPUT, Executor
from .trial import attempt, shrunk

PROGRESS_SECONDS = 30
# Enough trials for a processor to stay busy while another has a slow one.
LOOKAHEAD = 16


class Summary:
    """Is given the trials in the order of their seeds."""

    def __init__(self):
        self.counts = collections.Counter()
        self.streak = self.longest_streak = 0
        self.seconds = 0.0
        self.next_seed = None

    def add(self, trial):
        self.next_seed = trial.seed + 1
        self.seconds += trial.seconds
        if not trial.compared:
            self.counts["skipped"] += 1
            return
        self.counts.update(["compared", trial.status])
        self.counts["differ"] += trial.symptom is not None
        self.counts["entered native code"] += trial.entered_native_code
        self.counts["took a guard exit"] += trial.took_exits
        self.counts["boxed nothing"] += trial.boxed_nothing
        self.streak = 0 if trial.symptom else self.streak + 1
        self.longest_streak = max(self.longest_streak, self.streak)

    def progress(self):
        counts = self.counts
        return (
            f"{counts['compared']} programs, {counts['differ']} differ, {self.streak} clean in a row; "
            f"resume with --seed {self.next_seed}"
        )

    def __str__(self):
        total = max(self.counts["compared"], 1)

        def shares(*names):
            return ", ".join(f"{name} {self.counts[name] / total:.1%}" for name in names)

        return "\n".join(
            [
                self.progress(),
                f"longest clean streak: {self.longest_streak}",
                f"skipped, as too slow on CPython: {self.counts['skipped']}",
                f"programs that {shares('entered native code', 'took a guard exit', 'boxed nothing')}",
                f"case functions: {shares('native', 'mixed', 'python')}",
                f"processor time: {self.seconds / total:.2f} s a program",
            ]
        )


class Runner:
    def __init__(self, jobs, settings, **executor_options):
        self.jobs, self.settings = jobs, settings
        self.stack = ExitStack()
        self.idle = queue.SimpleQueue()
        for _ in range(jobs):
            self.idle.put(self.stack.enter_context(Executor(**executor_options)))
        self.pool = ThreadPoolExecutor(jobs)
        self.stack.callback(self.pool.shutdown, cancel_futures=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stack.close()

    def submit(self, function, *arguments):
        def with_executor():
            executor = self.idle.get()
            try:
                return function(executor, *arguments)
            finally:
                self.idle.put(executor)

        return self.pool.submit(with_executor)

    def trials(self, seeds):
        """In order, while later ones are under way."""
        started = (self.submit(attempt, seed, self.settings) for seed in seeds)
        pending = collections.deque(itertools.islice(started, 1 + LOOKAHEAD * (self.jobs - 1)))
        while pending:
            yield pending.popleft().result()
            pending.extend(itertools.islice(started, 1))


def save(trial, source, directory):
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / f"{trial.seed}.py"
    path.write_text(f"# {' '.join(trial.flags)}: {trial.symptom}\n{source}", encoding="utf-8")
    return path


def fuzz(runner, seeds, directory, shrinks=True):
    """Prints what it finds, and returns the summary, also when it is interrupted."""
    summary, known, last_progress = Summary(), set(), time.monotonic()
    try:
        for trial in runner.trials(seeds):
            summary.add(trial)
            if trial.symptom:
                path = save(trial, trial.source, directory)
                print(
                    f"{path}: {'+'.join(trial.themes)} {' '.join(trial.flags)}: {trial.symptom}", flush=True
                )
                # One fault is likely to be behind all failures with the same message.
                if shrinks and (trial.symptom == WRONG_OUTPUT or trial.symptom not in known):
                    save(trial, runner.submit(shrunk, trial).result(), directory)
                known.add(trial.symptom)
            if time.monotonic() - last_progress > PROGRESS_SECONDS:
                print(summary.progress(), flush=True)
                last_progress = time.monotonic()
    except KeyboardInterrupt:
        print("interrupted")
    return summary
