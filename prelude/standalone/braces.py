"""`str.format` and `format_map`, with a template that is read as the program runs.

An attribute needs a constant name, so fields with one or with a subscript are also found while compiling.
"""

from typing import Any

from ..formatting import concatenated, fits_braces, formatted_in_turn
from ..long_tuples import contents
from ..primitives import (
    apply,
    constant_groups,
    fallback,
    is_a,
    keyword_names,
    model,
    named_attribute,
    outline,
    pack,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..showing import format_of, repr_of, str_of
from ..strings import matches_constant
from ..text_runtime import format_str
from .percent import with_item
from .rejection import raise_as, require_as
from .runtime import escaped_text

# The first such field's whole name, its argument, its accessors, the last of those, and the text after it.
ACCESSING_FIELD = "[{](([A-Za-z_0-9]+)(([.][A-Za-z_0-9]+|[[][^]{}]+[]])+))(.*)$"
ACCESSOR = "^([.]([A-Za-z_0-9]+)|[[]([^]]+)[]])(.*)$"
# The count of automatic fields, once a field has had a number.
NUMBERED_BY_HAND = -1


@outline
def literal_run(template: str, start: int) -> tuple[str, int]:
    """The text up to the next field, and the position of its brace or of the end."""
    text, at = "", start
    while at < len(template):
        if template[at] in "{}":
            if not template.startswith(template[at], at + 1):
                require_as(template[at] == "{", "'}'.format()")
                require_as(at + 1 < len(template), "'{'.format()")
                break
            text += template[start:at]
            start = at = at + 1
        at += 1
    return text + template[start:at], at


@outline
def field_parts(template: str, start: int) -> tuple[str, str, str, int]:
    """The name, conversion and spec of the field that opens there, and the position after it."""
    at = start + 1
    while at < len(template) and template[at] not in "}:!":
        require_as(template[at] != "{", "'{a{'.format()")
        closing = template.find("]", at) if template[at] == "[" else at
        at = len(template) if closing < 0 else closing + 1
    require_as(at < len(template), "'{a'.format()")
    name, conversion = template[start + 1 : at], ""
    if template[at] == "!":
        require_as(at + 1 < len(template), "'{!'.format()")
        require_as(at + 2 < len(template), "'{:'.format()")
        conversion, at = template[at + 1], at + 2
        require_as(template[at] in "}:", "'{!rr}'.format()")
    if template[at] == "}":
        return name, conversion, "", at + 1
    depth = 1
    for end in range(at + 1, len(template)):
        depth += (template[end] == "{") - (template[end] == "}")
        if depth == 0:
            return name, conversion, template[at + 1 : end], end + 1
    raise_as("'{:'.format()")


@outline
def braced_field(value: Any, conversion: str, spec: str) -> Any:
    if conversion == "":
        return format_of(value, spec)
    if conversion not in "sra":
        letter = conversion if " " < conversion < "\x7f" else f"\\x{ord(conversion):x}"
        raise ValueError(f"Unknown conversion specifier {letter}")
    text = str_of(value) if conversion == "s" else repr_of(value)
    return format_str(escaped_text(text) if conversion == "a" else text, spec, False)


def constant_number(digits: str, value: int = 0) -> int:
    groups = constant_groups(digits, "^(.)(.*)$")
    return (
        value if tuple_length(groups) == 0 else constant_number(groups[1], 10 * value + ord(groups[0]) - 48)
    )


def accessed_field(value: Any, accessors: str, conversion: str, spec: str) -> Any:
    if accessors == "":
        return braced_field(value, conversion, spec)
    _, attribute, key, rest = constant_groups(accessors, ACCESSOR)
    if key != "":
        return accessed_field(
            value[constant_number(key) if matches_constant(key, "^([0-9]+)$") else key],
            rest,
            conversion,
            spec,
        )
    # The prelude would see the fields of its own containers.
    if is_a(value, "dict set handle"):
        return fallback()
    return accessed_field(named_attribute(value, attribute), rest, conversion, spec)


def with_keyword(named: Any, name: str, function: Any, arguments: Any, start: int = 0) -> Any:
    """`named` is a mapping, or the packed names and values."""
    if not is_a(named, "tuple"):
        return apply(function, tuple_join(pack(named[name]), arguments))
    names, values = named
    if start == tuple_length(names):
        raise KeyError(name)
    if name == tuple_at(names, start):
        return apply(function, tuple_join(pack(tuple_at(values, start)), arguments))
    return with_keyword(named, name, function, arguments, start + 1)


def has_keyword(named: Any, name: str, start: int) -> bool:
    """A mapping is asked only once, when its value is needed."""
    if not is_a(named, "tuple"):
        return True
    return start < tuple_length(named[0]) and (
        name == tuple_at(named[0], start) or has_keyword(named, name, start + 1)
    )


def check_position(values: Any, index: int) -> None:
    if values is None:
        raise_as("'{}'.format_map({})")
    if index >= len(values):
        raise IndexError(f"Replacement index {index} out of range for positional args tuple")


def with_position(values: Any, index: int, function: Any, arguments: Any) -> Any:
    check_position(values, index)
    return with_item(values, index, function, arguments)


def field_with_accessors(whole: Any, name: str, values: Any, named: Any, conversion: str, spec: str) -> Any:
    """`whole` is what is left of the template."""
    groups = constant_groups(whole, ACCESSING_FIELD)
    if tuple_length(groups) == 0:
        raise NotImplementedError(
            "without CPython, only a constant template can have an attribute or a subscript"
        )
    field, argument, accessors, _, rest = groups
    if name != field:
        return field_with_accessors(rest, name, values, named, conversion, spec)
    if matches_constant(argument, "^([0-9]+)$"):
        return with_position(
            values, constant_number(argument), accessed_field, pack(accessors, conversion, spec)
        )
    return with_keyword(named, argument, accessed_field, pack(accessors, conversion, spec))


def filled_braces(whole: Any, template: str, values: Any, named: Any, count: int, depth: int) -> Any:
    """The text, and the new count of automatic fields. `template` is the whole or a spec within it."""
    result, at = literal_run(template, 0)
    while at < len(template):
        name, conversion, spec, at = field_parts(template, at)
        argument, index = name.partition(".")[0].partition("[")[0], -1
        if argument == "":
            require_as(count != NUMBERED_BY_HAND, "'{0}{}'.format(0)")
            index, count = count, count + 1
        elif argument.isdecimal():
            require_as(count <= 0, "'{}{0}'.format(0)")
            index, count = int(argument), NUMBERED_BY_HAND
        # The argument is looked up before the spec is read.
        if index >= 0:
            check_position(values, index)
        elif not has_keyword(named, argument, 0):
            raise KeyError(argument)
        if "{" in spec and not matches_constant(whole, "^([^{]|[{][^{}]*[}])*$"):
            if depth > 0:
                raise_as("'{:{:{}}}'.format(0, 0, 0)")
            spec, count = filled_braces(whole, spec, values, named, count, depth + 1)
        if name != argument:
            result += field_with_accessors(whole, name, values, named, conversion, spec)
        elif index < 0:
            result += with_keyword(named, name, braced_field, pack(conversion, spec))
        else:
            result += with_position(values, index, braced_field, pack(conversion, spec))
        literal, at = literal_run(template, at)
        result += literal
    return pack(result, count)


def filled_template(template: Any, values: Any, named: Any) -> Any:
    if matches_constant(template, "[{]([.[])"):
        return fallback()
    return filled_braces(template, template, values, named, 0, 0)[0]


@model("standalone.str.format")
def fill_with_anything(template: Any, /, *values: Any, **named: Any) -> Any:
    if matches_constant(template, "^([^{}]|[{][}])*$") and fits_braces(
        template, tuple_length(values), False, 0
    ):
        return concatenated(formatted_in_turn(template, values, 0))
    return filled_template(template, values, pack(keyword_names(), named))


@model("str.format.__unpacked__")
def fill_with_items(template: Any, values: Any, /, **named: Any) -> Any:
    return filled_template(template, contents(values), pack(keyword_names(), named))


@model("str.format_map")
def fill_from_mapping(template: Any, mapping: Any, /) -> Any:
    return filled_template(template, None, mapping) if is_a(mapping, "dict struct") else fallback()
