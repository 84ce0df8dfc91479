"""Prices of European calls, with a polynomial for the normal distribution."""
import math
import numpy as np

def inputs():
    rng = np.random.default_rng(5)
    return rng.uniform(5, 30, 200_000), rng.uniform(1, 100, 200_000), rng.uniform(0.25, 10, 200_000), 0.02, 0.3

def normal(d):
    k = 1.0 / (1.0 + 0.2316419 * abs(d))
    tail = 0.3989422804014327 * math.exp(-0.5 * d * d) * (
        k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429)))))
    return 1.0 - tail if d > 0 else tail

def loops(price, strike, years, rate, volatility):
    value = np.empty(len(price))
    for i in range(len(price)):
        spread = volatility * math.sqrt(years[i])
        d = (math.log(price[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread
        value[i] = price[i] * normal(d) - strike[i] * math.exp(-rate * years[i]) * normal(d - spread)
    return value

def normals(d):
    k = 1.0 / (1.0 + 0.2316419 * np.abs(d))
    tail = 0.3989422804014327 * np.exp(-0.5 * d * d) * (
        k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429)))))
    return np.where(d > 0, 1.0 - tail, tail)

def whole(price, strike, years, rate, volatility):
    spread = volatility * np.sqrt(years)
    d = (np.log(price / strike) + (rate + 0.5 * volatility * volatility) * years) / spread
    return price * normals(d) - strike * np.exp(-rate * years) * normals(d - spread)
