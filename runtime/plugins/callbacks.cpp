#include "runtime/plugins/callbacks.h"

#include "runtime/core/host.h"
#include "runtime/cpython/stand_in.h"
#include "runtime/cpython/trail.h"
#include "runtime/numpy/api.h"

#include <cstring>
#include <utility>

namespace hasten::plugin {
namespace {

using runtime::Ref;

/// The objects are owned until the call takes them.
struct Exchange {
  PyObject* runner;
  PyObject* arguments;
  PyObject* results;
  bool givesFloat;
  int64_t site;
  Callback* current;
};
constinit thread_local Exchange exchange{};

// Every ABI that Hasten runs on passes these in registers, so one function serves any such signature.
template <typename Result>
Result trampoline(int64_t i0, int64_t i1, int64_t i2, int64_t i3, int64_t i4, int64_t i5, double f0,
                  double f1, double f2, double f3) {
  Callback* call = exchange.current;
  if (!call || call->exception) return 0;
  const int64_t ints[] = {i0, i1, i2, i3, i4, i5};
  const double floats[] = {f0, f1, f2, f3};
  std::memcpy(call->ints, ints, sizeof ints);
  std::memcpy(call->floats, floats, sizeof floats);
  const int32_t status = call->share(call->thread, call->depth, call->arguments);
  runtime::host::holdGil();
  if (status < 0) {
    runtime::settleTrail();
    call->exception = runtime::takeException();
    return 0;
  }
  if constexpr (std::is_same_v<Result, double>) return call->floatResult;
  return static_cast<Result>(call->intResult);
}

PyObject* raiseAgain(PyObject* exception, PyObject*, PyObject*) {
  runtime::restoreException(Py_NewRef(exception));
  return nullptr;
}

/// The callback may have kept the last one, or changed its shape.
bool isReusable(PyObject* object, int64_t count) {
  if (!object || Py_REFCNT(object) != 1 || !hasten_is_array(object, numpy::kFloat64, 1)) return false;
  const auto* array = runtime::as<numpy::ArrayObject>(object);
  return array->shape[0] == count && array->strides[0] == sizeof(double) &&
         (array->flags & numpy::ArrayObject::kWritable);
}

} // namespace

bool isCallbackPending() { return exchange.runner; }

int32_t runWithCallback(HastenThread* thread, int64_t depth, HastenShare share, void* arguments) {
  runtime::host::holdGil();
  const Ref runner(std::exchange(exchange.runner, nullptr));
  const Ref given(std::exchange(exchange.arguments, nullptr));
  const Ref results(std::exchange(exchange.results, nullptr));
  const runtime::StandIn caller(exchange.site);
  const Ref address(Py_BuildValue("(K)", exchange.givesFloat
                                             ? reinterpret_cast<unsigned long long>(&trampoline<double>)
                                             : reinterpret_cast<unsigned long long>(&trampoline<int64_t>)));
  const Ref all(address ? PySequence_Concat(address, given) : nullptr);
  if (!all) return -1;

  Callback call{.thread = thread, .depth = depth + 1, .share = share, .arguments = arguments};
  Callback* outer = std::exchange(exchange.current, &call);
  const Ref outcome(PyObject_Call(runner, all, nullptr));
  exchange.current = outer;
  const Ref array(call.array), exception(call.exception);
  if (!exception)
    return outcome && PyList_Append(results, outcome) == 0 ? PyList_Append(results, Py_None) : -1;
  PyErr_Clear();
  static PyMethodDef method = {"raise_again", _PyCFunction_CAST(raiseAgain), METH_VARARGS | METH_KEYWORDS,
                               nullptr};
  const Ref raiser(PyCFunction_New(&method, exception));
  return raiser && PyList_Append(results, Py_None) == 0 ? PyList_Append(results, raiser) : -1;
}

} // namespace hasten::plugin

using namespace hasten;

int32_t hasten_begin_callback(PyObject* runner, PyObject* arguments, bool givesFloat, PyObject* results) {
  plugin::exchange.results = Py_NewRef(results);
  plugin::exchange.runner = Py_NewRef(runner);
  plugin::exchange.arguments = Py_NewRef(arguments);
  plugin::exchange.givesFloat = givesFloat;
  plugin::exchange.site = hasten_site;
  return 0;
}

int64_t hasten_current_callback() { return reinterpret_cast<int64_t>(plugin::exchange.current); }

PyObject* hasten_callback_array(int64_t call, int64_t address, int64_t count) {
  PyObject*& array = reinterpret_cast<plugin::Callback*>(call)->array;
  if (!plugin::isReusable(array, count)) {
    const Py_ssize_t shape[] = {count};
    Py_XSETREF(array, numpy::newArray(numpy::kFloat64, 1, shape));
    if (!array) return nullptr;
  }
  std::memcpy(runtime::as<numpy::ArrayObject>(array)->data, reinterpret_cast<const void*>(address),
              count * sizeof(double));
  return Py_NewRef(array);
}
