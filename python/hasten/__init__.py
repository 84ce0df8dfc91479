"""Hasten, an optimizing compiler for unchanged Python."""

from hasten._driver import __version__

__all__ = ["__version__"]
