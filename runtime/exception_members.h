// The classes and attributes of a standalone program's exceptions. Where one of these takes an `object`, that
// may be of any kind.
#pragma once

#include "runtime/runtime.h"

extern "C" {

/// `prefix` is what a traceback puts before the name. `secondBase` may be None. `number` is the compiler's.
/// The flags say that only generated code can show an instance.
PyObject* hasten_new_exception_class(PyObject* name, PyObject* prefix, PyObject* base, PyObject* secondBase,
                                     int64_t number, bool hasOwnStr, bool hasOwnRepr);
/// 0 unless its class is one of the program's.
int64_t hasten_exception_class_number(PyObject* object);
/// None unless it is an exception.
PyObject* hasten_class_of_exception(PyObject* object);
bool hasten_is_exception_of(PyObject* object, PyObject* cls);

/// What `__new__` gives for a class that has an `__init__` of its own.
PyObject* hasten_new_bare_exception(PyObject* cls, PyObject* arguments);
/// The `__init__` of its builtin base. hasten_set_exception_arguments is BaseException's.
int32_t hasten_initialize_exception(PyObject* object, PyObject* arguments);

int64_t hasten_exception_argument_count(PyObject* object);
PyObject* hasten_exception_argument(PyObject* exception, int64_t index);
int32_t hasten_set_exception_arguments(PyObject* object, PyObject* arguments);
/// What its builtin base makes of it.
PyObject* hasten_builtin_exception_text(PyObject* object, bool isRepr);
/// What its own `__str__` has given, for when the runtime has to show it.
void hasten_set_exception_text(PyObject* exception, PyObject* text);

/// A class's `__name__`, an IntEnum's `name`, a SystemExit's `code`, a StopIteration's `value`, or one that
/// says what an exception came of: `__cause__` and its like, and an OSError's `errno` and its like.
PyObject* hasten_builtin_attribute(PyObject* object, PyObject* name);
/// For those of an OSError, whose text shows them. It does nothing to any other object.
void hasten_set_builtin_attribute(PyObject* object, PyObject* name, PyObject* value);

// ---- A name is a constant, so its address tells it from the others.
bool hasten_has_exception_field(PyObject* object, PyObject* name);
HastenList* hasten_exception_field(PyObject* exception, PyObject* name);
int32_t hasten_set_exception_field(PyObject* object, PyObject* name, HastenList* holder);
int32_t hasten_raise_no_member(PyObject* object, PyObject* name);
}
