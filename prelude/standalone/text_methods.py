"""The methods of str, bytes and bytearray that are elsewhere left to CPython.

A bytearray's are those of bytes, and their models turn the result back. Bytes often pass for Latin-1.
"""

from typing import Any

from ..arithmetic import integer
from ..complex_numbers import is_complex
from ..constants import BYTES, LONGEST, SEQUENCES, TEXT
from ..iterator_tools import size_argument
from ..list_changes import append
from ..long_tuples import is_any_tuple, is_long_tuple
from ..primitives import (
    apply,
    fallback,
    fields,
    is_a,
    is_constant,
    is_named,
    keyword_names,
    model,
    new_list,
    outline,
    pack,
    python_version,
    record,
    tuple_length,
)
from ..reductions import fits_long
from ..runtime import bytes_from_list
from ..splitting import partitioned, text_join, text_lines, text_split
from ..strings import code_point_at, is_same_kind, matches_constant
from ..text_methods import justified, required_position, stripped, text_bound, without_prefix, without_suffix
from ..text_runtime import (
    BOTH_SIDES,
    CODEC_LATIN1,
    LEFT_SIDE,
    RIGHT_SIDE,
    bytes_decode,
    str_encode,
    str_replace,
    text_count,
    text_find,
    text_find_last,
    text_has_affix,
)
from .rejection import name_in_errors, raise_as, refuse_method, require_as, rule_out, wording
from .runtime import replaced_name, str_is_identifier, str_is_printable, text_is_titled


def frozen_bytes(value: Any) -> Any:
    return bytes_from_list(value) if is_a(value, "bytearray") else value


def widened_text(text: Any) -> Any:
    return bytes_decode(frozen_bytes(text), CODEC_LATIN1) if is_a(text, BYTES) else text


def narrowed_like(receiver: Any, text: Any) -> Any:
    return str_encode(text, CODEC_LATIN1) if is_a(receiver, BYTES) else text


def is_like(text: Any, other: Any) -> bool:
    return is_a(other, BYTES) if is_a(text, BYTES) else is_a(other, TEXT)


def is_bound(value: Any) -> bool:
    return is_a(value, "none bool int")


def size_of_text(count: Any) -> int:
    return text_bound(size_argument(count), 0)


def sought_text(part: Any) -> Any:
    return bytes_from_list(bytearray((part,))) if is_a(part, "bool int") else frozen_bytes(part)


@model("standalone.str.find", "standalone.bytes.find", "standalone.bytearray.find")
@model("standalone.str.rfind", "standalone.bytes.rfind", "standalone.bytearray.rfind")
@model("standalone.str.index", "standalone.bytes.index", "standalone.bytearray.index")
@model("standalone.str.rindex", "standalone.bytes.rindex", "standalone.bytearray.rindex")
@model("standalone.str.count", "standalone.bytes.count", "standalone.bytearray.count")
def any_search(text: Any, part: Any, start: Any = None, end: Any = None, /) -> Any:
    takes_part = is_like(text, part) or (is_a(text, BYTES) and is_a(part, "bool int"))
    if not (takes_part and is_bound(start) and is_bound(end)):
        return refuse_method(text, part, start, end)
    name, whole = replaced_name(), frozen_bytes(text)
    look = (
        text_count if name == "count" else text_find if name == "find" or name == "index" else text_find_last
    )
    found = look(whole, sought_text(part), text_bound(integer(start), 0), text_bound(integer(end), LONGEST))
    return required_position(whole, found) if name == "index" or name == "rindex" else found


@model("standalone.bytes.__contains__", "standalone.bytearray.__contains__")
def bytes_have(data: Any, part: Any) -> Any:
    if not is_a(part, "bool int bytes bytearray"):
        return refuse_method(data, part)
    if is_a(part, "int"):
        require_as(fits_long(part), "2**64 in b''")
    return text_find(frozen_bytes(data), sought_text(part), 0, LONGEST) >= 0


@model("standalone.str.startswith", "standalone.bytes.startswith", "standalone.bytearray.startswith")
@model("standalone.str.endswith", "standalone.bytes.endswith", "standalone.bytearray.endswith")
def any_affix(text: Any, affixes: Any, start: Any = None, end: Any = None, /) -> Any:
    if not ((is_any_tuple(affixes) or is_like(text, affixes)) and is_bound(start) and is_bound(end)):
        return refuse_method(text, affixes, start, end)
    name, whole = replaced_name(), frozen_bytes(text)
    first, last = text_bound(integer(start), 0), text_bound(integer(end), LONGEST)
    for affix in affixes if is_any_tuple(affixes) else pack(affixes):
        if not is_like(text, affix):
            rule_out(pack(text, affix), "a[0].", name, "(a[1:])")
            return fallback()
        if text_has_affix(
            whole, frozen_bytes(affix), first, last, LEFT_SIDE if name == "startswith" else RIGHT_SIDE
        ):
            return True
    return False


