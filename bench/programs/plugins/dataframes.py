"""Takes the name of the work, how many rows it has, and how often it is repeated."""

import math
import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def score(x):
    return math.sqrt(x) * 2.5 if x > 0.5 else x * x + 1


def work(name, frame, table):
    if name in ("numpy", "masked", "backed"):
        return (frame["a"] * frame["b"] + frame["c"]) / (frame["a"] + 1.5) - frame["b"]
    if name == "arrow":
        a, b, c = table["a"], table["b"], table["c"]
        return pc.subtract(pc.divide(pc.add(pc.multiply(a, b), c), pc.add(a, 1.5)), b)
    if name == "apply":
        return frame["a"].apply(score)
    if name == "labels":
        return frame["a"].apply(lambda x: "high" if x > 0.5 else "low")
    raise SystemExit(f"there is no work called {name}")


name, rows, repeats = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
chance = np.random.default_rng(0)
frame = pd.DataFrame({key: chance.random(rows) for key in "abc"})
if name in ("masked", "backed", "arrow"):
    frame.loc[::10, "c"] = np.nan
    frame = frame.astype("Float64" if name == "masked" else "float64[pyarrow]")
table = pa.table(frame) if name == "arrow" else None
work(name, frame, table)
start = time.process_time()
for _ in range(repeats):
    result = work(name, frame, table)
seconds = time.process_time() - start
print(result[:20], pc.sum(result) if name == "arrow" else result.max())
print(seconds)
