// Lookup in the classes that have shapes.
#pragma once

#include "lower/program.h"
#include "specialize/type.h"

namespace hasten::specialize {

/// A class goes by the id of its body.
using ClassBody = SourceFunctionId;

class Classes {
public:
  explicit Classes(const Program& program);

  const ClassShape& shapeOf(ClassBody cls) const { return *program_.functions[cls].shape; }
  /// The class with a shape that a global is named after, if any.
  ClassBody named(SourceModuleId module, const std::string& name) const;
  bool inherits(ClassBody cls, ClassBody ancestor) const;

  /// The first class in the order of lookup that has the member, or none. With `after`, as `super` looks.
  ClassBody ownerOf(ClassBody cls, const std::string& name, ClassBody after = {}) const;
  const ClassMember* find(ClassBody cls, const std::string& name, ClassBody after = {}) const;
  bool hasSlot(ClassBody cls, const std::string& name) const;
  /// False if `__slots__` leaves an instance no place for the attribute.
  bool allowsField(ClassBody cls, const std::string& name) const;
  /// True if assigning the attribute just stores it in the instance.
  bool isField(ClassBody cls, const std::string& name) const;
  /// The fields that are arguments of a dataclass or named tuple, in the order of the parameters.
  std::vector<Parameter> fieldParameters(ClassBody cls) const;
  /// What a call of the class takes. Empty if that is not known.
  std::vector<Parameter> parametersOf(ClassBody cls) const;
  /// True for a Variable of the class with a known start, which no subclass can be given a copy of.
  bool hasOneHome(ClassBody owner, const std::string& name) const;
  /// False for a named tuple or enum that overrides what the compiler takes for granted of one.
  bool keepsBuiltinBehaviour(ClassBody cls) const;
  /// True if some class has a member or declares a field of this name.
  bool isDeclared(const std::string& name) const { return declared_.contains(name); }

  /// True if the project assigns or declares an attribute of this name, other than through a property.
  bool mayBeField(const std::string& name) const;

  enum class Role : uint8_t { Method, Getter, Setter };
  /// Of any class, even one with no shape. Whether a lookup finds one has to be tested.
  std::vector<SourceFunctionId> functionsNamed(const std::string& name, Role role) const;

  /// The member of an enum that this name or alias means.
  std::optional<Known> enumerator(ClassBody cls, const std::string& name) const;
  std::pair<ClassBody, const Enumerator*> enumerator(const Known& member) const;

private:
  const Program& program_;
  std::map<std::pair<SourceModuleId, std::string>, ClassBody> named_;
  std::set<std::string> declared_;
  std::set<std::string> fields_;
  std::map<std::pair<std::string, Role>, std::vector<SourceFunctionId>> functions_;
  std::set<std::pair<ClassBody, std::string>> shadowed_;
  std::map<ClassBody, uint32_t> firstEnumerators_;
  std::vector<ClassBody> enumeratorOwners_;
};

} // namespace hasten::specialize
