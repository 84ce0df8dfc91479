"""The vocabulary's input. python/hasten/vocabulary/standard_input.py is its twin."""

from typing import Any

from ..primitives import confine, require, runtime


@runtime("hasten_scan_has_token", "fails")
def scan_has_token() -> bool: ...


@runtime("hasten_scan_token", "fails")
def scan_any_token() -> bytes: ...


@runtime("hasten_scan_line", "fails")
def scan_any_line() -> bytes: ...


def scanned_token() -> Any:
    require(scan_has_token(), "EOFError", "the input has no more tokens")
    return scan_any_token()


def scanned_line() -> Any:
    line = scan_any_line()
    require(len(line) > 0, "EOFError", "the input has no more lines")
    return line.removesuffix(b"\n").removesuffix(b"\r").decode("utf-8", "surrogateescape")


def scanned_int() -> int:
    token = scanned_token()
    digits = token[1:] if token[0] in b"+-" else token
    if not digits.isdigit():
        raise ValueError(f"the token {token.decode('utf-8', 'replace')!r} is not an integer")
    size = 0
    for digit in digits:
        size = min(size * 10 + digit - 48, 2**64)
    number = -size if token[0] == 45 else size
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"the token {token.decode()} is beyond 64 bits")
    return confine(number, -(2**63), 2**63 - 1)
