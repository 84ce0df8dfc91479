#include "lower/prelude_classes.h"

#include "syntax/source_file.h"

namespace hasten::lower {

using syntax::Kind;
using syntax::Node;

void PreludeClasses::add(Node definition, AddFunction addFunction) {
  const std::string name = definition.name("name");
  Class& cls = classes_[name];
  for (const Node base : definition.list("bases"))
    cls.bases.push_back(syntax::annotationText(base.is(Kind::Subscript) ? base["value"] : base));
  for (const Node method : definition.list("body"))
    if (method.is(Kind::FunctionDef))
      cls.methods[method.name("name")] = addFunction(method, name + "." + method.name("name"));
}

void PreludeClasses::linearize(const std::string& name, std::vector<const Class*>& order) const {
  const auto found = classes_.find(name);
  if (found == classes_.end()) return;
  std::erase(order, &found->second);
  order.push_back(&found->second);
  for (const std::string& base : found->second.bases) linearize(base, order);
}

void PreludeClasses::markModels(Program& program) const {
  for (const auto& [name, cls] : classes_) {
    std::vector<const Class*> order;
    linearize(name, order);
    std::map<std::string, SourceFunctionId> methods;
    for (const Class* ancestor : order) methods.insert(ancestor->methods.begin(), ancestor->methods.end());
    for (const auto& [method, id] : methods)
      program.functions[id].decorators.push_back({"model", {name + "." + method}});
  }
}

} // namespace hasten::lower
