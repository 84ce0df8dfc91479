#include "runtime/numpy/api.h"

#include "runtime/services.h"

#include <algorithm>

namespace hasten::services {

bool describeArray(PyObject* object, ArrayFacts& facts) {
  if (Py_TYPE(object) != numpy::arrayType()) {
    if (numpy::arrayType() || std::string_view(Py_TYPE(object)->tp_name) != "numpy.ndarray") return false;
    return numpy::load() ? describeArray(object, facts) : (PyErr_Clear(), false);
  }
  const auto* array = numpy::as<numpy::ArrayObject>(object);
  facts = {array->data, array->rank, array->descriptor->number, array->shape, array->strides};
  const char order = array->descriptor->byteOrder;
  return (array->flags & numpy::ArrayObject::kAligned) != 0 && (order == '=' || order == '|');
}

PyObject* newArrayOver(const ArrayFacts& facts) {
  numpy::Axes axes{facts.rank};
  std::copy_n(facts.shape, facts.rank, axes.shape);
  std::copy_n(facts.strides, facts.rank, axes.strides);
  return numpy::newView(Py_None, facts.dtype, axes, facts.data, true);
}

PyObject* newFloatArray(int rank, const intptr_t* shape, bool isFortran) {
  return numpy::newArray(numpy::kFloat64, rank, shape, isFortran);
}

UfuncLoop floatLoopOf(PyObject* ufunc) {
  const numpy::Loop loop = numpy::loopOf(ufunc, numpy::kFloat64, numpy::kFloat64);
  return {loop.function, loop.data, loop.inputCount};
}

} // namespace hasten::services
