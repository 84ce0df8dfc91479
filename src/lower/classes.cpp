#include "lower/classes.h"

#include "lower/constants.h"
#include "syntax/folding.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Scope;

/// With one of these, making an instance or touching its attributes is no longer what it seems.
constexpr std::string_view kIntrusive[] = {"__new__",           "__del__",     "__getattr__",
                                           "__getattribute__",  "__setattr__", "__delattr__",
                                           "__init_subclass__", "__class__",   "__dict__"};
/// Assigning these changes nothing that an instance's behaviour rests on.
constexpr std::string_view kHarmless[] = {"__doc__",       "__name__",    "__qualname__",  "__module__",
                                          "__class__",     "__dict__",    "__cause__",     "__context__",
                                          "__traceback__", "__wrapped__", "__match_args__"};

bool isSpecial(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }

/// Attributes that give a class without naming it.
constexpr std::string_view kReflective[] = {"__class__", "__bases__", "__base__",
                                            "__mro__",   "mro",       "__subclasses__"};

bool isName(Node node, std::string_view name) { return node.is(Kind::Name) && node.name("id") == name; }

/// The last part of a name or a dotted name.
std::string spelling(Node node) {
  if (node.is(Kind::Attribute)) return node.name("attr");
  return node.is(Kind::Name) ? node.name("id") : "";
}

/// The children of a node that may be classes without letting anything change them.
syntax::Nodes harmlessChildren(Node node) {
  if (node.is(Kind::Call)) {
    const bool tests = isName(node["func"], "isinstance") || isName(node["func"], "issubclass") ||
                       isName(node["func"], "super");
    return tests ? node.children() : syntax::Nodes{node["func"]};
  }
  if (node.is(Kind::Attribute)) return {node["value"]};
  if (node.is(Kind::ClassDef)) return node.list("bases");
  if (node.is(Kind::MatchClass)) return {node["cls"]};
  if (node.is(Kind::Subscript)) return {node["slice"]};
  if (node.is(Kind::AnnAssign)) return {node["annotation"]};
  if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef)) return {node["returns"]};
  if (node.is(Kind::Compare, Kind::BinOp, Kind::FormattedValue)) return node.children();
  // A parameter's only child is its annotation.
  return PyObject_HasAttrString(node.object().get(), "annotation") != 0 ? node.children() : syntax::Nodes();
}

/// The first parameter of a function that is given its class there; otherwise `outer`.
std::string classParameter(Node function, const std::string& outer) {
  const syntax::Nodes parameters = syntax::parametersOf(function);
  const auto isClassMethod = [](Node decorator) { return spelling(decorator) == "classmethod"; };
  const std::string name = function.name("name");
  const bool implicit = name == "__init_subclass__" || name == "__class_getitem__";
  return !parameters.empty() &&
                 (implicit || std::ranges::any_of(function.list("decorator_list"), isClassMethod))
             ? parameters[0].name("arg")
             : outer;
}

ClassMember::Kind kindOfMethod(const syntax::Scopes& scopes, const Scope& scope, Node definition) {
  const syntax::Nodes decorators = definition.list("decorator_list");
  if (decorators.empty()) return ClassMember::Kind::Method;
  const std::string name =
      decorators.size() == 1 && decorators[0].is(Kind::Name) ? decorators[0].name("id") : "";
  if (scopes.globalLines.contains(name) || scope.bound.contains(name)) return ClassMember::Kind::Unknown;
  if (name == "staticmethod") return ClassMember::Kind::StaticMethod;
  if (name == "classmethod") return ClassMember::Kind::ClassMethod;
  return name == "property" ? ClassMember::Kind::Property : ClassMember::Kind::Unknown;
}

std::optional<std::set<std::string>> slotsIn(const Scope& scope, Node value) {
  std::set<std::string> slots;
  for (const Node item : value.is(Kind::Tuple, Kind::List) ? value.list("elts") : syntax::Nodes{value}) {
    if (!item.isString()) return std::nullopt;
    slots.insert(scope.mangle(item.value("value").text()));
  }
  return slots;
}

} // namespace

ClassReader::ClassReader(const syntax::Project& project) {
  for (const syntax::ProjectModule& module : project.modules)
    for (const Scope& scope : module.file->scopes->all)
      if (scope.kind == Scope::Kind::Class) classNames_.insert(scope.name());
  if (classNames_.empty()) return;
  for (const syntax::ProjectModule& module : project.modules) {
    scan(module.file->root(), false, "");
    // The scan goes by spelling, so it would lose sight of a class that is imported under another name.
    for (const auto& [scope, statement] : module.file->scopes->imports)
      for (const Node alias : statement.list("names"))
        if (!alias.name("asname").empty()) leaked_.insert(alias.name("name"));
  }
  if (anyLeaks_) storedOnClass_.merge(storedElsewhere_);
}

