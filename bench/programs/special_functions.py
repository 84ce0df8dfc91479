"""For each of ppspecial's functions: nanoseconds in two builds, and how far the first is from the interpreted one."""
import json, sys, time
import numpy as np
import ours, ppspecial, theirs

COUNT = 100_000
figures = {}
for name in ppspecial.__all__:
    rng = np.random.default_rng(0)
    if name in ("erfinv", "erfcinv", "ndtri", "logit"):
        x = rng.uniform(0.001, 0.999, COUNT)
    else:
        x = rng.uniform(0.1 if name[0] in "ykpbl" and "_" not in name else -20, 20, COUNT)
    builds = getattr(ours, name), getattr(theirs, name)
    arguments = [x] if builds[0].nin == 1 else [np.arange(COUNT) % 3, x] if name == "polygamma" else [x, abs(x[::-1])]
    found = builds[0](*arguments)[:3000]
    expected = np.array([getattr(ppspecial, name)(*row) for row in zip(*(each[:3000].tolist() for each in arguments))])
    error = np.where(found == expected, 0, abs(found - expected) / np.maximum(abs(expected), 1e-300)).max()
    best = [float("inf")] * 2
    for _ in range(int(sys.argv[1])):
        for index, function in enumerate(builds):
            start = time.process_time()
            function(*arguments)
            best[index] = min(best[index], (time.process_time() - start) / COUNT * 1e9)
    figures[name] = [*best, float(error)]
print(json.dumps(figures))
