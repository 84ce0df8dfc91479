// Finds the fact of each variable, as the least one that covers all its sources. A variable with any binding
// that is not understood here, such as an import, a `del` or a `:=`, has none.
#include "bytecode/module_facts.h"

#include <algorithm>

namespace hasten::bytecode {
namespace {

constexpr int kChangesBeforeWidening = 4;
/// A little more than any mask or count needs.
constexpr double kWordBound = 0x1p66;

bool isDunder(const std::string& name) { return name.starts_with("__") && name.ends_with("__"); }

bool mayFallThrough(const Nodes& body) {
  if (body.empty()) return true;
  const Node last = body.back();
  if (last.is(Kind::If)) return mayFallThrough(last.list("body")) || mayFallThrough(last.list("orelse"));
  return !last.is(Kind::Return, Kind::Raise);
}

void widen(Fact& fact, const Fact& before) {
  if (fact.low < before.low)
    fact.low = fact.low >= 0 ? 0 : fact.low >= -kWordBound ? -kWordBound : -kUnbounded;
  if (fact.high > before.high) fact.high = fact.high <= kWordBound ? kWordBound : kUnbounded;
}

} // namespace

ProgramFacts::ProgramFacts(const syntax::Project& project, const syntax::Exposures& exposures)
    : project(project), exposures(exposures), meanings(project, exposures) {
  for (const syntax::ProjectModule& module : project.modules) {
    const syntax::Scopes& scopes = *module.file->scopes;
    for (const Node attribute : scopes.attributes) mentioned.insert(attribute.name("attr"));
    for (const Node string : scopes.strings) mentioned.insert(string.name("value"));
    // These are mangled.
    for (const syntax::Reference& use : scopes.references)
      mentioned.insert(use.path.begin() + 1, use.path.end());
    for (const auto& [scope, statement] : scopes.imports)
      for (const Node alias : statement.list("names")) {
        mentioned.insert({alias.name("name"), scope->mangle(alias.name("name"))});
        if (alias.name("name") == "*") starImported.insert(module.sourceOf(statement));
      }
  }
}

ModuleFacts::ModuleFacts(const ProgramFacts& program, const syntax::ProjectModule& module)
    : program_(program), module_(module) {
  const syntax::Scopes& scopes = *module.file->scopes;
  for (const syntax::Reference& use : scopes.references) usedNames_.insert(use.path[0]);
  for (const auto& [scope, statement] : scopes.imports)
    importsStar_ |= statement.list("names")[0].name("name") == "*";
  for (const Scope& scope : scopes.all) {
    for (const auto* names : {&scope.bound, &scope.declaredGlobal, &scope.declaredNonlocal})
      usedNames_.insert(names->begin(), names->end());
    if (scope.kind == Scope::Kind::Comprehension || scope.kind == Scope::Kind::Generator) {
      const Nodes clauses = scope.node.list("generators");
      for (const Node clause : clauses)
        if (!clause.value("is_async").isTrue())
          collectLoop(clause, scope, clause == clauses[0] ? *scope.parent : scope);
    } else if (scope.kind == Scope::Kind::Module || scope.kind == Scope::Kind::Function) {
      const Nodes body = scope.node.list("body");
      if (scope.kind == Scope::Kind::Function)
        variables_[{&scope, kResultName}].fact = mayFallThrough(body) ? Fact::unknown() : Fact();
      for (const Node statement : body) collectStatement(statement, scope);
    }
  }
  collectArguments();
  std::erase_if(variables_, [&](const auto& entry) { return !isFullyKnown(entry.first, entry.second); });
  std::erase_if(sources_, [&](const Source& source) { return !variables_.contains(source.target); });
  solve();
}

void ModuleFacts::addSource(Node name, const Scope& scope, Source source) {
  if (!name.is(Kind::Name)) return;
  source.target = variableOf(scope, name.name("id"));
  Knowledge& knowledge = variables_[source.target];
  ++knowledge.bindings;
  knowledge.isWrittenFromInside |=
      source.target.first ? source.target.first != &scope : scope.parent != nullptr;
  sources_.push_back(std::move(source));
}

void ModuleFacts::collectAssignment(Node target, Node value, const Scope& scope) {
  addSource(target, scope, {{}, Source::Kind::Value, &scope, value});
  if (!target.is(Kind::Tuple) || !value.is(Kind::Tuple)) return;
  const Nodes targets = target.list("elts"), values = value.list("elts");
  if (targets.size() != values.size() || syntax::hasStarred(targets) || syntax::hasStarred(values)) return;
  for (size_t i = 0; i < targets.size(); ++i) collectAssignment(targets[i], values[i], scope);
}

void ModuleFacts::collectLoop(Node loop, const Scope& scope, const Scope& scopeOfIterable) {
  const Node iterable = loop["iter"], target = loop["target"];
  if (!iterable.is(Kind::Call) || !isPlainCall(iterable)) return;
  const std::string callee = libraryNameOf(iterable["func"], scopeOfIterable);
  if (callee == "builtins.range")
    addSource(target, scope, {{}, Source::Kind::RangeItem, &scopeOfIterable, iterable});
  if (callee == "builtins.enumerate" && iterable.list("args").size() == 1 && target.is(Kind::Tuple) &&
      !target.list("elts").empty())
    addSource(target.list("elts")[0], scope, {{}, Source::Kind::Count, &scope, iterable});
}

void ModuleFacts::collectStatement(Node statement, const Scope& scope) {
  switch (statement.kind()) {
  case Kind::FunctionDef:
  case Kind::AsyncFunctionDef:
  case Kind::ClassDef:
  case Kind::Expr: return;
  case Kind::Assign:
  case Kind::AnnAssign:
    if (const Node value = statement["value"])
      for (const Node target : syntax::targetsOf(statement)) collectAssignment(target, value, scope);
    return;
  case Kind::AugAssign:
    return addSource(statement["target"], scope, {{}, Source::Kind::Augmented, &scope, statement});
  case Kind::Return:
    sources_.push_back({{&scope, kResultName}, Source::Kind::Value, &scope, statement["value"]});
    return;
  case Kind::For: collectLoop(statement, scope, scope); break;
  default: break;
  }
  for (const Node child : statement.children()) collectStatement(child, scope);
}

/// A parameter is known only if every use of its function is a call in this module.
void ModuleFacts::collectArguments() {
  if (program_.starImported.contains(module_.name)) return;
  std::map<std::string, std::vector<const syntax::Reference*>> uses;
  for (const syntax::Reference& use : file().scopes->references)
    if (const Scope* owner = use.scope->owner(use.path[0]); !owner || owner->kind == Scope::Kind::Class)
      uses[use.path[0]].push_back(&use);
  for (const auto& [name, references] : uses) {
    const Node function = program_.meanings.definitionOf(module_, name);
    const auto isDirectCall = [&](const syntax::Reference* use) {
      return use->call && functionOf(use->call["func"], *use->scope) == function &&
             fillsParameters(use->call, function);
    };
    if (!function.is(Kind::FunctionDef) || isDunder(name) || program_.mentioned.contains(name) ||
        !std::ranges::all_of(references, isDirectCall))
      continue;
    const Nodes parameters = syntax::parametersOf(function);
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Variable parameter{&file().scopes->openedBy(function), parameters[i].name("arg")};
      ++variables_[parameter].bindings;
      for (const syntax::Reference* use : references)
        sources_.push_back({parameter, Source::Kind::Value, use->scope, use->call.list("args")[i]});
    }
  }
}

