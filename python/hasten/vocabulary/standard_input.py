"""Reads file descriptor 0 through a buffer of its own. runtime/cpython/scanning.cpp takes from it too."""

import os
import re
import sys

# What has been read and not yet used. Deleting from the front of a bytearray takes constant time.
pending = bytearray()

_BLANKS = re.compile(rb"\s*")
_BLANK = re.compile(rb"\s")
_INTEGER = re.compile(rb"([+-]?)0*([0-9]+)")


def _read_more() -> bool:
    # Whoever writes the input may be waiting for a prompt.
    if sys.stdout is not None and not sys.stdout.closed:
        sys.stdout.flush()
    data = os.read(0, 1 << 16)
    pending.extend(data)
    return bool(data)


def _take(count: int) -> bytes:
    taken = bytes(pending[:count])
    del pending[:count]
    return taken


def next_line() -> str:
    """Without its line ending."""
    searched = 0
    while (end := pending.find(b"\n", searched)) < 0:
        searched = len(pending)
        if not _read_more():
            if not pending:
                raise EOFError("the input has no more lines")
            return _take(searched).removesuffix(b"\r").decode(errors="surrogateescape")
    return _take(end + 1)[:-1].removesuffix(b"\r").decode(errors="surrogateescape")


def has_token() -> bool:
    """Skips white space."""
    while True:
        blanks = _BLANKS.match(pending)
        del pending[: blanks.end() if blanks else 0]
        if pending:
            return True
        if not _read_more():
            return False


def next_token() -> bytes:
    """Leaves the white space that follows it."""
    if not has_token():
        raise EOFError("the input has no more tokens")
    searched = 0
    while (blank := _BLANK.search(pending, searched)) is None:
        searched = len(pending)
        if not _read_more():
            return _take(searched)
    return _take(blank.start())


def next_text() -> str:
    return next_token().decode(errors="surrogateescape")


def next_int() -> int:
    token = next_token()
    parts = _INTEGER.fullmatch(token)
    if parts is None:
        raise ValueError(f"the token {token.decode(errors='replace')!r} is not an integer")
    if len(parts[2]) > 19 or not -(2**63) <= (number := int(parts[1] + parts[2])) < 2**63:
        raise ValueError(f"the token {token.decode()} is beyond 64 bits")
    return number
