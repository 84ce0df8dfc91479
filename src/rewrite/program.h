// The modules, tied to the type analysis of their present text.
#pragma once

#include "check/workspace.h"
#include "rewrite/module.h"

namespace hasten::rewrite {

using check::TypeKind;
using check::TypeRef;
using check::Types;

/// It is out of date once a module is edited.
class Program {
public:
  Program(Modules& modules, check::Workspace& workspace);

  const check::Module& analysisOf(const Module& module) const { return *analyses_.at(&module); }
  /// Null for a module that is not one of `modules`.
  const Module* sourceOf(const check::Module& analysis) const;
  bool owns(const check::Class& cls) const { return sourceOf(*cls.scope->module) != nullptr; }

  /// The member of that name in the nearest base that has one, or null.
  const check::Symbol* overridden(const check::Class& cls, const std::string& name) const;

  TypeRef typeOf(const Module& module, Node node) const { return workspace.typeOf(analysisOf(module), node); }
  const check::Symbol* symbolOf(const Module& module, Node node) const {
    return workspace.symbolOf(analysisOf(module), node);
  }
  const std::vector<check::Callee>& calleesOf(const Module& module, Node node) const {
    return workspace.calleesOf(analysisOf(module), node);
  }

  const Modules& modules;
  check::Workspace& workspace;

private:
  std::map<const Module*, const check::Module*> analyses_;
};

} // namespace hasten::rewrite
