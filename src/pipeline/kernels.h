// The road from a kernel to what its device loads.
#pragma once

#include "support/build_services.h"

#include <Python.h>

#include <vector>

namespace hasten {

struct KernelRequest {
  std::string device;
  /// "elf", "object", "llvm-ir" or "ir".
  std::string product;
  /// Either a standalone file, or a live function with a tuple and a dict of its arguments.
  std::string file;
  PyObject* function = nullptr;
  PyObject* arguments = nullptr;
  PyObject* keywords = nullptr;
  std::string preludeDirectory;
  std::string runtimeDirectory;
  BuildServices services;
};

struct KernelResult {
  /// A new reference to the dict that python/hasten/_driver.pyi describes.
  PyObject* value = nullptr;
  std::vector<std::pair<std::string, double>> timings;
};

/// These need the GIL, and throw Refusal.
KernelResult compileKernel(const KernelRequest& request);
/// A new list of (file, line, function).
KernelResult symbolizeKernel(std::string_view image, uint64_t offset);

} // namespace hasten
