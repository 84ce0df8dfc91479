"""Reading input and printing, in the ways that programs do."""

from operations import escapes

INPUT = "3\n4 -5 6\n2 3\n#.#\né.#\nfirst 1\n\nsecond 22\r\nfirst 3"

SCRIPT = """
    import sys
    from sys import stdin

    read = sys.stdin.readline
    n = int(input())
    numbers = list(map(int, read().split()))
    height, width = map(int, stdin.readline().split())
    grid = [input().strip() for _ in range(height)]
    print(n, numbers, sum(grid[r][c] == "#" for r in range(height) for c in range(width)))
    rows = []
    for line in sys.stdin:
        rows.append(line.split())
    print(rows, repr(read()), sys.stdin.readlines(), sys.stdin is stdin, stdin.name, next(stdin, "end"))
    input()
    """

FILES = """
    import argparse
    import re
    import sys

    def vowels(text):
        return sum(text[i] in "aeiou" for i in range(len(text)))

    def longest(lines):
        return max(len(line.rstrip()) for line in lines)

    def table(size):
        cells = [1] * size
        return cells

    class Scale:
        def __rmul__(self, other):
            return "scaled", other

    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--size", type=int, default=4)
        print(table(parser.parse_args().size), table(Scale()))
        data = sys.stdin.buffer.read()
        with open("copy.txt", "wb") as copy:
            copy.write(data)
        print([int(word) for word in data.split()[:4]], vowels(open("copy.txt").read()))
        print(longest(open("copy.txt").readlines()), list(open("copy.txt", "rb"))[-2:])
        with open("copy.txt", encoding="latin-1") as file:
            print(file.readline(1), next(file), [line.upper() for line in file], file.closed)
        print(file.closed, type(file), re.search("[a-z]+", data.decode()).group().title())
        file.read()

    main()
    """


def variable(result, function, name):
    (instance,) = result.function(function)["instances"]
    return next(entry["type"] for entry in instance["variables"] if entry["name"] == name)


def test_standard_input_has_a_type(sandbox):
    result = sandbox.compare(SCRIPT, "--compile-all", input=INPUT)
    assert result.last_error_line == "EOFError: EOF when reading a line"
    assert not escapes(result)
    assert variable(result, "<module>", "grid") == "list[str]"
    assert variable(result, "<module>", "rows") == "list[list[str]]"


def test_files_have_a_type(sandbox):
    result = sandbox.compare(FILES, "--compile-all", input=INPUT)
    assert result.last_error_line == "ValueError: I/O operation on closed file."
    assert result.function("vowels")["status"] == result.function("longest")["status"] == "native"


def test_replaced_input_may_give_anything(sandbox):
    program = """
        import io
        import sys

        before = sys.stdin.readline
        {}
        print(before(), input(), sys.stdin.readline(), [line.split() for line in sys.stdin])
        """
    for replace in "sys.stdin = {}", "setattr(sys, 'stdin', {})":
        sandbox.compare(
            program.format(replace.format(r"io.BytesIO(b'a\nb\nc d')")), "--compile-all", input="x"
        )


def test_print_makes_the_same_writes(sandbox):
    result = sandbox.compare(
        """
        import sys

        class Log:
            def write(self, text):
                sys.__stdout__.write(f"{text!r}\\n")

            def flush(self):
                sys.__stdout__.write("flush\\n")

        def show(n):
            print(n, n / 3, "é", None, n > 1, str(n)[0])
            print(n, n, sep="", end="")
            print()
            print(n, flush=True)
            print(n, 10**5000 * n)

        for file in sys.stdout, Log(), None, 5:
            sys.stdout = file
            for n in 0, 7:
                try:
                    show(n)
                except (ValueError, AttributeError) as error:
                    print(repr(error), file=sys.stderr)
        del sys.stdout
        show(1)
        """,
        "--compile-all",
    )
    assert result.function("show")["status"] != "python"
