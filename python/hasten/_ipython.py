"""The `%%hasten` cell magic: runs a cell in the notebook's namespace, with its functions compiled."""

import ast
import os
from types import CodeType
from typing import Any

from hasten import _driver, _libraries
from hasten._live_code import MODULE, names_bound_elsewhere, served, walk


def register(shell: Any) -> None:
    def hasten(line: str, cell: str) -> object:
        """Runs the cell with its functions compiled. It takes `-O0` to `-O3` and `--compile-all`."""
        return run_cell(shell, read_flags(line), cell)

    shell.register_magic_function(hasten, magic_kind="cell")


def read_flags(line: str) -> "_driver.Flags":
    level, compile_all = None, False
    for word in line.split():
        if word in ("-O0", "-O1", "-O2", "-O3"):
            level = int(word[2])
        elif word == "--compile-all":
            compile_all = True
        else:
            from IPython.core.error import UsageError

            raise UsageError(f"%%hasten takes -O0 to -O3 and --compile-all, not {word!r}")
    return level, compile_all, 0


def split_off_result(cell: str, name: str) -> tuple[bytes, CodeType | None]:
    """A cell that ends in an expression shows its value, which a module cannot give."""
    statements = ast.parse(cell, name).body
    last = statements[-1] if statements else None
    if not isinstance(last, ast.Expr) or cell.rstrip().endswith(";"):
        return cell.encode(), None
    lines = cell.encode().splitlines(keepends=True)
    before = b"".join(lines[: last.lineno - 1]) + lines[last.lineno - 1][: last.col_offset]
    return before, compile(ast.Expression(last.value), name, "eval", dont_inherit=True)


def compiled(source: bytes, plain: CodeType, namespace: dict[str, Any], flags: "_driver.Flags") -> CodeType:
    _driver.counters()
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


def run_cell(shell: Any, flags: "_driver.Flags", cell: str) -> object:
    cell = shell.transform_cell(cell)
    # This makes the cell's lines known to tracebacks.
    name = shell.compile.cache(cell)
    source, result = split_off_result(cell, name)
    namespace = shell.user_global_ns
    exec(compiled(source, compile(source, name, "exec", dont_inherit=True), namespace, flags), namespace)
    return None if result is None else eval(result, namespace)
