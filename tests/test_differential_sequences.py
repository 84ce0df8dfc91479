"""Lists, bytearrays, tuples, ranges, str and bytes."""

from operations import Program

LISTS = [[], [5], [1, 2], [3, 1, 2, 1], [0, -1, 2**70, 4, 4, 9, 7]]
ROWS = [[], [[1]], [[2, 1], [], [2, 1], [0]]]
BYTEARRAYS = [bytearray(), bytearray(b"\x01"), bytearray(b"\x03\x01\xff\x01\x00")]
BYTES = [b"", b"\x01", b"\x03\x01", b"\x03\x01\xff\x01\x00", b" a b\n"]
INDEXES = [0, 1, 2, 4, 7, -1, -2, -4, -8, 255, 256, 2**63, -(2**63) - 1]
BOUNDS = [None, 0, 1, 3, 9, -1, -3, -9, 2**70]
STEPS = [None, 0, 1, 2, 3, -1, -2, 2**70, -(2**70)]
TEXTS = ["", "a", "b", "ab", "abc", "é", "aé€😀", " 1 2\n"]
COMPARISONS = [f"a {op} b" for op in "== != < <= > >=".split()]

WHOLE = """
    len(a), not a
    a.copy()
    a.reverse()
    a.clear()
    a.pop()
    a.extend(a)
    a += a
    a[1:] = a
    a[:0] = a
    a[::-1] = a
    a == a, a + a
    list(reversed(a))
    x, y = a; y, x
"""
INDEXED = """
    a[i]
    a[i] = a[0]
    del a[i]
    a.pop(i)
    a.insert(i, a[-1])
    a * (i % 4 - 1), (i % 3) * a
    a *= i % 4 - 1
"""
SEARCHES = """
    i in a
    a.count(i)
    a.index(i)
    a.index(1, i)
    a.index(1, 1, i)
    a.remove(i)
    a.append(i)
    a[i] = i
    a.insert(i, i)
    a.extend([1, i])
    a.extend(range(i % 5))
"""
SLICES = """
    a[i:j:k2]
    del a[i:j:k2]
    a[i:j:k2] = a[:2]
    a[i:j:k2] = a[:0]
    a[i:j] = (7, 8)
"""


def test_lists(sandbox):
    program = Program()
    program.apply(WHOLE, a=LISTS)
    program.apply(INDEXED + SEARCHES.lstrip("\n"), a=LISTS, i=INDEXES)
    program.apply(SLICES + "a[i:j] = range(3)", a=LISTS, i=BOUNDS, j=BOUNDS, k2=STEPS)
    program.apply(COMPARISONS + ["a + b", "a += b", "[*a, 0, *b]"], a=LISTS, b=LISTS)
    program.apply(
        ["~a[i]", "~a[i] = 1", "~a[i:]", "~a.pop(i)", "~a.index(i)", "i in a", "~a < i"],
        a=LISTS[:3],
        i=[None, True, 1.0, "x"],
    )
    program.check(sandbox)


def test_nested_lists(sandbox):
    program = Program()
    program.apply(WHOLE, a=ROWS)
    program.apply(INDEXED, a=ROWS, i=INDEXES)
    program.apply(SLICES.replace("(7, 8)", "([7], [8])"), a=ROWS, i=BOUNDS[:6], j=BOUNDS[:6], k2=STEPS[:7])
    program.apply(COMPARISONS + ["[2, 1] in a", "a.index([0])", "sum(a + b, [])"], a=ROWS, b=ROWS)
    program.apply(["r = [[0]] * n; r[0][0] = 1; r"], n=[0, 1, 3])
    program.check(sandbox)


def test_bytes_and_bytearrays(sandbox):
    program = Program()
    program.apply(WHOLE + "~bytes(a), a.hex(), a.decode('latin-1')", a=BYTEARRAYS)
    program.apply(INDEXED + SEARCHES.lstrip("\n") + "a.find(1, i)", a=BYTEARRAYS, i=INDEXES)
    program.apply(SLICES, a=BYTEARRAYS, i=BOUNDS[:7], j=BOUNDS[:7], k2=STEPS)
    program.apply(
        COMPARISONS + ["a + b", "a += b", "a.extend(b)", "a[::2] = b", "~b in a", "~a.find(b)", "~b + a"],
        a=BYTEARRAYS,
        b=BYTES,
    )
    program.apply(COMPARISONS + ["bytearray(a)", "~a + b", "~a.split()", "~a.strip()"], a=BYTES, b=BYTES)
    program.apply(["a[i]", "i in a", "a.count(i)", "a.find(i)", "a.index(i)", "~a[i:]"], a=BYTES, i=INDEXES)
    program.apply(["[*a], max(a), list(reversed(a))"], a="[[3, 1], bytearray(b'ab'), b'cd', (5, 6)]")
    program.apply(["bytearray(i)", "bytearray([i])", "bytearray(range(i % 300))"], i=INDEXES)
    program.check(sandbox)


def test_tuples_and_ranges(sandbox):
    program = Program()
    tuples = [(1, 2.0, "a"), (1, 2.0, "b"), (1, -1.0, "c"), (2, 2.0, "a")]
    program.apply(
        COMPARISONS + ["a + b", "a[:2] < b", "a[::-1]", "a[1:], len(a)", "list(a)", "~a < b[::-1]"],
        a=tuples,
        b=tuples,
    )
    program.apply(["a[i]", "i in a", "a.count(i)", "a.index(i)"], a=[(1, 2, 1), (0, 4, 7)], i=INDEXES)
    ends = [0, 1, 5, -4, 12]
    program.apply(
        """
        list(range(a, b, s))
        list(reversed(range(a, b, s))), list(reversed(range(a, b)))
        len(range(a, b, s)), bool(range(a, b, s))
        [i for i in range(-6, 14) if i in range(a, b, s)]
        range(a, b, s)[2], range(a, b, s)[-1]
        list(range(a, b, s)[::-1]), list(range(a, b)[s:]), list(range(12)[a:b:s])
        ~repr(range(a, b, s)[1:-1:2])
        list(range(2**63 + a, 2**63 + b, s)), list(range(a - 2**62, b - 2**62, s))
        len(range(a, b * 2**62, s))
        """,
        a=ends,
        b=ends,
        s=[0, 1, 2, -1, -3, 2**64],
    )
    program.check(sandbox)


def test_strings(sandbox):
    program = Program()
    program.apply(
        COMPARISONS + ["a[0] == b", "a < b[-1]", "a[0] < b[0]", "a[0] in b", "~a in b", "~a + b"],
        a=TEXTS,
        b=TEXTS,
    )
    program.apply(
        ["~a.partition(b)", "~a.split(b)", "~a.find(b)", "~a.strip(b)", "~a.join(map(str, [1, 2]))"],
        a=TEXTS,
        b=TEXTS,
    )
    program.apply(["a[i]", "~a[i:]", "~a * (i % 3)", "chr(i)"], a=TEXTS, i=INDEXES)
    program.apply(["len(a), not a", "ord(a)", "list(a)", "list(reversed(a))", "max(a)", "~int(a)"], a=TEXTS)
    tests = "isdigit isdecimal isnumeric isalpha isalnum islower isupper isspace".split()
    program.apply([f"chr(n).{test}()" for test in tests] + ["int(chr(n))"], n="list(range(400))")
    program.apply([f"~a.{test}()" for test in tests], a=TEXTS + ["7", "Q", "12"])
    program.check(sandbox)
