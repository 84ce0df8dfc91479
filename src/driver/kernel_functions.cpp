#include "driver/kernel_functions.h"

#include "driver/builder.h"
#include "driver/compiler.h"
#include "driver/host.h"
#include "pipeline/kernels.h"
#include "support/fault.h"

namespace hasten::driver {
namespace {

template <class Work>
py::Object raisingCompileError(Work work) {
  try {
    return py::Object::own(work().value);
  } catch (const Failure& failure) {
    PyErr_SetObject(py::import("hasten.kernel").attr("CompileError").get(), py::str(failure.what()).get());
    throw py::Raised{};
  } catch (const InternalFault& fault) {
    if (isSwitchedOn("HASTEN_STRICT")) throw;
    const std::string message = std::string("this is a bug in Hasten, not in your kernel: ") + fault.what();
    PyErr_SetObject(py::import("hasten.kernel").attr("CompileError").get(), py::str(message).get());
    throw py::Raised{};
  }
}

py::Object compileWithCache(KernelRequest request, const py::Object& arguments, Py_ssize_t productPlace) {
  request.device = arguments[0].toUtf8();
  request.product = PyTuple_Size(arguments.get()) > productPlace ? arguments[productPlace].toUtf8() : "elf";
  request.preludeDirectory = packageDirectory() / "prelude";
  request.runtimeDirectory = packageDirectory() / "runtime";
  return raisingCompileError([&] {
    OpenUnits units(findProject(fs::current_path()).cacheDirectory);
    request.services.store = units.store();
    return invokeKernelCompiler(request);
  });
}

} // namespace

py::Object compileLiveKernel(const py::Object& arguments) {
  return compileWithCache(
      {.function = arguments[1].get(), .arguments = arguments[2].get(), .keywords = arguments[3].get()},
      arguments, 4);
}

py::Object compileKernelFile(const py::Object& arguments) {
  return compileWithCache({.file = arguments[1].toString()}, arguments, 2);
}

py::Object symbolizeKernelAddress(const py::Object& arguments) {
  return raisingCompileError(
      [&] { return invokeSymbolizer(arguments[0].toString(), arguments[1].toLong()); });
}

} // namespace hasten::driver
