"""Hasten, an optimizing compiler for unchanged Python."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    raise ImportError(
        f"Hasten needs Python 3.11 or later, but {sys.executable} "
        f"is Python {sys.version_info[0]}.{sys.version_info[1]}"
    )

from hasten._driver import __version__ as __version__
from hasten._hook import *  # noqa: F403
from hasten._hook import install

install()


class SanitizerFailure(BaseException):
    """A check that `--sanitize` added has failed. An `except Exception` does not hide it."""


# Every run imports this module, so the vocabulary loads only when one of its names is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from hasten.vocabulary.directives import *  # noqa: F403
    from hasten.vocabulary.exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        import hasten.vocabulary as vocabulary

        if name == "__all__":
            return list(vocabulary.HOMES)
        if name not in vocabulary.HOMES:
            raise AttributeError(f"module 'hasten' has no attribute {name!r}")
        value = vocabulary.find(name)
        if name in ("jit", "specialize"):
            from hasten._jit import activated

            value = activated(value)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
