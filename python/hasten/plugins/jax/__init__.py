"""Exports shape-annotated `jax.jit` functions at build time, so that a run need not trace them."""
