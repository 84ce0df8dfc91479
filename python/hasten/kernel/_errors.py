"""The exceptions of compiling and running a kernel."""

from types import TracebackType

try:
    from numpy.linalg import LinAlgError as LinAlgError
except ImportError:

    class LinAlgError(ValueError):  # type: ignore[no-redef]
        """A matrix does not allow the operation."""


class CompileError(Exception):
    """A kernel is not valid. The message has the file, the line and the cause."""


class DeviceError(Exception):
    """The device could not start or load a kernel, or it crashed."""


class RTIOUnderflow(Exception):
    """An event was submitted after its time had passed."""


class RTIOOverflow(Exception):
    """An input queue was full, so events were lost."""


class RTIODestinationUnreachable(Exception):
    """The link to a channel's device is down."""


class DMAError(Exception):
    """A recorded sequence was misused."""


class I2CError(Exception):
    """An I2C transaction failed."""


class CacheError(Exception):
    """An entry of the device's cache was in use."""


class SPIError(Exception):
    """An SPI transaction failed."""


class SubkernelError(Exception):
    """A kernel on another device failed."""


class UnwrapNoneError(Exception):
    """`unwrap` was called on `none`."""


class CXPError(Exception):
    """A CoaXPress transaction failed."""


class GrabberSerialError(Exception):
    """A frame grabber's serial transaction failed."""


# An exception's id is its index.
FIRMWARE_EXCEPTIONS: tuple[type[Exception], ...] = (
    RTIOUnderflow, RTIOOverflow, RTIODestinationUnreachable, DMAError, I2CError, CacheError, SPIError,
    SubkernelError, AssertionError, AttributeError, IndexError, IOError, KeyError, NotImplementedError,
    OverflowError, RuntimeError, TimeoutError, TypeError, ValueError, ZeroDivisionError, LinAlgError,
    MemoryError, UnwrapNoneError, CXPError, GrabberSerialError,
)  # fmt: skip


class OwnFramesHidden:
    """Makes a traceback go straight from the host's call to the kernel's lines."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, cls: object, error: BaseException | None, entry: TracebackType | None) -> None:
        while entry and entry.tb_frame.f_globals.get("__package__") == __package__:
            entry = entry.tb_next
        # Anything else that started in this package may be its fault, and keeps its frames.
        if error and (entry or isinstance(error, CompileError | DeviceError)):
            error.__traceback__ = entry
