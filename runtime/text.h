// The functions on text that generated code may call. abi.h gives the conventions for ownership and failure.
// A `text` is an exact str or an exact bytes, and the other operands of a function are of the same type.
#pragma once

#include "runtime/runtime.h"

// prelude/text_runtime.py has the same numbers.
enum class HastenSides : int64_t { Left = 1, Right = 2, Both = 3 };
enum class HastenCase : int64_t { Lower, Upper, Capitalize, Title, SwapCase, CaseFold };
enum class HastenTextTest : int64_t { Space, Decimal, Digit, Numeric, Alpha, Alnum, Ascii, Lower, Upper };
enum class HastenCodec : int64_t { Utf8, Ascii, Latin1 };

extern "C" {

// ---- The vocabulary's buffered input. A function that gives False, INT64_MIN or None leaves it to Python.
bool hasten_has_pending_token(PyObject* pending);
int64_t hasten_take_pending_int(PyObject* pending);
PyObject* hasten_take_pending_token(PyObject* pending, bool decodes);
PyObject* hasten_take_pending_line(PyObject* pending);

// ---- Making text. Positions are in bounds.
/// Empty unless `start < end`.
PyObject* hasten_text_slice(PyObject* text, int64_t start, int64_t end);
PyObject* hasten_text_stepped(PyObject* text, int64_t first, int64_t stride, int64_t count);
PyObject* hasten_text_repeat(PyObject* text, int64_t times);
/// Consumes `data`, as hasten_str_append does.
PyObject* hasten_bytes_append(PyObject* data, PyObject* tail);
/// Before an append, for a slot that is about to be overwritten. If only it and the caller hold a long
/// `text`, it gets empty text instead, so that `text` can grow in place.
void hasten_text_unshare(PyObject** slot, PyObject* text, PyObject* tail);
PyObject* hasten_str_padded(PyObject* text, int64_t before, int64_t after, int64_t fill);

/// A code point that needs as wide a str as any of this one's does.
int64_t hasten_str_widest(PyObject* text);
/// Text whose characters are not written yet. `widest` is all of them, or their widest, ORed together.
PyObject* hasten_str_blank(int64_t length, int64_t widest);
PyObject* hasten_bytes_blank(int64_t length);
void hasten_text_put(PyObject* blank, int64_t at, PyObject* piece);
void hasten_str_put_char(PyObject* blank, int64_t at, int64_t codePoint);

// ---- Searching. `start` and `end` are as in `text.find(part, start, end)`.
int64_t hasten_text_find(PyObject* text, PyObject* part, int64_t start, int64_t end);
int64_t hasten_text_find_last(PyObject* text, PyObject* part, int64_t start, int64_t end);
int64_t hasten_text_count(PyObject* text, PyObject* part, int64_t start, int64_t end);
bool hasten_text_has_affix(PyObject* text, PyObject* affix, int64_t start, int64_t end, HastenSides side);
/// The first position from `start` on that has such a character, or else the length.
int64_t hasten_text_next_space(PyObject* text, int64_t start);
int64_t hasten_text_next_nonspace(PyObject* text, int64_t start);
int64_t hasten_text_next_line_break(PyObject* text, int64_t start);
bool hasten_text_passes(PyObject* text, HastenTextTest test);

// ---- Changing text
/// `characters` may be None.
PyObject* hasten_text_strip(PyObject* text, PyObject* characters, HastenSides sides);
PyObject* hasten_text_in_case(PyObject* text, HastenCase wanted);
PyObject* hasten_str_replace(PyObject* text, PyObject* old, PyObject* replacement, int64_t most);
PyObject* hasten_str_encode(PyObject* text, HastenCodec codec);
PyObject* hasten_bytes_decode(PyObject* data, HastenCodec codec);

// ---- Between numbers and text
PyObject* hasten_int_to_str(HastenInt value);
PyObject* hasten_float_to_str(double value);
/// The base is from 2 to 36, and 10 for bytes.
HastenInt hasten_text_to_int(PyObject* text, int64_t base);
double hasten_text_to_float(PyObject* text);
/// `format(value, spec)`, or with `percent`, `spec % value`, where `spec` is one well-formed conversion.
PyObject* hasten_format_int(HastenInt value, PyObject* spec, bool percent);
PyObject* hasten_format_float(double value, PyObject* spec, bool percent);
PyObject* hasten_format_str(PyObject* value, PyObject* spec, bool percent);

// ---- Input
PyObject* hasten_standard_input();
/// An object that closes the file when it dies.
PyObject* hasten_closer_of(PyObject* file);
/// For what was read from a file and is not exactly a str, or bytes: an exact copy, or else a TypeError.
PyObject* hasten_require_exact_text(PyObject* text, bool binary);

// ---- print
/// `sys.stdout`, which may be None.
PyObject* hasten_standard_output();
/// Each writes `str(value)` and then, unless it is None, `after`. They do nothing if `file` is None.
int32_t hasten_print_int(PyObject* file, HastenInt value, PyObject* after);
int32_t hasten_print_float(PyObject* file, double value, PyObject* after);
int32_t hasten_print_str(PyObject* file, PyObject* value, PyObject* after);
}
