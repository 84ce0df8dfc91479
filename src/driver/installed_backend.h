// A backend from a package's `hasten.backends` entry point. python/hasten/backends calls its code.
#pragma once

#include "driver/python.h"

#include "driver/job.h"

namespace hasten::driver {

class InstalledBackend {
public:
  /// The one that `--backend` names. Each throws Failure if there is none, or it cannot be used with these
  /// options. `target` leads to its configuration.
  static InstalledBackend named(const Options& options, const fs::path& target);
  /// The one that has the format which `emit` asks for.
  static InstalledBackend forFormat(const Options& options, const fs::path& target);

  /// That of the format.
  std::string extension() const { return session_.attr("extension").toString(); }
  bool isBinary() const { return session_.attr("is_binary").isTrue(); }

  /// These take source or a `.hir` file. Where that is not valid Python, they print why and give nothing.
  std::optional<std::string> emit(const fs::path& source) const;
  bool build(const fs::path& source) const;

private:
  InstalledBackend(const char* opener, const std::string& name, const Options& options,
                   const fs::path& target);
  /// Compiles, runs the backend's passes, and has it validate their result, which the session then holds.
  std::optional<CompileResult> prepare(const fs::path& source) const;

  Options options_;
  Project project_;
  py::Object session_;
  std::string name_;
  std::string triple_;
};

/// What `doctor` says of one.
struct BackendStatus {
  std::string name;
  std::vector<std::string> facts;
  std::vector<std::string> problems;
};

std::vector<BackendStatus> surveyInstalledBackends(const Project& project);

} // namespace hasten::driver
