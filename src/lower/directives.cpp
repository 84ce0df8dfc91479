#include "lower/directives.h"

#include "support/c_names.h"
#include "syntax/folding.h"
#include "syntax/vocabulary.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Object;

constexpr std::string_view kDirectives[] = {
    "pure",   "opt",      "native",   "native.export", "jit", "specialize", "parallel",
    "inline", "noinline", "fastmath", "dynamic",       "jax", "reflective", "cpu.target"};

Node headOf(Node decorator) { return decorator.is(Kind::Call) ? decorator["func"] : decorator; }

/// `name` is that of the decorator's head. Empty if it is no directive.
std::string directiveOf(const std::string& name, Node decorator) {
  const bool isCall = decorator.is(Kind::Call);
  std::string member = name.substr(name.find('.') + 1);
  if (!name.starts_with("hasten.") || !llvm::is_contained(kDirectives, member)) return "";
  // `@pure(f)` decorates `f`, and then calls it.
  return (member == "opt" || member == "cpu.target" ? isCall : !isCall || decorator.list("args").empty())
             ? member
             : "";
}

/// The top-level assignment that is all that the source does to bind a global. Null for anything else.
Node soleAssignmentOf(const syntax::ProjectModule& module, const syntax::Scope& scope, Node value) {
  if (!value.is(Kind::Name)) return {};
  const std::string name = value.name("id");
  if (scope.owner(name) || module.file->scopes->module().bindingsOf(name) != 1) return {};
  for (const Node statement : module.file->root().list("body"))
    if (statement.is(Kind::Assign, Kind::AnnAssign) && statement["value"])
      for (const Node target : syntax::targetsOf(statement))
        if (target.is(Kind::Name) && target.name("id") == name) return statement;
  return {};
}

/// Null unless it is a literal, or a global that is bound once to a literal.
Object optionOf(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                const syntax::Scope& scope, Node decorator, std::string_view name) {
  if (!decorator.is(Kind::Call)) return {};
  Node value = decorator.list("args").empty() ? Node() : decorator.list("args").front();
  for (const Node keyword : decorator.list("keywords"))
    if (keyword.name("arg") == name) value = keyword["value"];
  if (!value) return {};
  Node definition = meanings.of(module, scope, value).statement;
  if (!definition) definition = soleAssignmentOf(module, scope, value);
  return syntax::Folder().fold(definition.is(Kind::Assign, Kind::AnnAssign) ? definition["value"] : value);
}

/// A name that is computed, or that no feature could have, is left out.
void addFeatures(ir::Directives& directives, Node decorator) {
  for (const Node given : decorator.list("args"))
    if (const std::string name = given.isString() ? given.name("value") : ""; isCIdentifier(name))
      directives.features += (directives.features.empty() ? "" : " ") + name;
}

} // namespace

bool isDirective(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                 const syntax::Scope& scope, Node decorator) {
  return !directiveOf(meanings.of(module, scope, headOf(decorator)).libraryName(), decorator).empty();
}

void applyDirective(SourceFunction& function, const syntax::Project& project,
                    const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                    const syntax::Scope& scope, Node decorator) {
  std::string head = meanings.of(module, scope, headOf(decorator)).libraryName();
  if (head.empty()) head = syntax::importedVocabulary(project, module, scope, headOf(decorator));
  const std::string name = directiveOf(head, decorator);
  const auto option = [&](std::string_view key) { return optionOf(meanings, module, scope, decorator, key); };
  const auto isRequired = [&] { return option("require").get() == Py_True; };
  ir::Directives& directives = function.directives;
  if (name == "inline") directives.inlining = ir::Directives::Inlining::Always;
  if (name == "noinline") directives.inlining = ir::Directives::Inlining::Never;
  directives.fastmath |= name == "fastmath";
  function.forcesNative |= name == "native" || name == "native.export";
  if (name == "native.export") {
    const Object symbol = option("name");
    const bool isGiven = decorator.is(Kind::Call) && !decorator.list("keywords").empty();
    function.exportedAs = !isGiven || symbol.get() == Py_None       ? function.name
                          : symbol && PyUnicode_Check(symbol.get()) ? symbol.text()
                                                                    : "";
  }
  if (name == "native" && isRequired()) function.requiresNative = decorator.span();
  function.splitsLoops |= name == "parallel";
  if (name == "parallel" && isRequired()) function.requiresParallel = decorator.span();
  if (name == "cpu.target") addFeatures(directives, decorator);
  if (name != "opt") return;
  const Object given = option("level");
  for (int level = 0; level <= 3; ++level)
    if (given && PyObject_RichCompareBool(given.get(), Object::integer(level).get(), Py_EQ) == 1)
      directives.optLevel = level;
}

} // namespace hasten::lower
