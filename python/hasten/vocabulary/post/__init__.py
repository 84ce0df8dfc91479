"""What stands in for the modules of POST Python. Each is loaded alone, under another name."""
