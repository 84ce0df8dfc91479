// Raising exceptions, and the classes that they have.
#pragma once

#include "runtime/libc/objects.h"

#include <cstdio>
#include <string_view>

namespace hasten::runtime {

enum class Error : uint8_t {
  BaseException,
#define EXCEPTION(Name, Base) Name,
#include "runtime/libc/exceptions.def"
  Count
};

/// Every exception is one of these. A member that is null reads as None.
struct WholeException {
  ExceptionObject base;
  PyObject *cause, *context;
  bool suppressesContext;
  /// An OSError's.
  PyObject *number, *reason, *file, *secondFile;
};

PyObject* classOf(Error error);
/// Null if no builtin exception that can be raised here has the name.
PyObject* classNamed(std::string_view name);
bool isInstance(PyObject* exception, Error error);
/// Each task has an exception of its own that it is handling. Both are owned, or null.
PyObject* exchangeHandled(PyObject* exception);

/// The message is `opening` and then the object's `repr`, cut to `most` characters.
[[gnu::cold]] std::nullptr_t raiseShowing(Error error, const char* opening, PyObject* shown,
                                          int64_t most = INT64_MAX);
[[gnu::cold]] std::nullptr_t raiseNoMemory();
/// Frees `message`, which is UTF-8.
[[gnu::cold]] std::nullptr_t raiseAndFree(Error error, char* message, int size);

// A template, because each processor has a `va_list` of its own.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
#pragma clang diagnostic ignored "-Wformat-security"
/// The message is UTF-8, and its format is printf's.
template <typename... Values>
[[gnu::cold, gnu::noinline, gnu::format(printf, 2, 3)]] std::nullptr_t raise(Error error, const char* format,
                                                                             Values... values) {
  const int size = snprintf(nullptr, 0, format, values...);
  auto* message = static_cast<char*>(size < 0 ? nullptr : malloc(size + 1U));
  if (!message) return raiseNoMemory();
  snprintf(message, size + 1U, format, values...);
  return raiseAndFree(error, message, size);
}
#pragma clang diagnostic pop

} // namespace hasten::runtime
