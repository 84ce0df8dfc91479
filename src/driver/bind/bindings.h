// What a C header declares, in the terms of `hasten.ffi`. Names are still C's, and types are annotations.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace hasten::driver {

struct Bindings {
  struct Constant {
    std::string name;
    std::string type;
    /// A Python expression.
    std::string value;
  };
  struct Typed {
    /// A parameter's may be empty.
    std::string name;
    std::string type;
  };
  struct Struct {
    std::string name;
    std::vector<Typed> fields;
    std::vector<std::string> otherNames;
  };
  struct Function {
    std::string name;
    std::string symbol;
    std::vector<Typed> params;
    std::string result;
    /// Its type as C spells it.
    std::string declaration;
  };
  struct Skipped {
    std::string name;
    std::string reason;
  };

  std::vector<Constant> constants;
  std::vector<Typed> aliases;
  std::vector<Struct> structs;
  std::vector<Function> functions;
  std::vector<Skipped> skipped;
  /// These are left out too, since their names are the C implementation's own.
  std::set<std::string> reserved;
};

/// `flags` are a C compiler's. Throws Failure, with the line, if Clang finds an error.
Bindings readHeader(const std::string& file, const std::vector<std::string>& flags);
/// The source of a Python module.
std::string moduleText(const Bindings& bindings, const std::string& header, const std::string& library);

} // namespace hasten::driver
