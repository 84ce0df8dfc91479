#include "runtime/libc/os_errors.h"

#include "runtime/core/tagged.h"
#include "runtime/libc/writer.h"

#include <cerrno>

namespace hasten::runtime {
namespace {

Error errorFor(int64_t number) {
  switch (number) {
  case EAGAIN:
  case EALREADY:
  case EINPROGRESS: return Error::BlockingIOError;
  case ECHILD: return Error::ChildProcessError;
  case ECONNABORTED: return Error::ConnectionAbortedError;
  case ECONNREFUSED: return Error::ConnectionRefusedError;
  case ECONNRESET: return Error::ConnectionResetError;
  case EEXIST: return Error::FileExistsError;
  case ENOENT: return Error::FileNotFoundError;
  case EINTR: return Error::InterruptedError;
  case EISDIR: return Error::IsADirectoryError;
  case ENOTDIR: return Error::NotADirectoryError;
  case EACCES:
  case EPERM: return Error::PermissionError;
  case EPIPE:
  case ESHUTDOWN: return Error::BrokenPipeError;
  case ESRCH: return Error::ProcessLookupError;
  case ETIMEDOUT: return Error::TimeoutError;
  default: return Error::OSError;
  }
}

/// They are the number, the reason, a file, Windows's own number and a second file.
bool areParsed(const TupleObject& arguments) { return arguments.length >= 2 && arguments.length <= 5; }

} // namespace

std::nullptr_t raiseOsError(int number, PyObject* path) {
  const Ref code(hasten_box_int(tagSmall(number))), reason(makeAscii(strerror(number)));
  PyObject* const items[] = {code, reason, path};
  const Ref arguments(code && reason ? hasten_op_make_tuple(items, path ? 3 : 2) : nullptr);
  const Ref error(arguments ? hasten_new_exception(classOf(Error::OSError), arguments) : nullptr);
  if (error) hasten_op_raise(error);
  return nullptr;
}

PyObject* classOfOsError(TupleObject& arguments) {
  const bool hasNumber = areParsed(arguments) && (*arguments.begin())->kind == ObjectKind::Int;
  const HastenInt number = hasNumber ? valueOfInt(*arguments.begin()) : 0;
  return classOf(errorFor(isSmall(number) ? untagSmall(number) : 0));
}

bool parseOsError(WholeException& error) {
  TupleObject& arguments = *error.base.arguments;
  const auto given = [&](int64_t index) {
    return areParsed(arguments) && index < arguments.length ? arguments.begin()[index] : nullptr;
  };
  const auto set = [](PyObject*& member, PyObject* value) {
    hasten_retain_object(value);
    Py_SETREF(member, value);
  };
  set(error.number, given(0)), set(error.reason, given(1));
  PyObject* file = given(2);
  // A BlockingIOError's number there is a count of characters.
  if (!file || file == Py_None ||
      (error.base.cls == classOf(Error::BlockingIOError) && file->kind == ObjectKind::Int))
    return true;
  set(error.file, file);
  if (given(4) && given(4) != Py_None) set(error.secondFile, given(4));
  PyObject* firstTwo = hasten_op_make_tuple(arguments.begin(), 2);
  if (firstTwo) hasten_release_object(&std::exchange(error.base.arguments, as<TupleObject>(firstTwo))->base);
  return firstTwo;
}

bool hasOsErrorText(const WholeException& error) { return error.file || (error.number && error.reason); }

PyObject* osErrorText(const WholeException& error) {
  Writer text;
  text.put("[Errno "), text.take(hasten_object_str(error.number ? error.number : Py_None));
  text.put("] "), text.take(hasten_object_str(error.reason ? error.reason : Py_None));
  if (error.file) text.put(": "), text.take(hasten_object_repr(error.file));
  if (error.file && error.secondFile) text.put(" -> "), text.take(hasten_object_repr(error.secondFile));
  return text.finish();
}

} // namespace hasten::runtime
