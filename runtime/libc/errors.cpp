#include "runtime/coroutines.h"
#include "runtime/exception_members.h"
#include "runtime/libc/os_errors.h"
#include "runtime/libc/writer.h"

#include <algorithm>

namespace hasten::runtime {
namespace {

constinit ExceptionClass classes[size_t(Error::Count)] = {
    {{kImmortal, ObjectKind::Class}, "BaseException", nullptr, true},
#define EXCEPTION(Name, Base) {{kImmortal, ObjectKind::Class}, #Name, &classes[int(Error::Base)], true},
#include "runtime/libc/exceptions.def"
};

constinit TupleObject noArguments{{kImmortal, ObjectKind::Tuple}, 0};
constinit WholeException noMemory{
    {{kImmortal, ObjectKind::Exception}, &classes[int(Error::MemoryError)].base, &noArguments}};

PyObject* pending;
/// That of the innermost `except` that is running.
PyObject* handled;

/// Consumes `exception`. Null stands for another that is pending already.
int32_t setPending(PyObject* exception) {
  if (exception) hasten_release_object(std::exchange(pending, exception));
  return -1;
}

/// As `setPending`, for a new `raise`, whose context is what is being handled.
int32_t setRaised(PyObject* exception) {
  if (!exception || !handled || exception == handled) return setPending(exception);
  // No chain may lead back to it. Nothing else sets a context, so each chain ends.
  for (PyObject* link = handled; link; link = as<WholeException>(link)->context)
    if (as<WholeException>(link)->context == exception) Py_SETREF(as<WholeException>(link)->context, nullptr);
  Py_SETREF(as<WholeException>(exception)->context, newReference(handled));
  return setPending(exception);
}

bool isSubclass(const ExceptionClass* own, PyObject* cls) {
  return own && (&own->base == cls || isSubclass(own->secondParent, cls) || isSubclass(own->parent, cls));
}

bool derivesFrom(PyObject* exception, PyObject* cls) {
  return isSubclass(as<ExceptionClass>(as<ExceptionObject>(exception)->cls), cls);
}

int32_t raiseWith(PyObject* cls, PyObject* argument) {
  const Ref arguments(argument ? hasten_op_make_tuple(&argument, 1) : nullptr);
  return setRaised(arguments ? hasten_new_exception(cls, arguments) : nullptr);
}

bool isRaisable(PyObject* object) {
  return object->kind == ObjectKind::Exception || object->kind == ObjectKind::Class;
}

PyObject* instanceOf(PyObject* raisable) {
  return raisable->kind == ObjectKind::Class ? hasten_new_bare_exception(raisable, &noArguments.base)
                                             : newReference(raisable);
}

} // namespace

PyObject* classOf(Error error) { return &classes[int(error)].base; }

PyObject* classNamed(std::string_view name) {
  if (name == "IOError" || name == "EnvironmentError") return classOf(Error::OSError);
  ExceptionClass* found = std::ranges::find(classes, name, &ExceptionClass::name);
  return found == std::end(classes) ? nullptr : &found->base;
}

bool isInstance(PyObject* exception, Error error) { return derivesFrom(exception, classOf(error)); }

std::nullptr_t raiseAndFree(Error error, char* message, int size) {
  raiseWith(classOf(error), Ref(PyUnicode_DecodeUTF8(message, size, "surrogatepass")));
  free(message);
  return nullptr;
}

std::nullptr_t raiseShowing(Error error, const char* opening, PyObject* shown, int64_t most) {
  const Ref text(hasten_object_repr(shown));
  if (!text) return nullptr;
  Writer message;
  message.put(opening);
  message.put(Characters(text), 0, std::min(most, PyUnicode_GET_LENGTH(text)));
  return raiseWith(classOf(error), Ref(message.finish())), nullptr;
}

std::nullptr_t raiseNoMemory() {
  Py_SETREF(noMemory.cause, nullptr), Py_SETREF(noMemory.context, nullptr);
  noMemory.suppressesContext = false;
#if HASTEN_BARE
  noMemory.base.trace = {};
#endif
  return setRaised(newReference(&noMemory.base.base)), nullptr;
}

} // namespace hasten::runtime

using namespace hasten::runtime;

bool hasten_error_pending() { return pending; }
bool hasten_is_type_error_pending() {
  return pending && as<ExceptionObject>(pending)->cls == classOf(Error::TypeError);
}

bool hasten_catch_stop_iteration() {
  return isInstance(pending, Error::StopIteration) && (PyErr_Clear(), true);
}

