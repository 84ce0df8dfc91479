#pragma once

#include "lower/program.h"
#include "syntax/project.h"

namespace hasten::lower {

/// Finds the classes whose members are known from their source alone, and stay that way.
class ClassReader {
public:
  explicit ClassReader(const syntax::Project& project);

  /// The attributes that any code of the project assigns, as they are spelled.
  const std::set<std::string>& attributesStored() const { return stored_; }

  /// Nothing unless the class is plain. `ids` has the functions in its body.
  std::optional<ClassShape> read(const syntax::Scopes& scopes, const syntax::Scope& scope,
                                 const std::map<const syntax::Scope*, SourceFunctionId>& ids,
                                 ir::ConstantPool& constants) const;

private:
  void scan(const syntax::Scopes& scopes);
  void scanCall(const syntax::Reference& reference);
  bool mayBeReplaced(const std::string& member) const;

  std::set<std::string> stored_;
  /// Those that are assigned on something that might be a class.
  std::set<std::string> replaced_;
  /// The project may change any class in any way.
  bool anythingGoes_ = false;
};

} // namespace hasten::lower
