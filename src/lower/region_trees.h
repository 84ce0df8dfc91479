// What a manifest allows in a region, and the description of one that its evaluator gets.
#pragma once

#include "lower/regions.h"
#include "syntax/folding.h"

namespace hasten::lower {

class RegionRules {
public:
  explicit RegionRules(const Plugin& plugin) : plugin(plugin) {}

  const std::vector<std::string>& listed(const std::string& key) const;
  bool lists(const std::string& key, std::string_view word) const;

  /// How many operators and calls it has. Nothing if any part of it is not allowed.
  std::optional<size_t> operationsIn(syntax::Node expression);
  /// Null unless an evaluator can be given it as a constant.
  syntax::Object constantOf(syntax::Node expression);

  const Plugin& plugin;

private:
  std::optional<size_t> count(syntax::Node expression);
  std::optional<size_t> countAll(const syntax::Nodes& expressions, size_t own);
  std::optional<size_t> countCall(syntax::Node call);
  std::optional<size_t> countOperator(syntax::Node op, const syntax::Nodes& operands);

  syntax::Folder folder_;
  std::map<syntax::Node, std::optional<size_t>> counts_;
};

/// As the manifest spells it. Empty for `not`, `is` and `in`.
std::string_view spellingOfOperator(syntax::Node op);

/// Flattens expressions that the rules allow, and fills in a region with them.
class RegionWriter {
public:
  RegionWriter(RegionRules& rules, Region& region) : rules_(rules), region_(region) {}

  /// `target` is empty for a lone expression.
  void addOutput(syntax::Node expression, const std::string& target = {});
  /// False if the region has no leaf, or is too large.
  bool finish();

private:
  size_t add(syntax::Node expression);
  size_t addName(const std::string& name);
  size_t addCall(syntax::Node call);
  size_t addNode(const char* kind, std::vector<syntax::Object> fields, const std::string& text);

  RegionRules& rules_;
  Region& region_;
  std::vector<syntax::Object> nodes_;
  /// The node that each name has come to mean.
  std::map<std::string, size_t> named_;
  std::vector<size_t> outputs_;
};

} // namespace hasten::lower
