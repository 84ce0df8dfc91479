"""Code that CPython runs and that the compiler also reads, as part of its prelude. So the two cannot differ.

When compiled, an instance of one of these classes is a handle and each method is a model. That sets limits:

- No generators, lambdas, `try`, `super()` or class attributes, and only constants as defaults.
- A global is a builtin, a constant, a function of these modules, or a name of `..primitives`. The prelude
  has a single namespace, so each has to be unique there too.
- A form is a constant only while no loop carries it, so a walk over its arguments is written as recursion.
"""
