#include "rewrite/program.h"

#include "support/fault.h"

namespace hasten::rewrite {

Program::Program(Modules& modules, check::Workspace& workspace) : modules(modules), workspace(workspace) {
  for (const auto& module : modules) workspace.setText(module->path, module->bytes());
  for (const auto& module : modules) {
    const check::Module* analysis = workspace.open(module->path);
    HASTEN_ASSERT(analysis && !analysis->syntaxError, "cannot analyse " + module->path.string());
    module->adopt(analysis->tree);
    analyses_[module.get()] = analysis;
  }
}

const Module* Program::sourceOf(const check::Module& analysis) const {
  for (const auto& [module, own] : analyses_)
    if (own == &analysis) return module;
  return nullptr;
}

const check::Symbol* Program::overridden(const check::Class& cls, const std::string& name) const {
  workspace.instance(cls);
  for (TypeRef ancestor : cls.ancestors)
    if (ancestor->cls && ancestor->cls != &cls && ancestor->cls->scope->find(name))
      return ancestor->cls->scope->find(name);
  return nullptr;
}

} // namespace hasten::rewrite
