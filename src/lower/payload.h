#pragma once

#include "lower/bindings.h"
#include "lower/program.h"
#include "syntax/source_file.h"

namespace hasten::lower {

/// The syntax behind a program's tables. Both hold nulls for the prelude.
struct Sources {
  Table<SourceModuleId, const syntax::SourceFile*> files;
  Table<SourceFunctionId, const syntax::Scope*> scopes;
  /// Only a library has them.
  std::optional<std::vector<Binding>> bindings;
};

/// In the format of runtime/abi.h.
std::string makePayload(const Program& program, const Sources& sources, const ir::Module& module);

} // namespace hasten::lower
