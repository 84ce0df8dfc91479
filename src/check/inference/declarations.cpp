// The types of symbols and functions.
#include "check/inference/walker.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

/// How many walks may wait for one another.
constexpr int kDeepestAnalysis = 16;

const Function& functionDeclaredBy(const Declaration& declaration) {
  return *declaration.scope->module->openedBy(declaration.node)->function;
}

bool isTransparent(const std::string& decorator) {
  return isOneOf(decorator,
                 "overload staticmethod classmethod abstractmethod final override deprecated no_type_check "
                 "type_check_only setter getter deleter wraps _magic_enum_attr DynamicClassAttribute") ||
         decorator.ends_with("property");
}

} // namespace

void Analyzer::analyze(const Scope& scope) {
  const Scope& host = hostOf(scope);
  if (host.progress != Progress::Waiting) return;
  const Nesting nesting(analyzing_);
  if (nesting.exceeds(kDeepestAnalysis) || depth > 200) return;
  if (host.parent && hostOf(*host.parent).parent) analyze(*host.parent);
  if (host.progress != Progress::Waiting) return;
  host.progress = Progress::Running;
  // The walk is no part of whatever comparison or call asked for it.
  auto suspended = std::tuple(std::exchange(relating_, 0), std::exchange(calling_, 0),
                              std::exchange(assumedConformances_, {}));
  Walker(*this, host).run();
  std::tie(relating_, calling_, assumedConformances_) = std::move(suspended);
  host.progress = Progress::Done;
}

void Analyzer::forgetInferences() {
  constructors_.clear();
  conformances_.clear();
  for (Module* module : modules.projectModules()) {
    module->facts.reset();
    for (const Function& function : module->functions)
      function.signature = function.decorated = function.inferredResult = nullptr;
    for (const Scope& scope : module->scopes) {
      scope.progress = Progress::Waiting;
      for (const auto& [name, symbol] : scope.symbols) {
        symbol.type = nullptr;
        symbol.assigned.clear();
        symbol.contents.clear();
      }
    }
  }
}

TypeRef Analyzer::insideClass(TypeRef type, const Scope& start) {
  if (!type->hasVariables) return type;
  for (const Scope* scope = &start; scope; scope = scope->parent)
    if (scope->cls) return substitute(type, {{&selfVariable, ownInstance(*scope->cls)}});
  return substitute(type, {{&selfVariable, unknown}});
}

TypeRef Analyzer::declaredType(const Symbol& symbol) {
  if (symbol.declared) return symbol.declared;
  const auto found = std::ranges::find_if(symbol.declarations,
                                          [](const Declaration& each) { return bool(each.annotation); });
  if (found == symbol.declarations.end()) {
    const Declaration& first = symbol.declarations[0];
    const auto assumed = assumptions.empty() || first.kind != Declaration::Kind::Variable
                             ? assumptions.end()
                             : assumptions.find(first.node);
    return assumed == assumptions.end() ? nullptr : assumed->second;
  }
  const std::string qualifier = qualifierOf(found->annotation, *found->scope);
  if (qualifier == "TypeAlias" ||
      (!qualifier.empty() && !found->annotation.is(Kind::Subscript, Kind::Constant)))
    return nullptr;
  if (symbol.isDeclaring) return unknown;
  symbol.isDeclaring = true;
  const bool isParameter = found->kind == Declaration::Kind::Parameter;
  TypeRef type = isParameter ? assignedType(symbol, *found) : annotation(found->annotation, {found->scope});
  symbol.isDeclaring = false;
  return symbol.declared = symbol.scope->cls ? type : insideClass(type, *symbol.scope);
}

TypeRef Analyzer::typeOf(Target target) {
  return target.symbol ? typeOf(*target.symbol) : target.module ? moduleType(*target.module) : unknown;
}

