// What a program gets from `import hasten`, or from an alias of it.
#pragma once

#include "runtime/vocabulary.h"
#include "syntax/exposure.h"

namespace hasten::syntax {

bool importsVocabulary(const Project& project);

/// What `from hasten import *` brings.
std::vector<std::string> vocabularyNames();

/// True for one of the vocabulary's modules or a member of it, if the project neither shadows nor changes it.
bool isStableVocabulary(const Project& project, const Exposures& exposures, std::string_view name);

/// What the imports alone make of a name or dotted name, as in "hasten.native", whatever may rebind it behind
/// their back. Empty if they do not bind it.
std::string importedName(const ProjectModule& module, const Scope& scope, Node expression);
/// The same, but empty too if that is not part of the vocabulary.
std::string importedVocabulary(const Project& project, const ProjectModule& module, const Scope& scope,
                               Node expression);

} // namespace hasten::syntax
