import sys
import time

import jax
import numpy as np

from hasten import Tensor, f32

WIDTH, DEPTH = 32, 24


@jax.jit
def predict(weights: Tensor[f32, (DEPTH, WIDTH, WIDTH)], batch: Tensor[f32, (16, WIDTH)]):
    for depth in range(DEPTH):
        batch = batch + jax.nn.gelu(jax.nn.standardize(batch) @ weights[depth])
    return jax.nn.softmax(batch)


def main():
    generator = np.random.default_rng(0)
    weights = jax.device_put(generator.normal(size=(DEPTH, WIDTH, WIDTH)).astype(np.float32) / WIDTH)
    batch = jax.device_put(generator.normal(size=(16, WIDTH)).astype(np.float32))
    start = time.process_time()
    result = predict(weights, batch).block_until_ready()
    if sys.argv[1] == "later":
        start = time.process_time()
        for _ in range(2000):
            result = predict(weights, batch).block_until_ready()
    seconds = time.process_time() - start
    print(np.asarray(result)[0].tolist())
    print(seconds)


if __name__ == "__main__":
    main()
