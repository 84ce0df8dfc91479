#include "torch/aten.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <stack>
#include <string>
#include <utility>

namespace hasten::torch {
namespace {

/// The shim's functions give 0 on success.
template <class Result>
using Getter = int32_t (*)(const Tensor*, Result*);

struct Libtorch {
  void* handle;
  PyTypeObject* tensorType;
  PyTypeObject* parameterType;
  DispatchKeys keys;
  /// Which word of a `TensorImpl` has its dispatch keys.
  size_t keysAt;

  Getter<int32_t> dtype;
  Getter<int64_t> rank;
  Getter<int64_t> elements;
  Getter<const int64_t*> sizes;
  Getter<const int64_t*> strides;
  Getter<const void*> data;
  int32_t (*destroy)(Tensor*);
  int32_t (*parallelFor)(int64_t, int64_t, int64_t, void (*)(int64_t, int64_t, void*), void*);
  bool (*isGradEnabled)();

  Tensor (*empty)(IntArray, Dtype, bool pinned, std::optional<int8_t> format);
  const uint64_t* undefined;
  Scalar (*item)(const Tensor&);
  PyObject* (*wrap)(Tensor&&);
  bool (*requiresGrad)(const uint64_t*);
  bool (*hasFunctionMode)();
  bool (*hasProfiler)();
  std::shared_ptr<void> (*forwardGradientLevel)(uint64_t);
  const bool* detectsAnomalies;
  const std::stack<char>& (*savedTensorHooks)();
  void* (*warningHandler)();
  void (*setWarningHandler)(void*);
} libtorch;

constexpr const char* kThreadKeysSymbol = "_ZN3c104impl26raw_local_dispatch_key_setE";

/// How this thread's dispatch keys differ from the default ones.
struct ThreadKeys {
  uint64_t included;
  uint64_t excluded;
};

/// Gives the first that is missing, or null.
const char* findSymbols() {
  const char* missing = dlsym(libtorch.handle, kThreadKeysSymbol) ? nullptr : kThreadKeysSymbol;
  const auto find = [&]<class Pointer>(Pointer& pointer, const char* name) {
    pointer = reinterpret_cast<Pointer>(dlsym(libtorch.handle, name));
    if (!pointer && !missing) missing = name;
  };
  find(libtorch.dtype, "aoti_torch_get_dtype");
  find(libtorch.rank, "aoti_torch_get_dim");
  find(libtorch.elements, "aoti_torch_get_numel");
  find(libtorch.sizes, "aoti_torch_get_sizes");
  find(libtorch.strides, "aoti_torch_get_strides");
  find(libtorch.data, "torch_get_const_data_ptr");
  find(libtorch.destroy, "aoti_torch_delete_tensor_object");
  find(libtorch.parallelFor, "torch_parallel_for");
  find(libtorch.isGradEnabled, "aoti_torch_grad_mode_is_enabled");
  find(libtorch.empty,
       "_ZN2at6detail9empty_cpuEN3c108ArrayRefIlEENS1_10ScalarTypeEbSt8optionalINS1_12MemoryFormatEE");
  find(libtorch.undefined, "_ZN3c1019UndefinedTensorImpl10_singletonE");
  find(libtorch.item, "_ZN2at6native23_local_scalar_dense_cpuERKNS_6TensorE");
  find(libtorch.wrap, "_Z16THPVariable_WrapON2at10TensorBaseE");
  find(libtorch.requiresGrad, "_ZNK3c1010TensorImpl13requires_gradEv");
  find(libtorch.hasFunctionMode, "_ZN2at4impl27torch_function_mode_enabledEv");
  find(libtorch.hasProfiler, "_ZN2at12hasCallbacksEv");
  find(libtorch.forwardGradientLevel, "_ZN5torch8autograd14ForwardADLevel14try_get_by_idxEm");
  find(libtorch.detectsAnomalies, "_ZN5torch8autograd11AnomalyMode8_enabledE");
  find(libtorch.savedTensorHooks, "_ZN2at23SavedTensorDefaultHooks13get_tls_stateEv");
  find(libtorch.warningHandler, "_ZN3c1012WarningUtils19get_warning_handlerEv");
  find(libtorch.setWarningHandler, "_ZN3c1012WarningUtils19set_warning_handlerEPNS_14WarningHandlerE");
  return missing;
}

bool areKeysPlain(uint64_t keys) {
  return keys == libtorch.keys.ofTensor || keys == libtorch.keys.ofInferenceTensor;
}

/// Has the library make a `Scalar` of a known value.
template <class Element>
bool isScalarAsExpected(Dtype dtype, Element element, Scalar::Tag tag, int64_t bits) {
  Tensor* tensor = allocateTensor({}, dtype);
  std::memcpy(const_cast<void*>(dataOf(*tensor)), &element, sizeof element);
  const Scalar scalar = libtorch.item(*tensor);
  deleteTensor(tensor);
  return scalar.tag == tag && scalar.bits == bits;
}

const char* testLayouts() {
  constexpr auto kInt64 = Dtype{4};
  if (!isScalarAsExpected(Dtype::Float64, 1.5, Scalar::Tag::Float, std::bit_cast<int64_t>(1.5)) ||
      !isScalarAsExpected(kInt64, int64_t{-7}, Scalar::Tag::Int, -7) ||
      !isScalarAsExpected(Dtype::Bool, true, Scalar::Tag::Bool, 1))
    return "the layout of c10::Scalar";

  Tensor* tensor = allocateTensor({}, Dtype::Float32);
  const uint64_t* words = tensor->implementation;
  // The keys are the last member, so the search stays inside the object if it finds them.
  constexpr size_t kMostWords = 26;
  libtorch.keysAt = std::find_if(words, words + kMostWords, areKeysPlain) - words;
  PyObject* object = wrapTensor(tensor);
  const bool isInline = object && tensorInside(object)->implementation == words;
  Py_XDECREF(object);
  PyErr_Clear();
  if (libtorch.keysAt == kMostWords) return "the layout of c10::TensorImpl";
  return isInline ? nullptr : "the layout of torch.Tensor";
}

template <class Result>
Result get(Getter<Result> getter, const Tensor& tensor) {
  Result result{};
  getter(&tensor, &result);
  return result;
}

} // namespace

const char* bindLibtorch(const char* extension, PyObject* tensorType, PyObject* parameterType,
                         DispatchKeys keys) {
#ifndef __x86_64__
  // The fused loops match the signed zeros of x86-64's kernels.
  return "the kernels of this processor";
#endif
  libtorch.handle = dlopen(extension, RTLD_LAZY | RTLD_NOLOAD);
  if (!libtorch.handle) return "torch._C";
  libtorch.tensorType = reinterpret_cast<PyTypeObject*>(Py_NewRef(tensorType));
  libtorch.parameterType = reinterpret_cast<PyTypeObject*>(Py_NewRef(parameterType));
  libtorch.keys = keys;
  const char* missing = findSymbols();
  return missing ? missing : testLayouts();
}

void* findOperator(std::string_view name, std::string_view parameters, std::string_view member) {
  std::string symbol = "_ZN2at4_ops" + std::to_string(name.size());
  return findSymbol(symbol.append(name).append(member).append(parameters).c_str());
}

void* findSymbol(const char* symbol) { return dlsym(libtorch.handle, symbol); }
const DispatchKeys& dispatchKeys() { return libtorch.keys; }

ThreadMode threadMode() {
  static thread_local const ThreadKeys* keys;
  if (!keys) keys = static_cast<const ThreadKeys*>(dlsym(libtorch.handle, kThreadKeysSymbol));
  const bool isDefault = keys->included == 0 && keys->excluded == 0;
  const bool isInference = keys->included == libtorch.keys.unincludedForInference &&
                           keys->excluded == libtorch.keys.excludedForInference;
  if (!(isDefault || isInference) || libtorch.hasFunctionMode() || libtorch.hasProfiler() ||
      libtorch.forwardGradientLevel(0) || *libtorch.detectsAnomalies || !libtorch.savedTensorHooks().empty())
    return ThreadMode::Unusual;
  return isDefault && libtorch.isGradEnabled() ? ThreadMode::Recording : ThreadMode::NotRecording;
}

Tensor* plainTensorIn(PyObject* object) {
  if (Py_TYPE(object) != libtorch.tensorType && !isParameter(object)) return nullptr;
  Tensor* tensor = tensorInside(object);
  if (!areKeysPlain(tensor->implementation[libtorch.keysAt])) return nullptr;
  // Complex numbers have warnings that are given only once, which a trap would use up.
  const Dtype dtype = dtypeOf(*tensor);
  return dtype <= Dtype::Float64 || dtype == Dtype::Bool || dtype == Dtype::BFloat16 ? tensor : nullptr;
}

bool isAnyTensor(PyObject* object) { return PyObject_TypeCheck(object, libtorch.tensorType); }
bool isParameter(PyObject* object) { return Py_TYPE(object) == libtorch.parameterType; }
PyTypeObject* tensorType() { return libtorch.tensorType; }

Dtype dtypeOf(const Tensor& tensor) { return static_cast<Dtype>(get(libtorch.dtype, tensor)); }

int64_t elementsOf(const Tensor& tensor) { return get(libtorch.elements, tensor); }

std::span<const int64_t> sizesOf(const Tensor& tensor) {
  return {get(libtorch.sizes, tensor), static_cast<size_t>(get(libtorch.rank, tensor))};
}

const int64_t* stridesOf(const Tensor& tensor) { return get(libtorch.strides, tensor); }
const void* dataOf(const Tensor& tensor) { return get(libtorch.data, tensor); }

bool requiresGradient(const Tensor& tensor) { return libtorch.requiresGrad(tensor.implementation); }
bool isTracked(const Tensor& tensor) { return requiresGradient(tensor) && libtorch.isGradEnabled(); }

Tensor* allocateTensor(std::span<const int64_t> sizes, Dtype dtype) {
  return new Tensor(libtorch.empty({sizes.data(), sizes.size()}, dtype, false, std::nullopt));
}

Tensor takeFrom(Tensor& tensor) { return Tensor(std::exchange(tensor.implementation, libtorch.undefined)); }
void deleteTensor(Tensor* tensor) { libtorch.destroy(tensor); }

PyObject* wrapTensor(Tensor* tensor) {
  PyObject* object = nullptr;
  try {
    object = libtorch.wrap(std::move(*tensor));
  } catch (const std::exception&) {
    PyErr_NoMemory();
  }
  deleteTensor(tensor);
  return object;
}

bool splitAmongThreads(int64_t count, int64_t grain, void (*work)(int64_t, int64_t, void*), void* context) {
  return libtorch.parallelFor(0, count, grain, work, context) == 0;
}

WarningTrap::WarningTrap() : previous_(libtorch.warningHandler()) { libtorch.setWarningHandler(this); }
WarningTrap::~WarningTrap() { libtorch.setWarningHandler(previous_); }

} // namespace hasten::torch
