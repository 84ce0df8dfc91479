#include "kernel/rewriter.h"

#include "support/refusal.h"
#include "syntax/source_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hasten::kernel {
namespace {

/// Null unless the node is an int, perhaps with a minus sign.
Object intLiteralOf(Node node) {
  const bool isNegated = node.is(Kind::UnaryOp) && node["op"].is(Kind::USub);
  const Node digits = isNegated ? node["operand"] : node;
  if (!digits.is(Kind::Constant) || !PyLong_CheckExact(digits.value("value").get())) return {};
  return isNegated ? Object::take(PyNumber_Negative(digits.value("value").get())) : digits.value("value");
}

void requireInRange(const Object& literal, const Form& form) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(literal.get(), &overflow);
  const bool fitsWord =
      overflow > 0 ? literal["bit_length"].call().toInt() <= 64 : overflow == 0 && value >= 0;
  if (form.head == "uint64"  ? fitsWord
      : overflow != 0        ? false
      : form.head == "int32" ? value == static_cast<int32_t>(value)
                             : form.head == "int64" || value == static_cast<uint32_t>(value))
    return;
  const std::string digits = literal["bit_length"].call().toInt() > 128
                                 ? "this literal"
                                 : Object::take(PyObject_Repr(literal.get())).text();
  throw Refusal(digits + " does not fit " + form.head +
                (form.head == "int32" && overflow == 0 ? "; write `int64(" + digits + ")`" : ""));
}

bool isStatement(Node node) { return node.kind() > Kind::Module && node.kind() <= Kind::Continue; }

bool isFunctionOrDescriptor(const Object& member) {
  return PyCallable_Check(member.get()) || attributeOf(typeOf(member), "__get__");
}

} // namespace

Rewriter::Rewriter(Gatherer& gatherer, const Namespace& names, Node root, std::string file,
                   std::string className)
    : gatherer_(gatherer), names_(names), file_(std::move(file)), className_(std::move(className)),
      scopes_(root, true), scope_(&scopes_.module()) {}

Object Rewriter::refusal(const std::string& cause, Span span) {
  return expressionAt(builtin("refuse") + "(" + quoted(cause) + ")", span);
}

void Rewriter::rewriteChildren(Node node) {
  syntax::replaceChildren(node, [&](Node child) { return rewrite(child); });
}

Object Rewriter::rewrite(Node node) { return isStatement(node) ? statement(node) : expression(node); }

Object Rewriter::statement(Node node) {
  try {
    switch (node.kind()) {
    case Kind::FunctionDef:
      if (!node.list("decorator_list").empty()) throw Refusal("a nested function cannot have a decorator");
      return function(node, {}), node.object();
    case Kind::AsyncFunctionDef: throw Refusal("a kernel cannot have an async function");
    case Kind::ClassDef: throw Refusal("a kernel cannot define a class inside other code");
    case Kind::Import:
    case Kind::ImportFrom: throw Refusal("a kernel cannot import inside other code");
    case Kind::Global:
      if (!names_.hasPredefinedNames) throw Refusal("a kernel cannot rebind the host's globals");
      break;
    case Kind::Raise:
      if (node["cause"]) throw Refusal("a kernel has no `raise ... from`");
      break;
    case Kind::Return:
      if (node["value"].is(Kind::Constant) && node["value"].value("value").get() == Py_Ellipsis)
        return statementAt("raise NotImplementedError", node.span());
      break;
    case Kind::AnnAssign: return annotatedAssignment(node);
    case Kind::With: return singleItems(node);
    default: break;
    }
  } catch (const Refusal& problem) {
    return syntax::makeNode("Expr", {refusal(problem.what(), node.span())}, node.span());
  }
  rewriteChildren(node);
  const Span span = node.span();
  if (node.is(Kind::Return)) {
    const Object value = node["value"] ? node.value("value") : expressionAt("None", span);
    if (frame_.result.head != "any")
      node.object().set("value", declared(value, frame_.result, "the result of `" + frame_.name + "`", span));
  }
  if (!node.is(Kind::Assign, Kind::AugAssign, Kind::For)) return node.object();
  std::vector<Object> checks;
  for (const Node target : syntax::targetsOf(node)) checkVariablesIn(target, checks);
  if (checks.empty()) return node.object();
  if (node.is(Kind::For)) {
    llvm::append_range(checks, node.value("body").items());
    return node.object().set("body", Object::list(checks)), node.object();
  }
  checks.insert(checks.begin(), node.object());
  Object both = statementAt("if 1: pass", span);
  return both.set("body", Object::list(checks)), both;
}

