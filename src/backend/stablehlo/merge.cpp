// Makes one state of two. Cells are paired by the values that refer to them, so `u, v = v, u` keeps both
// arrays writable. A cell that is paired with two others is copied, and the copies may not change.

#include "backend/stablehlo/state.h"

#include <llvm/ADT/STLExtras.h>
#include <set>

namespace hasten::stablehlo {
namespace {

class Merger {
public:
  Merger(const State& a, const State& b, Meeting meeting, Combine combine)
      : a_(a), b_(b), meeting_(meeting), combine_(combine) {
    for (const State* side : {&a, &b})
      if (!side->heap.empty()) unusedCell_ = std::max(unusedCell_, side->heap.rbegin()->first.index + 1);
  }

  Merged run() {
    // A value that only one side has must share the cell of those that both have, so those go first.
    for (const bool isOnBothSides : {true, false}) {
      onlyPairs_ = isOnBothSides;
      each(a_.values, b_.values, result_.state.values);
      each(a_.statics, b_.statics, result_.state.statics);
    }
    State& state = result_.state;
    state.isValid = combine_(a_.isValid, b_.isValid);
    for (const State* side : {&a_, &b_})
      for (const auto& [block, _] : side->targets) state.targets[block] = state.graph().truth(true);
    if (state.targets.size() > 1)
      for (auto& [block, condition] : state.targets)
        condition = combine_(conditionOf(a_, block), conditionOf(b_, block));
    for (const auto& [pair, id] : cells_)
      if (isSplit(pair)) state.heap[id].access = Cell::Access::Shared;
    return std::move(result_);
  }

private:
  using Kind = Item::Kind;
  using Pair = std::pair<CellId, CellId>;

  static Value conditionOf(const State& state, ir::BlockId block) {
    const auto found = state.targets.find(block);
    return found == state.targets.end() ? state.graph().truth(false) : found->second;
  }

  template <class Map>
  void each(const Map& a, const Map& b, Map& into) {
    const auto in = [](const Map& map, auto key) {
      const auto found = map.find(key);
      return found == map.end() ? Item() : found->second;
    };
    std::set<typename Map::key_type> keys;
    for (const auto& entry : llvm::concat<const typename Map::value_type>(a, b)) keys.insert(entry.first);
    for (const auto key : keys)
      if (onlyPairs_)
        notePairs(in(a, key), in(b, key));
      else
        into[key] = item(in(a, key), in(b, key));
  }

  void notePairs(const Item& a, const Item& b) {
    if (!areAlike(a, b)) return;
    for (const auto [first, second] : llvm::zip(a.items, b.items)) notePairs(first, second);
    if (!a.cell || !pairs_.emplace(a.cell, b.cell).second) return;
    for (const auto [first, second] : llvm::zip(a_.heap.at(a.cell).slots, b_.heap.at(b.cell).slots))
      notePairs(first, second);
  }

  bool isSplit(Pair pair) const {
    return std::ranges::any_of(
        pairs_, [&](Pair other) { return (other.first == pair.first) != (other.second == pair.second); });
  }

  static bool areAlike(const ViewStep& a, const ViewStep& b) {
    return a.kind == b.kind && a.numbers == b.numbers && a.window.sizes == b.window.sizes &&
           a.window.strides == b.window.strides;
  }

  bool areAlike(const Item& a, const Item& b) const {
    if (a.kind != b.kind || a.text != b.text || a.items.size() != b.items.size()) return false;
    if (a.value) return a.value->type == b.value->type;
    if (!a.is(Kind::Array)) return true;
    return a_.heap.at(a.cell).slots[0].value->type == b_.heap.at(b.cell).slots[0].value->type &&
           std::ranges::equal(a.view, b.view, [](const auto& x, const auto& y) { return areAlike(x, y); });
  }

  Item item(const Item& a, const Item& b) {
    // A union's absent handle is a zero.
    if (a.is(Kind::Raw) && b.kind >= Kind::Number) return result_.gainsHandle = true, item({}, b);
    if (b.is(Kind::Raw) && a.kind >= Kind::Number) return item(a, {});
    if (!a.is(Kind::Absent) && !b.is(Kind::Absent) && !areAlike(a, b)) return either(a, b);
    Item merged = a.is(Kind::Absent) ? b : a;
    if (merged.value) merged.value = combine_(a.value, b.value);
    if (merged.cell) merged.cell = cell({a.cell, b.cell});
    for (const auto [index, part] : llvm::enumerate(merged.items))
      part = item(at(a.items, index), at(b.items, index));
    for (const auto [index, step] : llvm::enumerate(merged.view))
      for (const auto [axis, start] : llvm::enumerate(step.window.starts))
        start = combine_(a.view.empty() ? Value() : a.view[index].window.starts[axis],
                         b.view.empty() ? Value() : b.view[index].window.starts[axis]);
    return merged;
  }

  static Item at(const std::vector<Item>& items, size_t index) {
    return index < items.size() ? items[index] : Item();
  }

  Item either(const Item& a, const Item& b) {
    if (meeting_ == Meeting::Loop || a.kind < Kind::Number || b.kind < Kind::Number)
      throw Unsettled("a value changes from " + describe(a_, a) + " to " + describe(b_, b));
    const Value isFirst = combine_(a_.graph().truth(true), a_.graph().truth(false));
    return {.kind = Kind::Either, .value = isFirst, .items = {item(a, {}), item({}, b)}};
  }

  CellId cell(Pair pair) {
    if (!pair.first || !pair.second) {
      const auto full = std::ranges::find_if(
          pairs_, [&](Pair other) { return other.first == pair.first || other.second == pair.second; });
      if (full != pairs_.end()) pair = *full;
    }
    const auto [found, isNew] = cells_.try_emplace(pair);
    if (!isNew) return found->second;
    // Keeping the first state's ids lets a loop see that its state has settled.
    const CellId id =
        pair.first && !result_.state.heap.contains(pair.first) ? pair.first : CellId(unusedCell_++);
    found->second = id;
    const Cell& a = pair.first ? a_.heap.at(pair.first) : Cell();
    const Cell& b = pair.second ? b_.heap.at(pair.second) : Cell();
    Cell& merged = result_.state.heap[id] = pair.first ? a : b;
    if (pair.first && pair.second) {
      if (a.length != b.length)
        throw Unsettled("the length of a list depends on a value that is not constant");
      if (a.access != b.access) merged.access = Cell::Access::Shared;
      merged.isDense = a.isDense && b.isDense;
    }
    merged.slots.resize(std::max(a.slots.size(), b.slots.size()));
    for (const auto [index, slot] : llvm::enumerate(merged.slots))
      slot = item(at(a.slots, index), at(b.slots, index));
    return id;
  }

  const State& a_;
  const State& b_;
  Meeting meeting_;
  Combine combine_;
  bool onlyPairs_ = false;
  std::set<Pair> pairs_;
  std::map<Pair, CellId> cells_;
  uint32_t unusedCell_ = 0;
  Merged result_;
};

} // namespace

Merged merge(const State& a, const State& b, Meeting meeting, Combine combine) {
  return Merger(a, b, meeting, combine).run();
}

} // namespace hasten::stablehlo
