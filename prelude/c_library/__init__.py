"""What stands between C and the functions that a library exports."""
