"""A Python module that C and C++ programs call. docs/c-libraries.md builds it."""

import math

from hasten import Buffer, i32, native


class Degenerate(ValueError):
    pass


@native.export
def triangle_area(a: float, b: float, c: float) -> float:
    """The area of a triangle with these sides."""
    half = (a + b + c) / 2
    if half <= max(a, b, c):
        raise Degenerate(f"no triangle has the sides {a}, {b} and {c}")
    return math.sqrt(half * (half - a) * (half - b) * (half - c))


@native.export(name="geometry_hull_size")
def hull_size(xs: Buffer[float], ys: Buffer[float]) -> i32:
    """How many of the points are corners of their convex hull."""
    points = sorted(set(zip(xs, ys)))
    count = 0
    for chain in (points, points[::-1]):
        kept = []
        for x, y in chain:
            while len(kept) > 1:
                (x0, y0), (x1, y1) = kept[-2], kept[-1]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                kept.pop()
            kept.append((x, y))
        count += len(kept) - 1
    return count
