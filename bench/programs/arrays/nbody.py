"""Accelerations of bodies under gravity."""
import math
import numpy as np

def inputs():
    rng = np.random.default_rng(4)
    return rng.random((1000, 3)), rng.random(1000)

def loops(position, mass):
    n = len(mass)
    pull = np.zeros((n, 3))
    for i in range(n):
        ax = ay = az = 0.0
        for j in range(n):
            dx = position[j, 0] - position[i, 0]
            dy = position[j, 1] - position[i, 1]
            dz = position[j, 2] - position[i, 2]
            r2 = dx * dx + dy * dy + dz * dz + 1e-4
            weight = mass[j] / (r2 * math.sqrt(r2))
            ax += dx * weight
            ay += dy * weight
            az += dz * weight
        pull[i, 0] = ax
        pull[i, 1] = ay
        pull[i, 2] = az
    return pull

def whole(position, mass):
    n = len(mass)
    pull = np.zeros((n, 3))
    for i in range(n):
        dx = position[:, 0] - position[i, 0]
        dy = position[:, 1] - position[i, 1]
        dz = position[:, 2] - position[i, 2]
        r2 = dx * dx + dy * dy + dz * dz + 1e-4
        weight = mass / (r2 * np.sqrt(r2))
        pull[i, 0] = np.sum(dx * weight)
        pull[i, 1] = np.sum(dy * weight)
        pull[i, 2] = np.sum(dz * weight)
    return pull