bool ModuleFacts::isFullyKnown(const Variable& variable, const Knowledge& knowledge) const {
  const auto& [owner, name] = variable;
  if (owner) return owner->kind != Scope::Kind::Class && owner->bindingsOf(name) == knowledge.bindings;
  // Until a global is bound, its name may mean a builtin.
  const syntax::Exposures& exposures = program_.exposures;
  return file().scopes->module().bindingsOf(name) == knowledge.bindings && !importsStar_ && !isDunder(name) &&
         !exposures.dynamic.contains(&module_) && !isRebound(exposures, module_.name, name) &&
         !mayBeBuiltin(exposures, name);
}

Fact ModuleFacts::factOf(const Source& source) const {
  const auto fact = [&](Node expression) { return evaluate(expression, {source.scope}).fact; };
  switch (source.kind) {
  case Source::Kind::Value: return fact(source.node);
  case Source::Kind::Augmented:
    return applyBinary(source.node["op"], fact(source.node["target"]), fact(source.node["value"])).fact;
  case Source::Kind::Count: return itemOfRange({Fact::unknown()});
  case Source::Kind::RangeItem: break;
  }
  std::vector<Fact> arguments;
  for (const Node argument : source.node.list("args")) arguments.push_back(fact(argument));
  return itemOfRange(arguments);
}

void ModuleFacts::solve() {
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (const Source& source : sources_) {
      Knowledge& known = variables_.at(source.target);
      if ((known.fact.types & Fact::Other) != 0) continue;
      Fact joined = known.fact.join(factOf(source));
      if (joined == known.fact) continue;
      if (++known.changes > kChangesBeforeWidening) widen(joined, known.fact);
      known.fact = std::move(joined);
      hasChanged = true;
    }
  }
}

} // namespace hasten::bytecode