bool ClassReader::mayBeClass(Node expression, const std::string& receiverClass) const {
  if (expression.is(Kind::Call)) return isName(expression["func"], "type");
  const std::string name = spelling(expression);
  return !name.empty() && (classNames_.contains(name) || name == receiverClass || name == "__class__");
}

void ClassReader::noteStore(const std::string& attribute, bool onClass) {
  stored_.insert(attribute);
  if (!llvm::is_contained(kHarmless, attribute))
    (onClass ? storedOnClass_ : storedElsewhere_).insert(attribute);
}

void ClassReader::scan(Node node, bool harmless, const std::string& receiverClass) {
  const bool writes = node.is(Kind::Name, Kind::Attribute) && !node["ctx"].is(Kind::Load);
  if (!harmless && !writes && mayBeClass(node, receiverClass)) {
    if (classNames_.contains(spelling(node)))
      leaked_.insert(spelling(node));
    else
      anyLeaks_ = true;
  }
  if (node.is(Kind::Attribute)) {
    const std::string name = node.name("attr");
    anyLeaks_ |= name != "__class__" && llvm::is_contained(kReflective, name);
    const bool onClass = mayBeClass(node["value"], receiverClass);
    if (writes && !onClass && isName(node["value"], "self"))
      stored_.insert(name);
    else if (writes)
      noteStore(name, onClass);
  } else if (isName(node, "setattr") || isName(node, "delattr")) {
    noteStore("", false);
  }

  const bool isFunction = node.is(Kind::FunctionDef, Kind::AsyncFunctionDef);
  const std::string inner = isFunction ? classParameter(node, receiverClass) : receiverClass;
  const syntax::Nodes allowed = harmlessChildren(node);
  for (const Node child : node.children())
    scan(child, llvm::is_contained(allowed, child) || (harmless && node.is(Kind::Tuple, Kind::List)), inner);
}

std::optional<ClassShape> ClassReader::read(const syntax::Scopes& scopes, const Scope& scope,
                                            const std::map<const Scope*, SourceFunctionId>& ids,
                                            ir::ConstantPool& constants) const {
  const Node definition = scope.node;
  if (leaked_.contains(scope.name()) || scope.parent->kind != Scope::Kind::Module ||
      !definition.list("decorator_list").empty() || !definition.list("keywords").empty() ||
      !scope.declaredGlobal.empty())
    return std::nullopt;

  ClassShape shape;
  syntax::Folder folder;
  for (const Node statement : definition.list("body")) {
    if (statement.is(Kind::Pass) || (statement.is(Kind::Expr) && statement["value"].is(Kind::Constant)))
      continue;
    if (statement.is(Kind::AnnAssign) && !statement["value"]) continue;
    if (statement.is(Kind::FunctionDef, Kind::AsyncFunctionDef)) {
      shape.members[scope.mangle(statement.name("name"))] = {kindOfMethod(scopes, scope, statement),
                                                             ids.at(&scopes.openedBy(statement))};
      continue;
    }
    if (!statement.is(Kind::Assign, Kind::AnnAssign)) return std::nullopt;
    for (const Node target :
         statement.is(Kind::Assign) ? statement.list("targets") : syntax::Nodes{statement["target"]}) {
      if (!target.is(Kind::Name)) return std::nullopt;
      const std::string name = scope.mangle(target.name("id"));
      if (name == "__slots__") {
        shape.slots = slotsIn(scope, statement["value"]);
        if (!shape.slots) return std::nullopt;
        continue;
      }
      const syntax::Object value =
          statement["value"].is(Kind::Tuple) ? syntax::Object() : folder.fold(statement["value"]);
      shape.members[name] =
          value ? ClassMember{ClassMember::Kind::Constant, {}, intern(constants, value)} : ClassMember{};
    }
  }

  for (const std::string& name : scope.bound)
    if (!shape.members.contains(name) && name != "__slots__" && isSpecial(name)) shape.members[name] = {};
  // Which class is given an attribute is not tracked, so each may have it.
  for (const std::string& spelled : storedOnClass_) {
    if (spelled.empty() || isSpecial(spelled)) return std::nullopt;
    shape.members[spelled] = shape.members[scope.mangle(spelled)] = {};
    for (auto& [name, member] : shape.members)
      if (mayMangleTo(spelled, name)) member = {};
  }
  if (std::ranges::any_of(kIntrusive,
                          [&](std::string_view name) { return shape.members.contains(std::string(name)); }))
    return std::nullopt;
  return shape;
}

} // namespace hasten::lower
