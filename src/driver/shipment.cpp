#include "driver/shipment.h"

#include "driver/host.h"

#include <marshal.h>

namespace hasten::driver {
namespace {

using py::Object;

/// May be wrong only by saying yes.
bool importsVocabulary(const std::string& source) {
  const auto isInName = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_';
  };
  for (const std::string_view word : {"hasten", "ppy"})
    for (size_t at = source.find(word); at != std::string::npos; at = source.find(word, at + 1))
      if (at > 0 && !isInName(source[at - 1]) && !isInName(source[at + word.size()])) return true;
  return false;
}

Object tupleOf(const std::vector<std::string>& texts) {
  return Object::own(PyList_AsTuple(py::list(texts).get()));
}

/// To the `Sources` of python/hasten/_extension_loader.py.
void addSource(const Object& sources, const std::string& name, const fs::path& place, const fs::path& file) {
  const Object row =
      Object::own(PyTuple_Pack(2, py::str(place.native()).get(), py::bytes(contentOf(file)).get()));
  py::check(PyDict_SetItem(sources.get(), py::str(name).get(), row.get()));
}

Object compileLoader() {
  const std::string source = contentOf(packageDirectory() / "_extension_loader.py");
  constexpr int kWithoutDocstrings = 2;
  return Object::own(
      Py_CompileStringExFlags(source.c_str(), kLoaderName, Py_file_input, nullptr, kWithoutDocstrings));
}

} // namespace

// PEP 489 spells a name that is not ASCII in Punycode.
std::string initSymbolOf(const std::string& name) {
  const std::string leaf = name.substr(name.rfind('.') + 1);
  const Object text = py::str(leaf);
  if (PyUnicode_IS_ASCII(text.get())) return "PyInit_" + leaf;
  std::string encoded = text.attr("encode")(py::str("punycode")).toString();
  std::ranges::replace(encoded, '-', '_');
  return "PyInitU_" + encoded;
}

std::string abiSuffix() { return py::import("_imp").attr("extension_suffixes")()[0].toString(); }

Shipment::Shipment(const CompileRequest& request) {
  set("sources", sources_);
  set("vocabulary", vocabulary_);
  set("optimize", py::sys("flags").attr("optimize"));
  set("cpu_features", tupleOf(request.hostCpu ? processorFeatures() : std::vector<std::string>()));
}

void Shipment::addSources(const ModuleFiles& modules) {
  for (const auto& [name, file] : modules) addSource(sources_, name, placeOf(name, file), file);
}

void Shipment::addVocabularyFor(const fs::path& file) {
  if (vocabulary_.isTrue() || !importsVocabulary(contentOf(file))) return;
  for (const auto& [name, own] : findModuleFiles({"hasten.vocabulary"}, {packageDirectory().parent_path()}))
    addSource(vocabulary_, name, placeOf(name, own), own);
  for (const std::string name : {"hasten", "ppy"})
    addSource(vocabulary_, name, name + "/__init__.py", packageDirectory() / "_stand_in.py");
}

void Shipment::set(const char* key, const Object& value) {
  py::check(PyDict_SetItemString(description_.get(), key, value.get()));
}

void Shipment::setNames(const char* key, const ModuleFiles& modules) {
  std::vector<std::string> names;
  for (const auto& [name, file] : modules) names.push_back(name);
  set(key, tupleOf(names));
}

std::string Shipment::bytes() const {
  const Object whole = Object::own(PyTuple_Pack(2, compileLoader().get(), description_.get()));
  std::string bytes = Object::own(PyMarshal_WriteObjectToString(whole.get(), Py_MARSHAL_VERSION)).toString();
  const uint64_t size = bytes.size();
  return bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

} // namespace hasten::driver
