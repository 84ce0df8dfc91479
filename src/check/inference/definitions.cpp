// Statements that define functions and classes, and imports.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {

TypeRef Walker::checkAnnotation(Node node, const Scope& scope) {
  Diagnostics found;
  TypeRef type = types_.annotation(node, {&scope, isRecording() ? &found : nullptr});
  for (Diagnostic& each : found) report(each.code, each.span, std::move(each.message), std::move(each.help));
  return type;
}

void Walker::bindDefinition(Node node, TypeRef type) {
  const auto bound = module_.bound.find(node);
  if (bound == module_.bound.end()) return;
  const Reference* reference = types_.references.of(*bound->second);
  flow_.forget(reference);
  flow_.narrow(reference, type);
}

void Walker::enterFunction(const Function& function) {
  if (const auto captured = facts_.captured.find(&host_); captured != facts_.captured.end())
    flow_ = captured->second;
  const bool isSkipped =
      hostOf(*host_.parent).progress == Progress::Done && !facts_.reached.contains(function.node);
  flow_.state = isSkipped ? Flow::State::Impossible : Flow::State::Live;
  TypeRef signature = types_.signatureOf(function);
  isUntyped_ = !module_.path.ends_with(".ppy") && !function.node["returns"] &&
               std::ranges::none_of(syntax::parametersOf(function.node),
                                    [](Node each) { return bool(each["annotation"]); });
  for (Node parameter : syntax::parametersOf(function.node)) {
    const auto bound = module_.bound.find(parameter);
    if (bound == module_.bound.end()) continue;
    const Symbol& symbol = *bound->second;
    TypeRef type = types_.assignedType(symbol, symbol.declarations[0]);
    if (!type || !signature->is(TypeKind::Function)) type = types_.unknown;
    // A function in a class whose first parameter is not `self` may be a helper, or be wrapped later.
    const bool isReceiver = function.owner && !parameter["annotation"] && !signature->parameters.empty() &&
                            signature->parameters[0].node == parameter;
    if (isReceiver && type->cls && !type->cls->derivesFrom("builtins.type") && symbol.name != "self" &&
        !signature->parameters[0].collects())
      type = types_.unknown;
    facts_.types[parameter] = type;
    flow_.narrow(types_.references.of(symbol), type);
  }
  if (function.node["returns"]) declaredResult_ = types_.insideClass(types_.returnType(function), host_);
}

void Walker::functionDefinition(Node node) {
  const Scope* body = module_.openedBy(node);
  if (!body) return;
  const Function& function = *body->function;
  for (Node decorator : node.list("decorator_list")) evaluate(decorator);
  TypeRef signature = types_.signatureOf(function);
  Nodes defaults = node["args"].list("defaults");
  std::ranges::copy_if(node["args"].list("kw_defaults"), std::back_inserter(defaults),
                       [](Node each) { return bool(each); });
  auto value = defaults.begin();
  for (const Parameter& parameter : signature->parameters) {
    const Node written = parameter.node ? parameter.node["annotation"] : Node();
    if (written) checkAnnotation(written, *body->parent);
    const bool isReceiver = function.owner && &parameter == signature->parameters.data() &&
                            parameter.isPositional() &&
                            (function.role != Function::Role::Static || function.name == "__new__");
    if (parameter.node && !written && !isReceiver && types_.settings.reportsImplicitAny && isReporting()) {
      TypeRef guess = parameter.hasDefault ? types_.widen(types_.constant(*value, true)) : types_.unknown;
      const bool hasGuess = guess->is(TypeKind::Instance);
      const std::string example = hasGuess ? describe(guess) : "int";
      report(Code::ImplicitAny, parameter.node.span(),
             "parameter " + backquoted(parameter.name) + " of " + backquoted(function.name) +
                 " has no annotation",
             "write its type, as in " + backquoted(parameter.name + ": " + example) +
                 ", or let `hasten convert` infer it");
    }
    if (!parameter.hasDefault) continue;
    const Node given = *value++;
    TypeRef wanted = types_.insideClass(parameter.type, *body);
    TypeRef type = evaluate(given, wanted);
    if (written && !wanted->hasVariables && !types_.isAssignable(type, wanted))
      reportMismatch(Code::TypeMismatch, given, type, wanted, backquoted(parameter.name) + " is declared as");
  }
  if (const Node written = node["returns"]) checkAnnotation(written, *body->parent);

  const bool isOneOfSeveral = function.symbol && function.symbol->declarations.size() > 1 && !scope_->cls &&
                              !types_.typeOf(*function.symbol)->is(TypeKind::Overloads);
  bindDefinition(node, isOneOfSeveral ? types_.decoratedType(function) : nullptr);
  if (!host_.function || !isRecording()) return;
  // What is never assigned again stays as it is now, whenever the function runs.
  Flow& captured = facts_.captured[body] = {};
  const Span here = node.span();
  for (const Flow::Entry& entry : flow_.entries) {
    const Symbol& symbol = *entry.first->symbol;
    const bool isChangedLater = symbol.isShared || symbol.declarations.back().node.span() > here;
    if (symbol.scope->parent && !isChangedLater) captured.entries.push_back(entry);
  }
}

