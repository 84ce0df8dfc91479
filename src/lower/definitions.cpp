// `def`, `lambda`, `class`, `type`, annotations and imports.
#include "lower/lowerer.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace hasten::lower {
namespace {

bool hasAnnotation(Node root) {
  for (Nodes pending{root}; !pending.empty();) {
    Node node = pending.back();
    pending.pop_back();
    if (node.is(Kind::AnnAssign)) return true;
    if (node.is(Kind::FunctionDef, Kind::AsyncFunctionDef, Kind::ClassDef, Kind::Assign, Kind::Expr))
      continue;
    for (Node child : node.children()) pending.push_back(child);
  }
  return false;
}

} // namespace

void Lowerer::startModule() {
  if (kPythonVersion >= 315 && root_.bound.contains("__lazy_modules__"))
    refuse("a module with `__lazy_modules__`");
  // From 3.14 on, the bytecode has prepared for annotations before the prologue.
  if (!syntax::kDefersAnnotations && !surroundings_.isStandalone && hasAnnotation(root_.node))
    emit(Op::SetupAnnotations, {globals()});
  // The bytecode has stored the docstring before the prologue. Storing it again shows that it is bound.
  if (syntax::docstringOf(root_.node.list("body")) && syntax::optimizationLevel() < 2)
    store("__doc__", constant(surroundings_.file->code["co_consts"].items().at(0)));
}

ValueId Lowerer::codeOf(const Scope& scope) {
  auto function = surroundings_.functions.find(&scope);
  if (function == surroundings_.functions.end()) refuse("a nested scope in the prelude");
  return constant(constants_.intern({ir::Constant::Kind::Code, function->second.index}));
}

ValueId Lowerer::closure(const Scope& scope, ValueId defaults, ValueId keywordDefaults, ValueId annotations) {
  ValueList operands{codeOf(scope), globals(), defaults, keywordDefaults, annotations};
  for (const auto& [name, owner] : scope.free)
    operands.push_back(emitOn(locals_.at({owner, name}), Op::CellOf));
  return emit(Op::MakeFunction, operands);
}

ValueId Lowerer::closure(const Scope& scope) {
  ValueId absent = none();
  return closure(scope, absent, absent, absent);
}

ValueId Lowerer::genericFunction(const Scope& scope, ValueId defaults, ValueId keywordDefaults) {
  ValueList given;
  for (ValueId part : {defaults, keywordDefaults})
    if (part) given.push_back(part);
  ValueId made = call(closure(*scope.parent), given);
  // The result of a call is an unknown object. An equal function that is made here can be called directly.
  auto part = [&](const char* name) { return emit(Op::GetAttribute, {made, string(name)}); };
  for (const auto [index, parameter] : llvm::enumerate(scope.node.typeParameters())) {
    const std::string name = scope.parent->mangle(parameter.name("name"));
    if (!scope.free.contains(name) || scope.free.at(name) != scope.parent) continue;
    const LocalId cell = declare(*scope.parent, name);
    emitOn(cell, Op::ClearLocal);
    const ValueId position = constant(Object::integer(static_cast<int64_t>(index)));
    emitOn(cell, Op::StoreLocal, {emit(Op::GetItem, {part("__type_params__"), position})});
  }
  ValueId function = closure(scope, defaults ? defaults : none(), keywordDefaults ? keywordDefaults : none(),
                             part(syntax::kDefersAnnotations ? "__annotate__" : "__annotations__"));
  emit(Op::SetAttribute, {function, string("__type_params__"), part("__type_params__")});
  return function;
}

ValueId Lowerer::functionObject(Node definition) {
  Node arguments = definition["args"];
  Nodes positional = arguments.list("defaults");
  Object folded = folder_.foldAll(positional);
  ValueId defaults = positional.empty() ? none() : folded ? constant(folded) : tupleOf(positional);

  Nodes keywordOnly = arguments.list("kwonlyargs");
  Nodes given = arguments.list("kw_defaults");
  ValueList pairs;
  for (size_t i = 0; i < given.size(); ++i)
    // Only a call from CPython looks up a constant one.
    if (given[i] && !(surroundings_.isStandalone && folder_.fold(given[i])))
      pairs.append({string(scope_->mangle(keywordOnly[i].name("arg"))), value(given[i])});
  ValueId keywordDefaults = pairs.empty() ? none() : emit(Op::MakeNamespace, pairs);
  const Scope& scope = surroundings_.scopes.openedBy(definition);
  // Without CPython, type parameters that only annotations name are never made.
  const bool namesOne = llvm::is_contained(llvm::make_second_range(scope.free), scope.parent);
  if (scope.parent->kind == Scope::Kind::TypeParameters && (namesOne || !surroundings_.isStandalone))
    return genericFunction(scope, positional.empty() ? ValueId() : defaults,
                           pairs.empty() ? ValueId() : keywordDefaults);
  return closure(scope, defaults, keywordDefaults,
                 definition.is(Kind::Lambda) ? none() : annotations(definition));
}

ValueId Lowerer::annotation(Node expression) {
  if (surroundings_.file && surroundings_.file->postponesAnnotations)
    return string(syntax::postponedAnnotation(expression));
  // `*args: *Ts`
  if (expression.is(Kind::Starred)) return unpack(value(expression["value"]), {Node()}).front();
  return value(expression);
}

