"""with_numba.py FILE ARGS...: runs an unchanged program with Numba's njit on each top-level function."""

import ast
import importlib
import sys
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

numba = importlib.import_module("numba")  # Only the peer's own environment has it.


class Attempt:
    """Stands for a function until Python first calls it, then leaves its name to the version that works."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function
        self.compiled = numba.njit(cache=True)(function)
        self._numba_type_ = numba.typeof(self.compiled)  # Lets compiled code call it in the meantime.

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        names, name = self.function.__globals__, self.function.__name__
        if names[name] is self:
            try:
                names[name] = self.compiled
                return self.compiled(*arguments, **keywords)
            except Exception:  # Numba refuses code and arguments with errors of many unrelated types.
                names[name] = self.function
        return names[name](*arguments, **keywords)


def main() -> None:
    del sys.argv[0]
    path = sys.argv[0]
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
            statement.decorator_list = [ast.copy_location(ast.Name("__attempt__", ast.Load()), statement)]
    warnings.simplefilter("ignore")
    program = sys.modules["__main__"] = ModuleType("__main__")
    vars(program).update(__attempt__=Attempt, __file__=path)
    exec(compile(tree, path, "exec"), vars(program))


if __name__ == "__main__":
    main()
