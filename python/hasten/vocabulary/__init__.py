"""The names that `import hasten` offers to programs. Each works on plain CPython.

These modules import each other relatively and nothing else of Hasten, so a copy of the package stands alone.
"""

# The module that defines each name. `hasten` imports it when the name is first used.
HOMES = {
    name: module
    for module, names in {
        "directives": "Directive directives_of dynamic fastmath inline jax jit native noinline opt parallel "
        "pure reflective specialize",
    }.items()
    for name in names.split()
}


def find(name: str) -> object:
    """The name is a key of `HOMES`."""
    return getattr(__import__(HOMES[name], globals(), None, [name], 1), name)
