#pragma once

#include "syntax/node.h"

#include <functional>
#include <map>

namespace hasten::syntax {

/// Evaluates the expressions that are made of literals alone, with about the size limits that CPython has.
class Folder {
public:
  /// Gives the value of a name that stands for a constant, or null.
  using Names = std::function<Object(const std::string&)>;
  explicit Folder(Names names = {}) : names_(std::move(names)) {}

  /// Null unless the expression is constant and evaluates without an error or a warning.
  Object fold(Node expression);
  /// A tuple of their values, if all are constant.
  Object foldAll(const Nodes& expressions);

  /// Without this, only literals are folded, with their signs.
  bool foldsOperators = true;

private:
  Object evaluate(Node expression);

  Names names_;
  std::map<Node, Object> results_;
};

} // namespace hasten::syntax
