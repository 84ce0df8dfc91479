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
  /// `harmless` says that a class in this position is only called, read or compared. `receiverClass` is the
  /// name that the enclosing class method has for its class.
  void scan(syntax::Node node, bool harmless, const std::string& receiverClass);
  bool mayBeClass(syntax::Node expression, const std::string& receiverClass) const;
  void noteStore(const std::string& attribute, bool onClass);

  std::set<std::string> classNames_;
  /// Classes that are passed around as values, so that anything may be done to them.
  std::set<std::string> leaked_;
  /// Some class is passed around that cannot be named, as with `type(x)`.
  bool anyLeaks_ = false;
  std::set<std::string> stored_;
  /// Attributes that are assigned on what is plainly a class, and on what is not plainly an instance. The
  /// empty name stands for a computed one.
  std::set<std::string> storedOnClass_;
  std::set<std::string> storedElsewhere_;
};

} // namespace hasten::lower
