// `hasten kernel`: kernels in the standalone form, which are files with a function `run`.
#include "driver/python.h"

#include "driver/commands/commands.h"
#include "driver/files.h"

#include <cstring>
#include <llvm/ADT/StringRef.h>

namespace hasten::driver {
namespace {

/// What is wrong with the user's kernel or device becomes a Failure.
template <class... Arguments>
py::Object callForKernel(const char* module, const char* function, const Arguments&... arguments) {
  const py::Object errors = py::import("hasten.kernel._errors");
  const py::Object expected = py::Object::own(
      PyTuple_Pack(3, errors.attr("CompileError").get(), errors.attr("DeviceError").get(), PyExc_OSError));
  PyObject* result =
      PyObject_CallFunctionObjArgs(py::import(module).attr(function).get(), arguments.get()..., nullptr);
  if (!result && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) py::dieOfInterrupt();
  if (!result && PyErr_ExceptionMatches(expected.get()))
    throw Failure(py::Object::own(PyObject_Str(py::takeException().get())).toUtf8());
  return py::Object::own(result);
}

std::string readKernelInput(const std::string& file) {
  std::optional<std::string> content = readFile(file);
  if (!content) throw Failure("cannot read " + file + ": " + std::strerror(errno));
  return std::move(*content);
}

py::Object compileKernelOf(const Options& options, const std::string& product) {
  readKernelInput(options.target);
  if (isSameFile(options.target, options.output))
    throw Failure("the output would overwrite " + options.target);
  return callForKernel("hasten._driver", "compile_kernel_file", py::str(options.device),
                       py::str(options.target), py::str(product));
}

uint64_t parseAddress(const std::string& word) {
  llvm::StringRef digits = word;
  digits.consume_front_insensitive("0x");
  uint64_t address = 0;
  if (digits.getAsInteger(16, address)) throw Failure(quote(word) + " is not a hexadecimal address");
  return address;
}

} // namespace

int kernelBuildCommand(const Options& options) {
  const std::string product = options.emitKind.empty() ? "object" : options.emitKind;
  const std::string image = compileKernelOf(options, product).attr("get")(py::str("image")).toString();
  std::string output = options.output;
  if (output.empty()) output = product == "object" ? "module.o" : product == "elf" ? "module.elf" : "";
  if (output.empty()) {
    print(image);
    return 0;
  }
  writeFile(output, image);
  printProgress("wrote " + output + " (" + counted(image.size(), "byte") + ", for " + options.device + ")");
  return 0;
}

int kernelRunCommand(const Options& options) {
  const py::Object compiled = compileKernelOf(options, "elf");
  return static_cast<int>(callForKernel("hasten.kernel._standalone", "run", py::str(options.device), compiled,
                                        py::str(options.output))
                              .toLong());
}

int kernelSymbolizeCommand(const Options& options) {
  const py::Object image = py::bytes(readKernelInput(options.target));
  std::string text;
  for (const std::string& word : options.targets) {
    const py::Object address = py::Object::own(PyLong_FromUnsignedLongLong(parseAddress(word)));
    std::vector<py::Object> lines;
    try {
      lines = callForKernel("hasten._driver", "symbolize_kernel", image, address).items();
    } catch (const Failure& failure) {
      throw Failure(options.target + ": " + failure.what());
    }
    if (lines.empty()) text += word + ": no line of Python\n";
    std::string start = word + ": ";
    for (const py::Object& line : lines)
      text += std::exchange(start, "  inlined at ") + line[0].toString() + ":" +
              std::to_string(line[1].toLong()) + " in " + line[2].toUtf8() + "\n";
  }
  print(text);
  return 0;
}

} // namespace hasten::driver
