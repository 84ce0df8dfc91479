// How inferred types combine. Never is "no evidence yet", and Unknown is "cannot be said".
#pragma once

#include "rewrite/program.h"

namespace hasten::rewrite {

class Lattice {
public:
  explicit Lattice(const Program& program);

  TypeRef never() const { return workspace_.unite({}); }
  /// What one would declare for a value of this type: no literals, and no private iterator classes.
  TypeRef general(TypeRef type) const;
  /// Both must be general.
  TypeRef join(TypeRef first, TypeRef second) const;
  /// The read-only counterpart, such as `Sequence[T]` for `list[T]`, which takes lists of any subtype.
  TypeRef view(TypeRef type) const;
  TypeRef withArguments(TypeRef type, Types arguments) const;
  /// The bases that the project defines, nearest first.
  std::vector<const check::Class*> basesOf(const check::Class& cls) const;

  static bool isMutableContainer(TypeRef type);
  static bool isMapping(TypeRef type);
  /// True if it is Never, or has one among its arguments.
  static bool isHollow(TypeRef type);

private:
  /// Null if the two stay apart in a union.
  TypeRef merge(TypeRef first, TypeRef second) const;
  bool canStandFor(const check::Class& base, const check::Class& cls) const;

  const Program& program_;
  check::Workspace& workspace_;
  /// The attributes that are read from anything but `self`, and the names in annotations.
  std::set<std::string> attributes_, declaredNames_;
};

} // namespace hasten::rewrite
