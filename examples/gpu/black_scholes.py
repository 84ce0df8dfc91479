"""The prices of European options, with device functions and `math`."""

import math

from hasten import cuda, native
from transfers import download, upload

RATE = 0.02
VOLATILITY = 0.3


@cuda.device
def normal_cdf(x: float) -> float:
    return 0.5 * (1.0 + math.erf(x / math.sqrt(2.0)))


@cuda.device
def call_and_put(spot: float, strike: float, years: float) -> tuple[float, float]:
    spread = VOLATILITY * math.sqrt(years)
    d1 = (math.log(spot / strike) + (RATE + 0.5 * VOLATILITY * VOLATILITY) * years) / spread
    discounted = strike * math.exp(-RATE * years)
    call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)
    return call, max(call - spot + discounted, 0.0)


@cuda.kernel
def price_options(
    n: int, spot: float, strikes: native.const_ptr[float], calls: native.ptr[float], puts: native.ptr[float]
) -> None:
    i = cuda.global_id()
    if i < n:
        call, put = call_and_put(spot, native.load(native.offset(strikes, i)), 0.25 * (1 + i % 8))
        native.store(native.offset(calls, i), call)
        native.store(native.offset(puts, i), put)


def main(n=50):
    strikes = [80.0 + 40.0 * i / n for i in range(n)]
    calls, puts = upload(float, [0.0] * n), upload(float, [0.0] * n)
    cuda.launch(price_options, (n + 31) // 32, 32, n, 100.0, upload(float, strikes), calls, puts)
    # A GPU's `erf`, `exp` and `log` may differ from the C library's in their last bits.
    for i, prices in enumerate(zip(download(calls, n), download(puts, n))):
        assert math.dist(prices, call_and_put(100.0, strikes[i], 0.25 * (1 + i % 8))) < 1e-9
    print("price_options", [round(price, 6) for price in download(calls, 2) + download(puts, 2)])


if __name__ == "__main__":
    main()