void Rewriter::checkVariablesIn(Node target, std::vector<Object>& checks) const {
  if (target.is(Kind::Tuple, Kind::List, Kind::Starred))
    for (const Node part : target.children()) checkVariablesIn(part, checks);
  const std::string id = target.is(Kind::Name) ? target.name("id") : "";
  if (!frame_.variables.contains(id)) return;
  const Object& check = checks.emplace_back(statementAt(id + " = " + id, target.span()));
  check.set("value", declared(check["value"], frame_.variables.at(id), "`" + id + "`", target.span()));
}

Object Rewriter::annotatedAssignment(Node node) {
  Form form = gatherer_.formOfAnnotation(node["annotation"], names_);
  if (form.head == "Kernel" || form.head == "KernelInvariant") form = Form(form.parts[0]);
  const Node target = node["target"];
  if (target.is(Kind::Name)) frame_.variables[target.name("id")] = form;
  if (!node["value"]) return statementAt("pass", node.span());
  const std::string what = "`" + target.name(target.is(Kind::Name) ? "id" : "attr") + "`";
  const Object value = declared(expression(node["value"]), form, what, node.span());
  return syntax::makeNode("Assign", {Object::list({expression(target)}), value}, node.span());
}

// The timeline's blocks are told apart by their statements.
Object Rewriter::singleItems(Node with) {
  const std::vector<Object> items = with.value("items").items();
  if (items.size() > 1) {
    const Object inner = syntax::makeNode(
        "With", {Object::list({items.begin() + 1, items.end()}), with.value("body")}, with.span());
    with.object().set("items", Object::list({items[0]}));
    with.object().set("body", Object::list({inner}));
  }
  return rewriteChildren(with), with.object();
}

Object Rewriter::expression(Node node) {
  try {
    if (const Object literal = intLiteralOf(node)) return requireInRange(literal, {"int32"}), node.object();
    if (const Object named = hostValue(node); named && PyLong_CheckExact(named.get()))
      requireInRange(named, {"int32"});
    switch (node.kind()) {
    case Kind::Constant: return node.object();
    case Kind::Name: return name(node);
    case Kind::Attribute: return attribute(node);
    case Kind::Call: return callExpression(node);
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp:
    case Kind::GeneratorExp: return comprehension(node);
    case Kind::NamedExpr: {
      const std::string id = node["target"].name("id");
      const Form form = frame_.variables.contains(id) ? frame_.variables.at(id) : Form();
      return node.object().set("value",
                               declared(expression(node["value"]), form, "`" + id + "`", node.span())),
             node.object();
    }
    case Kind::Lambda: {
      rewriteChildren(node["args"]);
      const llvm::SaveAndRestore inside(scope_, &scopes_.openedBy(node));
      return node.object().set("body", expression(node["body"])), node.object();
    }
    default: return rewriteChildren(node), node.object();
    }
  } catch (const Refusal& problem) {
    return refusal(problem.what(), node.span());
  }
}

Object Rewriter::comprehension(Node node) {
  const Node first = node.list("generators")[0];
  const Object source = expression(first["iter"]);
  first.object().set("iter", expressionAt("0", node.span()));
  const llvm::SaveAndRestore inside(scope_, &scopes_.openedBy(node));
  rewriteChildren(node);
  return first.object().set("iter", source), node.object();
}

