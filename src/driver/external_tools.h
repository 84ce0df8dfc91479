// The formatters, linters and type checkers that `fmt` and `lint` hand their work to.
#pragma once

#include "driver/files.h"

#include <map>

namespace hasten::driver {

struct ToolOutcome {
  std::string out;
  std::string err;
  long status = 0;
};

struct ToolCall {
  std::vector<std::string> arguments;
  fs::path directory;
  std::string input;
  /// Added to the environment.
  std::map<std::string, std::string> variables;
  /// With 0 it may take any time.
  int seconds = 0;
};

class ExternalTool {
public:
  /// The one that is installed for this interpreter, and so sees its packages; or else the one on the PATH.
  static std::optional<ExternalTool> find(const std::string& name);
  /// Throws Failure if there is none.
  static ExternalTool require(const std::string& name);

  const std::string& name() const { return name_; }
  /// Throws Failure if it does not start, or does not end in time.
  ToolOutcome run(const ToolCall& call) const;
  /// As in "`ruff` failed with status 2", with the start of what it said.
  std::string describeFailure(const ToolOutcome& outcome) const;

private:
  std::string name_;
  std::vector<std::string> command_;
};

} // namespace hasten::driver
