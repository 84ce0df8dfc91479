// What a C library exports, what a stub imports, and the types that those functions have in C.
#pragma once

#include "lower/class_shape.h"

#include <string>
#include <vector>

namespace hasten {

struct CType {
  /// prelude/vocabulary/foreign.py has them in this order.
  enum class Kind : uint8_t {
    Void,
    Number,
    Text,         ///< A `const char*` of UTF-8.
    Pointer,      ///< `native.ptr[T]`
    ConstPointer, ///< `native.const_ptr[T]`
    Buffer,       ///< A pointer, and then a count as a parameter of its own.
    Array,        ///< A `__pp_array*`.
  };
  Kind kind = Kind::Void;
  /// That of the number, or of the elements.
  std::string dtype;
  /// `ffi.nullable`, and the parameter that `ffi.LengthOf` names.
  bool isNullable = false;
  std::string lengthOf;
};

struct CParameter {
  std::string name;
  CType type;
  /// For an operand of a generalized ufunc: the place of each of its axes among the core dimensions.
  std::vector<size_t> axes;
};

/// Something that C can call.
struct CFunction {
  enum class Role : uint8_t { Call, UfuncLoop, LastError };
  Role role = Role::Call;
  /// They all mean it.
  std::vector<std::string> symbols;
  SourceFunctionId function;
  std::vector<CParameter> parameters;
  CType result;
  /// Those of a generalized ufunc, in the order of their first appearance.
  std::vector<std::string> coreDimensions;
};

/// The C function behind a stub.
struct ForeignFunction {
  std::vector<CType> parameters;
  CType result;
  bool isPure = false;
  /// Only in a standalone program. The library is as `dlopen` takes it, and empty for the process.
  std::string symbol;
  std::string library;
};

/// A name that the library exports.
struct CName {
  std::string name;
  std::string symbol;
  /// The place of its Call among the functions.
  size_t call = 0;
  /// These three are empty where they do not apply.
  std::string kernelSymbol;
  std::string loopSymbol;
  std::string aliasOf;
  std::string docstring;
};

struct CLibrary {
  /// Which functions are exported.
  enum class Abi : uint8_t {
    Marked, ///< Those with `@native.export`.
    Post,   ///< Also the entry module's public ones, as `pp_<name>`.
    Either, ///< As Marked if any is, and otherwise as Post.
  };
  /// Without `lib` and `.so`.
  std::string name;
  /// The dotted name of the module that it is made of.
  std::string entry;
  Abi abi = Abi::Marked;

  std::vector<CFunction> functions;
  std::vector<CName> names;

  std::string lastErrorSymbol() const { return name + "_last_error"; }
};

} // namespace hasten
