"""Finds what a program's `case_` functions leave behind, in native memory and in CPython's."""

import re
import textwrap

# Enough to fill the runtime's cache of short strings.
WARM_UP = 1200
ROUNDS = 300
# CPython's own caches move by less than this. A leak is a block a round, or one in three.
SLACK = ROUNDS // 6

DRIVER = """
def count_objects(token):
    gc.collect()
    return sys.getrefcount(token), sys.getallocatedblocks()

def check_case(name, function):
    token = object()
    after = 0, 0
    for rounds in {warm_up}, {rounds}, 0:
        before, after = after, count_objects(token)
        for i in range(rounds):
            try:
                function(token, 6 + i % 3)
            except Exception:
                pass
    print(name, after[0] - before[0], after[1] - before[1])
"""


def names_of_cases(source):
    return re.findall(r"^def (case_\w+)", textwrap.dedent(source), re.MULTILINE)


def find_leaks(sandbox, source, *flags, through_python=False, env=None):
    """Calls each `case_(token, n)` many times, whether or not it raises. They keep nothing in globals.

    `through_python` calls them as objects, so that each call enters native code afresh.
    Gives the result of the run, and for each case that leaks, the kinds of thing that it leaks.
    """
    names = names_of_cases(source)
    program = (
        "import gc\nimport sys\n" + textwrap.dedent(source) + DRIVER.format(warm_up=WARM_UP, rounds=ROUNDS)
    )
    for name in names:
        function = f"gc.get_referents(({name},))[0]" if through_python else name
        program += f"if sys.argv[-1] in ('main.py', {name!r}): check_case({name!r}, {function})\n"
    options = {"env": {"PYTHONMALLOC": "debug"} | (env or {})}
    result = sandbox.run(program, "--compile-all", *flags, **options)
    assert (result.stderr, result.status) == ("", 0)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert [row[0] for row in rows] == names
    leaks = {}
    for name, references, blocks in rows:
        # The sum does not say whose it is, so each case then gets a run of its own.
        alone = result.stats["native_live_bytes"] and sandbox.run(
            program, "--compile-all", *flags, args=[name], **options
        )
        found = {
            "native bytes": alone and alone.stats["native_live_bytes"],
            "references": int(references),
            "blocks": abs(int(blocks)) > SLACK,
        }
        if kinds := [kind for kind, amount in found.items() if amount]:
            leaks[name] = kinds
    return result, leaks
