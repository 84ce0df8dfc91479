"""The PyArrow plugin: see docs/dataframes.md."""
