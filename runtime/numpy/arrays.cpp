// Between an ndarray and the parts in which native code holds it.
#include "runtime/numpy/api.h"

#include <bit>

using namespace hasten::numpy;
using namespace hasten::runtime;

namespace {

HASTEN_PER_THREAD Axes noted;

/// As ir::Range::length. Only a broadcast view can have more.
constexpr Py_ssize_t kLongestAxis = (Py_ssize_t{1} << 48) - 1;

bool isExactArray(PyObject* object) {
  if (!arrayType() && std::string_view(Py_TYPE(object)->tp_name) == "numpy.ndarray" && !load()) PyErr_Clear();
  return Py_TYPE(object) == arrayType();
}

bool hasDenseRows(const ArrayObject& array) {
  for (int axis = 0; axis < array.rank; ++axis)
    if (array.shape[axis] == 0) return true;
  return array.shape[array.rank - 1] == 1 || array.strides[array.rank - 1] == array.descriptor->size;
}

} // namespace

void hasten::numpy::takeNotedAxes(Axes& axes, int64_t rank, int64_t dtype) {
  axes.rank = static_cast<int>(rank);
  const int64_t size = itemSize(dtype);
  for (int axis = 0; axis < rank; ++axis) {
    axes.shape[axis] = noted.shape[axis];
    axes.strides[axis] = noted.strides[axis] * size;
  }
}

bool hasten_is_array(PyObject* object, int64_t dtype, int64_t rank) {
  if (!isExactArray(object)) return false;
  const ArrayObject& array = *as<ArrayObject>(object);
  const Descriptor& descriptor = *array.descriptor;
  constexpr char kSwapped = std::endian::native == std::endian::little ? '>' : '<';
  if (array.rank != rank || descriptor.number != dtype || descriptor.byteOrder == kSwapped ||
      descriptor.metadata ||
      (array.flags & (ArrayObject::kAligned | ArrayObject::kWarnsOnWrite)) != ArrayObject::kAligned)
    return false;
  for (int axis = 0; axis < rank; ++axis)
    if (array.shape[axis] > kLongestAxis ||
        (array.shape[axis] > 1 && (array.strides[axis] & (descriptor.size - 1))))
      return false;
  return true;
}

int32_t hasten_require_array(PyObject* object, int64_t dtype, int64_t rank, bool isDense) {
  if (hasten_is_array(object, dtype, rank) && (!isDense || hasDenseRows(*as<ArrayObject>(object)))) return 0;
  if (!load()) return -1;
  return fail(PyExc_SystemError, "hasten: expected NumPy to give %d dimensions of %S, not %R",
              static_cast<int>(rank), descriptorOf(dtype), object);
}

void hasten_note_axis(int64_t axis, int64_t extent, int64_t stride) {
  noted.shape[axis] = extent;
  noted.strides[axis] = stride;
}

PyObject* hasten_make_view(PyObject* owner, int64_t dtype, int64_t rank, int64_t data, bool isWritable) {
  Axes axes;
  takeNotedAxes(axes, rank, dtype);
  return newView(owner, dtype, axes, reinterpret_cast<char*>(data), isWritable);
}

int32_t hasten_raise_axis_index(int64_t index, int64_t extent, int64_t axis) {
  return fail(PyExc_IndexError, "index %zd is out of bounds for axis %zd with size %zd", index, axis, extent);
}
