// A class of the prelude stands for a handle of its name, and each method that it has or inherits is a model.
#pragma once

#include "lower/program.h"
#include "syntax/node.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hasten::lower {

class PreludeClasses {
public:
  /// Lists a `def` as a function of the given name.
  using AddFunction = llvm::function_ref<SourceFunctionId(syntax::Node, const std::string&)>;
  void add(syntax::Node definition, AddFunction addFunction);
  /// Once all classes are added, gives their methods the `@model` marks that they stand for.
  void markModels(Program& program) const;

private:
  struct Class {
    std::vector<std::string> bases;
    std::map<std::string, SourceFunctionId> methods;
  };
  /// Appends the class and its ancestors, each after all that derive from it.
  void linearize(const std::string& name, std::vector<const Class*>& order) const;

  std::map<std::string, Class> classes_;
};

} // namespace hasten::lower
