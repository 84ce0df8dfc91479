"""Generates programs that apply operations to every combination of operands, and compares them with CPython.

Each operation gets a function of its own, whose arguments come from lists and so are typed but not constant.
An operation is an expression or a statement. It has to be compiled with no call into CPython on its usual
path, unless it starts with `~`.
"""

import ast
import math

from harness import assert_same


def literal(value):
    """Like repr, but a NaN is computed, which keeps it a plain float."""
    if isinstance(value, list | tuple):
        items = "".join(f"{literal(item)}, " for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": "1e999", "-inf": "-1e999", "nan": "difference(1e999)"}[repr(value)]
    return repr(value)


def body_of(operation):
    """A final expression is the result."""
    statements = ast.parse(operation).body
    if isinstance(statements[-1], ast.Expr):
        statements[-1] = ast.Return(statements[-1].value)
    return [f"    {line}" for statement in statements for line in ast.unparse(statement).splitlines()]


def escapes(result):
    return [
        (remark["line"], remark["message"])
        for remark in result.report["remarks"]
        if remark["code"] == "boxed"
    ]


class Program:
    def __init__(self, preamble=""):
        self.lines = ["import math", "def difference(x): return abs(x - x)", preamble]
        self.operations = {}
        self.groups = 0

    def apply(self, operations, **operands):
        """An operand is a list of values, or the source of one. Lists and bytearrays are fresh each time."""
        if isinstance(operations, str):
            operations = [line.strip() for line in operations.strip().splitlines()]
        parameters = ", ".join(operands)
        first = len(self.operations)
        for operation in operations:
            name = f"f{len(self.operations)}"
            self.operations[name] = operation
            self.lines += [f"def {name}({parameters}):", *body_of(operation.removeprefix("~"))]

        self.groups += 1
        self.lines.append(f"def group{self.groups}():")
        indent = "    "
        loops, arguments = [], []
        for name, values in operands.items():
            source = values if isinstance(values, str) else literal(list(values))
            self.lines.append(f"    all_{name} = {source}")
            loops.append(f"for each_{name} in all_{name}:")
            mutable = not isinstance(values, str) and isinstance(values[0], list | bytearray)
            arguments.append(f"{name} = each_{name}{'[:]' if mutable else ''}")
        for loop in [*loops, f"for k in range({first}, {len(self.operations)}):"]:
            self.lines.append(indent + loop)
            indent += "    "
        body = [*arguments, "try:"]
        for k in range(first, len(self.operations)):
            body.append(f"    if k == {k}: shown = repr(f{k}({parameters}))")
        body += [
            "except Exception as error:",
            "    shown = f'{type(error).__name__}: {error}'",
            f"print(f'f{{k}}', ({parameters},), shown)",
        ]
        self.lines += [indent + line for line in body] + [f"group{self.groups}()"]

    def check(self, sandbox, *, lists_may_escape=False, stress=True):
        """`stress` runs it a second time, with frequent exits from the fast integer code."""
        path = sandbox.write("main.py", "\n".join([*self.lines, ""]).encode())
        expected = sandbox.python(path.name)
        assert expected.status == 0, expected.stderr
        for flags in [[], ["--stress-exits", "3"]] if stress else [[]]:
            actual = sandbox.run([path.name], "--compile-all", *flags)
            assert actual.stderr == expected.stderr
            assert not self.differences(actual, expected), self.differences(actual, expected)
            assert_same(actual, expected)
            assert actual.stats["native_entries"] > 0
            assert lists_may_escape or not escapes(actual), escapes(actual)
            assert not self.not_native(actual), self.not_native(actual)

    def differences(self, actual, expected):
        """The first wrong line of each operation."""
        found = {}
        for got, wanted in zip(actual.stdout.split("\n"), expected.stdout.split("\n"), strict=False):
            if got != wanted:
                found.setdefault(self.operations.get(wanted.partition(" ")[0]), (got, wanted))
        return "\n".join(f"{what}\n  {got}\n  instead of {wanted}" for what, (got, wanted) in found.items())

    def not_native(self, result):
        lines = []
        for name, operation in self.operations.items():
            entry = result.function(name)
            if entry["status"] not in (["native", "mixed"] if operation.startswith("~") else ["native"]):
                lines.append(f"{name}: {operation} is {entry['status']}: {entry['reason']}")
        return "\n".join(lines)
