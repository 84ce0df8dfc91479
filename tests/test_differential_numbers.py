"""The operators and builtins of int, bool and float, and the math module."""

import math
import random

from operations import Program, literal

INTS = [0, 1, -1, 2, -2, 3, 7, -7, 255, 2**31, 2**53 + 1, -(2**53) - 1, 2**62 - 1, 2**62, -(2**62)]
INTS += [2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**64, 10**30, -(10**30), 10**310]
SMALL = [0, 1, -1, 2, -2, 3, 5, 31, 62, 63, 64, 65, 130]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 3.0, 1e-320, 2.0**53, 2.0**63, -(2.0**63)]
FLOATS += [710.0, 1e200, 1.7e308, math.inf, -math.inf, math.nan]
BOOLS = [False, True]

ARITHMETIC = [f"a {op} b" for op in "+ - * / // % == != < <= > >=".split()]
ARITHMETIC += ["divmod(a, b)", "min(a, b)", "max(a, b)"]
BITWISE = ["a & b", "a | b", "a ^ b"]
UNARY = ["-a", "+a", "abs(a)", "not a", "bool(a)", "int(a)", "float(a)", "round(a)", "~round(a, -1)"]
UNARY += ["a ** 2", "a ** 3", "a ** 0", "a ** 1", "isinstance(a, int)", "isinstance(a, (float, str))"]


def random_floats(seed, count):
    rng = random.Random(seed)
    return [rng.uniform(-1, 1) * 10.0 ** rng.randint(-3, 3) for _ in range(count)]


def test_ints(sandbox):
    rng = random.Random(1)
    ints = INTS + [rng.getrandbits(bits) * rng.choice([1, -1]) for bits in (20, 40, 61, 63, 100)]
    program = Program()
    program.apply(ARITHMETIC + BITWISE + ["a >> b"], a=ints, b=ints)
    program.apply(["a << b", "a ** b", "pow(a, b)", "2 ** b", "(-1) ** b"], a=ints[:-6], b=SMALL)
    program.apply(["pow(a, b, m)"], a=INTS[:12], b=[0, 1, 5, -1, 10**18, 2**70], m=INTS[:16])
    program.apply(
        UNARY + ["(~a)", "a.bit_length()", "a.bit_count()", "~a ** -1", "~hex(a)", "chr(a % 128)"], a=ints
    )
    program.apply(ARITHMETIC + BITWISE + ["a << b", "a >> b", "a ** b"] + UNARY, a=BOOLS, b=BOOLS)
    program.check(sandbox)


def test_big_ints_around_each_digit_and_word(sandbox):
    rng = random.Random(4)
    sizes = [30, 34, 35, 60, 62, 63, 64, 90, 119, 120, 121, 127, 128, 150, 400]
    ints = [n * rng.choice([1, -1]) for bits in sizes for n in (rng.getrandbits(bits), 2**bits - 1, 2**bits)]
    program = Program()
    program.apply(["a + b, a - b, a * b, a // b, a % b, a & b, a | b, a ^ b, a < b, a == b"], a=ints, b=ints)
    program.apply(
        ["a << b, a >> b, a & b, a % (b + 1), str(a + b)"], a=ints, b=[0, 1, 30, 63, 64, 127, 128, 500]
    )
    program.check(sandbox)


def test_floats_and_mixtures(sandbox):
    program = Program()
    floats = FLOATS + random_floats(2, 8)
    program.apply(ARITHMETIC + ["a ** b", "pow(a, b)"], a=floats, b=floats)
    program.apply(UNARY + ["a.is_integer()", "a ** 0.5", "a ** -1.5", "a ** -2", "a ** 2.0"], a=floats)
    program.apply(ARITHMETIC + ["a ** b"], a=FLOATS, b=INTS)
    program.apply(ARITHMETIC + ["a ** b"], a=INTS, b=FLOATS)
    mixed = [None, True, 0, -3, 2**70, 2.5, -0.0]
    program.apply(["a == b", "a != b", "~a < b", "~a + b", "~a % b", "~a & b", "~-a"], a=mixed, b=mixed)
    program.check(sandbox)


def test_constant_operands(sandbox):
    """Ranges fold here, so that other code is generated."""
    rng = random.Random(3)
    program = Program()
    operations = []
    for operation in ARITHMETIC + BITWISE + ["a >> b"]:
        for fixed in "a", "b", "ab":
            constants = "".join(f"{name} = {literal(rng.choice(INTS[:-1]))}; " for name in fixed)
            operations.append(f"~{constants}{operation}")
    program.apply(operations, a=INTS[::2], b=INTS[1::2])
    program.check(sandbox)


def test_squares_and_roots_round_as_pow_does(sandbox):
    result = sandbox.compare(
        """
        def digest(count):
            state, x, wrong, total = 1, 0.0, 0, 0
            for _ in range(count):
                state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
                x = (state >> 11) / 2**53 * 10.0 ** (state % 141 - 70)
                wrong += (x**2 != x * x) + 1000003 * (x**0.5 != math.sqrt(x))
                total = (total * 3 + (x**2 > x * x) + (x**0.5 > math.sqrt(x))) % 1000000007
            return wrong, total

        import math
        print(digest(200000))
        """,
        "--compile-all",
    )
    assert result.function("digest")["status"] == "native"


def test_math(sandbox):
    names = "sqrt exp log log2 log10 log1p expm1 fabs sin cos tan asin acos atan sinh cosh tanh erf erfc"
    names += " radians degrees floor ceil trunc isfinite isinf isnan"
    unary = [f"math.{name}(a)" for name in names.split()] + ["~math.gamma(a)", "~math.cbrt(a)"]
    binary = [f"math.{name}(a, b)" for name in ["pow", "atan2", "fmod", "copysign", "log"]]
    binary += ["~math.hypot(a, b)", "~math.isclose(a, b, rel_tol=0.5)", "~math.dist([a, 1], (b, 2))"]
    program = Program()
    program.apply(
        unary + ["a * math.pi + math.tau - math.e", "a < math.inf"], a=FLOATS + random_floats(4, 200)
    )
    squares = [n * n + d for n in (2, 2**26 - 1, 2**26, 2**31 + 5) for d in (-1, 0, 1)]
    program.apply(unary + ["math.isqrt(a)"], a=INTS + squares)
    program.apply(binary, a=FLOATS + random_floats(5, 9), b=FLOATS + random_floats(6, 9))
    program.apply(binary[:5] + ["math.gcd(a, b)", "~math.lcm(a, b)"], a=INTS, b=INTS)
    program.apply(["~math.comb(a, b)", "~math.perm(a, b)", "~math.factorial(a)"], a=SMALL, b=SMALL)
    program.apply(
        [f"~math.{name}(a)" for name in ["sqrt", "floor", "log", "isqrt", "isnan", "gcd"]],
        a=[None, True, "x", 4, 2.5],
    )
    program.check(sandbox)
