// Moves a class above the annotations that name it, so that they need no quotes.
#pragma once

#include "rewrite/module.h"

namespace hasten::rewrite {

enum class Hoisting : uint8_t { Off, Safe, Aggressive };

/// An order for a module's top-level statements, which go by their positions in the source.
class StatementOrder {
public:
  StatementOrder(const Module& module, Hoisting hoisting);

  bool precedes(size_t first, size_t second) const { return rankOf(first) < rankOf(second); }
  /// Moves the class statement just above `user`, if the mode allows.
  void hoist(size_t cls, size_t user);
  /// For the module with the same statements, which may have been edited inside.
  Edits edits() const;
  int count() const { return static_cast<int>(moved_.size()); }

private:
  size_t rankOf(size_t position) const { return std::ranges::find(order_, position) - order_.begin(); }
  /// The globals that it reads and binds while the module is imported.
  std::pair<std::set<std::string>, std::set<std::string>> namesOf(size_t position) const;
  bool isInert(size_t position) const;

  const Module& module_;
  Hoisting hoisting_;
  std::vector<size_t> order_;
  std::set<size_t> moved_;
};

} // namespace hasten::rewrite
