// Dynamic features outside a `dynamic` boundary, and the values that come out of one.
#include "check/contracts/calls.h"
#include "check/contracts/flows.h"
#include "runtime/vocabulary.h"
#include "syntax/source_file.h"

namespace hasten::check::contracts {
namespace {

struct Feature {
  Code code;
  std::string message;
  /// How to do without it.
  std::string alternative;
};

std::optional<Feature> featureOfCall(const Outline& outline, Node call) {
  const std::string name = outline.nameOf(call["func"]);
  if (name.empty()) return std::nullopt;
  const std::string subject = inQuotes(dottedText(call["func"]));
  const Nodes arguments = call.list("args");
  if (isAmong(name, "builtins.eval builtins.exec builtins.compile"))
    return Feature{Code::DynamicCode, subject + " works on code that cannot be checked",
                   "write the code out"};
  if (isAmong(name, "builtins.globals builtins.locals builtins.vars sys._getframe inspect.currentframe"))
    return Feature{Code::DynamicNamespace, subject + " reaches variables without naming them",
                   "keep the values in a dict"};
  if (isAmong(name, "builtins.__import__ importlib.__import__ importlib.import_module importlib.reload"))
    return Feature{Code::DynamicImport, subject + " gives a module whose members are not known",
                   "use an `import` statement"};
  if (isAmong(name, "builtins.getattr builtins.setattr builtins.delattr") && arguments.size() >= 2 &&
      !arguments[1].isString())
    return Feature{Code::DynamicAttribute, subject + " is given a computed name",
                   "keep the values in a dict"};
  if ((name == "builtins.type" && arguments.size() == 3) || name == "types.new_class")
    return Feature{Code::DynamicClass, subject + " makes a class at run time", "use a `class` statement"};
  return std::nullopt;
}

std::optional<Feature> featureOfStore(const Outline& outline, Node attribute) {
  const std::string name = attribute.name("attr");
  if (name == "__class__" || name == "__bases__")
    return Feature{Code::DynamicClass, "assigning " + inQuotes(name) + " changes a class at run time",
                   "make a new instance"};
  const TypeRef owner = outline.typeOf(attribute["value"]);
  const Symbol* member = nullptr;
  if (owner->is(TypeKind::Module)) {
    member = owner->module->scope().find(name);
    if (member) member = outline.workspace.definitionOf(*member);
  } else if (owner->is(TypeKind::Class) && owner->arguments[0]->cls) {
    member = outline.workspace.findMember(*owner->arguments[0]->cls, name);
  }
  if (!functionOf(member)) return std::nullopt;
  return Feature{Code::Patching, "this replaces the function " + inQuotes(name) + " at run time",
                 "pass the function as an argument"};
}

/// How the module writes one of the vocabulary's names, with an import among `edits` if it has to get one.
std::string spellingOf(const Module& module, const std::string& member, std::vector<TextEdit>& edits) {
  const Nodes body = module.root().list("body");
  Node first;
  for (const Node statement : body) {
    const bool isImport = statement.is(Kind::Import, Kind::ImportFrom);
    const bool isDocstring = statement == body[0] && syntax::docstringOf(body);
    if (!first && !isDocstring && !syntax::isFutureImport(statement)) first = statement;
    for (const Node alias : isImport ? statement.list("names") : Nodes()) {
      const std::string name = alias.name("name");
      std::string local = syntax::nameBoundBy(alias);
      if (statement.is(Kind::Import) && vocabulary::isModule(name)) return local + "." + member;
      if (statement.is(Kind::ImportFrom) && vocabulary::isModule(statement.name("module")) && name == member)
        return local;
    }
  }
  int line = first.span().line;
  if (first.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef))
    for (const Node decorator : first.list("decorator_list")) line = std::min(line, decorator.span().line);
  edits.push_back({{line, 0, line, 0}, "import hasten\n"});
  return "hasten." + member;
}

/// What is in front of a statement that starts its line.
std::string indentOf(const Module& module, Span statement) {
  const std::string& text = module.text;
  size_t start = 0;
  for (int line = 1; line < statement.line && start < text.size(); ++line) {
    start = std::min(text.find_first_of("\r\n", start), text.size());
    start += text.compare(start, 2, "\r\n") == 0 ? 2 : 1;
  }
  return text.substr(std::min(start, text.size()), statement.column);
}

std::optional<Fix> boundaryAround(const Module& module, const Scope* scope) {
  while (scope && !scope->function) scope = scope->parent;
  if (!scope) return std::nullopt;
  Fix fix{"Mark " + inQuotes(displayName(*scope->function)) + " dynamic", {}};
  const Span definition = scope->function->node.span();
  const Span above{definition.line, 0, definition.line, 0};
  const std::string decorator =
      indentOf(module, definition) + "@" + spellingOf(module, "dynamic", fix.edits) + "\n";
  if (!fix.edits.empty() && fix.edits[0].span == above) {
    fix.edits[0].text += decorator;
  } else {
    fix.edits.push_back({above, decorator});
  }
  return fix;
}

class DynamicValues {
public:
  explicit DynamicValues(Outline& outline) : outline_(outline) {
    for (const Site& site : outline.sites)
      if (site.inBoundary && site.node.is(Kind::Call) && featureOfCall(outline, site.node))
        sources_.insert(site.node);
  }

