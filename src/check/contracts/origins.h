// Where a value and its contents come from: the function's own allocations, or variables outside it.
#pragma once

#include "check/symbols.h"

#include <array>

namespace hasten::check::contracts {

/// What is `depth` items or attributes inside a parameter, a global or a captured variable.
struct Root {
  const Symbol* symbol = nullptr;
  int depth = 0;
  auto operator<=>(const Root&) const = default;
};

struct Origins {
  std::set<Root> roots;
  bool mayBeOwn = false;
  bool operator==(const Origins&) const = default;
};

/// What cannot be traced counts as the function's own, so an error is never a guess.
struct Value {
  static constexpr int kLevels = 4;
  /// Of the value itself, of its items and attributes, of theirs, and so on.
  std::array<Origins, kLevels> levels;
  bool operator==(const Value&) const = default;

  static Value own() {
    Value value;
    for (Origins& level : value.levels) level.mayBeOwn = true;
    return value;
  }
  static Value emptyContainer() { return Value().held(); }
  static Value of(const Symbol& symbol) {
    Value value;
    for (int depth = 0; depth < kLevels; ++depth) value.levels[depth].roots = {{&symbol, depth}};
    return value;
  }

  const std::set<Root>& roots() const { return levels[0].roots; }

  /// Any one of its items, as a loop meets each in turn.
  Value everyItem() const {
    Value result;
    for (int depth = 0; depth < kLevels; ++depth)
      result.levels[depth] = levels[std::min(depth + 1, kLevels - 1)];
    return result;
  }
  /// One particular item. Items are not told apart, so they all have to come from one variable.
  Value item() const {
    const Origins& items = levels[1];
    const bool isMixed = !items.roots.empty() &&
                         (items.mayBeOwn || items.roots.begin()->symbol != items.roots.rbegin()->symbol);
    return isMixed ? own() : everyItem();
  }
  /// A new container with this in it.
  Value held() const {
    Value container;
    container.levels[0].mayBeOwn = true;
    container.insert(1, *this);
    return container;
  }
  Value shallowCopy() const { return everyItem().held(); }

  void insert(int depth, const Value& other) {
    for (int i = 0; depth + i < kLevels; ++i) {
      levels[depth + i].roots.insert(other.levels[i].roots.begin(), other.levels[i].roots.end());
      levels[depth + i].mayBeOwn |= other.levels[i].mayBeOwn;
    }
  }
  void join(const Value& other) { insert(0, other); }
};

} // namespace hasten::check::contracts
