// What the driver asks of the roads for single functions: GPU kernels, XLA and derivatives.
#pragma once

#include "support/build_services.h"
#include "support/safeguards.h"

#include <Python.h>

#include <map>
#include <vector>

namespace hasten {

struct FunctionRequest {
  /// "gpu", "xla" or "grad".
  std::string dialect;
  /// The dialect's road gives these their meaning. Both are part of the cache's key.
  std::string product;
  std::map<std::string, std::string> options;
  /// Either a file, whose functions with the dialect's directives are compiled together, or a live function.
  std::string file;
  PyObject* function = nullptr;
  std::vector<std::string> forms;
  /// See extractLive.
  PyObject* formOfCapture = Py_None;
  Safeguards safeguards = Safeguards::Hoisted;
  std::string preludeDirectory;
  std::string runtimeDirectory;
  BuildServices services;

  std::string option(const std::string& name) const { return options.contains(name) ? options.at(name) : ""; }
};

struct FunctionOutput {
  std::string content;
  /// What a caller has to know to use it, as JSON.
  std::string facts;
};

struct FunctionResult {
  FunctionOutput output;
  /// The name and line of each function that was compiled.
  std::vector<std::pair<std::string, int>> functions;
  /// For a live function: new references to the lists that extract/extract.h describes.
  PyObject* bindings = nullptr;
  PyObject* captures = nullptr;
  std::vector<std::pair<std::string, double>> timings;
};

/// Needs the GIL, and throws Refusal. A file with no such function gives no functions and no output.
FunctionResult compileFunction(const FunctionRequest& request);

} // namespace hasten
