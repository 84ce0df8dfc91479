"""Runs one of CPython's test modules, and writes what became of its tests as JSON.

python run_suite.py DIRECTORY SUITE OUTPUT
"""

import importlib
import json
import sys
import unittest
from pathlib import Path

IMPORTED_AFRESH = ["bisect", "heapq", "statistics"]


def native_entries():
    readers = {getattr(finder, "hasten_counters", None) for finder in sys.meta_path} - {None}
    return sum(read()[0] for read in readers)


class Result(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.native = 0
        self.entries = 0

    def startTest(self, test):
        super().startTest(test)
        # It is the last line if the process dies.
        print("starting", test.id(), file=sys.__stderr__, flush=True)
        self.entries = native_entries()

    def stopTest(self, test):
        super().stopTest(test)
        self.native += native_entries() > self.entries


def serve_as_fresh(name):
    """A module that is imported twice runs as Python, so the suite gets the first import each time."""
    module = importlib.import_module(name)
    helper = importlib.import_module("test.support.import_helper")
    import_fresh = helper.import_fresh_module
    helper.import_fresh_module = lambda wanted, **options: (
        module if wanted == name else import_fresh(wanted, **options)
    )


def main(directory, suite, output):
    sys.path.insert(0, directory)
    name = suite.removeprefix("test_")
    # unittest has already imported the installed copies of some.
    sys.modules.pop(name, None)
    if name in IMPORTED_AFRESH:
        serve_as_fresh(name)
    result = Result()
    unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(f"test.{suite}")).run(result)
    failed = {getattr(test, "test_case", test).id(): text for test, text in result.failures + result.errors}
    outcome = {"ran": result.testsRun - len(result.skipped), "native": result.native, "failed": failed}
    Path(output).write_text(json.dumps(outcome))


if __name__ == "__main__":
    main(*sys.argv[1:])
