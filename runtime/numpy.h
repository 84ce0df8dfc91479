// The functions that generated code calls for NumPy's arrays and scalars. A dtype is a number of dtypes.h, an
// address is an int64_t, and a stride counts elements.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// What the slot of a Builtin constant under "numpy" stands for, borrowed. Until its first use the slot holds
/// the name, so NumPy is imported no sooner than the program says.
PyObject* hasten_numpy_member(PyObject** slot);
PyObject* hasten_numpy_dtype(int64_t dtype);

// ---- Arrays
/// True for an exact ndarray of aligned numbers in the machine's byte order, whose strides are whole
/// elements.
bool hasten_is_array(PyObject* object, int64_t dtype, int64_t rank);
/// Fails with SystemError unless that is true and, if `isDense`, the last axis has a stride of 1.
int32_t hasten_require_array(PyObject* object, int64_t dtype, int64_t rank, bool isDense);
int64_t hasten_array_data(PyObject* array);
int64_t hasten_array_extent(PyObject* array, int64_t axis);
int64_t hasten_array_stride(PyObject* array, int64_t axis, int64_t itemSize);
bool hasten_array_is_writable(PyObject* array);
/// Notes one axis of the array that the next call describes.
void hasten_note_axis(int64_t axis, int64_t extent, int64_t stride);
PyObject* hasten_make_view(PyObject* owner, int64_t dtype, int64_t rank, int64_t data, bool isWritable);
int32_t hasten_raise_axis_index(int64_t index, int64_t extent, int64_t axis);

// ---- Scalars
PyObject* hasten_box_numpy_int(int64_t dtype, int64_t bits);
/// For the float and the complex dtypes.
PyObject* hasten_box_numpy_float(int64_t dtype, double real, double imaginary);
bool hasten_is_numpy_scalar(PyObject* object, int64_t dtype);
/// Where its number is. Fails with SystemError if it has another type.
int64_t hasten_numpy_scalar_data(PyObject* object, int64_t dtype);
double hasten_half_to_float(int64_t bits);
int64_t hasten_float_to_half(double value);
/// Rounds once, where going through a double would round twice.
double hasten_int_to_single(int64_t bits, bool isUnsigned);
/// The ufunc of this name on one or two floats, without its warnings.
double hasten_numpy_apply(PyObject* name, int64_t dtype, double a, double b);
/// The same for up to 16 pairs. There are three rows of kLaneRowBytes in that dtype: a, b and the results.
void hasten_numpy_apply_to_lanes(PyObject* name, int64_t dtype, int64_t count, char* rows);
/// If `result` is not finite, and not because an operand is not, has NumPy repeat the operation and so warn.
/// `name` is a ufunc's, or one of + - * /. A `type` is a dtype plus 1, or 0 for a float or -1 for an int.
int32_t hasten_numpy_warn(double result, double a, double b, PyObject* name, int64_t typeOfA,
                          int64_t typeOfB);

// ---- Fused expressions: see numpy/fusion.cpp. Each node of an expression has a slot, numbered as it is
// added.
PyObject* hasten_fusion_new();
/// Its axes have been noted. `isOwner` says that the object is the array itself, and not only what it views.
void hasten_fusion_add_array(PyObject* plan, PyObject* owner, bool isOwner, int64_t dtype, int64_t rank,
                             int64_t data, bool isWritable);
/// A node that generated code computes. If it cannot, NumPy has to evaluate the whole expression.
void hasten_fusion_add_node(PyObject* plan, bool isPossible);
/// A node that the ufunc's own loop computes, from the slots from `first` on.
void hasten_fusion_add_loop(PyObject* plan, PyObject* name, int64_t input, int64_t output, int64_t first);

// One of these says where the results go.
void hasten_fusion_start_new(PyObject* plan, int64_t dtype);
/// Into the array that was added last.
void hasten_fusion_start_store(PyObject* plan);
/// `axis` is -1 for all of them.
void hasten_fusion_start_sum(PyObject* plan, int64_t dtype, int64_t axis, bool keepsAxis, bool isMean);
/// Reduces them all with the ufunc, for which their order makes no difference.
void hasten_fusion_start_fold(PyObject* plan, PyObject* name, int64_t dtype);

/// Cuts the work into pieces, and gives how many threads can share it. With `threads` at 0 the machine
/// decides.
int64_t hasten_fusion_divide(PyObject* plan, int64_t threads);

// These need no GIL. Each thread has a cursor, by its seat in the team, or 0.
int64_t hasten_fusion_cursor(PyObject* plan, int64_t seat);
/// Takes the results of one block, and gives the length of the next, or 0.
int64_t hasten_fusion_next(int64_t cursor);
/// Where an array's elements for this block are, side by side; for any other node, room for them.
int64_t hasten_fusion_block(int64_t cursor, int64_t slot);
/// More room, for the node's elements in another dtype.
int64_t hasten_fusion_spare(int64_t cursor, int64_t slot);
int64_t hasten_fusion_output(int64_t cursor);
/// A step is 1, or 0 for a scalar.
void hasten_fusion_run_loop(int64_t cursor, int64_t slot, int64_t a, int64_t stepOfA, int64_t b,
                            int64_t stepOfB, int64_t output);

/// False if NumPy has to do the work, which is also how each warning and error comes about.
bool hasten_fusion_finish(PyObject* plan);
PyObject* hasten_fusion_result(PyObject* plan);
/// Where the result of a whole reduction is.
int64_t hasten_fusion_total(PyObject* plan);
/// The array to give NumPy for a slot. If part of a store is done, it is a flat copy of the rest.
PyObject* hasten_fusion_operand(PyObject* plan, int64_t slot);
/// Given the last slot's operand after NumPy has stored into it.
void hasten_fusion_finish_store(PyObject* plan, PyObject* target);
}
