// Modules, and the scopes, names, classes and functions in them.
#pragma once

#include "check/diagnostic.h"
#include "check/type.h"

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace hasten::check {

struct Scope;

struct NodeHash {
  size_t operator()(Node node) const { return std::hash<const void*>()(node.object().get()); }
};
template <class Value>
using NodeMap = std::unordered_map<Node, Value, NodeHash>;

/// How far some lazy work has come. Whoever meets Running is in a cycle.
enum class Progress : uint8_t { Waiting, Running, Done };

/// One place that binds a name.
struct Declaration {
  enum class Kind : uint8_t {
    Variable,
    Parameter,
    Function,
    Class,
    Import,
    ImportFrom,
    Alias,
    TypeParameter
  };
  Kind kind = Kind::Variable;
  /// A Name, an Attribute of `self`, an `arg`, an `alias`, a definition, a handler or a pattern.
  Node node;
  Node statement;
  Node annotation;
  /// What a plain or annotated assignment gives to exactly this target.
  Node value;
  /// Where the statement runs: for `self.x = 1` the method.
  const Scope* scope = nullptr;
};

struct Symbol {
  std::string name;
  const Scope* scope = nullptr;
  /// In the order of the source. Never empty.
  std::vector<Declaration> declarations;
  /// Only methods assign it, through `self`.
  bool isInstanceAttribute = false;
  /// Another scope assigns it, through `global` or `nonlocal`.
  bool isShared = false;

  const Module& module() const;
  /// Where it is defined, as in "builtins.list.append". For a local, as in "main.f.x".
  std::string fullName() const;
  /// That of the name alone in a declaration.
  Span nameSpan(size_t declaration = 0) const;

  // The analysis's own.
  mutable TypeRef type = nullptr;
  mutable TypeRef declared = nullptr;
  mutable TypeRef meaning = nullptr;
  mutable NodeMap<TypeRef> assigned;
  /// What later statements put into the container that it holds: its item, or its key and value.
  mutable Types contents;
  mutable bool isResolving = false;
  mutable bool isDeclaring = false;
  mutable bool isExpanding = false;
};

struct Scope {
  enum class Kind : uint8_t { Module, Class, Function, Lambda, Comprehension, TypeParameters };
  Kind kind = Kind::Module;
  Node node;
  const Scope* parent = nullptr;
  const Module* module = nullptr;
  /// Private names are as written, not mangled.
  std::map<std::string, Symbol, std::less<>> symbols;
  std::set<std::string> globals;
  std::set<std::string> nonlocals;
  /// What it is the body of.
  const Class* cls = nullptr;
  const Function* function = nullptr;
  mutable Progress progress = Progress::Waiting;

  const Symbol* find(std::string_view name) const;
};

struct Function {
  std::string name;
  Node node;
  const Scope* scope = nullptr;
  const Symbol* symbol = nullptr;
  /// The class in whose body it is defined.
  const Class* owner = nullptr;
  bool isAsync = false;
  bool isGenerator = false;
  /// Accessor is a property's setter or deleter.
  enum class Role : uint8_t { Plain, Static, Class, Property, Accessor };
  Role role = Role::Plain;
  bool isOverload = false;

  // The analysis's own.
  mutable TypeRef signature = nullptr;
  mutable TypeRef decorated = nullptr;
  mutable TypeRef inferredResult = nullptr;
  mutable bool isDecorating = false;
  mutable bool isDeclaring = false;
};

/// A field of a dataclass, a named tuple or a typed dict.
struct Field {
  const Symbol* symbol = nullptr;
  const Class* owner = nullptr;
  bool hasDefault = false;
  bool isKeywordOnly = false;
  bool isInitialized = true;
};

struct Class {
  std::string name;
  /// As in "builtins.list".
  std::string fullName;
  Node node;
  const Scope* scope = nullptr;
  const Symbol* symbol = nullptr;

  // The rest is filled in before any type refers to the class.
  mutable Progress progress = Progress::Waiting;
  mutable std::vector<const TypeVariable*> typeParameters;
  /// Itself and each ancestor in the order of the MRO, as Instances in terms of `typeParameters`.
  mutable Types ancestors;
  mutable const Class* metaclass = nullptr;
  /// The Tuple that it derives from, unless it is a named tuple.
  mutable TypeRef tupleBase = nullptr;
  /// A base is unknown, so it may be anything.
  mutable bool hasUnknownBase = false;
  /// A decorator, a metaclass or `setattr` may give it members that the source does not show.
  mutable bool isOpen = false;
  mutable bool isProtocol = false;
  mutable bool isDataclass = false;
  mutable bool isFrozen = false;
  mutable bool isOrdered = false;
  mutable bool isNamedTuple = false;
  mutable bool isTypedDict = false;
  mutable bool isEnum = false;
  mutable bool isFinal = false;

  bool derivesFrom(const Class& other) const;
  bool derivesFrom(std::string_view otherFullName) const;
};

/// What a call runs. A call on a union has one for each member.
struct Callee {
  /// The `def`: the overload that fits, or for a class its `__init__` or `__new__`. Null if there is none.
  const Function* function = nullptr;
  /// The class that is being instantiated, if any.
  const Class* constructed = nullptr;
  /// The type of the implicit first argument, if there is one.
  TypeRef receiver = nullptr;

  struct Binding {
    /// The argument's expression. For `*a` and `**k`, which may bind many parameters, that of `a` or `k`.
    Node argument;
    bool isUnpacked = false;
    /// The type of what the parameter receives.
    TypeRef type = nullptr;
    Parameter parameter;
  };
  std::vector<Binding> bindings;
};

struct Module {
  enum class Origin : uint8_t { Project, Typeshed, Installed, Hasten };
  /// As in "pkg.sub".
  std::string name;
  /// Absolute. Empty for a namespace package.
  std::string path;
  Origin origin = Origin::Project;
  /// Where its relative imports start, and a package's submodules are.
  std::string directory;
  bool isStub = false;
  bool isPackage = false;
  /// The file's bytes, or its overlay's.
  std::string text;
  /// Never null: it is an empty Module when `syntaxError` is set.
  syntax::Object tree;
  std::optional<Diagnostic> syntaxError;

  /// The module's is first, and each comes after its parent.
  std::deque<Scope> scopes;
  std::deque<Class> classes;
  std::deque<Function> functions;

  Node root() const { return Node(tree.get()); }
  const Scope& scope() const { return scopes.front(); }
  /// The body's scope of a definition, lambda or comprehension. Null in a branch for another platform or
  /// version.
  const Scope* openedBy(Node node) const;
  /// The innermost scope around a line, counted from 1, and a column in bytes, counted from 0.
  const Scope& scopeAt(int line, int column) const;

  // The analysis's own.
  NodeMap<const Scope*> opened;
  /// The symbol that each Declaration's `node` binds.
  NodeMap<const Symbol*> bound;
  Nodes starImports;
  /// The statements that build `__all__`.
  Nodes exportStatements;
  /// Names of attributes that it assigns on anything but `self`, or tests with `hasattr`.
  std::set<std::string> foreignAttributes;
  /// Names that it binds only for another platform or version.
  std::set<std::string> absentNames;
  /// For the name of a variable or attribute, the scopes that put something into it.
  std::map<std::string, std::set<const Scope*>> fillers;
  /// It may bind globals that the source does not show.
  bool isOpen = false;
  struct Facts;
  std::shared_ptr<Facts> facts;
};

} // namespace hasten::check
