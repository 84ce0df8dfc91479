"""The dialect of `@xla.jit`: Python's numbers as they are, and NumPy's values as handles."""
