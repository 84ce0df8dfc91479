// What the variables of one module hold. A variable has one fact, which covers everything that is ever
// assigned to it, so the fact is true wherever an expression is moved to. Annotations are never trusted.
#pragma once

#include "bytecode/fact.h"
#include "syntax/meanings.h"

namespace hasten::bytecode {

using syntax::Scope;

/// The scope that owns it, which is null for a global, and its mangled name.
using Variable = std::pair<const Scope*, std::string>;
Variable variableOf(const Scope& scope, const std::string& name);

/// The variables that are sure to be bound, in the order in which they came to be. One that anything deletes
/// has no fact, so being here is of no use to it.
class BoundVariables {
public:
  void add(const Variable& variable);
  size_t size() const { return order_.size(); }
  /// Removes all but the first `count`, and gives those that it removed.
  std::vector<Variable> truncate(size_t count);
  bool isAmongFirst(size_t count, const Variable& variable) const;

private:
  std::vector<Variable> order_;
  std::map<Variable, size_t> positions_;
};

/// Where an expression is evaluated.
struct Place {
  const Scope* scope = nullptr;
  const BoundVariables* bound = nullptr;
  size_t boundCount = 0;

  bool isBound(const Variable& variable) const { return bound && bound->isAmongFirst(boundCount, variable); }
};

struct ProgramFacts {
  const syntax::Project& project;
  const syntax::Exposures& exposures;
  syntax::Meanings meanings;
  /// Each name that may reach a module's global from outside: attributes, imported names and strings.
  std::set<std::string> mentioned;
  std::set<std::string> starImported;

  ProgramFacts(const syntax::Project& project, const syntax::Exposures& exposures);
};

class ModuleFacts {
public:
  ModuleFacts(const ProgramFacts& program, const syntax::ProjectModule& module);

  Evaluation evaluate(Node expression, const Place& place) const;
  /// The `def` that a callee is sure to mean, if it is a plain function of this module's top level.
  Node functionOf(Node callee, const Scope& scope) const;
  /// As in "builtins.len", if the expression is sure to mean that. Otherwise empty.
  std::string libraryNameOf(Node expression, const Scope& scope) const;
  /// Reading this name, or dotted name of a library, cannot fail.
  bool isAvailable(Node expression, const Place& place) const;

  bool isOptDirective(Node callee, const Scope& scope) const {
    return program_.meanings.of(module_, scope, callee).libraryName() == "hasten.opt";
  }
  /// Whether a function may get more variables than the program gave it.
  bool allowsTemporaries(const Scope& scope) const;
  /// A name that the module does not use.
  std::string addTemporary(const Fact& fact);

  const syntax::SourceFile& file() const { return *module_.file; }

private:
  /// One of the things that a variable is given.
  struct Source {
    enum class Kind : uint8_t { Value, Augmented, RangeItem, Count };
    Variable target;
    Kind kind;
    const Scope* scope;
    Node node;
  };

  struct Knowledge {
    Fact fact;
    /// How many of the places that bind it are among the sources.
    int bindings = 0;
    int changes = 0;
    bool isWrittenFromInside = false;
  };

  void collectStatement(Node statement, const Scope& scope);
  void collectAssignment(Node target, Node value, const Scope& scope);
  void collectLoop(Node loop, const Scope& scope, const Scope& scopeOfIterable);
  void collectArguments();
  void addSource(Node name, const Scope& scope, Source source);
  bool isFullyKnown(const Variable& variable, const Knowledge& knowledge) const;
  Fact factOf(const Source& source) const;
  void solve();

  Evaluation evaluateName(Node name, const Place& place) const;
  Evaluation evaluateLibraryConstant(Node expression, const Place& place) const;
  Evaluation evaluateComparison(Node comparison, const Place& place) const;
  Evaluation evaluateChoice(Node choice, const Place& place) const;
  Evaluation evaluateCall(Node call, const Place& place) const;

  const ProgramFacts& program_;
  const syntax::ProjectModule& module_;
  std::vector<Source> sources_;
  std::map<Variable, Knowledge> variables_;
  std::map<std::string, Fact> temporaries_;
  std::set<std::string> usedNames_;
  bool importsStar_ = false;
};

/// The name under which a function's scope has the fact of its result.
constexpr const char* kResultName = "<result>";

/// All its arguments are plain and positional.
bool isPlainCall(Node call);
/// It is a plain call that gives each parameter of the function one argument.
bool fillsParameters(Node call, Node function);

} // namespace hasten::bytecode
