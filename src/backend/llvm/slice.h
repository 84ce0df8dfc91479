// Cuts the functions of one unit out of a program. A unit's code is generated from its slice alone, so equal
// slices give equal code, and a slice has no number that something outside it could change.
#pragma once

#include "backend/common/origins.h"
#include "backend/common/plan.h"

namespace hasten::backend {

/// A whole program, ready to be divided.
struct PlannedProgram {
  const ir::Module& module;
  Plan plan;
  /// One for each function.
  Origins origins;
  /// The function that is called in place of each: an identical one, or else itself.
  Table<ir::FunctionId, ir::FunctionId> standIns;
};

/// What the numbers of a slice stand for in the program.
struct Bindings {
  std::vector<ir::FunctionId> functions;
  std::vector<ir::ConstantId> constants;
  std::vector<ir::StaticId> statics;
  std::vector<ir::SiteId> sites;
  /// A slice's line N is `lines[N - 1]`. Line 0 stays nowhere.
  std::vector<int32_t> lines;
};

struct Slice {
  /// Its tables are numbered in order of first use. The functions that it defines come first, and the others
  /// have only a signature.
  ir::Module module;
  Plan plan;
  Origins origins;
  Bindings bindings;
};

/// The slice's plan says that what it defines is internal.
Slice sliceOf(const PlannedProgram& program, llvm::ArrayRef<ir::FunctionId> defined);

/// A digest of `context` and of all that code generation reads of the slice, which is all but the bindings.
std::string digestOf(const Slice& slice, std::string_view context);

} // namespace hasten::backend
