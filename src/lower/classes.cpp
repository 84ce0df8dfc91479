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

/// True if `name` is the instance that an ordinary method is called on.
bool isReceiver(const Scope& scope, const std::string& name) {
  const Scope* owner = scope.owner(name);
  if (owner == nullptr || owner->kind != Scope::Kind::Function || owner->parent->kind != Scope::Kind::Class)
    return false;
  const syntax::Nodes parameters = syntax::parametersOf(owner->node);
  return !parameters.empty() && parameters[0].name("arg") == name && name == "self";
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
  for (const syntax::ProjectModule& module : project.modules) scan(*module.file->scopes);
}

void ClassReader::scan(const syntax::Scopes& scopes) {
  std::set<Node> onReceivers;
  for (const syntax::Reference& reference : scopes.references) {
    if (reference.writes && reference.path.size() == 2 && isReceiver(*reference.scope, reference.path[0]))
      onReceivers.insert(reference.node);
    scanCall(reference);
  }
  for (const Node attribute : scopes.attributes) {
    if (!attribute.is(Kind::Attribute) || attribute["ctx"].is(Kind::Load)) continue;
    const std::string name = attribute.name("attr");
    stored_.insert(name);
    if (onReceivers.contains(attribute)) continue;
    replaced_.insert(name);
    anythingGoes_ |= isSpecial(name) && !llvm::is_contained(kHarmless, name);
  }
}

void ClassReader::scanCall(const syntax::Reference& reference) {
  const std::string& name = reference.path.back();
  const syntax::Nodes arguments = reference.call ? reference.call.list("args") : syntax::Nodes();
  if (name == "dataclass" || name == "total_ordering") anythingGoes_ |= !arguments.empty();
  const bool ofType = reference.path.front() == "type" && (name == "__setattr__" || name == "__delattr__");
  if (name != "setattr" && name != "delattr" && !ofType) return;
  if (arguments.size() >= 2 && arguments[0].is(Kind::Name) &&
      isReceiver(*reference.scope, arguments[0].name("id")))
    return;
  const std::string attribute =
      arguments.size() >= 2 && arguments[1].isString() ? arguments[1].value("value").text() : "";
  anythingGoes_ |= attribute.empty() || isSpecial(attribute);
  replaced_.insert(attribute);
}

bool ClassReader::mayBeReplaced(const std::string& member) const {
  return std::ranges::any_of(replaced_,
                             [&](const std::string& spelled) { return mayMangleTo(spelled, member); });
}

std::optional<ClassShape> ClassReader::read(const syntax::Scopes& scopes, const Scope& scope,
                                            const std::map<const Scope*, SourceFunctionId>& ids,
                                            ir::ConstantPool& constants) const {
  const Node definition = scope.node;
  if (anythingGoes_ || scope.parent->kind != Scope::Kind::Module ||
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
  for (auto& [name, member] : shape.members) {
    if (mayBeReplaced(name)) member = {};
    if (llvm::is_contained(kIntrusive, name)) return std::nullopt;
  }
  return shape;
}

} // namespace hasten::lower
