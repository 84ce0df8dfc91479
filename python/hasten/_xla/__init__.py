"""Runs the functions of `@xla.jit` through PJRT."""
