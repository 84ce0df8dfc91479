#include "lower/standalone.h"

#include "lower/lowerer.h"

#include <algorithm>

namespace hasten::lower {
namespace {

/// A shape is sure that these are the ones of `dataclasses` and `enum`.
bool declaresMember(Node callee) {
  const std::string name = callee.is(Kind::Name)        ? callee.name("id")
                           : callee.is(Kind::Attribute) ? callee.name("attr")
                                                        : "";
  return name == "field" || name == "auto";
}

bool callsNothing(Node node) {
  if (node.is(Kind::FunctionDef, Kind::Lambda))
    return callsNothing(node["args"]) &&
           (node.is(Kind::Lambda) || std::ranges::all_of(node.list("decorator_list"), callsNothing));
  if (node.is(Kind::Call) && !declaresMember(node["func"])) return false;
  return std::ranges::all_of(node.children(), callsNothing);
}

} // namespace

bool onlyBindsNames(Node definition) {
  const Nodes body = definition.list("body");
  const auto doesNothing = [](Node statement) {
    return statement.is(Kind::Pass) || (statement.is(Kind::Expr) && statement["value"].is(Kind::Constant));
  };
  const auto onlyBinds = [&](Node statement) {
    if (statement.is(Kind::Assign, Kind::AnnAssign) &&
        !std::ranges::all_of(syntax::targetsOf(statement), [](Node target) { return target.is(Kind::Name); }))
      return false;
    return doesNothing(statement) ||
           (statement.is(Kind::FunctionDef, Kind::Assign, Kind::AnnAssign) && callsNothing(statement));
  };
  return std::ranges::all_of(body, onlyBinds);
}

std::optional<Program::Error> errorOf(const std::string& statement) {
  const Object globals = Object::take(Py_BuildValue("{sO}", "math", Object::import("math").get()));
  if (PyObject* result = PyRun_String(statement.c_str(), Py_file_input, globals.get(), globals.get()))
    return Py_DECREF(result), std::nullopt;
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(traceback);
  const Object cls = Object::take(type), error = Object::take(value);
  return Program::Error{cls["__name__"].text(), Object::take(PyObject_Str(error.get())).text()};
}

/// The specializer decides whether it can do without the body, and without the decorators, which a shape
/// vouches for.
ValueId Lowerer::standaloneClass(Node definition) {
  return call(constant(constants_.builtin("builtins.__build_class__")),
              {codeOf(surroundings_.scopes.openedBy(definition))});
}

} // namespace hasten::lower