void Walker::classDefinition(Node node) {
  const Scope* body = module_.openedBy(node);
  if (!body) return;
  types_.instanceOf(*body->cls);
  for (Node decorator : node.list("decorator_list")) evaluate(decorator);
  const Scope* outer = std::exchange(scope_, body->parent);
  for (Node base : node.list("bases")) evaluate(base.is(Kind::Starred) ? base["value"] : base);
  for (Node keyword : node.list("keywords")) evaluate(keyword["value"]);
  scope_ = body;
  const Flow::State before = flow_.state;
  block(node.list("body"));
  flow_.state = before;
  std::erase_if(flow_.entries, [&](const Flow::Entry& entry) { return entry.first->symbol->scope == body; });
  scope_ = outer;
  bindDefinition(node, types_.classValue(*body->cls));
}

void Walker::importStatement(Node node) {
  const auto reportModule = [&](Span span, const std::string& name) {
    report(Code::UnresolvedImport, span, "module " + backquoted(name) + " cannot be found",
           "check its spelling, install it, or add its directory to `source-roots`");
  };
  const Imported source =
      node.is(Kind::ImportFrom) ? types_.modules.sourceOf(module_, node) : Imported{.exists = true};
  if (!source.exists)
    reportModule(node.span(), std::string(node.value("level").toInt(), '.') + node.name("module"));
  for (Node alias : node.list("names")) {
    const std::string name = alias.name("name");
    if (node.is(Kind::Import) && !types_.modules.find(module_, name).exists) reportModule(alias.span(), name);
    if (name == "*") {
      // It may rebind any global.
      for (Flow::Entry& entry : flow_.entries)
        if (entry.second &&
            (!source.module || types_.moduleMember(*source.module, entry.first->symbol->name).exists))
          entry.second = types_.unknown;
      continue;
    }
    if (source.module && !types_.moduleMember(*source.module, name).exists) {
      Diagnostic* missing =
          report(Code::UnresolvedImport, alias.span(),
                 "module " + backquoted(source.module->name) + " has no " + backquoted(name));
      std::vector<std::string> candidates;
      for (const Completion& each : types_.namesIn(*source.module)) candidates.push_back(each.name);
      const Span start = alias.span();
      suggestName(missing, {start.line, start.column, start.line, start.column + int(name.size())}, name,
                  candidates);
    }
    const auto bound = module_.bound.find(alias);
    if (bound == module_.bound.end()) continue;
    const Symbol& symbol = *bound->second;
    const Target target =
        types_.follow(symbol).symbol == &symbol
            ? types_.follow(*std::ranges::find(symbol.declarations, alias, &Declaration::node))
            : Target();
    bindDefinition(alias, target.exists ? types_.typeOf(target) : nullptr);
    if (isRecording() && node.is(Kind::Import)) facts_.types[alias] = types_.typeOf(symbol);
  }
}

} // namespace hasten::check::inference
