// The hierarchy of the plain classes, which are those whose instances can be native.
#pragma once

#include "lower/program.h"
#include "specialize/type.h"

namespace hasten::specialize {

/// A class goes by the id of its body.
using ClassBody = SourceFunctionId;

class Classes {
public:
  explicit Classes(const Program& program) : program_(program) {}

  /// Records that the class statement runs with this base, which is a defined class or none. False if an
  /// earlier pass saw another.
  bool define(ClassBody cls, ClassBody base);
  bool isDefined(ClassBody cls) const { return bases_.contains(cls); }
  ClassBody baseOf(ClassBody cls) const { return bases_.at(cls); }

  bool inherits(ClassBody cls, ClassBody ancestor) const;
  /// Null if neither the class nor a base has it. `cls` may be none.
  const ClassMember* find(ClassBody cls, const std::string& name) const;
  bool hasSlot(ClassBody cls, const std::string& name) const;
  /// False if `__slots__` leaves an instance no place for the attribute.
  bool allowsField(ClassBody cls, const std::string& name) const;

private:
  const ClassShape& shapeOf(ClassBody cls) const { return *program_.functions[cls].shape; }

  const Program& program_;
  std::map<ClassBody, ClassBody> bases_;
};

} // namespace hasten::specialize
