#pragma once

#include "syntax/meanings.h"

namespace hasten::lower {

/// The annotations and type aliases that only mention classes: evaluating one runs no code of the project,
/// and its value gives a class up only to introspection.
class TypeExpressions {
public:
  TypeExpressions() = default;
  TypeExpressions(const syntax::Project& project, const syntax::Exposures& exposures,
                  const syntax::Meanings& meanings);

  /// True for such an expression, and for each part of one.
  bool contains(syntax::Node node) const { return nodes_.contains(node); }
  /// For each scope of the module, the globals that it reads nowhere else.
  std::map<const syntax::Scope*, std::set<std::string>> globalsOnlyHere(const syntax::Scopes& scopes) const;
  /// True if the project may do that introspection.
  bool areRead() const { return areRead_; }

private:
  struct Place {
    const syntax::ProjectModule& module;
    const syntax::Scope& scope;
    const syntax::Meanings& meanings;
    syntax::Meaning meaningOf(syntax::Node node) const { return meanings.of(module, scope, node); }
  };
  void findReaders(const syntax::ProjectModule& module, const syntax::Meanings& meanings);
  void findIn(const Place& place, syntax::Node statement);
  void consider(const Place& place, syntax::Node expression);
  bool isInert(const Place& place, syntax::Node expression) const;
  bool isAlias(const Place& place, syntax::Node value) const;
  void add(syntax::Node expression);

  std::set<syntax::Node> nodes_;
  bool areRead_ = false;
  bool hooksSubscripts_ = false;
};

} // namespace hasten::lower
