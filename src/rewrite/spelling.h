// Writes a type as an annotation that means it at one place, and whose evaluation there cannot fail.
#pragma once

#include "rewrite/imports.h"
#include "rewrite/inference.h"

namespace hasten::rewrite {

struct Spelling {
  std::string text;
  Imports imports;
  /// The positions of the module's own class statements that it needs, to be evaluated.
  std::set<size_t> classes;
  /// It has a name that may be unbound at run time, or cannot be subscripted there.
  bool isForCheckers = false;
};

/// Absent if the type cannot be named there. `place` is the definition or target that gets the annotation.
std::optional<Spelling> spell(TypeRef type, const Program& program, const Inference& inference,
                              const Module& module, Node place);

} // namespace hasten::rewrite
