"""Two NumPy loops that XLA runs whole. It needs jaxlib, and gives the same output without.

    python heat.py
    hasten emit stablehlo heat.py
"""

import sys

import numpy as np

from hasten import Tensor, f64, xla

SIZE = 48


@xla.jit
def settle(plate: Tensor[f64, (SIZE, SIZE)], tolerance: float):
    """Lets heat spread from the plate's edges until little changes."""
    now, later = plate.copy(), plate.copy()
    for step in range(1, 100_000):
        later[1:-1, 1:-1] = 0.25 * (now[:-2, 1:-1] + now[2:, 1:-1] + now[1:-1, :-2] + now[1:-1, 2:])
        now, later = later, now
        if np.abs(now - later).max() < tolerance:
            return now, step
    raise ValueError("the plate has not settled")


@xla.jit
def depth_of(plate: Tensor[f64, (SIZE, SIZE)], temperature: float):
    """The first row that is all cooler than that, or None."""
    for index, row in enumerate(plate):
        if (row < temperature).all():
            return index
    return None


plate = np.zeros((SIZE, SIZE))
plate[0] = 100.0
plate, steps = settle(plate, 1e-6)
print(f"settled after {steps} steps, with {plate[SIZE // 2, SIZE // 2]} at the centre")
print("below 10 from row", depth_of(plate, 10.0), "and below 0 from row", depth_of(plate, 0.0))
print("on XLA:", xla.compiled(settle), xla.compiled(depth_of), file=sys.stderr)
