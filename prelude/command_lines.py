"""`argparse`. CPython does all the work, and the declared options give the results their types.

A parser, its groups and its namespaces are records of one flow class, each around the real object. Any use
that is not modelled here makes them all ordinary objects.
"""

from typing import Any

from .constants import TEXT
from .primitives import (
    attribute_kinds,
    boxed,
    constant_groups,
    fallback,
    fallback_on_shallow_copies,
    fields,
    is_a,
    is_builtin,
    is_constant,
    may_be,
    model,
    note_attribute,
    probe,
    rarely,
    record,
    renamed,
    require,
    result_is_unused,
    trust,
    tuple_at,
    tuple_length,
    updated,
)


@model("argparse.ArgumentParser")
def new_parser(
    prog: Any = None,
    usage: Any = None,
    description: Any = None,
    epilog: Any = None,
    *,
    formatter_class: Any = None,
    add_help: Any = True,
    allow_abbrev: Any = True,
    exit_on_error: Any = True,
) -> Any:
    return record("ArgumentParser", fallback())


@model("ArgumentParser.__copy__", "Namespace.__copy__")
def real_parser_object(wrapped: Any, _deep: bool) -> Any:
    return fields(wrapped)[0]


def box_each(values: Any, start: int) -> None:
    if start < tuple_length(values):
        boxed(tuple_at(values, start))
        box_each(values, start + 1)


@model("ArgumentParser.add_argument_group", "ArgumentParser.add_mutually_exclusive_group")
def add_option_group(
    parser: Any, /, title: Any = None, description: Any = None, *, required: Any = False
) -> Any:
    return updated(parser, fallback_on_shallow_copies())


@model("ArgumentParser.print_help", "ArgumentParser.print_usage", "ArgumentParser.format_help")
@model("ArgumentParser.format_usage", "ArgumentParser.error", "ArgumentParser.exit")
def ask_parser(_parser: Any, /, *_arguments: Any, **_keywords: Any) -> Any:
    return fallback_on_shallow_copies()


def is_word_constant(value: Any) -> bool:
    return is_constant(value) and is_a(value, TEXT)


def are_word_constants(names: Any, start: int) -> bool:
    return start == tuple_length(names) or (
        is_word_constant(tuple_at(names, start)) and are_word_constants(names, start + 1)
    )


def destination(names: Any, start: int) -> Any:
    """The first long name, or else the first name, without its dashes."""
    if start == tuple_length(names):
        return tuple_at(constant_groups(tuple_at(names, 0), "^-*(.*)$"), 0)
    found = constant_groups(tuple_at(names, start), "^--+(.*)$")
    return tuple_at(found, 0) if tuple_length(found) != 0 else destination(names, start + 1)


def converted_sample(convert: Any) -> Any:
    """A value of the kind that the converter gives."""
    if convert is None or is_builtin(convert, "builtins.str"):
        return ""
    if is_builtin(convert, "builtins.int"):
        return 0
    return 0.0 if is_builtin(convert, "builtins.float") else boxed(None)


def note_default(parser: Any, name: Any, default: Any, convert: Any) -> None:
    # A default that is text is converted as an argument would be.
    if may_be(default, "none bool int float") or not may_be(default, TEXT):
        note_attribute(parser, name, default)
    if may_be(default, TEXT):
        note_attribute(parser, name, converted_sample(convert))


@model("ArgumentParser.add_argument")
def add_option(
    parser: Any,
    /,
    *names: Any,
    action: Any = "store",
    nargs: Any = None,
    const: Any = None,
    default: Any = ...,
    type: Any = None,
    required: Any = False,
    dest: Any = ...,
    **rest: Any,
) -> Any:
    # Whoever has the action can change it, and an action of the program's own can set any attribute.
    if not result_is_unused() or not is_word_constant(action) or not are_word_constants(names, 0):
        return fallback()
    if tuple_length(names) == 0 or not (is_a(dest, "nothing") or is_word_constant(dest)):
        return fallback()
    box_each(rest, 0)
    boxed(const)
    boxed(default)
    name = destination(names, 0) if is_a(dest, "nothing") else dest
    is_optional = is_word_constant(nargs) and nargs == "?"
    is_named = tuple_length(constant_groups(tuple_at(names, 0), "^(-)")) != 0
    if action == "store_true" or action == "store_false":
        note_attribute(parser, name, False)
        if not is_a(default, "nothing"):
            note_attribute(parser, name, default)
        return fallback_on_shallow_copies()
    if action == "store" and (nargs is None or is_optional):
        note_attribute(parser, name, converted_sample(type))
    elif action == "count" and (is_a(default, "nothing") or not may_be(default, "float object known")):
        note_attribute(parser, name, 0)
    else:
        note_attribute(parser, name, const if action == "store_const" else boxed(None))
    if is_optional and is_named:
        note_default(parser, name, const, type)
    if (is_named and not (is_constant(required) and required)) or (is_optional and not is_named):
        note_default(parser, name, None if is_a(default, "nothing") else default, type)
    return fallback_on_shallow_copies()


@model("ArgumentParser.parse_args", "ArgumentParser.parse_intermixed_args")
def parse_options(parser: Any, /, args: Any = None) -> Any:
    return renamed(parser, "Namespace", fallback_on_shallow_copies())


@model("ArgumentParser.parse_known_args")
def parse_known_options(parser: Any, /, args: Any = None) -> Any:
    options, others = fallback_on_shallow_copies()
    return renamed(parser, "Namespace", options), others


@model("Namespace.__getattr__")
def option_value(options: Any, name: str) -> Any:
    if tuple_length(constant_groups(name, "^(_)")) != 0:
        return fallback()
    value = fallback_on_shallow_copies()
    kinds = attribute_kinds(options, name)
    if kinds == "object":
        return value
    value = probe(value, kinds)
    if not rarely(is_a(value, "object")):
        return value
    # A NaN is the only float that the test leaves.
    may_be_nan = may_be(probe(value, kinds), "float")
    require(may_be_nan and type(value) is float, "TypeError", "an option does not have its declared type")
    return trust(value, "float")
