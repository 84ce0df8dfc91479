"""The JavaScript expression for each op that computes something. One that fails gives `undefined`."""

import builtins
import json
from collections.abc import Sequence

from hasten.backends import Unsupported
from hasten.backends.ir import Callee, Constant, Extern, Instruction, Layout

TEMPLATES = {
    "null": "null",
    "is": "{0} === {1}",
    "native.same": "{0} === {1}",
    "from_bool": "{0}",
    "check": "{0} || undefined",
    "bool.not": "!{0}",
    "bool.and": "{0} && {1}",
    "bool.or": "{0} || {1}",
    "int.eq": "{0} === {1}",
    "int.lt": "{0} < {1}",
    "int.below": "0n <= {0} && {0} < {1}",
    "int.refine": "{0}",
    "int.from_bool": "BigInt({0})",
    "int.to_float": "intToFloat({0})",
    "float.add": "{0} + {1}",
    "float.sub": "{0} - {1}",
    "float.mul": "{0} * {1}",
    "float.div": "{0} / {1}",
    "float.neg": "-{0}",
    "float.abs": "Math.abs({0})",
    "float.sqrt": "Math.sqrt({0})",
    "float.floor": "Math.floor({0})",
    "float.eq": "{0} === {1}",
    "float.lt": "{0} < {1}",
    "float.le": "{0} <= {1}",
    "list.new": "{{ length: 0n, slots: [] }}",
    "list.length": "{0}.length",
    "list.set_length": "{0}.length = {1}",
    "list.reserve": "null",
    "poll": "null",
    "write_global": "null",
    "erase_global": "null",
    "check_depth": "checkDepth(depth)",
    "traceback": "reachSite({0})",
    "raise": "raise({0})",
    "reraise": "raise({0})",
    "catch": "pending",
    "enter_handler": "null",
    "leave_handler": "null",
    "exception_matches": "{0}.type.names.includes({1}.names[0])",
}
INT_TEMPLATES = {
    "int.add": "{0} + {1}",
    "int.sub": "{0} - {1}",
    "int.mul": "{0} * {1}",
    "int.floordiv": "floorDivide({0}, {1})",
    "int.mod": "{0} - floorDivide({0}, {1}) * {1}",
    "int.and": "{0} & {1}",
    "int.or": "{0} | {1}",
    "int.xor": "{0} ^ {1}",
    "int.shl": "{0} << {1}",
    "int.shr": "{0} >> {1}",
    "int.convert": "{0}",
}
# Those of libm are the ones that round alike everywhere, which `sin` and `pow` do not.
EXTERNS = {
    "ceil": "Math.ceil({0})",
    "fmod": "{0} % {1}",
    "copysign": "({1} < 0 || Object.is({1}, -0) ? -1 : 1) * Math.abs({0})",
    "hasten_argument_count": "BigInt(process.argv.length - 1)",
    "hasten_argument_at": "process.argv[Number({0}) + 1]",
    "hasten_divide_ints": "divideInts({0}, {1})",
    "hasten_float_to_str": "str({0})",
    "hasten_int_to_str": "str({0})",
    "hasten_is_function_number": "{0}.number === {1}",
    "hasten_new_exception": "{{ type: {0}, args: {1} }}",
    "hasten_new_function": "{{ number: {0} }}",
    "hasten_new_token": "{{}}",
    "hasten_object_str": "str({0})",
    "hasten_print_float": "print({1}, {2})",
    "hasten_print_int": "print({1}, {2})",
    "hasten_print_str": "print({1}, {2})",
    "hasten_raise_builtin": "raise({{ type: {0}, args: {1} === None ? [] : [{1}] }})",
    "hasten_standard_output": "null",
    "hasten_stress_tick": "++ticks % {0} !== 0n",
    "hasten_unbox_int": "{0}",
    "hasten_write_stream": "({0} === 1n ? process.stdout : process.stderr).write({1})",
}
ZEROS = {"bool": "false", "f64": "0", "object": "null", "native": "null"}
CONSTANT_OPS = ("constant", "null", "bool.constant", "int.constant", "float.constant")


