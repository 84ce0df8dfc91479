// hasten._compiler: the pipeline with LLVM and lld, imported only when something has to be compiled.
#include <Python.h>

#include "driver/compiler_api.h"
#include "driver/module_slots.h"
#include "support/refusal.h"

#include <llvm/Config/llvm-config.h>
#include <system_error>

namespace hasten::driver {
namespace {

template <class Work>
CompileOutcome withoutThrowing(Work work) noexcept {
  try {
    return work();
  } catch (const Refusal& refusal) {
    return {.kind = CompileOutcome::Kind::Refused, .error = refusal.what()};
  } catch (const std::system_error& error) {
    return {.kind = CompileOutcome::Kind::WriteFailed, .error = error.what()};
  } catch (const std::exception& error) {
    return {.kind = CompileOutcome::Kind::Fault, .error = error.what()};
  }
}

CompileOutcome compileProgram(const CompileRequest& request) noexcept {
  return withoutThrowing(
      [&] { return CompileOutcome{.result = request.stored ? compileStored(request) : compile(request)}; });
}

CompileOutcome compileForDevice(const KernelRequest& request) noexcept {
  return withoutThrowing([&] { return CompileOutcome{.kernel = compileKernel(request)}; });
}

CompileOutcome symbolizeForDevice(std::string_view image, uint64_t offset) noexcept {
  return withoutThrowing([&] { return CompileOutcome{.kernel = symbolizeKernel(image, offset)}; });
}

CompileOutcome compileExtracted(const FunctionRequest& request) noexcept {
  return withoutThrowing([&] { return CompileOutcome{.function = compileFunction(request)}; });
}

CompilerApi api{compileProgram, compileForDevice, symbolizeForDevice, compileExtracted, LLVM_VERSION_STRING};

int initialize(PyObject* module) {
  PyObject* capsule = PyCapsule_New(&api, kCompilerCapsule, nullptr);
  const int status = PyModule_AddObjectRef(module, "api", capsule);
  Py_XDECREF(capsule);
  return status;
}

auto slots = moduleSlots(initialize);
PyModuleDef definition{
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "hasten._compiler", .m_slots = slots.data()};

} // namespace
} // namespace hasten::driver

PyMODINIT_FUNC PyInit__compiler() { return PyModuleDef_Init(&hasten::driver::definition); }
