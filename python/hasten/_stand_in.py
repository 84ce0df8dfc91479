"""What an extension supplies as `hasten` and `ppy` where they are not installed: the vocabulary alone."""

import sys


def install(*modules: str) -> None:
    """There is no compiler here, so modules outside the extension run as plain Python."""


def __getattr__(name: str) -> object:
    import hasten.vocabulary as vocabulary

    if name == "__all__":
        return list(vocabulary.HOMES)
    if name not in vocabulary.HOMES:
        raise AttributeError(f"module 'hasten' has no attribute {name!r}")
    return vocabulary.find(name)


if __name__ == "ppy":
    sys.modules[__name__] = __import__("hasten")
