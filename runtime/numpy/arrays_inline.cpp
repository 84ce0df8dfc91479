// The fields of an ndarray, and the conversions of numbers that the prelude cannot express.
#include "runtime/numpy/api.h"

#include <bit>

int64_t hasten_array_data(PyObject* array) {
  return reinterpret_cast<int64_t>(hasten::numpy::as<hasten::numpy::ArrayObject>(array)->data);
}

int64_t hasten_array_extent(PyObject* array, int64_t axis) {
  return hasten::numpy::as<hasten::numpy::ArrayObject>(array)->shape[axis];
}

int64_t hasten_array_stride(PyObject* array, int64_t axis, int64_t itemSize) {
  return hasten::numpy::as<hasten::numpy::ArrayObject>(array)->strides[axis] / itemSize;
}

bool hasten_array_is_writable(PyObject* array) {
  return hasten::numpy::as<hasten::numpy::ArrayObject>(array)->flags & hasten::numpy::ArrayObject::kWritable;
}

double hasten_int_to_single(int64_t bits, bool isUnsigned) {
  return isUnsigned ? static_cast<float>(static_cast<uint64_t>(bits)) : static_cast<float>(bits);
}

// A half has 5 bits of exponent and 10 of fraction. Moved to a double's places, they read 2**1008 too small.
double hasten_half_to_float(int64_t bits) {
  const uint64_t sign = static_cast<uint64_t>(bits & 0x8000) << 48;
  const uint64_t rest = static_cast<uint64_t>(bits & 0x7fff) << 42;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<double>(sign | rest | 0x7ffULL << 52);
  return std::bit_cast<double>(sign | rest) * 0x1p1008;
}

int64_t hasten_float_to_half(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto sign = static_cast<int64_t>(bits >> 48 & 0x8000);
  const uint64_t rest = bits << 1 >> 1;
  const auto size = std::bit_cast<double>(rest);
  if (rest > 0x7ffULL << 52) return sign | 0x7e00 | static_cast<int64_t>(rest >> 42 & 0x3ff);
  if (rest >= std::bit_cast<uint64_t>(65520.0)) return sign | 0x7c00;
  // In this sum the last bit is worth 2**-24, as a subnormal half's is.
  if (size < 0x1p-14) return sign | (std::bit_cast<int64_t>(size + 0x1p28) & 0x7ff);
  const uint64_t rounded = rest + (1ULL << 41) - 1 + (rest >> 42 & 1);
  return sign | static_cast<int64_t>((rounded >> 42) - (1008 << 10));
}
