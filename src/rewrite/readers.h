// Finds the annotations that something may read at run time. Adding one there could change what it does.
#pragma once

#include "rewrite/program.h"

namespace hasten::rewrite {

class AnnotationReaders {
public:
  explicit AnnotationReaders(const Program& program);

  /// Why the signature has to stay as it is; empty if it need not.
  std::string objectionTo(const Module& module, const check::Function& function) const;
  /// Nothing evaluates or keeps the annotation of a local or a field, but a global's is in `__annotations__`.
  bool allowsVariable(const Module& module, Node target) const;
  /// True if a function or class of this name is used other than by calling it.
  bool isValue(const std::string& name) const { return values_.contains(name); }

private:
  void scan(const Module& module, Node node);
  void noteImport(const std::string& name);
  std::string objectionToClass(const Module& module, const check::Class& cls) const;

  const Program& program_;
  std::set<std::string> values_;
  /// The first of each that was found: what reads annotations, and a library that might.
  std::string reader_, library_;
  /// Functions are reached without being named, as with `getattr(x, name)`.
  bool enumerates_ = false;
};

} // namespace hasten::rewrite