@model("standalone.str.removeprefix", "standalone.bytes.removeprefix", "standalone.bytearray.removeprefix")
@model("standalone.str.removesuffix", "standalone.bytes.removesuffix", "standalone.bytearray.removesuffix")
def without_any_affix(text: Any, affix: Any, /) -> Any:
    if not is_like(text, affix):
        return refuse_method(text, affix)
    remove_affix = without_prefix if replaced_name() == "removeprefix" else without_suffix
    return remove_affix(frozen_bytes(text), frozen_bytes(affix))


@model("standalone.str.strip", "standalone.bytes.strip", "standalone.bytearray.strip")
@model("standalone.str.lstrip", "standalone.bytes.lstrip", "standalone.bytearray.lstrip")
@model("standalone.str.rstrip", "standalone.bytes.rstrip", "standalone.bytearray.rstrip")
def any_stripped(text: Any, characters: Any = None, /) -> Any:
    if characters is not None and not is_like(text, characters):
        return refuse_method(text, characters)
    name = replaced_name()
    sides = LEFT_SIDE if name == "lstrip" else RIGHT_SIDE if name == "rstrip" else BOTH_SIDES
    return stripped(frozen_bytes(text), frozen_bytes(characters), sides)


@model("standalone.bytearray.lower", "standalone.bytearray.upper", "standalone.bytearray.capitalize")
@model("standalone.bytearray.title", "standalone.bytearray.swapcase", "standalone.bytearray.isascii")
@model("standalone.bytearray.isspace", "standalone.bytearray.isalpha", "standalone.bytearray.isalnum")
@model("standalone.bytearray.isdigit", "standalone.bytearray.islower", "standalone.bytearray.isupper")
def as_bytes_would(data: Any, /) -> Any:
    return call_text_method(replaced_name(), bytes_from_list(data))


@model("standalone.str.replace", "standalone.bytes.replace", "standalone.bytearray.replace")
def any_replacements(text: Any, old: Any, new: Any, /, count: Any = -1) -> Any:
    if tuple_length(keyword_names()) != 0 and (python_version() < 313 or not is_a(text, TEXT)):
        return fallback()
    if not (is_like(text, old) and is_like(text, new) and is_a(count, "bool int")):
        return refuse_method(text, old, new, count)
    most = size_of_text(count)
    return narrowed_like(text, str_replace(widened_text(text), widened_text(old), widened_text(new), most))


@model("standalone.str.ljust", "standalone.bytes.ljust", "standalone.bytearray.ljust")
@model("standalone.str.rjust", "standalone.bytes.rjust", "standalone.bytearray.rjust")
@model("standalone.str.center", "standalone.bytes.center", "standalone.bytearray.center")
def any_justified(text: Any, width: Any, fill: Any = ..., /) -> Any:
    if not (is_a(width, "bool int") and (is_a(fill, "nothing") or is_like(text, fill))):
        return refuse_method(text, width, fill)
    name, size = replaced_name(), size_of_text(width)
    filler = " " if is_a(fill, "nothing") else widened_text(fill)
    if len(filler) != 1:
        if is_a(text, TEXT):
            raise_as("''.center(0, '')")
        message = wording("b''.", name, "(0, b'@' * 77)" if is_a(fill, "bytes") else "(0, bytearray(77))")
        raise TypeError(message.replace("77", str(len(filler))))
    side = LEFT_SIDE if name == "ljust" else RIGHT_SIDE if name == "rjust" else BOTH_SIDES
    return narrowed_like(text, justified(widened_text(text), size, filler[0], side))


@model("standalone.str.zfill", "standalone.bytes.zfill", "standalone.bytearray.zfill")
def any_zero_filled(text: Any, width: Any, /) -> Any:
    if not is_a(width, "bool int"):
        return refuse_method(text, width)
    whole = widened_text(text)
    signs = 1 if whole.startswith(("+", "-")) else 0
    return narrowed_like(text, whole[:signs] + "0" * (size_of_text(width) - len(whole)) + whole[signs:])


