"""Checks against code that we did not write: CPython's regression tests, and its standard library."""
