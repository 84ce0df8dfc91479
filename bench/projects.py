"""Generates a typed project of a given size, for timing the compiler."""

import random
from collections.abc import Callable

MODULE_LINES = 250


class Unit:
    """Writes one function from int to int, with whatever classes and helpers it needs."""

    def __init__(self, chance: random.Random, number: int, callee: str) -> None:
        self._chance = chance
        self._number = number
        self._callee = callee

    def write(self) -> tuple[str, str]:
        """Gives the function's name and the source."""
        kinds: list[Callable[[str], str]] = [
            self._arithmetic,
            self._table,
            self._tally,
            self._ledger,
            self._shapes,
            self._tree,
            self._records,
            self._text,
        ]
        kind = kinds[self._number % len(kinds)]
        name = f"{kind.__name__[1:]}_{self._number}"
        return name, kind(name)

    def _small(self) -> int:
        return self._chance.randint(2, 19)

    def _prime(self) -> int:
        return self._chance.choice([1009, 4999, 10007, 65521, 1000003])

    def _finish(self, result: str) -> str:
        return f"return {self._callee}(({result}) % {self._prime()})"

    def _arithmetic(self, name: str) -> str:
        steps = "\n".join(
            f"        {self._chance.choice(['low', 'high'])} "
            f"{self._chance.choice(['+=', '-=', '^='])} (i * {self._small()} + high) % {self._prime()}"
            for _ in range(self._chance.randint(2, 6))
        )
        return f"""
def {name}(seed: int) -> int:
    low, high = seed, {self._small()}
    for i in range({self._small()} + seed % 7):
{steps}
        if low > high:
            low, high = high, low
    while high > {self._small()}:
        high //= 2
        low += 1
    {self._finish("low + high")}
"""

    def _table(self, name: str) -> str:
        return f"""
def {name}_row(previous: list[int], weight: int) -> list[int]:
    row = [0] * len(previous)
    for j in range(1, len(previous)):
        row[j] = {self._chance.choice(["min", "max"])}(row[j - 1] + 1, previous[j - 1] + weight)
    return row


def {name}(seed: int) -> int:
    rows = [[(seed + j * {self._small()}) % 97 for j in range({self._small()})]]
    for i in range({self._small()}):
        rows.append({name}_row(rows[-1], i))
    {self._finish("seed + sum(row[-1] for row in rows)")}
"""

    def _tally(self, name: str) -> str:
        return f"""
def {name}(seed: int) -> int:
    counts: dict[int, int] = {{}}
    for i in range({10 * self._small()}):
        key = (seed + i * i) % {self._small()}
        counts[key] = counts.get(key, 0) + 1
    best = seed
    for key, count in counts.items():
        if count > {self._small()}:
            best += key * count
    {self._finish("best + len(counts)")}
"""

    def _ledger(self, name: str) -> str:
        return f"""
class Account{self._number}:
    def __init__(self, balance: int) -> None:
        self.balance = balance
        self.history: list[int] = []

    def apply(self, amount: int) -> bool:
        if self.balance + amount < 0:
            return False
        self.balance += amount
        self.history.append(amount)
        return True

    @property
    def turnover(self) -> int:
        return sum(abs(amount) for amount in self.history)


def {name}(seed: int) -> int:
    accounts = [Account{self._number}(seed % 50 + i) for i in range({self._small()})]
    refused = 0
    for i in range({5 * self._small()}):
        if not accounts[i % len(accounts)].apply(i * {self._small()} % 41 - 25):
            refused += 1
    {self._finish("seed + refused + accounts[0].turnover")}
"""

    def _shapes(self, name: str) -> str:
        return f"""
class Square{self._number}:
    def __init__(self, side: float) -> None:
        self.side = side

    def area(self) -> float:
        return self.side * self.side


class Frame{self._number}(Square{self._number}):
    def area(self) -> float:
        return super().area() - math.sqrt(self.side) / {self._small()}


def {name}(seed: int) -> int:
    parts: list[Square{self._number}] = []
    for i in range(1, {self._small()}):
        side = (seed % 13 + i) * 0.5
        parts.append(Frame{self._number}(side) if i % 3 else Square{self._number}(side))
    total = 0.0
    for part in parts:
        total += part.area()
    {self._finish("seed + int(total)")}
"""

    def _tree(self, name: str) -> str:
        node = f"Node{self._number}"
        return f"""
class {node}:
    def __init__(self, key: int) -> None:
        self.key = key
        self.left: {node} | None = None
        self.right: {node} | None = None


def {name}_insert(node: {node} | None, key: int) -> {node}:
    if node is None:
        return {node}(key)
    if key < node.key:
        node.left = {name}_insert(node.left, key)
    else:
        node.right = {name}_insert(node.right, key)
    return node


def {name}(seed: int) -> int:
    root: {node} | None = None
    for i in range({3 * self._small()}):
        root = {name}_insert(root, (seed + i * {self._prime()}) % 101)
    while root is not None:
        seed += root.key
        root = root.{self._chance.choice(["left", "right"])}
    {self._finish("seed")}
"""

    def _records(self, name: str) -> str:
        return f"""
def {name}(seed: int) -> int:
    spans: list[tuple[int, int]] = []
    for i in range({2 * self._small()}):
        start = (seed + i * {self._prime()}) % 200
        spans.append((start, start + {self._small()}))
    spans.sort()
    covered = reach = 0
    for start, end in spans:
        covered += max(0, end - max(start, reach))
        reach = max(reach, end)
    {self._finish("seed + covered")}
"""

    def _text(self, name: str) -> str:
        return f"""
def {name}(seed: int) -> int:
    words = [f"item{{(seed + i) % {self._prime()}}}" for i in range({self._small()})]
    digest = seed
    for letter in " ".join(words):
        if letter != " ":
            digest = (digest * {self._small()} + ord(letter)) % {self._prime()}
    {self._finish("digest")}
"""


def generate(lines: int, seed: int = 0) -> dict[str, str]:
    """The files of a project that starts at main.py. Each function ends by calling an earlier one."""
    chance = random.Random(seed)
    files: dict[str, str] = {}
    exported: list[str] = []
    count = max(1, round(lines / MODULE_LINES))
    number = written = 0
    for index in range(count):
        module = f"part{index}"
        callable_here = chance.sample(exported, min(3, len(exported)))
        imports = sorted({"math", *(name.partition(".")[0] for name in callable_here)})
        source = "from __future__ import annotations\n\n" + "".join(f"import {name}\n" for name in imports)
        own: list[str] = []
        # `run` takes a line for each function and four more; main.py takes two for each module.
        while not own or written + source.count("\n") + len(own) + 6 < lines * (index + 1) // count - 10:
            name, text = Unit(chance, number, chance.choice([*callable_here, *own] or ["abs"])).write()
            number += 1
            own.append(name)
            source += "\n" + text
        calls = "".join(f"    seed += {name}(seed)\n" for name in own)
        files[f"{module}.py"] = source = f"{source}\n\ndef run(seed: int) -> int:\n{calls}    return seed\n"
        written += source.count("\n") + 2
        exported += [f"{module}.{name}" for name in own]
    modules = [name.removesuffix(".py") for name in files]
    files["main.py"] = "".join(f"import {name}\n" for name in modules) + (
        "\nfor seed in range(3):\n" + "".join(f"    print({name}.run(seed))\n" for name in modules)
    )
    return files