PyObject* hasten_new_bare_exception(PyObject* cls, PyObject* arguments) {
  if (isSubclass(as<ExceptionClass>(cls), classOf(Error::OSError))) arguments = &noArguments.base;
  PyObject* exception = allocate(ObjectKind::Exception, sizeof(WholeException));
  if (exception)
    *as<WholeException>(exception) = {{*exception, cls, as<TupleObject>(newReference(arguments))}};
  return exception;
}

PyObject* hasten_new_exception(PyObject* cls, PyObject* arguments) {
  if (cls == classOf(Error::OSError)) cls = classOfOsError(*as<TupleObject>(arguments));
  Ref exception(hasten_new_bare_exception(cls, arguments));
  return exception && hasten_initialize_exception(exception, arguments) == 0 ? exception.release() : nullptr;
}

int32_t hasten_raise_builtin(PyObject* cls, PyObject* message) {
  return message == Py_None ? hasten_op_raise(cls) : raiseWith(cls, message);
}

int32_t hasten_raise_key_error(PyObject* key) { return raiseWith(classOf(Error::KeyError), key); }

int32_t hasten_op_raise(PyObject* exception) {
  if (!isRaisable(exception)) return raise(Error::TypeError, "exceptions must derive from BaseException"), -1;
  return setRaised(instanceOf(exception));
}

int32_t hasten_op_raise_from(PyObject* exception, PyObject* cause) {
  if (!isRaisable(exception)) return hasten_op_raise(exception);
  if (!isRaisable(cause) && cause != Py_None)
    return raise(Error::TypeError, "exception causes must derive from BaseException"), -1;
  Ref raised(instanceOf(exception)), reason(raised && cause != Py_None ? instanceOf(cause) : nullptr);
  if (!raised || (!reason && cause != Py_None)) return -1;
  as<WholeException>(raised)->suppressesContext = true;
  Py_SETREF(as<WholeException>(raised)->cause, reason.release());
  return setRaised(raised.release());
}

int32_t hasten_op_reraise(PyObject* exception) { return setPending(newReference(exception)); }
PyObject* hasten_op_catch() { return std::exchange(pending, nullptr); }

PyObject* hasten_op_active_exception() {
  return handled ? newReference(handled) : raise(Error::RuntimeError, "No active exception to reraise");
}

PyObject* hasten_op_enter_handler(PyObject* exception) {
  PyObject* previous = std::exchange(handled, newReference(exception));
  return previous ? previous : none();
}

void hasten_op_leave_handler(PyObject* previous) {
  hasten_release_object(std::exchange(handled, previous == Py_None ? nullptr : newReference(previous)));
}

// A token may be a builtin exception that cannot be raised here.
int32_t hasten_op_exception_matches(PyObject* exception, PyObject* given) {
  const bool isTuple = given->kind == ObjectKind::Tuple;
  bool matches = false;
  for (PyObject* cls : isTuple ? std::span(as<TupleObject>(given)->begin(), as<TupleObject>(given)->end())
                               : std::span(&given, 1)) {
    if (cls->kind != ObjectKind::Class && cls->kind != ObjectKind::Token)
      return raise(Error::TypeError,
                   "catching classes that do not inherit from BaseException is not allowed"),
             -1;
    matches |= derivesFrom(exception, cls);
  }
  return matches;
}

int32_t hasten_op_exception_info(PyObject* exception, PyObject** results) {
  results[1] = hasten_new_token();
  if (!results[1]) return -1;
  results[0] = newReference(as<ExceptionObject>(exception)->cls);
  return 0;
}

static PyObject* replacingStop(PyObject* exception, const char* what, const char* cls) {
  raise(Error::RuntimeError, "%s raised %s", what, cls);
  PyObject* replacement = hasten_op_catch();
  if (replacement == &noMemory.base.base) return replacement;
  WholeException& whole = *as<WholeException>(replacement);
  whole.cause = newReference(exception), whole.suppressesContext = true;
  Py_SETREF(whole.context, newReference(exception));
  return replacement;
}

PyObject* hasten_op_generator_exception(PyObject* exception) {
  if (!isInstance(exception, Error::StopIteration)) return newReference(exception);
  return replacingStop(exception, "generator", "StopIteration");
}

PyObject* hasten_coroutine_exception(PyObject* exception, bool isGenerator) {
  const bool stops = isInstance(exception, Error::StopIteration);
  if (!stops && !(isGenerator && isInstance(exception, Error::StopAsyncIteration)))
    return newReference(exception);
  return replacingStop(exception, isGenerator ? "async generator" : "coroutine",
                       stops ? "StopIteration" : "StopAsyncIteration");
}

bool hasten_catch_stop_async_iteration() {
  return isInstance(pending, Error::StopAsyncIteration) && (PyErr_Clear(), true);
}

PyObject* hasten::runtime::exchangeHandled(PyObject* exception) { return std::exchange(handled, exception); }
