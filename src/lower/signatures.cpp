#include "lower/signatures.h"

#include "lower/constants.h"
#include "syntax/source_file.h"

namespace hasten::lower {

using syntax::Node;
using syntax::Nodes;

void describeSignature(SourceFunction& function, Node definition, const syntax::Scope& scope,
                       syntax::Folder& folder, ir::ConstantPool& constants) {
  Node arguments = definition["args"];
  size_t positionalOnly = arguments.list("posonlyargs").size();
  size_t positional = positionalOnly + arguments.list("args").size();
  Nodes defaults = arguments.list("defaults");
  defaults.insert(defaults.begin(), positional - defaults.size(), Node());
  for (Node given : arguments.list("kw_defaults")) defaults.push_back(given);

  for (Node node : syntax::parametersOf(definition)) {
    using enum Parameter::Kind;
    size_t index = function.parameters.size();
    Parameter& parameter = function.parameters.emplace_back();
    parameter.name = scope.mangle(node.name("arg"));
    parameter.kind = index < positionalOnly        ? PositionalOnly
                     : index < positional          ? Positional
                     : index < defaults.size()     ? KeywordOnly
                     : node == arguments["vararg"] ? Varargs
                                                   : Keywords;
    parameter.annotation = syntax::annotationText(node["annotation"]);
    parameter.hasDefault = index < defaults.size() && defaults[index];
    if (!parameter.hasDefault) continue;
    if (syntax::Object value = folder.fold(defaults[index]))
      parameter.constantDefault = intern(constants, value);
  }
  if (!definition.is(syntax::Kind::Lambda))
    function.returnAnnotation = syntax::annotationText(definition["returns"]);
}

std::vector<Decorator> describeDecorators(Node definition) {
  std::vector<Decorator> decorators;
  for (Node node : definition.list("decorator_list")) {
    bool isCall = node.is(syntax::Kind::Call);
    Decorator& decorator = decorators.emplace_back(syntax::annotationText(isCall ? node["func"] : node));
    for (Node argument : isCall ? node.list("args") : Nodes())
      decorator.arguments.push_back(syntax::annotationText(argument));
  }
  return decorators;
}

} // namespace hasten::lower