ValueId Lowerer::annotations(Node definition) {
  if (surroundings_.isStandalone) return none();
  if (syntax::kDefersAnnotations) {
    const Scope* scope = surroundings_.scopes.annotationsOf(definition);
    return !scope ? none() : scope->free.empty() ? codeOf(*scope) : closure(*scope);
  }
  Node arguments = definition["args"];
  // CPython's order, which puts the positional-only parameters second.
  Nodes parameters = arguments.list("args");
  for (Node parameter : arguments.list("posonlyargs")) parameters.push_back(parameter);
  parameters.push_back(arguments["vararg"]);
  for (Node parameter : arguments.list("kwonlyargs")) parameters.push_back(parameter);
  parameters.push_back(arguments["kwarg"]);

  ValueList pairs;
  for (Node parameter : parameters)
    if (parameter && parameter["annotation"])
      pairs.append({string(scope_->mangle(parameter.name("arg"))), annotation(parameter["annotation"])});
  if (Node returns = definition["returns"]) pairs.append({string("return"), annotation(returns)});
  const auto isType = [&](Node given) { return !given || surroundings_.types.contains(given); };
  const Override marked(inAnnotation_,
                        isType(definition["returns"]) && std::ranges::all_of(parameters, [&](Node parameter) {
                          return !parameter || isType(parameter["annotation"]);
                        }));
  return pairs.empty() ? none() : emit(Op::MakeNamespace, pairs);
}

ValueId Lowerer::classObject(Node definition) {
  if (!definition.typeParameters().empty())
    return call(closure(*surroundings_.scopes.openedBy(definition).parent), {});
  ValueId builder = constant(constants_.builtin("builtins.__build_class__"));
  return callWith(builder, none(), {closure(definition), string(definition.name("name"))},
                  definition.list("bases"), definition.list("keywords"));
}

void Lowerer::definition(Node node) {
  if (surroundings_.isStandalone && node.is(Kind::ClassDef))
    return store(node.name("name"), standaloneClass(node));
  Nodes decorators = node.list("decorator_list");
  // Only CPython could look for the note that a directive leaves on a function.
  if (surroundings_.isStandalone)
    llvm::erase_if(decorators, [&](Node decorator) {
      return surroundings_.vocabulary.isLinked(decorator) || surroundings_.vocabulary.isDirective(decorator);
    });
  ValueList wrappers = values(decorators);
  ValueId result = node.is(Kind::ClassDef) ? classObject(node) : functionObject(node);
  for (size_t i = decorators.size(); i-- > 0;) {
    // A library's module runs as bytecode, so this only has to show what the name is bound to.
    if (surroundings_.vocabulary.isLinked(decorators[i]) && !root_.parent) continue;
    auto here = at(decorators[i]);
    result = surroundings_.vocabulary.isDirective(decorators[i])
                 ? call(constant(constants_.builtin("hasten._directed")), {wrappers[i], result})
                 : call(wrappers[i], {result});
  }
  store(node.name("name"), result);
}

void Lowerer::typeAlias(Node node) {
  Node name = node["name"];
  if (surroundings_.isStandalone) return assign(name, constant(constants_.builtin("typing.TypeAlias")));
  ValueId function = closure(node);
  assign(name, node.typeParameters().empty()
                   ? emit(Op::MakeTypeAlias, {globals(), string(name.name("id")), function})
                   : call(function, {}));
}

void Lowerer::importStatement(Node node) {
  if (syntax::isLazyImport(node)) refuse("a lazy import");
  for (Node alias : node.list("names")) {
    std::string name = scope_->mangle(alias.name("name"));
    ValueId module = emit(Op::ImportName, {globals(), string(name), none()});
    // `import a.b.c as d` gives `a`, and walks down from there.
    for (size_t dot = name.find('.'); dot != std::string::npos && !alias.name("asname").empty();) {
      size_t start = dot + 1;
      dot = name.find('.', start);
      module = emit(Op::ImportFrom, {module, string(scope_->mangle(name.substr(start, dot - start)))});
    }
    store(syntax::nameBoundBy(alias), module);
  }
}

void Lowerer::importFrom(Node node) {
  if (syntax::isLazyImport(node)) refuse("a lazy import");
  Nodes aliases = node.list("names");
  std::vector<std::string> names;
  for (Node alias : aliases) names.push_back(alias.name("name"));
  ValueId module =
      emit(Op::ImportName, {globals(), string(scope_->mangle(node.name("module"))), stringTuple(names)},
           node.value("level").toInt());
  auto member = [&](const std::string& name) {
    return emit(Op::ImportFrom, {module, string(scope_->mangle(name))});
  };
  const auto& starImports = surroundings_.exposures.starImports;
  if (names[0] != "*") {
    for (Node alias : aliases) store(syntax::nameBoundBy(alias), member(alias.name("name")));
  } else if (auto known = starImports.find(node); known != starImports.end()) {
    for (const std::string& name : known->second) store(name, member(name));
  } else {
    emit(Op::ImportStar, {globals(), module});
  }
}

} // namespace hasten::lower