@outline
def with_tabs_expanded(text: str, size: int) -> str:
    result, column = "", 0
    for char in text:
        piece = char if char != "\t" else " " * (size - column % size if size > 0 else 0)
        result += piece
        column = 0 if char in "\r\n" else column + len(piece)
    return result


@model("standalone.str.expandtabs", "standalone.bytes.expandtabs", "standalone.bytearray.expandtabs")
def tabs_expanded(text: Any, /, tabsize: Any = 8) -> Any:
    if not is_a(tabsize, "bool int"):
        return refuse_method(text, tabsize)
    require_as(-(2**31) <= tabsize < 2**31, "''.expandtabs(2**31)")
    return narrowed_like(text, with_tabs_expanded(widened_text(text), integer(tabsize)))


# ---- Pieces


@model("standalone.str.split", "standalone.bytes.split", "standalone.bytearray.split")
@model("standalone.str.rsplit", "standalone.bytes.rsplit", "standalone.bytearray.rsplit")
def any_split(text: Any, /, sep: Any = None, maxsplit: Any = -1) -> Any:
    if not ((sep is None or is_like(text, sep)) and is_a(maxsplit, "bool int")):
        return refuse_method(text, sep, maxsplit)
    whole, separator, most = frozen_bytes(text), frozen_bytes(sep), size_of_text(maxsplit)
    if replaced_name() == "split":
        return text_split(whole, separator, most)
    mirrored = text_split(whole[::-1], None if separator is None else separator[::-1], most)
    return [piece[::-1] for piece in reversed(mirrored)]


@model("standalone.str.splitlines", "standalone.bytes.splitlines", "standalone.bytearray.splitlines")
def any_lines(text: Any, /, keepends: Any = False) -> Any:
    if python_version() < 312 and not is_a(keepends, "bool int"):
        return refuse_method(text, keepends)
    return text_lines(frozen_bytes(text), bool(keepends))


@model("standalone.str.partition", "standalone.bytes.partition", "bytearray.partition")
@model("standalone.str.rpartition", "standalone.bytes.rpartition", "bytearray.rpartition")
def any_partition(text: Any, separator: Any, /) -> Any:
    if not is_like(text, separator) or (is_a(text, "bytes") and is_a(separator, "bytearray")):
        return refuse_method(text, separator)
    parts = partitioned(frozen_bytes(text), frozen_bytes(separator), replaced_name() == "rpartition")
    return (
        (bytearray(parts[0]), bytearray(parts[1]), bytearray(parts[2])) if is_a(text, "bytearray") else parts
    )


@model("standalone.str.join", "standalone.bytes.join", "standalone.bytearray.join")
def join_anything(separator: Any, parts: Any, /) -> Any:
    if is_a(parts, "none bool int float") or is_complex(parts):
        return refuse_method(separator, parts)
    pieces = new_list(0)
    for index, part in enumerate(list(parts)):
        if is_a(part, "object"):
            return fallback()
        if not is_like(separator, part):
            wanted = "str instance" if is_a(separator, TEXT) else "a bytes-like object"
            raise TypeError(f"sequence item {index}: expected {wanted}, {name_in_errors(part)} found")
        append(pieces, frozen_bytes(part))
    return text_join(frozen_bytes(separator), pieces)


# ---- Tests


@model("standalone.str.istitle", "standalone.bytes.istitle", "standalone.bytearray.istitle")
def is_titled(text: Any, /) -> Any:
    return text_is_titled(frozen_bytes(text))


@model("standalone.str.isprintable")
def is_printable(text: Any, /) -> Any:
    return str_is_printable(text)


@model("standalone.str.isidentifier")
def is_identifier(text: Any, /) -> Any:
    return str_is_identifier(text)


# ---- Translation


def code_of_key(key: Any) -> Any:
    if is_a(key, "bool int"):
        return key
    if not is_a(key, TEXT):
        raise_as("str.maketrans({None: 0})")
    require_as(len(key) == 1, "str.maketrans({'': 0})")
    return code_point_at(key, 0)


def translation_table(source: Any, target: Any = ..., deleted: Any = ...) -> Any:
    if is_a(target, "nothing") and is_a(source, "dict"):
        return {code_of_key(key): value for key, value in source.items()}
    if not (is_a(source, TEXT) and is_a(target, TEXT) and is_a(deleted, "nothing char str")):
        rule_out(pack(source, target, deleted), "str.maketrans(*a)")
        return fallback()
    require_as(len(source) == len(target), "str.maketrans('', '1')")
    table: dict[int, Any] = {ord(source[at]): ord(target[at]) for at in range(len(source))}
    if not is_a(deleted, "nothing"):
        for char in deleted:
            table[ord(char)] = None
    return table


