// What the standard library's models need of the libc host. prelude/standalone calls these.
#pragma once

#include "runtime/text.h"

/// What ends a line of a file: `open`'s `newline` of None, "" and "\n". prelude/standalone/files.py has the
/// numbers.
enum class HastenLines : int64_t { Translated, Universal, Unix };

extern "C" {

// ---- Objects
/// Stands for a native value in an exception. All that it has is its `repr`.
PyObject* hasten_new_lookalike(PyObject* shown);
/// A member of an IntEnum. The names are constants, and the value is a small int.
PyObject* hasten_new_int_member(PyObject* className, PyObject* name, int64_t value);
/// The int for such a member. Any other object is itself.
PyObject* hasten_plain_object(PyObject* object);
/// True for an object that only stands for something.
bool hasten_is_token(PyObject* object);
/// What `math` makes of an argument.
double hasten_object_as_real(PyObject* object);

// ---- Text
bool hasten_text_is_titled(PyObject* text);
bool hasten_str_is_printable(PyObject* text);
bool hasten_str_is_identifier(PyObject* text);

// ---- Numbers
/// That of `frexp`.
int64_t hasten_float_exponent(double value);
/// `float(data)`, whose error is about `shown`.
double hasten_bytearray_to_float(PyObject* data, PyObject* shown);
/// The limit of `sys.set_int_max_str_digits`, or 0.
int64_t hasten_digit_limit();
void hasten_set_digit_limit(int64_t limit);

// ---- The state of a random generator: its words, and then the position of the next
int64_t hasten_random_state_at(PyObject* generator, int64_t index);
void hasten_random_set_state_at(PyObject* generator, int64_t index, int64_t word);
/// Exchanges the value that `gauss` has in hand. NaN stands for none.
double hasten_random_swap_spare(PyObject* generator, double spare);

void hasten_sleep(double seconds);

// ---- Files. One is closed when it is freed, and only the first two of these take a closed one.
bool hasten_file_is_closed(PyObject* file);
int32_t hasten_close_file(PyObject* file);
/// `name` is a path or a descriptor, and `mode` is valid.
PyObject* hasten_open_file(PyObject* name, PyObject* mode, HastenCodec codec, HastenLines lines);
int32_t hasten_flush_file(PyObject* file);
int64_t hasten_seek_file(PyObject* file, int64_t offset, int64_t whence);
/// These two also take a standard stream's descriptor, but can only read it. A negative `most` is no limit.
PyObject* hasten_read_file(PyObject* file, int64_t most, bool oneLine, bool binary);
int32_t hasten_write_file(PyObject* file, PyObject* text);
}
