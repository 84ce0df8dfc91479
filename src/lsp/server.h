// The language server, and what it needs from the command that starts it.
#pragma once

#include "check/contracts/contracts.h"

#include <functional>

namespace hasten::lsp {

struct ProjectSettings {
  std::string root;
  std::vector<std::string> sourceRoots;
  check::Policy policy;
  /// Why the configuration cannot be used, if it cannot.
  std::string problem;
};

struct Host {
  std::string version;
  /// If it is not empty, every file belongs to this directory's project.
  std::string root;
  /// Those of the project that a directory is in.
  std::function<ProjectSettings(const std::string& directory)> settingsOf;
  /// Whether a search for the project's files should pass over a directory.
  std::function<bool(const std::string& directory)> isForeign;
  /// These two load the compiler, and are called only in a child process. `others` are the project's files,
  /// through which a library's functions get their types.
  std::function<Report(const std::string& file, const std::vector<std::string>& others)> reportOn;
  std::function<check::Diagnostics(const std::string& file, const check::CompilerContracts&)> testContracts;
  std::function<std::string(const Report&)> writeReport;
  std::function<Report(const std::string& written)> readReport;
};

/// Serves one editor over the standard streams, and gives the exit status.
int serve(const Host& host);

} // namespace hasten::lsp
