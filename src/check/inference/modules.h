// Finds, reads and binds modules, and drops those that an edit makes stale.
#pragma once

#include "check/workspace.h"

namespace hasten::check::inference {

struct Imported {
  /// Null if it is missing or has no types.
  const Module* module = nullptr;
  bool exists = false;
};

class Modules {
public:
  explicit Modules(const std::vector<std::string>& searchPath);

  bool hasTypeshed() const { return !typeshed_.empty(); }
  const Module* open(const std::string& path);
  const Module* standard(const std::string& name);
  const Module& builtins() { return *(builtins_ ? builtins_ : builtins_ = standard("builtins")); }
  Imported find(const Module& from, const std::string& name);
  /// The module that an ImportFrom takes from.
  Imported sourceOf(const Module& from, Node statement);
  Imported submodule(const Module& package, const std::string& name);

  /// With no text, the file is read again.
  void replace(const std::string& path, std::optional<std::string> text);
  /// Stale modules are kept, since interned types point into them.
  size_t staleCount() const { return stale_.size(); }
  /// Drops every module, and keeps the overlays and the trees.
  void clear();
  std::vector<Module*> projectModules();

private:
  struct Source {
    std::string text;
    syntax::Object tree;
    std::optional<Diagnostic> error;
  };

  bool isFile(const std::string& path) const;
  Module* load(const std::string& path, const std::string& name, Module::Origin origin);
  /// `stem` is a path without its suffix.
  Imported loadStem(const std::string& stem, const std::string& name, Module::Origin origin);
  Imported search(const std::string& root, const std::string& name, bool isForProject);
  Imported searchVocabulary(const std::string& name);
  Imported searchInstalled(const std::string& name);
  Imported noteUse(const Module& from, Imported found);
  void retire(const std::string& path);

  std::vector<std::string> searchPath_;
  std::vector<std::string> installedPath_;
  std::string typeshed_;
  std::string hastenPackage_;
  const Module* builtins_ = nullptr;
  std::set<std::string> standardNames_;
  std::map<std::string, std::string> overlays_;
  std::map<std::string, Source> sources_;
  /// By path, or for a namespace package by directory.
  std::map<std::string, std::unique_ptr<Module>> loaded_;
  std::vector<std::unique_ptr<Module>> stale_;
  /// By the importer's root and the name, or by a stem.
  std::map<std::string, Imported> found_;
  std::map<std::string, std::set<std::string>> importers_;
};

} // namespace hasten::check::inference
