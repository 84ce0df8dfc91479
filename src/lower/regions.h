// Finds, from syntax alone, the expressions that a plugin may evaluate whole. See docs/regions.md.
#pragma once

#include "support/plugin.h"
#include "syntax/exposure.h"

namespace hasten::lower {

struct Region {
  enum class Kind : uint8_t {
    Expression,
    Assignments, ///< Only bytecode has these.
    Receiver,    ///< The `s` of `s.apply(f)`.
  };
  /// A field of a node, or if `index` is not negative, one item of it.
  struct Slot {
    syntax::Node parent;
    std::string field;
    int index = -1;
  };
  Kind kind = Kind::Expression;
  const Plugin* plugin = nullptr;
  const syntax::SourceFile* file = nullptr;
  const syntax::Scope* scope = nullptr;
  Slot slot;
  Span span;
  /// For Assignments: how many there are, and the names that hold their values at the end.
  size_t statementCount = 0;
  std::vector<std::string> targets;
  /// Mangled, in the order of evaluation.
  std::vector<std::string> leaves;
  size_t operationCount = 0;
  /// One line for each node.
  std::string listing;
  /// The constant that stands for it: see runtime/region_constants.h.
  std::string placeholder;
};

class Regions {
public:
  Regions(const syntax::Project& project, const syntax::Exposures& exposures);

  /// The regions of an expression, or of its being a receiver.
  std::vector<const Region*> at(syntax::Node expression, Region::Kind kind) const;

  std::deque<Region> all;
  /// The functions and lambdas that the receivers' methods may be given.
  std::set<const syntax::Scope*> mapped;

private:
  friend class RegionFinder;
  std::multimap<syntax::Node, const Region*> byNode_;
};

/// Puts a file's regions into its tree, and takes them out again when it is destroyed. No list of statements
/// changes its length.
class RegionEdits {
public:
  RegionEdits(const Regions* regions, const syntax::SourceFile& file);
  RegionEdits(const RegionEdits&) = delete;
  ~RegionEdits();

private:
  void add(const Region& region);
  /// Gives what was there.
  syntax::Object replace(const Region::Slot& slot, const syntax::Object& node);

  std::vector<std::pair<Region::Slot, syntax::Object>> originals_;
};

} // namespace hasten::lower
