// Finds what a name is sure to mean, where the exposure scan finds what it may mean.
#pragma once

#include "syntax/exposure.h"

namespace hasten::syntax {

/// What an expression gives, if evaluating it does not raise.
struct Meaning {
  enum class Kind : uint8_t {
    Unknown,
    Module,     ///< `name` is the module's.
    Library,    ///< `name` is a member of the standard library, as in "abc.ABC" or "builtins.list".
    Definition, ///< The global `name` of `module`, which only `statement` binds.
  };
  Kind kind = Kind::Unknown;
  std::string name;
  const ProjectModule* module = nullptr;
  /// A `class`, a `def`, a `type` or an assignment.
  Node statement;

  /// Empty unless it is a Library.
  std::string libraryName() const { return kind == Kind::Library ? name : ""; }
};

class Meanings {
public:
  Meanings(const Project& project, const Exposures& exposures);

  /// Unknown for all but names and dotted names.
  Meaning of(const ProjectModule& module, const Scope& scope, Node expression) const {
    return follow(module, scope, expression, 0);
  }
  Meaning ofGlobal(const ProjectModule& module, const std::string& name, int hops = 0) const;
  /// The statement that binds a global, if that is fixed: it keeps its first value, and is no builtin before.
  Node definitionOf(const ProjectModule& module, const std::string& name) const {
    const Binding* found = binding(module, name);
    return found ? found->statement : Node();
  }
  /// True if an unconditional statement above `line` binds the fixed global.
  bool isBoundBefore(const ProjectModule& module, const std::string& name, int line) const;

private:
  struct Binding {
    Node statement;
    /// For an import: the module, and the member of it if there is one.
    std::string source;
    std::string member;
    /// How many statements bind it in this same way.
    int count = 0;
  };

  void collect(const ProjectModule& module, Node statement);
  void collectImport(const ProjectModule& module, Node statement);
  void add(const ProjectModule& module, const std::string& name, const Binding& binding);
  const Binding* binding(const ProjectModule& module, const std::string& name) const;
  Meaning follow(const ProjectModule& module, const Scope& scope, Node expression, int hops) const;
  int bindingCount(const ProjectModule& module, const std::string& name) const;
  Meaning ofMember(const std::string& module, const std::string& member, int hops) const;

  const Project& project_;
  const Exposures& exposures_;
  std::map<const ProjectModule*, std::map<std::string, Binding>> bindings_;
  std::map<const ProjectModule*, std::map<std::string, int>> starBindings_;
  /// Attributes that are assigned on what may be a package.
  std::set<std::string> assignedOnImports_;
};

} // namespace hasten::syntax
