// Lowers one scope to generic IR, in CPython's order of evaluation. It knows nothing of types.
#pragma once

#include "lower/program.h"
#include "lower/type_expressions.h"
#include "lower/vocabulary_uses.h"
#include "support/remarks.h"
#include "syntax/exposure.h"

namespace hasten::lower {

/// Thrown when the scope has to stay bytecode.
struct Refusal {
  RemarkKind kind;
  Span span;
  std::string construct;
};

/// What lowering needs to know of the file around a scope.
struct Surroundings {
  ir::ConstantPool& constants;
  SourceModuleId module;
  const syntax::Scopes& scopes;
  const std::map<const syntax::Scope*, SourceFunctionId>& functions;
  const syntax::Exposures& exposures;
  const TypeExpressions& types;
  const VocabularyUses& vocabulary;
  /// Null in the prelude.
  const syntax::SourceFile* file = nullptr;
  /// The scope's code object. Null in the prelude and in dead code.
  syntax::Object code;
  /// The prelude's globals that stand for constants.
  const std::map<std::string, syntax::Object>* constantGlobals = nullptr;
  /// Without CPython, annotations and the bodies of classes never run.
  bool isStandalone = false;
  /// Null in the prelude, and for Python itself.
  FrontEnd* frontEnd = nullptr;
  const Regions* regions = nullptr;
};

ir::Function lowerScope(const Surroundings& surroundings, const syntax::Scope& scope);

} // namespace hasten::lower
