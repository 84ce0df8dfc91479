// What an extension carries beside its native code. runtime/cpython/extension.cpp has the format, and
// python/hasten/_extension_loader.py reads the description.
#pragma once

#include "driver/python.h"

#include "driver/targets.h"

namespace hasten::driver {

/// The file name of the loader's code, and so a mark of each extension.
constexpr const char* kLoaderName = "<hasten extension loader>";

/// The function that Python calls to import the module.
std::string initSymbolOf(const std::string& name);
/// As in `.cpython-313-x86_64-linux-gnu.so`. Python prefers it to the plain one.
std::string abiSuffix();

class Shipment {
public:
  explicit Shipment(const CompileRequest& request);

  void addSources(const ModuleFiles& modules);
  /// Carries the vocabulary if this file may import it.
  void addVocabularyFor(const fs::path& file);
  void set(const char* key, const py::Object& value);
  void setNames(const char* key, const ModuleFiles& modules);
  std::string bytes() const;

private:
  py::Object description_ = py::Object::own(PyDict_New());
  py::Object sources_ = py::Object::own(PyDict_New());
  py::Object vocabulary_ = py::Object::own(PyDict_New());
};

} // namespace hasten::driver
