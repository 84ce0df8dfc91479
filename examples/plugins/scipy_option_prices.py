"""Prices options in closed form and by integration, and smooths a surface of them."""

import math

import numpy as np
from scipy import integrate, ndimage, special

RATE, VOLATILITY = 0.03, 0.2


def closed_form(spot, strike, years):
    spread = VOLATILITY * math.sqrt(years)
    upper = (math.log(spot / strike) + RATE * years) / spread + spread / 2
    return spot * special.ndtr(upper) - strike * math.exp(-RATE * years) * special.ndtr(upper - spread)


def payoff(z, spot, strike, years):
    final = spot * math.exp((RATE - VOLATILITY**2 / 2) * years + VOLATILITY * math.sqrt(years) * z)
    return max(final - strike, 0.0) * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def by_integration(spot, strike, years):
    value, _ = integrate.quad(payoff, -8.0, 8.0, args=(spot, strike, years))
    return value * math.exp(-RATE * years)


def trimmed_mean(window):
    return (window.sum() - window.min() - window.max()) / (len(window) - 2)


def main():
    surface = np.zeros((60, 40))
    worst = 0.0
    for i in range(60):
        for j in range(40):
            strike, years = 70.0 + i, 0.25 + j / 8
            surface[i, j] = closed_form(100.0, strike, years)
            worst = max(worst, abs(surface[i, j] - by_integration(100.0, strike, years)))
    print(f"the two ways differ by at most {worst:.1e}")
    print(ndimage.generic_filter(surface, trimmed_mean, size=3)[30, :3])


main()
