// In a program, one construct that looks at frames or reaches into modules can cost every function its native
// code. A library is open to all that anyway, from code that no scan sees, so there it costs only the
// functions that are close to it.
#include "syntax/exposure.h"

namespace hasten::syntax {
namespace {

bool contains(Span outer, Span inner) {
  return std::pair(outer.line, outer.column) <= std::pair(inner.line, inner.column) &&
         std::pair(inner.endLine, inner.endColumn) <= std::pair(outer.endLine, outer.endColumn);
}

/// The function whose frame runs the scope's code; null at the top of a module or class.
const Scope* functionAround(const Scope* scope) {
  while (scope->kind == Scope::Kind::Comprehension || scope->kind == Scope::Kind::Generator)
    scope = scope->parent;
  return scope->kind == Scope::Kind::Function || scope->kind == Scope::Kind::Lambda ? scope : nullptr;
}

const Scope* functionAt(const Culprit& culprit) {
  const Scopes& scopes = *culprit.module->file->scopes;
  const Scope* innermost = &scopes.module();
  for (const Scope& scope : scopes.all)
    if (scope.parent && contains(scope.node.span(), culprit.span)) innermost = &scope;
  return functionAround(innermost);
}

/// The functions that call something by each name.
std::multimap<std::string, const Scope*> findCallers(const Project& project) {
  std::multimap<std::string, const Scope*> callers;
  for (const ProjectModule& module : project.modules) {
    for (const Reference& reference : module.file->scopes->references)
      if (reference.call && reference.path.size() == 1) callers.emplace(reference.path[0], reference.scope);
    for (const auto& [scope, call] : module.file->scopes->methodCalls)
      callers.emplace(call["func"].name("attr"), scope);
  }
  return callers;
}

} // namespace

void giveFramesNear(const Project& project, const std::vector<FrameUse>& uses, Exposures& exposures) {
  const std::multimap<std::string, const Scope*> callers = findCallers(project);
  for (const auto& [culprit, distance] : uses) {
    std::set<const Scope*> seen{nullptr};
    std::vector<const Scope*> level{functionAt(culprit)};
    for (int step = 0; step <= distance && !level.empty(); ++step) {
      for (const Scope* function : std::exchange(level, {})) {
        if (!seen.insert(function).second) continue;
        exposures.needsFrame.try_emplace(function, culprit);
        std::vector<std::string> names{function->name()};
        if (names[0] == "__init__" || names[0] == "__new__") names.push_back(function->className);
        for (const std::string& name : names)
          for (auto [next, end] = callers.equal_range(name); next != end; ++next)
            level.push_back(functionAround(next->second));
      }
    }
  }
}

} // namespace hasten::syntax
