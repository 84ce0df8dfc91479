// The type analysis: a set of modules, read on demand, and the questions that tools ask about them.
// It needs the GIL, and never runs the user's code.
#pragma once

#include "check/symbols.h"

namespace hasten::check {

namespace inference {
class Analyzer;
}

struct WorkspaceSettings {
  /// Where the project's imports are looked for, in order. A file's own directory, or the one above its top
  /// package, is searched too. Typeshed, Hasten and installed packages are found through `sys.path`.
  std::vector<std::string> searchPath;
  /// Whether a parameter without an annotation is E1201.
  bool reportsImplicitAny = true;
};

/// What is wanted to write a type in a module.
struct Annotation {
  std::string text;
  struct Import {
    std::string module;
    std::string name;
    auto operator<=>(const Import&) const = default;
  };
  /// Each `from module import name` that the module lacks.
  std::set<Import> imports;
  /// The classes that it names. The module's own may be defined after the place of the annotation.
  std::vector<const Class*> classes;
};

/// A name that can be completed.
struct Completion {
  std::string name;
  /// With imports followed. Null for a submodule, or what an untyped module gives.
  const Symbol* symbol = nullptr;
};

/// Modules, types and symbols live until the next `setText` or `forget`, which drop assumptions. Nodes live
/// until their own file's text changes. A method that gives a type never gives null, unless it says so.
class Workspace {
public:
  explicit Workspace(WorkspaceSettings settings);
  Workspace(const Workspace&) = delete;
  ~Workspace();

  /// False when `typeshed_client` is not installed. Nothing else may be called then.
  bool hasTypeshed() const;

  /// Stands in for the bytes of a file, which need not exist.
  void setText(const std::string& path, std::string text);
  /// Drops a file's overlay and what is known of it, as when it has changed on disk, appeared or gone.
  void forget(const std::string& path);

  /// Null if it cannot be read.
  const Module* open(const std::string& path);
  /// What an absolute import in `from` finds. Null if it is missing or has no types.
  const Module* import(const Module& from, const std::string& name);
  /// In the order of the source, less what `# type: ignore` hides. For a syntax error, just that.
  const std::vector<Diagnostic>& check(const Module& module);
  /// Whether a `# type: ignore` covers the line.
  bool isIgnored(const Module& module, int line);

  // ---- These check the module first if need be.

  /// Of an expression as narrowed at its place, of a target as assigned, or of an `arg`.
  TypeRef typeOf(const Module& module, Node expression);
  /// What a Name, Attribute, `arg`, `alias`, `keyword` or definition refers to, with imports followed. Null
  /// if that is unknown or a module.
  const Symbol* symbolOf(const Module& module, Node node);
  /// For a Call, and for an operator or a subscript, whose special methods it gives. Empty if unknown.
  const std::vector<Callee>& calleesOf(const Module& module, Node node);
  /// What the imports make of a name or dotted name, as in "os.path.join", "builtins.print" or
  /// "hasten.native.export", whether or not the module has types. `ppy` reads as `hasten`. Empty otherwise.
  std::string importedName(const Module& module, Node expression);
  /// False for a statement that the analysis found can never run.
  bool isReachable(const Module& module, Node statement);

  /// The declared type, or else the union of all that is assigned, with literals widened.
  TypeRef typeOf(const Symbol& symbol);
  /// The type that an annotation in `scope` stands for.
  TypeRef annotationType(const Scope& scope, Node annotation);
  /// A Function with all of its parameters, as written and before any decorator.
  TypeRef signatureOf(const Function& function);
  /// What belongs after its `->`: the declared type, or else the inferred one.
  TypeRef returnType(const Function& function);
  /// What a name means in a scope, builtins included, with imports not followed. Null if nothing.
  const Symbol* lookUp(const Scope& scope, std::string_view name);
  /// Follows imports. Null for a module, or if the trail is lost.
  const Symbol* definitionOf(const Symbol& symbol);
  /// Along the MRO. Null if there is none.
  const Symbol* findMember(const Class& cls, std::string_view name);
  /// Those of a dataclass, a named tuple or a typed dict, inherited ones first.
  std::vector<Field> fieldsOf(const Class& cls);

  std::vector<Completion> namesIn(const Scope& scope);
  std::vector<Completion> membersOf(TypeRef type);
  /// Null if it has no such member.
  TypeRef memberType(TypeRef type, const std::string& name);
  /// What a `for` over it gives.
  TypeRef itemType(TypeRef iterable);

  // ---- Making and comparing types.

  TypeRef unknown();
  TypeRef none();
  /// As in `instance("builtins.list", {item})`. Unknown if there is no such class.
  TypeRef instance(const std::string& fullName, Types arguments = {});
  TypeRef instance(const Class& cls, Types arguments = {});
  TypeRef tuple(Types items);
  /// Never for none.
  TypeRef unite(const Types& types);
  /// With inferred literals replaced by their classes.
  TypeRef widen(TypeRef type);
  bool isAssignable(TypeRef source, TypeRef target);

  /// For people, as in "list[int] | None". Unknown is "Unknown".
  static std::string describe(TypeRef type);
  /// Nothing if it has an Unknown in it, or names a class that `module` cannot name.
  std::optional<Annotation> annotationFor(TypeRef type, const Module& module);

  // ---- For inference over call sites.

  /// Gives a type to what has no annotation: an `arg`, a definition's result, or the `node` of a variable's
  /// first Declaration. Null takes it back. With Never, whatever is computed from it is Never too, so a
  /// fixpoint can start there. It counts after `reanalyze`.
  void assume(Node place, TypeRef type);
  /// Drops all that was inferred in the project's modules. Unlike `setText`, this keeps every Module, Symbol,
  /// Class, Function and type alive.
  void reanalyze();

private:
  std::unique_ptr<inference::Analyzer> analyzer_;
};

} // namespace hasten::check
