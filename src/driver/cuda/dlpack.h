// The structs of DLPack 1, in which libraries lend each other tensors. tests/gpu/declarations.cpp compares
// them with dlpack.h.
#pragma once

#include <cstdint>

namespace hasten::dlpack {

enum class Place : int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };
enum class Kind : uint8_t { Int = 0, Unsigned = 1, Float = 2, Bool = 6 };

constexpr uint32_t kMajorVersion = 1;
constexpr uint64_t kReadOnly = 1, kCopied = 2;

/// An unversioned capsule starts with one.
struct Tensor {
  void* data;
  Place place;
  int32_t ordinal;
  int32_t axes;
  Kind kind;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  /// In elements. Null for C's order.
  int64_t* strides;
  uint64_t byteOffset;
};

struct Versioned {
  uint32_t major, minor;
  void* manager;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};

} // namespace hasten::dlpack
