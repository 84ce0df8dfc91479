// Calling arbitrary objects, and making and reading function objects.
#include "runtime/cpython/stand_in.h"

using namespace hasten::runtime;

namespace {

/// Raises a TypeError whose format starts with %U for the callable, as in "f() got ...".
template <typename Detail>
int32_t failCall(PyObject* callable, const char* format, Detail detail) {
  PyErr_Clear();
  const Ref description(_PyObject_FunctionStr(callable));
  return description ? fail(PyExc_TypeError, format, description.get(), detail) : -1;
}

PyObject* missingDefault(PyObject* function) {
  failCall(function, "%U has lost %s since it was compiled", "a default argument");
  return nullptr;
}

} // namespace

PyObject* hasten_op_call(PyObject* callable, PyObject* self, PyObject* keywordNames,
                         PyObject* const* arguments, int64_t count) {
  const StandIn caller;
  if (count == 0)
    return self == Py_None ? PyObject_CallNoArgs(callable) : PyObject_Vectorcall(callable, &self, 1, nullptr);
  keywordNames = nullIfNone(keywordNames);
  const size_t positional = count - (keywordNames ? PyTuple_GET_SIZE(keywordNames) : 0);
  if (self == Py_None)
    return PyObject_Vectorcall(callable, arguments, positional | PY_VECTORCALL_ARGUMENTS_OFFSET,
                               keywordNames);
  PyObject** withSelf = const_cast<PyObject**>(arguments) - 1;
  *withSelf = self;
  return PyObject_Vectorcall(callable, withSelf, positional + 1, keywordNames);
}

PyObject* hasten_op_call_unpacked(PyObject* callable, PyObject* arguments, PyObject* keywords) {
  const StandIn caller;
  if (lacksIteration(arguments)) {
    if (HASTEN_PYTHON_315)
      fail(PyExc_TypeError, "Value after * must be an iterable, not %.200s", Py_TYPE(arguments)->tp_name);
    else
      failCall(callable, "%U argument after * must be an iterable, not %.200s", Py_TYPE(arguments)->tp_name);
    return nullptr;
  }
  const Ref tuple(PySequence_Tuple(arguments));
  return tuple ? PyObject_Call(callable, tuple, nullIfNone(keywords)) : nullptr;
}

int32_t hasten_op_merge_keywords(PyObject* keywords, PyObject* mapping, PyObject* callable) {
#if HASTEN_PYTHON_315
  PyObject* repeated = nullptr;
  if (_PyDict_MergeUniq(keywords, mapping, &repeated) == 0) return 0;
  _PyEval_FormatKwargsError(PyThreadState_Get(), callable, mapping, Ref(repeated));
  return -1;
#else
  constexpr int kRefuseDuplicates = 2;
  if (_PyDict_MergeEx(keywords, mapping, kRefuseDuplicates) == 0) return 0;
  if (PyErr_ExceptionMatches(PyExc_AttributeError))
    return failCall(callable, "%U argument after ** must be a mapping, not %.200s",
                    Py_TYPE(mapping)->tp_name);
  if (!PyErr_ExceptionMatches(PyExc_KeyError)) return -1;
  PyObject* details = pendingKeyErrorArguments();
  if (!details || !PyTuple_Check(details) || PyTuple_GET_SIZE(details) != 1) return -1;
  const Ref key(Py_NewRef(PyTuple_GET_ITEM(details, 0)));
  return failCall(callable, "%U got multiple values for keyword argument '%S'", key.get());
#endif
}

PyObject* hasten_op_make_function(PyObject* code, PyObject* globals, PyObject* defaults,
                                  PyObject* keywordDefaults, PyObject* annotations, PyObject* const* cells,
                                  int64_t count) {
  Ref object(PyFunction_New(code, globals));
  if (!object) return nullptr;
  auto* function = as<PyFunctionObject>(object);
  if (count > 0 && !(function->func_closure = hasten_op_make_tuple(cells, count))) return nullptr;
  function->func_defaults = Py_XNewRef(nullIfNone(defaults));
  function->func_kwdefaults = Py_XNewRef(nullIfNone(keywordDefaults));
  if (annotations != Py_None && !setAnnotations(function, annotations)) return nullptr;
  setFunctionVersion(function);
  return object.release();
}

PyObject* hasten_closure_cell(PyObject* function, int64_t index) {
  return Py_NewRef(PyTuple_GET_ITEM(PyFunction_GET_CLOSURE(function), index));
}

PyObject* hasten_function_default(PyObject* function, int64_t indexFromEnd) {
  PyObject* defaults = PyFunction_GET_DEFAULTS(function);
  if (!defaults || indexFromEnd >= PyTuple_GET_SIZE(defaults)) return missingDefault(function);
  return Py_NewRef(PyTuple_GET_ITEM(defaults, PyTuple_GET_SIZE(defaults) - 1 - indexFromEnd));
}

PyObject* hasten_function_keyword_default(PyObject* function, PyObject* name) {
  PyObject* defaults = PyFunction_GET_KW_DEFAULTS(function);
  if (PyObject* value = defaults ? dictItem(defaults, name) : nullptr) return value;
  return PyErr_Occurred() ? nullptr : missingDefault(function);
}
