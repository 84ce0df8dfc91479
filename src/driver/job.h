// A program to compile: where it is, how Python would start it, and what to ask of the compiler.
#pragma once

#include "driver/options.h"
#include "driver/project.h"
#include "pipeline/pipeline.h"
#include "support/module_files.h"

namespace hasten::driver {

struct Job {
  Project project;
  /// Its `program.file` is empty for a library, and when there is no source file to compile.
  CompileRequest request;
  /// What Python puts at the front of `sys.path`, unless it is told not to.
  std::optional<std::string> firstPathEntry;
  /// Python reads the main file itself, and not through the import system.
  bool isScript = false;
};

/// As in `python FILE`.
Job jobForScript(const std::string& file, const Options& options);
/// As in `python -m NAME`. It finds the file without running the packages around it.
/// `directory` stands in for the working directory.
Job jobForModule(const std::string& name, const Options& options, const fs::path& directory = {});
/// As in `python DIRECTORY`, or a zip file, which runs the `__main__` inside.
Job jobForPathEntry(const std::string& entry, const Options& options);

/// A library of the modules `names`, each package with its submodules. They are looked for in `searchPath`,
/// and the first one's project gives the configuration. The job keeps only the directories that hold them, so
/// that one build serves every application. Throws Failure for a name that has no source.
Job jobForLibrary(const std::vector<std::string>& names, const std::vector<std::string>& searchPath,
                  const Options& options);
/// A library of one module that is given by its file. `directory` leads to its configuration.
Job jobForSource(LibrarySource source, const fs::path& directory, const Options& options);
/// All the modules that a library's job compiles.
ModuleFiles filesOfLibrary(const Job& job);

/// How a source file or a package's directory is imported.
struct ImportPath {
  /// Dotted, with the packages around it.
  std::string name;
  /// The entry of `sys.path` that leads to it.
  std::string root;
};
ImportPath importPathOf(const fs::path& target);

} // namespace hasten::driver