TypeRef Analyzer::typeOf(const Symbol& symbol) {
  if (symbol.type) return symbol.type;
  const Nesting nesting(depth);
  if (nesting.exceeds()) return unknown;
  // As values, the special forms of `typing` follow no rules that its stub could state.
  if (!typingName(&symbol).empty() &&
      (symbol.declarations[0].kind == Declaration::Kind::Variable || symbol.name == "Any"))
    return symbol.name == "TYPE_CHECKING" ? named("builtins.bool") : unknown;
  if (TypeRef declared = declaredType(symbol)) return declared;
  if (const Class* cls = classOfSymbol(&symbol)) return symbol.type = classValue(*cls);
  const auto count = [&](Declaration::Kind kind) {
    return std::ranges::count(symbol.declarations, kind, &Declaration::kind);
  };
  const auto all = std::ssize(symbol.declarations);
  // A property is also assigned through `self`.
  const bool isMethod = symbol.scope->cls && symbol.declarations[0].kind == Declaration::Kind::Function &&
                        functionDeclaredBy(symbol.declarations[0]).role == Function::Role::Property;
  if (count(Declaration::Kind::Function) == all || isMethod) return functionsType(symbol);
  if (const Target target = follow(symbol); target.symbol != &symbol) return typeOf(target);
  if (count(Declaration::Kind::Variable) + count(Declaration::Kind::Parameter) != all)
    return symbol.type = unknown;

  bool isFinal = true;
  TypeRef type = inferVariable(symbol, isFinal);
  return isFinal ? symbol.type = type : type;
}

TypeRef Analyzer::functionsType(const Symbol& symbol) {
  const Function& first = functionDeclaredBy(symbol.declarations[0]);
  if (first.role == Function::Role::Property) return decoratedType(first);
  Types signatures;
  for (const Declaration& declaration : symbol.declarations) {
    const Function& function = functionDeclaredBy(declaration);
    if (function.isOverload) signatures.push_back(decoratedType(function));
  }
  if (!signatures.empty()) return symbol.type = overloads(std::move(signatures));
  return symbol.declarations.size() == 1 && first.role != Function::Role::Accessor ? decoratedType(first)
                                                                                   : unknown;
}

TypeRef Analyzer::assignedType(const Symbol& symbol, const Declaration& declaration) {
  const Module& module = symbol.module();
  if (declaration.kind == Declaration::Kind::Parameter && symbol.scope->function) {
    for (const Parameter& parameter : signatureOf(*symbol.scope->function)->parameters) {
      if (parameter.node != declaration.node) continue;
      TypeRef type = insideClass(parameter.type, *symbol.scope);
      if (!parameter.collects()) return type;
      if (isParameterSpec(type)) type = unknown;
      return parameter.kind == Parameter::Kind::Rest ? named("builtins.tuple", {type})
                                                     : named("builtins.dict", {named("builtins.str"), type});
    }
    return unknown;
  }
  if (declaration.annotation && qualifierOf(declaration.annotation, *declaration.scope) == "TypeAlias") {
    TypeRef meaning = meaningOf(symbol);
    if (!meaning->is(TypeKind::Instance) || meaning->hasVariables) return unknown;
    return declaration.value.is(Kind::Subscript) ? classOf(meaning)
                                                 : classOf(meaning, !meaning->arguments.empty());
  }
  // A library's module is too large to walk for the sake of one constant.
  if (module.isStub || (module.origin != Module::Origin::Project && !hostOf(*declaration.scope).parent)) {
    if (!declaration.value || symbol.isResolving) return unknown;
    symbol.isResolving = true;
    TypeRef type = Walker(*this, *declaration.scope).evaluateAlone(declaration.value);
    symbol.isResolving = false;
    return type;
  }
  analyze(*declaration.scope);
  const auto found = symbol.assigned.find(declaration.node);
  return found == symbol.assigned.end() ? nullptr : found->second;
}

