// One round of inference: what flows into each slot, given the types that the analysis now assumes.
#pragma once

#include "rewrite/inference.h"

namespace hasten::rewrite {

struct Round {
  bool acrossCalls = true;
  /// Whether a value of unknown type spoils the slot that it reaches.
  bool countsUnknown = false;
  /// Those that would only repeat the last round.
  std::set<const Module*> skipped;
};

/// Adds to each slot's `evidence`.
void gatherEvidence(const Program& program, Inference& inference, const Round& round);

} // namespace hasten::rewrite
