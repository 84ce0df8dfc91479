#include "driver/extracted_functions.h"

#include "driver/builder.h"
#include "driver/compiler.h"
#include "driver/host.h"
#include "support/fault.h"

namespace hasten::driver {
namespace {

[[noreturn]] void raiseRefused(const std::string& message) {
  PyErr_SetObject(py::import("hasten._extracted").attr("Refused").get(), py::str(message).get());
  throw py::Raised{};
}

} // namespace

FunctionResult compileExtracted(FunctionRequest request, const Project& project) {
  request.preludeDirectory = packageDirectory() / "prelude";
  request.runtimeDirectory = packageDirectory() / "runtime";
  OpenUnits units(project.cacheDirectory);
  request.services.store = units.store();
  return invokeFunctionCompiler(std::move(request));
}

py::Object compileLiveFunction(const py::Object& arguments) {
  FunctionRequest request{.dialect = arguments[0].toUtf8(),
                          .product = arguments[1].toUtf8(),
                          .formOfCapture = arguments[4].get()};
  if (PyUnicode_Check(arguments[2].get()))
    request.file = arguments[2].toString();
  else
    request.function = arguments[2].get();
  const py::Object forms = arguments[3], options = arguments[5];
  for (Py_ssize_t index = 0; index < PyTuple_Size(forms.get()); ++index)
    request.forms.push_back(forms[index].toUtf8());
  for (Py_ssize_t index = 0; index < PyTuple_Size(options.get()); ++index)
    request.options[options[index][0].toUtf8()] = options[index][1].toString();
  if (request.option("unsafe") == "1") request.safeguards = Safeguards::Off;
  try {
    const auto [output, functions, bindings, captures, timings] =
        compileExtracted(request, findProject(fs::current_path()));
    PyObject* content = PyBytes_FromStringAndSize(output.content.data(), Py_ssize_t(output.content.size()));
    return py::Object::own(Py_BuildValue("NsNN", content, output.facts.c_str(),
                                         bindings != nullptr ? bindings : PyList_New(0),
                                         captures != nullptr ? captures : PyList_New(0)));
  } catch (const Failure& failure) {
    raiseRefused(failure.what());
  } catch (const InternalFault& fault) {
    if (isSwitchedOn("HASTEN_STRICT")) throw;
    raiseRefused(std::string("of a bug in Hasten: ") + fault.what());
  }
}

} // namespace hasten::driver
