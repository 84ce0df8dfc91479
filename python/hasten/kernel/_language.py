"""What the compiler knows by identity, with the meaning that each has on the host."""

from typing import TYPE_CHECKING, Annotated, Any, Generic, NoReturn, SupportsInt, TypeAlias, TypeVar

from hasten.kernel._errors import UnwrapNoneError
from hasten.kernel._roles import rpc

T = TypeVar("T")

if TYPE_CHECKING:
    Kernel: TypeAlias = Annotated[T, "written back"]
    KernelInvariant: TypeAlias = Annotated[T, "read-only"]
    Auto: TypeAlias = Any
else:

    class Kernel(Generic[T]):
        """A field that kernels may change. It is written back to the host."""

    class KernelInvariant(Generic[T]):
        """A field that kernels only read."""

    class Auto:
        """Within a field's type: whatever the host's value has there."""


class virtual(Generic[T]):
    """`virtual[T]` is T or a subclass, and `virtual(x)` makes one."""

    def __new__(cls, value: Any, base: type | None = None, /) -> Any:
        return value


def ConstGeneric(name: str, kind: type, /) -> Any:
    """A parameter of a generic class that is a value of this type, given as in `C[Literal[2]]`."""
    make: Any = TypeVar
    variable = make(name)
    variable.__hasten_constant__ = kind
    return variable


class Option(Generic[T]):
    """Either `Some(value)` or `none`."""

    __slots__ = ("_content",)

    def __init__(self, *content: T) -> None:
        self._content = content

    def is_some(self) -> bool:
        return bool(self._content)

    def is_none(self) -> bool:
        return not self._content

    def unwrap(self) -> T:
        if not self._content:
            raise UnwrapNoneError()
        return self._content[0]

    def __eq__(self, other: object) -> bool:
        return self._content == other._content if isinstance(other, Option) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._content)

    def __repr__(self) -> str:
        return f"Some({self._content[0]!r})" if self._content else "none"


def Some(value: T, /) -> Option[T]:
    return Option(value)


none: Option[Any] = Option()


def _refuse_on_host(what: str) -> NoReturn:
    raise RuntimeError(f"{what} needs the timeline, so it works only in a kernel")


class TimelineBlock:
    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        # Kernels that the host called in such a block would silently run in sequence.
        if self is not sequential:
            _refuse_on_host(f"`with {self._name}`")

    def __exit__(self, *exception: object) -> None:
        pass

    def __repr__(self) -> str:
        return self._name


parallel = TimelineBlock("parallel")
legacy_parallel = TimelineBlock("legacy_parallel")
sequential = TimelineBlock("sequential")


class critical:
    """A block in which a kernel allocates in constant time. It does nothing on the host."""

    def __init__(self, pages: int = 16, *, num_free_pages: int | None = None) -> None:
        self.pages = pages if num_free_pages is None else num_free_pages

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass


def now_mu() -> Any:
    """The cursor, as an int64."""
    _refuse_on_host("now_mu")


def at_mu(time: SupportsInt, /) -> None:
    """Sets the cursor."""
    _refuse_on_host("at_mu")


def delay_mu(duration: SupportsInt, /) -> None:
    """Adds to the cursor."""
    _refuse_on_host("delay_mu")


def rtio_log(channel: str, /, *values: object) -> None:
    """Puts a line in the trace, at the cursor."""
    _refuse_on_host("rtio_log")


def core_log(*values: object) -> None:
    """Writes a line to the device's log, which the simulator prints."""
    print(*values)


@rpc
def print_rpc(value: T) -> None:
    print(_without_numpy_scalars(value))


def _without_numpy_scalars(value: Any) -> Any:
    """A list of them would print as `[np.int32(1)]`."""
    if type(value) in (list, tuple):
        return type(value)(map(_without_numpy_scalars, value))
    return value.item() if getattr(value, "shape", None) == () else value
