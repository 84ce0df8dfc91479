#include "syntax/vocabulary.h"

#include <algorithm>

namespace hasten::syntax {
namespace {

using Origin = ImportTarget::Origin;

constexpr std::string_view kInnerMembers[] = {"native.export", "parallel.range"};

bool isShadowed(const Project& project, std::string_view module) {
  const Origin origin = project.found(module).origin;
  // An alias gives way to any module of its name that is not installed.
  return origin == Origin::Project || origin == Origin::Namespace ||
         (origin == Origin::Unknown && module != vocabulary::kModules[0] && !project.isLibrary());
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
  if (exposures.everything || exposures.redirectsImports || !importsVocabulary(project) ||
      isShadowed(project, module) || std::ranges::any_of(vocabulary::kModules, isTouched))
    return false;
  const std::vector<std::string> names = vocabularyNames();
  if (name == module) return !names.empty();
  const std::string_view member = name.substr(module.size() + 1);
  return std::ranges::count(names, member) != 0 || std::ranges::count(kInnerMembers, member) != 0;
}

} // namespace hasten::syntax
