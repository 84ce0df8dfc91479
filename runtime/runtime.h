// Every function that generated code may call. abi.h gives the conventions for ownership and failure.
// It includes nothing of CPython or LLVM.
#pragma once

#include "runtime/abi.h"
#include "runtime/core/per_thread.h"

using PyObject = struct _object; // NOLINT(readability-identifier-naming)

extern "C" {

// ---- Defined by the backend
extern const HastenProgram hasten_program;
extern PyObject* hasten_constants[];
/// Set before each call that can fail and is given an object: the site of that failure, or -1.
extern HASTEN_PER_THREAD int64_t hasten_site;

// ---- Entries from Python
/// Parameter `index` of the prologue's frame, read through its cell if it has one.
PyObject* hasten_peek_argument(HastenThread* thread, int64_t index);
/// Leaves None in the frame instead, so that native code decides when the argument dies.
void hasten_drop_argument(HastenThread* thread, int64_t index);
PyObject* hasten_current_function(HastenThread* thread);
/// True if the arguments are the arrays of a ufunc's loop.
bool hasten_is_ufunc_loop(HastenThread* thread);
/// False while a region that keeps missing is resting.
bool hasten_region_is_due(PyObject* region);
/// NotImplemented for a miss.
PyObject* hasten_run_region(PyObject* region, PyObject* leaves);
PyObject* hasten_intercept(PyObject* region, PyObject* receiver);
/// The loop of a mapped function. `values` and `kinds` are addresses: see runtime/region_constants.h.
int64_t hasten_mapped_int(int64_t values, int64_t index);
double hasten_mapped_float(int64_t values, int64_t index);
void hasten_keep_mapped_float(int64_t values, int64_t kinds, int64_t index, double result);
void hasten_keep_mapped_int(int64_t values, int64_t kinds, int64_t index, int64_t result);
void hasten_keep_mapped_bool(int64_t values, int64_t kinds, int64_t index, bool result);
int32_t hasten_keep_mapped_object(int64_t values, int64_t kinds, int64_t index, PyObject* result,
                                  PyObject* others);
PyObject* hasten_closure_cell(PyObject* function, int64_t index);
/// Index 0 is the last default. These two fail with TypeError when the default has been removed.
PyObject* hasten_function_default(PyObject* function, int64_t indexFromEnd);
PyObject* hasten_function_keyword_default(PyObject* function, PyObject* name);
bool hasten_is_function(PyObject* object, PyObject* code, PyObject* globals);
/// `function` is a Python function.
bool hasten_has_code(PyObject* function, PyObject* code);
int64_t hasten_object_address(PyObject* object);
/// A Globals constant is null until its module has run, and nothing matches it then.
bool hasten_is_module(PyObject* object, PyObject* globals);

// ---- Errors, polls and frames
bool hasten_error_pending();
/// Always fails. `message` is the one argument of the builtin exception class, or None for no argument.
int32_t hasten_raise_builtin(PyObject* cls, PyObject* message);
/// Clears a pending StopIteration, and says whether there was one.
bool hasten_catch_stop_iteration();
/// A subclass does not count.
bool hasten_is_type_error_pending();
[[noreturn]] void hasten_no_memory();
PyObject* hasten_global_lookup(HastenGlobalCache* cache, PyObject* globals, PyObject* name);
/// Fills `slot` and returns the value. Both are borrowed, and last until the interpreter shuts down. The name
/// may go on through attributes, as in "Color.RED".
PyObject* hasten_global_fixed(PyObject** slot, PyObject* globals, PyObject* name);
/// As hasten_global_lookup, with or without the GIL. The result is borrowed until Python code can next run.
PyObject* hasten_global_peek(HastenGlobalPeek* peek, PyObject* globals, PyObject* name);
/// A signal handler is given a frame at `site`, which may be -1.
int32_t hasten_poll(int64_t site);
/// For when `depth` is above the limit or a multiple of 1024, or a poll is wanted.
int32_t hasten_check_depth(HastenThread* thread, int64_t depth);
/// As those two, but they may be called without the GIL, and may succeed without it.
int32_t hasten_poll_and_release(HastenThread* thread, int64_t site);
int32_t hasten_check_depth_and_release(HastenThread* thread, int64_t depth);
/// Releases the GIL if there is another thread.
void hasten_offer_gil(HastenThread* thread);
/// Takes the GIL back, if this thread has released it.
void hasten_hold_gil();
/// These take the GIL back first, unless the object is null.
void hasten_retain_object_with_gil(PyObject* object);
void hasten_release_object_with_gil(PyObject* object);
void hasten_traceback(int64_t site);
/// Makes the traceback entries that hasten_traceback has put off, if anything can still see the exception.
void hasten_settle_traceback();
/// A pin is 0, a PyObject*, or a HastenList* with its low bit set. This consumes `value`.
void hasten_set_pin(uintptr_t* pin, uintptr_t value);
void hasten_release_pins(uintptr_t* pins, int64_t count, bool toTraceback);
void hasten_count_exit();
/// False on every `period`th call.
bool hasten_stress_tick(int64_t period);

// ---- Reference counts. Nulls and small ints are ignored.
void hasten_retain_object(PyObject* object);
void hasten_release_object(PyObject* object);
void hasten_retain_native(HastenList* list);
void hasten_release_native(HastenList* list);
/// Releases the elements of a list or struct that has lost its last reference, and frees it.
void hasten_destroy_native(HastenStruct* value);
void hasten_retain_tagged(HastenInt value);
void hasten_release_tagged(HastenInt value);

// ---- Native lists
/// For a CyclicList it may run the collector, which reads native memory.
HastenList* hasten_list_new(const HastenLayout* layout, int64_t capacity);
/// Makes the capacity at least `needed`.
int32_t hasten_list_grow(HastenList* list, int64_t needed);
/// In place. `times` is at least 1.
int32_t hasten_list_repeat(HastenList* list, int64_t times);
/// Replaces each native element by a copy. A deep one keeps the sharing and the cycles of the original.
int32_t hasten_copy_elements(HastenList* list, bool deep);
int64_t hasten_list_address(HastenList* list);
/// False if the `repr` of this list or struct is already under way.
int32_t hasten_enter_repr(HastenList* value);
void hasten_leave_repr(HastenList* value);
PyObject* hasten_bytes_from_list(HastenList* list);
PyObject* hasten_bytearray_from_list(HastenList* list);

// ---- Native structs. The caller fills in the header and zeroes the fields, at once.
HastenStruct* hasten_struct_allocate(int64_t size);
/// For a Cyclic layout. It may run the collector, which reads native memory.
HastenStruct* hasten_struct_allocate_cyclic(const HastenLayout* layout);
void hasten_collect_cycles();
/// These append to the list the objects, other than strs, that a value is or holds. It may be null.
void hasten_gather_object(PyObject* list, PyObject* object);
void hasten_gather_native(PyObject* list, HastenStruct* value);
void hasten_struct_free(HastenStruct* object, int64_t size);

// ---- Tagged ints. A result is small whenever it fits. No divisor is zero and no shift count negative.
HastenInt hasten_int_add(HastenInt a, HastenInt b);
HastenInt hasten_int_sub(HastenInt a, HastenInt b);
HastenInt hasten_int_mul(HastenInt a, HastenInt b);
HastenInt hasten_int_floordiv(HastenInt a, HastenInt b);
HastenInt hasten_int_mod(HastenInt a, HastenInt b);
HastenInt hasten_int_and(HastenInt a, HastenInt b);
HastenInt hasten_int_or(HastenInt a, HastenInt b);
HastenInt hasten_int_xor(HastenInt a, HastenInt b);
HastenInt hasten_int_shl(HastenInt a, HastenInt b);
HastenInt hasten_int_shr(HastenInt a, HastenInt b);
bool hasten_int_eq(HastenInt a, HastenInt b);
bool hasten_int_lt(HastenInt a, HastenInt b);
/// 0 <= a < b, where b is not negative.
bool hasten_int_below(HastenInt a, HastenInt b);
double hasten_int_to_float(HastenInt value);
HastenInt hasten_int_from_float(double value);
/// These two cannot fail: see runtime/cpython/last_resort.h.
HastenInt hasten_int_from_i64(int64_t value);
HastenInt hasten_int_from_i128(uint64_t low, int64_t high);
/// Bits 0 to 63, and 64 to 127, in two's complement.
int64_t hasten_int_to_i64(HastenInt value);
int64_t hasten_int_high_i64(HastenInt value);

// ---- Floats
/// The power of two that takes a value between 1e-300 and 1e300 into [0.5, 1).
double hasten_unit_scale(double value);
double hasten_round_to_single(double value);

// ---- Between scalars and objects. Type tests are exact, and indexes are known to be in bounds.
PyObject* hasten_box_int(HastenInt value);
PyObject* hasten_box_float(double value);
PyObject* hasten_box_char(int64_t codePoint);
HastenInt hasten_unbox_int(PyObject* object);
double hasten_unbox_float(PyObject* object);
int64_t hasten_unbox_char(PyObject* object);
bool hasten_is_int(PyObject* object);
/// False for a NaN, whose identity matters to containers.
bool hasten_is_float(PyObject* object);
bool hasten_is_bool(PyObject* object);
bool hasten_is_str(PyObject* object);
bool hasten_is_char(PyObject* object);
bool hasten_is_bytes(PyObject* object);
/// True if it has `__index__`.
bool hasten_has_index(PyObject* object);
PyObject* hasten_tuple_item(PyObject* tuple, int64_t index);
/// These four take any object, and fail as operator.index, subscripts and len do.
HastenInt hasten_index(PyObject* object);
PyObject* hasten_get_item_at(PyObject* object, HastenInt index);
int32_t hasten_set_item_at(PyObject* object, HastenInt index, PyObject* value);
int64_t hasten_length(PyObject* object);

// ---- Data that Python owns

bool hasten_is_list(PyObject* object);
/// These two take an exact list and an exact dict.
int32_t hasten_append_to_list(PyObject* list, PyObject* item);
PyObject* hasten_get_from_dict(PyObject* dict, PyObject* key, PyObject* fallback);
/// These two take any object, and make a new float only if they have to.
int32_t hasten_set_float_at(PyObject* object, HastenInt index, double value);
int32_t hasten_set_float_attribute(PyObject* object, PyObject* name, double value);
/// The function that `get_method` has given, or None if it gave no receiver.
PyObject* hasten_as_method(PyObject* function, PyObject* receiver);
/// The getter or setter that accessing the attribute would call, or None.
PyObject* hasten_property_function(PyObject* object, PyObject* name, bool sets);
/// True for a direct instance of the class that has no more attributes than this.
bool hasten_has_only_fields(PyObject* object, PyObject* cls, int64_t count);
/// The attribute if reading it runs no code, and else Ellipsis.
PyObject* hasten_stored_field(PyObject* object, PyObject* name);

/// These test that a global is the library's class, as it was sealed. `memo` is 0, or what the second has
/// given before. The first may give false in doubt; the second gives 0 if it is not.
bool hasten_is_same_class(PyObject* globals, PyObject* name, int64_t memo);
int64_t hasten_verify_class(PyObject* globals, PyObject* name, int64_t memo, int64_t number);
/// The same for a function, whose code is `expected`, or a value with that literal's type and value.
bool hasten_is_same_global(PyObject* globals, PyObject* name, int64_t memo, PyObject* expected);
int64_t hasten_verify_global(PyObject* globals, PyObject* name, PyObject* expected);

/// The type code of a one-dimensional array, bytearray or memoryview of numbers, and 0 for anything else. The
/// other functions take such a buffer, its code, and an index below its length.
int64_t hasten_buffer_code(PyObject* object);
/// 0 if it has been released, or is read-only and `toWrite`.
int64_t hasten_buffer_length(PyObject* buffer, bool toWrite);
double hasten_buffer_float(PyObject* buffer, int64_t index, int64_t code);
int64_t hasten_buffer_int(PyObject* buffer, int64_t index, int64_t code);
void hasten_set_buffer_float(PyObject* buffer, int64_t index, int64_t code, double value);
void hasten_set_buffer_int(PyObject* buffer, int64_t index, int64_t code, int64_t value);

// ---- Exact str and bytes
int64_t hasten_str_length(PyObject* text);
int64_t hasten_str_at(PyObject* text, int64_t index);
bool hasten_str_equal(PyObject* a, PyObject* b);
/// -1, 0 or 1.
int64_t hasten_str_compare(PyObject* a, PyObject* b);
bool hasten_str_has_char(PyObject* text, int64_t codePoint);
/// `text + tail`. It consumes `text`, and so can extend it in place when nothing else holds it.
PyObject* hasten_str_append(PyObject* text, PyObject* tail);
int64_t hasten_bytes_length(PyObject* bytes);
int64_t hasten_bytes_at(PyObject* bytes, int64_t index);

// ---- Hashes, as CPython computes them
int64_t hasten_hash_str(PyObject* text);
int64_t hasten_hash_char(int64_t codePoint);
int64_t hasten_hash_float(double value);
/// For None and exact bytes, which cannot fail.
int64_t hasten_hash_builtin(PyObject* value);
int64_t hasten_hash_object(PyObject* value);
/// The same, but a set passes for the frozenset of its keys, as it does in `value in a_set`.
int64_t hasten_hash_as_member(PyObject* value);
int64_t hasten_hash_tuple_item(int64_t state, int64_t itemHash);
int64_t hasten_hash_tuple_end(int64_t state, int64_t length);

// ---- Native dicts and sets, whose layouts prelude/dict_table.py and prelude/set_table.py describe
int64_t hasten_dict_code(int64_t hash);
/// Records an entry in the index, which has room for it.
void hasten_dict_link(HastenList* index, int64_t mask, int64_t code, int64_t entry);
/// Undoes that, and gives the entry's code.
int64_t hasten_dict_unlink(HastenList* index, int64_t mask, int64_t entry);
/// Closes the holes among the entries, opens `gap` of them at the front, and makes a new index.
int32_t hasten_dict_rebuild(HastenList* index, HastenList* entries, int64_t oldMask, int64_t mask,
                            int64_t mostEntries, int64_t gap);
int32_t hasten_dict_copy_index(HastenList* index, HastenList* source);
int64_t hasten_set_code(int64_t hash);
int64_t hasten_set_loose_code(int64_t hash);
/// How far apart the slots are that a search tries.
int64_t hasten_set_loose_step(int64_t code);
/// Moves the keys to the smallest table that has more than `above` slots.
int32_t hasten_set_resize(HastenList* table, int64_t above, bool ordered);
int64_t hasten_set_empty_slot(HastenList* table, int64_t hash);
int64_t hasten_set_hash(HastenList* table, int64_t used);

// ---- Real dicts and sets
/// Always fails.
int32_t hasten_raise_key_error(PyObject* key);
/// A tuple gives the arguments, None gives none, and a `KeyError` is itself raised.
int32_t hasten_raise_unpacked_key_error(PyObject* key);
bool hasten_is_dict(PyObject* object);
/// True for subclasses too.
bool hasten_is_any_set(PyObject* object);
int32_t hasten_dict_object_put(PyObject* dict, PyObject* key, PyObject* value, int64_t hash);
/// Item `number` of the argument of `dict.update`, as a list or tuple.
PyObject* hasten_dict_object_pair(PyObject* item, int64_t number);
/// These write and read a set slot by slot, which keeps its order.
PyObject* hasten_set_object_new(bool frozen, int64_t size, int64_t finger);
/// The set itself, or without the GIL a copy, slot for slot, that no other thread can change.
PyObject* hasten_set_object_snapshot(PyObject* set);
void hasten_set_object_put(PyObject* set, int64_t slot, PyObject* key, int64_t hash);
void hasten_set_object_put_dummy(PyObject* set, int64_t slot);
int64_t hasten_set_object_size(PyObject* set);
int64_t hasten_set_object_length(PyObject* set);
bool hasten_set_object_has_dummies(PyObject* set);
/// -1 for a slot with no key.
int64_t hasten_set_object_hash(PyObject* set, int64_t slot);
PyObject* hasten_set_object_key(PyObject* set, int64_t slot);

// ---- The rows of src/ir/object_ops.def
PyObject* hasten_op_binary(int64_t op, PyObject* a, PyObject* b);
PyObject* hasten_op_in_place(int64_t op, PyObject* a, PyObject* b);
PyObject* hasten_op_compare(int64_t op, PyObject* a, PyObject* b);
PyObject* hasten_op_unary(int64_t op, PyObject* operand);
int32_t hasten_op_truth(PyObject* object);
int32_t hasten_op_contains(PyObject* container, PyObject* item);

PyObject* hasten_op_get_attribute(PyObject* object, PyObject* name);
int32_t hasten_op_set_attribute(PyObject* object, PyObject* name, PyObject* value);
int32_t hasten_op_delete_attribute(PyObject* object, PyObject* name);
PyObject* hasten_op_get_item(PyObject* object, PyObject* key);
int32_t hasten_op_set_item(PyObject* object, PyObject* key, PyObject* value);
int32_t hasten_op_delete_item(PyObject* object, PyObject* key);
PyObject* hasten_op_get_slice(PyObject* object, PyObject* start, PyObject* stop, PyObject* step);
int32_t hasten_op_set_slice(PyObject* object, PyObject* start, PyObject* stop, PyObject* step,
                            PyObject* value);
int32_t hasten_op_delete_slice(PyObject* object, PyObject* start, PyObject* stop, PyObject* step);
PyObject* hasten_op_make_slice(PyObject* start, PyObject* stop, PyObject* step);

int32_t hasten_op_get_method(PyObject* object, PyObject* name, PyObject** results);
PyObject* hasten_op_call(PyObject* callable, PyObject* self, PyObject* keywordNames,
                         PyObject* const* arguments, int64_t count);
PyObject* hasten_op_call_unpacked(PyObject* callable, PyObject* arguments, PyObject* keywords);

PyObject* hasten_op_make_tuple(PyObject* const* items, int64_t count);
PyObject* hasten_op_make_list(PyObject* const* items, int64_t count);
PyObject* hasten_op_make_set(PyObject* const* items, int64_t count);
PyObject* hasten_op_make_dict(PyObject* const* keysAndValues, int64_t count);
int32_t hasten_op_list_append(PyObject* list, PyObject* item);
int32_t hasten_op_list_extend(PyObject* list, PyObject* iterable);
PyObject* hasten_op_list_to_tuple(PyObject* list);
int32_t hasten_op_set_add(PyObject* set, PyObject* item);
int32_t hasten_op_set_update(PyObject* set, PyObject* iterable);
int32_t hasten_op_dict_update(PyObject* dict, PyObject* mapping);
int32_t hasten_op_merge_keywords(PyObject* keywords, PyObject* mapping, PyObject* callable);
int32_t hasten_op_unpack(int64_t star, PyObject* iterable, PyObject** results, int64_t count);

PyObject* hasten_op_format(int64_t conversion, PyObject* value, PyObject* spec);
PyObject* hasten_op_join_strings(PyObject* const* parts, int64_t count);

PyObject* hasten_op_get_iterator(PyObject* iterable);
int32_t hasten_op_next_or_null(PyObject* iterator, PyObject** result);

PyObject* hasten_op_make_function(PyObject* code, PyObject* globals, PyObject* defaults,
                                  PyObject* keywordDefaults, PyObject* annotations, PyObject* const* cells,
                                  int64_t count);
PyObject* hasten_op_make_type_alias(PyObject* globals, PyObject* name, PyObject* function);
PyObject* hasten_op_import_name(int64_t level, PyObject* globals, PyObject* name, PyObject* fromList);
PyObject* hasten_op_import_from(PyObject* module, PyObject* name);
int32_t hasten_op_import_star(PyObject* globals, PyObject* module);
int32_t hasten_op_setup_annotations(PyObject* globals);

int32_t hasten_op_raise(PyObject* exception);
int32_t hasten_op_raise_from(PyObject* exception, PyObject* cause);
int32_t hasten_op_reraise(PyObject* exception);
PyObject* hasten_op_active_exception();
PyObject* hasten_op_catch();
PyObject* hasten_op_enter_handler(PyObject* exception);
void hasten_op_leave_handler(PyObject* previous);
int32_t hasten_op_exception_matches(PyObject* exception, PyObject* classes);
int32_t hasten_op_exception_info(PyObject* exception, PyObject** results);
PyObject* hasten_op_generator_exception(PyObject* exception);
int32_t hasten_op_split_group(PyObject* exception, PyObject* classes, PyObject** results);
PyObject* hasten_op_merge_group(PyObject* original, PyObject* raised);
int32_t hasten_op_context_methods(PyObject* manager, PyObject** results);

int32_t hasten_op_is_sequence(PyObject* subject);
int32_t hasten_op_is_mapping(PyObject* subject);
PyObject* hasten_op_length(PyObject* subject);
PyObject* hasten_op_match_class(int64_t positionalCount, PyObject* subject, PyObject* type,
                                PyObject* keywordNames);
PyObject* hasten_op_match_keys(PyObject* subject, PyObject* keys);

int32_t hasten_op_write_global(PyObject* globals, PyObject* name, PyObject* value);
int32_t hasten_op_erase_global(PyObject* globals, PyObject* name);
PyObject* hasten_op_make_cell();
PyObject* hasten_op_read_cell(PyObject* cell);
void hasten_op_write_cell(PyObject* cell, PyObject* value);
}