TypeRef Analyzer::inferVariable(const Symbol& symbol, bool& isFinal) {
  const auto isSettled = [&](const Scope& scope) { return hostOf(scope).progress == Progress::Done; };
  const bool isProject = symbol.module().origin == Module::Origin::Project;
  const bool isConstant = symbol.declarations.size() == 1 && symbol.declarations[0].annotation;
  Types assigned;
  for (const Declaration& declaration : symbol.declarations) {
    TypeRef type = assignedType(symbol, declaration);
    if (type) assigned.push_back(isConstant ? type : widen(type));
    isFinal &= type && (!isProject || isSettled(*declaration.scope));
  }
  TypeRef type = unite(assigned);
  if (!assigned.empty() && type != assigned[0]) type = unite(assigned, true);
  // Whoever really sets such a variable is out of sight.
  if (assigned.empty() || type->is(TypeKind::None)) return unknown;
  if (!isProject || !(type->isLoose || type->is(TypeKind::Union))) return type;

  if (const auto fillers = symbol.module().fillers.find(symbol.name);
      fillers != symbol.module().fillers.end()) {
    std::vector<const Scope*> scopes(fillers->second.begin(), fillers->second.end());
    std::ranges::sort(scopes, {},
                      [](const Scope* scope) { return scope->parent ? scope->node.span() : Span(); });
    for (const Scope* scope : scopes) {
      const bool isMethod =
          symbol.scope->cls && hostOf(*scope).function && hostOf(*scope).function->owner == symbol.scope->cls;
      if (!isMethod && lookUp(*scope, symbol.name) != &symbol) continue;
      analyze(*scope);
      isFinal &= isSettled(*scope);
    }
  }
  return withContents(type, symbol);
}

TypeRef Analyzer::withContents(TypeRef type, const Symbol& symbol) {
  if (symbol.contents.empty()) return type;
  return map(type, [&](TypeRef each) {
    if (!each->is(TypeKind::Instance) || !each->isLoose || each->arguments.size() != symbol.contents.size())
      return each;
    Types arguments = symbol.contents;
    for (size_t i = 0; i < arguments.size(); ++i) {
      // `defaultdict(int)` knows its values, and has yet to learn its keys.
      const bool isUnset = each->isEmpty && each->arguments[i]->is(TypeKind::Unknown);
      if (!isUnset) arguments[i] = unite({each->arguments[i], arguments[i]}, true);
    }
    return loosen(instance(*each->cls, std::move(arguments)));
  });
}

TypeVariables Analyzer::outerVariables(const Function& function) {
  TypeVariables outer;
  for (const Scope* scope = function.scope->parent; scope; scope = scope->parent) {
    if (scope->cls) collectVariables(ownInstance(*scope->cls), outer);
    if (scope->function)
      std::ranges::copy(signatureOf(*scope->function)->typeParameters, std::back_inserter(outer));
  }
  return outer;
}

std::vector<Parameter> Analyzer::parametersOf(const Function& function) {
  const AnnotationContext context{function.scope->parent};
  std::vector<Parameter> parameters = declaredParameters(function.node);
  for (Parameter& parameter : parameters) {
    const Node written = parameter.node["annotation"];
    const bool isReceiver = function.owner && &parameter == parameters.data() && parameter.isPositional();
    if (parameter.collects() && written.is(Kind::Attribute) && isOneOf(written.name("attr"), "args kwargs")) {
      parameter.type = annotation(written["value"], context);
    } else if (written) {
      parameter.type = annotation(written, context);
    } else if (isReceiver && (function.role == Function::Role::Class || function.name == "__new__")) {
      parameter.type = classOf(self);
    } else if (isReceiver && function.role != Function::Role::Static) {
      parameter.type = self;
    } else {
      parameter.type = assumptions.contains(parameter.node) ? assumptions[parameter.node] : unknown;
    }
  }
  // `x: int = None` is the old way to write `int | None`.
  const Node arguments = function.node["args"];
  Nodes defaults = arguments.list("defaults");
  std::ranges::copy_if(arguments.list("kw_defaults"), std::back_inserter(defaults),
                       [](Node each) { return bool(each); });
  auto value = defaults.begin();
  for (Parameter& parameter : parameters)
    if (parameter.hasDefault && isNone(*value++) && parameter.node["annotation"] &&
        !parameter.type->isDynamic() && !parameter.type->hasVariables && !hasNone(parameter.type) &&
        !parameter.type->isOf("builtins.object"))
      parameter.type = unite({parameter.type, none}, true);
  return parameters;
}

