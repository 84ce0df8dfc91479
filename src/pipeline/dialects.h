// The start of the road for a program that a front end gives.
#pragma once

#include "backend/common/input.h"
#include "lower/dialect.h"
#include "pipeline/phases.h"
#include "runtime/image.h"

namespace hasten {

struct TypedProgram {
  /// An executable with no payload yet, at Stage::Specialized. Its lines are those that the user wrote.
  backend::Input input;
  /// For each site. Its file is empty in generated code.
  std::vector<image::Place> places;
  /// The module's body, which takes nothing. The one entry calls it.
  ir::FunctionId body;
};

/// Throws Refusal with all that is wrong. An error that belongs to no line goes to `entry`.
TypedProgram specializeDialect(ProgramRequest request, std::set<std::string, std::less<>> hostSymbols,
                               const WrittenPlace& entry, Phases& phases);

/// The key of a UnitStore for whatever the text identifies.
std::string storeKeyOf(const std::string& identity);

} // namespace hasten
