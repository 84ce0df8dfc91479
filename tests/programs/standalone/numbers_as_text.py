import math, random

rng = random.Random(1)
FLOATS = [0.0, -0.0, 1.0, -1.5, 0.1, 1e15, 1e16, 1e22, 1e-4, 9.5e-5, 5e-324, 2.0**-44, 2.0**89, 1.7976931348623157e308,
          123456789.125, 999999.5, 0.5, 2.5, math.inf, -math.inf, 1e300 * 1e300 - 1e300 * 1e300]
INTS = [0, 7, -7, 65, 1234567, -(2**62), 2**62, 2**64, -(10**30), 0x110000, 10**400]

def spec():
    parts = [("", "", "<", ">", "^", "=", "*^", "é>", "0=", "0<"), ("", "", "+", "-", " "), ("", "", "", "", "z"), ("", "", "", "#"),
             ("", "", "0"), ("", "1", "8", "13", "24"), ("", "", "", ",", "_"), ("", "", ".0", ".1", ".3", ".17", ".40"),
             ("", "", "d", "b", "x", "X", "o", "c", "n", "e", "E", "f", "F", "g", "G", "%", "s", "q", "dd")]
    return "".join([rng.choice(list(part)) for part in parts])

def main():
    for _ in range(6000):
        text = spec()
        for which in range(4):
            try:
                print(text, ascii(format(rng.choice(FLOATS), text) if which == 0 else format(rng.choice(INTS), text) if which == 1
                                  else format(rng.choice(["", "ab", "€uro sign"]), text) if which == 2 else format(which > len(text), text)))
            except (ValueError, OverflowError) as error:
                print(text, type(error).__name__, error)
    for x in FLOATS:
        print(x, hash(x) if x == x else 0, "%e|%-12.3G|%+08.2f|%#g|%5s|% .0f" % (x, x, x, x, x, x))
        for places in -400, -308, -22, -6, -1, 0, 1, 4, 330:
            try:
                print(round(x, places), "%.3d" % x)
            except (ValueError, OverflowError) as error:
                print(error)
    for n in INTS:
        print("%d|%-9x|%#o|%+.5d|%#012X|%i|%.2s" % (n, n, n, n, n, n, n), round(n, -1), round(n, -7), hex(n), bin(n)[:40])
    for _ in range(3000):
        x = math.ldexp(rng.choice([1.0, rng.random(), -rng.random()]), rng.randint(-1074, 1023))
        print(x, float(repr(x)) == x, hash(x), round(x, rng.randint(-20, 20)))
    for text in ["", " ", "12", " -0012 ", "+1_000", "1__0", "_1", "1_", "0x1f", "0X_f", "0b101", "z", "١٢٣", "\u20031\u2003", "1 2", "1\0", "9" * 30,
                 "9" * 4301, "1.5", "1e3", ".5", "5.", "1_0.0_1", "1_.0", "-InF", "infinity", "1e999", "0x1p3", "--1", "1e", "\x1c1", "'" * 300]:
        for base in 2, 10, 16, 36, 0:
            try:
                print(float(text) if base == 0 else int(text, 2) if base == 2 else int(text) if base == 10 else int(text, 16) % 999 if base == 16 else int(text, 36))
            except ValueError as error:
                print(ascii(str(error)))

main()
