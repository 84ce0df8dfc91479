#include "driver/python.h"

#include "driver/extension.h"
#include "driver/host.h"
#include "driver/shipment.h"

namespace hasten::driver {
namespace {

std::string shipmentOf(const Target& target, const ModuleFiles& roots, const Bundle& bundle) {
  Shipment shipment(target.job.request);
  shipment.addSources(target.modules);
  shipment.addSources(roots);
  // Nothing else could import a `.ppy` file that is left out of the build.
  for (const auto& [root, rootFile] : roots)
    for (const auto& [name, file] : findModuleFiles({root}, target.job.request.program.searchPath))
      if (file.ends_with(".ppy")) shipment.addSources({{name, file}});
  for (const auto& [place, file] : bundle.copies())
    if (isSourceFile(file)) shipment.addVocabularyFor(file);
  shipment.setNames("roots", roots);
  shipment.setNames("compiled", target.modules);
  return shipment.bytes();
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

} // namespace

Extension::Extension(Target& target, const Options& options, Bundle& bundle)
    : bundle_(bundle), roots_(rootsOf(target.modules, target.job.request.program.searchPath)),
      suffix_(options.abiSuffix ? abiSuffix() : kPlainSuffix) {
  bundle.addRoots({}, roots_);
  CompileRequest& request = target.job.request;
  for (const auto& [name, file] : roots_)
    if (std::ranges::count(request.extensionInits, initSymbolOf(name)) == 0)
      request.extensionInits.push_back(initSymbolOf(name));
  request.shipment = shipmentOf(target, roots_, bundle);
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
