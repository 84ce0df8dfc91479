"""Compares a compiled gradient with its oracles. As a program, it does so for the seeds that it is given."""

import math
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import hasten
from gradient_programs import random_program
from hasten.vocabulary.modules import autodiff


def flattened(tree):
    if isinstance(tree, list | tuple):
        return np.concatenate([np.zeros(0), *map(flattened, tree)])
    return np.ravel(tree).astype(float)


def like(tree, numbers):
    """Takes its floats from an iterator."""
    if isinstance(tree, list | tuple):
        return type(tree)(like(item, numbers) for item in tree)
    if isinstance(tree, np.ndarray):
        return np.array([next(numbers) for _ in range(tree.size)]).reshape(tree.shape)
    return float(next(numbers))


def by_differences(function, arguments, count):
    """By the first `count` arguments."""
    point, step = flattened(arguments[:count]), 1e-6

    def at(place):
        return function(*like(arguments[:count], iter(place)), *arguments[count:])

    def slope(move):
        """Of the fourth order."""
        return (8 * (at(point + move) - at(point - move)) - at(point + 2 * move) + at(point - 2 * move)) / 12

    return np.array([slope(move) for move in step * np.eye(len(point))]) / step


def by_reference(function, arguments, count):
    # Only a plain function is compiled.
    wrapper = type("Wrapper", (), {"__call__": staticmethod(autodiff._for_tracing(function, {}))})
    return flattened(hasten.grad(wrapper(), tuple(range(count)))(*arguments))


def checked_gradient(function, *arguments, count=1):
    both = hasten.value_and_grad(function, tuple(range(count)))
    value, gradients = both(*arguments)
    assert both.compiled
    assert value == function(*arguments)
    for gradient, argument in zip(gradients, arguments, strict=False):
        assert type(gradient) is type(like(argument, iter(flattened(argument))))
        assert not isinstance(argument, np.ndarray) or gradient.shape == argument.shape
    found = flattened(gradients)
    scale = max(1.0, abs(value), *abs(found))
    np.testing.assert_allclose(
        found, by_reference(function, arguments, count), rtol=1e-10, atol=1e-12 * scale
    )
    np.testing.assert_allclose(
        found, by_differences(function, arguments, count), rtol=1e-5, atol=1e-6 * scale
    )
    return found


def by_jax(source, arguments):
    import jax

    jax.config.update("jax_enable_x64", True)
    functions = {
        name: getattr(jax.numpy, name) for name in "sin cos tanh atan asinh exp log sqrt hypot".split()
    }
    names = {"np": jax.numpy, "math": SimpleNamespace(**functions, erf=jax.scipy.special.erf)}
    exec(source, names)
    return flattened(jax.grad(names["f"], (0, 1, 2, 3))(*arguments))


def check_seed(seed, with_jax):
    source = random_program(seed)
    file = Path(f"program{seed}.py").absolute()
    file.write_text(source)
    function = runpy.run_path(str(file), {"math": math, "np": np})["f"]
    uniform = np.random.default_rng(seed).uniform
    points = [
        (*uniform(-1, 1, 2).tolist(), uniform(-1, 1, 4), uniform(-1, 1, (4, 4)), n) for n in (4, 3, 2, 1)
    ]
    # Where a program is chaotic, no two ways of rounding agree.
    calm = [point for point in points if max(abs(by_reference(function, point, 4))) < 100]
    for arguments in calm[0], calm[-1]:
        found = checked_gradient(function, *arguments, count=4)
    if with_jax:
        np.testing.assert_allclose(found, by_jax(source, calm[-1]), rtol=1e-9, atol=1e-11)


if __name__ == "__main__":
    for word in sys.argv[2:]:
        print(word, flush=True)
        check_seed(int(word), sys.argv[1] == "jax")
