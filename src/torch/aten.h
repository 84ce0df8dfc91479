// The libtorch of the running process, bound through dlsym.
//
// Tensors are inspected through the stable C shim. Operators are called through their C++ entry points, which
// cost 300 ns less than the shim's boxed dispatcher. A mangled name spells out the parameters' types, so an
// operator whose signature has changed is simply not found. `bindLibtorch` tests the layouts of those types.
#pragma once

#include "runtime/cpython/version.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hasten::torch {

/// An `at::Tensor`. A pointer to one is the shim's handle. It cannot be copied, so C++ returns it through
/// memory.
struct Tensor {
  explicit Tensor(const uint64_t* owned) : implementation(owned) {}
  Tensor(const Tensor&) = delete;
  const uint64_t* implementation;
};

/// A `c10::Scalar`.
struct Scalar {
  enum class Tag : int32_t { Float = 0, Int = 1, Bool = 4 };
  Tag tag = Tag::Int;
  alignas(16) int64_t bits = 0;
};

/// An `IntArrayRef`, or a `SymIntArrayRef` of ints that are not very negative.
struct IntArray {
  const int64_t* data;
  size_t size;
};

/// The numbers of `c10::ScalarType`, which saved models depend on.
enum class Dtype : int8_t { Float32 = 6, Float64 = 7, Bool = 11, BFloat16 = 15 };

/// Dispatch keys, as the library's Python side numbers them.
struct DispatchKeys {
  uint64_t ofTensor = 0;
  uint64_t ofInferenceTensor = 0;
  /// What `inference_mode` changes in a thread's two sets.
  uint64_t unincludedForInference = 0;
  uint64_t excludedForInference = 0;
  /// The number of a key that no tensor has, and the set of that and autograd's: see recording.h.
  uint16_t spare = 0;
  uint64_t forRecording = 0;
};

/// `extension` is the path of `torch._C`. Gives what is wrong, or null.
const char* bindLibtorch(const char* extension, PyObject* tensorType, PyObject* parameterType,
                         DispatchKeys keys);

/// `at::_ops::NAME::call`, or null. `parameters` is the end of its mangled name.
void* findOperator(std::string_view name, std::string_view parameters, std::string_view member = "4callE");
void* findSymbol(const char* symbol);
const DispatchKeys& dispatchKeys();

enum class ThreadMode : uint8_t {
  /// Something watches or alters operators: a mode, tracer, autocast, transform, profiler, anomaly detection,
  /// forward gradients or hooks on saved tensors.
  Unusual,
  Recording,
  /// `no_grad` or `inference_mode`.
  NotRecording,
};
ThreadMode threadMode();

/// The tensor inside a dense, real, CPU `Tensor` or `Parameter`. Null for anything else, subclasses included.
Tensor* plainTensorIn(PyObject* object);
bool isAnyTensor(PyObject* object);
bool isParameter(PyObject* object);
PyTypeObject* tensorType();

Dtype dtypeOf(const Tensor& tensor);
inline bool isFloat32Or64(Dtype dtype) { return dtype == Dtype::Float32 || dtype == Dtype::Float64; }
int64_t elementsOf(const Tensor& tensor);
std::span<const int64_t> sizesOf(const Tensor& tensor);
const int64_t* stridesOf(const Tensor& tensor);
/// Null if it has no memory.
const void* dataOf(const Tensor& tensor);
bool requiresGradient(const Tensor& tensor);
/// Whether autograd records what is done with it now.
bool isTracked(const Tensor& tensor);

/// A new contiguous tensor, which the dispatcher does not hear of.
Tensor* allocateTensor(std::span<const int64_t> sizes, Dtype dtype);
/// Leaves `tensor` undefined.
Tensor takeFrom(Tensor& tensor);
void deleteTensor(Tensor* tensor);
/// Takes `tensor`. Gives null with an exception, or the object, whose tensor is `tensorInside`.
PyObject* wrapTensor(Tensor* tensor);
inline Tensor* tensorInside(PyObject* object) { return reinterpret_cast<Tensor*>(object + 1); }

/// Runs `work` on parts of a range, on the library's threads.
bool splitAmongThreads(int64_t count, int64_t grain, void (*work)(int64_t, int64_t, void*), void* context);

/// While one lives, libtorch's warnings on this thread are only noted. It is laid out as a
/// `c10::WarningHandler`.
class WarningTrap {
public:
  WarningTrap();
  WarningTrap(const WarningTrap&) = delete;
  virtual ~WarningTrap();
  virtual void process(const void*) { isSprung_ = true; }
  bool isSprung() const { return isSprung_; }

private:
  void* previous_;
  bool isSprung_ = false;
};

class WithoutGil {
public:
  explicit WithoutGil(bool releases = true) : state_(releases ? PyEval_SaveThread() : nullptr) {}
  WithoutGil(const WithoutGil&) = delete;
  // CPython ends a daemon thread by unwinding from here.
  ~WithoutGil() noexcept(false) {
    if (state_) PyEval_RestoreThread(state_);
  }

private:
  PyThreadState* state_;
};

} // namespace hasten::torch
