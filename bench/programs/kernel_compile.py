"""Prints how long the Rabi flop takes to compile: CPU and elapsed seconds, then elapsed from the cache."""

import importlib
import sys
import time

examples, target = sys.argv[1:]
sys.path.insert(0, examples)
example = importlib.import_module("rabi_flop")
core = example.Core(target)
experiment = example.RabiFlop(core, [1e-6] * 9, 20)

cpu, start = time.process_time(), time.perf_counter()
core.build("kernel.elf", experiment.run)
print(time.process_time() - cpu, time.perf_counter() - start)
start = time.perf_counter()
core.build("kernel.elf", experiment.run)
print(time.perf_counter() - start)
