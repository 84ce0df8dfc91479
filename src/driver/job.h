// A program to compile: where it is, how Python would start it, and what to ask of the compiler.
#pragma once

#include "driver/options.h"
#include "driver/project.h"
#include "pipeline/pipeline.h"

namespace hasten::driver {

struct Job {
  Project project;
  /// Its `program.file` is empty when there is no source file to compile.
  CompileRequest request;
  /// What Python puts at the front of `sys.path`, unless it is told not to.
  std::optional<std::string> firstPathEntry;
};

/// As in `python FILE`.
Job jobForScript(const std::string& file, const Options& options);
/// As in `python -m NAME`. It finds the file without running the packages around it.
Job jobForModule(const std::string& name, const Options& options);
/// As in `python DIRECTORY`, or a zip file, which runs the `__main__` inside.
Job jobForPathEntry(const std::string& entry, const Options& options);

} // namespace hasten::driver
