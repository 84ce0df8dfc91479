"""A library whose functions work on what their caller owns."""

from array import array
from dataclasses import dataclass


class Particle:
    __slots__ = ("x", "v")

    def __init__(self, x: float, v: float):
        self.x, self.v = x, v


class Body:
    def __init__(self, x: float, v: float):
        self.x, self.v = x, v

    def advance(self, dt: float):
        self.v -= self.x * dt
        self.x += self.v * dt


@dataclass(frozen=True)
class Spring:
    stiffness: float
    damping: float


def dot(xs: list[float], ys: list[float]) -> float:
    total = 0.0
    for i in range(len(xs)):
        total += xs[i] * ys[i]
    return total


def scale(xs: list[float], factor: float):
    for i in range(len(xs)):
        xs[i] = xs[i] * factor


def drift(particles: list[Particle], dt: float):
    for particle in particles:
        particle.x += particle.v * dt


def advance(bodies: list[Body], dt: float):
    for body in bodies:
        body.advance(dt)


def oscillate(spring: Spring, steps: int) -> float:
    x, v = 1.0, 0.0
    for _ in range(steps):
        v -= (spring.stiffness * x + spring.damping * v) * 0.001
        x += v * 0.001
    return x


def smooth(source: array, target: array):
    for i in range(1, len(source) - 1):
        target[i] = (source[i - 1] + source[i] + source[i + 1]) / 3


def count(words: list[str], counts: dict[str, int]):
    for word in words:
        counts[word] = counts.get(word, 0) + 1
