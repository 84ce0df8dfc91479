// The functions that only the bare host has. prelude/kernel calls them.
//
// Values reach the firmware through a *stream*, which is little-endian and not aligned. By their tags: `i u`
// take 4 bytes, `I U f` 8, `b` 1 and `n` none. `O` is a u32. `s` is a u32 size and UTF-8, `t` its fields, `l`
// a u32 count and the elements, and `a` a u32 for each extent and then the elements in C order.
#pragma once

#include "runtime/runtime.h"

extern "C" {

// ---- Writing the stream. The next function that takes it reports a lack of memory. An exception
// drops what has been written or laid out.
void hasten_put_int(int64_t value, int64_t size);
void hasten_put_float(double value);
void hasten_put_text(PyObject* text);

// ---- Reading one. At the start it is `hasten_device_data`.
/// The bytes, extended with zeros.
int64_t hasten_get_int(int64_t size);
double hasten_get_float();
PyObject* hasten_get_text();

// ---- A tag is bytes. Each of these that gives an int32_t fails with -1.
/// Sends what has been written. Unless `isAsync`, it waits, and the result is then there to read.
int32_t hasten_call_host(int64_t service, PyObject* tag, bool isAsync);
/// Lays out what has been written, which is one value. Gives the address of that, or -1.
int64_t hasten_lay_out(PyObject* tag);
/// The address of room for one value, or -1.
int64_t hasten_room_for(PyObject* tag);
/// Makes the value at this address the stream to read.
int32_t hasten_read_back(PyObject* tag, int64_t address);
/// The pointer or size at this index of what is laid out there.
int64_t hasten_word_at(int64_t address, int64_t index);
/// Frees all that has been laid out. The stream that is being read stays.
void hasten_release_layouts();

// ---- Exceptions. One that crosses has the arguments (message, p0, p1, p2), or the first few.
/// An exception leaves with the id of its nearest class that has one. An unknown id arrives as RuntimeError.
int32_t hasten_number_exception(int64_t id, PyObject* cls);
/// Raises what the firmware has left in `hasten_device_exception`, if anything.
int32_t hasten_check_device();
/// What `__modinit__` returns if nothing is raised.
void hasten_set_status(int64_t status);

// ---- The cursor. These three call the firmware.
int64_t hasten_read_cursor();
void hasten_write_cursor(int64_t time);
void hasten_advance_cursor(int64_t duration);
/// These use the register `now`, whose low word is `lowOffset` bytes after its high one.
int64_t hasten_read_pinned_cursor(int64_t lowOffset);
void hasten_write_pinned_cursor(int64_t lowOffset, int64_t time);
void hasten_advance_pinned_cursor(int64_t lowOffset, int64_t duration);

// ---- Between these two, which nest, allocation takes constant time or fails.
/// Sees to it that 31 cells are free for each page. It fails with -1, and the block has then not begun.
int32_t hasten_enter_critical(int64_t pages);
void hasten_leave_critical();

/// Toward zero. It saturates, and gives 0 for a NaN.
int64_t hasten_truncate_float(double value);
/// The count of references to a native value.
int64_t hasten_count_references(HastenList* value);
}
