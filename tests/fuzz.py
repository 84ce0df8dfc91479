"""Compares Hasten with CPython on random programs, and shrinks those on which they differ.

PYTHONPATH=BUILD/package python tests/fuzz.py FIRST_SEED COUNT OUTPUT_DIRECTORY
"""

import argparse
import ast
import re
import signal
import tempfile
from pathlib import Path

from harness import Sandbox
from random_programs import program

MODES = [
    ["--compile-all", "-O0"],
    ["--compile-all", "-O0", "--stress-exits", "3"],
    ["--compile-all", "-O2"],
    ["--compile-all", "-O1", "--stress-exits", "7"],
    ["-O2"],
]
WRONG_OUTPUT = "the output differs"


def symptom(source, flags):
    """How Hasten differs from CPython, in words that stay the same while a program shrinks; or None."""
    with tempfile.TemporaryDirectory() as base:
        sandbox = Sandbox(Path(base))
        sandbox.write("main.py", source)
        # Shrinking can leave a loop that never ends.
        expected = sandbox.python("main.py", preexec_fn=lambda: signal.alarm(2))
        if expected.status != 0:
            return None
        actual = sandbox.hasten(
            "run", *flags, "main.py", env={"PYTHONMALLOC": "debug"}, preexec_fn=lambda: signal.alarm(60)
        )
    if actual.status != 0:
        return f"status {actual.status}: " + re.sub(r"\S*\d\S*", "_", actual.stderr.partition("\n")[0])[:140]
    return WRONG_OUTPUT if actual.stdout != expected.stdout else None


def reductions(node):
    """Yields after each way of making the tree smaller, and undoes it unless told to keep it."""
    for name, child in ast.iter_fields(node):
        if isinstance(child, list) and child and isinstance(child[0], ast.stmt):
            yield from statement_reductions(child)
        elif name == "args" and isinstance(node, ast.Call):
            for start in reversed(range(len(child))):
                yield from replacement(child, start, 1, [])
        elif isinstance(child, ast.expr) and isinstance(getattr(child, "ctx", ast.Load()), ast.Load):
            for part in ast.iter_child_nodes(child):
                if isinstance(part, ast.expr) and not isinstance(child, ast.Call | ast.Attribute):
                    setattr(node, name, part)
                    if (yield):
                        break
                    setattr(node, name, child)
    for child in ast.iter_child_nodes(node):
        yield from reductions(child)


def statement_reductions(body):
    size = len(body)
    while size := size // 2 if size > 1 else 0:
        for start in reversed(range(0, len(body), size)):
            yield from replacement(body, start, size, [])
    for start in reversed(range(len(body))):
        statement = body[start]
        if isinstance(statement, ast.If | ast.For | ast.Try):
            yield from replacement(body, start, 1, statement.body)
        elif len(body) == 1 and not isinstance(statement, ast.Pass):
            yield from replacement(body, start, 1, [ast.Pass()])


def replacement(body, start, size, statements):
    before = body[:]
    body[start : start + size] = statements
    if not (body and (yield)):
        body[:] = before


def shrink(source, flags, wanted):
    tree = ast.parse(source)
    steps = reductions(tree)
    keep = None
    while True:
        try:
            steps.send(keep)
        except StopIteration:
            return ast.unparse(tree) + "\n"
        keep = symptom(ast.unparse(tree), flags) == wanted


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many programs to try")
    parser.add_argument("output", type=Path, help="where failing programs go")
    parser.add_argument("--cases", type=int, default=4, help="cases in each program")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    symptoms = []
    for seed in range(options.first, options.first + options.count):
        source, flags = program(seed, options.cases), MODES[seed % len(MODES)]
        if found := symptom(source, flags):
            print(seed, *flags, found, flush=True)
            # One fault is likely to be behind all failures with the same message.
            if found == WRONG_OUTPUT or found not in symptoms:
                source = shrink(source, flags, found)
            symptoms.append(found)
            (options.output / f"{seed}.py").write_text(f"# {' '.join(flags)}: {found}\n{source}")
    raise SystemExit(f"{len(symptoms)} of {options.count} programs differ" if symptoms else 0)


if __name__ == "__main__":
    main()
