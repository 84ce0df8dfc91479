"""Python's builtins, written in Python over a few primitives. docs/architecture.md says how to add one.

The compiler reads these files and never runs them. Their functions and constants share one namespace, and
each function is inlined where it is used, so a test of a type that is known costs nothing. They cannot use
`try`, closures or `*args` in a call.
"""
