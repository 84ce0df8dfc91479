"""Functions and the module around them. A function is a loop over a `switch`, with a case for each block."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from hasten.backends import Unsupported
from hasten.backends.ir import Callee, CValue, Edge, Export, Function, Instruction, Program, Value

from .expressions import CONSTANT_OPS, ZEROS, exception_class, expression

RUNTIME = Path(__file__).with_name("runtime.js")
CONTROL_OPS = ("jump", "branch", "return", "unwind", "unreachable", "resume", "transfer")


def assignment(targets: Sequence[str], sources: Sequence[str]) -> str:
    if len(targets) == 1:
        return f"{targets[0]} = {sources[0]}; "
    return f"[{', '.join(targets)}] = [{', '.join(sources)}]; " if targets else ""


class Body:
    """A fast body and its general one share a JavaScript function, so that `transfer` is a jump."""

    other: "Body"

    def __init__(self, function: Function, prefix: str) -> None:
        self.function, self.prefix = function, prefix
        everything = list(function.instructions())
        self.resumes = {each.immediates[0]: each for each in everything if each.op == "resume"}
        resumed = {value for each in self.resumes.values() for value in each.operands}
        # A resume point may come after the definition of a constant, so each use spells it out.
        self.constants = {
            each.results[0]: expression(each, ())
            for each in everything
            if each.op in CONSTANT_OPS and each.results[0] not in resumed
        }

    def names(self, values: Sequence[Value]) -> list[str]:
        return [self.constants.get(value) or f"{self.prefix}{value.index}" for value in values]

    def variables(self) -> list[str]:
        values = [value for block in self.function.blocks for value in block.params]
        values += [value for each in self.function.instructions() for value in each.results]
        return self.names([value for value in values if value not in self.constants])

    def take_arguments(self) -> str:
        params = self.function.params
        return assignment(self.names(params), [f"a{index}" for index in range(len(params))])

    def go(self, edge: Edge) -> str:
        moves = assignment(self.names(self.function.blocks[edge.target].params), self.names(edge.arguments))
        return f'{moves}place = "{self.prefix}{edge.target}"; continue;'

    def statement(self, instruction: Instruction) -> str:
        operands, results = self.names(instruction.operands), self.names(instruction.results)
        match instruction.op:
            case "jump":
                return self.go(instruction.edges[0])
            case "branch":
                return f"if ({operands[0]}) {{ {self.go(instruction.edges[0])} }} {self.go(instruction.edges[1])}"
            case "return":
                return f"return [{', '.join(operands)}];"
            case "unwind":
                return "return undefined;"
            case "unreachable":
                return 'throw new Error("unreachable");'
            case "resume":
                return f'case "{self.prefix}@{instruction.immediates[0]}":'
            case "transfer":
                point, other = instruction.immediates[0], self.other
                moves = other.take_arguments() if self.function.general is not None else ""
                moves += assignment(other.names(other.resumes[point].operands), operands)
                return f'{moves}place = "{other.prefix}@{point}"; continue;'
        target = f"[{', '.join(results)}]" if instruction.op == "call.function" else "".join(results)
        value = expression(instruction, operands)
        if not instruction.edges:
            return f"{target} = {value};" if results else f"void ({value});"
        test = f"if ((outcome = {value}) === undefined) {{ {self.go(instruction.edges[0])} }}"
        return f"{test} {target} = outcome;" if results else test

    def lines(self) -> Iterator[str]:
        for index, block in enumerate(self.function.blocks):
            yield f'  case "{self.prefix}{index}":'
            for each in block.instructions:
                if not (each.results and each.results[0] in self.constants):
                    yield f"    {self.statement(each)}"


def function_lines(program: Program, function: Function) -> Iterator[str]:
    bodies = [Body(function, "v")]
    if function.general is not None:
        bodies.append(Body(program.functions[function.general], "g"))
    bodies[0].other, bodies[-1].other = bodies[-1], bodies[0]
    variables = [name for body in bodies for name in body.variables()]
    yield f"// {json.dumps(function.name)}"
    yield f"function {function}({', '.join(['depth', *(f'a{index}' for index in range(len(function.params)))])}) {{"
    yield f"""  let {", ".join(['place = "v0"', "outcome", *variables])};"""
    yield f"  {bodies[0].take_arguments()}for (;;) switch (place) {{"
    for body in bodies:
        yield from body.lines()
    yield "  }\n}"


def exports_of(program: Program) -> list[Export]:
    """An export throws, so nothing needs the one that tells C of the last error."""
    return [each for each in program.exports if each.symbol != f"{program.name}_last_error"]


def reachable(program: Program) -> list[Function]:
    """With the general bodies."""
    roots = program.entries[:1] if program.form == "executable" else [each.function for each in exports_of(program)]
    found = list(dict.fromkeys(root for root in roots if root))
    for function in found:
        immediates = [immediate for each in function.instructions() for immediate in each.immediates]
        for index in [function.general, *(each.index for each in immediates if isinstance(each, Callee))]:
            if index is not None and program.functions[index] not in found:
                found.append(program.functions[index])
    return found


def refusals(program: Program) -> Iterator[Unsupported]:
    for export in exports_of(program):
        if any(value and value.pointer_type for value in (*export.params, export.result)):
            yield Unsupported(f"the export `{export.symbol}` takes or gives a pointer", export.function)
    for function in reachable(program):
        for instruction in function.instructions():
            try:
                if instruction.op not in CONTROL_OPS:
                    expression(instruction, ["x"] * len(instruction.operands))
            except Unsupported as refusal:
                yield refusal


def from_caller(value: CValue, name: str) -> str:
    """As C converts an argument."""
    kind, bits = value.element[0], value.element[1:]
    if kind in "iu":
        return f"BigInt.as{'Int' if kind == 'i' else 'Uint'}N({bits}, BigInt({name}))"
    return {"bool": f"Boolean({name})", "f32": f"Math.fround({name})", "f64": f"Number({name})"}[value.element]


def export_lines(export: Export) -> Iterator[str]:
    names = [f"a{index}" for index in range(len(export.params))]
    call = f"finish({export.function}({', '.join(['0', *map(from_caller, export.params, names)])}))"
    result = from_caller(export.result, call) if export.result else call
    yield f"const export_{export.symbol} = ({', '.join(names)}) => {result};"
    yield f"export {{ export_{export.symbol} as {export.symbol} }};"


def module_text(program: Program, recursion_limit: int) -> str:
    lines = [RUNTIME.read_text(), f"const recursionLimit = {recursion_limit};", "const errorSites = new Map(["]
    for index, site in enumerate(program.sites):
        if site.error:
            error = exception_class(site.error) or f"classOf({json.dumps([site.error, 'Exception'])})"
            lines.append(f"  [{index}n, [{error}, {json.dumps(site.message)}]],")
    lines.append("]);")
    lines += [f"let {static} = {ZEROS.get(static.storage, '0n')};" for static in program.statics]
    functions = reachable(program)
    for function in functions:
        if all(function.index != other.general for other in functions):
            lines += ["", *function_lines(program, function)]
    lines.append("")
    if program.form == "executable":
        lines.append(f"runMain({program.entries[0]});")
    for export in exports_of(program):
        lines += export_lines(export)
    return "\n".join(lines) + "\n"
