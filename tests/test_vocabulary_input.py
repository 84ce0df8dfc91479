"""`input`, `scan`, `read_ints`, `read_token` and `buffer`."""

import subprocess

from harness import LAUNCHER, finish
from operations import escapes

CAUGHT = """
import hasten
from hasten import Array, Buffer, buffer, i8, input, read_ints, read_token, scan, u8

def show(action):
    try:
        print(ascii(action()))
    except (EOFError, OverflowError, TypeError, ValueError) as error:
        print(type(error).__name__, error)
"""


def test_lines_and_tokens(sandbox):
    steps = [
        ("input[str]()", " a é \r\n", r"' a \xe9 '"),
        ("input[int]()", " 1_0 \n", "10"),
        ("input[tuple[int, str, float]]()", "1 x 2\n", "(1, 'x', 2.0)"),
        ("input[tuple[int, int]]()", "1 2 3\n", "ValueError the line has 3 fields, and not 2"),
        ("input[list[u8]]()", "1 256\n", "OverflowError 256 is beyond the range of u8"),
        ("input[Buffer[float]]()", "1 .5\n", "array('d', [1.0, 0.5])"),
        ("input[Array[float, 2]]()", "1 2\n", "(1.0, 2.0)"),
        ("sum(input[Array[int, 20]]())", "2 " * 20 + "\n", "40"),
        ("input[Array[int, 20]]()", "1\n", "ValueError the line has 1 fields, and not 20"),
        ("[scan[Array[str, 2]](), sum(scan[Array[u8, 17]]())]", "é\nb" + " 1" * 17, r"[('\xe9', 'b'), 17]"),
        ("input[bool]()", "", "TypeError hasten.input cannot read this type"),
        ("scan[int]()", "\n -5", "-5"),
        ("input[str]()", " rest\n", "' rest'"),
        ("scan[tuple[int, str, float]]()", "+7\n\nword 1e3", "(7, 'word', 1000.0)"),
        ("scan[int]()", " 1_0", "ValueError the token '1_0' is not an integer"),
        ("scan[int]()", " 9223372036854775808", "ValueError the token 9223372036854775808 is beyond 64 bits"),
        ("scan[int]()", " -9223372036854775808", "-9223372036854775808"),
        ("scan[Buffer[i8]](2)", " 1 -2", "array('b', [1, -2])"),
        ("[read_token(b := buffer[i8](3)), *b]", " aébc", "[3, 97, -61, -87]"),
        ("[read_ints(b := buffer[int](3)), *b]", " 4 5", "[2, 4, 5, 0]"),
        ("read_token(buffer[u8](1))", "", "0"),
        ("scan[float]()", "", "EOFError the input has no more tokens"),
        ("input[str]()", "", "EOFError the input has no more lines"),
    ]
    source = CAUGHT + "".join(f"show(lambda: {code})\n" for code, _, _ in steps)
    result = sandbox.compare(source, "--compile-all", "-O0", input="".join(text for _, text, _ in steps))
    assert result.stdout.splitlines() == [shown for _, _, shown in steps]
    assert escapes(result) == []
    assert {entry["status"] for entry in result.report["functions"]} <= {"native", "mixed"}


def test_python_and_native_code_share_an_input_longer_than_the_buffer(sandbox):
    count = 30000
    result = sandbox.compare(
        CAUGHT
        + """
def interpreted():
    return locals() or scan[int]()

def numbers(count):
    total = 0
    for _ in range(count):
        total += scan[int]()
    return total

def rows(count):
    total = 0
    for _ in range(count):
        number, word = input[tuple[int, str]]()
        total += number * len(word)
    return total

count = input[int]()
print(numbers(count - 1), interpreted(), len(input[str]()), rows(count))
""",
        input=f"{count}\n{' '.join(map(str, range(count)))}{' ' * 70000}\n" + "12 abc\n" * count,
    )
    assert result.stdout.split() == [str(sum(range(count - 1))), str(count - 1), "70000", str(36 * count)]
    statuses = [result.function(name)["status"] for name in ("interpreted", "numbers", "rows")]
    assert statuses == ["python", "native", "native"]


def test_scanning_text_and_floats_is_native(sandbox):
    result = sandbox.compare(
        """
        from hasten import scan

        def total(count):
            found = 0.0
            for _ in range(count):
                found += scan[float]() + len(scan[str]())
            return found

        print(total(20000))
        """,
        input="1.5 héllo\n" * 20000,
    )
    assert (result.stdout, result.function("total")["status"]) == ("130000.0\n", "native")


def test_a_line_of_json_becomes_a_named_tuple(sandbox):
    result = sandbox.compare(
        CAUGHT
        + """
from typing import NamedTuple

class Point(NamedTuple):
    x: int
    y: float = 0.5

for _ in range(3):
    show(lambda: input[Point]())
""",
        input='[1, 2]\n{"x": 3}\n{}\n',
    )
    missing = "ValueError the input: the key 'x' is missing"
    assert result.stdout.splitlines() == ["Point(x=1, y=2.0)", "Point(x=3, y=0.5)", missing]


def test_a_prompt_is_seen_before_the_answer_is_awaited(sandbox):
    sandbox.write("main.py", "import hasten\nprint('n?')\nprint(hasten.scan[int]() * 2)")
    process = sandbox.start(LAUNCHER, "run", "main.py", stderr=subprocess.STDOUT)
    assert process.stdout.readline() == b"n?\n"
    assert finish(process, "21").stdout == "42\n"


def test_a_line_of_json_becomes_a_dataclass(sandbox):
    result = sandbox.compare(
        "from __future__ import annotations"
        + CAUGHT
        + """
from dataclasses import dataclass
from typing import Annotated, TypedDict

MOST = 5
seen = []

class Extra(TypedDict):
    scale: float

@dataclass
class Part:
    count: Annotated[int, hasten.Range(0, MOST)]

    def __post_init__(self):
        seen.append(self.count)

@dataclass
class Order:
    parts: list[Part]
    extra: Extra | None = None

for _ in range(5):
    show(lambda: input[Order]())
print(seen)
""",
        "--compile-all",
        "-O0",
        input='{"parts": [{"count": 2}], "extra": {"scale": 1}}\n{"parts": [{"count": 6}]}\n{}\n[]\n{\n',
    )
    assert result.stdout.splitlines()[:4] == [
        "Order(parts=[Part(count=2)], extra={'scale': 1.0})",
        "ValueError the input.parts[0].count: expected a number from 0 to 5, not 6",
        "ValueError the input: the key 'parts' is missing",
        "ValueError the input: expected Order, not list",
    ]
