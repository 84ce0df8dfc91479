// What the code in this directory needs from its host, beyond runtime/core/host.h. It is written against
// CPython's names for text and references, and the libc host defines those that it uses.
#pragma once

#if HASTEN_LIBC
#include "runtime/libc/text_api.h"
#else
#include "runtime/cpython/ref.h"
#endif

#include "runtime/text.h"

// The slow ways of functions in text.h. Each takes whatever those take, and words the errors.
namespace hasten::runtime::host {

PyObject* repeatText(PyObject* text, int64_t times);
PyObject* strInCase(PyObject* text, HastenCase wanted);
int64_t hashStr(PyObject* text);

PyObject* intToStr(HastenInt value);
PyObject* floatToStr(double value);
HastenInt textToInt(PyObject* text, int64_t base);
double textToFloat(PyObject* text);
/// Consumes `value`, an int, float or str, which may be null.
PyObject* format(PyObject* value, PyObject* spec, bool percent);

} // namespace hasten::runtime::host
