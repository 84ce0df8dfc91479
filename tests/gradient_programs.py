"""Seeded random functions to differentiate. Every assignment squashes its value, so none overflows."""

import random

PARAMETERS = "x, y, v, m, n"
SMOOTH = ["math.sin", "math.cos", "math.tanh", "math.atan", "math.asinh", "math.erf"]
ON_ARRAYS = ["np.sin", "np.cos", "np.tanh", "np.arctan"]


class Writer:
    """`x` and `y` are floats, `v` a vector of 4, `m` a matrix of 4 by 4 and `n` a small int."""

    def __init__(self, seed, has_arrays):
        self.random = random.Random(seed)
        self.has_arrays = has_arrays
        self.helpers = []
        self.counters = []
        self.in_main = False
        self.lines = []

    def pick(self, *makers):
        return self.random.choice(makers)()

    def number(self):
        return repr(round(self.random.uniform(-1.5, 1.5), 3))

    def variable(self):
        return self.random.choice("abc")

    def integer(self):
        name = self.random.choice([*self.counters, "n"])
        return self.random.choice([name, f"({name} + {self.random.randrange(1, 4)})", f"({name} * 3 - n)"])

    def leaf(self):
        makers = [self.variable] * 4 + [self.number, lambda: f"0.1 * {self.integer()}"]
        makers.append(lambda: f"items[{self.integer()} % len(items)]")
        if self.in_main and self.has_arrays:
            makers.append(lambda: f"{self.random.choice('uv')}[{self.integer()} % 4 - 2]")
            makers.append(lambda: f"m[{self.integer()} % 4, {self.random.randrange(4)}]")
            makers.append(lambda: f"np.{self.random.choice(['sum', 'mean', 'max'])}({self.vector(1)})")
            makers.append(lambda: f"(u @ {self.vector(1)})")
        return self.pick(*makers)

    def value(self, depth=3):
        if depth == 0:
            return self.leaf()
        a, b = self.value(depth - 1), self.value(self.random.randrange(depth))
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} * {b})", f"({a} / (1.5 + {b} * {b}))"]
        forms += [f"{self.random.choice(SMOOTH)}({a})", f"(-{a})", f"({a}) ** {self.random.choice('23')}"]
        forms += [f"math.exp(-({a}) ** 2)", f"math.log(1.1 + ({a}) ** 2)", f"math.sqrt(0.5 + ({a}) ** 2)"]
        forms += [f"abs({a} + 0.123)", f"max({a}, {b} + 0.011)", f"(1.1 + math.sin({a})) ** math.cos({b})"]
        forms += [f"({a} if {self.condition()} else {b})", f"math.hypot({a}, 0.3 + {b})"]
        if self.helpers:
            forms += [f"{self.random.choice(self.helpers)}({a}, {b}, items, {self.integer()} % 3)"] * 2
        return self.random.choice(forms)

    def vector(self, depth=2):
        if depth == 0:
            return self.random.choice(
                ["u", "u", "v", "v[::-1]", f"m[{self.integer()} % 4]", "m[:, 1]", "m.T[2]"]
            )
        a, b = self.vector(depth - 1), self.vector(self.random.randrange(depth))
        return self.random.choice(
            [
                f"({a} {self.random.choice('+-*')} {b})",
                f"({a} * {self.variable()})",
                f"({self.variable()} - {a})",
                f"({a} / (2.0 + {b} ** 2))",
                f"{self.random.choice(ON_ARRAYS)}({a})",
                f"(m @ {a})",
                f"np.dot({a}, m.T @ m)",
                f"(m * {a}).sum(axis={self.random.randrange(2)})",
                f"np.maximum({a}, {b} + 0.011)",
                f"np.where({a} > 0.123, {b}, {self.variable()})",
                f"np.concatenate([{a}[1:], {b}[:1]])",
                f"{a}.reshape(2, 2).T.reshape(4)",
                f"({a} - np.outer({a}, {b}).mean(axis=0))",
            ]
        )

    def condition(self):
        return self.pick(
            lambda: f"{self.variable()} < {self.number()} * 0.5",
            lambda: f"{self.variable()} > {self.variable()} + 0.011",
            lambda: f"{self.integer()} % {self.random.choice('23')} == 0",
            lambda: f"{self.variable()} > 0.05 {self.random.choice(['and', 'or'])} {self.integer()} > 2",
        )

    def squashed(self):
        return f"{self.random.choice(SMOOTH[:4])}({self.value(2)})"

    def simple_statement(self):
        target, item = self.variable(), f"items[{self.integer()} % len(items)]"
        forms = [f"{target} = {self.squashed()}"] * 4 + [f"{target} += 0.2 * {self.squashed()}"] * 2
        forms += ["a, b, c = b, c, a", f"{item} = {self.squashed()}", f"{item}, {target} = {target}, {item}"]
        forms += [f"items.append({self.squashed()})", f"items.insert(1, {target}); {target} = items.pop()"]
        forms += [f"{target} = math.sin(sum(t * {self.variable()} for t in items))", "items.reverse()"]
        forms += [f"items = [math.sin(t + {target}) for t in items[-3:]]"]
        if self.in_main and self.has_arrays:
            forms += [f"u = np.tanh({self.vector()})"] * 5
        return self.random.choice(forms)

    def block(self, indent, depth, count):
        for _ in range(count):
            kind = self.random.choice(
                ["simple"] * 3 + (["if", "for", "for", "while", "leave"] if depth else ["leave"])
            )
            if kind == "simple":
                self.lines.append(indent + self.simple_statement())
            elif kind == "leave" and self.counters:
                how = self.random.choice(
                    ["break", "continue", "break", "continue", f"return {self.value(1)} + a * b"]
                )
                self.lines += [f"{indent}if {self.condition()}:", f"{indent}    {self.simple_statement()}"]
                self.lines.append(f"{indent}    {how}")
            elif kind == "leave":
                self.lines.append(indent + self.simple_statement())
            elif kind == "if":
                for head in [f"if {self.condition()}:", "else:"][: self.random.choice([1, 2])]:
                    self.lines.append(indent + head)
                    self.block(indent + "    ", depth - 1, 2)
            else:
                self.loop(indent, depth, kind)

    def loop(self, indent, depth, kind):
        counter = f"i{len(self.lines)}"
        if kind == "for":
            span = self.random.choice(["n", "3", "1, n + 1", "n, 0, -1", "0, 5, 2", f"{self.integer()} % 3"])
            self.lines.append(f"{indent}for {counter} in range({span}):")
        else:
            self.lines += [
                f"{indent}{counter} = 0",
                f"{indent}while {counter} < 3 and {self.variable()} < 0.9:",
            ]
            self.lines.append(f"{indent}    {counter} += 1")
        self.counters.append(counter)
        self.block(indent + "    ", depth - 1, 3)
        self.counters.pop()

    def helper(self, name):
        self.lines += [f"def {name}(a, b, items, n):", "    a, b, c = math.sin(a), math.cos(b), 0.25"]
        if self.random.random() < 0.5:
            self.lines += ["    if n > 0:", f"        c = {name}(b, a * b, items, n - 1)"]
        self.block("    ", 1, 2)
        self.lines += [f"    return {self.squashed()}", ""]
        self.helpers.append(name)

    def program(self):
        for index in range(self.random.randrange(3)):
            self.helper(f"helper{index}")
        self.in_main = True
        self.lines += [f"def f({PARAMETERS}):", "    a, b, c, u, items = x, y, x * y, v, [x, 0.5, y]"]
        self.block("    ", 3, 5)
        self.lines.append(
            "    return a + 2.0 * b - c + sum(items)" + (" + np.sum(u * v)" if self.has_arrays else "")
        )
        return "\n".join(self.lines) + "\n"


def random_program(seed):
    """The source, which needs `math` and `np`. Half of the seeds use the arrays."""
    return Writer(seed, has_arrays=seed % 2 == 1).program()
