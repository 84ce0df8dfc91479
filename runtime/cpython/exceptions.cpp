// Raising and handling exceptions, `except*`, and `with`.
#include "runtime/cpython/bytecode.h"
#include "runtime/cpython/coroutines.h"
#include "runtime/cpython/trail.h"

#include <utility>

using namespace hasten::runtime;

namespace {

/// An instance of a plain class with one argument, None, that nothing else refers to. It may be null,
/// and without the GIL it always is.
PyBaseExceptionObject* spare;

/// True for a builtin class whose instances differ from BaseException's only in their type.
bool isPlainClass(PyTypeObject* type) {
  const auto* base = as<PyTypeObject>(PyExc_BaseException);
  return !PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) && type->tp_basicsize == base->tp_basicsize &&
         type->tp_new == base->tp_new && type->tp_init == base->tp_init &&
         type->tp_dealloc == base->tp_dealloc;
}

PyObject* reuseSpare(PyObject* cls, PyObject* argument) {
  auto* exception = reinterpret_cast<PyObject*>(spare);
  Py_SET_TYPE(exception, as<PyTypeObject>(cls));
  Py_SETREF(as<PyTupleObject>(spare->args)->ob_item[0], Py_NewRef(argument));
  forgetHash(as<PyTupleObject>(spare->args));
  // The collector stops watching a tuple that holds no container.
  if (PyType_IS_GC(Py_TYPE(argument)) && !PyObject_GC_IsTracked(spare->args)) PyObject_GC_Track(spare->args);
  spare = nullptr;
  return exception;
}

/// The instance that the operand of `raise` stands for.
PyObject* instantiate(PyObject* operand) {
  if (PyExceptionInstance_Check(operand)) return Py_NewRef(operand);
  if (!PyExceptionClass_Check(operand))
    return PyErr_Format(PyExc_TypeError, "exceptions must derive from BaseException");
  Ref instance(PyObject_CallNoArgs(operand));
  if (!instance || PyExceptionInstance_Check(instance.get())) return instance.release();
  return PyErr_Format(PyExc_TypeError, "calling %R should have returned an instance of BaseException, not %R",
                      operand, Py_TYPE(instance.get()));
}

bool isCatchable(PyObject* classes) {
  if (!PyTuple_Check(classes)) return PyExceptionClass_Check(classes);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(classes); ++i)
    if (!PyExceptionClass_Check(PyTuple_GET_ITEM(classes, i))) return false;
  return true;
}

/// Its value is the argument of LOAD_SPECIAL.
enum class ContextMethod : uint8_t { Enter, Exit, AsyncEnter, AsyncExit };

PyObject* missingContextMethod(PyObject* manager, ContextMethod which) {
#if HASTEN_PYTHON_314
  const _Py_SpecialMethod& special = _Py_SpecialMethods[int(which)];
  return PyErr_Format(PyExc_TypeError,
                      _PyEval_SpecialMethodCanSuggest(manager, int(which)) ? special.error_suggestion
                                                                           : special.error,
                      manager);
#else
  constexpr const char* kMissed[] = {"", " (missed __exit__ method)", "", " (missed __aexit__ method)"};
  return PyErr_Format(PyExc_TypeError, "'%.200s' object does not support the %scontext manager protocol%s",
                      Py_TYPE(manager)->tp_name, which >= ContextMethod::AsyncEnter ? "asynchronous " : "",
                      kMissed[int(which)]);
#endif
}

/// Special methods are looked up on the type alone.
PyObject* bindContextMethod(PyObject* manager, ContextMethod which) {
  static Name names[] = {Name("__enter__"), Name("__exit__"), Name("__aenter__"), Name("__aexit__")};
  PyTypeObject* type = Py_TYPE(manager);
  Ref method(classAttribute(type, names[int(which)]));
  if (!method) return missingContextMethod(manager, which);
  const descrgetfunc bind = Py_TYPE(method.get())->tp_descr_get;
  return bind ? bind(method, manager, reinterpret_cast<PyObject*>(type)) : method.release();
}

} // namespace

PyObject* hasten::runtime::causedBy(PyObject* cause, PyObject* cls, PyObject* message) {
  PyObject* error = message ? PyObject_CallOneArg(cls, message) : nullptr;
  if (!error) return nullptr;
  PyException_SetCause(error, Py_NewRef(cause));
  PyException_SetContext(error, Py_NewRef(cause));
  return error;
}

void hasten::runtime::discardException(PyObject* object) {
  auto* exception = as<PyBaseExceptionObject>(object);
  PyObject* arguments = exception->args;
  const bool isBare = !exception->dict && !exception->notes && !exception->traceback && !exception->context &&
                      !exception->cause && !exception->suppress_context;
  if (kFreeThreaded || spare || !isBare || !isPlainClass(Py_TYPE(object)) || !PyTuple_CheckExact(arguments) ||
      PyTuple_GET_SIZE(arguments) != 1 || Py_REFCNT(arguments) != 1)
    return hasten_release_object(object);
  spare = exception;
  hasten_release_object(std::exchange(as<PyTupleObject>(arguments)->ob_item[0], Py_NewRef(Py_None)));
}

bool hasten_error_pending() { return PyErr_Occurred(); }

