"""The vocabulary's modules, such as `hasten.simd`. They have no models yet, so CPython runs them."""
