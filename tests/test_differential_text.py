"""The methods of str and bytes, and numbers as text, on seeded random operands."""

import math
import random
import struct

from operations import Program, escapes

ALPHABETS = ["ab", "ab ,", "aB1 \t\n\r-", "a\x0b\x1c\x1f\x00'", "aéÿß \x85\xa0", "aǅΣ٣²  ", "a😀é "]
BOUNDS = [None, 0, 1, 4, -1, -3, 30, -30, 2**70]

WHOLE = """
    a.split(), a.split(None, 0), a.split(maxsplit=2)
    a.splitlines(), a.splitlines(True)
    a.strip(), a.lstrip(), a.rstrip()
    a.lower(), a.upper(), a.capitalize(), a.title(), a.swapcase()
    a.isalpha(), a.isalnum(), a.isdigit(), a.isspace(), a.islower(), a.isupper(), a.isascii()
    a[::-1], a[1::2], a[-3:], a * 0, a * 3, 40 * a
    a[:1].join(a.split()), a[:0].join(reversed(a.splitlines())), a.join((a, a[1:]))
    ~a.rsplit(None, 1), a.expandtabs(3), a.istitle()
"""
PAIRS = """
    a + b, a + b + a, b in a, a < b, a == b, a[:2] == b
    a.find(b), a.rfind(b), a.count(b), a.startswith(b), a.endswith((b, b + b))
    a.index(b), a.rindex(b)
    a.split(b), a.split(b, 1)
    a.partition(b), a.rpartition(b)
    a.strip(b), a.lstrip(b), a.rstrip(b), a.removeprefix(b), a.removesuffix(b)
    b.join([a, b, a]), b.join([a])
"""
BOUNDED = """
    a[i:j], a[i:j:-1], a[i:j:3]
    a.find(b, i, j), a.rfind(b, i, j), a.count(b, i, j), a.startswith(b, i, j), a.endswith(b, i, j)
"""


def random_texts(seed, count, lengths):
    rng = random.Random(seed)
    return ["".join(rng.choices(ALPHABETS[i % len(ALPHABETS)], k=rng.choice(lengths))) for i in range(count)]


def encoded(texts):
    return [text.encode() for text in texts]


def test_str_methods(sandbox):
    program = Program()
    texts = ["", *random_texts(1, 140, [1, 2, 3, 5, 9, 17, 70])]
    parts = ["", "aabab", *random_texts(2, 21, [1, 1, 2, 3])]
    program.apply(WHOLE, a=texts)
    program.apply(
        """
        a.casefold(), a.isdecimal(), a.isnumeric()
        "".join(sorted(a)), "é".join(a), "-".join(c for c in a if c != "a"), "".join([])
        a.startswith("a"), a.endswith("😀"), [c in "a,\\n -" for c in a], [c in "aé" for c in a]
        a.ljust(6), a.rjust(7, "é"), a.center(6, "*"), a.center(9), a.zfill(5), a.center(-1)
        a.encode(), a.encode("utf-8").decode()
        a.encode("latin-1").decode("latin1")
        a.encode("ascii")
        ~a.encode("utf-16"), a.encode(errors="replace"), a.translate({97: "xy"}), a.isidentifier()
        """,
        a=texts,
    )
    program.apply(PAIRS + "a.replace(b, 'é'), a.replace(b, '', 2)\na.ljust(8, b)", a=texts[:70], b=parts)
    program.apply(BOUNDED, a=texts[:15], b=parts[:6], i=BOUNDS, j=BOUNDS)
    program.apply([*PAIRS.strip().replace("    ", "").splitlines(), "a.split()"], a=[*"a é😀"], b=[*"aé,"])
    wrong = (
        "find(b) find('a',b) split(b) split('a',b) strip(b) join(b) join([a,b]) startswith((a+a,b)) center(b)"
    )
    program.apply([f"~a.{call}" for call in wrong.split()], a=["ab"], b=[None, True, 1.5, 2**70, b"a"])
    program.check(sandbox)


def test_bytes_methods(sandbox):
    program = Program()
    texts = encoded(["", *random_texts(3, 70, [1, 2, 3, 5, 9, 17, 70])])
    parts = encoded(["", "aabab", *random_texts(4, 14, [1, 1, 2])])
    program.apply(WHOLE + "a[1:].decode()\na.decode('ascii')\n~b'%s' % a, a.zfill(4), a.hex()", a=texts)
    program.apply(PAIRS, a=texts[:40], b=parts)
    program.apply(BOUNDED, a=texts[:8], b=parts[:5], i=BOUNDS, j=BOUNDS)
    program.apply(
        ["~a.upper(), a.strip(), a.split(), a.replace(b'a', b''), a.join([a, a]), a.isalpha()", "a.decode()"],
        a=[bytearray(text) for text in texts[:20]],
    )
    program.check(sandbox)