TypeRef Analyzer::signatureOf(const Function& function) {
  if (function.signature) return function.signature;
  if (function.isDeclaring) return anyFunction(unknown);
  function.isDeclaring = true;
  Type signature{.kind = TypeKind::Function, .parameters = parametersOf(function), .function = &function};
  if (const Node written = function.node["returns"]) {
    signature.result = annotation(written, {function.scope->parent});
    if (function.isAsync && !function.isGenerator)
      signature.result = named("typing.Coroutine", {any, any, signature.result});
  }
  for (const Parameter& parameter : signature.parameters)
    collectVariables(parameter.type, signature.typeParameters);
  const auto inParameters = std::ssize(signature.typeParameters);
  collectVariables(signature.result, signature.typeParameters);
  TypeVariables ofResult(signature.typeParameters.begin() + inParameters, signature.typeParameters.end());
  if (!signature.typeParameters.empty()) {
    const TypeVariables outer = outerVariables(function);
    for (TypeVariables* list : {&signature.typeParameters, &ofResult})
      std::erase_if(*list, [&](const TypeVariable* each) { return std::ranges::count(outer, each) > 0; });
  }
  // In `def deco() -> Callable[[T], T]`, it is the result that is generic.
  if (!ofResult.empty() && signature.result->is(TypeKind::Function)) {
    Type result = *signature.result;
    result.typeParameters = ofResult;
    signature.result = intern(std::move(result));
    signature.typeParameters.resize(signature.typeParameters.size() - ofResult.size());
  }
  function.isDeclaring = false;
  return function.signature = intern(std::move(signature));
}

TypeRef Analyzer::decoratedType(const Function& function) {
  if (function.decorated) return function.decorated;
  if (function.isDecorating) return unknown;
  function.isDecorating = true;
  TypeRef type = signatureOf(function);
  const Scope* outer = function.scope->parent;
  if (outer->kind == Scope::Kind::TypeParameters) outer = outer->parent;
  const Nodes decorators = function.node.list("decorator_list");
  for (auto each = decorators.rbegin(); each != decorators.rend(); ++each) {
    if (isTransparent(lastName(*each))) continue;
    const std::string imported = importedName(*outer, each->is(Kind::Call) ? (*each)["func"] : *each);
    if (imported.starts_with("hasten.") &&
        isOneOf(lastName(*each),
                "pure native jit specialize parallel inline noinline fastmath dynamic reflective opt export"))
      continue;
    TypeRef decorator = Walker(*this, *outer).evaluateAlone(*each);
    const CallResult result = call(decorator, {{{type}}});
    // What an unannotated decorator does to a signature is seldom what its body suggests.
    const bool isInferred = decorator->is(TypeKind::Function) && !decorator->result;
    type = result.problem || isInferred || imported.starts_with("hasten.") ? unknown : result.type;
  }
  function.isDecorating = false;
  return function.decorated = type;
}

TypeRef Analyzer::returnType(const Function& function) {
  if (const Node written = function.node["returns"]) return annotation(written, {function.scope->parent});
  if (function.scope->module->origin != Module::Origin::Project || function.scope->module->isStub)
    return unknown;
  analyze(*function.scope);
  return function.scope->progress == Progress::Done && function.inferredResult ? function.inferredResult
                                                                               : unknown;
}

TypeRef Analyzer::resultOf(TypeRef signature) {
  if (signature->result || !signature->function) return signature->result ? signature->result : unknown;
  const Function& function = *signature->function;
  TypeRef result = assumptions.contains(function.node) ? assumptions[function.node] : nullptr;
  if (!result) {
    result = returnType(function);
    // A method that gives nothing may be there only to be overridden.
    if (function.owner && result->is(TypeKind::None, TypeKind::Never) && function.name != "__init__")
      result = unknown;
  }
  if (result->hasVariables) {
    TypeRef receiver = signature->receiver && signature->receiver->is(TypeKind::Class)
                           ? signature->receiver->arguments[0]
                           : signature->receiver;
    TypeRef seen = receiver ? asInstance(receiver) : nullptr;
    if (seen && function.owner)
      result = specialize(result, seen, *function.owner, receiver);
    else
      result = substitute(erase(result, outerVariables(function)), {{&selfVariable, unknown}});
  }
  return function.isAsync && !function.isGenerator ? named("typing.Coroutine", {any, any, result}) : result;
}

} // namespace hasten::check::inference
