#include "bytecode/optimizer.h"

#include "bytecode/passes.h"
#include "bytecode/trees.h"
#include "support/fault.h"

namespace hasten::bytecode {
namespace {

/// What shows a function's variables or instructions, and is of no concern to the scan of exposures.
constexpr const char* kShowsCode[] = {
    "dis",     "co_varnames",        "co_nlocals",         "co_names",         "co_consts",
    "co_code", "getgeneratorlocals", "getcoroutinelocals", "getasyncgenlocals"};

std::string obstacleTo(const ProgramFacts& program) {
  const syntax::Exposures& exposures = program.exposures;
  for (const auto* culprit :
       {&exposures.tracer, &exposures.walksStack, &exposures.everything, &exposures.foreign})
    if (*culprit) return (*culprit)->describe();
  for (const syntax::ProjectModule& module : program.project.modules)
    if (module.file->tooDeepAt != 0)
      return syntax::Culprit{"deep nesting", &module, {module.file->tooDeepAt}}.describe();
  for (const std::string name : kShowsCode)
    if (name == "dis" ? program.project.found(name).origin != syntax::ImportTarget::Origin::Missing
                      : program.mentioned.contains(name))
      return "`" + name + "`";
  return {};
}

} // namespace

Optimization optimize(syntax::Project& project, int level) {
  const syntax::Exposures exposures = syntax::scanExposures(project);
  const ProgramFacts program(project, exposures);
  Optimization result{.obstacle = obstacleTo(program)};
  if (!result.obstacle.empty()) return result;

  // The scopes and meanings point at nodes that are about to be replaced.
  std::vector<Object> originals;
  for (const syntax::ProjectModule& module : project.modules)
    forEachNode(module.file->root(), [&](Node node) { originals.push_back(node.object()); });

  const syntax::WarningTrap trap;
  for (const syntax::ProjectModule& module : project.modules) {
    Changes changes;
    ModuleFacts facts(program, module);
    foldAndInline(facts, level, changes);
    hoistInvariants(facts, level, changes);
    if (!changes.any()) continue;
    module.file->code = syntax::compile(module.file->tree, module.file->path);
    HASTEN_ASSERT(module.file->code, "CPython rejects the optimized " + module.file->path);
    result.changes.folded += changes.folded;
    result.changes.inlined += changes.inlined;
    result.changes.hoisted += changes.hoisted;
  }
  return result;
}

} // namespace hasten::bytecode
