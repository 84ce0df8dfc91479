// Besides making the code shorter, this leaves nothing that a compiler would call unused or always true.
#include "backend/c/writer/variables.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::backend::c {
namespace {

using End = Node::End;
using Sources = Table<NodeId, std::vector<NodeId>>;

/// In nodes. Larger expressions would no longer fit a line.
constexpr size_t kLargestExpression = 24;
/// How many steps a value moves down at most.
constexpr size_t kFarthestMove = 64;

Sources findSources(const Routine& routine) {
  Sources sources(routine.nodes.size());
  for (const NodeId id : routine.nodes.ids())
    for (const NodeId target : routine.nodes[id].targets) sources[target].push_back(id);
  return sources;
}

void fold(Expr& expr) {
  for (Expr& operand : expr.operands) fold(operand);
  if (expr.kind == Expr::Kind::Prefix && expr.text == "!") {
    expr = negation(std::move(expr.operands[0]));
  } else if (expr.kind == Expr::Kind::Comparison && expr.operands[0] == expr.operands[1]) {
    if (expr.wholeEffect() != Effect::Writes) expr = truth(expr.text != "!=" && expr.text.ends_with('='));
  }
}

void clearUnreachable(Routine& routine) {
  Table<NodeId, uint8_t> isReached(routine.nodes.size());
  for (std::vector<NodeId> work{NodeId(0)}; !work.empty();) {
    const NodeId id = work.back();
    work.pop_back();
    if (!std::exchange(isReached[id], true)) llvm::append_range(work, routine.nodes[id].targets);
  }
  for (const NodeId id : routine.nodes.ids())
    if (!isReached[id]) routine.nodes[id] = {};
}

/// True if a branch has gone.
bool shortenJumps(Routine& routine) {
  bool changed = false;
  for (Node& node : llvm::reverse(routine.nodes)) {
    forEachValue(node, [](VariableId, Expr& value) { fold(value); });
    for (NodeId& target : node.targets)
      // An empty loop has no end.
      for (size_t hops = 0; hops < kFarthestMove; ++hops) {
        const Node& next = routine.nodes[target];
        if (!next.steps.empty() || next.end != End::Jump) break;
        target = next.targets[0];
        if (routine.nodes[target].label.empty()) routine.nodes[target].label = next.label;
      }
    if (node.end != End::Branch) continue;
    if (node.targets[0] != node.targets[1] && !node.value->is("true") && !node.value->is("false")) continue;
    node.targets = {node.targets[node.value->is("false")]};
    node.steps.push_back({{}, *std::exchange(node.value, std::nullopt), node.line});
    node.end = End::Jump;
    changed = true;
  }
  clearUnreachable(routine);
  return changed;
}

/// True if a step has gone.
bool removeUnread(Routine& routine) {
  Table<VariableId, std::vector<const Expr*>> values(routine.variables.size());
  std::vector<const Expr*> work;
  for (const Node& node : routine.nodes) {
    for (const Step& step : node.steps)
      if (step.value.wholeEffect() == Effect::Writes)
        work.push_back(&step.value);
      else if (step.target)
        values[step.target].push_back(&step.value);
    if (node.value) work.push_back(&*node.value);
  }
  Table<VariableId, uint8_t> isRead(routine.variables.size());
  while (!work.empty()) {
    const Expr* value = work.back();
    work.pop_back();
    forEachRead(*value, [&](VariableId read) {
      if (!std::exchange(isRead[read], true)) llvm::append_range(work, values[read]);
    });
  }
  size_t removed = 0;
  for (Node& node : routine.nodes) {
    for (Step& step : node.steps)
      if (step.target && !isRead[step.target]) step.target = {};
    removed += std::erase_if(node.steps, [](const Step& step) {
      return !step.target && step.value.wholeEffect() != Effect::Writes;
    });
  }
  return removed > 0;
}

void prune(Routine& routine) {
  for (bool changed = true; changed;) {
    changed = shortenJumps(routine);
    changed |= removeUnread(routine);
  }
}

bool clash(Effect a, Effect b) { return std::max(a, b) == Effect::Writes && std::min(a, b) != Effect::None; }

/// Moves each value that is read once into the expression that reads it.
class Mover {
public:
  explicit Mover(Routine& routine)
      : routine_(routine), sources_(findSources(routine)), mentions_(routine.variables.size()) {
    for (const VariableId parameter : routine.parameters) ++mentions_[parameter];
    for (const Node& node : routine.nodes)
      forEachValue(node, [&](VariableId target, const Expr& value) {
        forEachWrite(target, value, [&](VariableId written) { ++mentions_[written]; });
        forEachRead(value, [&](VariableId read) { ++mentions_[read]; });
      });
  }

