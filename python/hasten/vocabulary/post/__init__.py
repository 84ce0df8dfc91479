"""What stands in for the modules of POST Python. Each is loaded under another name, so none imports another."""
