"""Native code gives back every reference and block that it takes, on error paths and through exits too."""

import textwrap

import pytest

import sanitizers
from leaks import ROUNDS, find_leaks, names_of_cases
from operations import escapes
from spoiled_prelude import spoil_fabs

# The cases hold big ints, strings and the token, so that a count that is not given back shows too. Those that
# divide by `n - 7` fail in one round of three.
NUMBERS_AND_LISTS = """
    BIG = 2**70

    def case_overflow(token, n):
        total, history = 1, [1]
        for i in range(n):
            total = total * 2**40 + i if i % 3 else total % 7
            history[0] = total
        return history[0] > 0 and token

    def case_rebind_rows(token, n):
        grid = [[BIG + i, i] for i in range(n)]
        for row in grid:
            grid[0] = [row[0] + 1, 0]
            grid[-1] = row
            row[1] += row[0]
        del grid[1:3]
        return grid.pop()

    def case_change_type(token, n):
        value, seen = None, []
        for i in range(n):
            seen.append(value)
            value = token if i % 3 == 0 else (BIG + i, [BIG - i]) if i % 3 == 1 else str(i) * 2
        return len(seen[::2] + seen)

    def case_recurse(token, n):
        rows = [(token, BIG + n)] * 2
        return rows[n + 2] if n == 0 else case_recurse(rows[0][0], n - 1)

    def case_catch(token, n):
        total = 0
        for i in range(n):
            try:
                items = [BIG * i, BIG // (i % 2)]
                total += sum(item // (i - 3) for item in items)
            except ZeroDivisionError:
                continue
            finally:
                held = [token, total]
        return held

    def case_large_lists(token, n):
        items = [token] * (n * 100)
        items += items[::3]
        return len(items * 2) // (n - 7)

    def case_long_tuples(token, n):
        path = ()
        for i in range(n):
            path = path[-3:] + (BIG + i,)
        return len({path: token}) + path[n - 4]

    def case_strings(token, n):
        text = ""
        for i in range(n):
            text += f"{BIG + i:,} {i / 3:.2f}é " * 9
        words = [word.upper().strip(",") for word in text.split()]
        return "-".join(reversed(words)).replace("1", "") + str(int(words[n - 6]))

    class Failure(Exception):
        pass

    def case_exceptions(token, n):
        rows = [[BIG + n]]
        try:
            try:
                rows.append([rows[n - 6][0]])
            except IndexError as error:
                raise Failure(token, rows[0][0]) from error
        except Failure as failure:
            if n == 7:
                raise
            return failure.args
    """

TABLES = """
    import heapq
    from collections import Counter, OrderedDict, defaultdict, deque
    from itertools import accumulate, chain, combinations, groupby, islice, product

    BIG = 2**70

    def case_dicts(token, n):
        table = {str(i) * 3: [BIG + i] for i in range(n * 5)}
        for i in range(n):
            del table[str(i) * 3]
            table.setdefault(str(i * 9) * 3, []).append(BIG - i)
        merged = table | {"000": [BIG * n]}
        merged.popitem()
        return merged["777"][0]

    def case_changed_dict(token, n):
        table = {BIG + i: token for i in range(n)}
        for key in table:
            table[key + n] = token

    def case_sets(token, n):
        left = {BIG + i for i in range(n * 4)}
        right = frozenset(BIG + 2 * i for i in range(n))
        left ^= right
        left.remove(BIG + n)
        return left.pop() + len(left & right | right)

    def case_deques(token, n):
        queue = deque(([BIG + i] for i in range(n * 3)), maxlen=7)
        queue.rotate(2)
        queue.appendleft([BIG * n])
        return sum(queue.pop()[0] for _ in range(n))

    def case_collections(token, n):
        groups, recent = defaultdict(list), OrderedDict()
        for i in range(n):
            groups[i % 3].append(BIG + i)
            recent[str(i) * 2] = BIG + i
        recent.move_to_end("66")
        return Counter(groups[1] * 2).most_common(1)[0][0]

    def case_iterators(token, n):
        items = [BIG + i for i in range(n)]
        pairs = zip(enumerate(reversed(items)), chain(items, items), strict=n == 7)
        first = next(pairs)
        rest = [a * b for a, b in islice(product(items, accumulate(items)), 9)]
        for key, group in groupby(combinations(items, 2), key=lambda pair: pair[0]):
            if next(group)[1] > key:
                break
        return first[1] + len(list(pairs)) + max(map(abs, rest))

    def case_sort_key_raises(token, n):
        rows = [[BIG - i, i] for i in range(n * 20)]
        rows.sort(key=lambda row: row[0] // (row[1] - 125))
        return rows[0][0]

    class Key:
        def __init__(self, value):
            self.parts = [value]

        def __lt__(self, other):
            return self.parts[0] % 50 < other.parts[0] % 50 + BIG // (self.parts[0] - BIG - 130) * 0

    def case_comparison_raises(token, n):
        keys = [Key(BIG + i) for i in range(n * 20)]
        heap = keys[:9]
        heapq.heapify(heap)
        return sorted(keys)[0].parts[0] + heapq.heappop(heap).parts[0]
    """

