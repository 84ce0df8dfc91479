"""The `random` module, draw for draw."""

import math

from operations import Program, escapes

# Each operation is followed by a draw of CPython's, which shows that the state is shared.
PREAMBLE = "import random\nrandom.seed(7)"


def drawn(operations):
    return [f"{line.strip()}, random.random()" for line in operations.strip().splitlines()]


def test_numbers(sandbox):
    program = Program(PREAMBLE)
    bounds = [-3, 0, 1, 2, 100, 2**32, 2**40 + 1, 2**63 - 1, 2**63, 2**70]
    program.apply(
        drawn("random.randrange(a)\nrandom.randrange(a, b)\nrandom.randint(a, b)"), a=bounds, b=bounds
    )
    program.apply(drawn("random.randrange(a, b, c)"), a=[-9, 20], b=[None, -9, 4, 30], c=[-4, 0, 1, 3])
    program.apply(drawn("random.getrandbits(a)"), a=[-1, 0, 1, 31, 32, 33, 63, 64, 65])
    reals = [0, 1, -2.5, 0.3, 1e308, math.inf, 2**70]
    program.apply(
        drawn("""
            random.uniform(a, b)
            random.gauss(a, b), random.gauss()
            random.normalvariate(a, b)
            random.lognormvariate(a, b)
            random.expovariate(a), random.paretovariate(b)
            random.weibullvariate(a, b)
            random.triangular(a, b), random.triangular(a, b, 0.25)
        """),
        a=reals,
        b=reals,
    )
    program.check(sandbox)


def test_choosing(sandbox):
    program = Program(PREAMBLE)
    populations = [[], [4], list(range(21)), list(range(22)), list(range(100))]
    program.apply(
        drawn("""
            random.choice(a), random.choice("xyz"), random.choice((1, 2.5)), random.choice(range(n))
            random.shuffle(a)
            random.sample(a, n)
            random.sample(range(10**12), k=n)
            random.choices(a, k=n)
        """),
        a=populations,
        n=[-1, 0, 1, 5, 6, 21, 22, 60],
    )
    program.apply(
        drawn("random.choices('abc', w, k=9)\nrandom.choices([1, 2, 3], cum_weights=w, k=9)"),
        w=[
            [],
            [1, 2],
            [1, 2, 3],
            [0.1, 0, 0.7],
            [0, 0, 0],
            [1, -5, 1],
            [1, math.inf, 1],
            [2**70, 2**71, 2**72],
        ],
    )
    program.check(sandbox, stress=False)


def test_generators_share_their_state_with_cpython(sandbox):
    result = sandbox.compare(
        """
        import random
        shared = random.Random("text")
        class Walker:
            def __init__(self, seed):
                self.rng = random.Random(seed)
            def step(self):
                return self.rng.choice([-1, 1]) * self.rng.gauss(0, 1) + self.rng.randint(1, 6)
        def walk(walker, steps):
            total, draw = 0.0, shared.random
            for _ in range(steps):
                total += walker.step() + shared.random() - draw()
            return total
        def main():
            walker = Walker(3)
            print(walk(walker, 1001))
            state = walker.rng.getstate()
            print(walk(walker, 700), walker.rng.randbytes(3), walker.rng.betavariate(2, 3), state[2])
            walker.rng.setstate(state)
            print(walk(walker, 700))
            walker.rng.seed(1)
            print(walk(walker, 2))
        main()
        """
    )
    assert result.function("walk")["status"] == result.function("Walker.step")["status"] == "native"
    assert not escapes(result)


def test_a_generator_that_is_changed_stays_an_object(sandbox):
    sandbox.compare(
        """
        import random
        def main():
            rng = random.Random(1)
            rng.random = lambda: 0.25
            print([rng.uniform(0, n) for n in range(9)])
            random.seed(2)
            random.setstate((*random.getstate()[:2], 0.5))
            print([random.gauss(0, n) for n in range(1, 4)])
        main()
        """,
        "--compile-all",
    )
