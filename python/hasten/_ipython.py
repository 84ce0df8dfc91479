"""The `%%hasten` cell magic: runs a cell in the notebook's namespace, with its functions compiled."""

import __future__

import ast
import os
from collections.abc import Iterator
from inspect import CO_COROUTINE
from itertools import groupby
from types import CodeType
from typing import Any

from hasten import _driver, _libraries
from hasten._live_code import MODULE, compile_again, names_bound_elsewhere, served, walk

ANNOTATIONS = __future__.annotations.compiler_flag
FUTURE_IMPORT = "from __future__ import annotations"


def register(shell: Any) -> None:
    def hasten(line: str, cell: str) -> object:
        """Runs the cell with its functions compiled. It takes `-O0` to `-O3` and `--compile-all`."""
        return run_cell(shell, read_flags(line), cell)

    def await_the_magic(lines: list[str]) -> list[str]:
        """Only IPython can run a coroutine on the notebook's event loop, so its call has to be awaited."""
        if len(lines) != 1 or not lines[0].startswith("get_ipython().run_cell_magic('hasten', "):
            return lines
        try:
            match ast.parse(lines[0], mode="eval").body:
                case ast.Call(args=[_, _, ast.Constant(str(cell))]) if awaits(shell.transform_cell(cell)):
                    return [f"await {lines[0]}"]
        except SyntaxError:
            # Running the cell reports it.
            pass
        return lines

    shell.register_magic_function(hasten, magic_kind="cell")
    shell.input_transformers_post.append(await_the_magic)


def read_flags(line: str) -> "_driver.Flags":
    level, compile_all = None, False
    for word in line.split():
        if word in ("-O0", "-O1", "-O2", "-O3"):
            level = int(word[2])
        elif word == "--compile-all":
            compile_all = True
        else:
            from IPython.core.error import UsageError

            hint = _driver.suggest(word, ["--compile-all"])
            raise UsageError(
                f"%%hasten takes -O0 to -O3 and --compile-all, not {word!r}{hint and '; '}{hint}"
            )
    return level, compile_all, 0


def awaits(source: str | ast.Module) -> bool:
    return bool(compile_again(source, "<cell>", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT).co_flags & CO_COROUTINE)


def split_at_awaits(statements: list[ast.stmt]) -> Iterator[tuple[bool, list[ast.stmt]]]:
    """Runs of whole lines, each with whether it awaits, which a module cannot do."""
    lines: list[list[ast.stmt]] = []
    for statement in statements:
        if statement.col_offset == 0 or not lines:
            lines.append([])
        lines[-1].append(statement)
    for is_async, run in groupby(lines, lambda line: awaits(ast.Module(line, []))):
        yield is_async, [statement for line in run for statement in line]


def source_of(run: list[ast.stmt], cell: str, lines_before: int, header: str) -> bytes:
    """It keeps its line numbers. The header goes in the first line, if that is not part of it."""
    *lines, last = cell.encode().splitlines(keepends=True)[lines_before : run[-1].end_lineno]
    padding = header + "\n" * lines_before if lines_before else ""
    return padding.encode() + b"".join(lines) + last[: run[-1].end_col_offset] + b"\n"


def compiled(source: bytes, plain: CodeType, namespace: dict[str, Any], flags: "_driver.Flags") -> CodeType:
    if not _libraries.is_native(""):
        return plain
    try:
        file = _driver.keep_source(source)
        elsewhere = sorted(names_bound_elsewhere(namespace, walk(plain)))
        library = _libraries.load((MODULE, os.getcwd(), (file, elsewhere, []), flags))
    except RuntimeError as problem:
        _libraries.note_failure("the cell", problem)
        return plain
    if library is None or MODULE not in library.modules:
        return plain
    code = library.modules[MODULE][2]
    served[file] = library.digests[file], code
    return code


def steps_of(shell: Any, flags: "_driver.Flags", cell: str, name: str) -> Iterator[CodeType]:
    """The code to evaluate, in order. Each part is compiled once those before it have run."""
    future = shell.compile.flags & ANNOTATIONS
    options = future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    statements = ast.parse(cell, name).body
    # A cell that ends in an expression shows its value, which a module cannot give.
    result = None
    if statements and isinstance(last := statements[-1], ast.Expr) and not cell.rstrip().endswith(";"):
        statements.pop()
        result = compile(ast.Expression(last.value), name, "eval", options, dont_inherit=True)
    lines_before = 0
    for is_async, run in split_at_awaits(statements):
        code = compile(ast.Module(run, []), name, "exec", options, dont_inherit=True)
        if not is_async and any(type(constant) is CodeType for constant in code.co_consts):
            source = source_of(run, cell, lines_before, FUTURE_IMPORT if future else "")
            code = compiled(source, code, shell.user_global_ns, flags)
        yield code
        lines_before = run[-1].end_lineno or 0
    if result is not None:
        yield result


async def run_awaiting(steps: Iterator[CodeType], namespace: dict[str, Any]) -> object:
    value = None
    for code in steps:
        value = eval(code, namespace)
        if code.co_flags & CO_COROUTINE:
            value = await value
    return value


def run_cell(shell: Any, flags: "_driver.Flags", cell: str) -> object:
    """For a cell that awaits, it gives a coroutine."""
    _driver.counters()
    cell = shell.transform_cell(cell)
    # This makes the cell's lines known to tracebacks.
    name = shell.compile.cache(cell)
    whole = compile_again(cell, name, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    # A future import lasts for the rest of the session. The compiler can learn of it only from the source,
    # where it takes the line that `%%hasten` had.
    shell.compile.flags |= whole.co_flags & ANNOTATIONS
    if shell.compile.flags & ANNOTATIONS & ~whole.co_flags:
        cell = f"{FUTURE_IMPORT}\n{cell}"
        name = shell.compile.cache(cell)
    steps = steps_of(shell, flags, cell, name)
    if whole.co_flags & CO_COROUTINE:
        return run_awaiting(steps, shell.user_global_ns)
    value = None
    for code in steps:
        value = eval(code, shell.user_global_ns)
    return value
