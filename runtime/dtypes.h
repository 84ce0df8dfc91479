// What the compiler and the runtime both know of NumPy: its names, and the dtypes that native code holds.
#pragma once

#include <cstdint>
#include <string_view>

namespace hasten::numpy {

/// True for "numpy", and for a dotted name under it.
constexpr bool owns(std::string_view name) { return name == "numpy" || name.starts_with("numpy."); }

/// An array of more stays an object.
constexpr int kMostDimensions = 16;

struct Dtype {
  std::string_view name;
  /// As in `dtype.num`, `dtype.kind` and `dtype.itemsize` on a 64-bit Linux.
  int number;
  char kind;
  int size;
};

/// Within a kind, the narrowest comes first.
constexpr Dtype kDtypes[] = {{"bool", 0, 'b', 1},       {"int8", 1, 'i', 1},        {"uint8", 2, 'u', 1},
                             {"int16", 3, 'i', 2},      {"uint16", 4, 'u', 2},      {"int32", 5, 'i', 4},
                             {"uint32", 6, 'u', 4},     {"int64", 7, 'i', 8},       {"uint64", 8, 'u', 8},
                             {"float16", 23, 'f', 2},   {"float32", 11, 'f', 4},    {"float64", 12, 'f', 8},
                             {"complex64", 14, 'c', 8}, {"complex128", 15, 'c', 16}};

/// Null if there is none.
constexpr const Dtype* dtypeNamed(std::string_view name) {
  for (const Dtype& dtype : kDtypes)
    if (dtype.name == name) return &dtype;
  return nullptr;
}

constexpr int kBool = 0, kInt64 = 7, kUInt64 = 8, kFloat32 = 11, kFloat64 = 12, kComplex64 = 14,
              kComplex128 = 15, kFloat16 = 23;

constexpr int64_t itemSize(int64_t number) {
  for (const Dtype& dtype : kDtypes)
    if (dtype.number == number) return dtype.size;
  return 0;
}

/// How far apart hasten_numpy_apply_to_lanes has its operands. Some of NumPy's loops take a slower way, with
/// other bits, if they are near one another.
constexpr int kLaneRowBytes = 256;

} // namespace hasten::numpy
