#include "syntax/vocabulary.h"

#include <algorithm>

namespace hasten::syntax {
namespace {

using Origin = ImportTarget::Origin;

/// Those that the compiler knows.
constexpr std::string_view kInnerMembers[] = {"native.export",
                                              "native.extern",
                                              "ffi.bind",
                                              "ffi.library",
                                              "native.Pointer",
                                              "native.alignof",
                                              "native.cast",
                                              "native.load",
                                              "native.offset",
                                              "native.sizeof",
                                              "native.stack_alloc",
                                              "native.store",
                                              "parallel.range",
                                              "simd.extract",
                                              "simd.insert",
                                              "simd.load",
                                              "simd.reduce_add",
                                              "simd.reduce_max",
                                              "simd.reduce_min",
                                              "simd.select",
                                              "simd.shuffle",
                                              "simd.splat",
                                              "simd.store",
                                              "cpu.features",
                                              "cpu.pause",
                                              "cpu.prefetch",
                                              "cpu.target",
                                              "cpu.vector_width",
                                              "atomic.compare_exchange",
                                              "atomic.exchange",
                                              "atomic.fence",
                                              "atomic.fetch_add",
                                              "atomic.fetch_and",
                                              "atomic.fetch_or",
                                              "atomic.fetch_sub",
                                              "atomic.fetch_xor",
                                              "atomic.load",
                                              "atomic.store",
                                              "concurrent.barrier",
                                              "concurrent.lock",
                                              "concurrent.notify",
                                              "concurrent.unlock",
                                              "concurrent.wait",
                                              "aio.accept",
                                              "aio.close",
                                              "aio.connect",
                                              "aio.listen",
                                              "aio.port",
                                              "aio.read",
                                              "aio.run",
                                              "aio.sleep",
                                              "aio.spawn",
                                              "aio.write"};

bool isShadowed(const Project& project, std::string_view module) {
  const Origin origin = project.found(module).origin;
  // An alias gives way to any module of its name that is not installed.
  return origin == Origin::Project || origin == Origin::Namespace ||
         (origin == Origin::Unknown && module != vocabulary::kModules[0] && !project.isLibrary());
}

/// The dotted name that one of an import statement's names gives its variable.
std::string targetOf(const ProjectModule& module, Node statement, Node alias) {
  const std::string name = alias.name("name");
  if (statement.is(Kind::ImportFrom)) return module.sourceOf(statement) + "." + name;
  return alias.name("asname").empty() ? topLevelOf(name) : name;
}

/// True if the module is in `sys.modules` before the program can change where imports look.
bool isImportedFirst(const Project& project, std::string_view name) {
  if (name == vocabulary::kModules[0]) return true;
  const ProjectModule& main = project.modules.front();
  if (!main.package.empty()) return false;
  for (const Node statement : main.file->root().list("body")) {
    if (statement.is(Kind::Expr) && statement["value"].isString()) continue;
    if (!statement.is(Kind::Import, Kind::ImportFrom)) return false;
    for (const Node alias : statement.list("names")) {
      const std::string top = topLevelOf(targetOf(main, statement, alias));
      if (top == name) return true;
      const Origin origin = project.found(top).origin;
      if (origin == Origin::Project || origin == Origin::Namespace) return false;
    }
  }
  return false;
}

/// Empty unless only imports bind the variable, and all of them agree.
std::string importedAs(const ProjectModule& module, const Scope& scope, const std::string& name) {
  const Scope* owner = scope.owner(name);
  std::set<std::string> targets;
  int count = 0;
  for (const auto& [place, statement] : module.file->scopes->imports) {
    if (place->owner(name) != owner) continue;
    for (const Node alias : statement.list("names")) {
      if (nameBoundBy(alias) == name) {
        targets.insert(targetOf(module, statement, alias));
        ++count;
      } else if (alias.name("name") == "*" && vocabulary::isModule(module.sourceOf(statement)) &&
                 std::ranges::count(vocabularyNames(), name) != 0) {
        targets.insert(module.sourceOf(statement) + "." + name);
      }
    }
  }
  const int bindings = (owner ? *owner : module.file->scopes->module()).bindingsOf(name);
  return targets.size() == 1 && count == bindings ? *targets.begin() : "";
}

} // namespace

bool importsVocabulary(const Project& project) {
  return std::ranges::any_of(project.modules, [](const ProjectModule& module) {
    return std::ranges::any_of(module.imports, vocabulary::isModule);
  });
}

std::vector<std::string> vocabularyNames() {
  const Object module = Object::attempt(PyImport_ImportModule("hasten.vocabulary"));
  return module ? module["HOMES"].texts() : std::vector<std::string>();
}

bool isStableVocabulary(const Project& project, const Exposures& exposures, std::string_view name) {
  const auto isTouched = [&](std::string_view module) {
    return exposures.leaked.contains(module) || exposures.patched.contains(module);
  };
  const std::string module = topLevelOf(name);
  if (exposures.everything || (exposures.redirectsImports && !isImportedFirst(project, module)) ||
      !importsVocabulary(project) || isShadowed(project, module) ||
      std::ranges::any_of(vocabulary::kModules, isTouched))
    return false;
  const std::vector<std::string> names = vocabularyNames();
  if (name == module) return !names.empty();
  const std::string_view member = name.substr(module.size() + 1);
  return std::ranges::count(names, member) != 0 || std::ranges::count(kInnerMembers, member) != 0;
}

std::string importedName(const ProjectModule& module, const Scope& scope, Node expression) {
  if (expression.is(Kind::Name)) return importedAs(module, scope, scope.mangle(expression.name("id")));
  const std::string owner =
      expression.is(Kind::Attribute) ? importedName(module, scope, expression["value"]) : "";
  return owner.empty() ? "" : owner + "." + expression.name("attr");
}

std::string importedVocabulary(const Project& project, const ProjectModule& module, const Scope& scope,
                               Node expression) {
  const std::string target = importedName(module, scope, expression);
  return vocabulary::owns(target) && !isShadowed(project, topLevelOf(target)) ? vocabulary::canonical(target)
                                                                              : "";
}

} // namespace hasten::syntax
