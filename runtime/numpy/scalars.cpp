// NumPy's scalars as objects, and the operations on them that only NumPy can do or report.
#include "runtime/numpy/api.h"

#include "runtime/core/host.h"
#include "runtime/cpython/library_members.h"
#include "runtime/cpython/stand_in.h"

#include <bit>
#include <cmath>

using namespace hasten::numpy;
using namespace hasten::runtime;

namespace {

char* numberIn(PyObject* scalar) { return reinterpret_cast<char*>(scalar + 1); }

/// `type` is as for hasten_numpy_warn. An int may have been rounded, which changes no warning.
PyObject* boxOperand(double value, int64_t type) {
  if (type <= 0) return type == 0 ? PyFloat_FromDouble(value) : PyLong_FromDouble(value);
  if (type - 1 > kUInt64) return hasten_box_numpy_float(type - 1, value, 0);
  constexpr double kBelowLargest = 0x1p63 - 1024;
  return hasten_box_numpy_int(type - 1, static_cast<int64_t>(value < kBelowLargest ? value : kBelowLargest));
}

PyObject* repeat(PyObject* name, double a, int64_t typeOfA, double b, int64_t typeOfB) {
  const Ref left(boxOperand(a, typeOfA));
  const Ref right(left ? boxOperand(b, typeOfB) : nullptr);
  if (!right) return nullptr;
  switch (hasten::library::textOf(name)[0]) {
  case '+': return PyNumber_Add(left, right);
  case '-': return PyNumber_Subtract(left, right);
  case '*': return PyNumber_Multiply(left, right);
  case '/': return PyNumber_TrueDivide(left, right);
  default: break;
  }
  const Ref ufunc(findUfunc(name));
  const Ref inputCount(ufunc ? PyObject_GetAttrString(ufunc, "nin") : nullptr);
  if (!inputCount) return nullptr;
  PyObject* arguments[] = {left, right};
  return PyObject_Vectorcall(ufunc, arguments, PyLong_AsLong(inputCount), nullptr);
}

template <typename Float>
using LaneRow = Float[kLaneRowBytes / sizeof(Float)];

template <typename Float>
void applyToLanes(PyObject* name, int64_t dtype, int64_t count, LaneRow<Float>* rows) {
  const auto row = [&](int index) { return reinterpret_cast<char*>(rows[index]); };
  if (const Loop loop = findLoop(name, dtype, dtype))
    return loop(count, row(0), sizeof(Float), row(1), sizeof(Float), row(2), sizeof(Float));
  host::holdGil();
  for (int i = 0; i < count; ++i) {
    const Ref result(repeat(name, rows[0][i], dtype + 1, rows[1][i], dtype + 1));
    // A NaN makes the caller repeat it, and so raise the error.
    rows[2][i] = static_cast<Float>(result ? PyFloat_AsDouble(result) : (PyErr_Clear(), NAN));
  }
}

template <typename Float>
double applyToPair(PyObject* name, int64_t dtype, double a, double b) {
  LaneRow<Float> rows[3];
  rows[0][0] = static_cast<Float>(a), rows[1][0] = static_cast<Float>(b);
  applyToLanes<Float>(name, dtype, 1, rows);
  return rows[2][0];
}

} // namespace

PyObject* hasten_box_numpy_int(int64_t dtype, int64_t bits) {
  static_assert(std::endian::native == std::endian::little, "the low bytes have to come first");
  if (dtype == kBool) bits = bits != 0;
  return newScalar(dtype, &bits);
}

PyObject* hasten_box_numpy_float(int64_t dtype, double real, double imaginary) {
  if (dtype == kFloat16) return hasten_box_numpy_int(dtype, hasten_float_to_half(real));
  double doubles[] = {real, imaginary};
  if (dtype == kFloat64 || dtype == kComplex128) return newScalar(dtype, doubles);
  float singles[] = {static_cast<float>(real), static_cast<float>(imaginary)};
  return newScalar(dtype, singles);
}

bool hasten_is_numpy_scalar(PyObject* object, int64_t dtype) {
  if (!arrayType() && (!owns(Py_TYPE(object)->tp_name) || !load())) return PyErr_Clear(), false;
  return Py_TYPE(object) == descriptorOf(dtype)->scalarType;
}

int64_t hasten_numpy_scalar_data(PyObject* object, int64_t dtype) {
  if (hasten_is_numpy_scalar(object, dtype)) return reinterpret_cast<int64_t>(numberIn(object));
  if (!load()) return -1;
  return fail(PyExc_SystemError, "hasten: expected NumPy to give a %S, not %R", descriptorOf(dtype), object);
}

double hasten_numpy_apply(PyObject* name, int64_t dtype, double a, double b) {
  return dtype == kFloat64 ? applyToPair<double>(name, dtype, a, b) : applyToPair<float>(name, dtype, a, b);
}

void hasten_numpy_apply_to_lanes(PyObject* name, int64_t dtype, int64_t count, char* rows) {
  if (dtype == kFloat64)
    return applyToLanes<double>(name, dtype, count, reinterpret_cast<LaneRow<double>*>(rows));
  applyToLanes<float>(name, dtype, count, reinterpret_cast<LaneRow<float>*>(rows));
}

int32_t hasten_numpy_warn(double result, double a, double b, PyObject* name, int64_t typeOfA,
                          int64_t typeOfB) {
  if (std::isfinite(result) || std::isnan(a) || std::isnan(b)) return 0;
  if (std::isinf(result) && (std::isinf(a) || std::isinf(b))) return 0;
  const bool isOperator = PyUnicode_GET_LENGTH(name) == 1;
  if (isOperator && typeOfA <= 0 && typeOfB <= 0) return 0;
  const StandIn caller;
  return Ref(repeat(name, a, typeOfA, b, typeOfB)) ? 0 : -1;
}
