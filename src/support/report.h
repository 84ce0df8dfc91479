// What the compiler learned about a program. `explain` and `--report-opt-json` present it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hasten {

/// Lines count from 1; columns are UTF-8 byte offsets from 0, as in Python's `ast`. Line 0 is nowhere.
struct Span {
  int32_t line = 0;
  int32_t column = 0;
  int32_t endLine = 0;
  int32_t endColumn = 0;
  auto operator<=>(const Span&) const = default;
};

/// Why something is slower than it could be, and where. Codes are listed in support/remarks.def.
struct Remark {
  std::string code;
  std::string file;
  Span span;
  std::string message;
  std::string help;
  /// Qualified name of the function that it concerns.
  std::string function;
};

enum class FunctionStatus : uint8_t {
  Native, ///< Compiled, with no operation on Python objects.
  Mixed,  ///< Compiled, and calls into CPython for some operations.
  Python, ///< Left as bytecode.
};

struct VariableReport {
  std::string name;
  std::string type;
  /// "scalar", "native" or "object".
  std::string form;
};

/// One specialization of a function.
struct InstanceReport {
  /// As in `(n: int, xs: list[float]) -> float`.
  std::string signature;
  std::vector<VariableReport> variables;
};

struct FunctionReport {
  /// The qualified name; `<module>` for a module's body.
  std::string name;
  std::string module;
  std::string file;
  Span span;
  FunctionStatus status = FunctionStatus::Python;
  /// Absent only for a native function.
  std::optional<Remark> reason;
  std::vector<InstanceReport> instances;
};

/// What C is told of a library.
struct CInterface {
  std::string header;
  /// JSON.
  std::string manifest;
};

struct Report {
  std::vector<FunctionReport> functions;
  std::vector<Remark> remarks;
  /// What the optimizer did. Each code is a category of docs/debugging.md, and a line of 0 means the
  /// function.
  std::vector<Remark> optimizations;
  /// Why a standalone program cannot be built. No cached report has any.
  std::vector<Remark> refusals;
  /// For a C library, which is never cached.
  CInterface interface;
};

} // namespace hasten
