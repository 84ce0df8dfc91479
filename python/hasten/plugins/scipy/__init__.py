"""The plugin for SciPy."""