def translation_of_bytes(source: Any, target: Any) -> Any:
    if not (is_a(source, BYTES) and is_a(target, BYTES)):
        return fallback()
    require_as(len(source) == len(target), "bytes.maketrans(b'', b'1')")
    table = bytearray(range(256))
    for at in range(len(source)):
        table[source[at]] = target[at]
    return bytes(table)


def translated_character(table: Any, code: int) -> Any:
    if is_named(table, "dict") or is_named(table, "OrderedDict"):
        found = table.get(code, code)
    else:
        found = table[code] if is_a(table, "dict") or code < len(table) else code
    if is_a(found, "bool int"):
        require_as(0 <= found <= 0x10FFFF, "'a'.translate({97: -1})")
        return chr(integer(found))
    if not is_a(found, "none char str"):
        raise_as("'a'.translate({97: 0.5})")
    return "" if found is None else found


@model("standalone.str.translate")
def any_translated(text: Any, table: Any, /) -> Any:
    if (
        is_a(table, SEQUENCES)
        or is_long_tuple(table)
        or is_a(table, "dict")
        and not is_named(table, "defaultdict")
    ):
        return "".join([translated_character(table, ord(char)) for char in text])
    return fallback()


@model("standalone.bytes.translate", "standalone.bytearray.translate")
def translated_bytes(data: Any, table: Any, /, delete: Any = b"") -> Any:
    if not (is_a(table, "none bytes bytearray") and is_a(delete, BYTES)):
        return refuse_method(data, table, delete)
    require_as(table is None or len(table) == 256, "b''.translate(b'')")
    return bytes(bytearray([byte if table is None else table[byte] for byte in data if byte not in delete]))


# ---- Methods taken from their class, as in `map(str.strip, lines)`

PLAIN_TEXT_METHODS = (
    "^(lower|upper|capitalize|title|swapcase|casefold|[lr]?strip|split|splitlines|encode|decode"
    "|is(space|alpha|alnum|digit|decimal|numeric|lower|upper|ascii))$"
)


def call_text_method(name: str, text: Any) -> Any:
    """The name is a constant that PLAIN_TEXT_METHODS matches."""
    if matches_constant(name, "^(is)"):
        return pass_text_test(name, text)
    if name == "strip" or name == "lstrip" or name == "rstrip":
        return text.strip() if name == "strip" else text.lstrip() if name == "lstrip" else text.rstrip()
    if name == "split" or name == "splitlines":
        return text.split() if name == "split" else text.splitlines()
    if name == "encode" or name == "decode":
        return text.encode() if name == "encode" else text.decode()
    if name == "lower" or name == "upper" or name == "title":
        return text.lower() if name == "lower" else text.upper() if name == "upper" else text.title()
    return (
        text.swapcase()
        if name == "swapcase"
        else text.casefold()
        if name == "casefold"
        else text.capitalize()
    )


def pass_text_test(name: str, text: Any) -> Any:
    if name == "isspace" or name == "isalpha" or name == "isalnum":
        return (
            text.isspace() if name == "isspace" else text.isalpha() if name == "isalpha" else text.isalnum()
        )
    if name == "islower" or name == "isupper" or name == "isascii":
        return (
            text.islower() if name == "islower" else text.isupper() if name == "isupper" else text.isascii()
        )
    return (
        text.isdigit() if name == "isdigit" else text.isdecimal() if name == "isdecimal" else text.isnumeric()
    )


def method_of_text_class(is_str: bool, name: str) -> Any:
    if name != "maketrans" and not (
        matches_constant(name, PLAIN_TEXT_METHODS) and name != ("decode" if is_str else "encode")
    ):
        return fallback()
    return record("text method", "" if is_str else b"", name)


@model("text method.__call__")
def call_method_of_class(method: Any, /, *arguments: Any) -> Any:
    like, name = fields(method)
    if not is_constant(name) or not 0 < tuple_length(arguments) <= (3 if is_a(like, TEXT) else 2):
        return fallback()
    if name == "maketrans" and (is_a(like, TEXT) or tuple_length(arguments) == 2):
        return apply(translation_table if is_a(like, TEXT) else translation_of_bytes, arguments)
    if name != "maketrans" and tuple_length(arguments) == 1 and is_same_kind(like, arguments[0]):
        return call_text_method(name, arguments[0])
    rule_out(arguments, "str." if is_a(like, TEXT) else "bytes.", name, "(*a)")
    return fallback()
