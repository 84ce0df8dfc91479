"""What a package implements to add a backend to Hasten. docs/backends.md is the guide.

The package names a subclass of `Backend` in the entry-point group `hasten.backends`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from .ir import Form, Function, Instruction, Program

__all__ = ["API_VERSION", "Backend", "Context", "Format", "Pass", "Toolchain", "Unsupported"]

# It goes up when a backend that was written for the last one could go wrong.
API_VERSION = 1


@dataclass(frozen=True)
class Format:
    """Something that `hasten emit NAME` can write."""

    name: str
    # With its dot.
    extension: str
    binary: bool = False


@dataclass(frozen=True)
class Toolchain:
    """The programs that a backend needs. `detail` says which were found, or how to get them."""

    available: bool
    detail: str


@dataclass(frozen=True)
class Context:
    """What one use of a backend asks for."""

    source: str
    opt_level: int
    # These are None and False unless the backend lists `--target` and `--host-cpu` among its options.
    target: str | None
    host_cpu: bool
    # A digest of the IR, the backend's fingerprint and settings, and the three fields before this one.
    identity: str


class Unsupported(Exception):
    """The backend cannot take this program. Hasten adds the line of Python that `where` came from."""

    def __init__(self, message: str, where: Instruction | Function | None = None) -> None:
        super().__init__(message)
        self.where = where


# It gives the text of the new IR, as `Program.rewritten` does. Messages call it by its `__name__`.
Pass = Callable[[Program, Context], str]


class Backend:
    # The `API_VERSION` that it was written for, as a number.
    api_version: ClassVar[int]
    formats: ClassVar[Sequence[Format]] = ()
    # The first is what it gets unless a flag asks for another.
    forms: ClassVar[Sequence[Form]] = ("executable",)
    # Those that it understands of `--target`, `--host-cpu`, `--unsafe` and `--safeguards`.
    options: ClassVar[Collection[str]] = ()
    # The keys of its table under `[tool.hasten.backends]`. A value has to be of its default's type.
    defaults: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, settings: Mapping[str, Any]) -> None:
        """`settings` has every key of `defaults`. A ValueError from here refuses them."""
        self.settings = settings

    def toolchain(self) -> Toolchain:
        return Toolchain(True, "none needed")

    def fingerprint(self) -> str:
        """What its output depends on besides its package's version, such as the version of a tool."""
        return ""

    def passes(self) -> Sequence[Pass]:
        """They run in order, after Hasten's own and before `validate`."""
        return ()

    def validate(self, program: Program, context: Context) -> Iterable[Unsupported]:
        """Everything in the program that it cannot take. `emit` and `build` run only if there is nothing."""
        return ()

    def emit(self, program: Program, format: Format, context: Context) -> str | bytes:
        """Gives bytes if the format is binary."""
        raise Unsupported(f"it declares the format `{format.name}`, but has no `emit`")

    def build(self, program: Program, directory: Path, context: Context) -> Sequence[str]:
        """Writes its artifacts into an empty directory, which Hasten then moves. Gives notes for the user."""
        raise Unsupported("it only emits, and has no `build`")
