"""Runs programs in forks of itself, which saves starting Python and importing for each. See `executor.py`.

A request is a line of JSON on stdin, and the reply is the exit status and the processor time.
"""

import gc
import importlib
import json
import os
import resource
import sys
import types

PRELOADED = """abc argparse array ast bisect cmath collections contextlib copy dataclasses enum functools
    heapq itertools linecache math operator random re string traceback typing weakref hasten._compiler"""
OUTPUT_LIMIT = 1 << 28


def next_request_in_child():
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            return json.loads(line)
        _, status, usage = os.wait4(child, 0)
        print(json.dumps([os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime]), flush=True)
    sys.exit()


def confine(request):
    # Processor time, unlike elapsed time, does not depend on what else the machine does.
    resource.setrlimit(resource.RLIMIT_CPU, (request["seconds"], request["seconds"] + 1))
    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_LIMIT, OUTPUT_LIMIT))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    writing = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    for number, (name, flags) in enumerate([("main.py", os.O_RDONLY), ("out", writing), ("err", writing)]):
        descriptor = os.open(name, flags)
        os.dup2(descriptor, number)
        os.close(descriptor)


def run_under_cpython(path):
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = path
    status = 0
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec"), vars(module))
    except Exception as error:
        error.__traceback__ = error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        status = 1
    sys.stdout.flush()
    os._exit(status)


def main():
    from hasten import _driver

    for name in PRELOADED.split():
        importlib.import_module(name)
    # Or each child's collector would touch, and so copy, every page.
    gc.freeze()
    request = next_request_in_child()
    confine(request)
    words = request["words"]
    if request.get("executable"):
        os.execvp(words[0], words)
    if request["fresh"]:
        os.execv(sys.executable, [sys.executable, *(["-m", "hasten"] if request["hasten"] else []), *words])
    if request["hasten"]:
        sys.argv[1:] = sys.orig_argv[2:] = words
        _driver.main()
    sys.argv[:] = words
    run_under_cpython(os.path.abspath(words[0]))


if __name__ == "__main__":
    main()
