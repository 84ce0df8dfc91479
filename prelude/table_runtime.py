"""The C functions behind hashes, dicts and sets. runtime/runtime.h documents them."""
# mypy: disable-error-code="empty-body"

from .primitives import runtime
from .runtime import I64, CodePoint, Length, Native, Object

# ---- Hashes


@runtime("hasten_hash_str", "pure")
def str_hash(text: str) -> I64: ...


@runtime("hasten_hash_char", "pure")
def char_hash(code_point: CodePoint) -> I64: ...


@runtime("hasten_hash_float", "pure")
def float_hash(x: float) -> I64: ...


@runtime("hasten_hash_builtin", "pure")
def builtin_object_hash(value: Object) -> I64: ...


@runtime("hasten_hash_object", "fails")
def object_hash(value: Object) -> I64: ...


@runtime("hasten_hash_as_member", "fails")
def object_hash_as_member(value: Object) -> I64: ...


@runtime("hasten_hash_tuple_item", "pure")
def tuple_hash_step(state: I64, item_hash: I64) -> I64: ...


@runtime("hasten_hash_tuple_end", "pure")
def tuple_hash_end(state: I64, count: I64) -> I64: ...


# ---- Native dicts and sets


@runtime("hasten_dict_code", "pure")
def fold_hash(hashed: I64) -> I64: ...


@runtime("hasten_dict_link", "native")
def link_entry(index: Native, mask: I64, code: I64, entry: I64) -> None: ...


@runtime("hasten_dict_unlink", "native")
def unlink_entry(index: Native, mask: I64, entry: I64) -> I64: ...


@runtime("hasten_dict_rebuild", "native", "fails")
def rebuild_index(index: Native, entries: Native, old_mask: I64, mask: I64, most: I64, gap: I64) -> None: ...


@runtime("hasten_dict_copy_index", "native", "fails")
def copy_index(index: Native, source: Native) -> None: ...


@runtime("hasten_set_code", "pure")
def set_code(hashed: I64) -> I64: ...


@runtime("hasten_set_loose_code", "pure")
def loose_code(hashed: I64) -> I64: ...


@runtime("hasten_set_loose_step", "pure")
def loose_step(code: I64) -> Length: ...


@runtime("hasten_set_resize", "native", "fails")
def resize_table(table: Native, above: I64, ordered: bool) -> None: ...


@runtime("hasten_set_empty_slot", "native")
def empty_slot(table: Native, hashed: I64) -> Length: ...


@runtime("hasten_set_hash", "native")
def table_hash(table: Native, used: I64) -> I64: ...


# ---- Real dicts and sets


@runtime("hasten_raise_key_error", "fails")
def set_key_error(key: Object) -> None: ...


@runtime("hasten_raise_unpacked_key_error", "fails")
def set_unpacked_key_error(key: Object) -> None: ...


@runtime("hasten_is_dict", "pure")
def is_dict_object(value: Object) -> bool: ...


@runtime("hasten_is_any_set", "pure")
def is_set_object(value: Object) -> bool: ...


@runtime("hasten_dict_object_put", "fails")
def put_in_dict_object(target: Object, key: Object, value: Object, hashed: I64) -> None: ...


@runtime("hasten_dict_object_pair", "fails")
def pair_object(item: Object, number: I64) -> Object: ...


@runtime("hasten_set_object_new", "fails")
def new_set_object(frozen: bool, size: I64, finger: I64) -> Object: ...


@runtime("hasten_set_object_snapshot", "fails")
def steady_set_object(source: Object) -> Object: ...


@runtime("hasten_set_object_put")
def put_in_set_object(target: Object, slot: I64, key: Object, hashed: I64) -> None: ...


@runtime("hasten_set_object_put_dummy")
def put_dummy_in_set_object(target: Object, slot: I64) -> None: ...


@runtime("hasten_set_object_size")
def set_object_size(source: Object) -> Length: ...


@runtime("hasten_set_object_length")
def set_object_length(source: Object) -> Length: ...


@runtime("hasten_set_object_has_dummies")
def set_object_has_dummies(source: Object) -> bool: ...


@runtime("hasten_set_object_hash")
def set_object_hash(source: Object, slot: I64) -> I64: ...


@runtime("hasten_set_object_key")
def set_object_key(source: Object, slot: I64) -> Object: ...
