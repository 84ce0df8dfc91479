// Tells whether a name can mean something other than its module's text says.
#pragma once

#include "rewrite/module.h"

namespace hasten::rewrite {

class Rebindings {
public:
  explicit Rebindings(const Modules& modules);

  /// As `Module::meaningOf`, but empty if a patch, a `*` import or a write to the namespace could change it.
  std::string sureMeaningOf(const Module& module, Node expression) const;
  bool mayRebind(const Module& module, const std::string& global) const;
  /// True if a global may be reached by something other than a Name of its module.
  bool isNamedElsewhere(const Module& module, const std::string& global) const;

private:
  void scan(const Module& module, Node node);
  bool starImportsBring(const Module& module, const std::string& name, std::set<const Module*>& seen) const;

  const Modules& modules_;
  /// Attributes that are assigned or deleted, and the last parts of strings, which `mock.patch` may be given.
  std::set<std::string> patched_;
  /// Dotted names that are imported, or read as attributes.
  std::set<std::string> reached_;
  /// Modules whose namespace is written under computed names.
  std::set<std::string> open_;
};

} // namespace hasten::rewrite
