// A module whose import fails is forgotten, and the next import runs its body again in a new dict.
#include "syntax/exposure.h"

namespace hasten::syntax {
namespace {

struct Attempt {
  Culprit culprit;
  /// It is in a `try` or a `with`, which may swallow its failure.
  bool isGuarded = false;
  /// It is in a loop or a function.
  bool repeats = false;
};
using Attempts = std::map<const ProjectModule*, std::vector<Attempt>>;

void recordImport(const Project& project, Node statement, Attempt attempt, Attempts& attempts) {
  std::set<std::string> names;
  for (Node alias : statement.list("names")) {
    std::string name = alias.name("name");
    if (statement.is(Kind::ImportFrom)) name = attempt.culprit.module->sourceOf(statement) + "." + name;
    for (size_t dot = name.size(); dot != std::string::npos; dot = name.rfind('.')) {
      name.resize(dot);
      names.insert(name);
    }
  }
  for (const std::string& name : names) {
    attempt.culprit = {"import " + name, attempt.culprit.module, statement.span()};
    if (const ProjectModule* module = project.found(name).module) attempts[module].push_back(attempt);
  }
}

void collect(const Project& project, const ProjectModule& module, Attempts& attempts) {
  std::vector<std::pair<Node, Attempt>> pending{{module.file->root(), {{"", &module}}}};
  while (!pending.empty()) {
    auto [node, attempt] = pending.back();
    pending.pop_back();
    if (node.is(Kind::Import, Kind::ImportFrom)) recordImport(project, node, attempt, attempts);
    if (node.is(Kind::Assign, Kind::AugAssign, Kind::Expr, Kind::Return)) continue;
    attempt.isGuarded |= node.is(Kind::Try, Kind::TryStar, Kind::With);
    attempt.repeats |= node.is(Kind::For, Kind::While, Kind::FunctionDef, Kind::AsyncFunctionDef);
    for (Node child : node.children()) pending.emplace_back(child, attempt);
  }
}

} // namespace

std::map<const ProjectModule*, Culprit> findRetriedImports(const Project& project) {
  if (project.modules.size() == 1) return {};
  Attempts attempts;
  for (const ProjectModule& module : project.modules) collect(project, module, attempts);
  std::map<const ProjectModule*, Culprit> retried;
  for (const auto& [module, all] : attempts)
    for (const Attempt& attempt : all)
      if (attempt.isGuarded && (attempt.repeats || all.size() > 1))
        retried.try_emplace(module, attempt.culprit);
  return retried;
}

} // namespace hasten::syntax
