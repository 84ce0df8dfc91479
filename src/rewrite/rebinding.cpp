#include "rewrite/rebinding.h"

namespace hasten::rewrite {

Rebindings::Rebindings(const Modules& modules) : modules_(modules) {
  for (const auto& module : modules) {
    for (Node node : module->nodes()) scan(*module, node);
    for (Node constant : module->scopes().strings) {
      const std::string text = constant.name("value");
      patched_.insert(text.substr(text.rfind('.') + 1));
    }
  }
}

void Rebindings::scan(const Module& module, Node node) {
  if (node.is(Kind::Attribute)) {
    if (!node["ctx"].is(Kind::Load)) patched_.insert(node.name("attr"));
    reached_.insert(module.meaningOf(node));
    if (node.name("attr") == "__dict__") open_.insert(module.meaningOf(node["value"]));
  } else if (node.is(Kind::ImportFrom)) {
    for (Node alias : node.list("names")) reached_.insert(module.sourceOf(node) + "." + alias.name("name"));
  } else if (node.is(Kind::Name) && node.name("id") == "__builtins__") {
    open_.insert("builtins");
  }
  if (!node.is(Kind::Call)) return;
  const std::string callee = module.meaningOf(node["func"]);
  const Nodes arguments = node.list("args");
  if (isOneOf(callee, {"builtins.setattr", "builtins.delattr", "builtins.vars"}) && !arguments.empty() &&
      (arguments.size() < 2 || !arguments[1].isString()))
    open_.insert(module.meaningOf(arguments[0]));
  const bool isTopLevel = &module.scopeOf(node) == &module.scopes().module();
  const bool isNamespace =
      callee == "builtins.globals" ||
      (isTopLevel && arguments.empty() && isOneOf(callee, {"builtins.locals", "builtins.vars"}));
  const Node parent = module.parentOf(node);
  const bool isIndexed = parent.is(Kind::Subscript) && parent["value"] == node &&
                         (parent["slice"].isString() || parent["ctx"].is(Kind::Load));
  if ((isNamespace && !isIndexed) || (callee == "builtins.exec" && arguments.size() == 1))
    open_.insert(module.name);
}

bool Rebindings::starImportsBring(const Module& module, const std::string& name,
                                  std::set<const Module*>& seen) const {
  if (!seen.insert(&module).second) return false;
  return std::ranges::any_of(module.starSources, [&](const std::string& source) {
    const Module* other = findModule(modules_, source);
    return !other || open_.contains(source) || other->scopes().module().bindingsOf(name) > 0 ||
           starImportsBring(*other, name, seen);
  });
}

bool Rebindings::mayRebind(const Module& module, const std::string& global) const {
  std::set<const Module*> seen;
  return patched_.contains(global) || open_.contains(module.name) || starImportsBring(module, global, seen);
}

bool Rebindings::isNamedElsewhere(const Module& module, const std::string& global) const {
  return mayRebind(module, global) || reached_.contains(module.name + "." + global) ||
         reached_.contains(module.name + ".*");
}

std::string Rebindings::sureMeaningOf(const Module& module, Node expression) const {
  std::string meaning = module.meaningOf(expression);
  const size_t dot = meaning.rfind('.');
  if (meaning.empty() || patched_.contains(meaning.substr(dot + 1)) || open_.contains(meaning.substr(0, dot)))
    return {};
  while (expression.is(Kind::Attribute)) expression = expression["value"];
  const std::string name = expression.name("id");
  return module.scopeOf(expression).owner(name) || !mayRebind(module, name) ? meaning : "";
}

} // namespace hasten::rewrite
