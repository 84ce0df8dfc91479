#include "torch/recording.h"

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace hasten::torch {
namespace {

thread_local Tensor* waitingResult;

/// It stands for kernels of any parameters, since the caller clears those away.
Tensor handOverResult() {
  if (!waitingResult) throw std::logic_error("hasten: no result is waiting for autograd");
  return takeFrom(*std::exchange(waitingResult, nullptr));
}

void refuseBoxedCall() { throw std::logic_error("hasten: this kernel is only for regions"); }

/// A `c10::KernelFunction`. Its destructor has C++ pass it through memory.
struct KernelFunction {
  void* functor = nullptr;
  void (*boxed)() = refuseBoxedCall;
  Tensor (*unboxed)() = handOverResult;
  void* unusedMembers[4] = {};
  ~KernelFunction() {} // NOLINT(modernize-use-equals-default)
};

struct OperatorName {
  std::string name;
  std::string overload;
};

/// `c10::Dispatcher::registerImpl`. Calling its result would undo it.
using Registrar = std::function<void()> (*)(void* dispatcher, OperatorName, std::optional<uint16_t> key,
                                            KernelFunction, std::optional<const void*> signature,
                                            std::unique_ptr<char> schema, std::string origin);

} // namespace

void* prepareRecording(std::string_view name, std::string_view parameters) {
  const auto dispatcher = reinterpret_cast<void* (*)()>(findSymbol("_ZN3c1010Dispatcher13realSingletonEv"));
  const auto registerKernel = reinterpret_cast<Registrar>(findSymbol(
      "_ZN3c1010Dispatcher12registerImplENS_12OperatorNameESt8optionalINS_11DispatchKeyEENS_"
      "14KernelFunctionES2_INS_4impl12CppSignatureEESt10unique_ptrINS_14FunctionSchemaESt14default_"
      "deleteISA_EENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"));
  void* redispatch = findOperator(name, parameters, "10redispatchEN3c1014DispatchKeySetE");
  if (!dispatcher || !registerKernel || !redispatch) return nullptr;

  [[clang::no_destroy]] static std::vector<void*> registered;
  if (std::ranges::count(registered, redispatch) != 0) return redispatch;
  registered.push_back(redispatch);
  const size_t end = std::min(name.find('_'), name.size());
  registerKernel(
      dispatcher(),
      {"aten::" + std::string(name.substr(0, end)), std::string(name.substr(std::min(end + 1, name.size())))},
      dispatchKeys().spare, {}, std::nullopt, nullptr, "registered by Hasten");
  return redispatch;
}

Tensor* record(Invoker invoker, void* redispatch, Arguments arguments, Tensor& result) {
  struct Offer {
    explicit Offer(Tensor* tensor) { waitingResult = tensor; }
    ~Offer() { waitingResult = nullptr; }
  } const offer(&result);
  return invoker(redispatch, arguments);
}

} // namespace hasten::torch
