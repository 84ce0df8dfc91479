// What the roads through the compiler have in common.
#pragma once

#include "backend/common/origins.h"
#include "ir/verify.h"
#include "lower/program.h"

#include <chrono>

namespace hasten {

/// Times each phase, and verifies what it leaves.
class Phases {
public:
  using Timings = std::vector<std::pair<std::string, double>>;
  Phases(Timings& timings, bool verifiesEach) : timings_(timings), verifiesEach_(verifiesEach) {}

  void finished(const std::string& name);
  void finished(const std::string& name, const ir::Module& module, ir::Stage stage, bool always = false);

private:
  Timings& timings_;
  const bool verifiesEach_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

backend::Origins originsOf(const Program& program, llvm::ArrayRef<SourceFunctionId> sources);
/// From specialized IR to what a backend takes.
void optimizeModule(ir::Module& module, int stressExits, Phases& phases);

} // namespace hasten
