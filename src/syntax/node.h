// A view of a node of CPython's `ast`. Fields go by the names that the `ast` module documents.
#pragma once

#include "support/report.h"
#include "syntax/python.h"

namespace hasten::syntax {

enum class Kind : uint8_t {
#define NODE(Name) Name,
#include "syntax/nodes.def"
#undef NODE
  Other,
  Absent,
};

class Node;
using Nodes = std::vector<Node>;

/// Does not own the node: the tree's root keeps it alive. An optional field that is None is an absent Node.
class Node {
public:
  Node() = default;
  explicit Node(PyObject* pointer);

  explicit operator bool() const { return pointer_ != nullptr; }
  auto operator<=>(const Node&) const = default;
  Kind kind() const { return kind_; }
  template <class... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind_ == kinds) || ...);
  }
  Span span() const;
  Object object() const { return Object::borrow(pointer_); }

  Node operator[](const char* field) const { return Node(value(field).get()); }
  Object value(const char* field) const {
    return Object::take(PyObject_GetAttr(pointer_, attributeName(field)));
  }
  Nodes list(const char* field) const;
  /// An identifier; empty where the field is None.
  std::string name(const char* field) const;
  /// The nodes in all of its fields, in the order of the fields.
  Nodes children() const;

  bool isString() const { return is(Kind::Constant) && value("value").isString(); }
  /// The `[T, U]` of a definition or a `type` statement.
  Nodes typeParameters() const { return kPythonVersion >= 312 ? list("type_params") : Nodes(); }

private:
  PyObject* pointer_ = nullptr;
  Kind kind_ = Kind::Absent;
};

/// For an Import or ImportFrom.
bool isLazyImport(Node statement);
bool hasStarred(const Nodes& nodes);
/// The string constant that opens a body, if there is one.
Node docstringOf(const Nodes& body);
/// The targets of a plain, annotated or augmented assignment.
Nodes targetsOf(Node assignment);
/// The `arg` nodes of a function or lambda, in the order of `co_varnames`.
Nodes parametersOf(Node function);

} // namespace hasten::syntax
