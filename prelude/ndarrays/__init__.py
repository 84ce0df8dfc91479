"""NumPy's arrays and scalars. The compiler reads this package only for a program that imports NumPy."""