def literal(value: object) -> str:
    if value is None:
        return "None"
    return f"({value}n)" if type(value) is int else f"({json.dumps(value)})"


def exception_class(name: str) -> str | None:
    """Only those that show their argument as `str` does, and that end a program in the usual way."""
    found = getattr(builtins, name, None)
    if not (isinstance(found, type) and issubclass(found, Exception)):
        return None
    if issubclass(found, (KeyError, OSError, SyntaxError, UnicodeError)):
        return None
    return f"classOf({json.dumps([base.__name__ for base in found.__mro__[:-1]])})"


def constant_text(constant: Constant, where: Instruction) -> str:
    if constant.kind in ("none", "bool", "int", "float", "str"):
        return literal(constant.value)
    if constant.value == ():
        return "[]"
    if constant.kind not in ("builtin", "globals"):
        raise Unsupported(f"there is no JavaScript for a constant {constant.kind}", where)
    name = str(constant.value).removeprefix("builtins.")
    if found := exception_class(name):
        return found
    if isinstance(getattr(builtins, name, None), type):
        raise Unsupported(f"there is no JavaScript for the class `{name}`", where)
    return f"Symbol.for({json.dumps(name)})"


def integer_text(instruction: Instruction, operands: Sequence[str]) -> str:
    rep = instruction.results[0].rep
    bits = 128 if rep == "i128" else 64
    text = INT_TEMPLATES[instruction.op].format(*operands)
    if instruction.op == "int.shl" and rep != "tagged":
        text = "{0} << ({1} < 128n ? {1} : 128n)".format(*operands)
    if instruction.immediates == (1,) and rep != "tagged":
        return f"BigInt.asIntN({bits}, {text})"
    if instruction.op == "int.convert" and "tagged" in (rep, instruction.operands[0].rep):
        bits = 63
    elif rep == "tagged":
        return text
    return f"fitting({bits}, {text})" if instruction.edges else text


def list_text(instruction: Instruction, layout: Layout, operands: Sequence[str]) -> str:
    owner, *rest = operands
    width = len(layout.columns)
    if instruction.op == "list.move":
        return f"moveSlots({owner}.slots, {', '.join(f'Number({each}) * {width}' for each in rest)})"
    slot = f"{owner}.slots[Number({rest[0]}) * {width} + {instruction.immediates[1]}]"
    if instruction.op == "list.init":
        return f"{slot} = {rest[1]}"
    return f"{slot} ?? {ZEROS.get(instruction.results[0].rep, '0n')}"


def expression(instruction: Instruction, operands: Sequence[str]) -> str:
    op = instruction.op
    if op in TEMPLATES:
        return TEMPLATES[op].format(*operands)
    if op in INT_TEMPLATES:
        return integer_text(instruction, operands)
    match op, *instruction.immediates:
        case "constant", Constant() as constant:
            return constant_text(constant, instruction)
        case "bool.constant", number:
            return literal(bool(number))
        case "int.constant" | "float.constant", number:
            return literal(number)
        case ("int.from_float",) if instruction.results[0].rep == "tagged":
            return f"intFromFloat({operands[0]})"
        case ("int.from_float",):
            return "Math.abs({0}) < 2 ** 63 ? BigInt(Math.trunc({0})) : undefined".format(*operands)
        case ("join_strings",):
            return f"[{', '.join(operands)}].join('')"
        case ("make_tuple",) if len(operands) <= 1:
            return f"[{', '.join(operands)}]"
        case "static.load" | "static.take", static:
            return str(static)
        case "static.init", static:
            return f"{static} = {operands[0]}"
        case "list.load" | "list.take" | "list.init" | "list.move", Layout() as layout, *_:
            return list_text(instruction, layout, operands)
        case "call.function", Callee() as callee:
            return f"{callee}({', '.join(['depth + 1', *operands])})"
        case "call.extern", Extern(symbol=symbol):
            if symbol not in EXTERNS:
                raise Unsupported(f"there is no JavaScript for the C function `{symbol}`", instruction)
            return EXTERNS[symbol].format(*operands)
    raise Unsupported(f"there is no JavaScript for the op `{op}`", instruction)
