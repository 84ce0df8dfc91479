#include "runtime/plugins.h"

#include "runtime/cpython/stand_in.h"
#include "runtime/numpy/api.h"

#include <cfenv>

using namespace hasten;

double hasten_run_ufunc_loop(PyObject* object, int64_t index, double a, double b, double c, double d) {
  constexpr int kMostInputs = 4, kEvents = FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID;
  const auto* ufunc = runtime::as<numpy::UfuncObject>(object);
  const char* types = ufunc->types + index * ufunc->argumentCount;
  union {
    double real;
    long whole;
  } numbers[kMostInputs + 1] = {{a}, {b}, {c}, {d}};
  char* addresses[kMostInputs + 1];
  for (int i = 0; i <= kMostInputs; ++i) addresses[i] = reinterpret_cast<char*>(&numbers[i]);
  for (int i = 0; i < ufunc->inputCount; ++i)
    if (types[i] != numpy::kFloat64) numbers[i].whole = static_cast<long>(numbers[i].real);
  // The loop would take an earlier event for its own.
  if (std::fetestexcept(kEvents) != 0) std::feclearexcept(kEvents);
  static constexpr Py_ssize_t kOne = 1, kSteps[kMostInputs + 1] = {};
  const runtime::StandIn caller;
  ufunc->functions[index](addresses, &kOne, kSteps, ufunc->data ? ufunc->data[index] : nullptr);
  return PyErr_Occurred() ? -1 : numbers[ufunc->inputCount].real;
}

double hasten_object_to_double(PyObject* number) {
  const runtime::StandIn caller;
  return PyFloat_AsDouble(number);
}
