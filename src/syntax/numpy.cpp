#include "syntax/numpy.h"

#include "runtime/dtypes.h"

#include <algorithm>

namespace hasten::syntax {
namespace {

bool isLayout(const std::string& name) {
  return name == "shape" || name == "dtype" || name == "strides" || name == "writeable";
}

bool changesArray(Node attribute) {
  const std::string name = attribute.name("attr");
  const Node owner = attribute["value"];
  const std::string ownerName = owner.is(Kind::Name) ? owner.name("id") : "";
  if (name == "resize" || name == "setflags") return ownerName != "np" && ownerName != "numpy";
  return isLayout(name) && !attribute["ctx"].is(Kind::Load) && ownerName != "self";
}

bool mayReportUnderflow(const Reference& use) {
  if (use.path.back() != "seterr" && use.path.back() != "errstate") return false;
  if (!use.call || !use.call.list("args").empty()) return true;
  return std::ranges::any_of(use.call.list("keywords"), [](Node keyword) {
    const Node mode = keyword["value"];
    return (keyword.name("arg") == "under" || keyword.name("arg") == "all") &&
           !(mode.isString() && mode.name("value") == "ignore");
  });
}

} // namespace

std::optional<Culprit> findNumpyHazard(const Project& project) {
  for (const ProjectModule& module : project.modules) {
    const Scopes& scopes = *module.file->scopes;
    for (const Node attribute : scopes.attributes)
      if (changesArray(attribute)) return Culprit{"." + attribute.name("attr"), &module, attribute.span()};
    for (const Reference& use : scopes.references)
      if (mayReportUnderflow(use)) return Culprit{use.path.back(), &module, use.node.span()};
    const bool namesFlags = std::ranges::any_of(
        scopes.attributes, [](Node attribute) { return attribute.name("attr") == "flags"; });
    const bool setsByName = std::ranges::any_of(scopes.references, [](const Reference& use) {
      return use.path.back() == "setattr" || use.path.back() == "__setattr__";
    });
    for (const Node string : scopes.strings) {
      const std::string text = string.name("value");
      if (text == "WRITEABLE" || (namesFlags && text == "W") || (setsByName && isLayout(text)))
        return Culprit{text, &module, string.span()};
    }
  }
  return std::nullopt;
}

std::vector<std::string> dtypesNamedIn(const Scopes& scopes) {
  std::vector<std::string> names;
  const auto add = [&](std::string name) {
    if (numpy::dtypeNamed(name) && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  };
  for (const Node attribute : scopes.attributes) add(attribute.name("attr"));
  for (const Node string : scopes.strings) add(string.name("value"));
  return names;
}

bool isStableNumpy(const Project& project, const Exposures& exposures) {
  const auto isChanged = [](const std::string& name) { return topLevelOf(name) == "numpy"; };
  return project.hasNumpy2() && !exposures.everything && !exposures.redirectsImports &&
         !exposures.patched.contains("numpy") && std::ranges::none_of(exposures.leaked, isChanged) &&
         !findNumpyHazard(project);
}

} // namespace hasten::syntax
