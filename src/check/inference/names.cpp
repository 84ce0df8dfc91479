// What names mean: scopes, imports, star imports and builtins.
#include "check/inference/analyzer.h"

#include "runtime/vocabulary.h"
#include "syntax/project.h"

#include <algorithm>

namespace hasten::check::inference {
namespace {

bool isImport(const Declaration& declaration) {
  return declaration.kind == Declaration::Kind::Import || declaration.kind == Declaration::Kind::ImportFrom;
}

/// A stub's imports are its own business, unless they say `as`.
bool isPublic(const Symbol& symbol) {
  const Declaration& first = symbol.declarations[0];
  if (symbol.name.starts_with('_')) return false;
  return !symbol.module().isStub || !isImport(first) || !first.node.name("asname").empty();
}

/// Nothing if the module has no `__all__`, or computes it.
std::optional<std::set<std::string, std::less<>>> listedExports(const Module& module) {
  if (module.exportStatements.empty()) return std::nullopt;
  std::set<std::string, std::less<>> names;
  for (Node statement : module.exportStatements) {
    if (!statement.is(Kind::Assign, Kind::AnnAssign, Kind::AugAssign)) return std::nullopt;
    const Node value = statement["value"];
    if (!value.is(Kind::List, Kind::Tuple)) return std::nullopt;
    for (Node item : value.list("elts")) {
      if (!item.isString()) return std::nullopt;
      names.insert(*stringValue(item));
    }
  }
  return names;
}

/// Keeps an item on a stack for as long as it lives, to find cycles.
template <class Item>
class Visiting {
public:
  Visiting(std::vector<Item>& stack, Item item)
      : isCycle(std::ranges::count(stack, item) > 0 || stack.size() > 64), stack_(stack) {
    stack.push_back(item);
  }
  Visiting(const Visiting&) = delete;
  ~Visiting() { stack_.pop_back(); }
  const bool isCycle;

private:
  std::vector<Item>& stack_;
};

} // namespace

Module::Facts& Analyzer::factsOf(const Module& module) {
  if (!module.facts) const_cast<Module&>(module).facts = std::make_shared<Module::Facts>();
  return *module.facts;
}

bool Analyzer::isIgnored(const Module& module, int firstLine, int lastLine) {
  std::optional<std::set<int>>& lines = factsOf(module).ignoredLines;
  if (!lines) lines = ignoredLinesOf(module);
  const auto next = lines->lower_bound(firstLine);
  return lines->contains(0) || (next != lines->end() && *next <= lastLine);
}

bool Analyzer::isExported(const Module& module, std::string_view name, const Symbol& symbol) {
  if (!exports_.contains(&module)) exports_[&module] = listedExports(module);
  const auto& listed = exports_[&module];
  if (listed) return listed->contains(name);
  return &symbol.module() != &module || isPublic(symbol) ||
         (!module.exportStatements.empty() && !module.isStub);
}

const Symbol* Analyzer::starImported(const Module& module, std::string_view name) {
  if (module.starImports.empty() || std::ranges::count(searchedStars_, &module)) return nullptr;
  // Each module is searched once for a name, however many paths lead to it.
  const bool isOutermost = searchedStars_.empty();
  searchedStars_.push_back(&module);
  const Symbol* found = nullptr;
  for (auto statement = module.starImports.rbegin(); !found && statement != module.starImports.rend();
       ++statement) {
    const Module* source = modules.sourceOf(module, *statement).module;
    if (!source || searchedStars_.size() > 200) continue;
    found = source->scope().find(name);
    if (!found) found = starImported(*source, name);
    if (found && !isExported(*source, name, *found)) found = nullptr;
  }
  if (isOutermost) searchedStars_.clear();
  return found;
}

bool Analyzer::hasUnknownStar(const Module& module) {
  if (module.starImports.empty()) return false;
  std::vector<const Module*> reached{&module};
  for (size_t next = 0; next < reached.size(); ++next) {
    const Module& importer = *reached[next];
    for (Node statement : importer.starImports) {
      const Module* source = modules.sourceOf(importer, statement).module;
      // The stub of a C module may leave out some of what it has.
      if (!source || source->isOpen || (source->name.starts_with('_') && source->isStub && !module.isStub))
        return true;
      if (!std::ranges::count(reached, source)) reached.push_back(source);
    }
  }
  return false;
}

const Symbol* Analyzer::lookUp(const Scope& start, std::string_view name, bool isForAnnotation) {
  const Module& module = *start.module;
  bool seesClass = true;
  for (const Scope* scope = &start; scope; scope = scope->parent) {
    if (!scope->globals.empty() && scope->globals.contains(std::string(name))) scope = &module.scope();
    const Symbol* symbol = scope->find(name);
    if (symbol && scope->cls) {
      // In `date: date` and `def list(self) -> list[int]`, the annotation does not mean the member.
      const Declaration& first = symbol->declarations[0];
      const bool isValue = first.kind == Declaration::Kind::Function ||
                           (first.annotation && lastName(first.annotation) != "TypeAlias");
      if (!seesClass || symbol->isInstanceAttribute || (isForAnnotation && isValue)) symbol = nullptr;
    }
    if (symbol) return symbol;
    seesClass &= scope->kind == Scope::Kind::TypeParameters;
  }
  if (const Symbol* symbol = starImported(module, name)) return symbol;
  const Symbol* builtin = modules.builtins().scope().find(name);
  return builtin && (isPublic(*builtin) || isDunder(name)) && name != "function" ? builtin : nullptr;
}

bool Analyzer::mayBeDefined(const Scope& scope, const std::string& name) {
  const Module& module = *scope.module;
  if (isDunder(name) || isOneOf(name, "reveal_type WindowsError _") || module.isOpen) return true;
  if (module.absentNames.contains(name) || module.absentNames.contains("*") || hasUnknownStar(module))
    return true;
  // Importing a submodule binds its name in the package.
  if (module.foreignAttributes.contains(name) || modules.submodule(module, name).exists) return true;
  if (!module.starImports.empty() && name.starts_with('_')) return true;
  return std::ranges::any_of(module.starImports, [&](Node statement) {
    const Module& source = *modules.sourceOf(module, statement).module;
    return source.absentNames.contains(name) || modules.submodule(source, name).exists;
  });
}

Target Analyzer::follow(const Declaration& import) {
  const Visiting visiting(followedImports_, &import);
  if (visiting.isCycle) return {};
  const Module& module = *import.scope->module;
  const std::string name = import.node.name("name");
  if (import.kind == Declaration::Kind::Import) {
    const Imported found =
        modules.find(module, import.node.name("asname").empty() ? syntax::topLevelOf(name) : name);
    return {nullptr, found.module, true};
  }
  const Module* source = modules.sourceOf(module, import.statement).module;
  // A package that imports from itself means its submodule.
  if (const Imported inner = source == &module ? modules.submodule(module, name) : Imported(); inner.exists)
    return {nullptr, inner.module, true};
  return source ? moduleMember(*source, name) : Target{.exists = true};
}

Target Analyzer::follow(const Symbol& symbol) {
  if (!std::ranges::all_of(symbol.declarations, isImport)) return {&symbol, nullptr, true};
  return follow(symbol.declarations[0]);
}

Target Analyzer::moduleMember(const Module& module, const std::string& name) {
  const Symbol* symbol = module.scope().find(name);
  if (!symbol) symbol = starImported(module, name);
  if (symbol)
    if (const Target target = follow(*symbol); target.exists) return target;
  if (const Imported inner = modules.submodule(module, name); inner.exists)
    return {nullptr, inner.module, true};
  const bool isUnlisted = module.origin != Module::Origin::Project &&
                          module.origin != Module::Origin::Hasten && name.starts_with('_');
  return {.exists = symbol || isUnlisted || module.scope().find("__getattr__") ||
                    (name != "_" && mayBeDefined(module.scope(), name))};
}

Target Analyzer::resolve(const Scope& scope, Node expression, bool isForAnnotation) {
  const Nesting nesting(depth);
  if (expression.is(Kind::Name)) {
    const std::string name = expression.name("id");
    const Symbol* symbol = lookUp(scope, name, isForAnnotation);
    if (!symbol) return {.exists = mayBeDefined(scope, name) || (isForAnnotation && lookUp(scope, name))};
    const Target target = follow(*symbol);
    return {target.symbol, target.module, true};
  }
  if (!expression.is(Kind::Attribute) || nesting.exceeds()) return {.exists = true};
  const Target base = resolve(scope, expression["value"], isForAnnotation);
  if (base.module) return moduleMember(*base.module, expression.name("attr"));
  if (const Class* cls = classOfSymbol(base.symbol))
    if (const Symbol* inner = cls->scope->find(expression.name("attr"))) return follow(*inner);
  return {.exists = base.exists};
}

std::string Analyzer::importedName(const Scope& scope, Node expression) {
  std::string rest;
  for (; expression.is(Kind::Attribute); expression = expression["value"])
    rest = "." + expression.name("attr") + rest;
  if (!expression.is(Kind::Name)) return "";
  const std::string name = expression.name("id");
  const Symbol* symbol = lookUp(scope, name);
  const Module& module = *scope.module;
  if (!symbol) {
    for (Node statement : module.starImports)
      if (statement.name("module").starts_with("postyp") || statement.name("module").starts_with("postpyc"))
        return statement.name("module") + "." + name + rest;
    return "";
  }
  if (&symbol->module() != &module) {
    const Module& home = symbol->module();
    return (home.name.starts_with("hasten.") ? "hasten" : home.name) + "." + name + rest;
  }
  if (!std::ranges::all_of(symbol->declarations, isImport)) return "";
  const Declaration& import = symbol->declarations[0];
  std::string start = import.node.name("name");
  if (import.kind == Declaration::Kind::Import) {
    if (import.node.name("asname").empty()) start = name;
  } else if (import.statement.value("level").toInt() == 0) {
    start = import.statement.name("module") + "." + start;
  } else {
    const Module* source = modules.sourceOf(module, import.statement).module;
    if (!source) return "";
    if (!source->name.empty()) start = source->name + "." + start;
  }
  return vocabulary::canonical(start + rest);
}

std::string_view Analyzer::typingName(const Symbol* symbol) {
  if (!symbol || symbol->scope->parent || symbol->module().origin != Module::Origin::Typeshed) return {};
  const std::string& home = symbol->module().name;
  return home == "typing" || home == "typing_extensions" ? symbol->name : std::string_view();
}

std::vector<Completion> Analyzer::namesIn(const Module& module) {
  std::vector<Completion> names;
  std::set<std::string_view> seen;
  std::vector<const Module*> reached{&module};
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const auto& [name, symbol] : reached[next]->scope().symbols) {
      const bool isVisible =
          next > 0 ? starImported(module, name) != nullptr : !module.isStub || isPublic(symbol);
      if (isVisible && seen.insert(name).second) names.push_back({name, follow(symbol).symbol});
    }
    for (Node statement : reached[next]->starImports) {
      const Module* source = modules.sourceOf(*reached[next], statement).module;
      if (source && !std::ranges::count(reached, source)) reached.push_back(source);
    }
  }
  return names;
}

