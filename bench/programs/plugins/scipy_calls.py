import math
import sys
import time

import numpy as np
from scipy import integrate, ndimage, special


def likelihood(count):
    total = 0.0
    for i in range(1, count):
        x = i / count
        total += special.gammaln(1 + 5 * x) + special.log_ndtr(x - 0.5) + special.xlogy(x, x + 1)
    return total


def parabola(x, a):
    return a * x * x + 1


def short_integrals(count):
    return sum(integrate.quad(parabola, 0, 1, args=(i / count,))[0] for i in range(count))


def ringing(x, frequency):
    return math.exp(-x / 3) * math.cos(frequency * x) / (1 + x * x)


def oscillating_integrals(count):
    return sum(integrate.quad(ringing, 0, 10, args=(5 + 10 * i / count,))[0] for i in range(count))


def contrast(window):
    middle = window[len(window) // 2]
    total = 0.0
    for value in window:
        total += abs(value - middle)
    return total


def filtered(side):
    image = np.sin(np.arange(side * side) * 0.37).reshape(side, side)
    return ndimage.generic_filter(image, contrast, size=3).sum()


def work(name, scale):
    if name == "special":
        return likelihood(1000 * scale)
    if name == "short":
        return short_integrals(200 * scale)
    return oscillating_integrals(10 * scale) if name == "oscillating" else filtered(3 * scale)


work(sys.argv[1], 1)
start = time.process_time()
print(work(sys.argv[1], 100))
print(time.process_time() - start)
