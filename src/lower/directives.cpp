#include "lower/directives.h"

#include "syntax/folding.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::lower {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Object;

constexpr std::string_view kDirectives[] = {
    "pure",   "opt",      "native",   "native.export", "jit", "specialize", "parallel",
    "inline", "noinline", "fastmath", "dynamic",       "jax", "reflective"};

/// Empty for any other decorator.
std::string nameOf(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                   const syntax::Scope& scope, Node decorator) {
  const bool isCall = decorator.is(Kind::Call);
  const std::string name = meanings.of(module, scope, isCall ? decorator["func"] : decorator).libraryName();
  std::string member = name.substr(name.find('.') + 1);
  if (!name.starts_with("hasten.") || !llvm::is_contained(kDirectives, member)) return "";
  // `@pure(f)` decorates `f`, and then calls it.
  return (member == "opt" ? isCall : !isCall || decorator.list("args").empty()) ? member : "";
}

/// Null unless it is a literal, or a global that is bound once to a literal.
Object optionOf(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                const syntax::Scope& scope, Node decorator, std::string_view name) {
  if (!decorator.is(Kind::Call)) return {};
  Node value = decorator.list("args").empty() ? Node() : decorator.list("args").front();
  for (const Node keyword : decorator.list("keywords"))
    if (keyword.name("arg") == name) value = keyword["value"];
  if (!value) return {};
  const Node definition = meanings.of(module, scope, value).statement;
  return syntax::Folder().fold(definition.is(Kind::Assign, Kind::AnnAssign) ? definition["value"] : value);
}

} // namespace

bool isDirective(const syntax::Meanings& meanings, const syntax::ProjectModule& module,
                 const syntax::Scope& scope, Node decorator) {
  return !nameOf(meanings, module, scope, decorator).empty();
}

void applyDirective(SourceFunction& function, const syntax::Meanings& meanings,
                    const syntax::ProjectModule& module, const syntax::Scope& scope, Node decorator) {
  const std::string name = nameOf(meanings, module, scope, decorator);
  const auto option = [&](std::string_view key) { return optionOf(meanings, module, scope, decorator, key); };
  const auto isRequired = [&] { return option("require").get() == Py_True; };
  ir::Directives& directives = function.directives;
  if (name == "inline") directives.inlining = ir::Directives::Inlining::Always;
  if (name == "noinline") directives.inlining = ir::Directives::Inlining::Never;
  directives.fastmath |= name == "fastmath";
  function.forcesNative |= name == "native" || name == "native.export";
  if (name == "native" && isRequired()) function.requiresNative = decorator.span();
  if (name == "parallel" && isRequired()) function.requiresParallel = decorator.span();
  if (name != "opt") return;
  const Object given = option("level");
  for (int level = 0; level <= 3; ++level)
    if (given && PyObject_RichCompareBool(given.get(), Object::integer(level).get(), Py_EQ) == 1)
      directives.optLevel = level;
}

} // namespace hasten::lower
