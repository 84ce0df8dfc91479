#include "lower/plugin_models.h"

#include "runtime/plugin_names.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>

namespace hasten::lower {
namespace {

bool isLeftAlone(const std::string& library, const syntax::Exposures& exposures) {
  const auto isPart = [&](const std::string& name) { return syntax::topLevelOf(name) == library; };
  return !exposures.everything && !exposures.redirectsImports && !exposures.patched.contains(library) &&
         std::ranges::none_of(exposures.leaked, isPart);
}

} // namespace

std::vector<SourceText> modelsOf(const Plugin& plugin, const syntax::Project& project, PluginFinder& finder) {
  std::vector<SourceText> sources;
  for (const syntax::ProjectModule& module : project.modules)
    if (const auto input = project.inputs.find(module.file->path); input != project.inputs.end())
      sources.push_back({input->first, input->second.value_or("")});
  std::vector<SourceText> models = plugin.models;
  if (SourceText written = finder.modelsFor(plugin, sources); !written.text.empty())
    models.push_back(std::move(written));
  return models;
}

std::set<std::string, std::less<>> stableLibraryNames(const Program& program, const syntax::Project& project,
                                                      const syntax::Exposures& exposures) {
  std::set<std::string, std::less<>> names;
  for (const SourceFunction& function : program.functions) {
    const SourceModule& module = program.modules[function.module];
    if (!module.isPrelude || module.package.empty()) continue;
    for (const Decorator& mark : function.decorators)
      for (const std::string& key : mark.arguments) {
        const std::string library = syntax::topLevelOf(key);
        if (mark.name != "model" || !project.pluginOf(library) || !isLeftAlone(library, exposures)) continue;
        names.insert(plugin::memberNamed(library));
        for (llvm::StringRef name = key; name.contains('.'); name = name.rsplit('.').first)
          names.insert(plugin::memberNamed(name));
      }
  }
  return names;
}

} // namespace hasten::lower
