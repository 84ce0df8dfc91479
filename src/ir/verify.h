#pragma once

#include "ir/place.h"

namespace hasten::ir {

/// How far the pipeline has come, which decides the ops and reps that may appear.
enum class Stage : uint8_t { Lowered, Specialized, Narrowed };

struct Violation {
  std::string message;
  Place place;
};

/// Its place has no index, since a function does not know its own.
std::optional<Violation> findViolation(const Module& module, const Function& function, Stage stage);

/// Each gives the first rule that is broken, in words, or nothing.
std::optional<std::string> verify(const Module& module, const Function& function, Stage stage);
std::optional<std::string> verify(const Module& module, Stage stage);

} // namespace hasten::ir
