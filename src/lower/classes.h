// Finds the classes whose members are known from their source alone, and stay that way.
#pragma once

#include "lower/class_uses.h"
#include "lower/program.h"
#include "syntax/folding.h"

#include <variant>

namespace hasten::lower {

class ClassReader {
public:
  using Ids = std::map<const syntax::Scope*, SourceFunctionId>;
  ClassReader(const syntax::Exposures& exposures, const syntax::Meanings& meanings, const ClassUses& uses,
              const Ids& ids, ir::ConstantPool& constants)
      : exposures_(exposures), meanings_(meanings), uses_(uses), ids_(ids), constants_(constants) {}

  /// Without CPython, nothing else can make an exception's class.
  bool isStandalone = false;

  std::optional<ClassShape> read(const syntax::ProjectModule& module, const syntax::Scope& scope);
  /// For the global `name`, which `call` binds; see namedTupleCall. The class is to have the given id.
  std::optional<ClassShape> readNamedTuple(const syntax::ProjectModule& module, const std::string& name,
                                           syntax::Node call, SourceFunctionId id);

private:
  using MemberKind = ClassMember::Kind;
  using Sort = ClassShape::Sort;
  struct Class;
  /// A class of the project, or the name of a library class.
  using Ancestor = std::variant<const Class*, std::string>;

  /// A top-level statement of a body that assigns or annotates a name.
  struct Declaration {
    std::string name;
    syntax::Node annotation;
    syntax::Node value;
  };

  /// A shape, with what reading it and its subclasses needs.
  struct Class {
    const syntax::ProjectModule& module;
    const syntax::Scope& scope;
    ClassShape shape;
    std::vector<const Class*> bases;
    /// Without itself and `object`.
    std::vector<Ancestor> ancestors;
    /// The project's classes among them.
    std::vector<const Class*> inherited;
    std::vector<Declaration> declarations;
    /// The values of the names that the body has bound to constants so far.
    std::map<std::string, syntax::Object> values;
    /// The body has statements that may declare names out of sight.
    bool isIrregular = false;
    bool hasAbcMeta = false;
    bool isProtocol = false;
    bool isDecoratedDataclass = false;
    /// Its members that are marked abstract, and those that may be.
    std::set<std::string> marked;
    std::set<std::string> mayBeMarked;
    /// `__abstractmethods__`
    std::set<std::string> abstractMethods;
    /// The `ClassVar`s of a dataclass, inherited ones included.
    std::set<std::string> classVariables;
    /// The members that start as instances of the project's classes.
    std::set<std::string> instances;
    /// The members that the project may assign.
    std::set<std::string> assigned;
    /// Mentions of its functions, and lambdas, that the shape accounts for.
    std::set<syntax::Node> described;

    /// The first class, from itself on, with such a member or slot.
    const Class* provider(const std::string& name) const;
    const ClassMember* find(const std::string& name) const;
  };

  /// What an expression is sure to give, from the least certain.
  enum class Value : uint8_t { Anything, Instance, Builtin };

  // Each of the steps that return a bool gives false to refuse the class.

  // classes.cpp
  const Class* classOf(const syntax::ProjectModule& module, const syntax::Scope& scope);
  const Class* classOf(const syntax::Meaning& meaning);
  bool build(Class& cls);
  bool readBases(Class& cls);
  bool readDecorators(Class& cls);
  bool addOrdering(Class& cls);
  bool findAbstractMethods(Class& cls) const;
  bool applyStores(Class& cls, const std::vector<std::string>& lineage);
  bool keepsPlain(const AttributeStore& store);

  // class_bodies.cpp
  bool readBody(Class& cls);
  void readMethod(Class& cls, syntax::Node definition);
  bool readAssignment(Class& cls, const std::string& name, syntax::Node value);
  std::optional<ClassMember> displayFor(const Class& cls, const std::string& name, syntax::Node value);
  ClassMember memberFor(Class& cls, const std::string& name, syntax::Node value);
  bool leaksMethods(const Class& cls) const;
  syntax::Object fold(const syntax::ProjectModule& module, const syntax::Scope& scope,
                      syntax::Node expression, const std::map<std::string, syntax::Object>& locals = {});
  Value valueOf(const syntax::ProjectModule& module, const syntax::Scope& scope, syntax::Node expression);
  Value valueOfCall(const syntax::ProjectModule& module, const syntax::Scope& scope, syntax::Node call);
  bool definesDescriptors() const;
  std::string libraryName(const Class& cls, syntax::Node expression) const {
    return meanings_.of(cls.module, cls.scope, expression).libraryName();
  }

  // dataclasses.cpp
  enum class Marker : uint8_t { None, ClassVar, KeywordOnly, Unsure };
  bool readDataclass(Class& cls, syntax::Node decorator);
  bool readFields(Class& cls, bool keywordOnly);
  bool readField(Class& cls, ClassField& field, syntax::Node value);
  bool readFactory(Class& cls, ClassField& field, syntax::Node factory);
  bool addSlots(Class& cls);
  Marker markerOf(const Class& cls, syntax::Node annotation) const;

  // named_tuples.cpp and enums.cpp
  bool readNamedTuple(Class& cls);
  bool readEnum(Class& cls);

  ClassMember matchArguments(const std::vector<ClassField>& fields);

  const syntax::Exposures& exposures_;
  const syntax::Meanings& meanings_;
  const ClassUses& uses_;
  const Ids& ids_;
  ir::ConstantPool& constants_;
  /// Null for a class that has no shape, or that is being read.
  std::map<const syntax::Scope*, std::unique_ptr<Class>> classes_;
  /// The values of fixed globals, by their statements. An entry is there from the start of its evaluation.
  std::map<syntax::Node, syntax::Object> foldedGlobals_;
  std::map<syntax::Node, Value> globalValues_;
};

inline bool isSpecial(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }

} // namespace hasten::lower