Object Rewriter::callExpression(Node call) {
  // A class's type arguments follow from what it is given.
  if (const Node callee = call["func"]; callee.is(Kind::Subscript)) {
    const Object generic = hostValue(callee["value"]);
    if ((generic && PyType_Check(generic.get())) ||
        (callee["value"].is(Kind::Name) && !isLocal(callee["value"].name("id")) &&
         names_.types.contains(callee["value"].name("id"))))
      call.object().set("func", callee.value("value"));
  }
  call.object().set("func", expression(call["func"]));
  const std::string called = call["func"].is(Kind::Name) ? call["func"].name("id") : "";
  const Nodes arguments = call.list("args");
  if (called == builtin("virtual") && !arguments.empty()) return expression(arguments[0]);
  if (const Form form{called.starts_with(kBuiltinPrefix) ? called.substr(builtin("").size()) : ""};
      form.isInteger() && arguments.size() == 1) {
    const Object named = hostValue(arguments[0]);
    if (const Object literal = named && PyLong_CheckExact(named.get()) ? named : intLiteralOf(arguments[0])) {
      requireInRange(literal, form);
      return expressionAt(called + "(" + Object::take(PyObject_Repr(literal.get())).text() + ")",
                          call.span());
    }
  }
  const Object callee = call.value("func");
  call.object().set("func", Object::none());
  rewriteChildren(call);
  return call.object().set("func", callee), call.object();
}

Object Rewriter::hostValue(Node node) const {
  if (!node.is(Kind::Name, Kind::Attribute) || !node["ctx"].is(Kind::Load)) return {};
  if (node.is(Kind::Name)) return isLocal(node.name("id")) ? Object() : names_.find(node.name("id"));
  const Object owner = hostValue(node["value"]);
  if (!owner || (!PyModule_Check(owner.get()) && !PyType_Check(owner.get()))) return {};
  Object member = attributeOf(owner, node.name("attr"));
  if (!member && PyModule_Check(owner.get()))
    throw Refusal("module '" + owner["__name__"].text() + "' has no attribute '" + node.name("attr") + "'");
  const bool isMethod =
      member && PyType_Check(owner.get()) && !PyType_Check(member.get()) && isFunctionOrDescriptor(member);
  return isMethod ? Object() : member;
}

Object Rewriter::globalAt(std::string source, Span span) {
  const bool isName = llvm::all_of(source, [](char c) { return llvm::isAlnum(c) || c == '_' || c < 0; });
  if (isName && isLocal(source)) source = gatherer_.aliasOf(source);
  return expressionAt(source, span);
}

Object Rewriter::attribute(Node node) {
  if (const Object value = hostValue(node)) return globalAt(gatherer_.sourceFor(value), node.span());
  const syntax::Scope owner{.className = className_.empty() ? scope_->className : className_};
  const std::string mangled = owner.mangle(node.name("attr"));
  node.object().set("attr", Object::string(mangled));
  gatherer_.mention(mangled, file_ + ":" + std::to_string(node.span().endLine));
  if (!node["ctx"].is(Kind::Load)) gatherer_.noteAssigned(mangled);
  // Naming a class for one of its methods makes no instance.
  const Object cls = hostValue(node["value"]);
  node.object().set("value", cls && isCompiledClass(cls)
                                 ? globalAt(gatherer_.classNamed(cls), node["value"].span())
                                 : expression(node["value"]));
  return node.object();
}

Object Rewriter::name(Node node) {
  const std::string id = node.name("id");
  if (!node["ctx"].is(Kind::Load) || isLocal(id) || names_.own.contains(id) || id == "__class__")
    return node.object();
  if (const Object value = names_.find(id)) return globalAt(gatherer_.sourceFor(value), node.span());
  if (!names_.hasPredefinedNames) throw Refusal("name '" + id + "' is not defined");
  return node.object().set("id", Object::string(builtin(id))), node.object();
}

} // namespace hasten::kernel
