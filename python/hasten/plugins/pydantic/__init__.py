"""The plugin for pydantic."""
