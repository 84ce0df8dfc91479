"""What `--gradients` differentiates, each by its first argument."""

import math

import numpy as np


def formula(x, y):
    return math.sin(x) * math.exp(-y * x) + math.sqrt(x * x + y) / (1.0 + x**2)


def option_price(spot, strike, rate, volatility, years):
    spread = volatility * math.sqrt(years)
    d1 = (math.log(spot / strike) + (rate + 0.5 * volatility**2) * years) / spread
    normal = lambda z: 0.5 * math.erfc(-z / math.sqrt(2.0))  # noqa: E731
    return spot * normal(d1) - strike * math.exp(-rate * years) * normal(d1 - spread)


def series(x, terms):
    total = 0.0
    for k in range(1, terms):
        total += x * k / (x * x + k)
    return total


def logistic_map(rate, steps):
    x = 0.3
    for _ in range(steps):
        x = rate * x * (1.0 - x)
    return x


def acceleration(damping, angle, speed):
    return -9.81 * math.sin(angle) - damping * speed


def pendulum(damping, steps):
    angle, speed, dt = 1.0, 0.0, 1e-3
    for _ in range(steps):
        half_speed = speed + 0.5 * dt * acceleration(damping, angle, speed)
        half_angle = angle + 0.5 * dt * speed
        angle, speed = angle + dt * half_speed, speed + dt * acceleration(damping, half_angle, half_speed)
    return angle


def bouncing(bounce, steps):
    height, speed, dt = 1.0, 0.0, 1e-3
    for _ in range(steps):
        speed -= 9.81 * dt
        height += speed * dt
        if height < 0.0:
            height, speed = -height, -bounce * speed
    return height


def roots(x, count):
    total = 0.0
    for k in range(1, count):
        target, guess = x * k, 1.0
        while abs(guess * guess - target) > 1e-9 * target:
            guess = 0.5 * (guess + target / guess)
        total += guess
    return total


def tree(x, depth):
    if depth == 0:
        return x * x
    return 0.5 * tree(x * 0.99, depth - 1) + 0.25 * tree(x + 0.01, depth - 1) * x


def heat(rate, cells, steps):
    now = [math.sin(0.1 * i) for i in range(cells)]
    later = [0.0] * cells
    for _ in range(steps):
        for i in range(1, cells - 1):
            later[i] = now[i] + rate * (now[i - 1] - 2.0 * now[i] + now[i + 1])
        now, later = later, now
    return sum(u * u for u in now)


def matrix_square(x, size):
    a = [[x / (1 + i + j) for j in range(size)] for i in range(size)]
    total = 0.0
    for i in range(size):
        for j in range(size):
            entry = 0.0
            for k in range(size):
                entry += a[i][k] * a[k][j]
            total += entry * entry
    return total


def line_fit(line, points):
    slope, offset = line
    return sum((slope * x + offset - y) ** 2 for x, y in points)


def rosenbrock_loop(x):
    total = 0.0
    for i in range(len(x) - 1):
        valley, gap = x[i + 1] - x[i] * x[i], 1.0 - x[i]
        total += 100.0 * valley * valley + gap * gap
    return total


def pair_energy(places):
    total = 0.0
    for i in range(places.shape[0]):
        for j in range(i):
            dx, dy, dz = places[i, 0] - places[j, 0], places[i, 1] - places[j, 1], places[i, 2] - places[j, 2]
            total += 1.0 / math.sqrt(dx * dx + dy * dy + dz * dz)
    return total


def smoothed(x):
    y = np.zeros(len(x))
    for i in range(1, len(x)):
        y[i] = 0.9 * y[i - 1] + x[i] * x[i]
    return y @ y


def logistic_loss(weights, features, labels):
    return np.mean(np.log1p(np.exp(-labels * (features @ weights))))


def network(hidden, last, inputs, targets):
    return np.mean((np.tanh(inputs @ hidden) @ last - targets) ** 2)


def softmax_loss(weights, features, wanted):
    scores = features @ weights
    scores = scores - scores.max(axis=1, keepdims=True)
    return np.sum(np.log(np.sum(np.exp(scores), axis=1))) - np.sum(scores * wanted)


def recurrent(weights, inputs):
    state = inputs[0]
    for step in range(1, len(inputs)):
        state = np.tanh(weights @ state + inputs[step])
    return np.sum(state * state)


def rosenbrock_whole(x):
    return np.sum(100.0 * (x[1:] - x[:-1] ** 2) ** 2 + (1.0 - x[:-1]) ** 2)


def calls():
    """What each row is, its function and its arguments."""
    normal = np.random.default_rng(1).standard_normal
    return [
        ("A formula", formula, (0.7, 1.3)),
        ("Black-Scholes", option_price, (100.0, 95.0, 0.03, 0.2, 1.5)),
        ("A series of 10,000 terms", series, (0.7, 10_000)),
        ("The logistic map, 10,000 steps", logistic_map, (2.9, 10_000)),
        ("The same, 10 million steps", logistic_map, (2.9, 10_000_000)),
        ("A pendulum, with calls", pendulum, (0.1, 10_000)),
        ("A bouncing ball, with a branch", bouncing, (0.9, 10_000)),
        ("Newton's method in a loop", roots, (0.7, 1000)),
        ("Recursion", tree, (0.7, 12)),
        ("The heat equation on lists", heat, (0.2, 200, 200)),
        ("A matrix product on lists", matrix_square, (0.7, 40)),
        ("A fit to a list of points", line_fit, ((0.5, 0.1), list(map(tuple, normal((1000, 2)).tolist())))),
        ("Rosenbrock, a loop over an array", rosenbrock_loop, (normal(10_000),)),
        ("Energy of pairs, loops over an array", pair_energy, (normal((200, 3)),)),
        ("A filter that fills an array", smoothed, (normal(10_000),)),
        ("Logistic regression", logistic_loss, (normal(20), normal((2000, 20)), np.sign(normal(2000)))),
        ("A network of two layers", network, (normal((32, 64)), normal(64), normal((256, 32)), normal(256))),
        ("Softmax", softmax_loss, (normal((20, 10)), normal((500, 20)), np.eye(10)[np.arange(500) % 10])),
        ("A recurrent network on small arrays", recurrent, (0.2 * normal((16, 16)), normal((100, 16)))),
        ("Rosenbrock on whole arrays of 100", rosenbrock_whole, (normal(100),)),
        ("The same, of 100,000", rosenbrock_whole, (normal(100_000),)),
    ]
