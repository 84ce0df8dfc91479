#include "check/contracts/calls.h"

namespace hasten::check::contracts {

std::vector<Target> targetsOfCall(Workspace& workspace, const Module& module, Node call) {
  std::vector<Target> targets;
  for (const Callee& callee : workspace.calleesOf(module, call)) {
    const Function* function = callee.function;
    if (!function || !hasBodies(*function->scope->module)) continue;
    // The body of an overloaded function is in its last definition.
    if (decoratorNamed(workspace, *function->scope->module, function->node, "typing.overload"))
      function = functionOf(function->symbol);
    const bool constructs = callee.constructed != nullptr;
    if (function) targets.push_back({function, constructs || callee.receiver != nullptr, constructs});
  }
  if (!targets.empty() || !call.is(Kind::Call)) return targets;

  const Node head = call["func"];
  const Function* function =
      head.is(Kind::Name, Kind::Attribute) ? functionOf(workspace.symbolOf(module, head)) : nullptr;
  if (!function || !hasBodies(*function->scope->module)) return targets;
  const auto isMarked = [&](std::string_view name) {
    return static_cast<bool>(decoratorNamed(workspace, *function->scope->module, function->node, name));
  };
  const bool isBound =
      function->owner && head.is(Kind::Attribute) && !isMarked("builtins.staticmethod") &&
      (isMarked("builtins.classmethod") || !workspace.typeOf(module, head["value"])->is(TypeKind::Class));
  return {{function, isBound}};
}

std::vector<Argument> argumentsOf(const Target& target, Node call) {
  const Node signature = target.function->node["args"];
  Nodes positional = signature.list("posonlyargs");
  Nodes named = signature.list("args");
  positional.insert(positional.end(), named.begin(), named.end());
  for (const Node parameter : signature.list("kwonlyargs")) named.push_back(parameter);

  std::vector<Argument> arguments;
  size_t position = target.hasReceiver ? 1 : 0;
  for (const Node value : call.list("args")) {
    if (value.is(Kind::Starred)) break;
    if (position < positional.size()) {
      arguments.push_back({positional[position++], value});
    } else if (const Node rest = signature["vararg"]) {
      arguments.push_back({rest, value, true});
    }
  }
  for (const Node keyword : call.list("keywords")) {
    const std::string name = keyword.name("arg");
    const auto found = std::ranges::find(named, name, [](Node parameter) { return parameter.name("arg"); });
    if (found != named.end()) {
      arguments.push_back({*found, keyword["value"]});
    } else if (const Node rest = signature["kwarg"]; rest && !name.empty()) {
      arguments.push_back({rest, keyword["value"], true});
    }
  }
  return arguments;
}

const Symbol* variableOf(const Function& function, Node parameter) {
  return function.scope->find(parameter.name("arg"));
}

TypeRef declaredTypeOf(Workspace& workspace, const Function& function, Node parameter) {
  if (!parameter["annotation"]) return nullptr;
  for (const Parameter& declared : workspace.signatureOf(function)->parameters)
    if (declared.node == parameter) return declared.type;
  return nullptr;
}

std::string displayName(const Function& function) {
  return function.owner ? function.owner->name + "." + function.name : function.name;
}

} // namespace hasten::check::contracts
