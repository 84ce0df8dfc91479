import math, random

rng = random.Random(-(2**70))

def number():
    n = rng.getrandbits(rng.choice([0, 3, 52, 61, 62, 63, 64, 120, 128, 200, 1023, 1100]))
    n = rng.choice([n, n, 1 << n.bit_length(), (1 << n.bit_length()) - 1])
    return -n if rng.random() < 0.4 else n

def main():
    for _ in range(2000):
        a, b, count = number(), number(), rng.randrange(200)
        print(a + b, a - b, a * b, a & b, a | b, a ^ b, ~a, a << count, a >> count, a < b, a == b, hash(a), a.bit_length(), a.bit_count())
        for which in range(9):
            try:
                if which == 0: print(a // b, a % b, divmod(a, b))
                if which == 1: print(a / b)
                if which == 2: print(float(a), int(float(a)), a < 1e19, a == 2.0**64)
                if which == 3: print(pow(a, count - 20, b))
                if which == 4: print(a ** (count % 7 - 2))
                if which == 5: print(math.log(a), math.log2(a), math.log(a, 10))
                if which == 6: print(math.sqrt(a), math.sin(b))
                if which == 7: print(rng.randrange(a, b), rng.randint(b, a))
                if which == 8: print(len(str(a**count)))
            except (ArithmeticError, ValueError) as error:
                print(which, repr(error))
    for x in 0.0, -1.0, 1.0, 2.5, 1e308, -1e308, math.inf, -math.inf:
        for which in range(9):
            try:
                print(math.exp(x) if which == 0 else math.log(x) if which == 1 else math.atanh(x) if which == 2 else math.cos(x) if which == 3
                      else math.pow(x, -3) if which == 4 else math.fmod(2.0, x) if which == 5 else x ** 3 if which == 6
                      else math.log1p(x) if which == 7 else math.pow(x, 1.5))
            except (ArithmeticError, ValueError) as error:
                print(which, repr(error))
    random.seed(5)
    print(random.random(), random.randint(1, 6), random.choice("abc"), random.gauss(0, 1), random.gauss(1, 2), random.uniform(1, 2))

main()
