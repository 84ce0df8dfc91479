"""Compares Hasten with CPython on seeded random programs. `./dev fuzz --help` has the options."""
