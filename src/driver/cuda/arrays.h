// Reads the three protocols by which an object lends its memory: buffers, DLPack and the CUDA array
// interface.
#pragma once

#include "driver/cuda/interpreter.h"

#include <forward_list>
#include <llvm/ADT/SmallVector.h>
#include <optional>

namespace hasten::cuda {

/// Why compiled code cannot be given an argument. The text follows its name, as in "is a list".
class Unsuitable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct Dtype {
  /// NumPy's: 'b', 'i', 'u' or 'f'.
  char kind = 'u';
  int size = 1;

  /// These throw Unsuitable for one that kernels lack. A format is that of `struct`.
  static Dtype of(char kind, long size);
  static Dtype ofFormat(std::string_view format, long size);
  static Dtype ofCode(char code);

  std::string_view name() const;
  bool operator==(const Dtype&) const = default;
};

struct Array {
  Dtype dtype;
  /// That of the first element.
  uint64_t address = 0;
  /// The strides are in bytes.
  llvm::SmallVector<int64_t, 4> shape, strides;
  bool isReadOnly = false;
  bool isOnDevice = false;
  /// For memory on a device. An empty array may have none.
  std::optional<int> ordinal;
  /// What has to finish before it is used.
  Stream stream = nullptr;

  int64_t count() const;
  bool isContiguous() const;
  /// The bytes that it reaches.
  std::pair<uint64_t, uint64_t> extent() const;
};

/// Keeps what has been borrowed alive and in place.
class Loans {
public:
  Loans() = default;
  Loans(const Loans&) = delete;
  ~Loans();

  const Py_buffer& buffer(PyObject* object, int flags);
  void keep(py::Object owner) { owners_.push_back(std::move(owner)); }

private:
  std::forward_list<Py_buffer> views_;
  llvm::SmallVector<py::Object, 8> owners_;
};

Array borrowBuffer(PyObject* object, Loans& loans);
/// Nothing if it has neither DLPack nor the CUDA array interface.
std::optional<Array> borrowTensor(const py::Object& object, Loans& loans);

} // namespace hasten::cuda
