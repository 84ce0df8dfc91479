"""Finds suspect trips in a table of several chunks with nulls. Each formula runs as one pass."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def batch(seed, count):
    chance = np.random.default_rng(seed)
    return pa.record_batch(
        {
            "miles": chance.uniform(0, 30, count),
            "seconds": chance.integers(60, 4000, count),
            "fare": chance.uniform(3, 90, count),
            "tip": pa.array(chance.uniform(0, 15, count), mask=chance.random(count) < 0.3),
        }
    )


trips = pa.Table.from_batches([batch(seed, 250_000) for seed in range(4)]).slice(5)
speed = pc.divide(pc.multiply(trips["miles"], 1.609), pc.divide(trips["seconds"], 3600.0))
share = pc.divide(trips["tip"], pc.add(trips["fare"], trips["tip"].fill_null(0)))
is_suspect = pc.or_kleene(pc.greater(speed, 130), pc.greater(share, 0.75))

print(pc.mean(speed), pc.mean(share), share.null_count)
print(pc.value_counts(is_suspect).to_pylist())
print(trips.filter(is_suspect).slice(0, 3).to_pylist())
