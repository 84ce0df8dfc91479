// Raising exceptions, and the classes that they have.
#pragma once

#include "runtime/libc/objects.h"

#include <string_view>

namespace hasten::runtime {

enum class Error : uint8_t {
  BaseException,
#define EXCEPTION(Name, Base) Name,
#include "runtime/libc/exceptions.def"
#undef EXCEPTION
  Count
};

PyObject* classOf(Error error);
/// Null if no builtin exception that can be raised here has the name.
PyObject* classNamed(std::string_view name);
bool isInstance(PyObject* exception, Error error);

/// The message is UTF-8, and its format is printf's.
[[gnu::cold, gnu::format(printf, 2, 3)]] std::nullptr_t raise(Error error, const char* format, ...);
/// The message is `opening` and then the object's `repr`, cut to `most` characters.
[[gnu::cold]] std::nullptr_t raiseShowing(Error error, const char* opening, PyObject* shown,
                                          int64_t most = INT64_MAX);
[[gnu::cold]] std::nullptr_t raiseNoMemory();

} // namespace hasten::runtime
