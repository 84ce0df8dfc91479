"""Native code gives back every reference and block that it takes, on error paths and through exits too."""

import pytest

# Every native list holds a big int or the token, so that leaking the list shows in CPython's own counts.
PROGRAM = """
    import gc
    import sys

    BIG = 2**70
    table = [[BIG]]

    def overflow(token, n):
        total, history = 1, [1]
        for i in range(n):
            total = total * 2**40 + i if i % 3 else total % 7
            history[0] = total
        return history[0] > 0 and token

    def rebind_rows(token, n):
        grid = [[BIG + i, i] for i in range(n)]
        for row in grid:
            grid[0] = [row[0] + 1, 0]
            grid[-1] = row
            row[1] += row[0]
        del grid[1:3]
        return grid.pop()

    def change_type(token, n):
        value, seen = None, []
        for i in range(n):
            seen.append(value)
            value = token if i % 3 == 0 else (BIG + i, [BIG - i]) if i % 3 == 1 else str(i) * 2
        return len(seen[::2] + seen)

    def recurse(token, n):
        rows = [(token, BIG + n)] * 2
        return rows[n + 2] if n == 0 else recurse(rows[0][0], n - 1)

    def catch(token, n):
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

    def replace_global(token, n):
        global table
        for row in table:
            table = [[row[0] + i] for i in range(n)]
        return len(table)

    def counts(token):
        gc.collect()
        return sys.getrefcount(token), sys.getallocatedblocks()

    def repeat(function, token):
        for _ in range(500):
            try:
                function(token, 6)
            except IndexError:
                pass

    token = object()
    # As objects, so that each call enters native code afresh.
    functions = [overflow, rebind_rows, change_type, recurse, catch, replace_global]
    for function in gc.get_referents(functions)[::-1]:
        repeat(function, token)
        references, blocks = counts(token)
        repeat(function, token)
        after = counts(token)
        print(function.__name__, after[0] - references, abs(after[1] - blocks) < 100)
    """
FUNCTIONS = ["overflow", "rebind_rows", "change_type", "recurse", "catch", "replace_global"]


@pytest.mark.parametrize("flags", [["-O2"], ["-O0", "--stress-exits", "3"]], ids=" ".join)
def test_repeated_work_leaves_nothing_behind(sandbox, flags):
    result = sandbox.compare(PROGRAM, "--compile-all", *flags, env={"PYTHONMALLOC": "debug"})
    assert result.stdout.splitlines() == [f"{name} 0 True" for name in FUNCTIONS]
    assert all(result.function(name)["status"] != "python" for name in FUNCTIONS)
    assert result.stats["native_entries"] >= 1000 * len(FUNCTIONS)
    assert result.stats["python_fallbacks"] == 0
    assert result.stats["guard_exits"] > 0
