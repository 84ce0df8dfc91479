"""owned_caller.py DIRECTORY: times the kernels there. Prints nanoseconds for an item, and what was left."""

import json
import sys
import time
from array import array

sys.path.insert(0, sys.argv[1])
import owned_kernels as kernels

SIZE = 20_000
numbers = [i / 7 for i in range(SIZE)]
scaled = [i / 3 for i in range(SIZE)]
particles = [kernels.Particle(x, 1.5) for x in numbers]
bodies = [kernels.Body(x, 1.5) for x in numbers]
source, target = array("d", numbers), array("d", numbers)
words, counts = [f"w{i % 500}" for i in range(SIZE)], {}

times, results = {}, []
for label, function, *arguments in [
    ("Read two lists", kernels.dot, numbers, numbers),
    ("Write a list", kernels.scale, scaled, 1.0001),
    ("Update slotted instances", kernels.drift, particles, 0.01),
    ("Call a method of instances", kernels.advance, bodies, 0.01),
    ("Read a frozen dataclass", kernels.oscillate, kernels.Spring(2.0, 0.1), SIZE),
    ("Read and write arrays", kernels.smooth, source, target),
    ("Count in a dict", kernels.count, words, counts),
]:
    for _ in range(100):
        start = time.thread_time()
        result = function(*arguments)
        times[label] = min(times.get(label, 1e9), (time.thread_time() - start) * 1e9 / SIZE)
    results.append(result)
results += [sum(scaled), particles[-1].x, bodies[-1].x, sum(target), counts["w7"]]
print(json.dumps([times, results]))
