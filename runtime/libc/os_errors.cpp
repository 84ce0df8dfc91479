#include "runtime/libc/os_errors.h"

#include "runtime/core/tagged.h"
#include "runtime/exception_members.h"
#include "runtime/libc/writer.h"

#include <cerrno>

namespace hasten::runtime {
namespace {

Error errorFor(int number) {
  switch (number) {
  case ENOENT: return Error::FileNotFoundError;
  case EEXIST: return Error::FileExistsError;
  case EACCES:
  case EPERM: return Error::PermissionError;
  case EISDIR: return Error::IsADirectoryError;
  case ENOTDIR: return Error::NotADirectoryError;
  case EPIPE: return Error::BrokenPipeError;
  default: return Error::OSError;
  }
}

} // namespace

std::nullptr_t raiseOsError(int number, PyObject* path) {
  const Ref code(hasten_box_int(tagSmall(number))), reason(makeAscii(strerror(number)));
  if (!code || !reason) return nullptr;
  Writer message;
  message.put("[Errno "), message.take(hasten_object_repr(code)), message.put("] ");
  message.take(newReference(reason));
  if (path) message.put(": "), message.take(hasten_object_repr(path));
  PyObject* const both[] = {code, reason};
  const Ref text(message.finish()), arguments(text ? hasten_op_make_tuple(both, 2) : nullptr);
  const Ref error(arguments ? hasten_new_exception(classOf(errorFor(number)), arguments) : nullptr);
  if (error) hasten_set_exception_text(error, text), hasten_op_raise(error);
  return nullptr;
}

} // namespace hasten::runtime
