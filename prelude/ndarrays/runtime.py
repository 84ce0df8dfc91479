"""The C functions for arrays. runtime/numpy.h documents them."""

from ..primitives import runtime
from ..runtime import I64, Length, Object


@runtime("hasten_numpy_dtype", "fails")
def dtype_object(dtype: I64) -> Object: ...


@runtime("hasten_is_array")
def is_array_object(value: Object, dtype: I64, rank: I64) -> bool: ...


@runtime("hasten_require_array", "fails")
def require_array(value: Object, dtype: I64, rank: I64, is_dense: bool) -> None: ...


@runtime("hasten_array_data", "pure")
def array_data(array: Object) -> I64: ...


@runtime("hasten_array_extent", "pure")
def array_extent(array: Object, axis: I64) -> Length: ...


@runtime("hasten_array_stride", "pure")
def array_stride(array: Object, axis: I64, item_size: I64) -> I64: ...


@runtime("hasten_array_is_writable", "pure")
def array_is_writable(array: Object) -> bool: ...


@runtime("hasten_note_axis")
def note_axis(axis: I64, extent: I64, stride: I64) -> None: ...


@runtime("hasten_make_view", "fails")
def make_view(owner: Object, dtype: I64, rank: I64, data: I64, is_writable: bool) -> Object: ...


@runtime("hasten_raise_axis_index", "fails")
def raise_axis_index(index: I64, extent: I64, axis: I64) -> None: ...


@runtime("hasten_box_numpy_int", "fails")
def box_numpy_int(dtype: I64, bits: I64) -> Object: ...


@runtime("hasten_box_numpy_float", "fails")
def box_numpy_float(dtype: I64, real: float, imaginary: float) -> Object: ...


@runtime("hasten_is_numpy_scalar")
def is_scalar_object(value: Object, dtype: I64) -> bool: ...


@runtime("hasten_numpy_scalar_data", "fails")
def scalar_data(value: Object, dtype: I64) -> I64: ...


@runtime("hasten_half_to_float", "pure")
def half_to_float(bits: I64) -> float: ...


@runtime("hasten_float_to_half", "pure")
def float_to_half(x: float) -> I64: ...


@runtime("hasten_int_to_single", "pure")
def int_to_single(bits: I64, is_unsigned: bool) -> float: ...


@runtime("hasten_numpy_apply", "pure")
def apply_ufunc(name: str, dtype: I64, a: float, b: float) -> float: ...


@runtime("hasten_numpy_warn", "fails", "warns")
def numpy_warn(result: float, a: float, b: float, name: Object, type_of_a: I64, type_of_b: I64) -> None: ...


@runtime("hasten_fusion_new", "fails")
def fusion_new() -> Object: ...


@runtime("hasten_fusion_add_array")
def fusion_add_array(
    plan: Object, owner: Object, is_owner: bool, dtype: I64, rank: I64, data: I64, is_writable: bool
) -> None: ...


@runtime("hasten_fusion_add_node")
def fusion_add_node(plan: Object, is_possible: bool) -> None: ...


@runtime("hasten_fusion_add_loop")
def fusion_add_loop(plan: Object, name: str, source: I64, result: I64, first: I64) -> None: ...


@runtime("hasten_fusion_start_new")
def fusion_start_new(plan: Object, dtype: I64) -> None: ...


@runtime("hasten_fusion_start_store")
def fusion_start_store(plan: Object) -> None: ...


@runtime("hasten_fusion_start_sum")
def fusion_start_sum(plan: Object, dtype: I64, axis: I64, keeps_axis: bool, is_mean: bool) -> None: ...


@runtime("hasten_fusion_start_fold")
def fusion_start_fold(plan: Object, name: str, dtype: I64) -> None: ...


@runtime("hasten_fusion_divide")
def fusion_divide(plan: Object, threads: I64) -> Length: ...


@runtime("hasten_fusion_cursor")
def fusion_cursor(plan: Object, seat: I64) -> I64: ...


@runtime("hasten_fusion_next")
def fusion_next(cursor: I64) -> Length: ...


@runtime("hasten_fusion_block")
def fusion_block(cursor: I64, slot: I64) -> I64: ...


@runtime("hasten_fusion_spare")
def fusion_spare(cursor: I64, slot: I64) -> I64: ...


@runtime("hasten_fusion_output")
def fusion_output(cursor: I64) -> I64: ...


@runtime("hasten_fusion_run_loop")
def fusion_run_loop(
    cursor: I64, slot: I64, a: I64, step_of_a: I64, b: I64, step_of_b: I64, output: I64
) -> None: ...


@runtime("hasten_fusion_finish")
def fusion_finish(plan: Object) -> bool: ...


@runtime("hasten_fusion_result")
def fusion_result(plan: Object) -> Object: ...


@runtime("hasten_fusion_total")
def fusion_total(plan: Object) -> I64: ...


@runtime("hasten_fusion_operand", "fails")
def fusion_operand(plan: Object, slot: I64) -> Object: ...


@runtime("hasten_fusion_finish_store")
def fusion_finish_store(plan: Object, target: Object) -> None: ...
