"""Has compiled code call the C functions of xxhash directly."""