def random_floats(rng, count):
    values = [0.0, -0.0, 0.5, 2.5, 0.125, 1e-4, 1e15, 1e16, 5e-324, 1e300, math.inf, math.nan]
    for _ in range(count):
        near = rng.choice([2.0 ** rng.randint(-20, 60), 10.0 ** rng.randint(-6, 17)])
        values += [
            rng.uniform(-1, 1) * 10.0 ** rng.randint(-6, 17),
            round(rng.uniform(-1000, 1000), rng.randint(0, 13)),
            rng.getrandbits(rng.randint(1, 53)) / 2 ** rng.randint(0, 12),
            struct.unpack("d", rng.randbytes(8))[0],
            rng.choice([near, math.nextafter(near, 0), math.nextafter(near, math.inf)]),
        ]
    return values


def random_specs(rng, count, types):
    choices = [
        ["", "", "<", ">", "^", "=", "*<", "0>", "0=", "é^", "x="],
        ["", "", "", "+", "-", " "],
        ["", "", "", "#"],
        ["", "", "0"],
        ["", "1", "8", "13"],
        ["", "", "", ",", "_"],
        ["", "", ".0", ".2", ".9", ".30"] if "d" not in types else [""] * 9 + [".1", "."],
        ["", *types],
    ]
    return ["".join(map(rng.choice, choices)) for _ in range(count)]


def test_numbers_as_text(sandbox):
    rng = random.Random(5)
    ints = [0, 7, -7, 255, -1000, 123456789, 2**62 - 1, -(2**62), 2**62, -(10**30)]
    floats = random_floats(rng, 40)
    program = Program("import random\nfrom struct import unpack\nrandom.seed(6)")
    program.apply(
        ["str(a), repr(a), hex(a), oct(a), bin(a), format(a), int(str(a)), int(hex(a), 16)"], a=ints
    )
    program.apply(["str(a), float(str(a)), format(a, '.2f'), format(a, '.0f'), format(a, '.17f')"], a=floats)
    program.apply(
        ["str(a), float(format(a, '.6f')), format(a, ',.3f'), format(a, '.1%')"],
        a="[float(random.random() * 10.0 ** random.randint(-5, 16)) for _ in range(5000)]",
    )
    program.apply(["format(a, b)"], a=ints, b=random_specs(rng, 300, "ddxXobf"))
    program.apply(["format(a, b)"], a=floats[:40], b=random_specs(rng, 200, "fff%eg"))
    program.apply(["format(a, b)"], a=["", "ab", "é😀"], b=random_specs(rng, 200, "s") + ["<5", "05", "^7"])
    numerals = ["".join(rng.choices("0011279 +-_.eaX٣\n", k=rng.randint(0, 5))) for _ in range(600)]
    numerals += ["9" * 18, "9" * 19, "-9223372036854775808", "0" * 5000, "9007199254740993", "1e23", "it's"]
    program.apply(["int(a)", "int(a, 16)", "int(a, 2)", "float(a)", "int(a.encode())"], a=numerals)
    program.check(sandbox)


def test_templates(sandbox):
    program = Program()
    program.apply(
        """
        "%d|%5d|%-5d|%05d|%+d|% d|%x|%#X|%#o|%i|%.3d|%-05d" % (n, n, n, n, n, n, n, n, n, n, n, n)
        "%f|%8.2f|%-8.f|%+08.1f|%e|%g|%#.0f|%s|%.2f" % (x, x, x, x, x, x, x, x, n)
        "%s%%é%5s|%-5s|%.1s|%05s|%d" % (s, s, s, s, n, n), "%d" % n, "<%s>" % s, "%s" % x, "%%" % ()
        "%d" % x
        ~"%x" % x
        ~"%d %s" % (s, n)
        "{}|{:>6}|{:.1f}é".format(s, n, x), "{1}{0:^5}{1}".format(s, n), "".format(n), "{}".format(s, n)
        "{:d}".format(s)
        f"{n}{x}{s}", f"{n:4}|{x:.2f}|{s:>{n % 7}}|{n!r:<5}|{x!s}|{n > 0}|{None}|{s!s}"
        ~f"{s!r}|{s!a:8}|{n > 0:3}|{[n]}"
        ~"%d %d" % n
        ~"%d" % (n, n)
        ~"%.-3d %q" % (n, n)
        ~"%r %c %s" % (s, 65, n > 0)
        ~"{} {0}".format(n)
        ~"{2}".format(n, x)
        ~"{{{}}} {!r} {a}".format(n, s, a=x)
        """,
        n=[0, -42, 2**40, 10**25],
        x=[0.0, -2.675, 1e22, math.inf],
        s=["", "a", "héllo"],
    )
    program.check(sandbox)


def test_templates_and_joins_take_other_containers(sandbox):
    result = sandbox.compare(
        """
        from collections import defaultdict

        def main():
            a, b, c = defaultdict(int), defaultdict(int), defaultdict(str)
            print("%(x)d" % a, "{d[y]}".format(d=b), "abc".translate(c), a, b, c)
            print("-".join({"k": 1}), "".join(word for word in ["g", "h"]), "+".join(tuple(["t"] * 3)))
            lazy = (word * 2 for word in "xy")
            print("".join(lazy), "".join(lazy), "".join(map(str, range(3))), "".join(reversed("ab")))
            "".join(1j)

        main()
        """,
        "--compile-all",
    )
    assert not [message for _, message in escapes(result) if "join" in message]
