// Finds a file's scopes and what each name in them means, and lists what the exposure scan looks at.
#pragma once

#include "syntax/node.h"

#include <deque>
#include <map>
#include <set>

namespace hasten::syntax {

struct Scope {
  /// TypeParameters is the code that makes a generic definition, or that computes a plain `type` alias.
  /// Annotations is the `__annotate__` of a module, or of a function that is neither generic nor a method.
  enum class Kind : uint8_t {
    Module,
    Function,
    Lambda,
    Class,
    Comprehension,
    Generator,
    TypeParameters,
    Annotations
  };
  Kind kind = Kind::Module;
  Node node;
  Scope* parent = nullptr;
  /// The innermost class, which private names are mangled with.
  std::string className;
  /// It has `yield` or `await`, or is `async`.
  bool suspends = false;
  /// It has `await`, or is `async`.
  bool awaits = false;
  bool yields = false;

  // All the names below are mangled.
  std::set<std::string> bound;
  /// How many places assign or delete each of its variables. The module's counts those in any scope.
  std::map<std::string, int> bindings;
  /// Its variables that a `del` or an `except ... as` unbinds.
  std::set<std::string> deleted;
  std::set<std::string> declaredGlobal;
  std::set<std::string> declaredNonlocal;
  /// Its variables that a nested scope holds in a closure. Comprehensions hold none: they run in place.
  std::set<std::string> captured;
  /// Its closure, in the order of `co_freevars`, with the scope that owns each variable.
  std::map<std::string, const Scope*> free;
  /// A comprehension's are recorded in the scope that runs it.
  std::set<std::string> globalsRead;
  std::set<std::string> globalsWritten;

  int bindingsOf(const std::string& name) const { return bindings.contains(name) ? bindings.at(name) : 0; }
  std::string mangle(std::string name) const;
  /// The scope whose variable `name` is here; null for a global.
  const Scope* owner(const std::string& name) const;
  /// This scope, or for a comprehension the one that it runs in.
  const Scope& host() const { return kind == Kind::Comprehension ? parent->host() : *this; }
  /// `co_name`
  std::string name() const;
};

/// A use of a name with the attributes that follow it, as in `os.path.join`.
struct Reference {
  const Scope* scope;
  std::vector<std::string> path;
  /// The whole expression.
  Node node;
  /// The Call that calls it, if any.
  Node call;
  /// Its last part is assigned or deleted.
  bool writes = false;
};

struct ScopedNode {
  const Scope* scope;
  Node node;
};

/// Thrown for a tree too deep to walk on the C++ stack.
struct NestedTooDeeply {
  int line;
};

class Scopes {
public:
  /// `root` is a Module, or one of its top-level functions when only that is wanted.
  Scopes(Node root, bool postponesAnnotations);
  Scopes(const Scopes&) = delete;

  const Scope& module() const { return all.front(); }
  /// The scope that a definition, lambda or comprehension opens. For a generic one, the inner scope.
  const Scope& openedBy(Node node) const { return *opened_.at(node); }
  /// The scope that computes a function's annotations when they are first read, or null.
  const Scope* annotationsOf(Node function) const {
    return annotations_.contains(function) ? annotations_.at(function) : nullptr;
  }

  /// Each comes after its parent.
  std::deque<Scope> all;
  std::vector<Reference> references;
  std::vector<ScopedNode> imports;
  /// Every Attribute, and every Call of one.
  Nodes attributes;
  std::vector<ScopedNode> methodCalls;
  /// String constants, but for docstrings and those compared with `__name__`.
  Nodes strings;
  Nodes setDisplays;
  /// Each global that the file binds, with the line of its first binding.
  std::map<std::string, int> globalLines;
  std::set<std::string> deletedGlobals;
  /// Names that an import binds in the module's own scope.
  std::set<std::string> importedGlobals;

private:
  friend class ScopeBuilder;
  std::map<Node, Scope*> opened_;
  std::map<Node, Scope*> annotations_;
};

/// The name that an `alias` of an import statement binds.
std::string nameBoundBy(Node alias);

} // namespace hasten::syntax
