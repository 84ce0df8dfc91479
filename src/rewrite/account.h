// What a strict check says of the rewritten modules, in the classes that `migrate` reports.
#pragma once

#include "rewrite/annotate.h"
#include "rewrite/passes.h"

namespace hasten::rewrite {

enum class Classification : uint8_t {
  Autofixed,
  RequiresRewrite,
  DynamicBoundary,
  Unsupported,
  OptimizationOpportunity
};
constexpr std::string_view kClassificationNames[] = {"AUTOFIXED", "REQUIRES_REWRITE", "DYNAMIC_BOUNDARY",
                                                     "UNSUPPORTED", "OPTIMIZATION_OPPORTUNITY"};

struct Finding {
  Classification classification;
  const Module* module;
  Span span;
  /// A diagnostic's code, or the name of a pass.
  std::string code;
  std::string message, help;
};

struct Account {
  check::Diagnostics diagnostics;
  /// By file, with what was rewritten first.
  std::vector<Finding> findings;
  int strictErrors = 0;
};

Account takeAccount(Modules& modules, check::Workspace& workspace, const check::Policy& policy,
                    const std::vector<Rewrite>& rewrites, const Outcome& outcome);

} // namespace hasten::rewrite
