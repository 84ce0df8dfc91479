// Making and changing pieces of syntax.
#pragma once

#include "syntax/node.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hasten::syntax {

inline Node nodeOf(const Object& object) { return Node(object.get()); }

/// For text that the compiler has written.
std::vector<Object> parseStatements(const std::string& text);
/// These give each of their nodes the span.
Object statementAt(const std::string& text, Span span);
Object expressionAt(const std::string& text, Span span);
/// Source text for a str.
std::string quoted(const std::string& text);

void shiftLines(Node root, int count);
/// Puts what `rewrite` gives in place of each child.
void replaceChildren(Node node, llvm::function_ref<Object(Node)> rewrite);

} // namespace hasten::syntax