std::vector<Completion> Analyzer::namesIn(const Scope& start) {
  std::vector<Completion> names;
  for (const Scope* scope = &start; scope->parent; scope = scope->parent)
    for (const auto& [name, symbol] : scope->symbols)
      if (lookUp(start, name) == &symbol) names.push_back({name, follow(symbol).symbol});
  for (const Module* module : {start.module, &modules.builtins()})
    for (Completion& each : namesIn(*module)) {
      const Symbol* meant = lookUp(start, each.name);
      if (meant && !meant->scope->parent && (module == start.module || &meant->module() == module))
        names.push_back(std::move(each));
    }
  return names;
}

const Class* Analyzer::classOfSymbol(const Symbol* symbol) {
  if (!symbol || symbol->declarations.size() != 1 || symbol->declarations[0].kind != Declaration::Kind::Class)
    return nullptr;
  return symbol->module().openedBy(symbol->declarations[0].node)->cls;
}

const Class* Analyzer::findClass(const std::string& fullName) {
  if (const auto known = classes_.find(fullName); known != classes_.end()) return known->second;
  const size_t dot = fullName.rfind('.');
  const Module* module = dot == std::string::npos ? nullptr : modules.standard(fullName.substr(0, dot));
  return classes_[fullName] =
             module ? classOfSymbol(moduleMember(*module, fullName.substr(dot + 1)).symbol) : nullptr;
}

} // namespace hasten::check::inference
