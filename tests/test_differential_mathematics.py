"""complex, cmath, and the functions of math that are more than a call of the C library."""

import math

from operations import Program

PARTS = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-310, 1e200, math.inf, math.nan]


def test_complex_arithmetic(sandbox):
    program = Program("import cmath")
    program.apply(
        """
        z = complex(a, b); z.real, z.imag, z.conjugate(), -z, +z, bool(z), z == a, 1 != z, z == None
        abs(complex(a, b) * 1e108)
        a != a or b != b or hash(complex(a, b)), isinstance(a * 1j, complex)
        z = complex(a, b); z + 2, 2 - z, z * 0.5, True * z, z - 1j, complex(z), sum([z, z], 0j)
        z = complex(a, b); z / 3, 2 / z
        z = complex(a, b); z**2, pow(z, 7), z**0
        z = complex(a, b); z**-3
        ~z = complex(a, b); (z**0.5).real, 2**z
        cmath.exp(complex(a, b))
        cmath.sqrt(complex(a, b)), cmath.sqrt(a), cmath.phase(complex(a, b))
        cmath.rect(a, b), cmath.polar(complex(a, b))
        ~cmath.log(complex(a, b)).imag * cmath.pi
        """,
        a=PARTS,
        b=PARTS,
    )
    program.apply(
        ["z, w = complex(a, b), complex(b + 1, c); z * w, z == w, z / w"],
        a=PARTS[1:],
        b=PARTS[1:],
        c=PARTS[1:],
    )
    program.check(sandbox, stress=False)


def test_integer_functions(sandbox):
    program = Program()
    program.apply(
        """
        math.gcd(a, b), math.lcm(a, b), math.gcd(a, b, 12), math.lcm(a, 4, b)
        math.comb(a, b % 40)
        math.perm(a, b % 25 - 1)
        math.factorial(a % 30 - 1), math.perm(b % 30)
        math.isqrt(a * a + b % 3 - 1)
        """,
        a=[-6, 0, 1, 7, 20, 67, 2**26 + 1, 3037000499, 2**63, 6**30],
        b=[-4, 0, 1, 2, 20, 33, 35, 2**63 - 1],
    )
    program.check(sandbox)


def test_float_functions(sandbox):
    program = Program()
    reals = [*PARTS, -math.inf, 1.5e308, 3, 2**1100]
    program.apply(
        """
        math.hypot(a, b), math.dist((a, 1), [2.0, b]), math.hypot(a), math.hypot()
        math.fsum([a, b, a]), math.fsum(x for x in (b, 1e100, a, -1e100))
        math.isclose(a, b), math.isclose(a, 1, rel_tol=b)
        math.modf(a), math.ldexp(b, -1070), math.ldexp(b, 1000)
        math.cbrt(a), math.asinh(a), math.exp2(b), math.atanh(a)
        ~math.frexp(a), math.acosh(b)
        """,
        a=reals,
        b=reals,
    )
    program.check(sandbox, stress=False)


def test_accurate_sums_of_random_numbers(sandbox):
    result = sandbox.compare(
        """
        import cmath, math, random
        def number(spread):
            fraction = random.choice([1.0, -1.0, random.uniform(-1, 1)])
            return math.ldexp(fraction, random.randint(-spread, spread))
        def digest(spread):
            results = []
            for _ in range(8000):
                p = [number(spread) for _ in range(random.randrange(1, 7))]
                z = complex(p[0], p[-1])
                root = cmath.sqrt(z) / z**3
                results += [math.fsum(p), math.hypot(p[0], p[-1]), math.dist(p, p[::-1])]
                results += [root.real, root.imag]
            return results
        random.seed(1)
        for spread in 1, 30, 55, 300:
            print(hash(tuple(digest(spread))))
        """
    )
    assert result.function("digest")["status"] == "native"