  void run() {
    for (const NodeId id : routine_.nodes.ids()) {
      size_t position = 0;
      forEachValue(routine_.nodes[id], [&](VariableId, Expr& value) {
        while (moveInto({id, position, value}, value, Effect::None, false)) {
        }
        ++position;
      });
    }
  }

private:
  struct Reader {
    NodeId node;
    size_t position;
    const Expr& whole;
  };

  /// `beside` is the effect of the parts of the reader that C may evaluate before or after this one.
  bool moveInto(const Reader& reader, Expr& part, Effect beside, bool isOptional) {
    if (part.kind == Expr::Kind::Variable) {
      Step* step = findMovable(reader, part.variable, beside, isOptional);
      if (step) part = std::exchange(*step, {}).value;
      return step != nullptr;
    }
    const bool skips = part.kind == Expr::Kind::Conditional || part.text == "&&" || part.text == "||";
    for (Expr& operand : llvm::reverse(part.operands)) {
      Effect others = beside;
      for (const Expr& other : part.operands)
        if (&other != &operand) others = std::max(others, other.wholeEffect());
      if (moveInto(reader, operand, others, isOptional || skips)) return true;
    }
    return false;
  }

  Step* findMovable(const Reader& reader, VariableId variable, Effect passed, bool isOptional) {
    if (mentions_[variable] != 2 || routine_.variables[variable].isUsers) return nullptr;
    std::vector<VariableId> written;
    const auto pass = [&](VariableId target, const Expr& value) {
      passed = std::max(passed, value.wholeEffect());
      forEachWrite(target, value, [&](VariableId each) { written.push_back(each); });
    };
    NodeId id = reader.node;
    size_t position = reader.position;
    for (size_t distance = 0; distance < kFarthestMove; ++distance) {
      if (position == 0) {
        if (sources_[id].size() != 1) return nullptr;
        const Node& source = routine_.nodes[id = sources_[id][0]];
        if (source.value) pass({}, *source.value);
        isOptional |= source.end == End::Branch;
        position = source.steps.size();
        continue;
      }
      Step& step = routine_.nodes[id].steps[--position];
      if (step.target != variable) {
        pass(step.target, step.value);
        continue;
      }
      const Effect effect = step.value.wholeEffect();
      // No literal but a bool has the variable's type.
      const bool isBool = step.value.is("true") || step.value.is("false");
      bool stays = clash(effect, passed) || (effect == Effect::Writes && isOptional) ||
                   (step.value.kind == Expr::Kind::Atom && effect == Effect::None && !isBool) ||
                   step.value.size() + reader.whole.size() > kLargestExpression;
      forEachNode(step.value, [&](const Expr& each) {
        stays |= each.kind == Expr::Kind::Output || llvm::is_contained(written, each.variable);
      });
      return stays ? nullptr : &step;
    }
    return nullptr;
  }

  Routine& routine_;
  const Sources sources_;
  Table<VariableId, uint32_t> mentions_;
};

/// `if (a) { if (b) X; else Y; } else Y;` becomes `if (a && b) X; else Y;`.
void joinConditions(Routine& routine) {
  Sources sources = findSources(routine);
  const auto absorb = [&](Node& node, size_t side) {
    Node& next = routine.nodes[node.targets[side]];
    const NodeId shared = node.targets[1 - side];
    if (&next == &node || sources[node.targets[side]].size() != 1 || !next.steps.empty() ||
        next.end != End::Branch || !llvm::is_contained(next.targets, shared) ||
        node.value->size() + next.value->size() > kLargestExpression ||
        (node.line != next.line && next.line != 0) || next.value->wholeEffect() == Effect::Writes)
      return false;
    const bool agrees = next.targets[1 - side] == shared;
    node.value = binary(std::move(*node.value), side == 0 ? "&&" : "||",
                        agrees ? std::move(*next.value) : negation(std::move(*next.value)));
    node.targets[side] = next.targets[agrees ? side : 1 - side];
    sources[shared].pop_back();
    next = {};
    return true;
  };
  for (Node& node : llvm::reverse(routine.nodes))
    while (node.end == End::Branch && (absorb(node, 0) || absorb(node, 1))) {
    }
}

} // namespace

void tidy(Routine& routine) {
  prune(routine);
  mergeVariables(routine);
  prune(routine);
  Mover(routine).run();
  prune(routine);
  joinConditions(routine);
  prune(routine);
}

} // namespace hasten::backend::c
