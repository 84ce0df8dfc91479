// Native code binds functions, modules and builtins early, yet any application may patch a library between
// two calls. So each global that the specializer could take for one of those is either listed here, for the
// runtime to test on entry, or counted as rebound, which has it tested at each use.
#pragma once

#include "lower/program.h"
#include "lower/vocabulary_uses.h"
#include "syntax/meanings.h"

namespace hasten::lower {

/// What a global holds, if it is bound at all. With none of the last three set, it must not be bound.
struct Binding {
  SourceModuleId module;
  std::string name;
  /// A module of the library, or the one that defines `function`.
  SourceModuleId home;
  const syntax::Scope* function = nullptr;
  /// A standard module or a member of one.
  std::string builtin;
};

/// Adds to each module's `rebound` what the result does not cover.
std::vector<Binding> settleBindings(Program& library, const syntax::Project& project,
                                    const syntax::Exposures& exposures, const VocabularyUses& vocabulary);

} // namespace hasten::lower
