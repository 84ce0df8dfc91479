// Which captured variables need a cell. Most are never bound again, and a closure holds their values.
#pragma once

#include "specialize/body.h"

namespace hasten::specialize {

/// The first operand of make_function that is a cell.
constexpr size_t kFirstCell = 5;

struct Capture {
  /// Its own function may bind it after a closure has captured it.
  bool rebound = false;
  /// It may be captured or read before it is bound.
  bool mayBeUnbound = false;
  /// It is bound once, to the one function that captures it before that, which so refers to itself.
  const ir::Inst* recursion = nullptr;
};

Capture analyseCapture(const Body& body, uint32_t variable);

} // namespace hasten::specialize
