// One launch's sizes and arguments, as the forms and words of backend/gpu/forms.h.
#pragma once

#include "driver/cuda/arrays.h"
#include "driver/cuda/mirror.h"

#include <array>

namespace hasten::cuda {

/// The memory that an argument reaches.
struct Span {
  enum class Place : uint8_t { Host, Device, Mirror };

  Place place = Place::Host;
  /// Addresses in that place. A mirror's start at 0.
  uint64_t begin = 0, end = 0;
  size_t argument = 0;
  /// The word that holds an address in it.
  size_t word = 0;
  bool isReadOnly = false;
  /// A DeviceMemory, which the call keeps alive.
  PyObject* memory = nullptr;
  Stream stream = nullptr;
};

/// Memory that is copied as one, so that arguments which overlap still do.
struct Region {
  uint64_t begin = 0, end = 0;
  /// The address of the copy of `begin`.
  uint64_t copy = 0;

  size_t size() const { return end - begin; }
};

using Words = llvm::SmallVector<uint64_t, 24>;
using Spans = llvm::SmallVector<Span, 6>;
using Regions = llvm::SmallVector<Region, 6>;

/// Joins those that overlap, and drops the empty ones.
Regions joined(Regions regions);

template <class Predicate>
Regions regionsOf(const Spans& spans, Predicate isWanted) {
  Regions regions;
  for (const Span& span : spans)
    if (isWanted(span)) regions.push_back({span.begin, span.end});
  return joined(std::move(regions));
}

/// Gives each region a `copy` that is an offset into one block, with the alignment that it has now. Returns
/// the size of the block.
size_t layOut(Regions& regions);
/// Where the copy of an address is. One of no region stays as it is.
uint64_t copyOf(const Regions& regions, uint64_t address);

class Call {
public:
  /// `pointerType` is `native.Pointer`. `declared` has two characters for each parameter: spaces, or if it is
  /// annotated as a pointer, the element's code in `struct` and "w" or "r".
  Call(PyObject* grid, PyObject* block, PyObject* arguments, PyObject* pointerType,
       std::string_view declared);

  /// Brings all memory to the host, with the GIL. Tensors on a device are copied into `hostCopy`.
  void bringHome();
  /// Copies the tensors back that the flags, one for each argument, say were written.
  void sendBack(std::string_view written);
  /// Lets other streams finish with the tensors. It needs the context.
  void awaitStreams() const;

  /// The grid's x, y and z, and the block's.
  std::array<uint32_t, 6> sizes{};
  /// With spaces between.
  std::string forms;
  Words words;
  Spans spans;
  /// The device of its tensors, if it has any.
  std::optional<int> ordinal;
  /// Whether a pointer's memory is unfit to be cast to a wider type.
  bool hasOddPointer = false;
  /// Why only the emulation can run it, and the argument that is to blame, or -1 for the sizes.
  std::string problem;
  long culprit = -1;

  /// The arguments that are tensors on a device.
  std::vector<std::pair<size_t, Array>> tensors;
  /// After `bringHome`: a bytearray, and where the tensors are in it.
  py::Object hostCopy;
  Regions copied;

private:
  void readSizes(PyObject* given, size_t first);
  void add(PyObject* value, std::string_view declared, int depth);
  void addInt(PyObject* value);
  void addScalar(const Array& scalar);
  void addPointer(const py::Object& pointer);
  void addMemory(PyObject* value, std::string_view declared, int depth);
  void addArray(const Array& array);
  void addAddress(const Array& array);
  void addForm(std::string_view head, Dtype dtype, std::string_view details, bool isReadOnly);

  PyObject* pointerType_;
  size_t argument_ = 0;
  Loans loans_;
  Spans spansOnDevice_;
};

} // namespace hasten::cuda
