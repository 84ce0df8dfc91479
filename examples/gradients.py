"""Finds a pendulum's length and damping from its swing, by differentiating a simulation of it."""

import math

import numpy as np

import hasten

STEP = 0.001
STEPS_BETWEEN_SAMPLES = 50


def swing(length: float, damping: float, samples: int) -> list[float]:
    angle, speed = 1.0, 0.0
    angles = []
    for _ in range(samples):
        for _ in range(STEPS_BETWEEN_SAMPLES):
            speed -= STEP * (9.81 / length * math.sin(angle) + damping * speed)
            angle += STEP * speed
        angles.append(angle)
    return angles


observed = np.array(swing(1.3, 0.25, 40))


def misfit(length: float, damping: float) -> float:
    return float(np.mean((np.array(swing(length, damping, len(observed))) - observed) ** 2))


def main() -> None:
    slopes = hasten.grad(misfit, (0, 1))
    length, damping = 1.0, 0.0
    for _ in range(500):
        by_length, by_damping = slopes(length, damping)
        length, damping = length - 0.3 * by_length, damping - 0.3 * by_damping
    print(f"length {length:.3f}, damping {damping:.3f}")
    print("compiled:", slopes.compiled)


if __name__ == "__main__":
    main()
