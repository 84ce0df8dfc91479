// Finds the sources that POST's rules make one program of an entry module.
#pragma once

#include "driver/python.h"

#include "driver/job.h"

namespace hasten::driver {

/// Follows the imports at the top level of each module.
class SourceLinker {
public:
  SourceLinker(const ImportPath& entry, const std::vector<std::string>& searchPath);

  ModuleFiles modules;
  /// What is kept of each `__init__`, as code and as source.
  py::Object packages = py::Object::own(PyDict_New());
  std::map<std::string, std::string> packageTexts;
  bool hasUfuncs = false;
  /// The first import that is neither linked nor installed.
  std::string missing;

private:
  ModuleLocation locate(const std::string& name) const;
  /// True if it is one of the sources.
  bool add(const std::string& name);
  /// The modules that a statement may import. The first is one that it has to.
  std::vector<std::string> importedBy(const py::Object& statement, const std::string& importer) const;
  void readModule(const std::string& name, const py::Object& tree);
  bool isAvailable(const std::string& name);
  /// Only its imports of other sources, its constants and its aliases count.
  void readPackage(const std::string& name, const py::Object& tree);

  fs::path root_;
  std::string top_;
  std::vector<std::string> searchPath_;
};

/// Empty unless the path is a source file or a package.
fs::path entryFileOf(const fs::path& path);
/// The name of the file, or of the package that it stands for.
std::string stemOfEntry(const fs::path& file);

} // namespace hasten::driver
