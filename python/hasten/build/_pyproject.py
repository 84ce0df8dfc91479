"""Reads the `pyproject.toml` of the working directory, and makes errors that name its lines."""

import contextlib
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hasten.build._compile import BuildError

FILE = "pyproject.toml"


def _find(value: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Pyproject:
    def __init__(self) -> None:
        try:
            self._text = Path(FILE).read_bytes().decode("utf-8-sig")
            self._document = tomllib.loads(self._text)
        except OSError as error:
            raise BuildError(f"cannot read {FILE}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise BuildError(f"{FILE}:{line}: invalid TOML: the file is not UTF-8") from None
        except tomllib.TOMLDecodeError as error:
            raise BuildError(f"{FILE}: invalid TOML: {error}") from None

    def get(self, *keys: str, default: object = None) -> Any:
        value = _find(self._document, keys)
        return default if value is None else value

    def error(self, keys: Sequence[str], cause: str) -> BuildError:
        return BuildError(f"{FILE}:{self._line_of(keys)}: {cause}")

    def _line_of(self, keys: Sequence[str]) -> int:
        """`tomllib` keeps no positions. The key follows the longest valid prefix that lacks it."""
        lines, last_without = self._text.split("\n"), 0
        for count in range(1, len(lines)):
            with contextlib.suppress(tomllib.TOMLDecodeError):
                if _find(tomllib.loads("\n".join(lines[:count]) + "\n"), keys) is not None:
                    break
                last_without = count
        return last_without + 1
