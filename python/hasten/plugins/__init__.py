"""The builtin plugins. Each package here has a `plugin.toml`: see docs/plugins.md."""
