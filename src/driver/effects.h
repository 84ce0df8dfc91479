// What the checker knows of a function's effects, for `explain` and `inspect`.
#pragma once

#include "driver/project.h"
#include "support/report.h"

#include <map>
#include <memory>

namespace hasten::check {
class Workspace;
}

namespace hasten::driver {

class EffectFinder {
public:
  explicit EffectFinder(const Project& project);
  ~EffectFinder();

  /// Lines to print. There are none for a module's body or a lambda, or if typeshed is not installed.
  std::vector<std::string> describe(const FunctionReport& function);

private:
  /// By the line of the `def`.
  using FileEffects = std::map<int, std::vector<std::string>>;
  FileEffects read(const std::string& file);

  std::unique_ptr<check::Workspace> workspace_;
  std::map<std::string, FileEffects> files_;
};

} // namespace hasten::driver
