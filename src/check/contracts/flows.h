// Each value that goes to a place with a declared type.
#pragma once

#include "check/contracts/outline.h"

namespace hasten::check::contracts {

struct Flow {
  Node value;
  TypeRef declared = nullptr;
  /// As in "the result of `f`".
  std::string place;
  /// Where `declared` is written.
  const Module* module = nullptr;
  Node annotation;

  /// Adds a note of the annotation, unless that is on the value's own line.
  void noteDeclaration(Diagnostic& diagnostic) const;
};

/// The items of a display and the arms of a conditional have flows of their own.
std::vector<Flow> flowsIn(const Outline& outline);

void checkRanges(Outline& outline, const std::vector<Flow>& flows);
void checkDynamicValues(Outline& outline, const std::vector<Flow>& flows);

} // namespace hasten::check::contracts
