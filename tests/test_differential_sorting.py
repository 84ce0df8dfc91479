"""Sorts whose comparisons can be seen: they are CPython's, in its order."""

from operations import escapes

SHAPES = """
    import random
    def shaped(size):
        "Runs that rise, fall, repeat and interleave, so that merges gallop in both directions."
        values = []
        while len(values) < size:
            count, start = random.randrange(1, size // random.choice([1, 4, 30]) + 2), random.randrange(1000)
            step, noise = random.choice([-3, -1, 0, 0, 1, 7]), random.choice([1, 1, 1, 2, 900])
            values += [start + i // 2 * step + random.randrange(noise) for i in range(count)]
        return values[:size]
    random.seed(3)
"""


def test_the_order_of_comparisons(sandbox):
    result = sandbox.compare(
        SHAPES
        + """
    from functools import cmp_to_key
    class Judge:
        def __init__(self, patience, is_fair):
            self.digest, self.patience, self.is_fair = 0, patience, is_fair
    class Card:
        def __init__(self, value, number, judge):
            self.value, self.number, self.judge = value, number, judge
        def __lt__(self, other):
            judge = self.judge
            judge.digest = (judge.digest * 31 + self.number * 7919 + other.number) % 1000000007
            judge.patience -= 1
            if judge.patience == 0:
                raise KeyError(judge.digest)
            return (self.value < other.value) == (judge.is_fair or judge.digest % 50 != 0)
    def order(a, b):
        return -1 if a < b else 0
    def trial(size, round):
        judge = Judge(random.randrange(1, 8 * size + 2) if round % 3 == 0 else -1, round % 5 != 0)
        cards = [Card(value, i, judge) for i, value in enumerate(shaped(size))]
        try:
            if round % 4 == 0:
                cards.sort(key=cmp_to_key(order))
            else:
                cards.sort(reverse=round % 4 == 1)
        except KeyError:
            pass
        return judge.digest, sum([i * card.number for i, card in enumerate(cards)])
    for size in [*range(9), 63, 64, 65, 200, 1000, 5000]:
        print([trial(size, round) for round in range(30)])
    """
    )
    assert not escapes(result)


def test_keys_with_a_total_order(sandbox):
    result = sandbox.compare(
        SHAPES
        + """
    from operator import attrgetter, itemgetter
    class Row:
        def __init__(self, value, number):
            self.value, self.number = value, number
    def trial(size, reverse):
        values = shaped(size)
        pairs = sorted(enumerate(values), key=itemgetter(1), reverse=reverse)
        rows = [Row(value, number) for number, value in enumerate(values)]
        rows.sort(key=attrgetter("value"), reverse=reverse)
        values.sort(reverse=reverse)
        return sum([i * (pairs[i][0] + 3 * rows[i].number + 5 * values[i]) for i in range(size)])
    for size in 0, 1, 2, 63, 64, 500, 3000:
        print([trial(size, round % 2 == 0) for round in range(30)])
    """
    )
    assert not escapes(result)


def test_a_list_during_its_sort(sandbox):
    result = sandbox.compare(
        """
        items = [3, 1, 2]
        def meddle(x):
            items.append(x)
            return 6 // (x - len(items))
        def attempt(first):
            items[0] = first
            try:
                items.sort(key=meddle)
            except (ValueError, ZeroDivisionError) as error:
                print(error, items)
        attempt(5)
        attempt(1)
        nested = [[], [[]], []]
        nested.append(nested[1:])
        nested.sort()
        print(nested)
        """,
        "--compile-all",
    )
    assert not escapes(result)
