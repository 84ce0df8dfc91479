// A module's reachable code as a flat list, which each check of the contracts reads.
#pragma once

#include "check/contracts/contracts.h"

#include <algorithm>

namespace hasten::check::contracts {

using syntax::Kind;

struct Site {
  Node node;
  Node parent;
  const Scope* scope = nullptr;
  /// It is in a definition marked `dynamic`, or under `with dynamic`.
  bool inBoundary = false;
};

class Outline {
public:
  Outline(Workspace& workspace, const Module& module);

  TypeRef typeOf(Node expression) const { return workspace.typeOf(module, expression); }
  const Symbol* symbolOf(Node node) const { return workspace.symbolOf(module, node); }
  std::string nameOf(Node expression) const { return workspace.importedName(module, expression); }
  /// Whether a decorator, or what a `with` enters, is `dynamic`.
  bool isBoundary(Node expression) const;
  Diagnostic& report(Code code, Span span, std::string message, std::string help = {});

  Workspace& workspace;
  const Module& module;
  /// Each comes after its parent. Annotations are left out.
  std::vector<Site> sites;
  Diagnostics found;
};

void checkAccelerators(Outline& outline);
void checkDirectives(Outline& outline);
void checkDynamicFeatures(Outline& outline, const Policy& policy);
void checkEffects(Outline& outline);
void checkPostSubset(Outline& outline);

inline std::string inQuotes(std::string_view text) { return "`" + std::string(text) + "`"; }
/// `words` has spaces between them.
bool isAmong(std::string_view word, std::string_view words);
std::vector<std::string> wordsOf(std::string_view words);

/// A decorator without its arguments.
inline Node headOf(Node decorator) { return decorator.is(Kind::Call) ? decorator["func"] : decorator; }
/// The definition's decorator that is imported as `name`, if it has one.
Node decoratorNamed(Workspace& workspace, const Module& module, Node definition, std::string_view name);
/// The value of one of a call's keywords. Absent too if `call` is no call.
Node keywordOf(Node call, std::string_view name);
/// A name, or names with dots between. Empty for any other expression.
std::string dottedText(Node expression);
/// That of the last name in an Attribute.
Span attributeSpan(Node attribute);
Span nameSpanOf(const Function& function);
/// The `def` that last binds the symbol, if that is what it is.
const Function* functionOf(const Symbol* symbol);
/// The first declaration with an annotation, if any.
const Declaration* annotatedDeclarationOf(const Symbol* symbol);
/// True where the source says what a function does.
inline bool hasBodies(const Module& module) {
  return module.origin == Module::Origin::Project && !module.isStub;
}
/// A type without the None that it may also be.
TypeRef withoutNone(TypeRef type);
/// The marker of a type, or of the `T` in `T | None`.
const Marker* markerOf(TypeRef type, std::string_view name);

} // namespace hasten::check::contracts
