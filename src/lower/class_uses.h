// Finds what the project may do to its classes from outside their bodies. Classes go by their names here, so
// those that share a name share a fate.
#pragma once

#include "lower/type_expressions.h"

namespace hasten::lower {

/// An assignment or deletion of an attribute.
struct AttributeStore {
  const syntax::ProjectModule* module = nullptr;
  const syntax::Scope* scope = nullptr;
  syntax::Node receiver;
  /// As it is spelled. Empty for a computed one.
  std::string name;
  /// Absent when no one expression gives the value.
  syntax::Node value;
  /// `value` is the right side of an augmented assignment.
  bool augments = false;
  bool deletes = false;
};

class ClassUses {
public:
  ClassUses(const syntax::Project& project, const syntax::Exposures& exposures,
            const syntax::Meanings& meanings, const TypeExpressions& types);

  /// The stores that may land on a class. `lineage` has its name, then those of its ancestors.
  std::vector<const AttributeStore*> storesOn(const std::vector<std::string>& lineage,
                                              bool hasDescriptors) const;
  /// Takes a store on anything that does not name a class to be on an instance. Only a program in which the
  /// specializer refuses the other kind may do so.
  void trustUnnamedReceivers() { onLeaked_.clear(); }
  /// True if the expression is sure to be the class that a class method was given.
  bool isOwnClass(const syntax::Scope& scope, syntax::Node expression) const;
  /// True if a name or a dotted name is spelled `original`, or as some import renames that.
  bool mayName(syntax::Node expression, std::string_view original) const;
  /// The same for any word of a text.
  bool mayBeIn(std::string_view text, std::string_view original) const;
  /// True if some class body binds the name.
  bool defines(const std::string& member) const { return defined_.contains(member); }

  /// The attributes that any code of the project assigns, as they are spelled.
  std::set<std::string> attributesStored;
  /// It may store an attribute with a computed name on what is not a method's own instance.
  bool storesAnything = false;
  /// It may give an abstract base class a virtual subclass.
  bool registers = false;
  /// It uses `object.__setattr__`, which changes even a frozen instance.
  bool thaws = false;
  /// `ClassVar`, `InitVar` or `KW_ONLY` may go by another name.
  bool aliasesMarkers = false;

private:
  /// What becomes of a class that an expression gives.
  enum class Position : uint8_t {
    Harmless,  ///< It is called, read or compared.
    Decorator, ///< The same, and it acts only on the definition below it.
    Key,       ///< It is looked up, and a mapping with a hook may keep it.
    Type,      ///< An annotation keeps it.
    Value,     ///< Anything may get it.
  };
  struct Classes {
    bool all = false;
    std::set<std::string> named;
    /// These and their subclasses.
    std::set<std::string> families;
    bool isEmpty() const { return !all && named.empty() && families.empty(); }
    void merge(const Classes& others);
    bool has(const std::vector<std::string>& lineage) const;
  };
  using Variable = std::pair<const syntax::Scope*, std::string>;

  void collectNames(const syntax::ProjectModule& module);
  void scan(const syntax::Scope& scope, syntax::Node node, Position position);
  void scanChildren(const syntax::Scope& scope, syntax::Node node, Position position);
  void scanDefinition(const syntax::Scope& scope, syntax::Node definition);
  void scanName(const syntax::Scope& scope, syntax::Node node, Position position);
  void scanAttribute(const syntax::Scope& scope, syntax::Node node, Position position);
  void scanCall(const syntax::Scope& scope, syntax::Node call);
  void scanAssignment(const syntax::Scope& scope, syntax::Node statement);
  void noteRegistration(const syntax::Scope& scope, syntax::Node registry);
  void file(const AttributeStore& store);

  std::vector<std::string> spellings(syntax::Node expression) const;
  Variable variable(const syntax::Scope& scope, const std::string& name) const;
  const syntax::Scope* methodReceiving(const syntax::Scope& scope, syntax::Node expression) const;
  bool takesClass(const syntax::Scope& method) const;
  const syntax::Scope* classOfSelf(const syntax::Scope& scope, syntax::Node expression) const;
  Classes classesIn(const syntax::Scope& scope, syntax::Node expression) const;
  bool isNoClass(const AttributeStore& store) const;
  Classes& reaching(Position position) { return reaching_[position]; }

  const syntax::Exposures& exposures_;
  const syntax::Meanings& meanings_;
  const TypeExpressions& types_;
  const syntax::ProjectModule* module_ = nullptr;

  std::set<std::string> classNames_;
  std::set<std::string> defined_;
  std::multimap<std::string, std::string> originals_;
  std::map<Position, Classes> reaching_;
  bool keepsKeys_ = false;
  /// Methods that are taken from a class, and so may be given anything as `self`.
  std::set<std::string> unbound_;
  /// How many of a variable's bindings give it a new function or instance.
  std::map<Variable, int> freshBindings_;

  std::deque<AttributeStore> stores_;
  std::multimap<std::string, const AttributeStore*> onNamed_;
  std::multimap<std::string, const AttributeStore*> onFamily_;
  std::vector<const AttributeStore*> onAll_;
  std::vector<const AttributeStore*> onLeaked_;
};

/// The call of `namedtuple` or `NamedTuple` that a fixed global is bound to, if it is.
syntax::Node namedTupleCall(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                            const std::string& name);

} // namespace hasten::lower
