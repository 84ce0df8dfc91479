// What the name at a place in a module stands for.
#pragma once

#include "check/workspace.h"
#include "lsp/text.h"

namespace hasten::lsp {

struct Meaning {
  /// That of the name.
  Span span;
  /// The innermost node around it.
  syntax::Node node;
  /// With imports followed as far as they lead.
  const check::Symbol* symbol = nullptr;
  const check::Module* module = nullptr;
  /// As narrowed at this place. Null if the name is not an expression.
  check::TypeRef type = nullptr;

  explicit operator bool() const { return symbol || module || type; }
};

Meaning meaningAt(check::Workspace& workspace, const check::Module& module, const Text& text, Place place);

/// The nodes around a span, from the root inwards.
syntax::Nodes nodesAround(const check::Module& module, Span span);
/// For the classes of `ast` that have no Kind, such as "keyword".
bool isOfClass(syntax::Node node, std::string_view name);
/// The absolute name for one that may start with dots. Empty if they lead out of the top package.
std::string absoluteModuleName(const check::Module& from, llvm::StringRef name);

} // namespace hasten::lsp
