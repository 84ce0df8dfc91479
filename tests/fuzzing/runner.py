"""Tries a range of seeds on several processors, and sums up."""

import collections
import itertools
import queue
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from .executor import BYTECODE, RUN, WITHOUT_CPYTHON, WRONG_OUTPUT, Executor
from .trial import attempt, shrunk

PROGRESS_SECONDS = 30
# Enough trials for a processor to stay busy while another has a slow one.
LOOKAHEAD = 16
LISTED_CAUSES = 15


class Summary:
    """Is given the trials in the order of their seeds."""

    def __init__(self, path=RUN):
        self.path = path
        self.counts = collections.Counter()
        # For each cause of a refusal, the seeds that have it.
        self.refused_seeds = collections.defaultdict(list)
        self.streak = self.longest_streak = 0
        self.seconds = 0.0
        self.next_seed = None

    def add(self, trial):
        self.next_seed = trial.seed + 1
        self.seconds += trial.seconds
        for cause in trial.refusals:
            self.refused_seeds[cause].append(trial.seed)
        if not trial.compared:
            self.counts["refused" if trial.refusals else "skipped"] += 1
            return
        self.counts.update(["compared", trial.status, *trial.optimizations])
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

    def coverage(self):
        """How much of the programs was native."""
        built, refused = self.counts["compared"], self.counts["refused"]
        if self.path in WITHOUT_CPYTHON:
            commonest = sorted(self.refused_seeds.items(), key=lambda item: -len(item[1]))[:LISTED_CAUSES]
            causes = [f"{len(seeds):6} {cause} (--seed {seeds[0]})" for cause, seeds in commonest]
            return [f"refused: {refused} of {built + refused}", *causes]

        def shares(*names):
            return ", ".join(f"{name} {self.counts[name] / max(built, 1):.1%}" for name in names)

        if self.path == BYTECODE:
            return [f"programs with something {shares('folded', 'inlined', 'hoisted')}"]
        return [
            f"programs that {shares('entered native code', 'took a guard exit', 'boxed nothing')}",
            f"case functions: {shares('native', 'mixed', 'python')}",
        ]

    def __str__(self):
        total = max(self.counts["compared"] + self.counts["refused"], 1)
        return "\n".join(
            [
                self.progress(),
                f"longest clean streak: {self.longest_streak}",
                f"skipped, as too slow on CPython: {self.counts['skipped']}",
                *self.coverage(),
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
    finding = trial.symptom or "; ".join(trial.refusals)
    path.write_text(f"# {' '.join(trial.flags)}: {finding}\n{source}", encoding="utf-8")
    return path


def fuzz(runner, seeds, directory, shrinks=True):
    """Prints what it finds, and returns the summary, also when it is interrupted."""
    summary, known, last_progress = Summary(runner.settings.path), set(), time.monotonic()
    try:
        for trial in runner.trials(seeds):
            summary.add(trial)
            if trial.refusals:
                save(trial, trial.source, directory / "refused")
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