STRUCTS = """
    import copy

    BIG = 2**70

    class Holder:
        def __init__(self, token, n):
            self.token = token
            self.rows = [[BIG + n]]
            self.share = BIG // (n - 7)

    def case_instances(token, n):
        holders = [Holder(token, i) for i in range(n + 1)]
        holders[0].rows = holders[1].rows
        return holders[-1].token

    class Link:
        def __init__(self, value):
            self.value = value
            self.peers = [self]

    def case_cycles(token, n):
        links = [Link(n) for _ in range(n)]
        for a, b in zip(links, links[1:]):
            a.peers.append(b)
            b.peers.append(a)
        nested = [n]
        nested.append(nested)
        return len(copy.deepcopy(links)) // (n - 7) + len(nested)

    def make_counter(token, start):
        history = [start]

        def step(amount):
            nonlocal start
            start += BIG // amount
            history.append(start)
            return token

        return step

    def case_closures(token, n):
        steps = [make_counter(token, BIG + i) for i in range(n)]
        for step in steps:
            step(n - 7)

    def produce(token, n):
        held = [BIG + n]
        for i in range(n):
            sent = yield held[0] // (i - 6)
            held.append(sent)

    def relay(token, n):
        label = str(n) * 40
        yield from produce(token, n)
        yield len(label)

    def case_dropped_generators(token, n):
        unstarted = relay(token, n)
        midway = [relay(token, n) for _ in range(3)]
        for generator in midway:
            next(generator)
        midway[0].send(BIG * n)
        midway[1].close()
        return sum(midway[2]) + (unstarted is None)

    def case_thrown_generator(token, n):
        generator = produce(token, n)
        next(generator)
        generator.throw(ValueError(token))
    """


MODES = pytest.mark.parametrize("flags", [["-O2"], ["-O0", "--stress-exits", "3"]], ids=" ".join)


def check_no_leaks(sandbox, source, flags, **options):
    result, leaks = find_leaks(sandbox, source, *flags, **options)
    assert leaks == {}
    assert [name for name in names_of_cases(source) if result.function(name)["status"] == "python"] == []
    assert result.stats["python_fallbacks"] == 0
    assert result.stats["guard_exits"] > 0
    return result


@MODES
@pytest.mark.parametrize("source", [NUMBERS_AND_LISTS, TABLES, STRUCTS], ids=["lists", "tables", "structs"])
def test_repeated_work_leaves_nothing_behind(sandbox, source, flags):
    assert escapes(check_no_leaks(sandbox, source, flags)) == []


@MODES
def test_repeated_entries_leave_nothing_behind(sandbox, flags):
    result = check_no_leaks(sandbox, NUMBERS_AND_LISTS, flags, through_python=True)
    assert result.native_entries >= ROUNDS * len(names_of_cases(NUMBERS_AND_LISTS))


def test_a_global_that_is_replaced_holds_only_its_last_value(sandbox):
    program = """
        import sys

        table = [[2**70]]

        def replace(n):
            global table
            for row in table:
                table = [[row[0] + i] * 100 for i in range(n)]

        for _ in range(int(sys.argv[1])):
            replace(3)
        """
    few, many = (sandbox.run(program, args=[rounds]).stats["native_live_bytes"] for rounds in ("5", "500"))
    assert 3 * 800 < few == many


LEAKY = """
    import math

    class Ring:
        def __init__(self):
            self.next = self

    def case_sound(token, n):
        return [n, n][n]

    def case_leaky(token, n):
        return math.fabs({value})
    """


@pytest.mark.parametrize(
    ("statement", "value", "kind"),
    [
        ("spoil_retain(x)", "[n]", "native bytes"),
        ("spoil_retain(x)", "Ring()", "native bytes"),
        ("spoil_retain_object(x)", "token", "references"),
        ("spoil_retain_object(x)", "str(n) * 3", "blocks"),
    ],
)
def test_a_leak_is_found(sandbox, package_copy, statement, value, kind):
    if kind == "blocks" and sanitizers.LIBRARY:
        pytest.skip("CPython counts only the blocks of its own allocator")
    source = textwrap.dedent(LEAKY).format(value=value)
    _, leaks = find_leaks(sandbox, source, "-O0", env=spoil_fabs(package_copy, statement))
    assert leaks == {"case_leaky": [kind]}
