"""Values as the stream that runtime/bare.h describes, by their tags."""

import functools
import math
import numbers
import operator
import struct
from typing import Any, NamedTuple

# For each tag, the code of `struct`, and the name in kernels and in NumPy.
_NUMBERS = {
    "i": ("i", "int32"),
    "I": ("q", "int64"),
    "u": ("I", "uint32"),
    "U": ("Q", "uint64"),
    "f": ("d", "float"),
    "b": ("?", "bool"),
}


class Shape(NamedTuple):
    """A parsed tag."""

    letter: str
    parts: tuple["Shape", ...] = ()
    rank: int = 0


def _parse(tag: bytes, at: int) -> tuple[Shape, int]:
    letter = tag[at : at + 1].decode("latin-1")
    if letter in _NUMBERS or letter in ("s", "n", "O"):
        return Shape(letter), at + 1
    if letter not in ("l", "t", "a") or at + 1 >= len(tag):
        raise ValueError(f"{tag!r} is not a tag")
    number = 0 if letter == "l" else tag[at + 1]
    at += 1 if letter == "l" else 2
    parts = []
    for _ in range(number if letter == "t" else 1):
        part, at = _parse(tag, at)
        parts.append(part)
    return Shape(letter, tuple(parts), number if letter == "a" else 0), at


@functools.lru_cache(maxsize=1024)
def parse_call(tag: bytes) -> tuple[tuple[Shape, ...], Shape]:
    """The arguments and the result. A count may be the byte of a colon, so the tag cannot be split at one."""
    arguments, at = [], 0
    while tag[at : at + 1] != b":":
        shape, at = _parse(tag, at)
        arguments.append(shape)
    return tuple(arguments), _parse(tag, at + 1)[0]


def _mismatch(expected: str, value: object) -> TypeError:
    return TypeError(f"expected {expected}, not {'None' if value is None else type(value).__name__}")


def _encode_number(letter: str, value: Any) -> bytes:
    code, name = _NUMBERS[letter]
    is_bool = type(value).__name__ in ("bool", "bool_")
    if is_bool != (letter == "b"):
        raise _mismatch(name, value)
    if not is_bool and not isinstance(value, numbers.Real if letter == "f" else numbers.Integral):
        raise _mismatch(name, value)
    try:
        return struct.pack("<" + code, value if letter in "fb" else operator.index(value))
    except (struct.error, OverflowError):
        raise ValueError(f"{value} does not fit in {name}") from None


def _encode_array(shape: Shape, value: Any) -> bytes:
    import numpy

    name = _NUMBERS[shape.parts[0].letter][1]
    if not isinstance(value, numpy.ndarray):
        raise _mismatch("an ndarray", value)
    if value.ndim != shape.rank:
        raise TypeError(f"expected an ndarray of rank {shape.rank}, not {value.ndim}")
    if value.dtype.kind not in {"float": "f", "bool": "b"}.get(name, "iu"):
        raise TypeError(f"expected an ndarray of {name}, not of {value.dtype}")
    converted = value.astype(numpy.dtype(name).newbyteorder("<"), copy=False)
    if value.dtype.kind in "iu" and converted is not value and (converted != value).any():
        raise ValueError(f"{value[converted != value].flat[0]} does not fit in {name}")
    return struct.pack(f"<{shape.rank}I", *value.shape) + converted.tobytes()


def encode_as(shape: Shape, value: Any) -> bytes:
    match shape.letter:
        case "n":
            if value is not None:
                raise _mismatch("None", value)
            return b""
        case "O":
            return _encode_number("u", value)
        case "s":
            if not isinstance(value, str):
                raise _mismatch("str", value)
            return sized(value.encode("utf-8", "surrogatepass"))
        case "t":
            if not isinstance(value, tuple):
                raise _mismatch("a tuple", value)
            if len(value) != len(shape.parts):
                raise TypeError(f"expected a tuple of {len(shape.parts)}, not of {len(value)}")
            return b"".join(map(encode_as, shape.parts, value))
        case "l":
            if not isinstance(value, list):
                raise _mismatch("a list", value)
            return struct.pack("<I", len(value)) + b"".join(encode_as(shape.parts[0], x) for x in value)
        case "a":
            return _encode_array(shape, value)
    return _encode_number(shape.letter, value)


def encode(tag: bytes, value: object) -> bytes:
    """Raises TypeError or ValueError if the value is not of that type."""
    return encode_as(parse_call(b":" + tag)[1], value)


def sized(content: bytes) -> bytes:
    return struct.pack("<I", len(content)) + content


class Reader:
    """With `typed`, ints are NumPy's, so that they keep their width."""

    def __init__(self, stream: bytes, typed: bool = False) -> None:
        self._stream = stream
        self._at = 0
        self._typed = typed

    def unpack(self, codes: str) -> tuple[Any, ...]:
        return struct.unpack("<" + codes, self.take(struct.calcsize("<" + codes)))

    def take(self, size: int) -> bytes:
        self._at += size
        return self._stream[self._at - size : self._at]

    def sized(self) -> bytes:
        return self.take(self.unpack("I")[0])

    def text(self) -> str:
        content = self.sized()
        try:
            return content.decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:
            return content.decode("utf-8", "replace")

    def value(self, shape: Shape) -> Any:
        match shape.letter:
            case "n":
                return None
            case "O":
                return self.unpack("I")[0]
            case "s":
                return self.text()
            case "t":
                return tuple(map(self.value, shape.parts))
            case "a":
                return self._array(shape)
            case "l":
                count, element = self.unpack("I")[0], shape.parts[0]
                if element.letter in _NUMBERS:
                    return self._numbers(element.letter, count)
                return [self.value(element) for _ in range(count)]
        return self._numbers(shape.letter, 1)[0]

    def _numbers(self, letter: str, count: int) -> list[Any]:
        code, name = _NUMBERS[letter]
        values = self.unpack(f"{count}{code}")
        if not self._typed or letter in "fb":
            return list(values)
        import numpy

        return list(numpy.array(values, name))

    def _array(self, shape: Shape) -> Any:
        import numpy

        extents = self.unpack(f"{shape.rank}I")
        dtype = numpy.dtype(_NUMBERS[shape.parts[0].letter][1])
        content = self.take(math.prod(extents) * dtype.itemsize)
        return numpy.frombuffer(content, dtype.newbyteorder("<")).astype(dtype).reshape(extents)
