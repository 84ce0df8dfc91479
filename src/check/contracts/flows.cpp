#include "check/contracts/flows.h"

#include "check/contracts/calls.h"

namespace hasten::check::contracts {
namespace {

/// What a container holds: for a mapping, its values. Null for any other type.
TypeRef elementOf(TypeRef container) {
  container = withoutNone(container);
  if (!container->is(TypeKind::Instance) || container->arguments.empty()) return nullptr;
  const bool isKnown =
      !hasBodies(*container->cls->scope->module) &&
      isAmong(container->cls->name, "list tuple set frozenset dict defaultdict deque memoryview Sequence "
                                    "MutableSequence Iterable Mapping Vec Deque HashMap TreeMap");
  return isKnown ? container->arguments.back() : nullptr;
}

class FlowFinder {
public:
  explicit FlowFinder(const Outline& outline) : outline_(outline), workspace_(outline.workspace) {}

  std::vector<Flow> run() {
    for (const Site& site : outline_.sites) {
      const Node node = site.node;
      if (node.is(Kind::Assign, Kind::AnnAssign) && node["value"]) {
        for (const Node target : syntax::targetsOf(node)) addAssignment(target, node["value"]);
      } else if (node.is(Kind::Return) && node["value"] && site.scope->function) {
        addResult(*site.scope->function, node["value"]);
      } else if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef)) {
        addDefaults(*outline_.module.openedBy(node)->function);
      } else if (node.is(Kind::Call)) {
        addCall(node);
      }
    }
    return std::move(flows_);
  }

private:
  void add(Flow flow, Node value) {
    if (!flow.declared) return;
    if (value.is(Kind::IfExp)) {
      for (; value.is(Kind::IfExp); value = value["orelse"]) add(flow, value["body"]);
      return add(std::move(flow), value);
    }
    flow.value = value;
    flows_.push_back(flow);
    if (!value.is(Kind::List, Kind::Tuple, Kind::Set, Kind::Dict)) return;
    const Nodes items = value.list(value.is(Kind::Dict) ? "values" : "elts");
    const Nodes keys = value.is(Kind::Dict) ? value.list("keys") : items;
    const TypeRef whole = withoutNone(flow.declared);
    const bool isRecord = whole->is(TypeKind::Tuple) && whole->arguments.size() == items.size();
    if (syntax::hasStarred(items) || (value.is(Kind::Dict) && whole->arguments.size() != 2)) return;
    flow.place = "an item of " + flow.place;
    for (size_t i = 0; i < items.size(); ++i) {
      flow.declared = isRecord ? whole->arguments[i] : elementOf(whole);
      if (keys[i]) add(flow, items[i]);
    }
  }

  Flow declaredBy(const Symbol* symbol) const {
    const Declaration* declaration = annotatedDeclarationOf(symbol);
    if (!declaration) return {};
    return {
        {}, workspace_.typeOf(*symbol), inQuotes(symbol->name), &symbol->module(), declaration->annotation};
  }

  /// Only an annotation counts: `[x]` is no promise about later items, whatever the type of `x`.
  Flow placeOf(Node target) const {
    int depth = 0;
    for (; target.is(Kind::Subscript); target = target["value"], ++depth)
      if (target["slice"].is(Kind::Slice)) return {};
    Flow flow = target.is(Kind::Name, Kind::Attribute) ? declaredBy(outline_.symbolOf(target)) : Flow();
    for (; depth > 0; --depth) flow = itemOf(std::move(flow));
    return flow;
  }

  static Flow itemOf(Flow container) {
    container.declared = container.declared ? elementOf(container.declared) : nullptr;
    container.place.insert(0, "an item of ");
    return container;
  }

  void addAssignment(Node target, Node value) {
    if (!target.is(Kind::Tuple) || !value.is(Kind::Tuple)) return add(placeOf(target), value);
    const Nodes targets = target.list("elts"), values = value.list("elts");
    if (targets.size() != values.size() || syntax::hasStarred(targets) || syntax::hasStarred(values)) return;
    for (size_t i = 0; i < targets.size(); ++i) addAssignment(targets[i], values[i]);
  }

  void addResult(const Function& function, Node value) {
    const Node annotation = function.node["returns"];
    if (!annotation || function.isGenerator) return;
    add({{},
         workspace_.returnType(function),
         "the result of " + inQuotes(displayName(function)),
         &outline_.module,
         annotation},
        value);
  }

  void addArgument(const Function& function, Node parameter, Node value) {
    const TypeRef declared = declaredTypeOf(workspace_, function, parameter);
    if (!declared) return;
    add({{},
         declared,
         inQuotes(parameter.name("arg")) + " of " + inQuotes(displayName(function)),
         function.scope->module,
         parameter["annotation"]},
        value);
  }

  void addDefaults(const Function& function) {
    const Node signature = function.node["args"];
    const Nodes parameters = syntax::parametersOf(function.node);
    const Nodes named = signature.list("kwonlyargs"), defaults = signature.list("defaults");
    const size_t first =
        signature.list("posonlyargs").size() + signature.list("args").size() - defaults.size();
    for (size_t i = 0; i < defaults.size(); ++i) addArgument(function, parameters[first + i], defaults[i]);
    const Nodes namedDefaults = signature.list("kw_defaults");
    for (size_t i = 0; i < named.size(); ++i)
      if (namedDefaults[i]) addArgument(function, named[i], namedDefaults[i]);
  }

  void addCall(Node call) {
    const std::vector<Callee>& callees = workspace_.calleesOf(outline_.module, call);
    if (callees.size() > 1) return;
    const std::vector<Target> targets = targetsOfCall(workspace_, outline_.module, call);
    // A decorator that hides the signature may also change the arguments.
    if (!targets.empty() && !callees.empty() && targets[0].function == callees[0].function) {
      for (const Argument& argument : argumentsOf(targets[0], call))
        addArgument(*targets[0].function, argument.parameter, argument.value);
    } else if (const Class* cls = callees.empty() ? nullptr : callees[0].constructed;
               cls && (cls->isDataclass || cls->isNamedTuple)) {
      for (const Callee::Binding& binding : callees[0].bindings)
        if (!binding.isUnpacked)
          add(declaredBy(workspace_.findMember(*cls, binding.parameter.name)), binding.argument);
    } else if (const Node head = call["func"];
               head.is(Kind::Attribute) &&
               isAmong(head.name("attr"), "append appendleft add insert push push_front push_back")) {
      const Nodes arguments = call.list("args");
      if (!arguments.empty() && !syntax::hasStarred(arguments))
        add(itemOf(placeOf(head["value"])), arguments.back());
    }
  }

  const Outline& outline_;
  Workspace& workspace_;
  std::vector<Flow> flows_;
};

} // namespace

void Flow::noteDeclaration(Diagnostic& diagnostic) const {
  if (module->path != diagnostic.file || annotation.span().line != diagnostic.span.line)
    diagnostic.notes.push_back({module->path, annotation.span(), "it is declared here"});
}

std::vector<Flow> flowsIn(const Outline& outline) { return FlowFinder(outline).run(); }

} // namespace hasten::check::contracts