int32_t hasten_raise_builtin(PyObject* cls, PyObject* message) {
  // In a tuple, since another tuple would be taken for several arguments, and an exception for the one to
  // raise.
  if (message == Py_None)
    PyErr_SetNone(cls);
  else if (spare && isPlainClass(as<PyTypeObject>(cls)))
    PyErr_SetObject(cls, Ref(reuseSpare(cls, message)));
  else if (const Ref arguments(PyTuple_Pack(1, message)); arguments)
    PyErr_SetObject(cls, arguments);
  return -1;
}

bool hasten_is_type_error_pending() { return PyErr_Occurred() == PyExc_TypeError; }

bool hasten_catch_stop_iteration() {
  if (!PyErr_ExceptionMatches(PyExc_StopIteration)) return false;
  PyErr_Clear();
  settleTrail();
  return true;
}

int32_t hasten_op_raise(PyObject* exception) {
  if (const Ref instance(instantiate(exception)); instance)
    PyErr_SetObject(PyExceptionClass_Check(exception) ? exception : PyExceptionInstance_Class(exception),
                    instance);
  return -1;
}

int32_t hasten_op_raise_from(PyObject* exception, PyObject* cause) {
  // Patch releases differ in how they check a cause.
  static PyObject* raiseFrom;
  interpret(raiseFrom, {{RAISE_VARARGS, 2}}, {exception, cause});
  return -1;
}

int32_t hasten_op_reraise(PyObject* exception) {
  restoreException(Py_NewRef(exception));
  return -1;
}

PyObject* hasten_op_active_exception() {
  PyObject* exception = PyErr_GetHandledException();
  return exception ? exception : PyErr_Format(PyExc_RuntimeError, "No active exception to reraise");
}

PyObject* hasten_op_catch() { return takeException(); }

PyObject* hasten_op_enter_handler(PyObject* exception) {
  PyObject*& handled = PyThreadState_Get()->exc_info->exc_value;
  PyObject* previous = handled ? handled : Py_NewRef(Py_None);
  handled = Py_NewRef(exception);
  return previous;
}

void hasten_op_leave_handler(PyObject* previous) {
  PyObject*& handled = PyThreadState_Get()->exc_info->exc_value;
  hasten_release_object(std::exchange(handled, Py_XNewRef(nullIfNone(previous))));
}

int32_t hasten_op_exception_matches(PyObject* exception, PyObject* classes) {
  if (!isCatchable(classes))
    return fail(PyExc_TypeError, "catching classes that do not inherit from BaseException is not allowed");
  return PyErr_GivenExceptionMatches(exception, classes);
}

int32_t hasten_op_exception_info(PyObject* exception, PyObject** results) {
  PyObject* traceback = PyException_GetTraceback(exception);
  results[0] = Py_NewRef(PyExceptionInstance_Class(exception));
  results[1] = traceback ? traceback : Py_NewRef(Py_None);
  return 0;
}

PyObject* hasten_op_generator_exception(PyObject* exception) {
  if (!PyErr_GivenExceptionMatches(exception, PyExc_StopIteration)) return Py_NewRef(exception);
  return causedBy(exception, PyExc_RuntimeError, Ref(PyUnicode_FromString("generator raised StopIteration")));
}

PyObject* hasten_coroutine_exception(PyObject* exception, bool isGenerator) {
  const bool stops = PyErr_GivenExceptionMatches(exception, PyExc_StopIteration);
  if (!stops && !(isGenerator && PyErr_GivenExceptionMatches(exception, PyExc_StopAsyncIteration)))
    return Py_NewRef(exception);
  const Ref message(PyUnicode_FromFormat("%s raised %s", isGenerator ? "async generator" : "coroutine",
                                         stops ? "StopIteration" : "StopAsyncIteration"));
  return causedBy(exception, PyExc_RuntimeError, message);
}

bool hasten_catch_stop_async_iteration() {
  return PyErr_ExceptionMatches(PyExc_StopAsyncIteration) && (PyErr_Clear(), settleTrail(), true);
}

PyObject* hasten_context_method(PyObject* manager, int64_t which) {
  return bindContextMethod(manager, static_cast<ContextMethod>(which));
}

int32_t hasten_op_split_group(PyObject* exception, PyObject* classes, PyObject** results) {
  static PyObject* split;
  const Ref restAndMatch(interpret(split, {{CHECK_EG_MATCH}, {BUILD_TUPLE, 2}}, {exception, classes}));
  if (!restAndMatch) return -1;
  results[0] = hasten_tuple_item(restAndMatch, 1);
  results[1] = hasten_tuple_item(restAndMatch, 0);
  // Some releases give the group that wraps a lone exception a traceback.
  if (results[0] != Py_None) hideCode(results[0], PyFunction_GET_CODE(split));
  return 0;
}

PyObject* hasten_op_merge_group(PyObject* original, PyObject* raised) {
  static PyObject* merge;
  return interpret(merge, {kMergeGroup}, {original, raised});
}

int32_t hasten_op_context_methods(PyObject* manager, PyObject** results) {
  const ContextMethod first = HASTEN_PYTHON_314 ? ContextMethod::Exit : ContextMethod::Enter;
  const ContextMethod second = HASTEN_PYTHON_314 ? ContextMethod::Enter : ContextMethod::Exit;
  Ref bound(bindContextMethod(manager, first));
  if (!bound || !(results[int(second)] = bindContextMethod(manager, second))) return -1;
  results[int(first)] = bound.release();
  return 0;
}
