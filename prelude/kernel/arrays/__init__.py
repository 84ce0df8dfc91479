"""A kernel's ndarrays, and the functions of NumPy and SciPy that it may call. See docs/kernel-arrays.md."""
