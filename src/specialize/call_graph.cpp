#include "specialize/call_graph.h"

namespace hasten::specialize {
namespace {

constexpr unsigned kFinished = ~0U;

} // namespace

CallGraph::CallGraph(World& world) {
  for (size_t i = 0; i < world.instances.size(); ++i) {
    const Instance& instance = world.instances[i];
    if (!instance.isEntry || (instance.product.calls.empty() && instance.cFunction == nullptr)) continue;
    entries.emplace_back(i);
    visit(world, entries.back());
  }
}

// Tarjan's strongly connected components. Gives the lowest number that the instance reaches.
unsigned CallGraph::visit(World& world, InstanceId id) {
  const auto [found, added] = number_.try_emplace(id, number_.size());
  const unsigned own = found->second;
  if (!added) return own;
  const size_t start = open_.size();
  open_.push_back(id);
  unsigned lowest = kFinished;
  for (const Product::Call& call : world[id].product.calls)
    lowest = std::min(lowest, visit(world, call.callee));
  if (lowest <= own) recursive.insert(id);
  if (lowest < own) return lowest;
  for (; open_.size() > start; open_.pop_back()) {
    number_[open_.back()] = kFinished;
    reached.push_back(open_.back());
  }
  return kFinished;
}

} // namespace hasten::specialize
