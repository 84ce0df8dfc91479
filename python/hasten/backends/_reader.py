"""Makes the view of a program from the JSON that src/pipeline/ir_view.cpp writes."""

import json
import os
import struct
from typing import Any

from . import ir


def _name(digits: str) -> str:
    return os.fsdecode(bytes.fromhex(digits))


def _float(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


def _constant_value(kind: str, number: int, content: bytes, items: tuple[ir.Constant, ...]) -> object:
    match kind:
        case "none" | "ellipsis" | "not_implemented":
            return {"none": None, "ellipsis": ..., "not_implemented": NotImplemented}[kind]
        case "bool":
            return bool(number)
        case "int":
            return int(content, 16)
        case "float":
            return _float(number)
        case "str" | "builtin":
            return content.decode("utf-8", "surrogatepass")
        case "bytes":
            return content
        case "code" | "globals":
            return number
    return items


class _Reader:
    def __init__(self, view: dict[str, Any]) -> None:
        self.constants: list[ir.Constant] = []
        for index, (kind, number, content, items) in enumerate(view["constants"]):
            held = tuple(self.constants[item] for item in items)
            self.constants.append(
                ir.Constant(index, kind, _constant_value(kind, number, bytes.fromhex(content), held))
            )
        self.externs = tuple(
            ir.Extern(index, symbol, tuple(params), *rest)
            for index, (symbol, params, *rest) in enumerate(view["externs"])
        )
        self.layouts = tuple(
            ir.Layout(index, shape, tuple(columns)) for index, (shape, columns) in enumerate(view["layouts"])
        )
        self.statics = tuple(ir.Static(*row) for row in enumerate(view["statics"]))

    def immediate(self, kind: str, given: Any) -> ir.Immediate:
        match kind:
            case "C":
                return self.constants[int(given)]
            case "X":
                return self.externs[int(given)]
            case "Y":
                return self.layouts[int(given)]
            case "S":
                return self.statics[int(given)]
            case "U":
                return ir.Callee(given)
            case "F":
                return _float(given)
        return str(given) if kind == "O" else int(given)

    def location(
        self, line: int, column: int, end_line: int, end_column: int, scope: int | None
    ) -> ir.Location:
        return ir.Location(
            line, column, end_line, end_column, None if scope is None else self.constants[scope]
        )

    def site(self, line: int, error: int | None, message: int | None) -> ir.Site:
        if error is None or message is None:
            return ir.Site(line, None, None)
        return ir.Site(line, str(self.constants[error].value), str(self.constants[message].value))

    def function(self, index: int, row: list[Any]) -> ir.Function:
        (
            name,
            (module, file, line, is_prelude),
            described,
            named,
            results,
            owned,
            general,
            hot,
            parallel,
            body,
        ) = row
        names = {number: _name(digits) for number, digits in named}
        values = [
            ir.Value(number, rep, low and int(low), high and int(high), names.get(number))
            for number, (rep, low, high) in enumerate(described)
        ]

        def pick(numbers: list[int]) -> tuple[ir.Value, ...]:
            return tuple(values[number] for number in numbers)

        def instruction(row: list[Any]) -> ir.Instruction:
            op, defined, operands, immediates, edges, location = row
            return ir.Instruction(
                op,
                pick(defined),
                pick(operands),
                tuple(self.immediate(*immediate) for immediate in immediates),
                tuple(ir.Edge(target, pick(arguments)) for target, arguments in edges),
                location and self.location(*location),
            )

        return ir.Function(
            index,
            _name(name),
            _name(module),
            _name(file),
            line,
            is_prelude,
            blocks=tuple(
                ir.Block(pick(params), tuple(map(instruction, rows)), cold) for params, cold, rows in body
            ),
            results=tuple(rep for rep, _, _ in results),
            owned_params=pick(owned),
            general=general,
            hot=hot,
            parallel=parallel,
            value_count=len(values),
        )


def read_program(text: bytes) -> ir.Program:
    view = json.loads(text)
    reader = _Reader(view)
    functions = tuple(reader.function(*row) for row in enumerate(view["functions"]))
    return ir.Program(
        _name(view["name"]),
        view["form"],
        functions,
        tuple(reader.constants),
        reader.externs,
        reader.layouts,
        reader.statics,
        sites=tuple(reader.site(*row) for row in view["sites"]),
        entries=tuple(None if index is None else functions[index] for index in view["entries"]),
        exports=tuple(
            ir.Export(
                symbol,
                functions[index],
                tuple(ir.CValue(*row) for row in params),
                result and ir.CValue(*result),
            )
            for symbol, index, params, result in view["exports"]
        ),
        header=_name(view["header"]),
        payload=bytes.fromhex(view["payload"]),
        text=view["text"],
    )
