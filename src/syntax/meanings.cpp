#include "syntax/meanings.h"

#include "syntax/vocabulary.h"

#include <algorithm>

namespace hasten::syntax {
namespace {

using Origin = ImportTarget::Origin;

/// Ends a cycle of imports or aliases.
constexpr int kMaxHops = 16;

bool precedesEveryUse(const ProjectModule& module, Node statement, const std::string& name) {
  return statement.span().column == 0 &&
         std::ranges::none_of(module.file->scopes->references, [&](const Reference& use) {
           return use.path[0] == name && use.node.span().line <= statement.span().endLine;
         });
}

} // namespace

Meanings::Meanings(const Project& project, const Exposures& exposures)
    : project_(project), exposures_(exposures) {
  for (const ProjectModule& module : project.modules) {
    bindings_.try_emplace(&module);
    std::map<std::string, int>& starred = starBindings_[&module];
    for (const auto& [scope, statement] : module.file->scopes->imports)
      if (const auto star = exposures.starImports.find(statement); star != exposures.starImports.end())
        for (const std::string& name : star->second) ++starred[name];
    for (const Node statement : module.file->root().list("body")) collect(module, statement);
    for (const Reference& reference : module.file->scopes->references)
      if (reference.writes && reference.path.size() > 1 && reference.path[0] != "self")
        assignedOnImports_.insert(reference.path.back());
  }
}

/// Loops are left out, so that each statement found runs once at most.
void Meanings::collect(const ProjectModule& module, Node statement) {
  if (statement.is(Kind::ClassDef, Kind::FunctionDef, Kind::AsyncFunctionDef)) {
    add(module, statement.name("name"), {statement});
  } else if (statement.is(Kind::Assign, Kind::AnnAssign) && statement["value"]) {
    for (const Node target : targetsOf(statement))
      if (target.is(Kind::Name)) add(module, target.name("id"), {statement});
  } else if (statement.is(Kind::TypeAlias)) {
    add(module, statement["name"].name("id"), {statement});
  } else if (statement.is(Kind::Import, Kind::ImportFrom)) {
    collectImport(module, statement);
  } else if (statement.is(Kind::If, Kind::Try, Kind::With)) {
    for (const Node child : statement.children()) collect(module, child);
  }
}

void Meanings::collectImport(const ProjectModule& module, Node statement) {
  for (const Node alias : statement.list("names")) {
    const std::string name = alias.name("name");
    if (statement.is(Kind::Import)) {
      add(module, nameBoundBy(alias), {statement, alias.name("asname").empty() ? topLevelOf(name) : name});
    } else if (name != "*") {
      add(module, nameBoundBy(alias), {statement, module.sourceOf(statement), name});
    }
  }
  if (const auto star = exposures_.starImports.find(statement); star != exposures_.starImports.end())
    for (const std::string& name : star->second)
      add(module, name, {statement, module.sourceOf(statement), name});
}

void Meanings::add(const ProjectModule& module, const std::string& name, const Binding& binding) {
  const auto [found, added] = bindings_[&module].try_emplace(name, binding);
  Binding& first = found->second;
  if (added || (!first.source.empty() && first.source == binding.source && first.member == binding.member))
    ++first.count;
}

const Meanings::Binding* Meanings::binding(const ProjectModule& module, const std::string& name) const {
  const auto found = bindings_.at(&module).find(name);
  if (found == bindings_.at(&module).end() || exposures_.dynamic.contains(&module) ||
      isRebound(exposures_, module.name, name))
    return nullptr;
  // The vocabulary has an `input`.
  const Binding& first = found->second;
  if (mayBeBuiltin(exposures_, name) &&
      !(vocabulary::isModule(first.source) && precedesEveryUse(module, first.statement, name)))
    return nullptr;
  return found->second.count == bindingCount(module, name) ? &found->second : nullptr;
}

int Meanings::bindingCount(const ProjectModule& module, const std::string& name) const {
  const auto star = starBindings_.at(&module).find(name);
  return module.file->scopes->module().bindingsOf(name) +
         (star == starBindings_.at(&module).end() ? 0 : star->second);
}

bool Meanings::isBoundBefore(const ProjectModule& module, const std::string& name, int line) const {
  const Binding* found = binding(module, name);
  return found && found->statement.span().column == 0 && found->statement.span().line < line;
}

Meaning Meanings::follow(const ProjectModule& module, const Scope& scope, Node expression, int hops) const {
  if (expression.is(Kind::Attribute)) {
    const Meaning owner = follow(module, scope, expression["value"], hops);
    return owner.kind == Meaning::Kind::Module || vocabulary::owns(owner.libraryName())
               ? ofMember(owner.name, scope.mangle(expression.name("attr")), hops)
               : Meaning();
  }
  if (!expression.is(Kind::Name)) return {};
  const std::string name = scope.mangle(expression.name("id"));
  if (scope.owner(name)) return {};
  if (bindingCount(module, name) != 0) return ofGlobal(module, name, hops);
  const bool isBuiltin = !exposures_.dynamic.contains(&module) && !isRebound(exposures_, module.name, name) &&
                         isStableBuiltin(project_, exposures_, "builtins." + name);
  return isBuiltin ? Meaning{Meaning::Kind::Library, "builtins." + name} : Meaning();
}

Meaning Meanings::ofGlobal(const ProjectModule& module, const std::string& name, int hops) const {
  const Binding* found = hops < kMaxHops ? binding(module, name) : nullptr;
  if (!found) return {};
  const Node statement = found->statement;
  if (statement.is(Kind::Import, Kind::ImportFrom)) {
    if (exposures_.redirectsImports &&
        !(vocabulary::isModule(found->source) && isStableVocabulary(project_, exposures_, found->source)))
      return {};
    return found->member.empty() ? Meaning{Meaning::Kind::Module, found->source}
                                 : ofMember(found->source, found->member, hops + 1);
  }
  if (statement.is(Kind::Assign, Kind::AnnAssign) && statement["value"].is(Kind::Name, Kind::Attribute)) {
    Meaning aliased = follow(module, module.file->scopes->module(), statement["value"], hops + 1);
    if (aliased.kind != Meaning::Kind::Unknown) return aliased;
  }
  return {Meaning::Kind::Definition, name, &module, statement};
}

Meaning Meanings::ofMember(const std::string& module, const std::string& member, int hops) const {
  if (exposures_.everything || exposures_.leaked.contains(module)) return {};
  const ImportTarget& target = project_.found(module);
  const std::string name = module + "." + member;
  if (vocabulary::owns(module) && isStableVocabulary(project_, exposures_, name))
    return {Meaning::Kind::Library, vocabulary::canonical(name)};
  if (target.module &&
      (exposures_.dynamic.contains(target.module) || bindingCount(*target.module, "__getattr__") != 0))
    return {};
  if (project_.found(name).origin != Origin::Missing) {
    // A package's `from . import member` binds the submodule too.
    const auto bindsAnother = [&](const ProjectModule& package) {
      const auto own = bindings_.at(&package).find(member);
      const bool importsIt =
          own != bindings_.at(&package).end() && own->second.source == module && own->second.member == member;
      return bindingCount(package, member) != (importsIt ? own->second.count : 0);
    };
    const bool isHidden =
        assignedOnImports_.contains(member) || (target.module && bindsAnother(*target.module));
    return isHidden ? Meaning() : Meaning{Meaning::Kind::Module, name};
  }
  if (target.module) return ofGlobal(*target.module, member, hops);
  // A module that is written in Python works through its own globals, so changing any of them spoils it.
  const bool isPristine = isBuiltIn(module) || !exposures_.patched.contains(topLevelOf(module));
  return target.origin == Origin::Standard && isPristine && !isRebound(exposures_, module, member)
             ? Meaning{Meaning::Kind::Library, name}
             : Meaning();
}

} // namespace hasten::syntax
