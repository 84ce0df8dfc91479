#include "runtime/exception_members.h"
#include "runtime/instruments.h"
#include "runtime/libc/errors.h"
#include "runtime/libc/text_api.h"

using namespace hasten::runtime;

int32_t hasten_sanitizer_check(bool isWrong, PyObject* message) {
  if (!isWrong) return 0;
  const auto textOf = [](std::string_view text) {
    return PyUnicode_DecodeUTF8(text.data(), int64_t(text.size()), nullptr);
  };
  static PyObject* cls;
  if (!cls) {
    const Ref name(textOf("SanitizerFailure")), prefix(textOf("hasten."));
    if (name && prefix)
      cls = hasten_new_exception_class(name, prefix, classOf(Error::BaseException), Py_None, 0, false, false);
  }
  return cls ? hasten_raise_builtin(cls, message) : -1;
}
