"""The pandas plugin: see docs/dataframes.md."""
