#include "lower/standalone.h"

#include "lower/lowerer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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

bool anyWithin(Node node, llvm::function_ref<bool(Node)> test) {
  return test(node) ||
         std::ranges::any_of(node.children(), [&](Node child) { return anyWithin(child, test); });
}

/// The nodes of an expression that run in the class's own scope.
void forEachInClassScope(Node node, llvm::function_ref<void(Node)> visit) {
  visit(node);
  const bool hasClauses = node.is(Kind::ListComp, Kind::SetComp, Kind::DictComp, Kind::GeneratorExp);
  for (const Node child : node.is(Kind::Lambda) ? Nodes{node["args"]}
                          : hasClauses          ? Nodes{node.list("generators")[0]["iter"]}
                                                : node.children())
    forEachInClassScope(child, visit);
}

Nodes defaultsOf(Node function) {
  Nodes defaults = function["args"].list("defaults");
  std::ranges::copy_if(function["args"].list("kw_defaults"), std::back_inserter(defaults),
                       &Node::operator bool);
  return defaults;
}

Nodes expressionsOf(Node statement) {
  if (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef)) return defaultsOf(statement);
  return statement.is(Kind::Assign, Kind::AnnAssign, Kind::Expr) && statement["value"]
             ? Nodes{statement["value"]}
             : Nodes();
}

/// As `list[int]` and `Optional[int]` do, and `TABLE[0]` does not.
bool looksLikeType(Node value) {
  if (value.is(Kind::BinOp))
    return value["op"].is(Kind::BitOr) &&
           (value["right"].is(Kind::Constant) ? value["right"].value("value").get() == Py_None
                                              : looksLikeType(value["right"]));
  const Node head = value.is(Kind::Subscript) ? value["value"] : value;
  const std::string name = head.is(Kind::Name)        ? head.name("id")
                           : head.is(Kind::Attribute) ? head.name("attr")
                                                      : "";
  const bool isCapitalized = name.size() > 1 && llvm::isUpper(name[0]) && llvm::isLower(name[1]);
  return (isCapitalized && value.is(Kind::Subscript)) ||
         llvm::is_contained(
             {"list", "tuple", "dict", "set", "frozenset", "type", "int", "float", "str", "bytes"}, name);
}

} // namespace

Nodes evaluatedInClass(Node definition) {
  Nodes evaluated;
  // The names that are bound so far to something else.
  std::set<std::string> withheld;
  const auto needsBody = [&](Node node) {
    const std::string name = node.is(Kind::Name) ? node.name("id") : "";
    return node.is(Kind::NamedExpr) || (node.is(Kind::Call) && declaresMember(node["func"])) ||
           withheld.contains(name) || name.starts_with("__");
  };
  for (const Node statement : definition.list("body")) {
    bool isBound = !statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef);
    for (const Node value : expressionsOf(statement)) {
      const bool isKept = !anyWithin(value, needsBody) &&
                          (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef) || !looksLikeType(value));
      if (isKept) evaluated.push_back(value);
      isBound &= isKept;
    }
    if (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef)) withheld.insert(statement.name("name"));
    if (statement.is(Kind::Assign, Kind::AnnAssign) && statement["value"])
      for (const Node target : syntax::targetsOf(statement))
        if (target.is(Kind::Name))
          isBound ? void(withheld.erase(target.name("id"))) : void(withheld.insert(target.name("id")));
  }
  return evaluated;
}

bool onlyBindsNames(Node definition) {
  const Nodes evaluated = evaluatedInClass(definition);
  const auto hasNoEffect = [&](Node expression) {
    bool calls = false;
    forEachInClassScope(expression,
                        [&](Node node) { calls |= node.is(Kind::Call) && !declaresMember(node["func"]); });
    return !calls || llvm::is_contained(evaluated, expression);
  };
  return std::ranges::all_of(definition.list("body"), [&](Node statement) {
    if (statement.is(Kind::Assign, Kind::AnnAssign) &&
        !std::ranges::all_of(syntax::targetsOf(statement), [](Node target) { return target.is(Kind::Name); }))
      return false;
    if (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef) &&
        !std::ranges::all_of(statement.list("decorator_list"), hasNoEffect))
      return false;
    return statement.is(Kind::Pass, Kind::Expr, Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::Assign,
                        Kind::AnnAssign) &&
           std::ranges::all_of(expressionsOf(statement), hasNoEffect);
  });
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

void Lowerer::evaluateClassBody(Node definition) {
  const Scope& cls = surroundings_.scopes.openedBy(definition);
  const Nodes evaluated = evaluatedInClass(definition);
  std::map<std::string, LocalId> bound;
  const auto evaluate = [&](Node expression) {
    forEachInClassScope(expression, [&](Node node) {
      if (node.is(Kind::Name) && bound.contains(node.name("id"))) hoisted_[node] = bound.at(node.name("id"));
    });
    return value(expression);
  };
  const auto keep = [&](const char* model, const Scope& owner, ValueId place, ValueId kept) {
    emit(Op::Hook, {integer(surroundings_.functions.at(&owner).index), place, kept},
         constants_.string(model).index);
  };
  for (const Node statement : definition.list("body")) {
    auto here = at(statement);
    for (const Node expression : expressionsOf(statement)) {
      if (!llvm::is_contained(evaluated, expression)) continue;
      const bool isConstant = bool(folder_.fold(expression));
      if (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef) && !isConstant) {
        const Nodes positional = statement["args"].list("defaults"),
                    named = statement["args"].list("kw_defaults");
        const size_t count =
            statement["args"].list("posonlyargs").size() + statement["args"].list("args").size();
        // As specialize/closures.cpp numbers them.
        const size_t slot = llvm::is_contained(positional, expression)
                                ? positional.end() - llvm::find(positional, expression) - 1
                                : count + (llvm::find(named, expression) - named.begin());
        const ValueId kept = evaluate(expression);
        keep("standalone.__method_default__", surroundings_.scopes.openedBy(statement), integer(slot), kept);
      } else if (statement.is(Kind::Assign, Kind::AnnAssign)) {
        const ValueId kept = evaluate(expression);
        for (const Node target : syntax::targetsOf(statement)) {
          emitOn(bound[target.name("id")] = temporary(), Op::StoreLocal, {kept});
          if (!isConstant)
            keep("standalone.__class_attribute__", cls, string(cls.mangle(target.name("id"))), kept);
        }
      } else if (!isConstant) {
        evaluate(expression);
      }
    }
  }
}

/// The specializer decides whether it can do without the rest of the body, and without the decorators, which
/// a shape vouches for.
ValueId Lowerer::standaloneClass(Node definition) {
  const ValueId cls = call(constant(constants_.builtin("builtins.__build_class__")),
                           {codeOf(surroundings_.scopes.openedBy(definition))});
  if (!root_.parent && onlyBindsNames(definition)) evaluateClassBody(definition);
  return cls;
}

} // namespace hasten::lower
