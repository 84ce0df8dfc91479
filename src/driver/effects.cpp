#include "check/contracts/contracts.h"

#include "driver/diagnostics.h"
#include "driver/effects.h"

namespace hasten::driver {

EffectFinder::EffectFinder(const Project& project)
    : workspace_(std::make_unique<check::Workspace>(workspaceSettingsOf(project))) {}

EffectFinder::~EffectFinder() = default;

EffectFinder::FileEffects EffectFinder::read(const std::string& file) {
  FileEffects found;
  if (const check::Module* module = workspace_->open(resolved(file)))
    for (auto& [function, effects] : check::effectsOf(*workspace_, *module))
      found[function->node.span().line] = std::move(effects);
  return found;
}

std::vector<std::string> EffectFinder::describe(const FunctionReport& function) {
  if (function.name.ends_with(">") || !workspace_->hasTypeshed()) return {};
  if (!files_.contains(function.file)) files_[function.file] = read(function.file);
  const FileEffects& all = files_[function.file];
  const auto found = all.find(function.span.line);
  if (found == all.end()) return {};
  if (found->second.empty()) return {"effects: none found, so `check` accepts it as pure"};
  std::vector<std::string> lines;
  for (const std::string& effect : found->second) lines.push_back("effect: " + effect);
  return lines;
}

} // namespace hasten::driver
