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

constexpr const char* kLoaderName = "<hasten extension loader>";

Object compileLoader() {
  const std::string source = contentOf(packageDirectory() / "_extension_loader.py");
  constexpr int kWithoutDocstrings = 2;
  return Object::own(
      Py_CompileStringExFlags(source.c_str(), kLoaderName, Py_file_input, nullptr, kWithoutDocstrings));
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

/// A library with no code, which needs another from its own directory. Python's search for the `PyInit_`
/// symbol goes on into that one.
class Forwarder {
public:
  std::string to(const fs::path& path) const {
    std::string needed = "$ORIGIN/" + path.string();
    if (needed.size() > room_) throw Failure("the path " + path.string() + " is too long for an extension");
    needed.resize(room_);
    return std::string(image_).replace(start_, room_, needed);
  }

  bool matches(std::string content) const {
    return content.size() == image_.size() && content.replace(start_, room_, image_, start_, room_) == image_;
  }

private:
  std::string image_ = contentOf(packageDirectory() / "runtime" / "forwarder.so");
  size_t start_ = image_.find("@@@@@@@@");
  size_t room_ = image_.find('\0', start_) - start_;
};

/// No record knows of one that setuptools, or a wheel, has put in its place.
bool isHastenExtension(const fs::path& file) {
  const std::string content = readFile(file).value_or("");
  return content.find(kLoaderName) != std::string::npos || Forwarder().matches(content);
}

constexpr const char* kPlainSuffix = ".so";

/// As in `.cpython-313-x86_64-linux-gnu.so`. Python prefers it to the plain one.
std::string abiSuffix() { return py::import("_imp").attr("extension_suffixes")()[0].toString(); }

} // namespace

Extension::Extension(Target& target, const Options& options, Bundle& bundle)
    : bundle_(bundle), roots_(rootsOf(target.modules, target.job.request.program.searchPath)),
      suffix_(options.abiSuffix ? abiSuffix() : kPlainSuffix) {
  bundle.addRoots({}, roots_);
  CompileRequest& request = target.job.request;
  for (const auto& [name, file] : roots_)
    if (std::ranges::count(request.extensionInits, initSymbolOf(name)) == 0)
      request.extensionInits.push_back(initSymbolOf(name));
  request.shipment = makeShipment(target, roots_, bundle);
}

fs::path Extension::placeOfExtension(const std::string& root, const std::string& suffix) const {
  return placeOf(root, roots_.at(root)).replace_extension(suffix);
}

bool Extension::isForAnotherPython(const fs::path& place) const {
  return place.extension() == kPlainSuffix && !place.native().ends_with(abiSuffix()) &&
         std::ranges::any_of(roots_, [&](const auto& root) {
           return place.native().starts_with(placeOfExtension(root.first, ".cpython-").native());
         });
}

void Extension::claimEarlierExtensions(const std::string& root) {
  for (const std::string& suffix : {abiSuffix(), std::string(kPlainSuffix)}) {
    const fs::path place = placeOfExtension(root, suffix);
    const fs::path file = bundle_.directory() / place;
    if (isHastenExtension(file))
      bundle_.claim(place);
    else if (isFile(file) && suffix_ == kPlainSuffix && suffix != suffix_)
      throw Failure(displayPath(file) +
                        " would be imported instead of this build, and Hasten did not write it",
                    "remove it, or give another directory with `-o`");
  }
}

fs::path Extension::write(const fs::path& artifact) {
  fs::path library = placeOfExtension(roots_.begin()->first, suffix_);
  std::set<std::string> names;
  for (const auto& [name, file] : roots_) {
    names.insert("module " + name);
    claimEarlierExtensions(name);
    const fs::path place = placeOfExtension(name, suffix_);
    bundle_.add(place,
                place == library
                    ? contentOf(artifact)
                    : Forwarder().to(("/" / library).lexically_relative(("/" / place).parent_path())),
                true);
  }
  bundle_.write(names, [&](const fs::path& place) { return isForAnotherPython(place); });
  return library;
}

} // namespace hasten::driver
