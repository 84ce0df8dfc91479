// All that a backend is given.
#pragma once

#include "backend/common/origins.h"

namespace hasten::backend {

enum class Form : uint8_t {
  Hosted,     ///< A shared library that CPython loads.
  Executable, ///< A program on the libc host, which has a `main`.
  Library,    ///< A shared library on the libc host, which C calls through the module's exports.
};

/// In the directory of each host.
constexpr const char* kRuntimeArchive = "/libhasten_runtime.a";

struct Input {
  /// It has been through the whole pipeline.
  ir::Module module;
  /// It may leave out general bodies, and any functions at the end.
  Origins origins;
  Form form = Form::Hosted;
  /// What runtime/abi.h describes if the form is Hosted, and otherwise what runtime/image.h does.
  std::string payload;
  /// The `PyInit_` symbols that make a hosted artifact an extension module.
  std::vector<std::string> extensionInits;
  /// A library's name, without `lib` and `.so`.
  std::string libraryName;
  /// The texts of a library's C header and of its manifest.
  std::string header;
  std::string manifest;
};

} // namespace hasten::backend
