// Makes and changes nodes of CPython's `ast`.
#pragma once

#include "syntax/source_file.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hasten::bytecode {

/// Gives a node's replacement, or null to keep it.
using Replacer = llvm::function_ref<syntax::Object(syntax::Node)>;

/// Replaces, in place, the node or each of the nodes in one field.
void replaceIn(syntax::Node owner, const char* field, Replacer replacer);
void replaceChildren(syntax::Node owner, Replacer replacer);

/// A deep copy, in which `replacer` may give a subtree instead. Each copied node lies at `span` if there is
/// one.
syntax::Object copyTree(syntax::Node node, std::optional<Span> span = {}, Replacer replacer = {});
/// Visits the node and all that is under it.
void forEachNode(syntax::Node node, llvm::function_ref<void(syntax::Node)> visit);

/// A node with no fields and no place, such as `Load`.
syntax::Object makeMark(const char* type);
syntax::Object makeName(const std::string& name, const char* context, Span span);
syntax::Object makeConstant(const syntax::Object& value, Span span);

} // namespace hasten::bytecode
