#include "backend/c/writer/variables.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SparseBitVector.h>

#include <map>

namespace hasten::backend::c {
namespace {

using VariableSet = llvm::SparseBitVector<>;

class Merger {
public:
  explicit Merger(Routine& routine)
      : routine_(routine), liveIn_(routine.nodes.size()), conflicts_(routine.variables.size()) {
    for (const VariableId id : routine.variables.ids()) leaders_.add(id);
  }

  void run() {
    findLiveness();
    for (const NodeId id : routine_.nodes.ids()) walkBack(id, true);
    for (const VariableId parameter : routine_.parameters)
      for (const VariableId other : routine_.parameters) separate(parameter, other);
    for (const Node& node : routine_.nodes)
      for (const Step& step : node.steps)
        if (step.target && step.value.kind == Expr::Kind::Variable) merge(step.value.variable, step.target);
    std::map<std::string, std::vector<VariableId>> namesakes;
    for (const VariableId id : routine_.variables.ids()) {
      if (!routine_.variables[id].isUsers || leaders_[id] != id) continue;
      std::vector<VariableId>& earlier = namesakes[routine_.variables[id].name];
      if (llvm::none_of(earlier, [&](VariableId other) { return merge(other, id); })) earlier.push_back(id);
    }
    rename();
  }

private:
  void separate(VariableId a, VariableId b) {
    if (a == b || routine_.variables[a].type != routine_.variables[b].type) return;
    conflicts_[a].set(b.index);
    conflicts_[b].set(a.index);
  }

  /// Gives what is live at the start of the node.
  VariableSet walkBack(NodeId id, bool notesConflicts) {
    const Node& node = routine_.nodes[id];
    VariableSet live;
    for (const NodeId target : node.targets) live |= liveIn_[target];
    const auto stepBack = [&](VariableId target, const Expr& value) {
      if (notesConflicts)
        forEachWrite(target, value, [&](VariableId written) {
          // A copy and its original hold the same value.
          for (const unsigned other : live)
            if (VariableId(other) != value.variable) separate(written, VariableId(other));
        });
      forEachWrite(target, value, [&](VariableId written) { live.reset(written.index); });
      forEachRead(value, [&](VariableId read) { live.set(read.index); });
    };
    if (node.value) stepBack({}, *node.value);
    for (const Step& step : llvm::reverse(node.steps)) stepBack(step.target, step.value);
    return live;
  }

  void findLiveness() {
    Table<NodeId, std::vector<NodeId>> sources(routine_.nodes.size());
    std::vector<NodeId> work;
    Table<NodeId, uint8_t> isWaiting(routine_.nodes.size(), true);
    for (const NodeId id : routine_.nodes.ids()) {
      work.push_back(id);
      for (const NodeId target : routine_.nodes[id].targets) sources[target].push_back(id);
    }
    while (!work.empty()) {
      const NodeId id = work.back();
      work.pop_back();
      isWaiting[id] = false;
      if (!(liveIn_[id] |= walkBack(id, false))) continue;
      for (const NodeId source : sources[id])
        if (!std::exchange(isWaiting[source], true)) work.push_back(source);
    }
  }

  VariableId leaderOf(VariableId id) {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }

  bool merge(VariableId a, VariableId b) {
    a = leaderOf(a), b = leaderOf(b);
    if (a == b) return true;
    Variable& kept = routine_.variables[a];
    const Variable& dropped = routine_.variables[b];
    if (kept.type != dropped.type || kept.length > 0 || dropped.length > 0) return false;
    if (conflicts_[a].test(b.index) || (kept.isUsers && dropped.isUsers && kept.name != dropped.name))
      return false;
    if (dropped.isUsers || kept.name.empty()) kept = dropped;
    leaders_[b] = a;
    conflicts_[a] |= conflicts_[b];
    for (const unsigned other : conflicts_[b]) conflicts_[leaderOf(VariableId(other))].set(a.index);
    return true;
  }

  void rename() {
    for (VariableId& parameter : routine_.parameters) parameter = leaderOf(parameter);
    for (Node& node : routine_.nodes) {
      forEachValue(node, [&](VariableId, Expr& value) {
        forEachNode(value, [&](Expr& each) {
          if (each.variable) each.variable = leaderOf(each.variable);
        });
      });
      for (Step& step : node.steps)
        if (step.target) step.target = leaderOf(step.target);
      std::erase_if(node.steps, [](const Step& step) { return step.value == valueOf(step.target); });
    }
  }

  Routine& routine_;
  Table<NodeId, VariableSet> liveIn_;
  Table<VariableId, VariableSet> conflicts_;
  Table<VariableId, VariableId> leaders_;
};

} // namespace

void mergeVariables(Routine& routine) { Merger(routine).run(); }

} // namespace hasten::backend::c
