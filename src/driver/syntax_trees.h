// The little that the driver reads of a module's `ast`.
#pragma once

#include "driver/python.h"

#include "driver/files.h"

namespace hasten::driver {

inline bool isNode(const py::Object& node, std::string_view kind) {
  return node.attr("__class__").attr("__name__").toUtf8() == kind;
}

/// Nothing if it has a syntax error, which the build reports.
inline std::optional<py::Object> syntaxTreeOf(const std::string& file) {
  const py::Object compile = py::import("hasten._live_code").attr("compile_again");
  try {
    return compile(py::bytes(contentOf(file)), py::str(file), py::integer(PyCF_ONLY_AST));
  } catch (const py::Error&) {
    return std::nullopt;
  }
}

} // namespace hasten::driver
