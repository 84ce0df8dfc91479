#include "driver/python.h"

#include "driver/extension.h"
#include "driver/host.h"

#include <marshal.h>

namespace hasten::driver {
namespace {

using py::Object;

/// PEP 489 spells a name that is not ASCII in Punycode.
std::string initSymbolOf(const std::string& name) {
  const std::string leaf = name.substr(name.rfind('.') + 1);
  const Object text = py::str(leaf);
  if (PyUnicode_IS_ASCII(text.get())) return "PyInit_" + leaf;
  std::string encoded = text.attr("encode")(py::str("punycode")).toString();
  std::ranges::replace(encoded, '-', '_');
  return "PyInitU_" + encoded;
}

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

Object namesOf(const ModuleFiles& modules) {
  std::vector<std::string> names;
  for (const auto& [name, file] : modules) names.push_back(name);
  return tupleOf(names);
}

/// The `Sources` of python/hasten/_extension_loader.py.
class Sources {
public:
  void add(const std::string& name, const fs::path& place, const fs::path& file) const {
    const Object row =
        Object::own(PyTuple_Pack(2, py::str(place.native()).get(), py::bytes(contentOf(file)).get()));
    py::check(PyDict_SetItem(dict.get(), py::str(name).get(), row.get()));
  }

  void add(const ModuleFiles& modules) const {
    for (const auto& [name, file] : modules) add(name, placeOf(name, file), file);
  }

  Object dict = Object::own(PyDict_New());
};

Sources vocabulary() {
  const Sources sources;
  sources.add(findModuleFiles({"hasten.vocabulary"}, {packageDirectory().parent_path()}));
  for (const std::string name : {"hasten", "ppy"})
    sources.add(name, name + "/__init__.py", packageDirectory() / "_stand_in.py");
  return sources;
}

Object compileLoader() {
  const std::string source = contentOf(packageDirectory() / "_extension_loader.py");
  constexpr int kWithoutDocstrings = 2;
  return Object::own(Py_CompileStringExFlags(source.c_str(), "<hasten extension loader>", Py_file_input,
                                             nullptr, kWithoutDocstrings));
}

/// runtime/cpython/extension.cpp has the format.
std::string makeShipment(const Target& target, const ModuleFiles& roots, const Bundle& bundle) {
  const Sources sources;
  sources.add(target.modules);
  sources.add(roots);
  // Nothing else could import a `.ppy` file that is left out of the build.
  for (const auto& [root, rootFile] : roots)
    for (const auto& [name, file] : findModuleFiles({root}, target.job.request.program.searchPath))
      if (file.ends_with(".ppy")) sources.add(name, placeOf(name, file), file);
  const bool needsVocabulary = std::ranges::any_of(bundle.copies(), [](const auto& copy) {
    return isSourceFile(copy.second) && importsVocabulary(contentOf(copy.second));
  });

  const Object shipment = Object::own(Py_BuildValue(
      "O{sOsOsOsOsOsO}", compileLoader().get(), "sources", sources.dict.get(), "roots", namesOf(roots).get(),
      "compiled", namesOf(target.modules).get(), "vocabulary",
      (needsVocabulary ? vocabulary() : Sources()).dict.get(), "optimize",
      py::sys("flags").attr("optimize").get(), "cpu_features",
      tupleOf(target.job.request.hostCpu ? processorFeatures() : std::vector<std::string>()).get()));
  std::string bytes =
      Object::own(PyMarshal_WriteObjectToString(shipment.get(), Py_MARSHAL_VERSION)).toString();
  const uint64_t size = bytes.size();
  return bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

/// A library with no code, which needs the one at `path` from its own directory. Python's search for the
/// `PyInit_` symbol goes on into that one.
std::string makeForwarder(const fs::path& path) {
  std::string image = contentOf(packageDirectory() / "runtime" / "forwarder.so");
  const size_t start = image.find("@@@@@@@@");
  const size_t room = image.find('\0', start) - start;
  std::string needed = "$ORIGIN/" + path.string();
  if (needed.size() > room) throw Failure("the path " + path.string() + " is too long for an extension");
  needed.resize(room);
  return image.replace(start, room, needed);
}

} // namespace

Extension::Extension(Target& target, const Options& options, Bundle& bundle)
    : bundle_(bundle), roots_(rootsOf(target.modules, target.job.request.program.searchPath)),
      suffix_(options.abiSuffix ? py::import("_imp").attr("extension_suffixes")()[0].toString() : ".so") {
  bundle.addRoots({}, roots_);
  CompileRequest& request = target.job.request;
  for (const auto& [name, file] : roots_) {
    if (std::ranges::count(request.extensionInits, initSymbolOf(name)) == 0)
      request.extensionInits.push_back(initSymbolOf(name));
    const fs::path place = placeOf(name, file);
    if (!isFile(bundle.directory() / placeOfExtension(name)))
      bundle.protect(isPackageFile(file) ? place.parent_path() : place);
  }
  request.shipment = makeShipment(target, roots_, bundle);
}

fs::path Extension::placeOfExtension(const std::string& root) const {
  return placeOf(root, roots_.at(root)).replace_extension(suffix_);
}

fs::path Extension::write(const fs::path& artifact) {
  fs::path library = placeOfExtension(roots_.begin()->first);
  for (const auto& [name, file] : roots_) {
    const fs::path place = placeOfExtension(name);
    bundle_.add(place,
                place == library
                    ? contentOf(artifact)
                    : makeForwarder(("/" / library).lexically_relative(("/" / place).parent_path())),
                true);
  }
  bundle_.write();
  return library;
}

} // namespace hasten::driver
