"""What a standalone program does where another asks CPython.

A model of "standalone.NAME" gets the arguments of NAME's model if that falls back, or if there is none. If it
falls back itself, the program is refused.
"""
