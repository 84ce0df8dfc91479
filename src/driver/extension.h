// `hasten build --python-extension`: a library that Python imports without Hasten.
#pragma once

#include "driver/bundle.h"
#include "driver/targets.h"

namespace hasten::driver {

/// Each root of the library gets an extension file. The first is the artifact, and the others load that one.
class Extension {
public:
  /// Adds the roots' files to the bundle, and to the target's request what an extension has to carry.
  Extension(Target& target, const Options& options, Bundle& bundle);

  /// Writes the bundle with the extension files, and returns the artifact's place.
  fs::path write(const fs::path& artifact);

private:
  fs::path placeOfExtension(const std::string& root, const std::string& suffix) const;
  bool isForAnotherPython(const fs::path& place) const;
  void claimEarlierExtensions(const std::string& root);

  Bundle& bundle_;
  ModuleFiles roots_;
  std::string suffix_;
};

} // namespace hasten::driver
