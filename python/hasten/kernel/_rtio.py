"""The firmware's functions for real-time input and output."""

# mypy: disable-error-code="empty-body"

from numpy import int32, int64

from hasten.kernel._roles import extern


@extern
def rtio_init() -> None:
    """Empties the input queues and closes their gates."""


@extern
def rtio_get_counter() -> int64:
    """The clock."""


@extern
def rtio_wait_until(time: int64) -> None:
    """Returns once the clock has reached the time."""


@extern
def rtio_output(target: int32, data: int32) -> None:
    """Submits an event at the cursor. The target is `(channel << 8) + address`."""


@extern
def rtio_output_wide(target: int32, data: list[int32]) -> None:
    """The same with up to 16 words, the least significant first."""


@extern
def rtio_input_timestamp(timeout_mu: int64, channel: int32) -> int64:
    """The time of the next input event, or -1 if the clock reaches the timeout first."""


@extern
def rtio_input_data(channel: int32) -> int32:
    """Waits for the next input event, and gives its data."""


@extern
def rtio_input_timestamped_data(timeout_mu: int64, channel: int32) -> tuple[int64, int32]:
    """Both, or (-1, 0) if the clock reaches the timeout first."""