  void check(const Flow& flow) {
    const auto takesAnything = [](TypeRef type) {
      return type->isDynamic() || type->is(TypeKind::Variable) || type->isOf("builtins.object");
    };
    if (std::ranges::any_of(flow.declared->members(), takesAnything)) return;
    seen_.clear();
    if (!isDynamic(flow.value)) return;
    const std::string type = Workspace::describe(flow.declared);
    const Span span = flow.value.span();
    Diagnostic& diagnostic = outline_.report(
        Code::DynamicValue, span, flow.place + " is " + inQuotes(type) + ", but this is `Dynamic`",
        "test it with `check[T](...)` or `isinstance`, or vouch for it with `assume[T](...)`");
    flow.noteDeclaration(diagnostic);
    const Types members = flow.declared->members();
    const auto isBuiltinScalar = [](TypeRef member) {
      return member->is(TypeKind::None) ||
             (member->is(TypeKind::Instance) &&
              isAmong(member->cls->fullName,
                      "builtins.int builtins.float builtins.str builtins.bool builtins.bytes"));
    };
    if (!std::ranges::all_of(members, isBuiltinScalar)) return;
    Fix fix{"Test it with " + inQuotes("check[" + Workspace::describe(flow.declared->plain) + "]"), {}};
    const std::string function = spellingOf(outline_.module, "check", fix.edits);
    fix.edits.push_back({{span.line, span.column, span.line, span.column},
                         function + "[" + Workspace::describe(flow.declared->plain) + "]("});
    fix.edits.push_back({{span.endLine, span.endColumn, span.endLine, span.endColumn}, ")"});
    diagnostic.fix = std::move(fix);
  }

private:
  bool isDynamic(Node value) {
    constexpr size_t kMostSteps = 200;
    if (!value || seen_.size() > kMostSteps || !seen_.insert(value).second) return false;
    // A test has given it a type.
    const TypeRef type = outline_.typeOf(value);
    if (!type->isDynamic() && !sources_.contains(value)) return false;
    switch (value.kind()) {
    case Kind::Name: {
      const Symbol* symbol = outline_.symbolOf(value);
      return (type->marker("Dynamic") && symbol && symbol->declarations.size() == 1) || holdsDynamic(symbol);
    }
    case Kind::Attribute: return isDeclaredDynamic(outline_.symbolOf(value)) || isDynamic(value["value"]);
    case Kind::Subscript:
      return type->marker("Dynamic") || isDynamic(value["value"]) || sources_.contains(value["value"]);
    case Kind::BinOp: return isDynamic(value["left"]) || isDynamic(value["right"]);
    case Kind::UnaryOp: return isDynamic(value["operand"]);
    case Kind::Await:
    case Kind::NamedExpr: return isDynamic(value["value"]);
    case Kind::Call: {
      if (sources_.contains(value)) return type->isDynamic();
      for (const Target& target : targetsOfCall(outline_.workspace, outline_.module, value)) {
        const Function& callee = *target.function;
        const Module& home = *callee.scope->module;
        const Node result = callee.node["returns"];
        if (result
                ? spellsDynamic(home, result)
                : static_cast<bool>(decoratorNamed(outline_.workspace, home, callee.node, "hasten.dynamic")))
          return true;
      }
      return isDynamic(value["func"]);
    }
    default: return false;
    }
  }

  bool spellsDynamic(const Module& module, Node annotation) const {
    return outline_.workspace.importedName(module, annotation) == "hasten.Dynamic";
  }

  bool isDeclaredDynamic(const Symbol* symbol) const {
    const Declaration* declaration = annotatedDeclarationOf(symbol);
    return declaration && spellsDynamic(symbol->module(), declaration->annotation);
  }

  /// Without an annotation, all that is assigned has to be: `x = check[T](x)` ends it.
  bool holdsDynamic(const Symbol* symbol) {
    if (!symbol) return false;
    const bool isAssignedOnce = symbol->declarations.size() == 1;
    if (annotatedDeclarationOf(symbol))
      return isDeclaredDynamic(symbol) && (isAssignedOnce || !isChecked(*symbol));
    if (&symbol->module() != &outline_.module) return false;
    return std::ranges::all_of(symbol->declarations, [&](const Declaration& declaration) {
      const Node statement = declaration.statement;
      return isDynamic(statement.is(Kind::For) ? statement["iter"] : declaration.value);
    });
  }

  /// Whether some assignment gives the variable a value that has a type.
  bool isChecked(const Symbol& symbol) {
    return &symbol.module() == &outline_.module &&
           std::ranges::any_of(symbol.declarations, [&](const Declaration& declaration) {
             return declaration.value && !declaration.annotation && !isDynamic(declaration.value);
           });
  }

  Outline& outline_;
  std::set<Node> sources_;
  std::set<Node> seen_;
};

} // namespace

void checkDynamicFeatures(Outline& outline, const Policy& policy) {
  for (const Site& site : outline.sites) {
    const Node node = site.node;
    if (site.inBoundary) {
      if (policy.deniesBoundaries && node.is(Kind::Name, Kind::Attribute) && outline.isBoundary(node))
        outline.report(Code::BoundaryDenied, node.span(), "this project denies `dynamic` boundaries",
                       "do without the dynamic features here, or set `dynamic-boundaries = \"explicit\"`");
      continue;
    }
    const bool isStore = node.is(Kind::Attribute) && !node["ctx"].is(Kind::Load);
    const std::optional<Feature> feature = node.is(Kind::Call) ? featureOfCall(outline, node)
                                           : isStore           ? featureOfStore(outline, node)
                                                               : std::nullopt;
    if (!feature) continue;
    Diagnostic& diagnostic =
        outline.report(feature->code, node.span(), feature->message, feature->alternative);
    if (policy.deniesBoundaries) continue;
    diagnostic.help += ", or put this under `with hasten.dynamic:`";
    diagnostic.fix = boundaryAround(outline.module, site.scope);
  }
}

void checkDynamicValues(Outline& outline, const std::vector<Flow>& flows) {
  DynamicValues values(outline);
  for (const Flow& flow : flows) values.check(flow);
}

} // namespace hasten::check::contracts
