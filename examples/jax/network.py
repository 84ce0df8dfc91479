"""A JAX function that is traced when the program is built, and not when it runs.

    hasten build network.py -o dist && dist/network
"""

import jax
import jax.numpy as jnp

from hasten import Tensor, f32

WIDTH, DEPTH = 16, 12


def layer(weights, x):
    return x + jax.nn.gelu(jax.nn.standardize(x) @ weights)


@jax.jit
def predict(weights: Tensor[f32, (DEPTH, WIDTH, WIDTH)], batch: Tensor[f32, ("n", WIDTH)]):
    for depth in range(DEPTH):
        batch = layer(weights[depth], batch)
    return jax.nn.softmax(batch)


def main():
    weights = jnp.sin(jnp.arange(DEPTH * WIDTH * WIDTH, dtype=jnp.float32)).reshape(DEPTH, WIDTH, WIDTH) / WIDTH
    batch = jnp.cos(jnp.arange(4 * WIDTH, dtype=jnp.float32)).reshape(4, WIDTH)
    print(predict(weights, batch).max(axis=1))
    # A derivative needs the function itself, so JAX traces it here.
    print(jax.grad(lambda w: predict(w, batch)[0, 0])(weights)[0, 0, :4])


if __name__ == "__main__":
    main()
