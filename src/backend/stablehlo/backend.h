// StableHLO, from a program that was specialized with the models of prelude/xla.
#pragma once

#include "ir/ir.h"

namespace hasten::stablehlo {

struct Parameter {
  /// A Number is Python's, of the dtype "bool", "int64" or "float64". A Scalar is NumPy's.
  enum class Kind : uint8_t { None, Number, Scalar, Array, Tuple };
  Kind kind = Kind::None;
  std::string dtype;
  std::vector<int64_t> shape;
  /// The code is for this one value of a bool or int.
  std::optional<int64_t> constant;
  std::vector<Parameter> items;
};

struct Translation {
  /// A module whose `main` takes a tensor for each number and array among the parameters.
  std::string text;
  /// How its results make the function's, in prefix notation: docs/xla.md lists the words.
  std::string layout;
  /// Every call is left to Python.
  bool alwaysFails = false;
};

/// What cannot be translated, and where. It may have no site.
struct SiteRefusal {
  ir::SiteId site;
  std::string cause;
};

/// `body` takes nothing, and is at Stage::Specialized. Throws SiteRefusal.
Translation translate(const ir::Module& module, ir::FunctionId body, const std::string& name,
                      const std::vector<Parameter>& parameters);

} // namespace hasten::stablehlo
