// The state of extracting one function.
#pragma once

#include "extract/extract.h"
#include "syntax/trees.h"

#include <deque>
#include <set>

namespace hasten::extract {

using syntax::Kind;
using syntax::Node;
using syntax::nodeOf;

/// The module hasten._extracted.
Object glue();
/// The dotted name of a member of `math`, NumPy or the vocabulary, or of such a module. Otherwise empty.
std::string libraryName(const Object& value);
bool isLiteral(const Object& value);

/// A variable's value, and what holds it.
struct Binding {
  Object value;
  /// Null for what the program cannot change.
  Object holder;
  std::string name;
};

/// A name with a dot, which no variable can hide.
Object dottedName(const std::string& name, Span span);
Object constantAt(const Object& value, Span span);
Object callAt(const std::string& callee, const std::vector<Object>& arguments, Span span);

class Extractor {
public:
  explicit Extractor(Object formOfCapture) : formOfCapture_(std::move(formOfCapture)) {}

  Extracted extract(const Object& function, const std::vector<std::string>& forms) &&;

  /// What stands in the module for a use of the variable.
  Object expressionFor(const Binding& binding, Span span);
  void assume(const Binding& binding);
  /// Another name for a function, which no local hides.
  std::string aliasOf(const std::string& name);

private:
  std::string functionNamed(const Object& function);
  void translate(const Object& function, const std::string& name);
  /// Null unless the dialect wants the value as an argument.
  Object captured(const Binding& binding, Span span);

  const Object formOfCapture_;
  Extracted result_;
  std::map<PyObject*, std::string> names_;
  std::set<std::string> namesTaken_, aliased_;
  /// In the order in which they were first named.
  std::deque<Object> functions_;
  std::map<std::pair<PyObject*, std::string>, size_t> captured_;
  std::set<std::pair<PyObject*, std::string>> assumed_;
};

/// A new tree of the function's `def`. A lambda becomes one.
Object definitionOf(const Object& function);
/// Changes the definition in place, so that it names nothing outside the module.
void closeDefinition(Extractor& extractor, Node definition, const Object& function);

} // namespace hasten::extract
