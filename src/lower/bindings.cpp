#include "lower/bindings.h"

#include "runtime/plugin_names.h"

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Meaning;
using syntax::Node;
using syntax::ProjectModule;
using syntax::Scope;

class BindingFinder {
public:
  BindingFinder(Program& library, const syntax::Project& project, const syntax::Exposures& exposures,
                const VocabularyUses& vocabulary)
      : library_(library), project_(project), meanings_(project, exposures), vocabulary_(vocabulary) {}

  std::vector<Binding> run() && {
    for (const ProjectModule& module : project_.modules) {
      for (const Node attribute : module.file->scopes->attributes) attributes_.insert(attribute.name("attr"));
      for (const auto& [scope, statement] : module.file->scopes->imports)
        if (scope->parent) guardLateImport(module, statement);
    }
    for (const ProjectModule& module : project_.modules)
      if (library_.modules[idOf(module)].exposure == Exposure::Foreign) settle(module);
    return std::move(bindings_);
  }

private:
  SourceModuleId idOf(const ProjectModule& module) const { return library_.projectModule(module.name); }
  std::set<std::string>& reboundIn(const ProjectModule& module) {
    return library_.modules[idOf(module)].rebound;
  }

  /// What an import in a function finds is not known on entry, and need not even be the compiled module.
  void guardLateImport(const ProjectModule& module, Node statement) {
    for (const Node alias : statement.list("names")) {
      const std::string name = alias.name("name");
      if (statement.is(Kind::Import)) {
        guardAll(alias.name("asname").empty() ? syntax::topLevelOf(name) : name);
        continue;
      }
      const std::string source = module.sourceOf(statement);
      guardAll(source + "." + name);
      if (const ProjectModule* home = project_.found(source).module) reboundIn(*home).insert(name);
    }
  }

  void guardAll(const std::string& moduleName) {
    const ProjectModule* module = project_.found(moduleName).module;
    if (!module) return;
    reboundIn(*module).merge(boundIn(*module));
  }

  std::set<std::string> boundIn(const ProjectModule& module) const {
    // Unlike the scope's, these include what an `import *` brings.
    return library_.functions[library_.modules[idOf(module)].body].globalsWritten;
  }

  void settle(const ProjectModule& module) {
    std::set<std::string> read;
    for (const Scope& scope : module.file->scopes->all)
      if (scope.parent) read.insert(scope.globalsRead.begin(), scope.globalsRead.end());
    const std::set<std::string> bound = boundIn(module);
    std::set<std::string>& rebound = reboundIn(module);
    for (const std::string& name : bound) {
      const bool isUsed = read.contains(name) || attributes_.contains(name);
      if (isUsed && !rebound.contains(name) && !settleGlobal(module, name)) rebound.insert(name);
    }
    for (const std::string& name : read) {
      const bool isBuiltin = name == "NotImplemented" || library_.isStableBuiltin("builtins." + name);
      if (isBuiltin && !bound.contains(name) && !module.file->scopes->globalLines.contains(name) &&
          !rebound.contains(name))
        bindings_.push_back({idOf(module), name});
    }
  }

  bool isNamedTuple(const Meaning& definition) const {
    const Node value =
        definition.statement.is(Kind::Assign, Kind::AnnAssign) ? definition.statement["value"] : Node();
    return value && std::ranges::any_of(library_.modules[idOf(*definition.module)].namedTuples,
                                        [&](const auto& named) {
                                          return library_.functions[named.second].span == value.span();
                                        });
  }

  /// What the global would be called if it were a member of a plugin's library.
  std::string importedAs(const ProjectModule& module, const std::string& name) const {
    const Node statement = meanings_.definitionOf(module, name);
    if (!statement.is(Kind::Import, Kind::ImportFrom)) return plugin::memberNamed("");
    std::string dotted;
    for (const Node alias : statement.list("names"))
      if (syntax::nameBoundBy(alias) == name)
        dotted = statement.is(Kind::ImportFrom) ? module.sourceOf(statement) + "." + alias.name("name")
                 : alias.name("asname").empty() ? name
                                                : alias.name("name");
    return plugin::memberNamed(dotted);
  }

  /// False when the global may hold a function, module or builtin that cannot be named.
  bool settleGlobal(const ProjectModule& module, const std::string& name) {
    const Meaning meaning = meanings_.ofGlobal(module, name);
    const Node statement = meaning.statement;
    Binding binding{idOf(module), name};
    if (meaning.kind == Meaning::Kind::Definition) {
      // The entries that rely on a class test it themselves.
      if (statement.is(Kind::ClassDef) || isNamedTuple(meaning)) return true;
      if (statement.is(Kind::Assign, Kind::AnnAssign))
        return statement["value"].is(Kind::Constant, Kind::List, Kind::Dict, Kind::Set, Kind::BinOp,
                                     Kind::UnaryOp);
      const auto keepsFunction = [&](Node decorator) {
        return vocabulary_.isDirective(decorator) || vocabulary_.isLinked(decorator);
      };
      if (!statement.is(Kind::FunctionDef) ||
          !std::ranges::all_of(statement.list("decorator_list"), keepsFunction))
        return false;
      binding.home = idOf(*meaning.module);
      binding.function = &meaning.module->file->scopes->openedBy(statement);
    } else if (const ProjectModule* home = project_.found(meaning.name).module) {
      binding.home = idOf(*home);
    } else if (meaning.kind != Meaning::Kind::Unknown && library_.isStableBuiltin(meaning.name)) {
      binding.builtin = meaning.name;
    } else if (std::string member = importedAs(module, name); library_.isStableBuiltin(member)) {
      binding.builtin = std::move(member);
    } else {
      return false;
    }
    bindings_.push_back(std::move(binding));
    return true;
  }

  Program& library_;
  const syntax::Project& project_;
  const syntax::Meanings meanings_;
  const VocabularyUses& vocabulary_;
  /// Any of these may be read from a module.
  std::set<std::string> attributes_;
  std::vector<Binding> bindings_;
};

} // namespace

std::vector<Binding> settleBindings(Program& library, const syntax::Project& project,
                                    const syntax::Exposures& exposures, const VocabularyUses& vocabulary) {
  return BindingFinder(library, project, exposures, vocabulary).run();
}

} // namespace hasten::lower
